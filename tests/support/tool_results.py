"""Seeded tool results, and the histories that carry them."""

import json
import random
import re
import sys
from pathlib import Path

TUCKAWAY = [sys.executable, "-m", "tuckaway"]
UPSTREAM = [sys.executable, str(Path(__file__).with_name("upstream_server.py"))]


def service_log(lines=1_500, seed=1):
    """A log whose one FATAL line is in the middle. Line N names request `req-N`."""
    rng = random.Random(seed)
    entries = [
        f"2026-03-01 10:{n // 60 % 60:02}:{n % 60:02} INFO served req-{n} in {rng.randint(10, 99)} ms"
        for n in range(1, lines + 1)
    ]
    entries[lines // 2] = "2026-03-01 10:12:30 FATAL disk quota exceeded on volume data7"
    return "\n".join(entries) + "\n"


def pods(count=600, seed=1):
    rng = random.Random(seed)
    return [
        {"name": f"api-{rng.getrandbits(40):010x}", "phase": "Running", "restarts": rng.randrange(9), "id": n}
        for n in range(count)
    ]


def ref_in(view):
    return re.search(r"ref=([0-9a-f]{16})", view)[1]


def chat_turn(call_id, text, name="logs", arguments="{}"):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": text},
    ]


def responses_turn(call_id, text, name="logs", arguments="{}"):
    return [
        {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments},
        {"type": "function_call_output", "call_id": call_id, "output": text},
    ]


def anthropic_turn(call_id, text, name="logs", arguments="{}"):
    call = {"type": "tool_use", "id": call_id, "name": name, "input": json.loads(arguments)}
    return [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": text}]},
    ]


def gemini_turn(call_id, text, name="logs", arguments="{}"):
    return [
        {"role": "model", "parts": [{"functionCall": {"name": name, "args": json.loads(arguments)}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": name, "response": {"output": text}}}]},
    ]


def legacy_turn(call_id, text, name="logs", arguments="{}"):
    return [
        {"role": "assistant", "content": None, "function_call": {"name": name, "arguments": arguments}},
        {"role": "function", "name": name, "content": text},
    ]


def result_in(message):
    """The text of a result that one of the turns above made."""
    if "parts" in message:
        return message["parts"][0]["functionResponse"]["response"]["output"]
    if message.get("role") == "user":
        return message["content"][0]["content"]
    return message.get("output") or message["content"]
