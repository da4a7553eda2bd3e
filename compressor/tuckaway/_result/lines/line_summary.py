"""The summary of lines: first an overview and the news, and then content, if no line stands for another."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from ..._text.failures import FAILURE
from ..._text.source import Source
from ..._text.wording import counted
from ..ranking import weights
from ..ranking.asked import asked_for, query_of
from ..ranking.candidate import Candidate
from ..ranking.pack import Packer
from ..spec import ViewSpec
from . import by_pattern
from .distinct_parts import distinct_parts
from .excerpt import LINES, Excerpt
from .line_shape import Lines
from .overview import notice_of, overview_of
from .page import Page, Rank
from .patterns import VARIABLE
from .traces import has_words
from .transcript import Transcript

_CLOSING_TOKENS = 35
_LONGEST_PART = 1.5
"""In characters for each token of the budget, which makes about a third of it."""
_MOST_PARTS = 5_000
_NAME_WIDTH = 80
_STRENGTHS = dict(zip(Rank, (1.0, 0.95, 0.9, 0.85, 0.8, 0.4), strict=True))
_TOKENS_PER_LANDMARK = 25
_FEW_LINES = 12
_ONE_OFF = 2
_FAILING = "read as failures unlike those above"


def summarise(text: Lines, spec: ViewSpec) -> str:
    packer = Packer(spec, notice_of(text, spec), _CLOSING_TOKENS)
    excerpt, query = Excerpt(text, spec.budget), query_of(spec)
    overview = list(overview_of(text, excerpt))
    if parts := distinct_parts(text, excerpt.owners, int(_LONGEST_PART * spec.budget)):
        extents = list(parts)
        texts = ["\n".join(text.lines[part.start : part.stop]) for part in extents]
        asked = asked_for(spec, texts, lambda at: excerpt.whole(extents[at], query))
        outcome = (candidate for candidate in overview if candidate.worth >= weights.OVERVIEW)
        failures = by_pattern.candidates(text, excerpt, least_severity=FAILURE)
        # The neighbours of a failure would only be scraps of a part.
        alone = (replace(found, steps=islice(found.steps, 1)) for found in failures)
        packer.pack(chain(outcome, asked, alone, _names(text, excerpt, parts)))
        packer.pack(Candidate(excerpt.whole(part, query), weights.CONTENT) for part in extents[:_MOST_PARTS])
    else:
        asked = asked_for(spec, text.lines, lambda index: excerpt.match(index, query))
        packer.pack(chain(overview, asked, by_pattern.candidates(text, excerpt)))
        if isinstance(text, Page):
            packer.pack(_passages(text, excerpt, spec))
        elif text.kind == "text" and len(text.source.text) <= weights.NEAR_THE_BUDGET * spec.budget:
            packer.pack(_one_off_lines(text, excerpt))
    return _close(packer, text)


def stray_candidates(source: Source, stray: list[int], spec: ViewSpec) -> Iterator[Candidate]:
    """Of the lines of `source` that belong to no record, such as titles, totals and warnings."""
    lines = source.plain.lines
    worded = [index for index in stray if index < len(lines) and has_words(lines[index])]
    alone = [""] * (max(worded, default=0) + 1)
    for index in worded:
        alone[index] = lines[index]
    text = Transcript("text", Source("\n".join(alone)))
    excerpt = Excerpt(text, spec.budget)
    if len(worded) > _FEW_LINES:
        return chain(overview_of(text, excerpt), by_pattern.candidates(text, excerpt))
    return (Candidate([[excerpt.line(index)]], weights.OUTCOME) for index in worded)


def _names(text: Lines, excerpt: Excerpt, parts: dict[range, bool]) -> Iterator[Candidate]:
    """Each part by its first words, and the last line."""
    yield Candidate([excerpt.headed([len(text.lines) - 1])], weights.EDGE)
    for part in islice((part for part, is_new in parts.items() if is_new), _MOST_PARTS):
        first = islice((at for at in part if has_words(text.lines[at])), 1)
        yield Candidate([excerpt.headed(first, _NAME_WIDTH)], weights.DETAIL)


def _one_off_lines(text: Lines, excerpt: Excerpt) -> Iterator[Candidate]:
    """From the top. No pattern stands for them, as for the fields of an object above its many events."""
    # Bare values, such as a command's arguments, share a pattern but say nothing of each other.
    rare = (p.members for p in text.patterns if len(p.members) <= _ONE_OFF or set(p.template) == {VARIABLE})
    for index in sorted(chain.from_iterable(rare)):
        yield Candidate([excerpt.headed([index])], weights.EDGE)


def _passages(page: Page, excerpt: Excerpt, spec: ViewSpec) -> Iterator[Candidate]:
    query = query_of(spec)
    for rank, strength in _STRENGTHS.items():
        ranked = (index for index, passage in enumerate(page.passages) if passage.rank is rank)
        # However many headings and controls there are, the rest of the page keeps some room.
        most = spec.budget // _TOKENS_PER_LANDMARK if rank <= Rank.CONTROL else _MOST_PARTS
        for order, index in enumerate(islice(ranked, _MOST_PARTS)):
            worth = weights.CONTENT * strength
            yield Candidate(excerpt.whole([index], query), worth if order < most else worth / 2)


def _close(packer: Packer, text: Lines) -> str:
    """Say what is left out, and return the summary."""
    shown = {int(place[1]) for place in packer.lines if place[0] == LINES}
    failures = (pattern.members for pattern in text.patterns if pattern.severity >= FAILURE)
    hidden = [index for members in failures if shown.isdisjoint(members) for index in members]
    if left_out := len(text.lines) - len(shown):
        failing = f"; {len(hidden):,} of them, from line {min(hidden) + 1}, {_FAILING}" if hidden else ""
        of_what = " of text" if isinstance(text, Page) else ""
        packer.put((LINES + 1,), f"Not shown: {counted(left_out, 'line')}{of_what}{failing}.")
    return packer.text()
