"""The headers that Streamable HTTP derives from a message, so that a gateway can route it unread."""

import base64
import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..._providers.content import field
from .wire import Json

_ALWAYS = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_NAMED_BY |= dict.fromkeys(("tasks/get", "tasks/update", "tasks/cancel"), "taskId")


def stateless_version(message: Json) -> str | None:
    """The protocol's version, which each request of the stateless protocol states for itself."""
    version = field(field(message.get("params"), "_meta"), "io.modelcontextprotocol/protocolVersion")
    return version if isinstance(version, str) else None


def request_headers(message: Json, schemas: Mapping[str, Json]) -> dict[str, str]:
    """`schemas` has each tool's `inputSchema`, which may ask for arguments to be repeated as headers."""
    if not (version := stateless_version(message)):
        return _ALWAYS
    method, params = message.get("method", ""), message["params"]
    name = params.get(_NAMED_BY.get(method))
    values = {"mcp-protocol-version": version, "mcp-method": method, "mcp-name": name}
    if method == "tools/call":
        values |= _mirrored(schemas.get(str(name)), params.get("arguments"))
    return _ALWAYS | {header: _encoded(value) for header, value in values.items() if value is not None}


def _mirrored(schema: object, value: object) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _mirrored(field(field(schema, "properties") or {}, name), inner)
    elif (header := field(schema, "x-mcp-header")) and isinstance(value, str | int | float):
        yield f"mcp-param-{header}", value


def _encoded(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if text.isascii() and text.isprintable() and text == text.strip() and not text.startswith("=?base64?"):
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="
