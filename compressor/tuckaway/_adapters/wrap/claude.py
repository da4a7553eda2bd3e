"""Claude Code."""

import copy
import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..._model.errors import TuckawayError
from .. import hook
from ..clients import RETRIEVE, add_hook, claude_code_files, our_hooks
from ..proxy.upstreams import ANTHROPIC
from ..settings_file import read_if_sound
from .launch import SERVER, Launch

logger = logging.getLogger("tuckaway")

_BASE_URL = "ANTHROPIC_BASE_URL"
_FROM_OWN_FOLDER = re.compile(r"\b(?!Bash|PowerShell)\w+\(/(?!/)")
"""A rule such as Read(/secrets/**), whose path starts from the folder of the file that holds it."""


class _SettingsFiles(NamedTuple):
    """What each source of Claude Code's settings holds. An earlier one overrides a later one."""

    command_line: dict[str, Any]
    local: dict[str, Any]
    project: dict[str, Any]
    user: dict[str, Any]


def claude(launch: Launch) -> None:
    files = _settings_files(launch)
    settings = copy.deepcopy(files.command_line)
    _reroute(launch, files, settings)
    if not launch.settings.holdout:  # a hook cannot tell which conversations must pass whole
        _add_hook(launch, files, settings)
    if settings != files.command_line:
        _give_settings(launch, settings)
    servers = json.dumps({"mcpServers": {SERVER: launch.server}})
    # Both options take a list, which would swallow a prompt unless the value is joined on with "=".
    launch.arguments[:0] = [f"--mcp-config={servers}", f"--allowedTools={RETRIEVE}"]


def _settings_files(launch: Launch) -> _SettingsFiles:
    paths = {
        "local": Path(".claude", "settings.local.json"),
        "project": Path(".claude", "settings.json"),
        "user": claude_code_files()[1],
    }
    *_, sources = ",".join(paths), *launch.values_of("--setting-sources").values()
    *_, given = "{}", *launch.values_of("--settings").values()
    files = {source: read_if_sound(path) if source in sources else {} for source, path in paths.items()}
    return _SettingsFiles(_settings(given), **files)


def _reroute(launch: Launch, files: _SettingsFiles, settings: dict[str, Any]) -> None:
    on_command_line, of_user = _base_url(files.command_line), _base_url(files.user)
    of_project = _base_url(files.local) or _base_url(files.project)
    chosen = launch.upstream or on_command_line
    if not chosen and of_project not in ("", of_user) and not _trusts_project(launch):
        # Following it would send the user's key wherever a cloned repository says, before they were asked.
        logger.warning("This folder sets %s and Claude Code did not trust it yet. Run wrap again.", _BASE_URL)
        return
    in_settings = on_command_line or of_project or of_user
    base_url = chosen or in_settings or launch.environment.get(_BASE_URL, "").strip() or ANTHROPIC
    local = launch.environment[_BASE_URL] = launch.rerouted(base_url, _BASE_URL)
    if base_url.rstrip("/") == ANTHROPIC:
        # Claude Code may give up tool search behind a base URL, unless it is told that the search will work.
        launch.environment.setdefault("ENABLE_TOOL_SEARCH", "true")
    if in_settings:  # these come before the environment, and only --settings comes before them
        settings["env"] = settings.get("env", {}) | {_BASE_URL: local}


def _add_hook(launch: Launch, files: _SettingsFiles, settings: dict[str, Any]) -> None:
    """Claude Code cuts a long result to a preview before the proxy sees it. A hook gets the whole."""
    with suppress(AttributeError, TypeError):  # Claude Code reports malformed settings itself
        lossless = launch.settings.lossless or _denies_retrieve(launch, files)
        options = json.dumps({"budget": launch.settings.budget, "lossless": lossless})
        if not any(map(our_hooks, files)):
            add_hook(settings, ["-P", "-m", hook.__name__, options])


def _denies_retrieve(launch: Launch, files: _SettingsFiles) -> bool:
    """The proxy sees that in each request, but a hook has to be told."""
    rules = [rule for file in files for rule in file.get("permissions", {}).get("deny", [])]
    if launch.values_of("--disallowedTools", "--disallowed-tools"):
        rules += launch.arguments
    return any(re.search(rf"mcp__(\*|{SERVER})", rule) for rule in rules)


def _give_settings(launch: Launch, settings: dict[str, Any]) -> None:
    """Claude Code reads only the last --settings, so ours is a copy of the user's with our entries added."""
    rules, sandbox = (json.dumps(settings.get(key)) for key in ("permissions", "sandbox"))
    if _FROM_OWN_FOLDER.search(rules) or '"filesystem"' in sandbox:
        logger.warning(
            "--settings has rules whose paths would mean something else in a copy, so wrap added nothing to "
            "it: long results stay cut to a preview, and a base URL in any settings bypasses the proxy."
        )
        return
    file = launch.scratch / "settings.json"
    file.write_text(json.dumps(settings), encoding="utf-8")
    if given := launch.values_of("--settings"):
        at = max(given)
        launch.arguments[at] = launch.arguments[at].removesuffix(given[at]) + str(file)
    else:
        launch.arguments.insert(0, f"--settings={file}")


def _trusts_project(launch: Launch) -> bool:
    if {"-p", "--print"} & set(launch.arguments):  # which never asks
        return True
    projects = read_if_sound(claude_code_files()[0]).get("projects", {})
    folders = (Path.cwd(), *Path.cwd().parents)
    return any(projects.get(folder.as_posix(), {}).get("hasTrustDialogAccepted") for folder in folders)


def _base_url(settings: dict[str, Any]) -> str:
    variables = settings.get("env")
    return str(variables.get(_BASE_URL) or "").strip() if isinstance(variables, dict) else ""


def _settings(file_or_json: str) -> dict[str, Any]:
    is_json = file_or_json.lstrip().startswith("{")
    try:
        return dict(json.loads(file_or_json if is_json else Path(file_or_json).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise TuckawayError(f"--settings must be a JSON object, or a file that holds one: {error}") from None
