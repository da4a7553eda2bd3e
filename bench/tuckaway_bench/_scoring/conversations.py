"""A corpus's conversations, replayed as fixed scripts with no retrieves."""

from collections.abc import Callable, Mapping
from functools import cache

from tuckaway._recordings.message_list import MessageList
from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, Message
from .._methods.histories import Shrink, with_results
from .._methods.methods import Method
from .._runs.replaying import replay
from .scores import Figures, savings

_SUMS = ("tokens_before", "tokens_after", "cost_before", "cost_after", "requests", "prefixes_changed")


def replay_all(runs: Mapping[str, list[Message]], shrink: Shrink, definition: str = "") -> Figures:
    """Tool tokens and cost. `definition` is the tool that the method adds to every request."""
    count = cache(count_tokens)
    each = [
        _replay(MessageList(name, messages), shrink, definition, count) for name, messages in runs.items()
    ]
    return _with_savings({key: sum(run[key] for run in each) for key in _SUMS}) | {"runs": each}


def result_by_result(method: Method) -> Shrink:
    """Apply a method that knows nothing of conversations to each tool result."""
    shrink = cache(lambda text: method.shrink(Case("", "", "", text.encode(errors="replace")), None))
    return lambda messages: with_results(messages, shrink)


def _replay(run: MessageList, shrink: Shrink, definition: str, count: Callable[[str], int]) -> Figures:
    unanswered = [] if run.replies[-1:] == [len(run.messages) - 1] else [len(run.messages)]
    ends = {end: list[str]() for end in (*run.replies, *unanswered)}
    plain, shrunk = replay(run, list, ends, count), replay(run, shrink, ends, count, definition)
    return _with_savings(
        {
            "name": run.name,
            "tokens_before": plain.tool_tokens,
            "tokens_after": shrunk.tool_tokens,
            "cost_before": sum(plain.costs),
            "cost_after": sum(shrunk.costs),
            "requests": len(ends),
            "prefixes_changed": shrunk.rewrites,
        }
    )


def _with_savings(sums: Figures) -> Figures:
    return sums | {
        "savings": savings(sums["tokens_before"], sums["tokens_after"]),
        "cost_savings": savings(sums["cost_before"], sums["cost_after"]),
    }
