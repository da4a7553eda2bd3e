"""Lines of a text, each with the headings above it and the cause below it.

Every line that comes from the text starts with its number, so none can pass for a line of ours, and a jump
in the numbers shows what is left out.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, count, islice, takewhile
from operator import methodcaller, not_

from ..._runtime.cached import cached_property
from ..._text.clip import clip, clip_middle
from ..._text.failures import FAILURE, WARNING
from ..._text.signals import FRAME
from ..ranking.pack import Line, Step
from ..spec import ViewSpec
from .failed_tests import LIBRARY
from .log import Log
from .patterns import Pattern
from .text import Text
from .verdicts import BANNER, JOB_STEP

LINES = 5
"""Where the lines stand on the packer."""

_WIDTH = 400
_HEADING_WIDTH = 160
_REFRAIN_WIDTH = 40
LONG_WIDTH = 800
_CAUSE_WIDTH = 2_000
_FURTHEST_PARENT = 2_000
_MOST_PARENTS = 3
_SHORT_PARAGRAPH = 4
_LONGEST_RECORD, _MANY_RECORDS = 30, 8
_WORDS_IN_A_LABEL = 3
_CAUSE_LINES = 4
_REACH, _REACH_IN_LOG = 6, 2
"""The lines shown below a failure, and half as many above. A log's entries seldom explain each other."""
_WINDOW = 16
_LONGEST_TRACE = 400
_ROUTINE = 4
"""A line this many times commoner than a failure is no part of its story."""


class Excerpt:
    def __init__(self, text: Text, spec: ViewSpec, refrains: Mapping[str, int] | None = None) -> None:
        """`refrains` are what many lines end with, each with the one line that shows it whole."""
        self._refrains = refrains or {}
        self._text, self._lines, self._spec = text, text.lines, spec
        self._width = max(_WIDTH, spec.budget // (len(self._lines) or 1))  # a few lines may each be long
        self._reach = _REACH_IN_LOG if isinstance(text, Log) else _REACH

    def line(self, index: int, width: int = 0) -> Line:
        text = self._lines[index].rstrip()
        for refrain, whole in self._refrains.items():
            if index != whole and len(refrain) > 2 * _REFRAIN_WIDTH and text.endswith(refrain):
                text = text.removesuffix(refrain) + clip(refrain, _REFRAIN_WIDTH)
        width = width or self._width
        if len(text) > width:  # padding goes before any word does
            text = text[: _indent(text)] + " ".join(text.split())
        return Line((LINES, index), f"{index + 1}: {clip_middle(text, width)}")

    def note(self, index: int, text: str, order: int = 1) -> Line:
        return Line((LINES, index, order), f"[{text}]", is_note=True)

    def headed(self, indexes: Iterable[int], width: int = 0) -> list[Line]:
        """The lines, each with the headings that it stands under, and the value that it labels."""
        shown = dict.fromkeys(at for index in indexes for at in (index, *self._value_of(index)))
        above = {heading for index in shown for heading in self._headings(index)}.difference(shown)
        return [*(self.line(at, _HEADING_WIDTH) for at in above), *(self.line(at, width) for at in shown)]

    def steps(
        self, index: int, severity: float = 0, note: str = "", lines: Iterable[int] = ()
    ) -> Iterator[Step]:
        """A line with what it needs, and any other `lines`. Then less clipped, and with more around it."""
        own = [index, *(at for at in lines if any(map(str.isalpha, self._lines[at])))]
        noted = [self.note(max(own), note)] if note else []
        own += self._cause(index, severity) or self._short_record(index)
        yield [*self.headed(own), *noted]
        below = self._near(max(own), +1, self._reach) if severity > WARNING else []
        first = below[: self._reach // 2] if severity >= FAILURE else []
        yield self.headed(own, _CAUSE_WIDTH if severity > WARNING else LONG_WIDTH) + self.headed(first)
        if severity > WARNING:
            yield self.headed(below + self._near(index, -1, self._reach // 2))
        if severity >= FAILURE and not isinstance(self._text, Log):  # some runners give the verdict last
            unbroken = takewhile(self._is_unusual, range(index - 1, max(index - _WINDOW // 2, -1), -1))
            yield self.headed(at for at in unbroken if _has_words(self._lines[at]))

    def _short_record(self, index: int) -> range:
        """The line's paragraph, where the text is many of a few lines each. Any of them may name it."""
        gaps = self._gaps
        if len(gaps) < _MANY_RECORDS or not 0 < (after := bisect(gaps, index)) < len(gaps):
            return range(0)
        is_usual = len(self._lines) <= (_SHORT_PARAGRAPH + 1) * len(gaps)
        paragraph = range(gaps[after - 1] + 1, gaps[after])
        return paragraph if is_usual and len(paragraph) <= _SHORT_PARAGRAPH else range(0)

    @cached_property
    def _gaps(self) -> list[int]:
        return list(compress(count(), map(not_, self._lines)))

    def _value_of(self, index: int) -> list[int]:
        """The indented line under a bare label such as `Expected:`, which says nothing without it."""
        line, below = self._lines[index], self._lines[index + 1 : index + 2]
        is_label = line.endswith(":") and len(line.split()) <= _WORDS_IN_A_LABEL and not FRAME.match(line)
        return (
            [index + 1]
            if is_label and below and below[0].strip() and _indent(below[0]) > _indent(line)
            else []
        )

    def _is_unusual(self, index: int) -> bool:
        return index in self._owners and len(self._owners[index].members) <= _ROUTINE**2

    def match(self, index: int) -> Iterator[Step]:
        """A line that was asked for: whole unless it is huge, and then the lines around it."""
        text = self._spec.search.window(self._lines[index].rstrip(), self._spec.budget // 2)
        yield [
            *(self.line(at, _HEADING_WIDTH) for at in self._headings(index)),
            Line((LINES, index), f"{index + 1}: {text}"),
        ]
        yield self.headed(self._cause(index, FAILURE) or self._near(index, +1, 1))

    def _headings(self, index: int) -> Iterator[int]:
        """The less indented lines above, the opening of its paragraph, and the step or section."""
        lines, indent, top = self._lines, _indent(self._lines[index]), index
        above = range(index - 1, max(index - _FURTHEST_PARENT, -1), -1)
        parents = []
        for at in above if indent else ():
            if lines[at][:indent].strip():
                if lines[at].lstrip()[:1].isdigit() and lines[index].lstrip()[:1].isdigit():
                    continue  # numbers that are aligned on the right
                parents.append(top := at)
                if not (indent := _indent(lines[at])):
                    break
        yield from parents[:1] + parents[1:][1 - _MOST_PARENTS :]
        gaps = (at for at in range(top - 1, max(top - _LONGEST_RECORD, -1), -1) if not lines[at].strip())
        if (opening := next(gaps, top) + 1) < top and self._heads_paragraph(opening, top):
            yield opening
        start = 0
        for banners in self._banners:
            if (passed := bisect(banners, index)) and banners[passed - 1] >= start:
                yield (start := banners[passed - 1])

    def _heads_paragraph(self, opening: int, index: int) -> bool:
        """Whether a paragraph's first line introduces the next few, or names one of many like records."""
        if self._lines[opening].endswith(":") and index - opening < _SHORT_PARAGRAPH:
            return True
        pattern = self._owners.get(opening)
        alike = pattern.members[1:_MANY_RECORDS] if pattern else []
        return len(alike) == _MANY_RECORDS - 1 and not any(self._lines[at - 1].strip() for at in alike)

    @cached_property
    def _banners(self) -> list[list[int]]:
        """The steps of a CI job, and the sections within them."""
        tests = (methodcaller("startswith", JOB_STEP), BANNER.match)
        return [list(compress(count(), map(test, self._lines))) for test in tests]

    def _cause(self, index: int, severity: float) -> list[int]:
        """The lines that the line cannot be understood without: its explanation, or the gist of its trace."""
        lines, text = self._lines, self._text
        end = text.ends.get(index, 0)
        extent = (
            range(text.tracebacks[index] + 1, index) if index in text.tracebacks else range(index + 1, end)
        )
        if not isinstance(text, Log) and severity < FAILURE:
            return []
        worded = [at for at in extent[:_LONGEST_TRACE] if _has_words(lines[at])]
        frames = [at for at in worded if FRAME.search(text.judged(at))]
        if len(worded) <= _CAUSE_LINES or not frames:
            return worded[:_CAUSE_LINES]
        own = [at for at in frames if not LIBRARY.search(lines[at])] or frames
        # Python puts the innermost frame last, with its source below it.
        innermost = (
            [own[-1], own[-1] + 1, frames[-1], frames[-1] + 1] if 'File "' in lines[own[0]] else own[:1]
        )
        causes = text.causes(index) if isinstance(text, Log) else []
        if causes:  # a log has many traces, so each gets one frame
            innermost = innermost[:1]
        return sorted({*causes[:1], *causes[-2:], *innermost}.intersection(extent))

    def _near(self, index: int, direction: int, most: int) -> list[int]:
        """The nearest lines on one side, less routine ones, repeats, filler and frames of libraries."""
        lines, owners = self._lines, self._owners
        last = self._text.end if index <= self._text.end else len(lines) - 1
        end = min(index + _WINDOW, last + 1) if direction > 0 else max(index - _WINDOW // 2, -1)
        own = owners.get(index)
        routine = _ROUTINE * (len(own.members) if own else _ROUTINE)

        def is_telling(at: int) -> bool:
            other, line = owners.get(at), lines[at]
            if not other or other is own or len(other.members) > routine or not _has_words(line):
                return False
            first, *repeats = other.members[: _ROUTINE + 1]
            is_echo = len(repeats) == _ROUTINE and at != first and line == lines[first]
            is_late = isinstance(self._text, Log) and repeats and first < at <= first + _WINDOW
            return not (is_echo or is_late or (FRAME.match(line) and LIBRARY.search(line)))

        telling = filter(is_telling, range(index + direction, end, direction))
        return list(islice(telling, most))

    @cached_property
    def _owners(self) -> dict[int, Pattern]:
        owners: dict[int, Pattern] = {}
        for pattern in self._text.patterns:
            owners.update(dict.fromkeys(pattern.members, pattern))
        return owners


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, line[:_WIDTH])) and line != "##[endgroup]"
