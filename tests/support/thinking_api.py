"""A Claude that signs its thinking and refuses a history that does not fit the signatures.

A signature covers the system prompt, the tools and every block before it, earlier thinking included. The
thinking behind an open tool call must come back. Cache markers and the spelling of content are not covered.
"""

import hashlib
import json
import re
from itertools import count

from support.model_api import as_events, as_json


class RefusalError(Exception):
    pass


class ThinkingClaude:
    """Reads each file that the latest prompt names, one a turn, and thinks before all that it says.

    It is also a `reply` for `ModelApi`, where it keeps threads.
    """

    def __init__(self, call=lambda name: ("read_file", {"path": name})):
        self.read, self.refusals, self.replies = [], [], []
        """The messages of each accepted request, why others were refused, and each reply's blocks."""
        self._call, self._numbers, self._threads = call, count(), {}

    def answer(self, messages, system=None, tools=None):
        """The blocks of the reply."""
        try:
            signature = self._checked(messages, system, tools)
        except RefusalError as refusal:
            self.refusals.append(str(refusal))
            raise
        number = next(self._numbers)
        thought = f"Thought {number}."
        reply = [{"type": "thinking", "thinking": thought, "signature": _signed(signature, thought)}]
        if wanted := _files_to_read(messages):
            name, arguments = self._call(wanted[0])
            reply.append({"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments})
        else:
            reply.append({"type": "text", "text": "Done."})
        self.read.append(messages)
        self.replies.append(reply)
        return reply

    def _checked(self, messages, system, tools):
        covered = hashlib.sha256(_canonical([blocks_of(system or []), tools]))
        for message in messages:
            if not message["content"]:
                raise RefusalError("a message is empty")
            for block in blocks_of(message["content"]):
                if block["type"] == "thinking" and block["signature"] != _signed(covered, block["thinking"]):
                    raise RefusalError(f"what comes before {block['thinking']!r} has changed")
                covered.update(message["role"].encode() + _canonical(block))
        last = next((m["content"] for m in reversed(messages) if m["role"] == "assistant"), [])
        kinds = {block["type"] for block in blocks_of(last)}
        if "tool_use" in kinds and "thinking" not in kinds:
            raise RefusalError("the thinking behind an open tool call is missing")
        return covered

    def __call__(self, request):
        if not re.search(r"/v1/messages($|\?)", request.path):
            return as_json({}, 404)
        body = request.json
        if before := (body.get("thread") or {}).get("previous_message_id"):
            body = (
                self._threads[before]
                | body
                | {"messages": self._threads[before]["messages"] + body["messages"]}
            )
        try:
            blocks = self.answer(body["messages"], body.get("system"), body.get("tools"))
        except RefusalError as refusal:
            error = {"type": "invalid_request_error", "message": str(refusal)}
            return as_json({"type": "error", "error": error}, 400)
        message = {
            "id": f"msg_{len(self.replies)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": blocks,
            "stop_reason": "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        held = [*body["messages"], {"role": "assistant", "content": blocks}]
        self._threads[message["id"]] = body | {"messages": held}
        return as_events(_events(message)) if request.json.get("stream") else as_json(message)


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def blocks_in(messages, kind):
    return [block for message in messages for block in blocks_of(message["content"]) if block["type"] == kind]


def thoughts_in(messages):
    """The number of each thought that a history holds."""
    return [int(re.search(r"\d+", block["thinking"])[0]) for block in blocks_in(messages, "thinking")]


def results_in(messages):
    contents = (blocks_of(block["content"]) for block in blocks_in(messages, "tool_result"))
    return ["".join(block["text"] for block in content) for content in contents]


def _files_to_read(messages):
    wanted = []
    for message in messages:
        for block in blocks_of(message["content"]):
            if block["type"] == "tool_use":
                wanted = wanted[1:]
            elif message["role"] == "user" and (
                named := re.search(r"Please read:(.*)", block.get("text", ""))
            ):
                wanted = named[1].split()
    return wanted


def _signed(covered, thought):
    return hashlib.sha256(covered.digest() + thought.encode()).hexdigest()


def _canonical(value):
    def plain(node):
        if isinstance(node, list):
            return list(map(plain, node))
        if not isinstance(node, dict):
            return node
        kept = {name: part for name, part in node.items() if part and name != "cache_control"}
        return {name: plain(blocks_of(part) if name == "content" else part) for name, part in kept.items()}

    return json.dumps(plain(value), sort_keys=True).encode()


def _events(message):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            start, deltas = (
                block | {"input": {}},
                {"input_json_delta": {"partial_json": json.dumps(block["input"])}},
            )
        else:
            texts = {name: text for name, text in block.items() if name != "type"}
            start = block | dict.fromkeys(texts, "")
            deltas = {f"{name}_delta": {name: text} for name, text in texts.items()}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for kind, delta in deltas.items():
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, **delta}}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": message["usage"],
    }
    yield {"type": "message_stop"}
