"""Rows as lines of a view: which columns they show, and how they are spelled."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

from ..._text.clip import clip, clip_middle
from ..._text.values import as_text
from ..._text.wording import counted
from ..ranking.candidate import Line, Place
from ..ranking.pack import Packer
from ..ranking.spread import BLANKS
from .cells import cell_text
from .column_type import Cell
from .examined import Examined
from .profile import Column
from .shapes import Grouping
from .table import LINE, WITHIN, Table

BRIEF = 90
"""The width of a cell in a row that is shown in brief."""
WIDEST_ROW = 200
"""The characters of a row, besides its prose."""

_CAPTION, _HEADER, _ROWS = range(3)
_MOST_COLUMNS = 12
_NAME_WIDTH = 300
_LONGEST_COUNTED = 75
_FAINT = 0.25
"""The worth of a column that is hardly worth showing."""
_UNSAFE_AT_THE_END = re.compile(r'[\x00-\x08\n-\x1f\x85\u2028\u2029]|^"|^null$')


def columns_for(rows: Examined, shown: Sequence[int], reasons: Sequence[Column], width: float) -> list[str]:
    """The label and the text, the columns for which rows were picked, and then the most telling that fit."""
    table = rows.table
    worths = {column: _worth(column, shown) for column in rows.varied}
    least = 0 if len(table.columns) <= _MOST_COLUMNS else _FAINT
    telling = (column for column in sorted(worths, key=lambda c: -worths[c]) if worths[column] > least)
    chosen = [c for c in rows.columns if c.name == table.label or (c is rows.text and worths[c] > 0)]
    prose = rows.text if rows.text and rows.text.holds_prose and width >= WIDEST_ROW else None
    for column in dict.fromkeys((*reasons, *telling)):
        fits = sum(min(c.width, _LONGEST_COUNTED) + 1 for c in (*chosen, column) if c is not prose) <= width
        if fits and len(chosen) < _MOST_COLUMNS and column not in chosen:
            chosen.append(column)
    names = list(table.columns)
    chosen.sort(key=lambda column: (column.holds_prose, names.index(column.name)))
    return [column.name for column in chosen or rows.columns[:1]]


def _worth(column: Column, shown: Sequence[int]) -> float:
    """A column that is mostly one value, or empty in these rows, is better told by its counts."""
    filled = sum(column.cells[row] not in BLANKS for row in shown) / len(shown)
    commonest = max(column.counts.values()) / len(column.cells)
    usual_width = 200 if column.meaning.is_message else 40
    variety = min(1.0, 1.35 - 1.2 * commonest)
    return column.weight * filled * variety / (1 + min(column.width, _LONGEST_COUNTED) / usual_width)


class RowLines:
    """Cells between bars, under a header."""

    def __init__(self, table: Table, names: Sequence[str], place: Place) -> None:
        self._table, self.names, self._place = table, names, place
        where = [LINE if LINE in table.columns else "_row", *([WITHIN] if table.within else [])]
        self._header = [*where, *(cell_text(name, 100) for name in names)]
        self._cells: dict[str, list[str]] = {}
        """Those of each line that was made, so that `finish` can drop some."""

    def row(self, row: int, width: int = BRIEF) -> list[Line]:
        """A row's line, after the lines that it cannot be read without."""
        table = self._table
        cells = [as_text(table.columns[LINE][row]) if LINE in table.columns else str(row)]
        cells += [cell_text(table.within[row] or None, _NAME_WIDTH)] if table.within else []
        cells += self._cells_of(row, width)
        self._cells[text := "|".join(cells)] = cells
        header = Line((*self._place, _HEADER), "|".join(self._header))
        return [self._caption(0), header, Line(self._place_of(row), text)]

    def below(self, row: int, order: int, text: str) -> Line:
        return Line((*self._place_of(row), order), f"    {text}")

    def shown(self, packer: Packer) -> dict[int, Line]:
        start = (*self._place, _ROWS)
        return {int(place[-1]): line for place, line in packer.lines.items() if place[:-2] == start}

    def finish(self, packer: Packer) -> None:
        """Say how many rows were taken, and drop the columns that are empty in all of them."""
        lines = self.shown(packer).values()
        rows = [self._cells[line.text] for line in lines]
        is_kept = list(map(any, zip(*rows, strict=True)))
        for line, cells in zip(lines, rows, strict=True):
            packer.put(line.place, "|".join(compress(cells, is_kept)))
        if rows:
            packer.put((*self._place, _HEADER), "|".join(compress(self._header, is_kept)))
            packer.put(*self._caption(len(rows))[:2])

    def _cells_of(self, row: int, width: int) -> list[str]:
        """The rest of the line is the last cell, so code and prose can be copied from it as they are."""
        table, cells = self._table, []
        for name in self.names:
            cell = table.columns[name][row]
            is_name = name == table.label and len(as_text(cell)) <= _NAME_WIDTH
            text = "" if cell is None else as_text(cell if is_name else clipped(cell, width))
            is_bare = name == self.names[-1] and not _UNSAFE_AT_THE_END.search(text)
            cells.append(text if is_bare or not text else cell_text(text))
        return cells

    def _caption(self, count: int) -> Line:
        size = self._table.size
        text = "  All rows:" if count == size else f"  {count or size:,} of {size:,} rows:"
        return Line((*self._place, _CAPTION), text)

    def _place_of(self, row: int) -> Place:
        return (*self._place, _ROWS, 0, row)


class GroupedLines(RowLines):
    """Numbered lines under the places where they were found, as grep prints them."""

    def __init__(self, table: Table, grouping: Grouping, place: Place) -> None:
        super().__init__(table, grouping.columns, place)
        self._groups, self._context = table.columns[grouping.place], grouping.context
        self._orders = {group: order for order, group in enumerate(dict.fromkeys(self._groups))}
        self.sizes = self._found(range(table.size))

    def row(self, row: int, width: int = BRIEF) -> list[Line]:
        text = ("-" if row in self._context else ":").join(self._cells_of(row, max(width, 2 * BRIEF)))
        group = self._groups[row]
        return [
            self._caption(0),
            self._heading(group, self.sizes[group] - 1),
            Line(self._place_of(row), text),
        ]

    def finish(self, packer: Packer) -> None:
        shown = self.shown(packer)
        found = self._found(shown)
        for group in {self._groups[row] for row in shown}:
            packer.put(*self._heading(group, found[group])[:2])
        if shown:
            packer.put(*self._caption(len(shown))[:2])

    def _found(self, rows: Iterable[int]) -> Counter[Cell]:
        return Counter(self._groups[row] for row in rows if row not in self._context)

    def _heading(self, group: Cell, count: int) -> Line:
        some = f"{count} of " if count < self.sizes[group] else ""
        text = f"{cell_text(group, _NAME_WIDTH)} ({some}{counted(self.sizes[group], 'match')})"
        return Line((*self._place, _ROWS, self._orders[group]), text)

    def _place_of(self, row: int) -> Place:
        return (*self._place, _ROWS, self._orders[self._groups[row]], row)


def clipped(cell: Cell, width: int) -> Cell:
    """A passage is told by its start. The end of a name or a path tells as much."""
    if type(cell) is not str:
        return cell
    return clip(cell, width) if "\n" in cell else clip_middle(cell, width)


def fields_text(fields: Iterable[tuple[str, Cell]], width: int) -> str:
    """Those that are not empty, as `name=value, name=value`."""
    filled = ((name, cell) for name, cell in fields if cell not in BLANKS)
    return ", ".join(f"{cell_text(name, 100)}={cell_text(clipped(cell, width))}" for name, cell in filled)
