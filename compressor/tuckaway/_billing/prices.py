"""What tokens cost, by the list prices that ship with `genai-prices`. Nothing is downloaded.

The library takes most of a second to load, so it is imported when the first price is asked for.
"""

from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from .usage import Usage as Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_MILLION = 1_000_000
_LONG_WRITE = 2
"""Times the input price, where the list has none for a long-lived cache entry."""
_FAST_MODE = 2
_RESELLERS = ("aws", "openrouter")
"""Where to look for a name that its maker does not use, such as `us.anthropic.claude-…` or `openai/gpt-…`."""


class Rates(NamedTuple):
    """The price of one token of each kind."""

    uncached: float
    cache_read: float
    cache_written: float
    cache_written_long: float
    output: float

    def of(self, usage: Usage) -> float:
        cost = sum(rate * getattr(usage, kind) for kind, rate in self._asdict().items())
        cost += sum(map(self.of, usage.compactions))
        return cost * _FAST_MODE if usage.fast else cost

    def in_input_tokens(self) -> "Rates":
        """The same prices, with an uncached input token as 1."""
        return Rates(*(rate / self.uncached for rate in self))


TYPICAL = Rates(uncached=1, cache_read=0.05, cache_written=1.25, cache_written_long=_LONG_WRITE, output=5)
"""For a model that is not named or not listed: today's default models, with an input token as 1."""


def rates(model: str, input_tokens: int = 0, when: datetime | None = None) -> Rates | None:
    """A model's prices in dollars on a day, for a request of that size: some charge more for a long one."""
    if not (info := _find(model)):
        return None
    listed = info.get_prices(when or datetime.now(UTC))

    def rate(price: Any, otherwise: float) -> float:
        if price is None:
            return otherwise
        if tiers := getattr(price, "tiers", None):
            price = next((tier.price for tier in reversed(tiers) if input_tokens > tier.start), price.base)
        return float(getattr(price, "base", price)) / _MILLION

    if not (uncached := rate(listed.input_mtok, 0)):
        return None
    written = rate(listed.cache_write_mtok, uncached)
    for_long = rate(listed.cache_write_1h_mtok, _LONG_WRITE * uncached)
    return Rates(
        uncached, rate(listed.cache_read_mtok, uncached), written, for_long, rate(listed.output_mtok, 0)
    )


@lru_cache(maxsize=256)
def _find(model: str) -> "ModelInfo | None":
    import genai_prices

    bare = model.rpartition("/")[2]
    for name, provider in ((bare, None), *((model, reseller) for reseller in _RESELLERS)):
        try:
            return genai_prices.calc_price(genai_prices.Usage(), name, provider_id=provider).model
        except LookupError:
            continue
    return None
