"""Anthropic's Messages API, also as Vertex and Bedrock serve it."""

from collections.abc import Mapping
from typing import Any

from .content import Path, field, listed
from .reading import HOUR, Reading, is_direct

ROUTE = r"/messages(/count_tokens)?$|:(rawPredict|streamRawPredict)$|/invoke(-with-response-stream)?$"
HISTORY = [("messages",)]


def read_request(request: Mapping[str, Any], reading: Reading) -> None:
    reading.tools.declare(request.get("tools"))
    # Breakpoints in `system` and `tools` are left out: they keep no result in the cache.
    reading.cache_breakpoint(request.get("cache_control"))
    edits = listed(request.get("context_management"), "edits")
    reading.forgetful |= any(str(field(edit, "type")).startswith("clear_tool_uses") for edit in edits)
    binding = field(request.get("thinking"), "block_binding")
    reading.drops_thinking |= field(binding, "prefix_mismatch_behavior") == "drop_block"


def _call(block: Any, _path: Path, reading: Reading) -> None:
    reading.call(field(block, "id"), field(block, "name"), field(block, "input"), for_model=is_direct(block))


def _result(block: Any, path: Path, reading: Reading) -> None:
    reading.longest_cache, reading.anthropic = HOUR, True
    for part in listed(block, "content"):
        reading.cache_breakpoint(field(part, "cache_control"))
        if field(part, "type") == "tool_reference":  # what a client's own tool search found
            reading.tools.add(field(part, "tool_name"))
    failed = bool(field(block, "is_error")) or field(block, "status") == "failed"
    reading.result((*path, "content"), field(block, "content"), field(block, "tool_use_id"), failed=failed)


def read_thinking(block: Any, path: Path, reading: Reading) -> None:
    if signature := field(block, "signature") or field(block, "data"):
        reading.claude_thinking(path, field(block, "thinking"), signature)
    else:
        reading.other(block)


def _compaction(block: Any, path: Path, reading: Reading) -> None:
    if field(block, "content") is None and not field(block, "encrypted_content"):
        return  # a compaction that failed, which the server ignores
    reading.compaction()
    reading.other(field(block, "content"))
    for change in listed(block, "tool_changes"):
        _tool_change(change, path, reading)


def _tool_change(block: Any, _path: Path, reading: Reading) -> None:
    tool = field(block, "tool")
    if field(block, "type") == "tool_removal":
        reading.tools.remove(field(tool, "name"))
    elif definition := field(tool, "definition"):
        reading.tools.declare(definition, loaded=True)
    else:
        reading.tools.add(field(tool, "name"))


# The tools that Anthropic runs have other types, and their results must go back as they came.
BLOCKS = {
    "tool_use": _call,
    "tool_result": _result,
    "thinking": read_thinking,
    "redacted_thinking": read_thinking,
    "compaction": _compaction,
    "tool_addition": _tool_change,
    "tool_removal": _tool_change,
}
