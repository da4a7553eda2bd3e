"""Lines of a text, each with the headings above it and the cause below it.

Every line that comes from the text starts with its number, so none can pass for a line of ours, and a jump
in the numbers shows what is left out.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..._runtime.cached import cached_property
from ..._text.clip import clip_middle
from ..._text.failures import FAILURE, WARNING, severities
from ..._text.query import Query
from ..._text.signals import FRAME
from ..ranking.candidate import Line, Step
from .line_shape import Block, Lines
from .patterns import Pattern
from .traces import LIBRARY, gist_of, has_words

LINES = 5
"""Where the lines stand on the packer."""
LONG_WIDTH = 800

_REDRAW = " ␍ "
_WIDTH = 400
_HEADING_WIDTH = 160
_CAUSE_WIDTH = 2_000
_GROWING = (0.5, 2, 2.7)
"""The widths of a huge line, in characters for each token of the budget."""
_WORDS_IN_A_LABEL = 3
_REACH, _REACH_IN_LOG = 6, 2
"""The lines shown below a failure, and half as many above. A log's entries seldom explain each other."""
_WINDOW = 16
_ROUTINE = 4
"""A line this many times commoner than a failure is no part of its story."""


class Excerpt:
    def __init__(self, text: Lines, budget: int) -> None:
        self._text, self._lines, self._budget = text, text.lines, budget
        self._width = max(_WIDTH, budget // (len(self._lines) or 1))  # a few lines may each be long

    def line(self, index: int, width: int = 0) -> Line:
        text = self._lines[index].rstrip()
        width = width or self._width
        if "\r" in text:
            text = _frames(text, width)
        if len(text) > width:  # padding goes before any word does
            text = text[: _indent(text)] + " ".join(text.split())
        return self._numbered(index, clip_middle(text, width))

    def _numbered(self, index: int, text: str) -> Line:
        return Line((LINES, index), f"{self._text.number(index)}: {text}")

    def note(self, index: int, text: str, order: int = 1) -> Line:
        return Line((LINES, index, order), f"[{text}]", is_note=True)

    def headed(self, indexes: Iterable[int], width: int = 0) -> list[Line]:
        """The lines, each with the headings that it stands under, and the value that it labels."""
        shown = [at for index in indexes for at in (index, *self._value_of(index))]
        above = [heading for index in shown for heading in self._headings(index)]
        widths = dict.fromkeys(above, _HEADING_WIDTH) | dict.fromkeys(shown, width)
        return [self.line(at, width) for at, width in widths.items() if self._lines[at].strip()]

    def steps(self, index: int, severity: float = 0, note: str = "") -> Iterator[Step]:
        """A line with what it needs. Then less clipped and explained, and with more around it."""
        blocks = [block for block in self._blocks(index) if index in block.head]
        own = [index, *(at for block in blocks for at in block.head)]
        # A note follows the whole of a message that takes several lines.
        noted = next((block.head[-1] for block in blocks if isinstance(block.head, range)), index)
        yield [*self.headed(own), *([self.note(noted, note)] if note else [])]
        if severity > WARNING:
            yield from self._around(index, own, is_failure=severity >= FAILURE)
        else:
            yield self.headed(own, LONG_WIDTH)

    def whole(self, part: Sequence[int], query: Query) -> Iterator[Step]:
        """Lines in full. A huge one is cut around its match, and grows as far as there is room."""
        step = {line.place: line for line in self.headed(part, self._budget)}
        huge = [at for at in part if len(self._lines[at]) > self._budget]
        for share in _GROWING if huge else _GROWING[:1]:
            for at in huge:
                text = query.window(self._lines[at].rstrip(), int(share * self._budget))
                step[LINES, at] = self._numbered(at, text.replace("\r", _REDRAW))
            yield list(step.values())

    def match(self, index: int, query: Query) -> Iterator[Step]:
        """A line that was asked for, and then what explains or follows it."""
        targets = self._text.targets(index)
        yield [*next(self.whole([index], query)), *([self.note(index, targets, order=3)] if targets else [])]
        yield self._gist(index) or self.headed(self._near(index, range(index + 1, index + _WINDOW), 1))

    @cached_property
    def owners(self) -> list[Pattern | None]:
        """The pattern of each line."""
        owners: list[Pattern | None] = [None] * len(self._lines)
        for pattern in self._text.patterns:
            for index in pattern.members:
                owners[index] = pattern
        return owners

    def _around(self, index: int, own: list[int], *, is_failure: bool) -> Iterator[Step]:
        is_event = self._is_event(index)
        reach = _REACH_IN_LOG if is_event else _REACH
        below = self._near(index, range(max(own) + 1, max(own) + _WINDOW), reach)
        nearest = below[: reach // 2] if is_failure else []
        yield self.headed(own, _CAUSE_WIDTH) + self._gist(index) + self.headed(nearest)
        above = range(index - 1, max(index - _WINDOW // 2, -1), -1)
        yield self.headed(below + self._near(index, above, reach // 2))
        if is_failure and not is_event:  # some runners give the verdict last
            yield self.headed(self._near(index, above, reach))

    def _gist(self, index: int) -> list[Line]:
        """A log has many traces, so each is brief."""
        bodies = (block.body for block in self._blocks(index) if index in block.head)
        is_brief = self._is_event(index)
        return [self.line(at) for body in bodies for at in gist_of(self._lines, body, is_brief=is_brief)]

    def _is_event(self, index: int) -> bool:
        pattern = self.owners[index]
        return pattern is not None and pattern.is_event

    def _blocks(self, index: int) -> Iterator[Block]:
        for layer in filter(None, self._text.layers):
            if (passed := bisect(layer, (index + 1,))) and index < layer[passed - 1].end:
                yield layer[passed - 1]

    def _headings(self, index: int) -> Iterator[int]:
        """The heads of its blocks, and the less indented lines above it."""
        yield from (at for block in self._blocks(index) for at in block.head)
        is_figure = self._lines[index].lstrip()[:1].isdigit()  # such lines are merely aligned on the right
        while (indent := _indent(self._lines[index])) and (index := self._less_indented(index, indent)) >= 0:
            if not (is_figure and self._lines[index].lstrip()[:1].isdigit()):
                yield index

    def _less_indented(self, index: int, indent: int) -> int:
        return max(self._indents.rfind(less, 0, index) for less in range(min(indent, 255)))

    @cached_property
    def _indents(self) -> bytes:
        return bytes(
            min(len(line) - len(rest), 255) if (rest := line.lstrip()) else 255 for line in self._lines
        )

    def _value_of(self, index: int) -> list[int]:
        """The indented line under a bare label such as `Expected:`, which says nothing without it."""
        line, below = self._lines[index], "".join(self._lines[index + 1 : index + 2])
        is_label = line.endswith(":") and len(line.split()) <= _WORDS_IN_A_LABEL and not FRAME.match(line)
        return [index + 1] if is_label and below.strip() and _indent(below) > _indent(line) else []

    def _near(self, index: int, side: range, most: int) -> list[int]:
        """The nearest lines on one side, less routine ones, repeats, filler and frames of libraries."""
        lines, own, end = self._lines, self.owners[index], self._text.end
        last = end if end is not None and index <= end else len(lines) - 1
        routine = _ROUTINE * (len(own.members) if own else _ROUTINE)

        def is_telling(at: int) -> bool:
            other, line = self.owners[at], lines[at]
            if not (other and other.template) or other is own or len(other.members) > routine:
                return False
            is_late = other.is_event and other.members[0] < at <= other.members[0] + _WINDOW
            return has_words(line) and not is_late and not (FRAME.match(line) and LIBRARY.search(line))

        return list(islice(filter(is_telling, filter(last.__ge__, side)), most))


def _frames(line: str, width: int) -> str:
    """A line that was drawn several times. If that is too much, only what alarms and what was drawn last."""
    frames = line.strip("\r").split("\r")
    kept = {*severities(frames), len(frames) - 1} if len(line) > width else range(len(frames))
    return _REDRAW.join(
        frames[at] if at in kept else "…" for at in range(len(frames)) if at in kept or at + 1 in kept
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
