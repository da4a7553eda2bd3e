"""Codex."""

import logging
import os
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from .launch import SERVER, SERVER_VARIABLES, Launch

logger = logging.getLogger("tuckaway")

_SYSTEM_CONFIG = Path("/etc/codex/config.toml")


def codex(launch: Launch) -> None:
    given = launch.values_of("-c", "--config")
    # Codex starts a turn without waiting for optional servers, and hides its environment from all of them.
    server = launch.server | {
        "required": True,
        "enabled": True,
        "env_vars": SERVER_VARIABLES,
        "cwd": os.getcwd(),
    }
    overrides = {f"mcp_servers.{SERVER}.{key}": value for key, value in server.items()}
    overrides |= _rerouted(launch, _config(launch, list(given.values())))
    # The last value of a key wins.
    at = max(given, default=-1) + 1
    launch.arguments[at:at] = [
        f"--config={key}={tomlkit.item(v).as_string()}" for key, v in overrides.items()
    ]
    launch.undeclared_retrieve = f"mcp__{SERVER}__retrieve"


def _rerouted(launch: Launch, config: dict[str, Any]) -> dict[str, str]:
    provider = "oss" if "--oss" in launch.arguments else config.get("model_provider", "openai")
    if provider == "openai":
        key = "openai_base_url"
    elif f"model_providers.{provider}.name" in config or f"model_providers.{provider}.base_url" in config:
        key = f"model_providers.{provider}.base_url"
    else:
        logger.warning("Codex's provider %s has no base_url that can be led through the proxy.", provider)
        return {}
    if backend := config.get("chatgpt_base_url"):
        launch.ports.upstreams.chatgpt = backend
    return {key: launch.openai_url(config.get(key), key)}


def _config(launch: Launch, overrides: list[str]) -> dict[str, Any]:
    """The values that Codex would go by, under their dotted keys."""
    home = Path(launch.environment.get("CODEX_HOME") or Path.home() / ".codex")
    profiles = [home / f"{name}.config.toml" for name in launch.values_of("-p", "--profile").values()]
    own = [] if "--ignore-user-config" in launch.arguments else [home / "config.toml", *profiles]
    config: dict[str, Any] = {}
    for file in (_SYSTEM_CONFIG, *own):
        try:
            config |= _flat(tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except (OSError, ValueError):  # Codex reports a broken file itself
            continue
    for override in overrides:
        key, _, text = map(str.strip, override.partition("="))
        try:
            config |= _flat({key: tomllib.loads(f"value = {text}")["value"]})
        except ValueError:
            config[key] = text
    return config


def _flat(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
