"""Rewrite the body of a request to a model API."""

import json
import re
from typing import Any

from .._compressor import Compressor
from .._model.call import Call
from .._providers.content import unless_same
from .._retrieve.definition import SCHEMA

# Routes that count tokens or compact a history must see what the model sees.
_HISTORY_BY_ROUTE = {
    r"/chat/completions$": "messages",
    r"/messages(/count_tokens)?$": "messages",
    r"/responses(/compact|/input_tokens)?$": "input",
    r":(generateContent|streamGenerateContent|countTokens)$": "contents",
    r"/interactions$": "input",
}


def history_field(path: str) -> str | None:
    """The field that holds the conversation in a request to `path`, if it has one."""
    return next((name for route, name in _HISTORY_BY_ROUTE.items() if re.search(route, path)), None)


def compress_request(compressor: Compressor, body: bytes, name: str) -> bytes:
    """`body` with views for the tool results under `name`; the same bytes if none changes."""
    request = json.loads(body)
    history = request.get(name)
    if not isinstance(history, list):
        return body
    # Codex declares its tools in an item of the history.
    late = [item for item in history if isinstance(item, dict) and item.get("type") == "additional_tools"]
    offered = _holds_retrieve([request.get("tools"), request.get("functions"), late])
    compressed = compressor.compress_messages(history, lossless=compressor.settings.lossless or not offered)
    if unless_same(history, compressed) is history:
        return body
    return json.dumps(request | {name: compressed}, separators=(",", ":"), allow_nan=False).encode()


def _holds_retrieve(tools: Any) -> bool:
    """Whether our tool is declared, at any depth. Many agents have a `retrieve` of their own."""
    if isinstance(tools, list):
        return any(map(_holds_retrieve, tools))
    if not isinstance(tools, dict):
        return False
    name = tools.get("name")
    if isinstance(name, str) and Call(name).is_retrieve:
        schemas = (value for value in tools.values() if isinstance(value, dict))
        return any(SCHEMA["properties"].keys() <= set(schema.get("properties", ())) for schema in schemas)
    return _holds_retrieve(list(tools.values()))
