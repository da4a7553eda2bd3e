"""The candidates of any text: each pattern by a real line, and the lines that stand out within a pattern."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from heapq import nlargest
from itertools import chain, islice
from math import log

from ..._runtime import deadline
from ..._text.failures import CALM, FAILURE, TROUBLE
from ..._text.signals import TIMESTAMP
from ..ranking import weights
from ..ranking.candidate import Candidate, Step
from ..ranking.weights import rarity_of
from .excerpt import LONG_WIDTH, Excerpt
from .line_shape import Lines
from .patterns import VARIABLE, Pattern
from .traces import has_words
from .variables import Variable, variables_of

_MOST_PATTERNS = 2_000
"""Beyond this, the calmer ones in the middle of the text are passed over."""
_MOST_EXAMINED = 40
_MOST_DESCRIBED = 3
_MOST_SIBLINGS = 8
_MOST_FAILURES = 30
_COMMON_WORD = 3
"""A word in so many patterns is part of their frame, and not of their news."""
_OWN_WORDS = 4
_DOMINANT = 0.03
_TYPICAL_POWER = 0.3
"""A pattern is typical by this power of its share of the lines."""
_SIBLING = 0.75
"""What another line of a pattern is worth beside its first."""
_AFTER_END, _FAR_FROM_END, _PER_TENFOLD_DISTANCE = 0.2, 0.5, 0.2
_IF_ALL_NEW = 0.5
_FEW_LINES = 3


def candidates(text: Lines, excerpt: Excerpt, least_severity: float = CALM) -> Iterator[Candidate]:
    patterns = _offered(text, least_severity)
    families = _families(patterns)
    relatives: Counter[Hashable] = Counter()
    for pattern, family in zip(patterns, families, strict=True):
        relatives[family] += len(pattern.members) if pattern.family else 1
    variables = cache(partial(variables_of, text.lines))
    for pattern, family in zip(patterns, families, strict=True):
        # In a format's family all are equally rare, so that they take their turns in order.
        alike = relatives[family] if pattern.family else len(pattern.members) * relatives[family] ** 0.5
        worth = _worth(text, pattern, alike)
        yield Candidate(_steps(text, excerpt, pattern, variables), worth, family)
        for index in _siblings(text, pattern):
            yield Candidate(excerpt.steps(index, pattern.severity), worth * _SIBLING, family)
    for pattern in nlargest(_MOST_EXAMINED, patterns, key=lambda pattern: len(pattern.members)):
        deadline.check()
        for variable in variables(pattern):
            for row, rarity, is_outlier in variable.oddities():
                worth = weights.ODD * rarity * _nearness(text, pattern)
                yield Candidate(_odd_line(excerpt, pattern, variable, row), worth, (pattern, is_outlier))


def _worth(text: Lines, pattern: Pattern, alike: float) -> float:
    """`alike` is about how many lines say much the same."""
    count, total, nearness = len(pattern.members), len(text.lines), _nearness(text, pattern)
    rarity = rarity_of(alike, total)
    if not pattern.severity:  # where most lines are new, a new line is no surprise
        rarity *= 1 - _IF_ALL_NEW * len(text.patterns) / total
    typical = weights.TYPICAL * (count / total) ** _TYPICAL_POWER if count > _FEW_LINES else 0
    routine = weights.KIND if pattern.family else typical + weights.KIND * pattern.is_event
    news = weights.RARE * rarity + routine * (1 - pattern.severity)
    return news * nearness + weights.FAILURE * pattern.severity * (1 + nearness) / 2


def _steps(
    text: Lines, excerpt: Excerpt, pattern: Pattern, variables: Callable[[Pattern], list[Variable]]
) -> Iterator[Step]:
    """Its first line with its count, and then with what varies."""
    first, last, count = pattern.members[0], pattern.members[-1], len(pattern.members)
    likeness = "of this form" if set(pattern.template) == {VARIABLE} else pattern.likeness
    note = f"×{count} {likeness}, last on line {text.number(last)}" if count > 1 else ""
    steps = excerpt.steps(first, pattern.severity, note)
    yield next(steps)
    varying = list(islice(filter(None, map(Variable.describe, variables(pattern))), _MOST_DESCRIBED))
    yield [*next(steps), *([excerpt.note(first, "; ".join([note, *varying]))] if varying else [])]
    yield from steps


def _odd_line(excerpt: Excerpt, pattern: Pattern, variable: Variable, row: int) -> Iterator[Step]:
    index, note = pattern.members[row], variable.remark(row)
    noted = [excerpt.note(index, note, order=2)] if note else []
    yield [*next(excerpt.steps(index)), excerpt.line(index, LONG_WIDTH), *noted]


def _offered(text: Lines, least_severity: float) -> list[Pattern]:
    worded = (
        found for found in text.patterns if not found.is_context and has_words(text.lines[found.members[0]])
    )
    patterns = [pattern for pattern in worded if pattern.severity >= least_severity]
    if len(patterns) > _MOST_PATTERNS:
        patterns.sort(
            key=lambda found: (-found.severity, min(found.members[0], len(text.lines) - found.members[-1]))
        )
    return sorted(patterns[:_MOST_PATTERNS], key=lambda pattern: pattern.members[0])


def _families(patterns: list[Pattern]) -> list[Hashable]:
    """Patterns are of one family if they are about as long, and have the same common words.

    A severe pattern stands alone if a good share of the lines follow it, or if it has words of its own.
    """
    spread = Counter(chain.from_iterable(set(pattern.template) for pattern in patterns))
    common = {word for word, count in spread.items() if count >= _COMMON_WORD} - {VARIABLE}
    many = max(_DOMINANT * sum(len(pattern.members) for pattern in patterns), _MOST_SIBLINGS)

    def family(pattern: Pattern) -> Hashable:
        if not pattern.template:
            return pattern.family
        words = set(pattern.template)
        if pattern.severity and (len(pattern.members) > many or len(words - common) >= _OWN_WORDS):
            return pattern
        return len(pattern.template) // 2, frozenset(words & common)

    return list(map(family, patterns))


def _nearness(text: Lines, pattern: Pattern) -> float:
    """1 at the end of a run, falling slowly before it. What follows the end is only cleaning up."""
    if text.end is None:
        return 1
    if pattern.members[0] > text.end:
        return _AFTER_END
    distance = 0 if pattern.family else max(text.end - pattern.members[-1], 0)  # the first error counts most
    return max(1 - _PER_TENFOLD_DISTANCE * log(1 + distance / 10, 10), _FAR_FROM_END)


def _siblings(text: Lines, pattern: Pattern) -> list[int]:
    """Other lines of a failing pattern that tell something more: a place, a test's name or a figure."""
    if pattern.severity < TROUBLE or len(pattern.members) == 1:
        return []
    first, *others = pattern.members
    is_few = len(others) < _MOST_SIBLINGS
    if pattern.family:
        return others if is_few else []
    if not is_few:
        are_named = pattern.severity >= FAILURE and not pattern.is_event
        others = [*others[: _MOST_FAILURES if are_named else 0], others[-1]]
    messages = {TIMESTAMP.sub("", text.judged(at)).strip(): at for at in reversed([first, *others])}
    return sorted(set(messages.values()) - {first})
