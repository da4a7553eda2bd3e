"""What tools print in front of a file's lines: a line number, or the sign of a diff."""

import re
from itertools import pairwise
from typing import NamedTuple

from .._runtime.cached import cached_property

NUMBERED_EVERY = 10
THINNED = f"[tuckaway: only every {NUMBERED_EVERY}th line shows its number. The lines between are exact]"
THINNED_SEARCH = THINNED.replace(" line shows", " line found shows")
"""A search prints `12:text`, and some readers `12: text`. The notice tells which an indented line is."""

_NUMBER = re.compile(r"( *)(\d{1,7})(→|\t|\| ?|[:-])")
_ANY_NUMBER = re.compile(r"^ *\d{1,7}[→\t|:-]", re.MULTILINE)
_TIGHT_COLON = re.compile(r"^ *\d+:\S", re.MULTILINE)
_HUNK_OPENINGS = ("@@", "*** Add File", "*** Update File")
_SIGNS = ("+", "-", " ")


class Gutter(NamedTuple):
    """Equal for the lines of one unbroken run."""

    mark: str = ""
    """The separator after the number, or the sign of a diff."""
    offset: int | None = None
    """A line's number less its index."""


_NONE = Gutter()


class Lines:
    """A text's lines, each split into its gutter and the file's own text.

    `marks` are the call's `number_marks`. Without them, no number is a line's.
    """

    def __init__(self, text: str, marks: tuple[str, ...] = ()) -> None:
        self.raw = text.split("\n")
        self._text, self._marks = text, marks

    @cached_property
    def _split(self) -> tuple[list[Gutter], list[str]]:
        gutters, contents = [_NONE] * len(self.raw), self.raw
        has_hunks = any(opening in self._text for opening in _HUNK_OPENINGS)
        has_numbers = self._marks and _ANY_NUMBER.search(self._text)
        if has_hunks or has_numbers:
            contents = list(contents)
        if has_hunks:
            self._take_signs(gutters, contents)
        if has_numbers:
            self._take_numbers(gutters, contents)
        return gutters, contents

    @property
    def gutters(self) -> list[Gutter]:
        return self._split[0]

    @property
    def contents(self) -> list[str]:
        """The very list `raw`, if the text can hold no gutter."""
        return self._split[1]

    def number(self, index: int) -> int | None:
        offset = self.gutters[index].offset
        return None if offset is None else index + offset

    def _take_signs(self, gutters: list[Gutter], contents: list[str]) -> None:
        signs, in_hunk = {sign: Gutter(sign) for sign in _SIGNS}, False
        for index, line in enumerate(self.raw):
            if in_hunk and line.startswith(_SIGNS):
                gutters[index], contents[index] = signs[line[0]], line[1:]
            elif line:
                in_hunk = line.startswith(_HUNK_OPENINGS)

    def _take_numbers(self, gutters: list[Gutter], contents: list[str]) -> None:
        found = list(map(_numbered_with(self._marks).match, self.raw))
        offsets = [
            None,
            *(int(start[1]) - index if start else None for index, start in enumerate(found)),
            None,
        ]
        for index, start in enumerate(found):
            offset = offsets[index + 1]
            # A number is a line's only if a neighbour counts on from it.
            if start and offset in (offsets[index], offsets[index + 2]) and gutters[index] is _NONE:
                gutters[index], contents[index] = Gutter(start[2], offset), self.raw[index][start.end() :]


def _numbered_with(marks: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf" *(\d{{1,7}})({'|'.join(map(re.escape, marks))})")


def thinned(text: str, marks: tuple[str, ...]) -> str:
    """`text` with fewer line numbers, under a notice. The first and last line of each run keep theirs."""
    lines = Lines(text, marks)
    gutters, shown, first = lines.gutters, list(lines.raw), None
    for index in range(1, len(shown) - 1):
        number = lines.number(index)
        if number is None or gutters[index - 1] != gutters[index]:
            continue
        keeps_number = number % NUMBERED_EVERY == 0 or gutters[index + 1] != gutters[index]
        if not keeps_number and not _NUMBER.match(lines.contents[index]):
            shown[index] = lines.contents[index]
            first = index if first is None else first
        elif first is not None:
            shown[index] = shown[index].lstrip(" ")
    if first is None:
        return text
    shown.insert(first - 1, THINNED_SEARCH if ":" in marks else THINNED)
    view = "\n".join(shown)
    return view if with_numbers(view) == text else text


def with_numbers(view: str) -> str:
    """The inverse of `thinned`."""
    searched = THINNED_SEARCH in view
    head, notice, rest = view.partition(f"{THINNED_SEARCH if searched else THINNED}\n")
    if not notice:
        return view
    lines = rest.split("\n")
    marks = [(index, start) for index, line in enumerate(lines) if (start := _NUMBER.match(line))]
    spaced = not searched and not _TIGHT_COLON.search(view)
    for (index, start), (next_index, next_start) in pairwise(marks):
        number, mark = int(start[2]), start[3]
        if int(next_start[2]) - number != next_index - index:
            continue
        # Only the first line of a run keeps its padding.
        padded = _NUMBER.match(lines[index]) or start
        width, fill = len(padded[1] + padded[2]), "0" if start[2][0] == "0" else " "
        mark += " " if mark == ":" and spaced and start.string.startswith(" ", start.end()) else ""
        for step in range(1, next_index - index):
            lines[index + step] = str(number + step).rjust(width, fill) + mark + lines[index + step]
        lines[next_index] = " " * (width - next_start.end(2)) + lines[next_index]
    return head + "\n".join(lines)
