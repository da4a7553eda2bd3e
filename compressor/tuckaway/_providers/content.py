"""Rewrite the text inside a tool result, and nothing else.

Nothing here mutates its input. Where no text changes, the very same object comes back, so that a caller
can tell with `is` and forward its original bytes.
"""

import copy
import hashlib
import json
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import groupby
from typing import Any

from .._text.source import to_bytes

Rewrite = Callable[[str], str]
Path = tuple[str | int, ...]
"""The fields and indexes that lead to a value."""

FEW = 8
"""Up to this many pieces are the parts of one answer. More are the items of a list."""
_KEY_DIGITS = 32


def field(node: Any, name: str) -> Any:
    """Read a field of a dict or of an SDK's object; None if it is absent."""
    if type(node) is dict:  # nearly always, and several times as fast as the test for a Mapping
        return node.get(name)
    return node.get(name) if isinstance(node, Mapping) else getattr(node, name, None)


def listed(node: Any, name: str) -> Sequence[Any]:
    """A field that should hold a list; empty if it holds anything else."""
    value = field(node, name)
    return value if isinstance(value, (list, tuple)) else ()


def with_field(node: Any, name: str, value: Any) -> Any:
    """`node` with one field changed, as a copy of the same type."""
    if value is field(node, name):
        return node
    if isinstance(node, Mapping):
        return {**node, name: value}
    if hasattr(node, "model_copy"):
        return node.model_copy(update={name: value})
    changed = copy.copy(node)
    object.__setattr__(changed, name, value)  # even if it is a frozen dataclass
    return changed


def with_value_at(node: Any, path: Path, value: Any) -> Any:
    """`node` with one value changed. Only what lies on the path to it is copied."""
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        return [*node[:step], with_value_at(node[step], path[1:], value), *node[step + 1 :]]
    return with_field(node, step, with_value_at(field(node, step), path[1:], value))


def without_value_at(node: Any, path: Path) -> Any:
    """`node` less one item of a list, or one field. None if the path leads to `node` itself."""
    if not path:
        return None
    *inside, last = path
    holder = reduce(lambda at, step: at[step] if isinstance(step, int) else field(at, step), inside, node)
    if isinstance(last, int):
        holder = [*holder[:last], *holder[last + 1 :]]
    elif isinstance(holder, Mapping):
        holder = {name: value for name, value in holder.items() if name != last}
    else:
        holder = with_field(holder, last, None)
    return with_value_at(node, tuple(inside), holder)


def is_text(block: Any) -> bool:
    return field(block, "type") in ("text", "input_text") and isinstance(field(block, "text"), str)


def text_in(content: Any) -> str:
    """The text of a message. A client may send it as a string in one request and as blocks in the next."""
    pieces = content if isinstance(content, list | tuple) else [content]
    texts = (piece if isinstance(piece, str) else field(piece, "text") for piece in pieces)
    return "".join(text for text in texts if isinstance(text, str))


def digest(text: str) -> str:
    return hashlib.sha256(to_bytes(text)).hexdigest()[:_KEY_DIGITS]


def unless_same(old: Sequence[Any], new: list[Any]) -> Sequence[Any]:
    return old if len(old) == len(new) and all(map(operator.is_, old, new)) else new


def rewrite_content(content: Any, rewrite: Rewrite, is_text: Callable[[Any], bool] = is_text) -> Any:
    """Rewrite a string, or the text blocks in a list. Other blocks keep their place."""
    if isinstance(content, str):
        text = rewrite(content)
        return content if text == content else text
    if not isinstance(content, list | tuple):
        return content
    blocks: list[Any] = []
    for textual, group in groupby(content, is_text):
        run = list(group)
        blocks += _rewrite_run(run, rewrite) if textual else run
    return unless_same(content, blocks)


def rewrite_data(value: Any, rewrite: Rewrite) -> Any:
    """Rewrite a value that the model reads as JSON. If it changes, it becomes a string."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    view = rewrite(text)
    return value if view == text else view


def _rewrite_run(run: list[Any], rewrite: Rewrite) -> list[Any]:
    if len(run) <= FEW:
        return [with_field(block, "text", rewrite_content(field(block, "text"), rewrite)) for block in run]
    # MCP servers send a list as one block an item, and each item alone is too small to shrink.
    whole = _joined([field(block, "text") for block in run])
    view = rewrite(whole)
    if view == whole:
        return run
    # A cache breakpoint on any of the blocks has to outlive the merge.
    merged = {name: value for block in run for name, value in dict(block).items() if value is not None}
    return [{**merged, "text": view}]


def _joined(texts: list[str]) -> str:
    if all(text.startswith("{") and text.rstrip().endswith("}") for text in texts):
        return "[" + ",\n".join(texts) + "]"
    return "\n".join(texts)
