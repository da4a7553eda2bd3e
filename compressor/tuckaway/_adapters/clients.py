"""What each coding agent's settings need to hold for Tuckaway, and how to take it out again."""

import os
import platform
import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .._runtime.switch import OFF
from .hook import SHELL_TOOLS

Edit = Callable[..., None]
"""Takes parsed `settings` and `present`, and puts our entry in or takes it out, in place."""

RETRIEVE = "mcp__tuckaway__retrieve"
SERVER_VARIABLES = ["TUCKAWAY_STORE", "TUCKAWAY_CONFIG", OFF, "XDG_CACHE_HOME", "XDG_CONFIG_HOME"]
"""What the server needs of the environment, to find the same store and settings as the hook or the proxy."""
FOR_CODEX = {"required": True, "env_vars": SERVER_VARIABLES}
"""Codex starts a turn without waiting for optional servers, and hides its environment from all of them."""
# An agent's PATH may lack this environment, and -P keeps a project's own modules from shadowing ours.
PYTHON_ARGS = ["-P", "-m", "tuckaway"]
_HOOK_ARGS = [*PYTHON_ARGS, "hook"]
_OUR_HOOK = re.compile(r"\btuckaway(\.exe)?['\"]? hook$")
_MATCHER = "|".join((*SHELL_TOOLS, "mcp__.*"))


def claude_code_files() -> tuple[Path, Path]:
    """Its state, which has the MCP servers and the trusted folders, and the user's settings."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(folder or Path.home(), ".claude.json"), Path(
        folder or Path.home() / ".claude", "settings.json"
    )


def codex_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


def claude_code() -> dict[Path, Edit]:
    state, settings = claude_code_files()
    return {state: partial(_server, "mcpServers", {"type": "stdio"}), settings: _hook_and_permission}


def codex() -> dict[Path, Edit]:
    return {codex_file(): partial(_server, "mcp_servers", FOR_CODEX)}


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
    args = [*PYTHON_ARGS, *(old[old.index("mcp") :] if "mcp" in old else ["mcp"])]
    wanted = extra | dict(entry or {}) | {"command": sys.executable, "args": args}
    if section not in settings:
        settings[section] = {"tuckaway": wanted}
    elif entry is None:
        settings[section]["tuckaway"] = wanted
    else:
        entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})


def _hook_and_permission(settings: Any, present: bool) -> None:
    ours = our_hooks(settings)
    allowed = RETRIEVE in settings.get("permissions", {}).get("allow", [])
    if present:
        for _, hook in ours:
            hook.pop("args", None)
            hook.update(_hook_command(_HOOK_ARGS))
        if not ours:
            add_hook(settings, _HOOK_ARGS)
        # An unattended run is refused any tool that would prompt, and a summary needs its way back.
        if not allowed:
            settings.setdefault("permissions", {}).setdefault("allow", []).append(RETRIEVE)
        return
    for group, hook in ours:
        group["hooks"].remove(hook)
        if not group["hooks"]:
            settings["hooks"]["PostToolUse"].remove(group)
            _prune(settings, "hooks", "PostToolUse")
    if allowed:
        settings["permissions"]["allow"].remove(RETRIEVE)
        _prune(settings, "permissions", "allow")


def our_server(settings: Any) -> Any:
    """The entry of our MCP server in any client's settings, or None."""
    return (settings.get("mcpServers") or settings.get("mcp_servers") or {}).get("tuckaway")


def obstacle_in_claude_code(settings: Any) -> str | None:
    """What else in `settings.json` keeps an installed hook from helping."""
    permissions = settings.get("permissions", {})
    if settings.get("disableAllHooks"):
        return "disableAllHooks is set, so the hook never runs"
    names = {RETRIEVE, "mcp__tuckaway", "mcp__tuckaway__*"}
    if names & set(permissions.get("deny", [])) or not names & set(permissions.get("allow", [])):
        return f"permissions do not allow {RETRIEVE}, so an unattended run cannot read what a view leaves out"
    return None


def our_hooks(settings: Any) -> list[tuple[Any, Any]]:
    """Each entry that runs our hook, after the group that holds it."""
    groups = settings.get("hooks", {}).get("PostToolUse", [])
    return [(group, hook) for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(_OUR_HOOK.search(" ".join([hook.get("command", ""), *hook.get("args", [])])))


def add_hook(settings: Any, arguments: list[str]) -> None:
    """Have Claude Code run this Python, with `arguments`, on the results that a hook can replace."""
    group = {"matcher": _MATCHER, "hooks": [{"type": "command"} | _hook_command(arguments)]}
    settings.setdefault("hooks", {}).setdefault("PostToolUse", []).append(group)


def _hook_command(arguments: list[str]) -> dict[str, Any]:
    # Windows runs a hook in Git Bash or PowerShell, and no quoting suits both. `args` needs no shell.
    if platform.system() == "Windows":
        return {"command": sys.executable, "args": arguments}
    return {"command": shlex.join([sys.executable, *arguments])}


def _prune(settings: Any, key: str, *deeper: str) -> None:
    """Remove the containers along a path that are now empty."""
    if deeper:
        _prune(settings[key], *deeper)
    if not settings[key]:
        del settings[key]
