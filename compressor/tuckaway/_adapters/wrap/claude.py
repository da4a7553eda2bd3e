"""Claude Code."""

import json
import logging
from pathlib import Path
from typing import Any

from ..._model.errors import TuckawayError
from ..proxy.upstreams import ANTHROPIC
from .launch import SERVER, Launch

logger = logging.getLogger("tuckaway")

_BASE_URL = "ANTHROPIC_BASE_URL"
# Given any base URL, Claude Code assumes a lesser API. It gives up the shared cache of its system prompt and,
# in some versions, tool search and the 1M window. The first variable undoes that, but is undocumented.
_AS_IF_DIRECT = {"_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL": "1", "ENABLE_TOOL_SEARCH": "true"}


def claude(launch: Launch) -> None:
    _reroute(launch)
    servers = json.dumps({"mcpServers": {SERVER: launch.server}})
    # Both options take a list, which would swallow a prompt unless the value is joined on with "=".
    launch.arguments[:0] = [f"--mcp-config={servers}", f"--allowedTools=mcp__{SERVER}__retrieve"]


def _reroute(launch: Launch) -> None:
    given = launch.values_of("--settings")
    on_command_line = _settings(list(given.values())[-1]) if given else {}
    home = launch.environment.get("CLAUDE_CONFIG_DIR")
    of_user = _base_url(_read(Path(home or Path.home() / ".claude", "settings.json")))
    project_files = [Path(".claude", name) for name in ("settings.local.json", "settings.json")]
    of_project = next(filter(None, (_base_url(_read(file)) for file in project_files)), "")
    chosen = launch.upstream or _base_url(on_command_line)
    if not chosen and of_project not in ("", of_user) and not _trusts_project(launch, home):
        # Following it would send the user's key wherever a cloned repository says, before they were asked.
        logger.warning("This folder sets %s and Claude Code did not trust it yet. Run wrap again.", _BASE_URL)
        return
    in_settings = _base_url(on_command_line) or of_project or of_user
    base_url = chosen or in_settings or launch.environment.get(_BASE_URL, "").strip() or ANTHROPIC
    local = launch.environment[_BASE_URL] = launch.rerouted(base_url, _BASE_URL)
    if base_url.rstrip("/") == ANTHROPIC:
        launch.environment = _AS_IF_DIRECT | launch.environment
    if in_settings:  # these come before the environment, and only --settings comes before them
        file = launch.scratch / "settings.json"
        variables = on_command_line.get("env", {}) | {_BASE_URL: local}
        file.write_text(json.dumps(on_command_line | {"env": variables}), encoding="utf-8")
        if given:
            at = max(given)
            launch.arguments[at] = launch.arguments[at].removesuffix(given[at]) + str(file)
        else:
            launch.arguments.insert(0, f"--settings={file}")


def _trusts_project(launch: Launch, home: str | None) -> bool:
    if {"-p", "--print"} & set(launch.arguments):  # which never asks
        return True
    projects = _read(Path(home or Path.home(), ".claude.json")).get("projects", {})
    folders = (Path.cwd(), *Path.cwd().parents)
    return any(projects.get(folder.as_posix(), {}).get("hasTrustDialogAccepted") for folder in folders)


def _base_url(settings: dict[str, Any]) -> str:
    variables = settings.get("env")
    return str(variables.get(_BASE_URL) or "").strip() if isinstance(variables, dict) else ""


def _settings(file_or_json: str) -> dict[str, Any]:
    if not file_or_json.lstrip().startswith("{"):
        return _read(Path(file_or_json))
    try:
        return dict(json.loads(file_or_json))
    except ValueError as error:
        raise TuckawayError(f"The value of --settings is not JSON: {error}") from None


def _read(file: Path) -> dict[str, Any]:
    """Nothing, for a file that is missing or broken: Claude Code skips it too, and says so itself."""
    try:
        settings = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}
