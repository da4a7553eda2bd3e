"""What each recorded request held, and what a token in it cost.

A transcript lacks the system prompt and the tools, and the provider's tokenizer is not ours. So every size
starts from the recorded usage. A request is the one before it (the old part) and what has been added (the new
part). Whatever of the old part was not read from the cache had expired.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .._billing.prices import Rates, rates
from .._billing.usage import Usage
from .._recordings.recording import Recording, Turn
from .borrowing import Borrowing

CHARACTERS_PER_TOKEN = 4
"""For prompts and replies, whose size only refines an estimate."""
_TELLING_TOKENS = 500
"""Smaller results say little about the provider's tokenizer: the framing around them weighs too much."""
_TOKENS_AROUND_A_CALL = 50
"""Its name, the names of its arguments, and the provider's markup."""
_LIKELY_SCALES = (0.7, 2.0)
_FREE = Rates(0, 0, 0, 0, 0)


@dataclass(frozen=True)
class Request:
    turn: Turn
    usage: Usage
    rates: Rates
    """All zero for a model with no known price."""
    results: range
    """The indices of the results in the new part."""
    scale: float
    """The provider's tokens for one of ours, in those results."""
    old: int
    """The size of the old part."""
    fixed: float
    """The tokens before the history: the system prompt, the tools and the opening message."""
    borrowed: Sequence[str]
    thinking: float
    """The provider's tokens of signed thinking in the reply, which later requests carry."""

    @property
    def fresh_rate(self) -> float:
        """For a token that is not in the cache."""
        fresh = self.usage._replace(cache_read=0, output=0)
        return self.rates.of(fresh) / fresh.input if fresh.input else self.rates.cache_written

    @property
    def expired(self) -> int:
        """The tokens of the old part that were paid for afresh."""
        return max(0, self.old - self.usage.cache_read)

    @property
    def new_rate(self) -> float:
        new = self.usage.input - self.old
        return self._blend(self.usage.input - max(self.old, self.usage.cache_read), new)

    @property
    def old_rate(self) -> float:
        """For a token of the history. A cache keeps a prefix, so the history expires before what is fixed."""
        return self._blend(self.expired, self.old - self.fixed)

    def _blend(self, fresh: float, among: float) -> float:
        share = min(1, fresh / among) if among > 0 else 1
        return self.rates.cache_read + share * (self.fresh_rate - self.rates.cache_read)


def requests_of(recording: Recording, count: Callable[[str], int]) -> Iterator[Request]:
    turns = recording.turns
    tokens = [sum(count(output.text) for output in turn.outputs) for turn in turns]
    usual = _usual_scale(turns, tokens)
    borrowing = Borrowing()
    borrowing.other(recording.system)
    first, size, fixed = 0, 0, 0.0
    for turn, new_tokens, thinking in zip(turns, tokens, _thinking(turns, tokens, usual, count), strict=True):
        for output in turn.outputs:
            borrowing.result(output.text)
        for prompt in turn.prompts:
            borrowing.other(prompt)
        calls = ["\n".join((asked.call.tool, *asked.call.strings)) for asked in turn.calls]
        usage, scale = turn.usage or Usage(), usual
        if new_tokens and usage.input > size:  # a client may record more of a result than it sent
            scale = min(usual, (usage.input - size) / new_tokens)
        if not size:
            fixed = max(0, usage.input - scale * new_tokens)
        results = range(first, first + len(turn.outputs))
        price = (turn.usage and rates(turn.model, usage.input, turn.time)) or _FREE
        old = min(size, usage.input)
        yield Request(
            turn, usage, price, results, scale, old, fixed, borrowing.reply(turn.said, calls), thinking
        )
        first, size = results.stop, usage.input or size


def _usual_scale(turns: Sequence[Turn], tokens: Sequence[int]) -> float:
    """Compare how much the recorded requests grew with our count of the results that made them grow."""
    scales = []
    for (before, turn), added in zip(pairwise(turns), tokens[1:], strict=True):
        if before.usage and turn.usage and added >= _TELLING_TOKENS:
            reply = max(before.usage.output, before.reply_characters / CHARACTERS_PER_TOKEN)
            prompts = sum(map(len, turn.prompts)) / CHARACTERS_PER_TOKEN
            if (grown := turn.usage.input - before.usage.input - reply - prompts) > 0:
                scales.append(grown / added)
    least, most = _LIKELY_SCALES
    return min(max(statistics.median(scales), least), most) if scales else 1


def _thinking(
    turns: Sequence[Turn], tokens: Sequence[int], scale: float, count: Callable[[str], int]
) -> Iterator[float]:
    """A transcript has at most a summary of the thinking. It is the output that the reply does not explain,
    and no more than the next request grew by."""
    for (turn, after), results in zip(pairwise(turns), tokens[1:], strict=True):
        if not (turn.signed and turn.usage and after.usage):
            yield 0
            continue
        reply = scale * sum(map(count, turn.reply_texts)) + _TOKENS_AROUND_A_CALL * len(turn.calls)
        added = scale * (results + sum(map(count, after.prompts)))
        yield max(0, min(turn.usage.output, after.usage.input - turn.usage.input - added) - reply)
    yield 0
