"""Codex."""

import logging
import os
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from ..clients import FOR_CODEX, RETRIEVE, codex_file
from ..settings_file import read_if_sound
from .launch import SERVER, Launch

logger = logging.getLogger("tuckaway")

_SYSTEM_CONFIG = Path("/etc/codex/config.toml")


def codex(launch: Launch) -> None:
    given = launch.values_of("-c", "--config")
    server = launch.server | FOR_CODEX | {"enabled": True, "cwd": os.getcwd()}
    overrides = {f"mcp_servers.{SERVER}.{key}": value for key, value in server.items()}
    overrides |= _rerouted(launch, _config(launch, list(given.values())))
    # The last value of a key wins.
    at = max(given, default=-1) + 1
    launch.arguments[at:at] = [
        f"--config={key}={tomlkit.item(v).as_string()}" for key, v in overrides.items()
    ]
    launch.undeclared_retrieve = RETRIEVE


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
    own = codex_file()
    profiles = [own.parent / f"{name}.config.toml" for name in launch.values_of("-p", "--profile").values()]
    users = [] if "--ignore-user-config" in launch.arguments else [own, *profiles]
    config: dict[str, Any] = {}
    for file in (_SYSTEM_CONFIG, *users):
        config |= _flat(read_if_sound(file))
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
