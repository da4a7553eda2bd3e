"""What each recorded request held.

A transcript lacks the system prompt and the tools, and the provider's tokenizer is not ours. So every size
starts from the recorded usage.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .._billing.bill import BilledRequest
from .._billing.prices import TYPICAL, Rates, rates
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
TYPICAL_DOLLARS_A_MILLION = 2
"""For the input of a saved list of messages whose model has no known price. It changes no share."""
_TYPICAL_DOLLARS = Rates(*(rate * TYPICAL_DOLLARS_A_MILLION / 1e6 for rate in TYPICAL))
_FREE = Rates(0, 0, 0, 0, 0)


@dataclass(frozen=True)
class RecordedRequest:
    turn: Turn
    billed: BilledRequest
    """Its rates are all zero for a model with no known price. Its fixed part has the opening message too."""
    results: range
    """The indices of the results that it was the first to carry."""
    scale: float
    """The provider's tokens for one of ours, in those results."""
    borrowed: Sequence[str]
    thinking: float
    """The provider's tokens of signed thinking in the reply, which later requests carry."""

    def room_for(self, results: float) -> float:
        """The share of the results' estimated size that the recorded request has room for."""
        return min(1, max(0, self.billed.usage.input - self.billed.fixed) / results) if results else 1


def requests_of(recording: Recording, count: Callable[[str], int]) -> Iterator[RecordedRequest]:
    turns = recording.turns
    tokens = [sum(count(output.text) for output in turn.outputs) for turn in turns]
    usual = _usual_scale(turns, tokens)
    borrowing = Borrowing()
    borrowing.other(recording.system)
    unlisted = _TYPICAL_DOLLARS if recording.estimated else _FREE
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
        price = (turn.usage and rates(turn.model, usage.input, turn.time)) or unlisted
        billed = BilledRequest(usage, price, min(size, usage.input), fixed)
        yield RecordedRequest(turn, billed, results, scale, borrowing.reply(turn.said, calls), thinking)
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
