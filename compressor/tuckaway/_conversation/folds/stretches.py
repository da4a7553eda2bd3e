"""Replacing stretches of lines that the model can already see with pointers.

A stretch keeps its first and last line, so that the model finds the place by reading and not by counting.
The pointer between them names the call in whose result or arguments the same lines stand, written out.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from ..._calls.output import number_marks
from ..._model.conversation import Result
from ..._result.spec import ViewSpec
from ..._result.tidy.paths import ELLIPSIS, roots_in
from ..._result.unwrap import frame_in
from ..._text.gutters import Gutter, Lines
from ..._text.tokens import fits
from .long_lines import Ending, known_ending
from .seen import Passage, Seen, arguments_of, endings_of, is_distinct, runs_of

SIGN_NAMES = {"+": "added ", "-": "removed ", " ": "context "}

_FEWEST_CHARACTERS = 120
_FEWEST_SAVED = 20
"""Tokens. A pointer also costs some of the model's attention."""
_MOST_PASSAGES_TRIED = 4
_REMARK = re.compile(r"\[[a-z…\d].*\]")
"""In a view: a remark on the lines around it. Elsewhere it would mean something else."""


class Stretch(NamedTuple):
    first: int
    last: int
    passage: Passage
    shift: int
    """Added to an index here, it gives the index in the passage."""
    with_gutters: bool
    """Whether whole lines are the same, and not only the file's text in them."""


def fold_stretches(text: str, result: Result, seen: Seen, spec: ViewSpec, way_back: str) -> str:
    """`text` with pointers in it, if any pays. The first pointer ends in `way_back`."""
    finder = _Finder(text, result, seen)
    lines, shown, at, previous = finder.lines, list[str](), 0, None
    stretches = list(finder.stretches())
    folds: list[Stretch | Ending] = [*stretches, *finder.endings(stretches)]
    for fold in sorted(folds, key=lambda fold: fold.first):
        asked = fold.passage.asked
        place = f"the {_part(fold.passage)} of {'that call' if asked is previous else finder.name(asked)}"
        if isinstance(fold, Stretch):
            kept, *between = lines.raw[fold.first : fold.last]
            hidden, resume, words = "\n".join(between), fold.last, _pointer(fold, lines, place)
        else:
            kept, hidden, resume = f"{fold.start}…", fold.rest, fold.first + 1
            words = f"the line above continues as in {place}"
        pointer = f"[tuckaway: {words}{'' if previous else way_back}]"
        if not fits(hidden, spec.count(pointer) + _FEWEST_SAVED, spec.encoding):
            shown += [*lines.raw[at : fold.first], kept, pointer]
            at, previous = resume, asked
    return "\n".join(shown + lines.raw[at:])


class _Finder:
    def __init__(self, text: str, result: Result, seen: Seen) -> None:
        self._holding, self._is_a_view = seen.passages(), text != result.text
        self.lines = Lines(text, number_marks(result.call))
        self.name = cache(seen.calls.name)
        self._roots = cache(lambda lines: roots_in(lines.raw))
        start, end = frame_in(text)
        self._output = range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)
        """A client's status lines and tags stay in sight: they may mark the rest as untrusted."""

    def stretches(self) -> Iterator[Stretch]:
        """From the top, the longest stretch that starts at each place."""
        starts = sorted(
            (index, with_gutters, key)
            for with_gutters, lines in ((False, self.lines.contents), (True, self.lines.raw))
            for key, index in runs_of(lines)
            if self._holding(key)
        )
        floor = tried = 0
        for index, group in groupby(starts, key=lambda start: start[0]):
            if index < max(floor, tried):
                continue
            matches = [
                self._match(index, floor, passage, passage.runs[key], with_gutters)
                for _, with_gutters, key in group
                for passage in self._holding(key)[: -_MOST_PASSAGES_TRIED - 1 : -1]
            ]
            tried = max(match.last for match in matches)
            paying = filter(self._pays, map(self._between_anchors, filter(self._pays, matches)))
            longest_first = sorted(paying, key=lambda stretch: stretch.first - stretch.last)
            if stretch := next((each for each in longest_first if self.name(each.passage.asked)), None):
                yield stretch
                floor = tried = stretch.last + 1

    def endings(self, stretches: list[Stretch]) -> Iterator[Ending]:
        """The long lines outside these stretches that end as a known line does."""
        taken = {index for stretch in stretches for index in range(stretch.first, stretch.last + 1)}
        for key, index in endings_of(self.lines.raw):
            if index not in taken:
                latest = self._holding(key)[: -_MOST_PASSAGES_TRIED - 1 : -1]
                line = self.lines.raw[index]
                found = (
                    known_ending(index, line, each, key) for each in latest if self._may_hide(index, each)
                )
                yield from islice(
                    (ending for ending in found if ending and self.name(ending.passage.asked)), 1
                )

    def _match(self, index: int, floor: int, passage: Passage, place: int, with_gutters: bool) -> Stretch:
        here, there = (lines.raw if with_gutters else lines.contents for lines in (self.lines, passage.lines))
        gutters, gutters_there, shift = self.lines.gutters, passage.lines.gutters, place - index

        def same(at: int) -> bool:
            if not (
                0 <= at + shift < len(there) and here[at] == there[at + shift] and self._may_hide(at, passage)
            ):
                return False
            # Numbers and signs that are left out must follow from those of the first line.
            return with_gutters or (
                gutters[at] == gutters[index]
                and _is_one_text(gutters_there[at + shift], gutters_there[place])
            )

        after = sum(1 for _ in takewhile(same, range(index, len(here))))
        before = sum(1 for _ in takewhile(same, range(index - 1, floor - 1, -1))) if after else 0
        return Stretch(index - before, index + max(after - 1, 0), passage, shift, with_gutters)

    def _may_hide(self, index: int, passage: Passage) -> bool:
        """Whether a line is the tool's, and would mean the same in the passage."""
        line = self.lines.raw[index]
        if self._is_a_view and (
            _REMARK.fullmatch(line)
            or (ELLIPSIS in line and self._roots(self.lines) != self._roots(passage.lines))
        ):
            return False
        return index in self._output

    def _between_anchors(self, stretch: Stretch) -> Stretch:
        """Most of a match, between two lines that mark this stretch of the passage and no other."""
        first, last, passage, shift, with_gutters = stretch
        contents, there = self.lines.contents, passage.lines.raw if with_gutters else passage.lines.contents
        by_number = not with_gutters and passage.lines.number(first + shift) is not None
        times = Counter(() if by_number else there)
        while first < last and not (is_distinct(contents[first]) and times[there[first + shift]] <= 1):
            first += 1
        times = Counter(() if by_number else there[first + shift : last + shift + 1])
        while first < last and not (is_distinct(contents[last]) and times[there[last + shift]] <= 1):
            times[there[last + shift]] -= 1
            last -= 1
        return stretch._replace(first=first, last=last)

    def _pays(self, stretch: Stretch) -> bool:
        hidden = self.lines.contents[stretch.first + 1 : stretch.last]
        return sum(len(line.strip()) for line in hidden) >= _FEWEST_CHARACTERS


def _is_one_text(one: Gutter, other: Gutter) -> bool:
    """Whether two lines of a passage are in one run of numbers, or on one side of a diff."""
    return one.offset == other.offset and (one.mark == "-") == (other.mark == "-")


def _pointer(stretch: Stretch, lines: Lines, place: str) -> str:
    first, count = stretch.first + 1, stretch.last - stretch.first - 1
    if stretch.with_gutters:
        return f"{count} lines continue exactly as in {place}"
    number, number_there = lines.number(first), stretch.passage.lines.number(first + stretch.shift)
    if number_there and number_there != number:
        place += f", from line {number_there} there"
    if number:
        return f"lines {number}-{number + count - 1} continue as in {place}"
    return f"{count} {SIGN_NAMES.get(lines.gutters[first].mark, '')}lines continue as in {place}"


def _part(passage: Passage) -> str:
    """An edit holds the old text and the new, so a pointer says which."""
    if passage.argument is None:
        return "result"
    is_alone = {other.argument for other in arguments_of(passage.asked)} == {passage.argument}
    return "arguments" if is_alone else f"{passage.argument} argument"
