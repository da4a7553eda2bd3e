"""How the values of a table's column, or of a place in a log's pattern, are spread, and which stand out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, compress, islice, repeat
from math import isfinite
from operator import itemgetter, methodcaller
from typing import Any, NamedTuple

from ..._runtime.cached import cached_property
from ..._text.signals import size_of
from ..._text.values import as_text
from ..records.column_type import Cell
from .weights import rarity_of

BLANKS: tuple[Cell, ...] = (None, "", "[]", "{}")

FEW = 12
"""So many different values can be listed in full."""
FEW_NUMBERS = 5
"""With no more different values than this, numbers are codes and not sizes."""

_MOSTLY = 0.8
"""The share of cells that must be quantities."""
_WORDY = 0.6
"""If this share of a few values are not, the rest are not read."""
_PROBES = 10
_FAR = 3
"""An outlier lies this many times further from the median than the ordinary values do."""
_ORDINARY = 0.9
_PLENTY = 100
"""A zero is news where ordinary values are at least this: an empty file, or no rows."""
_MOST_EXTREMES = 5
_MOST_RARE = 12
_LEAST_SURPRISE = 0.3
_RARER = 4
_EXTREME = 0.7
"""The rarity of a highest value that is no outlier."""
_FORM_WIDTH = 120
_FORM_PROBES = 100
_BATCH = 20_000
_DIGITS = b"0123456789"
_LETTERS = bytes(code for code in range(256) if chr(code).isalpha() or code > 127)
_PARTED = bytes.maketrans(b"/@", b"..")

_Forms = Callable[[bytes], list[bytes]]
_FORMS: tuple[_Forms, ...] = (
    lambda lines: lines.translate(None, _DIGITS).split(b"\n"),
    lambda lines: lines.translate(None, _DIGITS + _LETTERS).split(b"\n"),
    # An address, a path or a file's name is odd by its network, its top folder or its extension.
    lambda lines: [line.partition(b".")[0] for line in lines.translate(_PARTED).split(b"\n")],
    lambda lines: [line.rpartition(b".")[2] for line in lines.translate(_PARTED).split(b"\n")],
)
"""Each takes values, one to a line, and gives what is left of them when one kind of detail is ignored."""


class Oddity(NamedTuple):
    value: Cell
    rarity: float
    is_outlier: bool = False


class Spread:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.counts: Counter[Cell] = Counter(cells)
        self.blank = sum(map(self.counts.pop, BLANKS, repeat(0)))
        self.filled = len(cells) - self.blank

    @cached_property
    def sizes(self) -> Mapping[Cell, float]:
        return self.guessed_sizes()

    @cached_property
    def ordered(self) -> list[Cell]:
        """The different values by size, if they are quantities. Text such as "n/a" among them is left out."""
        return sorted(self.sizes, key=self.sizes.__getitem__)

    @cached_property
    def unsized(self) -> dict[Cell, int]:
        """The counts of the values that have no size."""
        if len(self.sizes) == len(self.counts):
            return {}
        return {value: count for value, count in self.counts.items() if value not in self.sizes}

    def guessed_sizes(self) -> dict[Cell, float]:
        """Good enough to choose a row by, and never to state."""
        values = list(self.counts)
        probes = [size_of(as_text(value)[:40]) for value in values[:: len(values) // _PROBES + 1]]
        if len(values) <= FEW_NUMBERS or probes.count(None) > _WORDY * len(probes):
            return {}
        try:
            numbers = list(map(float, values))  # type: ignore[arg-type]
            return dict(compress(zip(values, numbers, strict=True), map(isfinite, numbers)))
        except ValueError:
            sizes = {value: size for value in values if (size := size_of(as_text(value)[:40])) is not None}
            return sizes if sum(map(self.counts.__getitem__, sizes)) >= _MOSTLY * self.filled else {}

    def quantile(self, share: float) -> Cell:
        reached = share * (self.filled - sum(self.unsized.values()))
        totals = accumulate(map(self.counts.__getitem__, self.ordered))
        return next(compress(self.ordered, map(reached.__le__, totals)))

    def oddities(self) -> Iterator[Oddity]:
        """The values that a reader would not guess from the others."""
        if len(self.counts) > FEW_NUMBERS and self.sizes:
            yield from self._extremes()
            yield from self._rare(self.unsized)
            return
        if len(self.counts) <= max(FEW, self.filled / 2):
            yield from self._rare(self.counts)
        if len(self.counts) > FEW:
            yield from self._odd_forms()

    def _odd_forms(self) -> Iterator[Oddity]:
        """Names and messages may all differ, and one of them still be built unlike the rest."""
        values = list(self.counts)
        probes = values[:: len(values) // _FORM_PROBES + 1]
        probed = _as_lines(probes)
        batches = [_as_lines(values[start : start + _BATCH]) for start in range(0, len(values), _BATCH)]
        for forms in _FORMS:
            if len(set(forms(probed))) > _ORDINARY * len(probes):
                continue  # where nearly all differ, none is odd
            firsts: dict[bytes, Cell] = {}
            # Each value counts towards the first one of its form.
            alike: Iterator[Cell] = map(firsts.setdefault, chain.from_iterable(map(forms, batches)), values)
            if len(values) < self.filled:
                alike = chain.from_iterable(map(repeat, alike, self.counts.values()))
            yield from self._rare(Counter(alike))

    def _rare(self, counts: Mapping[Cell, int]) -> Iterator[Oddity]:
        """A value surprises if few cells hold values as rare as it. One of a hundred ids does not."""
        total, cells, surprise = len(self.cells), 0, {}
        for count, values in sorted(Counter(counts.values()).items()):
            cells += count * values
            surprise[count] = rarity_of(cells, total)
        # Among values that occur about equally often, some are a little rarer by chance.
        most = total / (_RARER * len(counts)) if len(counts) > FEW else total
        rare = (
            Oddity(value, surprise[count])
            for value, count in counts.items()
            if count <= most and surprise[count] >= _LEAST_SURPRISE
        )
        return islice(sorted(rare, key=lambda oddity: -oddity.rarity), _MOST_RARE)

    def _extremes(self) -> Iterator[Oddity]:
        low, middle, high = (self.sizes[self.quantile(share)] for share in (1 - _ORDINARY, 0.5, _ORDINARY))
        for rank, value in enumerate(self.ordered[: -_MOST_EXTREMES - 1 : -1]):
            is_far = self.sizes[value] - middle > _FAR * (high - middle) and self.sizes[value] > 2 * middle
            if (is_far or rank == 0) and self.counts[value] <= _MOST_EXTREMES:
                yield Oddity(value, 1.0 if is_far and rank == 0 else _EXTREME, is_far)
        lowest = self.ordered[0]
        least = self.sizes[lowest]
        is_far = middle - least > _FAR * (middle - low) or least < 0 <= low or (least == 0 and low >= _PLENTY)
        if self.counts[lowest] <= _MOST_EXTREMES:
            yield Oddity(lowest, 1.0 if is_far else _EXTREME / 2, is_far)


def _as_lines(values: list[Any]) -> bytes:
    kinds = set(map(type, values))
    if kinds == {bytes}:  # a log's words
        return b"\n".join(values)
    starts = map(itemgetter(slice(_FORM_WIDTH)), values if kinds == {str} else map(as_text, values))
    return "\n".join(map(methodcaller("replace", "\n", " "), starts)).encode()
