"""Where the columns of space-aligned text stand, found from the blank places that lines share."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

Span = tuple[int, int]

INK = b"\1" * 32 + b"\0" + b"\1" * 223
"""Translates a space to 0, and any other character to 1."""

_WORD = re.compile(r"[^ ]+")
_SECOND_HALF = "\uffff"
"""Follows a character that takes two places on a terminal."""
_WIDEST = 600
_MOST_LINES = 255
_GUTTER_INK = 0.06
"""The share of rows that may run through the gap between two columns that have no headings."""
_COMMON_EDGE, _USUAL = 0.3, 0.8


def as_displayed(line: str) -> str:
    """The line with one character for each place that it takes on a terminal."""
    if line.isascii():
        return line
    return "".join(c + _SECOND_HALF if unicodedata.east_asian_width(c) in "WF" else c for c in line)


def as_written(cell: str) -> str:
    return cell.replace(_SECOND_HALF, "")


def words_of(line: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(line)]


class Places:
    """How many of some lines have a word that starts at, ends at or covers each place."""

    def __init__(self, lines: Sequence[str]) -> None:
        # Each line is one integer with a byte for each place, so that adding them counts all places at once.
        inks = [
            int.from_bytes(line[:_WIDEST].encode("ascii", "replace").translate(INK), "little")
            for line in lines[:_MOST_LINES]
        ]
        self.size = len(inks)
        self.ink = sum(inks).to_bytes(_WIDEST + 1, "little")
        self.starts = sum(ink & ~(ink << 8) for ink in inks).to_bytes(_WIDEST + 1, "little")
        self.ends = sum((ink << 8) & ~ink for ink in inks).to_bytes(_WIDEST + 1, "little")

    def agreement(self, line: str) -> float:
        """How many of a line's words stand as words of the other lines do, less half of those that do not."""
        aligned = [max(self.starts[start], self.ends[end]) for start, end in words_of(line[:_WIDEST])]
        return sum(1 if count >= _COMMON_EDGE * self.size else -0.5 for count in aligned)

    def cuts_under(self, header: str) -> list[int]:
        """The blank place before each column but the first."""
        words = words_of(header[:_WIDEST])
        gaps = list(pairwise(words))
        # One space may part two headings, or the words of one, such as `Mounted on`. The cells below tell
        # which. If it parts several, then it also parts those whose columns are empty.
        parted = [gap for gap in gaps if gap[1][0] - gap[0][1] == 1 and self._have_own_cells(*gap)]
        cuts = [
            self._cut(left, right)
            for left, right in gaps
            if right[0] - left[1] > 1
            or (left, right) in parted
            or (len(parted) > 1 and not self.ink[left[1]])
        ]
        # The first column may have no heading, as an index has not.
        before = next((at for at in range(words[0][0]) if not self.ink[at] and any(self.ends[: at + 1])), 0)
        return [before, *cuts] if before and any(self.starts[before : words[0][1]]) else cuts

    def _cut(self, left: Span, right: Span) -> int:
        """The blankest place between two headings, next to the one that its cells are flush with."""
        gap = range(left[1], right[0])
        return min(gap if self.ends[left[1]] > self.starts[right[0]] else gap[::-1], key=self.ink.__getitem__)

    def _have_own_cells(self, left: Span, right: Span) -> bool:
        own = min(sum(self.ends[left[0] + 1 : left[1] + 1]), sum(self.starts[right[0] : right[1]]))
        flush = max(self.ends[left[1]], self.starts[right[0]])
        return own > 0 and max(own / 2, flush) > self.ink[left[1]]

    def cuts(self) -> list[int]:
        """The same where there is no header: gutters with a straight edge of cells beyond them."""
        blank = [ink <= _GUTTER_INK * self.size for ink in self.ink]
        runs = [list(run) for is_blank, run in groupby(range(_WIDEST), blank.__getitem__) if not is_blank]
        cuts: list[int] = []
        for before, run in pairwise(runs):
            filled = max(self.ink[at] for at in run)
            is_straight = max(self.starts[run[0]], self.ends[run[-1] + 1]) >= _USUAL * filled
            # In free text, single spaces fall together by chance.
            if is_straight and (
                run[0] - before[-1] > 2 or filled >= _USUAL * self.ink[before[0]] or not cuts
            ):
                cuts.append(min(reversed(range(before[-1] + 1, run[0])), key=self.ink.__getitem__))
        return cuts
