"""Replays agent runs turn by turn, as a provider with a prompt cache would bill them.

Tool results are only part of a request, and a cached token is cheap, so the bill falls by less than the
tool tokens do. A method that rewrites an earlier message pays to cache everything after it again.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from itertools import takewhile

from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, Message
from .._methods.methods import Method
from .scores import Figures, savings

Rewrite = Callable[[list[Message]], list[Message]]

CACHE_READ, CACHE_WRITE = 0.1, 1.25
"""Multiples of the input price."""

_SUMS = ("tokens_before", "tokens_after", "cost_before", "cost_after", "requests", "prefixes_changed")


def replay_all(runs: Mapping[str, list[Message]], rewrite: Rewrite, definition: str = "") -> Figures:
    """Tool tokens and input cost. `definition` is the tool that the method adds to every request."""
    count = cache(count_tokens)
    each = [{"name": name} | _replay(run, rewrite, definition, count) for name, run in runs.items()]
    return _with_savings({key: sum(run[key] for run in each) for key in _SUMS}) | {"runs": each}


def result_by_result(method: Method) -> Rewrite:
    """Apply a method that knows nothing of conversations to each tool result."""
    shrink = cache(lambda text: method.shrink(Case("", "", "", text.encode(errors="replace")), None))
    return lambda messages: [
        message | {"content": shrink(_text(message))} if _is_result(message) else message
        for message in messages
    ]


def _replay(run: list[Message], rewrite: Rewrite, definition: str, count: Callable[[str], int]) -> Figures:
    ends = [n for n, message in enumerate(run) if n and message["role"] == "assistant"]
    if not run or run[-1]["role"] != "assistant":
        ends.append(len(run))
    plain = [run[:end] for end in ends]
    tools = [{"role": "system", "content": definition}]
    sent = [tools + rewrite(request) for request in plain]
    cost, changed = _bill(sent, count)
    return _with_savings(
        {
            "tokens_before": sum(count(_text(message)) for message in run if _is_result(message)),
            "tokens_after": sum(count(_text(message)) for message in rewrite(run) if _is_result(message)),
            "cost_before": _bill(plain, count)[0],
            "cost_after": cost,
            "requests": len(sent),
            "prefixes_changed": changed,
        }
    )


def _bill(requests: list[list[Message]], count: Callable[[str], int]) -> tuple[float, int]:
    """The cost in plain input tokens, and how many requests did not start with the one before."""
    cost, changed = 0.0, 0
    previous: list[Message] = []
    for request in requests:
        cached = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(previous, request, strict=False))))
        tokens = [count(_text(message) + _calls(message)) for message in request]
        cost += CACHE_READ * sum(tokens[:cached]) + CACHE_WRITE * sum(tokens[cached:])
        changed += cached < len(previous)
        previous = request
    return cost, changed


def _with_savings(sums: Figures) -> Figures:
    return sums | {
        "savings": savings(sums["tokens_before"], sums["tokens_after"]),
        "cost_savings": savings(sums["cost_before"], sums["cost_after"]),
    }


def _is_result(message: Message) -> bool:
    return message["role"] in ("tool", "function")


def _text(message: Message) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _calls(message: Message) -> str:
    return "".join(json.dumps(call.get("function")) for call in message.get("tool_calls") or [])
