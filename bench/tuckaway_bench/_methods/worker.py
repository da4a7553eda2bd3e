"""Calls one function in a process of its own, for each line of JSON: `python -m THIS MODULE FUNCTION`.

Any interpreter may run it, so this module, and the one that it names, import only the standard library at
the top. The functions here call each peer as its own documentation advises.
"""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

Messages = list[Any]


def headroom_result(text: str, query: str | None = None, budget: int = 0) -> str:
    # Headroom takes no budget, and leaves alone the results of tools that are named like file readers.
    call = {"id": "call_1", "type": "function", "function": {"name": "run_tool", "arguments": "{}"}}
    messages: Messages = [
        *([{"role": "user", "content": query}] if query else []),
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": text},
    ]
    return str(import_module("headroom").compress(messages, model="gpt-4o").messages[-1]["content"])


def tooltrim_result(text: str, query: str | None, budget: int) -> str:
    return str(import_module("tooltrim").ToolCompressor(max_tokens=budget).compress(text, query=query).text)


def headroom_history(history: Messages, sent: Messages, format_name: str) -> Messages:
    """`sent` is what it gave for the request before. With that prefix frozen, it never pays for a rewrite."""
    # The profile that its proxy starts with. Some of it, such as folding repeats, is set by variables only.
    import_module("headroom.agent_savings").seed_proxy_env_defaults()
    model = "claude-sonnet-4-5-20250929" if format_name == "anthropic" else "gpt-4o"
    options = {"savings_profile": "coding", "frozen_message_count": len(sent)}
    return list(import_module("headroom").compress(sent + history[len(sent) :], model, **options).messages)


def distil_history(history: Messages, sent: Messages, format_name: str) -> Messages:
    if format_name != "anthropic":
        openai = import_module("distil.adapters.openai")
        return list(openai.compress_chat_completions(history, persist=False)[0])
    # It keeps the prefix stable up to the client's breakpoint, which coding agents put on the last block.
    if history and isinstance(blocks := history[-1]["content"], list) and blocks:
        blocks[-1]["cache_control"] = {"type": "ephemeral"}
    return list(import_module("distil.adapters.anthropic").compress_messages(history, persist=False)[0])


def arguments_to_run(function: Any) -> list[str]:
    """For an interpreter that can import this package."""
    return ["-m", __name__, function.__module__, function.__name__]


if __name__ == "__main__":
    replies = sys.stdout
    with redirect_stdout(sys.stderr):
        served = getattr(import_module(sys.argv[1]), sys.argv[2])
        for line in sys.stdin:
            print(json.dumps(served(*json.loads(line))), file=replies, flush=True)
