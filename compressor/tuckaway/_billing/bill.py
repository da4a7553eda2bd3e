"""What one request costs, and what it would cost if its history were changed.

`report`, `stats`, `wrap` and the benchmark all price a request here. A request is the one before it (the old
part) and what has been added since (the new part). Whatever of the old part was not read from the cache had
expired, or had been changed.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .prices import Rates
from .usage import Usage

RETRIEVE_CALL_TOKENS, RETRIEVE_REPLY_TOKENS = 60, 600
"""What a replay charges for a retrieve that never happened, on top of reading the context once more."""


class Change(NamedTuple):
    """Tokens that are added to each part of a request. Those that are taken out are negative."""

    tools: float = 0
    old: float = 0
    new: float = 0
    rewritten: float = 0
    """The tokens of the old part that must be cached again, because something before them changed."""

    @property
    def tokens(self) -> float:
        return self.tools + self.old + self.new


@dataclass(frozen=True)
class BilledRequest:
    usage: Usage
    rates: Rates
    old: int
    """The size of the old part."""
    fixed: float = 0
    """The tokens before the history: the tools and the system prompt."""

    def cost(self, change: Change | None = None) -> float:
        """A token that a change adds or takes out is priced as its neighbours were billed."""
        tools, old, new, rewritten = change or Change()
        return (
            self.rates.of(self.usage)
            + tools * (self.read_rate if self.old and self.usage.cache_read else self.fresh_rate)
            + old * self.old_rate
            + new * self.new_rate
            + rewritten * (self.fresh_rate - self.old_rate)
        )

    def retrieve_cost(self, change: Change | None = None) -> float:
        """One more request, in which the model calls `retrieve`, and the reply to that call."""
        context = self.usage.input + (change or Change()).tokens
        reading = context * (self.read_rate if self.usage.cache_read else self.fresh_rate)
        return reading + RETRIEVE_REPLY_TOKENS * self.fresh_rate + RETRIEVE_CALL_TOKENS * self.output_rate

    @property
    def read_rate(self) -> float:
        return self._rate_for(Usage(cache_read=1))

    @property
    def output_rate(self) -> float:
        return self._rate_for(Usage(output=1))

    @property
    def fresh_rate(self) -> float:
        """For a token that is not in the cache."""
        fresh = self.usage._replace(cache_read=0, output=0, compactions=())
        return self._rate_for(fresh if fresh.input else Usage(cache_written=1))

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

    def _rate_for(self, tokens: Usage) -> float:
        return self.rates.of(tokens._replace(fast=self.usage.fast)) / tokens.billed

    def _blend(self, fresh: float, among: float) -> float:
        share = min(1, fresh / among) if among > 0 else 1
        return self.read_rate + share * (self.fresh_rate - self.read_rate)
