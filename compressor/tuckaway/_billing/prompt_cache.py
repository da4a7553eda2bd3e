"""The rules of a provider's prompt cache: what it charges, how long it lasts, and what an edit loses."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from .prices import TYPICAL, Rates, rates

HOUR = 3_600
_ANTHROPIC_LOOKBACK = 20
"""Positions, which are content blocks. Anthropic finds no cached prefix that ends further back."""


@dataclass(frozen=True)
class PromptCache:
    prices: Rates = TYPICAL
    """With an uncached input token as 1."""
    anthropic: bool = False
    long_lived: bool = False
    """Whether entries are written for Anthropic's hour, which costs more than its five minutes."""

    @classmethod
    def of(cls, model: str, *, anthropic: bool, seconds: float = 0) -> "PromptCache":
        """The cache of a model, which may be unknown. `seconds` is the lifetime that the request asks for."""
        listed = rates(model) if model else None
        return cls(listed.in_input_tokens() if listed else TYPICAL, anthropic, anthropic and seconds == HOUR)

    @property
    def read(self) -> float:
        """The price of a token that the cache holds."""
        return self.prices.cache_read

    @property
    def write(self) -> float:
        """The price of a token that it does not."""
        return self.prices.cache_written_long if self.long_lived else self.prices.cache_written

    def loses_all(self, positions_back: int) -> bool:
        """Whether an edit that far from the end has all the messages written again, not just those after."""
        return self.anthropic and positions_back > _ANTHROPIC_LOOKBACK

    def kept(self, before: Sequence[Hashable], now: Sequence[Hashable]) -> int:
        """How many of a request's positions are read from the cache that the request before it left."""
        differing = (at for at, (old, new) in enumerate(zip(before, now, strict=False)) if old != new)
        same = next(differing, min(len(before), len(now)))
        return 0 if self.loses_all(len(before) - same) else same
