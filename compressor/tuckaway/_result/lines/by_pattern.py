"""The candidates of any text: each pattern by a real line, and the lines that stand out within a pattern."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache
from heapq import nlargest
from itertools import chain
from math import log

from ..._runtime import deadline
from ..._text.failures import FAILURE, TROUBLE
from ..._text.signals import TIMESTAMP
from ..._text.values import as_text
from ..._text.wording import counted
from ..ranking.pack import Candidate, Packer, Step, rarity_of
from .excerpt import LINES, LONG_WIDTH, Excerpt
from .log import Log
from .patterns import VARIABLE, Pattern
from .text import Text
from .variables import Variable, variables_of

CLOSING_TOKENS = 35

_MOST_PATTERNS = 1_200
"""Of the calm and of the severe. Beyond this, those in the middle of the text are passed over."""
_MOST_EXAMINED = 40
_FEWEST_TO_VARY = 4
_MOST_DESCRIBED = 3
_MOST_SIBLINGS = 8
_MOST_FAILURES = 30
_COMMON_WORD = 3
"""A word in so many patterns is part of their frame, and not of their news."""
_OWN_WORDS = 4
_DOMINANT = 0.03
_RUN_GAP = 2
_RUN_FADING = 8
"""So far into a run of new patterns, as in a start-up banner, a line has lost a quarter of its rarity."""
_TYPICAL = 0.8
"""The position of a pattern that every line follows. Less common ones have less."""
_TYPICAL_POWER = 0.3
_KIND_OF_ENTRY = 0.3
"""In a log, each pattern is a kind of event, and so has some position however rare it is."""
_WEAKER_ODDITY = 0.75
_ODDITY_POSITION = 0.2
_AFTER_END, _FAR_FROM_END, _PER_TENFOLD_DISTANCE = 0.2, 0.5, 0.2
_IF_ALL_NEW = 0.5
_FEW_LINES = 3
_LARGE = 3
"""A number this many times the median is worth a look, whatever it counts."""


def candidates(text: Text, excerpt: Excerpt, end: int | None = None) -> Iterator[Candidate]:
    """If the text is a run that stops at the index `end`, what stands nearer to that counts for more."""
    severe = _bounded([pattern for pattern in text.patterns if pattern.severity])
    calm = _bounded(
        [
            pattern
            for pattern in text.patterns
            if not (pattern.severity or pattern.is_context) and _has_words(pattern)
        ]
    )
    patterns = sorted([*severe, *calm], key=lambda pattern: pattern.members[0])
    families = _families(patterns)
    sizes = Counter(families)
    total = max(len(text.lines), 2)
    # Where most lines are new, a new line is no surprise.
    surprise = 1 - _IF_ALL_NEW * min(len(text.patterns) / total, 1)

    @cache
    def variables(pattern: Pattern) -> list[Variable]:
        return list(variables_of(pattern, text.lines)) if len(pattern.members) >= _FEWEST_TO_VARY else []

    def steps(pattern: Pattern) -> Iterator[Step]:
        first, *others = pattern.members
        likeness = "like this" if set(pattern.template) - {VARIABLE} else "of this form"
        note = f"×{len(others) + 1} {likeness}, last on line {others[-1] + 1}" if others else ""
        shown = excerpt.steps(first, pattern.severity, note)
        yield next(shown)
        varying = list(filter(None, (variable.describe() for variable in variables(pattern))))
        described = [excerpt.note(first, "; ".join([note, *varying[:_MOST_DESCRIBED]]))] if varying else []
        yield [*next(shown), *described]
        yield from shown

    depth, previous = 0, -total
    for pattern, family in zip(patterns, families, strict=True):
        first, count = pattern.members[0], len(pattern.members)
        depth, previous = depth + 1 if first - previous <= _RUN_GAP else 0, first
        rarity = rarity_of(count * sizes[family] ** 0.5, total)
        if not pattern.severity:
            rarity *= surprise * (1 + 1 / (1 + depth / _RUN_FADING)) / 2
        severity = pattern.severity
        position = _TYPICAL * (count / total) ** _TYPICAL_POWER if count >= _FEWEST_TO_VARY else 0
        if isinstance(text, Log):
            position += _KIND_OF_ENTRY
        elif end is not None:
            nearness = _nearness(pattern, end)
            rarity, severity, position = rarity * nearness, severity * (1 + nearness) / 2, position * nearness
        yield Candidate(steps(pattern), rarity, severity, position * (1 - severity), family=family)
        for index in _siblings(text, pattern):
            yield Candidate(
                excerpt.steps(index, pattern.severity), rarity * _WEAKER_ODDITY, severity, family=family
            )
    for pattern in nlargest(_MOST_EXAMINED, patterns, key=lambda pattern: len(pattern.members)):
        deadline.check()
        for variable in variables(pattern):
            yield from _oddities(excerpt, pattern, variable, 1 if end is None else _nearness(pattern, end))


def close(packer: Packer, text: Text) -> str:
    """Say what is left out, and return the summary."""
    shown = {int(place[1]) for place in packer.lines if place[0] == LINES}
    hidden = [
        pattern
        for pattern in text.patterns
        if pattern.severity >= FAILURE and shown.isdisjoint(pattern.members)
    ]
    if left_out := len(text.lines) - len(shown):
        lines = sum(len(pattern.members) for pattern in hidden)
        failing = (
            f"; {lines:,} of them, from line {hidden[0].members[0] + 1}, read as failures unlike those above"
            if hidden
            else ""
        )
        packer.put((LINES + 1,), f"Not shown: {counted(left_out, 'line')}{failing}.")
    return packer.text()


def _bounded(patterns: list[Pattern]) -> list[Pattern]:
    opening = _MOST_PATTERNS // 3
    return patterns[:opening] + patterns[opening:][opening - _MOST_PATTERNS :]


def _has_words(pattern: Pattern) -> bool:
    return any(word.strip(b"-_*#.+") for word in pattern.template) and pattern.template != (
        b"##",
        b"endgroup",
    )


def _families(patterns: list[Pattern]) -> list[Hashable]:
    """Patterns are of one family if they are about as long, and have the same common words.

    A severe pattern stands alone if a good share of the lines follow it, or if it has words of its own.
    """
    spread = Counter(chain.from_iterable(set(pattern.template) for pattern in patterns))
    common = {word for word, count in spread.items() if count >= _COMMON_WORD} - {VARIABLE}
    many = max(_DOMINANT * sum(len(pattern.members) for pattern in patterns), _MOST_SIBLINGS)

    def family(pattern: Pattern) -> Hashable:
        words = set(pattern.template)
        if pattern.severity and (len(pattern.members) > many or len(words - common) >= _OWN_WORDS):
            return pattern
        return len(pattern.template) // 2, frozenset(words & common)

    return list(map(family, patterns))


def _nearness(pattern: Pattern, end: int) -> float:
    """1 at the end of a run, falling slowly before it. What follows the end is only cleaning up."""
    if pattern.members[0] > end:
        return _AFTER_END
    distance = max(end - pattern.members[-1], 0)
    return max(1 - _PER_TENFOLD_DISTANCE * log(1 + distance / 10, 10), _FAR_FROM_END)


def _siblings(text: Text, pattern: Pattern) -> list[int]:
    """Other lines of a failing or rare pattern that say something else, and always its last."""
    if len(pattern.members) == 1 or (pattern.severity < TROUBLE and len(pattern.members) > _FEW_LINES):
        return []
    first, *others = pattern.members
    if pattern.severity >= FAILURE and not isinstance(text, Log):  # such as the names of failed tests
        others = [*others[:_MOST_FAILURES], others[-1]]
    elif len(others) >= _MOST_SIBLINGS:
        others = others[-1:]
    messages = {TIMESTAMP.sub("", text.judged(index)): index for index in reversed([first, *others])}
    return sorted(set(messages.values()) - {first})


def _oddities(excerpt: Excerpt, pattern: Pattern, variable: Variable, nearness: float) -> Iterator[Candidate]:
    spread = variable.spread

    def steps(value: object, note: str) -> Iterator[Step]:
        index = pattern.members[spread.cells.index(value)]
        yield [
            *next(excerpt.steps(index)),
            excerpt.line(index, LONG_WIDTH),
            *([excerpt.note(index, note, order=2)] if note else []),
        ]

    for value, rarity, is_outlier in spread.oddities():
        note = ""
        if value in spread.sizes:
            is_highest = value == spread.ordered[-1]
            is_large = spread.sizes[value] > _LARGE * spread.sizes[spread.quantile(0.5)]
            if not (is_outlier or (is_highest and (variable.is_measure or is_large))):
                continue
            if is_highest:
                median = as_text(spread.quantile(0.5))
                note = f"{as_text(value)} is the highest in {spread.filled:,} such lines; median {median}"
            if not variable.is_measure:
                rarity *= _WEAKER_ODDITY
        # To be the one in a thousand says more than to be the one in five.
        rarity *= nearness * min(log(spread.filled, 100), 1)
        position = _ODDITY_POSITION * rarity
        yield Candidate(steps(value, note), rarity, position=position, family=(pattern, is_outlier))
