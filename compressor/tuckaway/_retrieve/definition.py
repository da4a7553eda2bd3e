"""The `retrieve` tool as a model sees it."""

import copy
from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any, Literal

from .._model.errors import TuckawayError

if TYPE_CHECKING:
    from .arguments import Arguments

Provider = Literal["openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp"]

NAME = "retrieve"
SECOND_NAME = f"tuckaway_{NAME}"
DESCRIPTION = (
    "Query the full original of a tool result that [tuckaway] shortened. ref alone pages through it."
)
SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "ref": {"type": "string"},
        "sql": {
            "type": "string",
            "description": 'SQLite SELECT on the view\'s tables, lines(n,text) or "REF".table. '
            "Has regexp, regexp_extract, median, percentile(x,95), stddev",
        },
        "search": {"type": "string", "description": "Words; gives the best records"},
        "grep": {"type": "string"},
        "context": {"type": "integer"},
        "lines": {"type": "string", "description": "120-160"},
        "path": {"type": "string", "description": "items[3].body"},
        "offset": {"type": "integer"},
    },
    "required": ["ref"],
}

# Without these, Claude Code hides the tool behind a search, and Codex asks before each call.
_AT_HAND = {"_meta": {"anthropic/alwaysLoad": True}, "annotations": {"readOnlyHint": True}}


def free_name(taken: Container[str]) -> str:
    """What to call our tool beside an agent's or a server's own."""
    return SECOND_NAME if NAME in taken else NAME


def tool_definition(provider: Provider, name: str = NAME) -> dict[str, Any]:
    named, schema = {"name": name, "description": DESCRIPTION}, copy.deepcopy(SCHEMA)
    definitions: dict[str, dict[str, Any]] = {
        "openai": {"type": "function", "function": {**named, "parameters": schema}},
        "openai-responses": {"type": "function", **named, "parameters": schema, "strict": False},
        "anthropic": {**named, "input_schema": schema},
        "gemini": {**named, "parameters": schema},
        "bedrock": {"toolSpec": {**named, "inputSchema": {"json": schema}}},
        "mcp": {**named, "inputSchema": schema, **copy.deepcopy(_AT_HAND)},
    }
    if provider not in definitions:
        raise TuckawayError(f"Unknown provider {provider!r}. Use one of {', '.join(definitions)}.")
    return definitions[provider]


def request_from(arguments: Mapping[str, Any]) -> "Arguments":
    from .arguments import validated  # pydantic is slow to import, and compressing has no need of it

    return validated(arguments)
