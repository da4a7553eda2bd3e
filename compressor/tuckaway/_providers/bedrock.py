"""Amazon Bedrock's Converse, where a block is an object with one field that names its kind."""

from collections.abc import Mapping
from typing import Any

from . import anthropic
from .content import Path, Rewrite, field, listed, rewrite_content, rewrite_data
from .reading import HOUR, Reading

# Amazon's own models take this format at `invoke` too.
ROUTE = r"/model/.+/(converse(-stream)?|count-tokens|invoke(-with-response-stream)?)$"
HISTORY = [("messages",), ("input", "converse", "messages")]


def read_request(request: Mapping[str, Any], reading: Reading) -> None:
    reading.tools.declare(request.get("toolConfig"))
    if isinstance(passed_on := request.get("additionalModelRequestFields"), Mapping):
        anthropic.read_request(passed_on, reading)


def read_block(block: Any, path: Path, reading: Reading) -> bool:
    """Whether the block was a call, a result or signed thinking."""
    if call := field(block, "toolUse"):
        by_client = field(call, "type") != "server_tool_use"
        reading.call(field(call, "toolUseId"), field(call, "name"), field(call, "input"), for_model=by_client)
        return True
    if result := field(block, "toolResult"):
        reading.longest_cache = HOUR
        reading.result(
            (*path, "toolResult", "content"),
            listed(result, "content"),
            field(result, "toolUseId"),
            failed=field(result, "status") == "error",
            shape=_rewrite_blocks,
        )
        return True
    thinking = field(block, "reasoningContent")
    said = field(thinking, "reasoningText")
    if signature := field(said, "signature") or field(thinking, "redactedContent"):
        reading.claude_thinking(path, field(said, "text"), signature)
        return True
    reading.cache_breakpoint(field(block, "cachePoint"))
    return False


def _rewrite_blocks(blocks: Any, rewrite: Rewrite) -> list[Any]:
    blocks = rewrite_content(blocks, rewrite, lambda block: isinstance(field(block, "text"), str))
    return [_rewrite_json(block, rewrite) for block in blocks]


def _rewrite_json(block: Any, rewrite: Rewrite) -> Any:
    """A `json` block whose view is not the same becomes a `text` block."""
    value = field(block, "json")
    view = value if value is None else rewrite_data(value, rewrite)
    return block if view is value else {"text": view}
