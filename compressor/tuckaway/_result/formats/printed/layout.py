"""Where the columns of space-aligned text stand, and which words of a line belong to each.

Columns are found from the blank places that rows share. Most rows can then be cut at those places, and they
teach what each column holds. A row in which a long cell has pushed the others aside is cut in the way that
makes its cells most like their columns.
"""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import groupby, pairwise
from math import inf, log
from operator import itemgetter
from string import hexdigits
from typing import NamedTuple

from .tables import is_figure

Span = tuple[int, int]

_WORD = re.compile(r"[^ ]+")
_SECOND_HALF = "\uffff"
"""Follows a character that takes two places on a terminal."""
_INK = b"x" * 32 + b" " + b"x" * 223
"""Translates every character but the space to `x`."""
_WIDEST = 600
_GUTTER_INK = 0.06
"""The share of rows that may run through the gap between two columns that have no headings."""
_COMMON_EDGE = 0.3
_USUAL = 0.8
"""The share of a column's cells that makes a trait the column's own."""
_RARE, _UNSEEN = 0.01, 0.008
_ODD = -log(_RARE)
_OUT_OF_PLACE, _FAR_LEFT = 1.5, 10
"""Costs, in the unit of a cell's surprise. A long cell pushes others right, and hardly ever left."""
_HOPELESS = 14.0
"""A way of cutting that is this much dearer than the best so far is given up."""
_WORDS_IN_A_NAME, _WORDS_IN_TEXT = 3, 8
_SHORTEST_HASH = 7
_MANY_COLUMNS = 6


def as_displayed(line: str) -> str:
    """The line with one character for each place that it takes on a terminal."""
    if line.isascii():
        return line
    return "".join(c + _SECOND_HALF if unicodedata.east_asian_width(c) in "WF" else c for c in line)


def as_written(cell: str) -> str:
    return cell.replace(_SECOND_HALF, "")


def words_of(line: str, end: int = _WIDEST) -> list[Span]:
    return [word.span() for word in _WORD.finditer(line, 0, end)]


class Edges:
    """How many of some lines have a word that starts at, ends at or covers each place."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.size = len(lines)
        self.spans = Counter(span for line in lines for span in words_of(line))
        self.starts, self.ends, self.ink = [0] * (_WIDEST + 1), [0] * (_WIDEST + 1), [0] * (_WIDEST + 1)
        for (start, end), count in self.spans.items():
            self.starts[start] += count
            self.ends[end] += count
            self.ink[start:end] = [ink + count for ink in self.ink[start:end]]

    def aligned_with(self, word: Span) -> int:
        return max(self.starts[word[0]], self.ends[word[1]])

    def agreement(self, line: str) -> float:
        """How many of a line's words stand as words of the other lines do, less half of those that do not."""
        common = [self.aligned_with(word) >= _COMMON_EDGE * self.size for word in words_of(line)]
        return common.count(True) - common.count(False) / 2

    def cuts_under(self, header: str) -> list[int]:
        """The blank place before each column but the first."""
        words = words_of(header)
        cuts = [self._cut(left, right) for left, right in pairwise(words) if self._are_apart(left, right)]
        # Rows may start or end with a column that has no heading, such as an index or a remark.
        (first_start, first_end), (_, last_end) = words[0], words[-1]
        before = next(
            (at for at in range(1, first_start) if not self.ink[at] and any(self.ends[: at + 1])), 0
        )
        if before and any(self.starts[before:first_end]):
            cuts.insert(0, before)
        if (
            not self.ink[last_end]
            and min(self.ends[last_end], max(self.starts[last_end:])) > _USUAL * self.size
        ):
            cuts.append(last_end)
        return cuts

    def _are_apart(self, left: Span, right: Span) -> bool:
        """Whether two words of a header head two columns, and are not one heading such as `Mounted on`."""
        if right[0] - left[1] > 1:
            return True
        crossing = self.ink[left[1]]
        own_left = sum(self.ends[left[0] + 1 : left[1] + 1])
        own_right = sum(self.starts[right[0] : right[1]])
        if self.ends[left[1]] > crossing or self.starts[right[0]] > crossing:
            # One side is flush with the gap. The other may be empty, unless this cell is merely short.
            return bool(own_left and own_right) or not crossing
        return min(own_left, own_right) > 2 * crossing

    def _cut(self, left: Span, right: Span) -> int:
        gap = range(left[1], right[0])
        least = min(self.ink[at] for at in gap) + _RARE * self.size
        runs = [list(run) for blank, run in groupby(gap, lambda at: self.ink[at] <= least) if blank]
        if self.starts[right[0]] > self.size / 2:
            run = runs[-1]
        elif self.ends[left[1]] > self.size / 2:
            run = runs[0]
        else:
            run = max(reversed(runs), key=len)
        return min(reversed(run), key=self.ink.__getitem__)

    def cuts(self) -> list[int]:
        """The same where there is no header: gutters with a straight edge of cells beyond them."""
        blank = [ink <= _GUTTER_INK * self.size for ink in self.ink]
        runs = [list(run) for is_blank, run in groupby(range(_WIDEST), blank.__getitem__) if not is_blank]
        cuts: list[int] = []
        for before, run in pairwise(runs):
            filled = max(self.ink[at] for at in run)
            is_sentence = run[0] - before[-1] == 2 and filled < _USUAL * self.ink[before[0]] and len(cuts) > 0
            if is_sentence or max(self.starts[run[0]], self.ends[run[-1] + 1]) < _USUAL * filled:
                break  # free text, in which gaps fall together only by chance
            cuts.append(min(reversed(range(before[-1] + 1, run[0])), key=self.ink.__getitem__))
        return cuts


class Fit(IntEnum):
    """How much a line is like the rows."""

    NONE = 0
    LOOSE = 1
    """Out of place, and with an odd cell or a cell far to the left."""
    ODD = 2
    """In place, but with odd cells."""
    PUSHED = 3
    """Too far right, but with no odd cell."""
    EXACT = 4


class _Kind(NamedTuple):
    """What the cells of one column tend to share."""

    words: int
    is_figure: bool
    is_symbol: bool
    has_gap: bool


@lru_cache(1 << 12)
def _kind(cell: str) -> _Kind:
    figure = is_figure(cell) or (len(cell) >= _SHORTEST_HASH and not cell.strip(hexdigits + "-"))
    symbol = not figure and not cell[:1].isalpha()
    return _Kind(min(cell.count(" ") + bool(cell), 3), figure, symbol, "  " in cell)


class Layout:
    """Columns that are cut at `cuts`, with what a sample of lines shows of each."""

    def __init__(self, cuts: Sequence[int], sample: Sequence[str], *, by_words: bool = False) -> None:
        self.width, self._cuts, self._by_words = len(cuts) + 1, cuts, by_words
        self._starts = [0, *cuts]
        self._slices = itemgetter(*map(slice, self._starts, [*cuts, None]))
        self._at_cuts = itemgetter(*cuts, cuts[0])
        self._anchors: list[tuple[int, int] | None] = []
        if not by_words:
            pieces = [self._slices(line) for line in sample if self._is_clear(line)]
            self._anchors = list(map(_anchor, zip(*pieces, strict=True)))
        self._exact_outlines: set[bytes] = set()
        self._is_in_place = lru_cache(1 << 14)(self._is_anchored)
        plain = [(line, cells) for line in sample if (cells := self._cut_plainly(line))]
        self.plain_lines, self.rows = [line for line, _ in plain], [cells for _, cells in plain]
        """The lines of the sample that needed no guess, and their cells."""
        self._kinds = [Counter(map(_kind, column)) for column in zip(*self.rows, strict=True)]
        self._surprise = lru_cache(1 << 14)(self._surprise_at)

    @property
    def disorder(self) -> float:
        """The share of columns that mix figures and words, as cutting in the wrong places does."""
        shares = [
            sum(n for kind, n in kinds.items() if kind.is_figure) / (len(self.rows) - kinds[_kind("")] or 1)
            for kinds in self._kinds[:-1]
        ]
        return sum(1 - _USUAL < share < _USUAL for share in shares) / self.width

    def cut(self, line: str) -> tuple[list[str], Fit]:
        # Most rows have their blanks just where an earlier one had, and need no second look.
        outline = line[: self._cuts[-1] + 2].encode("ascii", "replace").translate(_INK)
        if outline in self._exact_outlines:
            return list(map(str.strip, self._slices(line))), Fit.EXACT
        plain = self._cut_plainly(line)
        if plain and not self._odd_cells(plain):
            if not self._by_words and self.width > 2:
                self._exact_outlines.add(outline)
            return plain, Fit.EXACT
        spans = _spans_of(plain, line) if plain else self._likeliest(line)
        cells = [line[start:end] for start, end in spans]
        # Only a row or a header has most of its cells flush with their columns, and a header has no figure.
        flush = [cell for column, cell in enumerate(cells) if cell and self._is_flush(column, spans[column])]
        if len(flush) > max(2, self.width / 2) and any(_kind(cell).is_figure for cell in flush):
            return cells, Fit.EXACT
        odd = self._odd_cells(cells)
        # Nor has any other line a fitting word for each of many columns, however far they are shifted.
        is_shifted = self.width >= _MANY_COLUMNS and cells == line.split() and odd <= 1
        if is_shifted and sum(_kind(cell).is_figure for cell in cells) > 1:
            return cells, Fit.EXACT
        if plain:
            is_lone = odd > 1 and cells.count("") == self.width - 1
            return cells, Fit.NONE if is_lone or odd > self.width / 2 else Fit.ODD
        pulled_left = sum(0 < end <= start for (_, end), start in zip(spans, self._starts, strict=True))
        if odd > self.width // 4 or pulled_left >= self.width / 2:
            return cells, Fit.NONE
        return cells, Fit.LOOSE if odd or pulled_left else Fit.PUSHED

    def name_columns(self, line: str) -> list[str]:
        """The words of a line, each given to the column that its middle is above."""
        names: list[list[str]] = [[] for _ in self._starts]
        for start, end in words_of(line):
            names[bisect(self._cuts, (start + end) // 2)].append(as_written(line[start:end]))
        return list(map(" ".join, names))

    def _odd_cells(self, cells: Sequence[str]) -> int:
        """The last column is often free text, in which only a blank is odd."""
        judged = cells[:-1] if cells[-1] else cells
        return sum(map(_ODD.__lt__, map(self._surprise, range(self.width), judged)))

    def _is_flush(self, column: int, span: Span) -> bool:
        anchor = self._anchors[column] if self._anchors else None
        return anchor is not None and span[anchor[0]] == self._starts[column] + anchor[1]

    def _is_clear(self, line: str) -> bool:
        return not "".join(self._at_cuts(line.ljust(self._cuts[-1] + 1))).strip()

    def _cut_plainly(self, line: str) -> list[str] | None:
        if self._by_words:
            cells = line.split(None, self.width - 1)
            return cells if len(cells) == self.width else None
        if not self._anchors or not self._is_clear(line):
            return None
        pieces = self._slices(line)
        return (
            list(map(str.strip, pieces)) if all(map(self._is_in_place, range(self.width), pieces)) else None
        )

    def _is_anchored(self, column: int, piece: str) -> bool:
        anchor = self._anchors[column]
        return anchor is None or not piece.strip() or _extent(piece)[anchor[0]] == anchor[1]

    def _surprise_at(self, column: int, cell: str) -> float:
        # One sighting may be of this very line. An unseen kind is rare, and never impossible.
        return -log(max(self._kinds[column][_kind(cell)] - 1, 0) / len(self.rows) + _UNSEEN)

    def _likeliest(self, line: str) -> list[Span]:
        """The cheapest way to deal the words to the columns in order, by dynamic programming."""
        words = words_of(line, len(line))
        count = len(words)
        best: dict[int, tuple[float, list[Span]]] = {0: (0, [])}  # by the number of words dealt
        for column, kinds in enumerate(self._kinds):
            most = _WORDS_IN_TEXT if any(kind.words > 1 for kind in kinds) else _WORDS_IN_A_NAME
            following: dict[int, tuple[float, list[Span]]] = {}
            for dealt, (cost, spans) in best.items():
                is_last = column == self.width - 1
                for end in [count] if is_last else range(dealt, min(dealt + most, count) + 1):
                    span = (words[dealt][0], words[end - 1][1]) if end > dealt else (0, 0)
                    cell = line[span[0] : span[1]]
                    total = cost + self._surprise(column, cell) + (self._shift(column, span) if cell else 0)
                    if total < following.get(end, (inf,))[0]:
                        following[end] = total, [*spans, span]
            cheapest = min(cost for cost, _ in following.values())
            best = {end: way for end, way in following.items() if way[0] < cheapest + _HOPELESS}
        return best[count][1]

    def _shift(self, column: int, span: Span) -> float:
        if self._by_words or self._is_flush(column, span):
            return 0
        distance = self._starts[column] - span[0]
        return _OUT_OF_PLACE + min(max(distance, 0), _FAR_LEFT)


def _spans_of(cells: Sequence[str], line: str) -> list[Span]:
    spans = [(0, 0)]
    for cell in cells:
        start = line.index(cell, spans[-1][1])
        spans.append((start, start + len(cell)))
    return spans[1:]


def _extent(piece: str) -> Span:
    return len(piece) - len(piece.lstrip()), len(piece.rstrip())


def _anchor(pieces: Sequence[str]) -> tuple[int, int] | None:
    """The side (0 for left, 1 for right) on which a column's cells are flush, and the place."""
    edges = Counter(edge for piece in pieces if piece.strip() for edge in enumerate(_extent(piece)))
    flush = [edge for edge, count in edges.most_common(1) if count >= _USUAL * edges.total() / 2]
    return flush[0] if flush else None
