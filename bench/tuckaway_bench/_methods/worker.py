"""Runs one compressor in a process of its own, a JSON request and a JSON reply to a line.

A peer's interpreter runs this file as a script, so at the top it imports only the standard library.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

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


def _tuckaway(budget: int, counts: bool = False) -> Shrink:
    from tuckaway import Compressor, Settings

    compressor = Compressor(budget=budget, settings=Settings())

    def shrink(text: str, tool: str, query: str | None) -> str:
        view = compressor.compress(text, tool=tool, query=query)
        if view.fault:
            raise RuntimeError(view.fault)
        if counts:
            _ = view.tokens_before, view.tokens_after
        return view.text

    return shrink


_LOADERS: dict[str, Callable[[int], Shrink]] = {
    "Headroom": _headroom,
    "tooltrim": _tooltrim,
    "Tuckaway": _tuckaway,
    "Tuckaway with exact counts": lambda budget: _tuckaway(budget, counts=True),
}


def _peak_bytes() -> int:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _serve(name: str, budget: int) -> None:
    replies = sys.stdout
    with redirect_stdout(sys.stderr):
        shrink = _LOADERS[name](budget)
        for line in sys.stdin:
            request = json.loads(line)
            text = Path(request["file"]).read_text("utf-8") if "file" in request else request["text"]
            start = time.perf_counter()
            output = shrink(text, request["tool"], request["query"])
            reply = {"seconds": time.perf_counter() - start, "peak_bytes": _peak_bytes(), "text": output}
            print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
