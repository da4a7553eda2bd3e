"""Runs a peer on the requests of a run, in a process of its own: a JSON request and a JSON reply to a line.

A peer's interpreter runs this file as a script, so at the top it imports only the standard library. Each peer
is called as its own documentation advises for a coding agent with a prompt cache.
"""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

Messages = list[Any]
Shrink = Callable[[Messages, Messages, str], Messages]
"""From a history, what was sent for the request before it, and its format, to what is sent now."""


def _headroom() -> Shrink:
    # The profile that its proxy starts with. Some of it, such as folding repeats, is set by variables only.
    import_module("headroom.agent_savings").seed_proxy_env_defaults()
    compress = import_module("headroom").compress

    def shrink(history: Messages, sent: Messages, format_name: str) -> Messages:
        model = "claude-sonnet-4-5-20250929" if format_name == "anthropic" else "gpt-4o"
        # With the cached prefix frozen, it never pays for a rewrite.
        messages = sent + history[len(sent) :]
        return list(
            compress(messages, model, savings_profile="coding", frozen_message_count=len(sent)).messages
        )

    return shrink


def _distil() -> Shrink:
    anthropic, openai = import_module("distil.adapters.anthropic"), import_module("distil.adapters.openai")

    def shrink(history: Messages, sent: Messages, format_name: str) -> Messages:
        if format_name != "anthropic":
            return list(openai.compress_chat_completions(history, persist=False)[0])
        # It keeps the prefix stable up to the client's breakpoint, which coding agents put on the last block.
        if history and isinstance(blocks := history[-1]["content"], list) and blocks:
            blocks[-1]["cache_control"] = {"type": "ephemeral"}
        return list(anthropic.compress_messages(history, persist=False)[0])

    return shrink


def _serve(name: str) -> None:
    replies = sys.stdout
    with redirect_stdout(sys.stderr):
        shrink = {"Headroom": _headroom, "distil-llm": _distil}[name]()
        for line in sys.stdin:
            request = json.loads(line)
            print(json.dumps(shrink(request["history"], request["sent"], request["format"])), file=replies)
            replies.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
