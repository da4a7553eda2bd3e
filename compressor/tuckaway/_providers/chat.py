"""OpenAI's Chat Completions, and the many services that copy it."""

from collections.abc import Mapping
from typing import Any

from .content import Path, field, listed
from .reading import HOUR, Reading

ROUTE = r"/chat/completions$"
HISTORY = [("messages",)]
RESULT_ROLES = ("tool", "function")
_SIGNED_THINKING = {"thinking_blocks": "reasoning_content", "reasoning_details": "reasoning"}
"""Where LiteLLM and OpenRouter carry another provider's signed thinking, and where they repeat its text."""


def read_request(request: Mapping[str, Any], reading: Reading) -> None:
    reading.tools.declare([request.get("tools"), request.get("functions")])
    reading.forgetful |= "middle-out" in listed(request, "transforms")  # OpenRouter cuts a long history
    if request.get("prompt_cache_retention") == "in_memory":
        reading.longest_cache = HOUR


def read_result(message: Any, path: Path, reading: Reading) -> None:
    for part in listed(message, "content"):
        reading.cache_breakpoint(field(part, "cache_control"))
    call_id = field(message, "tool_call_id") or field(message, "call_id") or field(message, "id")
    reading.result((*path, "content"), field(message, "content"), call_id, field(message, "name"))


def read_reply(message: Any, path: Path, reading: Reading) -> None:
    """The fields that stand beside `content` in a message of the model's."""
    read_thinking(message, path, reading)
    for call in listed(message, "tool_calls"):
        if field(field(field(call, "extra_content"), "google"), "thought_signature"):
            reading.signed_thinking()
        _call(field(call, "id"), field(call, "function") or field(call, "custom") or call, reading)
    if legacy := field(message, "function_call"):
        _call(None, legacy, reading)


def read_thinking(message: Any, path: Path, reading: Reading) -> None:
    for name, plain_copy in _SIGNED_THINKING.items():
        thoughts = listed(message, name)
        if not (signatures := "".join(map(_signature, thoughts))):
            continue
        reading.signed_thinking()
        if any(str(field(thought, "format") or "anthropic").startswith("anthropic") for thought in thoughts):
            reading.claude_thinking((*path, name), thoughts, signatures)
            if field(message, plain_copy):
                reading.goes_with_thinking((*path, plain_copy))


def _signature(thought: Any) -> str:
    return str(field(thought, "signature") or field(thought, "data") or "")


def _call(call_id: str | None, call: Any, reading: Reading) -> None:
    arguments = field(call, "arguments") or field(call, "args") or field(call, "input")
    reading.call(call_id, field(call, "name"), arguments)
