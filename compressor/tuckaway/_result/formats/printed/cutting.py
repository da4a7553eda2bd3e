"""Which words of a space-aligned line belong to which column.

Most rows can be cut at fixed places, and they teach what each column holds. A row in which a long cell has
pushed the others aside is cut in the way that makes its cells most like their columns.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from math import inf, log
from operator import itemgetter
from string import hexdigits

from .grid import LABEL, is_figure
from .places import INK, Span, as_written, words_of

_ODD, _TOO_ODD = 0.25, 0.4
"""Shares of a line's cells that are unlike their columns."""
_UNSEEN, _SURPRISING = 0.008, -log(0.01)
_OUT_OF_PLACE, _FAR_LEFT = 1.5, 10
"""Costs, in the unit of a cell's surprise. A long cell pushes others right, and hardly ever left."""
_HOPELESS = 14.0
"""A way of cutting that is this much dearer than the best so far is given up."""
_WORDS_IN_A_CELL = 8
_SHORTEST_HASH = 7
_FEW_MESSAGES = 3


class Fit(IntEnum):
    """How much a line is like the rows."""

    NONE = 0
    ODD = 1
    UNUSUAL = 2
    """Out of place, and with a cell unlike its column."""
    SOUND = 3


@lru_cache(1 << 12)
def _form(cell: str) -> tuple[bool, bool, bool, int]:
    """What the cells of one column tend to share. The first is whether they are figures."""
    figure = is_figure(cell) or (len(cell) >= _SHORTEST_HASH and not cell.strip(hexdigits + "-"))
    return figure, cell[:1].isalpha() or figure, "  " in cell, min(cell.count(" ") + bool(cell), 3)


class Cutter:
    """Columns that are cut at `cuts`, or with `by_words` at each word, and what a sample shows of them."""

    def __init__(self, cuts: Sequence[int], sample: Sequence[str], *, by_words: bool = False) -> None:
        self.width, self._cuts, self._by_words = len(cuts) + 1, cuts, by_words
        self._starts = [0, *cuts]
        self._slices = itemgetter(*map(slice, self._starts, [*cuts, None]))
        self._at_cuts = itemgetter(*cuts, cuts[0])
        self._sound_outlines: set[bytes] = set()
        self.plain = {line: cells for line in sample if (cells := self._cut_plainly(line))}
        """The lines of the sample that needed no guess, and their cells."""
        self.share = sum(map(self.plain.__contains__, sample)) / len(sample)
        self._forms = [Counter(map(_form, column)) for column in zip(*self.plain.values(), strict=True)]
        self._ends_in_text = sum(" " in cells[-1] for cells in self.plain.values()) > _FEW_MESSAGES
        self._have_labels = sum(map(bool, map(LABEL.match, sample))) > _FEW_MESSAGES
        self._surprise = lru_cache(1 << 14)(self._surprise_at)

    @property
    def is_orderly(self) -> bool:
        """Whether some columns hold figures, and few mix them with words, as wrong cuts would."""
        shares = [
            sum(forms[form] for form in forms if form[0]) / len(self.plain) for forms in self._forms[:-1]
        ]
        return 1 in shares and sum(0 < share < 1 for share in shares) <= self.width / 6

    def cut(self, line: str) -> tuple[list[str], Fit]:
        if not self._have_labels and LABEL.match(line):  # a message, such as `lsof: no such file`
            return [line] * self.width, Fit.NONE
        # Most rows have their blanks just where an earlier one had, and need no second look.
        outline = line[: self._cuts[-1] + 2].encode("ascii", "replace").translate(INK)
        if outline in self._sound_outlines:
            cells, fit = list(map(str.strip, self._slices(line))), Fit.SOUND
        else:
            plain = self._cut_plainly(line)
            cells, is_in_place = plain or self._likeliest(line), bool(plain) and not self._by_words
            fit = self._fit(cells, is_in_place=is_in_place)
            if fit is Fit.SOUND and is_in_place and self.width > 2:
                self._sound_outlines.add(outline)
        return cells if line.isascii() else list(map(as_written, cells)), fit

    def _fit(self, cells: Sequence[str], *, is_in_place: bool) -> Fit:
        """A blank counts as half an odd cell. The last column is often free text, and is judged apart."""
        odd = [
            (self._surprise(at, cell) > _SURPRISING) * (1 if cell else 0.5) for at, cell in enumerate(cells)
        ]
        share = sum(odd[:-1] if cells[-1] else odd) / self.width
        if share >= _ODD:
            return Fit.ODD if share < _TOO_ODD else Fit.NONE
        is_unusual = share or (odd[-1] and not self._ends_in_text)
        return Fit.UNUSUAL if is_unusual and not is_in_place else Fit.SOUND

    def headings(self, line: str) -> list[str]:
        """The words of a line, each given to the column that its middle is above."""
        if self._by_words:
            return as_written(line).split() if len(line.split()) == self.width else []
        names: list[list[str]] = [[] for _ in self._starts]
        for start, end in words_of(line):
            names[bisect(self._cuts, (start + end) // 2)].append(as_written(line[start:end]))
        return list(map(" ".join, names))

    def _cut_plainly(self, line: str) -> list[str] | None:
        if self._by_words:
            cells = line.split(None, self.width - 1)
            return cells if len(cells) == self.width else None
        is_clear = "".join(self._at_cuts(line.ljust(self._cuts[-1] + 1))).isspace()
        return list(map(str.strip, self._slices(line))) if is_clear else None

    def _surprise_at(self, column: int, cell: str) -> float:
        # One sighting may be of this very line. An unseen form is rare, and never impossible.
        seen = max(self._forms[column][_form(cell)] - 1, 0)
        return -log(seen / len(self.plain) + _UNSEEN) * (1 if seen else len(cell.split()) or 1)

    def _likeliest(self, line: str) -> list[str]:
        """The cheapest way to deal the words to the columns in order, by dynamic programming."""
        words = words_of(line)
        best: dict[int, tuple[float, list[str]]] = {0: (0, [])}  # by the number of words dealt
        for column in range(self.width):
            following: dict[int, tuple[float, list[str]]] = {}
            for dealt, (cost, cells) in best.items():
                ends = range(dealt, min(dealt + _WORDS_IN_A_CELL, len(words)) + 1)
                for end in [len(words)] if column == self.width - 1 else ends:
                    span = (words[dealt][0], words[end - 1][1]) if end > dealt else (0, 0)
                    cell = line[span[0] : span[1]]
                    total = cost + self._surprise(column, cell) + (self._shift(column, span) if cell else 0)
                    if total < following.get(end, (inf,))[0]:
                        following[end] = total, [*cells, cell]
            cheapest = min(cost for cost, _ in following.values())
            best = {end: way for end, way in following.items() if way[0] < cheapest + _HOPELESS}
        return best[len(words)][1]

    def _shift(self, column: int, span: Span) -> float:
        start, end = self._starts[column], self._cuts[column] if column < len(self._cuts) else inf
        if self._by_words or start <= span[0] < end:
            return 0
        return _OUT_OF_PLACE + min(max(start - span[0], 0), _FAR_LEFT)
