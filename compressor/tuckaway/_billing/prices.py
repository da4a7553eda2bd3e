"""What tokens cost, by the list prices that ship with `genai-prices`. Nothing is downloaded.

The library takes most of a second to load, so it is imported when the first price is asked for.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_MILLION = 1_000_000
_RESELLERS = ("aws", "openrouter")
"""Where to look for a name that its maker does not use, such as `us.anthropic.claude-…` or `openai/gpt-…`."""


class Usage(NamedTuple):
    """The tokens of a request, by the price that they are billed at. No token is in two fields."""

    uncached: int = 0
    cache_read: int = 0
    cache_written: int = 0
    cache_written_1h: int = 0
    output: int = 0

    @classmethod
    def of(cls, usage: Mapping[str, Any]) -> "Usage":
        """Read the usage that Anthropic, OpenAI, Gemini, Bedrock's Converse or Codex reports."""

        def tokens(*paths: str) -> int:
            return sum(_number_at(usage, path) for path in paths)

        details = ("prompt_tokens_details", "input_tokens_details")
        # Anthropic and Bedrock count cached tokens beside the input. The others count them within it.
        read_beside = tokens("cache_read_input_tokens", "cacheReadInputTokens")
        written_beside = tokens("cache_creation_input_tokens", "cacheWriteInputTokens")
        read_within = tokens("cached_input_tokens", "cachedContentTokenCount")
        read_within += tokens(*(f"{name}.cached_tokens" for name in details))
        written_within = tokens("cache_write_input_tokens")
        written_within += tokens(*(f"{name}.cache_write_tokens" for name in details))
        for_an_hour = min(written_beside, tokens("cache_creation.ephemeral_1h_input_tokens"))
        given = tokens("prompt_tokens") or tokens("input_tokens", "inputTokens", "promptTokenCount")
        # A gateway may report one count in both ways.
        read, written = max(read_beside, read_within), max(written_beside, written_within)
        within = read + written if "prompt_tokens" in usage else read_within + written_within
        output = tokens("completion_tokens") or tokens(
            "output_tokens", "outputTokens", "candidatesTokenCount", "thoughtsTokenCount"
        )
        return cls(max(0, given - within), read, written - for_an_hour, for_an_hour, output)

    @property
    def input(self) -> int:
        """The size of the request."""
        return self.uncached + self.cache_read + self.cache_written + self.cache_written_1h


class Rates(NamedTuple):
    """Dollars for one token of each field of `Usage`."""

    uncached: float
    cache_read: float
    cache_written: float
    cache_written_1h: float
    output: float

    def of(self, usage: Usage) -> float:
        return sum(rate * tokens for rate, tokens in zip(self, usage, strict=True))


def dollars(usage: Usage, model: str, when: datetime | None = None) -> float | None:
    """What one request cost. None if the model has no known price."""
    found = rates(model, usage.input, when)
    return found.of(usage) if found else None


def rates(model: str, input_tokens: int = 0, when: datetime | None = None) -> Rates | None:
    """A model's prices on a day, for a request of that size: some charge more for a long one."""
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
    read, for_an_hour = rate(listed.cache_read_mtok, uncached), rate(listed.cache_write_1h_mtok, written)
    return Rates(uncached, read, written, for_an_hour, rate(listed.output_mtok, 0))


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


def _number_at(node: Any, path: str) -> int:
    for name in path.split("."):
        node = node.get(name) if isinstance(node, Mapping) else None
    try:
        return max(0, int(float(node or 0)))
    except (TypeError, ValueError, OverflowError):
        return 0
