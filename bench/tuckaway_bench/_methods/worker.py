"""Runs a peer on single results, in a process of its own, a JSON request and a JSON reply to a line.

A peer's interpreter runs this file as a script, so at the top it imports only the standard library.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib import import_module

Shrink = Callable[[str, str, str | None], str]


def _headroom(budget: int) -> Shrink:
    compress = import_module("headroom").compress

    def shrink(text: str, tool: str, query: str | None) -> str:
        # Headroom leaves alone the results of tools that are named like file readers.
        call = {"id": "call_1", "type": "function", "function": {"name": "run_tool", "arguments": "{}"}}
        messages: list[object] = [
            *([{"role": "user", "content": query}] if query else []),
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call_1", "content": text},
        ]
        return str(compress(messages, model="gpt-4o").messages[-1]["content"])

    return shrink


def _tooltrim(budget: int) -> Shrink:
    compressor = import_module("tooltrim").ToolCompressor(max_tokens=budget)
    return lambda text, tool, query: str(compressor.compress(text, query=query).text)


def _serve(name: str, budget: int) -> None:
    replies = sys.stdout
    with redirect_stdout(sys.stderr):
        shrink = {"Headroom": _headroom, "tooltrim": _tooltrim}[name](budget)
        for line in sys.stdin:
            request = json.loads(line)
            start = time.perf_counter()
            output = shrink(request["text"], request["tool"], request["query"])
            print(
                json.dumps({"seconds": time.perf_counter() - start, "text": output}), file=replies, flush=True
            )


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
