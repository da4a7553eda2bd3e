"""Anthropic's threads, whose history and tools the server holds.

A continuation has only the new messages and the id of the reply before. So the proxy notes, under the id of
each reply, what that thread was offered. A thread that it has no note of gets no summaries.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from tuckaway_cache import Store, StoreError

from .._calls.call import Call
from .._providers.content import field, listed
from .._providers.opening import Opening
from .._providers.reading import Reading, is_direct

_REPLIES_IN_MEMORY = 1_000

_calls: dict[str, list[dict[str, Any]]] = {}
"""The calls of the latest replies. Their arguments are the user's text, so they stay out of the store."""
_calls_lock = threading.Lock()


class Offer(NamedTuple):
    """What a thread's first request said, and its continuations do not."""

    retrieve: str | None
    called_by_programs: bool
    opening: Opening


def reading_for(store: Store, body: Mapping[str, Any]) -> Reading:
    """A reading that has been told what is known of the thread that `body` continues, if any."""
    if not (reply_id := field(body.get("thread"), "previous_message_id")):
        return Reading()
    offer = Offer(None, False, Opening(shown=False))
    with suppress(StoreError):
        if note := store.recall([_key(reply_id)])[0]:
            retrieve, called_by_programs, opening = json.loads(note)
            offer = Offer(retrieve, called_by_programs, Opening(**opening))
    reading = Reading(offer.retrieve)
    reading.tools.called_by_programs, reading.opening = offer.called_by_programs, offer.opening
    reading.speaker(is_model=True)
    for call in _calls.get(reply_id, ()):
        reading.call(call["id"], call["name"], call["input"], for_model=is_direct(call))
    return reading


def note_reply(store: Store, offer: Offer, reply: bytes) -> None:
    """`reply` is a whole message, or its stream of events. One that cannot be read leaves no note."""
    with suppress(StoreError, ValueError, LookupError, TypeError):
        message = json.loads(reply) if reply.lstrip().startswith(b"{") else _streamed(reply)
        calls = [block for block in listed(message, "content") if field(block, "type") == "tool_use"]
        for call in calls[:1]:
            offer.opening.note_call(call["id"], Call(call["name"], call["input"] or {}))
        store.remember(_key(message["id"]), json.dumps(offer, default=vars).encode())
        with _calls_lock:
            _calls[message["id"]] = calls
            if len(_calls) > _REPLIES_IN_MEMORY:
                del _calls[next(iter(_calls))]


def _streamed(reply: bytes) -> dict[str, Any]:
    """The message that a stream builds, as far as its id and its calls."""
    message: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    arguments: defaultdict[int, str] = defaultdict(str)
    lines = (line.removeprefix(b"data:") for line in reply.splitlines() if line.startswith(b"data:"))
    for event in map(json.loads, lines):
        if event["type"] == "message_start":
            message = event["message"]
        elif event["type"] == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif piece := field(event.get("delta"), "partial_json"):
            arguments[event["index"]] += piece
    for index, text in arguments.items():
        blocks[index]["input"] = text
    return message | {"content": [*listed(message, "content"), *blocks.values()]}


def _key(reply_id: str) -> str:
    return f"thread:{reply_id}"
