"""What the caller asked to see: by a rule's `keep` pattern, and by a query."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from ..spec import ViewSpec
from .pack import Candidate, Step

_MOST_KEPT = 2_000
_LEAST_MATCH = 0.5
"""The query feature of the last match. The best has 1."""


def asked_for(
    spec: ViewSpec, texts: Sequence[str], steps: Callable[[int], Iterable[Step]]
) -> Iterator[Candidate]:
    """A candidate for each text that is asked for. `steps` shows the text with a given index."""
    if spec.keep:
        import re2  # a pattern from a settings file must not be able to hang us

        search = re2.compile(spec.keep).search
        kept = (index for index, text in enumerate(texts) if search(text))
        yield from (Candidate(steps(index), kept=True) for index in islice(kept, _MOST_KEPT))
    for rank, index in enumerate(spec.search.rank(texts) if spec.search else ()):
        yield Candidate(steps(index), query=_LEAST_MATCH + (1 - _LEAST_MATCH) / (1 + rank))
