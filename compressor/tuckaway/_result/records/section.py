"""One table's part of a summary: its heading, the facts about its columns, its series and its rows."""

from collections import Counter
from collections.abc import Iterator

from ..._text.clip import clip
from ..._text.wording import counted
from ..ranking import weights
from ..ranking.candidate import Candidate, Line, Step
from ..ranking.pack import Packer
from ..spec import ViewSpec
from .cells import cell_text
from .examined import Examined
from .facts import describe
from .outline import outline
from .profile import Column
from .row_choice import RowChoice
from .row_lines import SHORT, fields_text
from .series import TimeSeries, series_in
from .table import LINE

TABLES = 3
"""Where the tables stand on the packer."""
_HEADING, _FACTS, _CONSTANTS, _OTHER_COLUMNS, _SERIES, _ROWS, _OUTLINE = range(7)

_MOST_FACTS = 32
_FEWEST_FOR_FACTS = 4
_NAMES_WIDTHS = (80, 300)


class Section:
    def __init__(self, examined: Examined, spec: ViewSpec, place: int) -> None:
        self.examined, self._table, self._spec = examined, examined.table, spec
        self._place = (TABLES, place)
        self._heading = self._line(_HEADING, text=_heading_of(examined))
        self._series = series = series_in(examined)
        # Where there are several series, a number is only judged within its own.
        judged = series.measures if series and len(series.series) > 1 else []
        self.rows = RowChoice(examined, self._heading, (*self._place, _ROWS), spec, judged)
        is_tree = bool(self._table.branches and self._table.label) and not examined.prose_characters
        self._is_outlined = is_tree or bool(examined.group and "name" in self._table.columns)

    def overview(self, weight: float) -> Iterator[Candidate]:
        """What tells most about the table. `weight` is 1 for the main table, and less for the others."""
        if weight == 1:
            yield Candidate([[self._heading]], weights.OVERVIEW)
        yield from self._facts(weight)
        yield from self._accounts(self._series, weight) if self._series else ()
        yield from self.rows.standing_out(weight, may_list_all=not self._is_outlined)
        yield Candidate(self._constants(), weights.SMALL_TABLE * weight)
        yield Candidate(self._other_columns(), weights.EDGE * weight**2)

    def content(self, worth: float, *, are_few: bool) -> Iterator[Candidate]:
        """Ordinary rows, or an outline of them."""
        if not self._is_outlined:
            yield from self.rows.ordinary(worth, are_few=are_few and not self._series)
            return
        group = self.examined.group
        parent, name = (group, "name") if group else ("parent", cell_text(self._table.label, 60))
        caption = f"  Each {parent} and what it holds, by {name}; the deepest may be left out:"
        opening = [self._heading, self._line(_OUTLINE, text=caption)]
        for order, text in enumerate(dict.fromkeys(outline(self._table, group, self._spec.budget))):
            yield Candidate([[*opening, self._line(_OUTLINE, order, text=text)]], weights.SMALL_TABLE)

    def is_on(self, packer: Packer) -> bool:
        return self._heading.place in packer.lines

    def finish(self, packer: Packer) -> None:
        """Say how much was taken."""
        self.rows.lines.finish(packer)
        start = (*self._place, _SERIES)
        if self._series:
            for order, count in Counter(place[-2] for place in packer.lines if place[:-2] == start).items():
                packer.put((*start, order), self._series.caption(int(order), count))

    def _line(self, *place: int, text: str) -> Line:
        return Line((*self._place, *place), text)

    def _facts(self, weight: float) -> Iterator[Candidate]:
        def steps(order: int, column: Column) -> Iterator[Step]:
            if text := describe(self.examined, column):
                yield [self._heading, self._line(_FACTS, order, text=text)]

        if self._table.size < _FEWEST_FOR_FACTS or self.examined.context:  # which counts would take in
            return
        for order, column in enumerate(self.examined.varied[:_MOST_FACTS]):
            severity = max(column.alarms.values(), default=0) * (1 + weight) / 2
            telling = weight * (0.3 + min(column.weight, 2) / 4) / (1 + order / _MOST_FACTS)
            yield Candidate(steps(order, column), weights.FAILURE * severity + weights.COUNTS * telling)

    def _constants(self) -> Iterator[Step]:
        if listed := fields_text(((c.name, c.first) for c in self.examined.constants), SHORT):
            yield [self._heading, self._line(_CONSTANTS, text=f"  in every row: {listed}")]

    def _other_columns(self) -> Iterator[Step]:
        named = {
            LINE,
            self.examined.group,
            *self.rows.lines.names,
            *(column.name for column in self.examined.constants),
        }
        others = sorted(
            (name for name in self._table.columns if name not in named), key=lambda n: n.count(".")
        )
        listed = ", ".join(cell_text(name, 100) for name in others[: _NAMES_WIDTHS[-1]])
        for width in _NAMES_WIDTHS if others else ():
            text = f"  {counted(len(others), 'more column')}: {clip(listed, width)}"
            yield [self._heading, self._line(_OTHER_COLUMNS, text=text)]

    def _accounts(self, series: TimeSeries, weight: float) -> Iterator[Candidate]:
        for order, measure in enumerate(series.measures):
            opening = [self._heading, self._line(_SERIES, order, text=series.caption(order, 0))]
            for at, (text, surprise) in enumerate(series.accounts(measure)):
                worth = (weights.SERIES + weights.RARE * surprise) * (1 + weight) / 2
                yield Candidate([[*opening, self._line(_SERIES, order, at, text=f"    {text}")]], worth)


def _heading_of(rows: Examined) -> str:
    table = rows.table
    heading = f"Table {table.name}: {counted(table.size, 'row')}"
    if table.path.strip("[]"):
        heading += f" at {cell_text(table.path, 120)}"
    if table.label and len(table.columns) > 2 and not rows.context:
        heading += f", named in brackets by {cell_text(table.label, 60)}"
    if table.branches:
        return f"{heading}; a tree, in which _parent is a _row of this table"
    if table.parent and not table.parent.is_single:
        return f"{heading}; _parent is a _row of {table.parent.name}"
    return heading
