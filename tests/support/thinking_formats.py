"""Claude's messages as gateways carry them in other formats, and back again."""

import json
from collections.abc import Callable
from typing import NamedTuple

from support.api_bodies import ANTHROPIC, CHAT, CONVERSE, RESPONSES, Api
from support.thinking_api import blocks_in, blocks_of


class Format(NamedTuple):
    api: Api
    carry: Callable
    """From one of Claude's messages, the entries of the history that stand for it."""
    blocks: Callable
    """From one such entry, its role and Claude's blocks."""

    def history(self, messages):
        return [entry for message in messages for entry in self.carry(message)]

    def messages(self, history):
        messages = []
        for role, blocks in map(self.blocks, history):
            if messages and messages[-1]["role"] == role and blocks:
                messages[-1]["content"] += blocks
            else:
                messages.append({"role": role, "content": list(blocks)})
        return messages


def _call(call_id, name, arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def _result(call_id, content):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


def _to_chat(message):
    if results := blocks_in([message], "tool_result"):
        return [{"role": "tool", "tool_call_id": r["tool_use_id"], "content": r["content"]} for r in results]
    entry = {"role": message["role"], "content": blocks_in([message], "text") or None}
    if thinking := blocks_in([message], "thinking"):
        entry |= {"thinking_blocks": thinking, "reasoning_content": thinking[0]["thinking"]}
    for call in blocks_in([message], "tool_use"):
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        entry["tool_calls"] = [{"id": call["id"], "type": "function", "function": function}]
    return [entry]


def _from_chat(entry):
    if entry["role"] == "tool":
        return "user", [_result(entry["tool_call_id"], entry["content"])]
    assert ("reasoning_content" in entry) == ("thinking_blocks" in entry)
    calls = [
        _call(call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
        for call in entry.get("tool_calls", ())
    ]
    return entry["role"], [*entry.get("thinking_blocks", ()), *(entry["content"] or ()), *calls]


def _to_item(role, block):
    if block["type"] == "thinking":
        return {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": json.dumps([block])}
    if block["type"] == "tool_use":
        arguments = json.dumps(block["input"])
        return {
            "type": "function_call",
            "call_id": block["id"],
            "name": block["name"],
            "arguments": arguments,
        }
    if block["type"] == "tool_result":
        return {"type": "function_call_output", "call_id": block["tool_use_id"], "output": block["content"]}
    part = {"type": "input_text" if role == "user" else "output_text", "text": block["text"]}
    return {"type": "message", "role": role, "content": [part]}


def _from_item(item):
    if item.get("type") == "reasoning":
        return "assistant", json.loads(item["encrypted_content"])
    if item.get("type") == "function_call":
        return "assistant", [_call(item["call_id"], item["name"], json.loads(item["arguments"]))]
    if item.get("type") == "function_call_output":
        return "user", [_result(item["call_id"], item["output"])]
    return item["role"], [{"type": "text", "text": part["text"]} for part in blocks_of(item["content"])]


def _to_converse(block):
    if block["type"] == "thinking":
        return {
            "reasoningContent": {
                "reasoningText": {"text": block["thinking"], "signature": block["signature"]}
            }
        }
    if block["type"] == "tool_use":
        return {"toolUse": {"toolUseId": block["id"], "name": block["name"], "input": block["input"]}}
    if block["type"] == "tool_result":
        return {"toolResult": {"toolUseId": block["tool_use_id"], "content": [{"text": block["content"]}]}}
    return {"text": block["text"]}


def _from_converse(block):
    if thought := block.get("reasoningContent", {}).get("reasoningText"):
        return {"type": "thinking", "thinking": thought["text"], "signature": thought["signature"]}
    if call := block.get("toolUse"):
        return _call(call["toolUseId"], call["name"], call["input"])
    if result := block.get("toolResult"):
        return _result(result["toolUseId"], result["content"][0]["text"])
    return {"type": "text", "text": block["text"]}


FORMATS = {
    "messages": Format(ANTHROPIC, lambda m: [m], lambda m: (m["role"], blocks_of(m["content"]))),
    "chat": Format(CHAT, _to_chat, _from_chat),
    "responses": Format(
        RESPONSES, lambda m: [_to_item(m["role"], block) for block in blocks_of(m["content"])], _from_item
    ),
    "converse": Format(
        CONVERSE,
        lambda m: [m | {"content": list(map(_to_converse, blocks_of(m["content"])))}],
        lambda m: (m["role"], list(map(_from_converse, m["content"]))),
    ),
}
