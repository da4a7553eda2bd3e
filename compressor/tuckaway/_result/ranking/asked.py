"""What the caller asked to see: by a rule's `keep` pattern, by a query, or by the call's own arguments."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from ..._text.query import Query
from ..spec import ViewSpec
from . import weights
from .candidate import Candidate, Step

_SEARCH_ARGUMENT = re.compile(
    r"^q$|quer(?:y|ies)|search|keyword|question|prompt|topic|terms?$", re.IGNORECASE
)
_MOST_KEPT = 2_000


def query_of(spec: ViewSpec) -> Query:
    """What ranks: the caller's query, or else what the call itself searched for. It may be empty."""
    if spec.query:
        return spec.search
    values = (value for name, value in spec.call.arguments.items() if _SEARCH_ARGUMENT.search(name))
    texts = (text for value in values for text in (value if isinstance(value, list) else [value]))
    return Query(" ".join(text for text in texts if isinstance(text, str)))


def asked_for(
    spec: ViewSpec, texts: Sequence[str], steps: Callable[[int], Iterable[Step]]
) -> Iterator[Candidate]:
    """A candidate for each text that is asked for. `steps` shows the text with a given index."""
    if spec.keep:
        import re2  # a pattern from a settings file must not be able to hang us

        search = re2.compile(spec.keep).search
        kept = (index for index, text in enumerate(texts) if search(text))
        for index in islice(kept, _MOST_KEPT):
            yield Candidate(steps(index), weights.KEEP, share=weights.KEEP_SHARE)
    weight, share = (weights.QUERY, weights.QUERY_SHARE) if spec.query else (weights.RELEVANT, 0)
    for rank, index in enumerate(query_of(spec).rank(texts)):
        # From the whole weight for the best match down to half of it.
        yield Candidate(steps(index), weight * (1 + 1 / (1 + rank)) / 2, share=share)
