"""Gemini CLI.

No flag or variable adds an MCP server to it, so it gets a stand-in home folder with one extension more.
"""

import json
import logging
import os
import re
from pathlib import Path

from ..clients import SERVER_VARIABLES
from ..proxy.upstreams import CODE_ASSIST, GEMINI
from .launch import SERVER, Launch
from .overlay import Tree, overlay

logger = logging.getLogger("tuckaway")

_BASE_URL = "GOOGLE_GEMINI_BASE_URL"
_DEFAULT_URLS = {_BASE_URL: GEMINI, "CODE_ASSIST_ENDPOINT": CODE_ASSIST, "GOOGLE_VERTEX_BASE_URL": None}
_ASSIGNMENT = re.compile(r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^\s"'#]+)""", re.MULTILINE)
# An unattended run drops any tool that would prompt, and a summary needs its way back.
_POLICY = f'[[rule]]\nmcpName = "{SERVER}"\ntoolName = "retrieve"\ndecision = "allow"\npriority = 100\n'


def gemini(launch: Launch) -> None:
    home = Path(launch.environment.get("GEMINI_CLI_HOME") or Path.home()).absolute()
    _reroute(launch, home)
    variables = {name: launch.environment[name] for name in SERVER_VARIABLES if name in launch.environment}
    server = launch.server | {"env": variables, "cwd": os.getcwd()}
    extension = {"name": SERVER, "version": "1.0.0", "mcpServers": {SERVER: server}}
    additions: Tree = {
        "extensions": {SERVER: {"gemini-extension.json": json.dumps(extension)}},
        "policies": {f"{SERVER}.toml": _POLICY},
    }
    try:
        launch.cleanup.enter_context(overlay(home, launch.scratch / "home", {".gemini": additions}))
    except OSError as error:  # Windows lets few users make links
        logger.warning("Gemini CLI was not given retrieve: %s", error)
    else:
        launch.environment["GEMINI_CLI_HOME"] = str(launch.scratch / "home")


def _reroute(launch: Launch, home: Path) -> None:
    own_files = [home / ".gemini" / ".env", home / ".env"]
    folders = (Path.cwd(), *Path.cwd().parents)
    nearest = [folder / name for folder in folders for name in (".gemini/.env", ".env")]
    file = next(filter(os.path.isfile, (*nearest, *own_files)), own_files[0])
    variables = dict(_ASSIGNMENT.findall(_text(file))) | launch.environment
    # Gemini CLI knows whether a project's folder is trusted with the user's key, and we do not.
    of_project = () if file in own_files or launch.upstream else variables.keys() - launch.environment
    for name, default in _DEFAULT_URLS.items():
        if name in of_project:
            logger.warning("%s sets %s, which is left alone. Export it to use the proxy.", file, name)
        elif base_url := variables.get(name) or default:
            launch.environment[name] = launch.rerouted(launch.upstream or base_url, name)
    # Where the user has chosen no way to sign in, a base URL would be taken for the choice of a gateway.
    settings = _text(home / ".gemini" / "settings.json") + _text(Path(".gemini", "settings.json"))
    by_variable = any(variables.get(f"GOOGLE_GENAI_USE_{way}") == "true" for way in ("GCA", "VERTEXAI"))
    if '"selectedType"' not in settings and not by_variable and variables.get("GEMINI_API_KEY"):
        launch.environment.setdefault("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key")


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
