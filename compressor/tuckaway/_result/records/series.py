"""Time series: numbers taken at even steps. Each series is told, and judged, by itself."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from heapq import nlargest
from itertools import islice, pairwise
from typing import NamedTuple

from ..._runtime import deadline
from ..._text.wording import counted
from .cells import cell_text
from .column_type import Kind
from .examined import Examined
from .profile import Column, Role

_FEWEST_POINTS = 8
_MOST_MEASURES = 6
_MOST_KEYS = 4
_PROBED_POINTS = 40
_EVEN_SHARE, _EVEN_TOLERANCE = 0.6, 0.15
"""So many of the steps in time are this close to the usual one."""
_ORDINARY = 0.9
_SUDDEN, _SUDDEN_SHARE = 5, 0.2
"""A change is sudden if it is so many times an ordinary one, and at least this share of the range."""
_MOST_CHANGES = 3
_DRIFT = 20
"""A series that ends so many ordinary changes from where it began is as notable as one that jumps."""
_TITLE_WIDTH = 120


class Account(NamedTuple):
    """What one measure did in one series."""

    text: str
    surprise: float


class TimeSeries:
    def __init__(self, rows: Examined, clock: Column, measures: list[Column], keys: Sequence[Column]) -> None:
        self.clock, self.measures = clock, measures
        self._table, self._keys = rows.table, keys
        groups: defaultdict[Hashable, list[int]] = defaultdict(list)
        names = _series_names(rows, keys)
        for row in rows.order:
            groups[names[row]].append(row)
        self.series = sorted(groups.values(), key=min)
        """The rows of each, earliest first."""

    def caption(self, measure: int, shown: int) -> str:
        total = len(self.series)
        some = f", in {shown or total:,} of {total:,} series" if total > 1 else ""
        return (
            f"  {cell_text(self.measures[measure].name, 100)} over {cell_text(self.clock.name, 100)}{some}:"
        )

    def accounts(self, measure: Column) -> Iterator[Account]:
        titles = [self._title(points[0]) for points in self.series]
        uses = Counter(titles)
        for points, title in zip(self.series, titles, strict=True):
            deadline.check()
            if uses[title] > 1 and self._table.parents:
                title += f" (_parent {self._table.parents[points[0]]})"
            text, surprise = self._account(measure, points)
            yield Account(f"{title}: {text}" if title else text, surprise)

    def _title(self, row: int) -> str:
        within = self._table.within
        names = [*([within[row]] if within else []), *(key.cells[row] for key in self._keys)]
        return " ".join(cell_text(name, _TITLE_WIDTH) for name in names)

    def _account(self, measure: Column, points: list[int]) -> Account:
        cells, sizes = measure.cells, measure.sizes
        known = [row for row in points if cells[row] in sizes]
        if not known:
            return Account(f"no number in {counted(len(points), 'point')}", 1)
        numbers = [sizes[cells[row]] for row in known]
        first, last = cell_text(cells[known[0]]), cell_text(cells[known[-1]])
        low, high = known[numbers.index(min(numbers))], known[numbers.index(max(numbers))]
        changes, surprise = self._changes(measure, known, numbers)
        told = f"first {first}, last {last}, min {cell_text(cells[low])}, max {cell_text(cells[high])}"
        parts = [f"{told} at {self._time(high)}" if low != high else f"always {first}", *changes]
        if lacking := [row for row in points if cells[row] not in sizes]:
            more = f", and no number at {len(lacking) - 1:,} later points" if len(lacking) > 1 else ""
            parts.append(f"{cell_text(cells[lacking[0]]) or 'null'} at {self._time(lacking[0])}{more}")
        return Account("; ".join(parts), 1 if lacking else surprise)

    def _changes(self, measure: Column, rows: list[int], numbers: list[float]) -> tuple[list[str], float]:
        """The sudden ones, and how notable the whole course is."""
        steps = [abs(after - before) for before, after in pairwise(numbers)] or [0]
        ordinary = sorted(steps)[int(_ORDINARY * (len(steps) - 1))]
        least = max(_SUDDEN * ordinary, _SUDDEN_SHARE * (max(numbers) - min(numbers)))
        sudden = [at for at, step in enumerate(steps) if step > least]
        if not sudden:
            return [], min(abs(numbers[-1] - numbers[0]) / (_DRIFT * ordinary), 1) if ordinary else 0
        told = [
            f"{cell_text(measure.cells[rows[at]])} to {cell_text(measure.cells[rows[at + 1]])}"
            f" at {self._time(rows[at + 1])}"
            for at in sorted(nlargest(_MOST_CHANGES, sudden, key=steps.__getitem__))
        ]
        more = f", and {len(sudden) - len(told):,} more" if len(sudden) > len(told) else ""
        return [f"jumps from {', from '.join(told)}{more}"], 1 if not more else _ORDINARY

    def _time(self, row: int) -> str:
        return cell_text(self.clock.cells[row])


def series_in(rows: Examined) -> TimeSeries | None:
    """The table as one series, or as one for each parent and each value of the columns that repeat."""
    clock, measures = rows.clock, _measures(rows)
    if not clock or not measures or _names_each_row(rows):
        return None
    repeating = (c for c in rows.varied if len(c.counts) * _FEWEST_POINTS <= c.filled)
    keys = [column for column in repeating if column not in (clock, *measures)][:_MOST_KEYS]
    for chosen in ([], *([key] for key in keys), keys):
        if _is_even(rows, clock, chosen):
            return TimeSeries(rows, clock, measures, chosen)
    return None


def _measures(rows: Examined) -> list[Column]:
    numbers = (c for c in rows.varied if c.role in (Role.NUMBER, Role.CATEGORY) and not c.meaning.is_state)
    return [column for column in numbers if column.kind is Kind.NUMBER][:_MOST_MEASURES]


def _names_each_row(rows: Examined) -> bool:
    """Rows with names of their own are things, such as orders, and not points."""
    labels = (
        column for column in rows.columns if column.name == rows.table.label and column is not rows.clock
    )
    return any(2 * len(label.counts) > rows.table.size for label in labels)


def _series_names(rows: Examined, keys: Sequence[Column]) -> Sequence[Hashable]:
    """For each row, what it has in common with the others of its series."""
    parents = rows.table.parents or [0] * rows.table.size
    return list(zip(parents, *(key.cells for key in keys), strict=True)) if keys else parents


def _is_even(rows: Examined, clock: Column, keys: Sequence[Column]) -> bool:
    """Whether these columns pick out series, to judge by the start of one."""
    names = _series_names(rows, keys)
    name = names[rows.order[0]]
    points = islice((row for row in rows.order if names[row] == name), _PROBED_POINTS)
    steps = [after - before for before, after in pairwise(clock.sizes[clock.cells[row]] for row in points)]
    if len(steps) < _FEWEST_POINTS - 1 or not all(steps):
        return False
    usual = sorted(steps)[len(steps) // 2]
    return sum(abs(step - usual) <= _EVEN_TOLERANCE * usual for step in steps) >= _EVEN_SHARE * len(steps)
