"""The rows that stand out in a table: failing, rare or extreme."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..._runtime import deadline
from ..ranking import weights
from ..ranking.weights import rarity_of
from .examined import Examined
from .profile import Column, Role

_MOST_EXAMINED = 16
_MOST_FAILING = 40
_MOST_JUDGED_ROWS = 2_000
_FEW = 3
_RARITY_OF_FAILURE = 0.65
_RARE_SIGN = 0.5
"""A sign of trouble as rare as this is offered however many rows of its family came before."""


class Pick(NamedTuple):
    """A reason to show a row."""

    row: int
    column: Column
    rarity: float
    severity: float = 0.0
    family: Hashable = None

    @property
    def worth(self) -> float:
        return weights.FAILURE * self.severity + weights.RARE * self.rarity


def odd_rows(rows: Examined, skipped: Sequence[Column]) -> Iterator[Pick]:
    """The rows with rare and extreme values, in any column but those `skipped`."""
    # However little its name promises, a column that is nearly all one value points to the odd row.
    lopsided = (column for column in rows.varied[_MOST_EXAMINED:] if len(column.counts) <= _FEW)
    for column in (*rows.varied[:_MOST_EXAMINED], *lopsided):
        deadline.check()
        is_arbitrary = column.role in (Role.OPAQUE, Role.TIME) and column.filled > _FEW
        if is_arbitrary or column.holds_prose or column in skipped:
            continue
        telling = 1 if column.name == rows.table.label else min(column.weight / Role.CATEGORY.value, 1)
        for value, rarity, _ in column.oddities():
            for row in rows.first_rows(column, value, _FEW if column.counts[value] <= _FEW else 1):
                yield Pick(row, column, rarity * telling, family=column)


def failing_rows(rows: Examined) -> Iterator[Pick]:
    """Rows with the same signs of trouble are one family, which its earliest row leads."""
    signs: defaultdict[int, list[Pick]] = defaultdict(list)
    for column in rows.varied:
        for pick in _signs(rows, column):
            signs[pick.row].append(pick)
    kinds = [column for column in rows.varied if column.is_kind][:_FEW]
    families: defaultdict[Hashable, list[Pick]] = defaultdict(list)
    for row, found in signs.items():
        pick = max(found, key=lambda pick: pick.worth)
        family = (pick.column, *(kind.cells[row] for kind in kinds))
        families[family].append(pick._replace(family=family))
    is_order_unknown = not rows.clock and any(column.role is Role.TIME for column in rows.varied)
    for first, *others in families.values():
        # Where most rows fail, it is the kind of failure that can be rare.
        yield first._replace(rarity=max(first.rarity, _rarity(len(others) + 1, rows)))
        if others and is_order_unknown:  # the last that is listed may be the earliest
            yield others[-1]._replace(rarity=first.rarity, family=None)
        yield from (p for turn, p in enumerate(others) if turn < _MOST_FAILING or p.rarity > _RARE_SIGN)


def _signs(rows: Examined, column: Column) -> Iterator[Pick]:
    """A sign of trouble that most rows have says little. Rare signs are sought apart, so as to be found."""
    alarms, counts, size = column.alarms, column.counts, rows.table.size
    failing = sum(map(counts.__getitem__, alarms))
    rarest = {value for value in alarms if failing > _MOST_JUDGED_ROWS and counts[value] <= _MOST_FAILING}
    for values in filter(None, (alarms.keys() - rarest, rarest)):
        for row in islice(column.rows_with(values, rows.order), _MOST_JUDGED_ROWS):
            cell = column.cells[row]
            usualness = (failing + counts[cell]) / size / 3
            yield Pick(row, column, _rarity(counts[cell], rows), alarms[cell] * (1 - usualness))


def _rarity(count: int, rows: Examined) -> float:
    """A failure counts mostly for being one."""
    return rarity_of(count, 2 * rows.table.size) * _RARITY_OF_FAILURE
