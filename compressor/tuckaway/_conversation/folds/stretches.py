"""Replacing stretches of lines that the model can already see with pointers.

A stretch keeps its first and last line, so that the model finds the place by reading and not by counting.
The pointer between them names the call in whose result or arguments the same lines stand, written out.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from ..._model.conversation import Result
from ..._result.spec import ViewSpec
from ..._result.tidy.paths import ELLIPSIS, roots_in
from ..._result.unwrap import frame_in
from ..._text.gutters import Lines
from .lines import VARIES, steady
from .seen import Passage, Seen, file_name, is_distinct, is_search, runs_of, split

_FEWEST_CHARACTERS = 240
"""A pointer costs about 30 tokens and some of the model's attention, so it must stand for twice that."""
_MOST_ANCHORS_TRIED = 8
_SIGN_NAMES = {"+": "added ", "-": "removed ", " ": "context "}
_FILE_OF_A_DIFF = re.compile(r"(?:\+\+\+|---) [ab]/(\S+)")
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


class Folded(NamedTuple):
    text: str
    bases: tuple[str, ...]


def fold_stretches(
    text: str, result: Result, spec: ViewSpec, seen: Seen, *, loosely: bool, with_ref: bool
) -> Folded | None:
    """`loosely` lets lines that differ only in timings and addresses count as the same."""
    seen.prepare(result)
    finder = _Finder(text, result, seen, loosely)
    lines, stretches = finder.lines, list(finder.stretches())
    if not stretches:
        return None
    shown, at, previous = list[str](), 0, ""
    for stretch in stretches:
        passage, hidden = stretch.passage, slice(stretch.first, stretch.last + 1)
        there = slice(hidden.start + stretch.shift, hidden.stop + stretch.shift)
        varies = stretch.with_gutters and lines.raw[hidden] != passage.lines.raw[there]
        call = "that call" if passage.fingerprint == previous else seen.name(passage.owner.result, result)
        pointer = _pointer(stretch, lines, result, call) + (f", {VARIES}" if varies else "")
        way_back = (
            f". In full: {spec.retrieve} ref={spec.ref}"
            if with_ref and not (previous or spec.lossless)
            else ""
        )
        shown += [*lines.raw[at : stretch.first + 1], f"[tuckaway: {pointer}{way_back}]"]
        at, previous = stretch.last, passage.fingerprint
    bases = tuple(dict.fromkeys(stretch.passage.fingerprint for stretch in stretches))
    return Folded("\n".join(shown + lines.raw[at:]), bases)


class _Finder:
    def __init__(self, text: str, result: Result, seen: Seen, loosely: bool) -> None:
        self._seen, self._loosely, self._is_a_view = seen, loosely, text != result.text
        self.lines, self._steady = split(text, is_search(result.call))
        self._roots = roots_in(self.lines.raw)
        self._steady_of: dict[Lines, list[str]] = {}
        start, end = frame_in(text)
        self._output = range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)
        """A client's status lines and tags stay in sight: they may mark the rest as untrusted."""

    def stretches(self) -> Iterator[Stretch]:
        """From the top, the longest stretch that starts at each place."""
        keys = {
            with_gutters: {index: key for key, index in runs_of(lines) if self._seen.find(key)}
            for with_gutters, lines in ((False, self.lines.contents), (True, self._steady))
        }
        floor = tried = 0
        for index in sorted(keys[False].keys() | keys[True].keys()):
            if index < max(floor, tried):
                continue
            matches = [
                self._match(index, floor, keys[form][index], form) for form in keys if index in keys[form]
            ]
            longest = max(matches, key=lambda match: match.last - match.first)
            tried = longest.last
            if stretch := self._anchored(longest):
                yield stretch
                floor = stretch.last + 1

    def _anchored(self, stretch: Stretch) -> Stretch | None:
        """Most of a match, between two lines by which a model can find it. None if that does not pay."""
        for _ in range(_MOST_ANCHORS_TRIED):
            stretch = self._between_distinct_lines(stretch)
            if not self._pays(stretch):
                break
            if _is_unambiguous(stretch):
                return stretch
            stretch = stretch._replace(first=stretch.first + 1)
        return None

    def _match(self, index: int, floor: int, key: int, with_gutters: bool) -> Stretch:
        found = self._seen.find(key)
        assert found
        passage, place = found
        here, there = self._comparable(passage, with_gutters)
        gutters, shift = self.lines.gutters, place - index
        other_root = self._roots and self._roots != roots_in(passage.lines.raw)

        def same(at: int) -> bool:
            # Numbers and signs that are left out must follow from those of the first line.
            follows = with_gutters or gutters[at] == gutters[index]
            line = self.lines.raw[at]
            ours = self._is_a_view and (_REMARK.fullmatch(line) or (other_root and ELLIPSIS in line))
            is_there = 0 <= at + shift < len(there) and here[at] == there[at + shift]
            return is_there and follows and not ours and at in self._output

        after = sum(1 for _ in takewhile(same, range(index, len(here))))
        before = sum(1 for _ in takewhile(same, range(index - 1, floor - 1, -1))) if after else 0
        return Stretch(index - before, index + max(after - 1, 0), passage, shift, with_gutters)

    def _comparable(self, passage: Passage, with_gutters: bool) -> tuple[list[str], list[str]]:
        if not with_gutters:
            return self.lines.contents, passage.lines.contents
        if not self._loosely:
            return self.lines.raw, passage.lines.raw
        if passage.lines not in self._steady_of:
            self._steady_of[passage.lines] = steady(passage.lines.raw)
        return self._steady, self._steady_of[passage.lines]

    def _between_distinct_lines(self, stretch: Stretch) -> Stretch:
        contents, first, last = self.lines.contents, stretch.first, stretch.last
        while first < last and not is_distinct(contents[first]):
            first += 1
        while first < last and not is_distinct(contents[last]):
            last -= 1
        return stretch._replace(first=first, last=last)

    def _pays(self, stretch: Stretch) -> bool:
        hidden = self.lines.contents[stretch.first + 1 : stretch.last]
        return sum(len(line.strip()) for line in hidden) >= _FEWEST_CHARACTERS


def _is_unambiguous(stretch: Stretch) -> bool:
    """Whether the two lines that stay can only mean this stretch of the passage."""
    there = stretch.passage.lines.raw if stretch.with_gutters else stretch.passage.lines.contents
    start, span = stretch.first + stretch.shift, stretch.last - stretch.first
    meant = there[start : start + span + 1]
    places = (
        at for at in range(len(there) - span) if there[at] == meant[0] and there[at + span] == meant[-1]
    )
    return all(all(map(eq, there[at : at + span], meant)) for at in places)


def _pointer(stretch: Stretch, lines: Lines, result: Result, call: str) -> str:
    first, count = stretch.first + 1, stretch.last - stretch.first - 1
    place = f"the arguments of {call}" if stretch.passage.is_argument else f"the result of {call}"
    file = _file_at(first, lines, result)
    of_file = f" of {file}" if file else ""
    if stretch.with_gutters:
        return f"{count} lines{of_file} continue exactly as in {place}"
    number, number_there = lines.number(first), stretch.passage.lines.number(first + stretch.shift)
    if number_there and number_there != number:
        place += f", from line {number_there} there"
    if number:
        return f"lines {number}-{number + count - 1}{of_file} continue as in {place}"
    return f"{count} {_SIGN_NAMES.get(lines.gutters[first].mark, '')}lines{of_file} continue as in {place}"


def _file_at(index: int, lines: Lines, result: Result) -> str:
    """The file that a line comes from, where that is certain."""
    call = result.call
    paths = set(call.reads or call.writes)
    if len(paths) == 1 and len(call.steps) <= 1:
        return file_name(paths.pop())
    if lines.gutters[index].mark in _SIGN_NAMES:
        headings = filter(None, map(_FILE_OF_A_DIFF.match, reversed(lines.raw[:index])))
        return next((file_name(heading[1]) for heading in headings), "")
    return ""
