"""Sends each request of a run through a method, and bills it as a provider with a prompt cache would.

The cache holds up to the first part that differs from the request before. The unit is one input token.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from tuckaway._report.borrowing import RETRIEVE_CALL_TOKENS, RETRIEVE_REPLY_TOKENS, Borrowing, is_blind

from .._methods.histories import Shrink
from .folder import Run
from .parts import Part, parts_of

CACHE_READ, CACHE_WRITE, OUTPUT = 0.1, 1.25, 5.0


@dataclass
class Outcome:
    costs: list[float] = field(default_factory=list)
    """Of each turn."""
    tool_tokens: int = 0
    """In the last request."""
    blind_turns: int = 0
    rewrites: int = 0


def borrowed_by_turn(run: Run) -> dict[int, list[str]]:
    """By the index of each reply, what its calls take from earlier results."""
    borrowing, borrowed = Borrowing(), {}
    borrowing.other(run.system)
    for at, message in enumerate(run.messages):
        parts = list(parts_of([message]))
        if message["role"] == "assistant":
            said, calls = ([part.text for part in parts if part.kind == kind] for kind in ("text", "call"))
            borrowed[at] = borrowing.reply(said, calls)
        else:
            for part in parts:
                (borrowing.result if part.kind == "result" else borrowing.other)(part.text)
    return borrowed


def replay(run: Run, shrink: Shrink, borrowed: dict[int, list[str]], count: Callable[[str], int]) -> Outcome:
    def tokens(parts: list[Part]) -> int:
        return sum(count(part.text) for part in parts)

    fixed = max(run.first_request - tokens(list(parts_of(run.messages[:1]))), count(run.system))
    outcome = Outcome()
    before: list[Part] = []
    for turn, end in enumerate(borrowed):
        sent = list(parts_of(shrink(run.messages[:end])))
        kept = _shared_start(before, sent)
        if turn >= run.copied_turns:
            cached, fresh = tokens(sent[:kept]), tokens(sent[kept:])
            cost = (CACHE_READ if turn else CACHE_WRITE) * fixed + CACHE_READ * cached + CACHE_WRITE * fresh
            cost += OUTPUT * tokens(list(parts_of([run.messages[end]])))
            if is_blind(borrowed[end], [part.text for part in sent]):
                outcome.blind_turns += 1
                cost += CACHE_READ * (fixed + cached + fresh)
                cost += CACHE_WRITE * RETRIEVE_REPLY_TOKENS + OUTPUT * RETRIEVE_CALL_TOKENS
            outcome.costs.append(cost)
            outcome.rewrites += kept < len(before)
        before = sent
    outcome.tool_tokens = tokens([part for part in before if part.kind == "result"])
    return outcome


def _shared_start(old: list[Part], new: list[Part]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))
