"""What each recorded request would have cost with Tuckaway.

That is the recorded cost, less the tokens that are left out at the price that was paid for them, plus all
that Tuckaway adds: the `retrieve` tool, caching again after a rewrite, and retrieves.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .._billing.bill import RETRIEVE_CALL_TOKENS, RETRIEVE_REPLY_TOKENS, Change
from .._billing.prompt_cache import PromptCache
from .._model.conversation import Conversation
from .._retrieve.definition import tool_definition
from .borrowing import is_blind
from .requests import RecordedRequest


@dataclass
class Cost:
    """The figures of one arm, or of one part of the recorded bill."""

    dollars: float = 0
    billed_tokens: float = 0
    """The provider's tokens, counted at each request that carried them."""
    tool_tokens: int = 0
    """Our count of the tool results, each counted once, as the last request carried it."""
    retrieves: int = 0
    rewrites: int = 0
    thinking_dropped: int = 0
    """The replies whose thinking ageing left out of later requests."""

    def add(self, other: "Cost") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class ReplayedBill:
    """Is told what the planner changes in each request, in order."""

    def __init__(
        self,
        requests: Sequence[RecordedRequest],
        conversation: Conversation,
        cache: PromptCache,
        count: Callable[[str], int],
    ) -> None:
        self._requests, self._results, self._cache, self._count = requests, conversation.results, cache, count
        self._definition = count(json.dumps(tool_definition("anthropic")))
        self._carrier = [number for number, request in enumerate(requests) for _ in request.results]
        """For each result, the request that first carried it."""
        self._shown: list[str] = []
        self._all_results = 0.0
        # The provider's tokens that are left out, by the request that first carried them.
        self._results_saved: list[float] = []
        self._thinking_saved: list[float] = []

    def next(self, changes: Iterable[tuple[int, str]], dropped: Iterable[int]) -> Cost:
        """`changes` has the text of each result that is new or changed. `dropped` has the turns whose
        thinking is left out from now on."""
        now = len(self._results_saved)
        request, cost = self._requests[now], Cost()
        self._shown += [self._results[at].text for at in request.results]
        cost.tool_tokens = sum(map(self._count, self._shown[request.results.start :]))
        self._all_results += request.scale * cost.tool_tokens
        self._results_saved.append(0)
        self._thinking_saved.append(0)
        edited = [self._show(at, text, cost) for at, text in changes if text != self._shown[at]]
        for turn in dropped:
            self._thinking_saved[turn + 1] += self._requests[turn].thinking
            cost.thinking_dropped += 1
        first_edited = min(edited, default=now)
        cost.rewrites, cost.retrieves = int(first_edited < now), int(is_blind(request.borrowed, self._shown))
        if request.turn.usage:
            self._price(cost, request, self._change(first_edited, now))
        return cost

    def _show(self, at: int, text: str, cost: Cost) -> int:
        """Note a result's new text, and return the request that first carried it."""
        shorter, number = self._count(self._shown[at]) - self._count(text), self._carrier[at]
        self._shown[at] = text
        self._results_saved[number] += self._requests[number].scale * shorter
        if not self._requests[number].turn.copied:
            cost.tool_tokens -= shorter
        return number

    def _change(self, first_edited: int, now: int) -> Change:
        billed, room = self._requests[now].billed, self._requests[now].room_for(self._all_results)

        def saved(start: int, stop: int) -> float:
            return room * sum(self._results_saved[start:stop]) + sum(self._thinking_saved[start:stop])

        if self._cache.loses_all(sum(earlier.turn.positions for earlier in self._requests[first_edited:now])):
            rewritten = billed.old - billed.fixed - saved(0, now)
        else:  # the cache ends where it did before the request that brought the first edited result
            rewritten = billed.old - self._requests[first_edited].billed.old - saved(first_edited, now)
        return Change(self._definition, -saved(0, now), -saved(now, now + 1), max(0, rewritten))

    @staticmethod
    def _price(cost: Cost, request: RecordedRequest, change: Change) -> None:
        billed = request.billed
        cost.dollars, cost.billed_tokens = billed.cost(change), billed.usage.billed + change.tokens
        if cost.retrieves:
            cost.dollars += billed.retrieve_cost(change)
            cost.billed_tokens += billed.usage.input + change.tokens
            cost.billed_tokens += RETRIEVE_CALL_TOKENS + RETRIEVE_REPLY_TOKENS
