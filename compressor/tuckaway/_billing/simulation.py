"""The usage that a provider would report, for requests that were never sent or whose usage was not kept."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from .bill import BilledRequest
from .prompt_cache import PromptCache
from .usage import Usage


class Block(NamedTuple):
    """One position of a request, as the text that the model reads."""

    kind: Literal["text", "thinking", "call", "result"]
    id: str
    text: str


class SimulatedProvider:
    """Is given one run's requests in order. Its cache never expires, and it bills in input tokens."""

    def __init__(self, cache: PromptCache, fixed: int, count: Callable[[str], int]) -> None:
        self._cache, self._fixed, self._count = cache, fixed, count
        self._before: Sequence[Block] | None = None
        self.rewrites = 0
        """How many requests changed something that the one before had sent."""

    def bill(self, request: Sequence[Block], reply: Sequence[Block] = ()) -> BilledRequest:
        read = 0
        if self._before is not None:
            kept = self._cache.kept(self._before, request)
            read = self._fixed + self.tokens(request[:kept])
            self.rewrites += kept < len(self._before)
        self._before = request
        written = self._fixed + self.tokens(request) - read
        usage = Usage(cache_read=read, cache_written=written, output=self.tokens(reply))
        return BilledRequest(usage, self._cache.prices, read, self._fixed)

    def tokens(self, blocks: Sequence[Block]) -> int:
        return sum(self._count(block.text) for block in blocks)
