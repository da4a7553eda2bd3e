"""A message of Anthropic's API or of Chat Completions, as the texts that the model reads."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tuckaway._calls.call import Call
from tuckaway._recordings.recording import text_of

from .._data.cases import Message


class Part(NamedTuple):
    kind: Literal["text", "call", "result"]
    id: str
    text: str


def parts_of(messages: Iterable[Message]) -> Iterator[Part]:
    for message in messages:
        content = message.get("content")
        if message["role"] == "tool":
            yield Part("result", message.get("tool_call_id", ""), text_of(content))
        elif isinstance(content, list):
            yield from map(_block, content)
        else:
            yield Part("text", "", text_of(content))
        for call in message.get("tool_calls") or ():
            body = call.get("function") or call["custom"]
            yield _call(call["id"], Call(body["name"], body.get("arguments") or body.get("input")))


def _block(block: Message) -> Part:
    if block["type"] == "tool_result":
        return Part("result", block["tool_use_id"], text_of(block.get("content")))
    if block["type"] == "tool_use":
        return _call(block["id"], Call(block["name"], block["input"]))
    return Part("text", "", text_of([block]))


def _call(call_id: str, call: Call) -> Part:
    """The name and the values: providers do not show the model JSON's quotes and escapes."""
    return Part("call", call_id, "\n".join([call.tool, *_values(call.arguments or call.given or {})]))


def _values(node: object) -> Iterator[str]:
    if isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _values(item)
    else:
        yield str(node)
