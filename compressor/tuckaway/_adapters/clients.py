"""What each coding agent's settings need to hold for Tuckaway, and how to take it out again."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

Edit = Callable[..., None]
"""Takes parsed `settings` and `present`, and puts our entry in or takes it out, in place."""

# An agent's PATH may lack this environment, and -P keeps a project's own modules from shadowing ours.
_PYTHON_ARGS = ["-P", "-m", "tuckaway"]
_OUR_HOOK = re.compile(r"\btuckaway['\"]? hook$")
_RETRIEVE = "mcp__tuckaway__retrieve"


def claude_code() -> dict[Path, Edit]:
    folder = os.environ.get("CLAUDE_CONFIG_DIR")
    return {
        Path(folder or Path.home(), ".claude.json"): partial(_server, "mcpServers", {"type": "stdio"}),
        Path(folder or Path.home() / ".claude", "settings.json"): _hook_and_permission,
    }


def codex() -> dict[Path, Edit]:
    # Codex starts a turn without waiting for optional servers, and hides its environment from all of them.
    extra = {"required": True, "env_vars": ["TUCKAWAY_STORE", "TUCKAWAY_CONFIG", "XDG_CACHE_HOME"]}
    folder = os.environ.get("CODEX_HOME") or Path.home() / ".codex"
    return {Path(folder, "config.toml"): partial(_server, "mcp_servers", extra)}


def cursor() -> dict[Path, Edit]:
    return {Path.home() / ".cursor" / "mcp.json": partial(_server, "mcpServers", {})}


CLIENTS = {"claude-code": claude_code, "codex": codex, "cursor": cursor}


def _server(section: str, extra: dict[str, Any], settings: Any, present: bool) -> None:
    entry = settings.get(section, {}).get("tuckaway")
    if not present:
        if entry is not None:
            del settings[section]["tuckaway"]
            _prune(settings, section)
        return
    # Options that the user gave to `tuckaway mcp` survive a second install.
    old = list((entry or {}).get("args", []))
    args = [*_PYTHON_ARGS, *(old[old.index("mcp") :] if "mcp" in old else ["mcp"])]
    wanted = extra | dict(entry or {}) | {"command": sys.executable, "args": args}
    if section not in settings:
        settings[section] = {"tuckaway": wanted}
    elif entry is None:
        settings[section]["tuckaway"] = wanted
    else:
        entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})


def _hook_and_permission(settings: Any, present: bool) -> None:
    groups = settings.get("hooks", {}).get("PostToolUse", [])
    ours = [(group, hook) for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
    allowed = _RETRIEVE in settings.get("permissions", {}).get("allow", [])
    if present:
        command = shlex.join([sys.executable, *_PYTHON_ARGS, "hook"])
        for _, hook in ours:
            hook["command"] = command
        if not ours:
            group = {"matcher": "Bash|mcp__.*", "hooks": [{"type": "command", "command": command}]}
            settings.setdefault("hooks", {}).setdefault("PostToolUse", []).append(group)
        # An unattended run is refused any tool that would prompt, and a summary needs its way back.
        if not allowed:
            settings.setdefault("permissions", {}).setdefault("allow", []).append(_RETRIEVE)
        return
    for group, hook in ours:
        group["hooks"].remove(hook)
        if not group["hooks"]:
            groups.remove(group)
            _prune(settings, "hooks", "PostToolUse")
    if allowed:
        settings["permissions"]["allow"].remove(_RETRIEVE)
        _prune(settings, "permissions", "allow")


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(_OUR_HOOK.search(hook.get("command", "")))


def _prune(settings: Any, key: str, *deeper: str) -> None:
    """Remove the containers along a path that are now empty."""
    if deeper:
        _prune(settings[key], *deeper)
    if not settings[key]:
        del settings[key]
