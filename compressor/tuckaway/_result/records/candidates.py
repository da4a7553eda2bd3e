"""The candidates of one table: facts about its columns, and its failing, rare and extreme rows."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import compress, count, islice
from math import log2
from typing import NamedTuple

from ..._runtime import deadline
from ..._runtime.cached import cached_property
from ..._text.clip import clip
from ..._text.values import as_text
from ..._text.wording import counted
from ..ranking.pack import Candidate, Line, Packer, Step, rarity_of
from ..ranking.spread import BLANKS
from ..spec import ViewSpec
from .cells import cell_text
from .columns import Column, Role, meaning_of
from .facts import describe
from .table import LINE, WITHIN, Cell, Table, name_words
from .tree import outline

TABLES = 3
"""Where the tables stand on the packer."""
_HEADING, _FACTS, _CONSTANTS, _OTHER_COLUMNS, _CAPTION, _HEADER, _ROWS = range(7)

_MOST_PROFILED = 80
_MOST_EXAMINED = 16
_MOST_FACTS = 32
_MOST_SHOWN = 12
_MOST_FAILING = 40
_MOST_JUDGED_ROWS = 2_000
_LEADING_ROWS = 12
"""So many of the best rows decide which columns are shown."""
_ROW_WIDTH, _NARROWEST_ROW = 200, 45
_CELL_WIDTH, _CAUSE_WIDTH = 90, 1_000
_CHARACTERS_PER_TOKEN = 2.6
_ALL_ROWS = 0.65
"""The position of a main table in full, and so the share of the budget that it may reach."""
_FACTS_SHARE = 0.2
_OUTLINE, _CONSTANT, _FACT, _FACT_PER_WEIGHT, _SAMPLE, _ODD_ROW = 0.7, 0.6, 0.3, 0.25, 0.2, 0.15
"""Positions. A table's outline is its first and last row, and the names of its other columns."""
_TELLING, _FAINT = 1.2, 0.25
"""The weight of a column of ordinary numbers or categories, and of one that is hardly worth showing."""
_NESTED, _PER_LEVEL = 0.6, 0.9
"""The share of its mass that a table within another's rows keeps."""
_RARE_SIGN = 0.4
"""A sign of trouble as rare as this is offered however many rows of its family came before."""
_STRIKING = 0.9
"""A row as rare as this is shown unclipped, if there is room."""
_FEWEST_FOR_FACTS = 4
_FEW_ROWS = 3
_FEW_COLUMNS = 4
_FEW_VALUES = 3


class _Pick(NamedTuple):
    """A reason to show a row."""

    row: int
    column: Column
    rarity: float
    severity: float
    family: Hashable


class Section:
    def __init__(self, table: Table, spec: ViewSpec, place: int) -> None:
        self.table, self._spec, self._place = table, spec, place
        names = sorted(
            (name for name in table.columns if name != LINE), key=lambda name: -meaning_of(name).weight
        )
        self._columns = [
            Column(name, table.columns[name], is_label=name == table.label) for name in names[:_MOST_PROFILED]
        ]
        for column in self._columns if spec.search else ():
            if column.role is not Role.LINK and spec.search.names(name_words(column.name)[-2:]):
                column.weight = 2 * column.weight + 1
        self._columns.sort(key=lambda column: -column.weight)
        self._varied = list(_without_echoes(self._columns))
        is_nested = table.parent and not table.parent.is_single
        nesting = _NESTED * _PER_LEVEL ** table.path.count("[]") if is_nested else 1
        self.mass = (
            (1 + log2(table.size)) * sum(column.weight for column in self._varied[:_MOST_SHOWN]) * nesting
        )
        """How much the table has to say."""
        self.children: list[Section] = []
        """Those of the tables within this one's rows."""

    def candidates(self, weight: float) -> Iterator[Candidate]:
        """`weight` is 1 for the main table, and less for the others."""
        size = self.table.size
        yield Candidate([[self._heading]], position=2 if weight == 1 else 0)
        for order, column in enumerate(self._varied[:_MOST_FACTS] if size >= _FEWEST_FOR_FACTS else ()):
            severity = max(column.alarms.values(), default=0) * (1 + weight) / 2
            position = weight * (_FACT + _FACT_PER_WEIGHT * min(column.weight, 2)) / (1 + order / _MOST_FACTS)
            yield Candidate(self._facts(order, column), severity=severity, position=position)
        for pick in self._picks:
            rarity, severity = pick.rarity * weight, pick.severity * (1 + weight) / 2
            yield Candidate(
                self._picked(pick), rarity, severity, position=_ODD_ROW * rarity, family=pick.family
            )
        yield Candidate(self._constants(), position=_CONSTANT * weight)
        yield Candidate(self._other_columns(), position=_OUTLINE * weight**2)
        if self.table.branches and self.table.label:
            for line in outline(self.table, (TABLES, self._place, _ROWS + 1)):
                yield Candidate([[self._heading, line]], position=_ALL_ROWS * weight)
            return
        for row in (0, size - 1, *range(1, min(size, 3))):
            yield Candidate(
                self._rows([row]), position=(_OUTLINE if row in (0, size - 1) else _SAMPLE) * weight**2
            )
        if self._width < _ROW_WIDTH or size * _ROW_WIDTH < self._room:
            yield Candidate(self._rows(range(size)), position=_ALL_ROWS * weight**2)

    def is_on(self, packer: Packer) -> bool:
        return self._heading.place in packer.lines

    def finish(self, packer: Packer) -> None:
        """Say how many rows were taken."""
        rows = sum(place[:3] == (TABLES, self._place, _ROWS) and len(place) == 4 for place in packer.lines)
        if rows:
            packer.put((TABLES, self._place, _CAPTION), self._caption(rows))

    def _line(self, *place: int, text: str) -> Line:
        return Line((TABLES, self._place, *place), text)

    @cached_property
    def _heading(self) -> Line:
        table = self.table
        heading = f"Table {table.name}: {counted(table.size, 'row')}"
        if table.path.strip("[]"):
            heading += f" at {cell_text(table.path, 120)}"
        if table.label and len(table.columns) > 2:
            heading += f", named in brackets by {cell_text(table.label, 60)}"
        if table.branches:
            heading += "; a tree, in which _parent is a _row of this table"
        elif table.parent and not table.parent.is_single:
            heading += f"; _parent is a _row of {table.parent.name}"
        return self._line(_HEADING, text=heading)

    def _caption(self, rows: int) -> str:
        if rows == self.table.size:
            return "  All rows:"
        return f"  {rows:,} of {self.table.size:,} rows (failing, rare, extreme, first or last):"

    def _facts(self, order: int, column: Column) -> Iterator[Step]:
        if text := describe(self.table, column):
            yield [self._heading, self._line(_FACTS, order, text=text)]

    @cached_property
    def _listed_constants(self) -> list[Column]:
        return [c for c in self._columns if c.role is Role.CONSTANT and c.weight >= _FAINT and c.width < 60][
            :8
        ]

    def _constants(self) -> Iterator[Step]:
        listed = [f"{cell_text(c.name, 100)}={cell_text(c.first, 60)}" for c in self._listed_constants]
        if listed:
            yield [self._heading, self._line(_CONSTANTS, text=f"  in every row: {', '.join(listed)}")]

    def _other_columns(self) -> Iterator[Step]:
        named = {LINE, *(column.name for column in (*self._layout, *self._listed_constants))}
        others = sorted(
            (name for name in self.table.columns if name not in named), key=lambda name: name.count(".")
        )
        listed = ", ".join(cell_text(name, 100) for name in others[:_MOST_PROFILED])
        for width in (80, 300) if others else ():
            text = f"  {counted(len(others), 'more column')}: {clip(listed, width)}"
            yield [self._heading, self._line(_OTHER_COLUMNS, text=text)]

    @cached_property
    def _picks(self) -> list[_Pick]:
        """The best first."""
        picks = list(self._failing())
        # However little its name promises, a column that is nearly all one value points to the odd row.
        lopsided = (column for column in self._varied[_MOST_EXAMINED:] if len(column.counts) <= _FEW_VALUES)
        for column in (*self._varied[:_MOST_EXAMINED], *lopsided):
            deadline.check()
            is_arbitrary = column.role in (Role.OPAQUE, Role.TIME) or column.is_coordinate
            if not is_arbitrary or column.filled <= _FEW_ROWS:
                telling = min(column.weight / _TELLING, 1) if column.name != self.table.label else 1
                for value, rarity, _ in column.oddities():
                    if column.role is Role.NUMBER or value not in column.sizes:
                        rows = islice(
                            _rows_with(column, {value}), _FEW_ROWS if column.counts[value] <= _FEW_ROWS else 1
                        )
                        picks += (_Pick(row, column, rarity * telling, 0, column) for row in rows)
        return sorted(picks, key=lambda pick: -pick.rarity - pick.severity)

    def _failing(self) -> Iterator[_Pick]:
        """Rows with the same signs of trouble are one family. A sign that most rows have says little."""
        size = self.table.size
        signs: defaultdict[int, list[tuple[float, float, Column]]] = defaultdict(list)
        for column in self._varied:
            alarms, counts = column.alarms, column.counts
            usual = sum(map(counts.__getitem__, alarms)) / size
            rarest = (
                {value for value in alarms if counts[value] <= _MOST_FAILING}
                if usual * size > _MOST_JUDGED_ROWS
                else set()
            )
            for values in filter(None, (alarms.keys() - rarest, rarest)):
                for row in islice(_rows_with(column, values), _MOST_JUDGED_ROWS):
                    cell = column.cells[row]
                    rarity = rarity_of(counts[cell], 2 * size)
                    signs[row].append(
                        (alarms[cell] * (1 - (usual + counts[cell] / size) / 3), rarity / 2, column)
                    )
        kinds = [column for column in self._varied if column.is_kind][:_FEW_ROWS]
        families: defaultdict[Hashable, list[_Pick]] = defaultdict(list)
        for row, found in signs.items():
            severity, rarity, column = max(found, key=lambda sign: sign[0] + sign[1])
            family = (column, *(kind.cells[row] for kind in kinds))
            families[family].append(_Pick(row, column, rarity, severity, family))
        for first, *others in families.values():
            # Where most rows fail, it is the kind of failure that can be rare.
            yield first._replace(rarity=max(first.rarity, rarity_of(len(others) + 1, 2 * size) / 2))
            yield from (p for turn, p in enumerate(others) if turn < _MOST_FAILING or p.rarity > _RARE_SIGN)

    @property
    def _room(self) -> float:
        """The characters that all rows together may take."""
        return (_ALL_ROWS - _FACTS_SHARE) * self._spec.budget * _CHARACTERS_PER_TOKEN

    @cached_property
    def _width(self) -> float:
        """A small table gives up some columns so that all its rows fit."""
        each = self._room / self.table.size
        return min(each, _ROW_WIDTH) if each >= _NARROWEST_ROW else _ROW_WIDTH

    @cached_property
    def _layout(self) -> list[Column]:
        """The label, the columns for which the best rows were picked, and then the most telling that fit."""
        table, leading = self.table, self._picks[:_LEADING_ROWS]
        rows = [0, *(pick.row for pick in leading)]
        chosen = [Column(WITHIN, table.within)] if table.within and len(set(table.within[:100])) > 1 else []
        chosen += [column for column in self._columns if column.name == table.label]
        others = sorted(self._varied, key=lambda column: -_worth(column, rows))
        used = sum(column.width + 1 for column in chosen)
        reasons = [pick.column for pick in leading if pick.severity or self._width == _ROW_WIDTH]
        for column in (*reasons, *others):
            fits = used + column.width + 1 <= self._width and len(chosen) < _MOST_SHOWN
            is_wanted = column in reasons or _worth(column, rows) > (
                0 if len(table.columns) <= _MOST_SHOWN else _FAINT
            )
            if fits and is_wanted and column not in chosen:
                chosen.append(column)
                used += column.width + 1
        order = {name: place for place, name in enumerate([WITHIN, *table.columns])}
        return sorted(chosen or self._columns[:1], key=lambda column: order[column.name])

    def _rows(self, rows: range | list[int], width: int = _CELL_WIDTH) -> Iterator[Step]:
        numbers = self.table.columns.get(LINE)
        header = "|".join([LINE if numbers else "_row", *(cell_text(c.name, 100) for c in self._layout)])
        step = [
            self._heading,
            self._line(_CAPTION, text=self._caption(-100)),
            self._line(_HEADER, text=header),
        ]
        for row in rows:
            cells = (_short(column.cells[row], width) for column in self._layout)
            step.append(
                self._line(
                    _ROWS, row, text="|".join([as_text(numbers[row]) if numbers else str(row), *cells])
                )
            )
        yield step

    def _picked(self, pick: _Pick) -> Iterator[Step]:
        """The row, and below it whatever explains it that its cells do not show. Then the same unclipped."""
        row = pick.row
        explaining = [
            column
            for column in self._varied
            if column not in self._layout and (cell := column.cells[row]) not in BLANKS
            if column is pick.column
            or (pick.severity and (cell in column.alarms or column.meaning.is_message))
        ][:4]
        # What makes the row odd, or what it is, may lie in the part of a cell that is clipped.
        is_wanted_whole = pick.severity or pick.rarity >= _STRIKING
        for width in (_CELL_WIDTH, _CAUSE_WIDTH) if is_wanted_whole else (_CELL_WIDTH,):
            below = [
                self._line(
                    _ROWS,
                    row,
                    self._varied.index(c),
                    text=f"    {cell_text(c.name, 100)}: {_short(c.cells[row], width)}",
                )
                for c in explaining
            ]
            causes = (child._causes.get(row) for child in self.children if pick.severity)
            for order, (name, cell) in enumerate(filter(None, causes), len(self._varied)):
                below.append(self._line(_ROWS, row, order, text=f"    {name}: {_short(cell, width)}"))
            yield [*next(self._rows([row], width)), *below]
        details = (child._detail(row) for child in self.children if pick.severity)
        yield [
            self._line(_ROWS, row, _MOST_PROFILED * 2, n, text=text) for n, text in enumerate(details) if text
        ]

    def _detail(self, parent: int) -> str:
        """The first row within a row of the parent table, if it is small, as a place in a file is."""
        table = self.table
        if len(table.columns) > _FEW_COLUMNS or not 0 < (rows := table.parents.count(parent)) <= _FEW_ROWS:
            return ""
        row = table.parents.index(parent)
        cells = (
            f"{cell_text(c.name, 100)}={_short(c.cells[row], _CELL_WIDTH)}"
            for c in self._varied
            if c.cells[row]
        )
        return f"    {table.name}{f' (first of {rows})' if rows > 1 else ''}: {', '.join(cells)}"

    @cached_property
    def _causes(self) -> dict[int, tuple[str, Cell]]:
        """For rows of the parent table, the message of the most failing row within each, and its name."""
        messages = [column for column in self._varied if column.meaning.is_message]
        return {
            self.table.parents[pick.row]: (cell_text(f"{self.table.name}.{c.name}", 100), c.cells[pick.row])
            for pick in reversed(self._picks)
            for c in reversed(messages)
            if pick.severity and c.cells[pick.row] not in BLANKS
        }


def _rows_with(column: Column, values: set[Cell]) -> Iterator[int]:
    return compress(count(), map(values.__contains__, column.cells))


def _worth(column: Column, rows: list[int]) -> float:
    """A column that is mostly one value, or empty in these rows, is better told by its counts."""
    filled = sum(column.cells[row] not in BLANKS for row in rows) / len(rows)
    commonest = max(column.counts.values()) / len(column.cells)
    usual_width = 200 if column.meaning.is_message else 40
    return column.weight * filled * min(1.0, 1.35 - 1.2 * commonest) / (1 + column.width / usual_width)


def _short(cell: Cell, width: int) -> str:
    if type(cell) is str and width == _CELL_WIDTH and "\n" in cell.strip():
        return cell_text(clip(cell.strip().partition("\n")[0].rstrip(), width).removesuffix("…") + "…")
    return "" if cell == "" else cell_text(cell, width)


def _without_echoes(columns: list[Column]) -> Iterator[Column]:
    """The columns that vary, less those that only repeat a better one, as an owner's id repeats its name."""
    seen: set[Hashable] = set()
    for column in columns:
        if column.role in (Role.CONSTANT, Role.LINK):
            continue
        likeness: Hashable = (
            tuple(column.cells[:: len(column.cells) // 200 + 1]),
            len(column.counts),
            next(reversed(column.counts)),
        )
        if (
            "." in column.name
            and len(column.counts) < len(column.cells)
            and not (column.meaning.is_message or column.alarms)
        ):
            likeness = (
                column.name.partition(".")[0],
                tuple(column.counts.values()),
                column.cells.index(next(reversed(column.counts))),
            )
        if likeness not in seen:
            seen.add(likeness)
            yield column
