"""Lines: the shape of logs, builds, pages and any other output that is not records.

`Log`, `Transcript` and `Page` each say how their lines hang together, and one summariser does the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count, pairwise
from operator import not_
from typing import NamedTuple

from ..._runtime.cached import cached_property
from ..._text.failures import severities
from ..shape import Shape
from .patterns import Pattern, mine

JUDGED_WIDTH = 400
"""How much of each end of a long line is read for a verdict."""
_MANY_RECORDS = 10
_SHORT_RECORD, _LONGEST_RECORD = 4, 30


class Block(NamedTuple):
    """Lines that belong together: a section, a log entry, a diagnostic or the report of a failed test."""

    start: int
    end: int
    head: Sequence[int]
    """The lines that say what it is. None of its lines is shown without them."""
    body: Sequence[int] = ()
    """The lines that explain it, such as a trace or quoted source."""


@dataclass(eq=False)
class Lines(Shape):
    @cached_property
    def lines(self) -> list[str]:
        return self.source.without_redraws.lines

    @cached_property
    def patterns(self) -> list[Pattern]:
        """The groups of lines that say much the same."""
        return []

    @cached_property
    def layers(self) -> list[list[Block]]:
        """The blocks, outermost layer first. Those of one layer are in order, and do not overlap."""
        return []

    @cached_property
    def end(self) -> int | None:
        """If the text is a run that comes to a conclusion, the index of its last line that matters."""
        return None

    def number(self, index: int) -> int:
        """The number by which `retrieve` knows a line."""
        return index + 1

    def targets(self, index: int) -> str:
        """Where the links of a line lead, if the line does not say."""
        return ""

    def patterns_of(self, indexes: Sequence[int]) -> list[Pattern]:
        """The patterns of some lines, each as severe as the words of its first."""
        patterns = mine([self.lines[index] for index in indexes], indexes)
        for place, severity in severities([self.judged(found.members[0]) for found in patterns]).items():
            patterns[place].severity = severity
        return patterns

    def judged(self, index: int) -> str:
        line = self.lines[index]
        is_whole = len(line) < 2 * JUDGED_WIDTH or "\r" in line  # any of its frames may alarm
        return line if is_whole else f"{line[:JUDGED_WIDTH]} {line[-JUDGED_WIDTH:]}"


def sections(starts: Sequence[int], end: int) -> list[Block]:
    """The layer in which each of some headings reigns until the next."""
    return [Block(start, stop, [start]) for start, stop in zip(starts, [*starts[1:], end], strict=False)]


def paragraphs(lines: list[str]) -> list[Block]:
    """The layer of a text that lists many records with blank lines between. A short one is shown whole."""
    gaps = [-1, *compress(count(), map(not_, lines)), len(lines)]
    if len(gaps) < max(_MANY_RECORDS, len(lines) / _LONGEST_RECORD):
        return []
    extents = (range(gap + 1, end) for gap, end in pairwise(gaps) if end > gap + 1)
    return [Block(at.start, at.stop, [*at] if len(at) <= _SHORT_RECORD else [at.start]) for at in extents]
