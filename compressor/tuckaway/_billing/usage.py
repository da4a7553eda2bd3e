"""The tokens that a provider says a request used, by the price that they are billed at."""

from collections.abc import Mapping
from typing import Any, NamedTuple

_DETAILS = ("prompt_tokens_details", "input_tokens_details")

# Where each provider reports a count: Anthropic, OpenAI, Codex, Bedrock's Converse, and Gemini's two APIs.
_INPUT = ("input_tokens", "inputTokens", "promptTokenCount", "total_input_tokens")
_OUTPUT = (
    *("output_tokens", "outputTokens"),
    *("candidatesTokenCount", "thoughtsTokenCount"),
    *("total_output_tokens", "total_thought_tokens"),
)
# Anthropic and Bedrock count cached tokens beside the input. The others count them within it.
_READ_BESIDE = ("cache_read_input_tokens", "cacheReadInputTokens")
_WRITTEN_BESIDE = ("cache_creation_input_tokens", "cacheWriteInputTokens")
_READ_WITHIN = (
    *("cached_input_tokens", "cachedContentTokenCount", "total_cached_tokens"),
    *(f"{details}.cached_tokens" for details in _DETAILS),
)
_WRITTEN_WITHIN = ("cache_write_input_tokens", *(f"{details}.cache_write_tokens" for details in _DETAILS))
_WRITTEN_FOR_LONG = (
    "cache_creation.ephemeral_1h_input_tokens",
    *(f"{details}.cache_write_tokens_details.ttl_12h_tokens" for details in _DETAILS),
)


class Usage(NamedTuple):
    """No token is in two fields."""

    uncached: int = 0
    cache_read: int = 0
    cache_written: int = 0
    cache_written_long: int = 0
    """Written for an hour at Anthropic, or for twelve at OpenAI."""
    output: int = 0
    fast: bool = False
    """Whether the request ran in Anthropic's fast mode."""
    compactions: "tuple[Usage, ...]" = ()
    """What the provider used to summarise the history first. It is billed on top."""

    @classmethod
    def of(cls, reported: Mapping[str, Any]) -> "Usage":
        def tokens(*paths: str) -> int:
            return sum(_number_at(reported, path) for path in paths)

        # A gateway may report one count in both ways.
        read = max(tokens(*_READ_BESIDE), tokens(*_READ_WITHIN))
        written = max(tokens(*_WRITTEN_BESIDE), tokens(*_WRITTEN_WITHIN))
        for_long = min(written, tokens(*_WRITTEN_FOR_LONG))
        if "prompt_tokens" in reported:
            uncached = tokens("prompt_tokens") - read - written
        else:
            uncached = tokens(*_INPUT) - tokens(*_READ_WITHIN, *_WRITTEN_WITHIN)
        output = tokens("completion_tokens") or tokens(*_OUTPUT)
        fast, compactions = reported.get("speed") == "fast", tuple(map(cls.of, _compactions(reported)))
        return cls(max(0, uncached), read, written - for_long, for_long, output, fast, compactions)

    def with_cached(self, tokens: int) -> "Usage":
        """The same request, had at least that much of it been read from the cache."""
        fresh = self.input - self.cache_read
        if tokens <= self.cache_read or not fresh:
            return self
        left = (self.input - tokens) / fresh
        written, for_long = int(left * self.cache_written), int(left * self.cache_written_long)
        uncached = self.input - tokens - written - for_long
        return self._replace(
            uncached=uncached, cache_read=tokens, cache_written=written, cache_written_long=for_long
        )

    @property
    def input(self) -> int:
        """The size of the request that the model answered."""
        return self.uncached + self.cache_read + self.cache_written + self.cache_written_long

    @property
    def billed_input(self) -> int:
        return self.input + sum(compaction.input for compaction in self.compactions)

    @property
    def billed_output(self) -> int:
        return self.output + sum(compaction.output for compaction in self.compactions)

    @property
    def billed(self) -> int:
        return self.billed_input + self.billed_output


def _compactions(reported: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    iterations = reported.get("iterations")
    listed = iterations if isinstance(iterations, list) else []
    return [step for step in listed if isinstance(step, Mapping) and step.get("type") == "compaction"]


def _number_at(node: Any, path: str) -> int:
    for name in path.split("."):
        node = node.get(name) if isinstance(node, Mapping) else None
    try:
        return max(0, int(float(node or 0)))
    except (TypeError, ValueError, OverflowError):
        return 0
