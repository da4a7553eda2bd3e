"""An MCP result can hold its data twice, and clients differ in which copy they show the model."""

import json
import re
from typing import Any

from ..._providers.content import Rewrite, is_text, rewrite_content

_STRUCTURED = re.compile(r'"structuredContent"\s*:\s*')


def compress_result(
    result: dict[str, Any], line: bytes, rewrite: Rewrite, *, keep_structured: bool
) -> dict[str, Any]:
    """The result itself if nothing shrinks. Otherwise one with views in `content`, and no second copy."""
    structured = None if keep_structured else result.get("structuredContent")
    # Whatever can fail comes before the first view is made, since making one counts it as sent.
    says_more = structured is not None and not _repeats(structured, result["content"])
    text = _as_sent(structured, line.decode()) if says_more else None
    content = rewrite_content(result["content"], rewrite)
    if text is not None:
        view = rewrite(text)
        if view != text or content is not result["content"]:
            content = [*content, {"type": "text", "text": view}]
    if content is result["content"]:
        return result
    compressed = result | {"content": content}
    if not keep_structured:
        compressed.pop("structuredContent", None)
    return compressed


def _as_sent(structured: Any, line: str) -> str:
    """The server's own text for `structured`. Writing it out again would respell and round its numbers."""
    for key in _STRUCTURED.finditer(line):
        value, end = json.JSONDecoder().raw_decode(line, key.end())
        if value == structured:
            return line[key.end() : end]
    raise ValueError("structuredContent is not in the line that held it")


def _repeats(structured: Any, content: list[Any]) -> bool:
    """Whether `structured` only says what `content` says, perhaps in a wrapper such as {"result": ...}."""
    copies = [structured]
    if isinstance(structured, dict) and len(structured) == 1:
        copies += structured.values()
    texts = [block["text"] for block in content if is_text(block)]
    if any(copy in (content, texts, *texts) for copy in copies):
        return True
    values = [_parsed(text) for text in texts]
    return any(copy in (values, *values) for copy in copies)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
