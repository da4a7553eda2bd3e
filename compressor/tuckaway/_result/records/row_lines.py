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
from .profile import Column, Role
from .table import LINE

SHORT = 90
"""The width of a cell in a row that is only listed."""
LONG = 1_000
"""That of a cell that is wanted whole, until all else that matters has its place."""
MOST_GROWING = 20
"""So many long texts can share a budget to some use."""
WIDEST_ROW = 200
"""The characters of a row, besides its prose."""

_CAPTION, _HEADER, _ROWS = range(3)
_MOST_COLUMNS = 12
_NAME_WIDTH = 300
_CHARACTERS_PER_TOKEN = 5
_LONGEST_COUNTED = 75
_FAINT = 0.25
"""The worth of a column that is hardly worth showing."""
_UNSAFE_AT_THE_END = re.compile(r'[\x00-\x08\n-\x1f\x85\u2028\u2029]|^"|^null$')


def columns_for(rows: Examined, shown: Sequence[int], reasons: Sequence[Column], width: float) -> list[str]:
    """The label and the text, the columns for which rows were picked, and then the most telling that fit."""
    has_room = width >= WIDEST_ROW
    chosen = _essential(rows, has_room=has_room)
    if has_room and rows.text and rows.text.holds_prose:
        width += _LONGEST_COUNTED
    for column in (*reasons, *_most_telling(rows, shown)):
        fits = sum(min(c.width, _LONGEST_COUNTED) + 1 for c in (*chosen, column)) <= width
        if fits and len(chosen) < _MOST_COLUMNS and column not in chosen:
            chosen.append(column)
    names = list(rows.table.columns)
    chosen.sort(key=lambda column: (column.holds_prose, column is rows.text, names.index(column.name)))
    return [column.name for column in chosen or rows.columns[:1]]


def _essential(rows: Examined, *, has_room: bool) -> list[Column]:
    """A passage comes with its link, which the next call may fetch."""
    chosen = [column for column in rows.columns if column.name == rows.table.label or column is rows.text]
    links = [column for column in rows.columns if column.role is Role.LINK and len(column.counts) > 1]
    return chosen + links if has_room and rows.prose_characters and len(links) == 1 else chosen


def _most_telling(rows: Examined, shown: Sequence[int]) -> list[Column]:
    worths = {column: _worth(column, shown) for column in rows.varied}
    least = 0 if len(rows.table.columns) <= _MOST_COLUMNS else _FAINT
    return sorted((column for column in worths if worths[column] > least), key=lambda c: -worths[c])


def _worth(column: Column, shown: Sequence[int]) -> float:
    """A column that is mostly one value, or empty in these rows, is better told by its counts."""
    filled = sum(column.cells[row] not in BLANKS for row in shown) / len(shown)
    commonest = max(column.counts.values()) / len(column.cells)
    usual_width = 200 if column.meaning.is_message else 40
    variety = min(1.0, 1.35 - 1.2 * commonest)
    return column.weight * filled * variety / (1 + min(column.width, _LONGEST_COUNTED) / usual_width)


class RowLines:
    """Cells between bars, under a header. Rows that belong to a record or a file stand under its name."""

    def __init__(self, rows: Examined, names: Sequence[str], place: Place) -> None:
        self._table = table = rows.table
        self._place = place
        self.names = [name for name in names if name != rows.group]
        self.groups: Sequence[Cell] = table.columns[rows.group] if rows.group else table.within or ()
        self._sizes = Counter(self.groups)
        self._orders = {group: order for order, group in enumerate(self._sizes)}
        self._is_numbered = not (self.names and (rows.group or (table.within and table.label)))
        number = [LINE if LINE in table.columns else "_row"] * self._is_numbered
        self._header = [*number, *(cell_text(name, 100) for name in self.names)]
        self._cells: dict[str, list[str]] = {}
        """Those of each line that was made, so that `finish` can drop some."""

    def row(self, row: int, width: int = SHORT) -> list[Line]:
        """A row's line, after the lines that it cannot be read without."""
        cells = self._cells_of(row, width)
        self._cells[text := self._joined(cells)] = cells
        lines = [self._caption(0), Line((*self._place, _HEADER), "|".join(self._header))]
        if self.groups:
            lines.append(self._heading(self.groups[row], self._sizes[self.groups[row]] - 1))
        return [*lines, Line(self._place_of(row), text)]

    def below(self, row: int, order: int, text: str) -> list[Line]:
        return [Line((*self._place_of(row), order), f"    {text}")] if text else []

    def shown(self, packer: Packer) -> dict[int, Line]:
        start = (*self._place, _ROWS)
        return {int(place[-1]): line for place, line in packer.lines.items() if place[:-2] == start}

    def finish(self, packer: Packer) -> None:
        """Say how many rows were taken, and drop the columns that are empty in all of them."""
        if not (shown := self.shown(packer)):
            return
        rows = [self._cells[line.text] for line in shown.values()]
        is_kept = list(map(any, zip(*rows, strict=True)))
        for line, cells in zip(shown.values(), rows, strict=True):
            packer.put(line.place, self._joined(compress(cells, is_kept)))
        packer.put((*self._place, _HEADER), "|".join(compress(self._header, is_kept)))
        packer.put(*self._caption(len(rows))[:2])
        for group, count in Counter(self.groups[row] for row in shown if self.groups).items():
            packer.put(*self._heading(group, count)[:2])

    def _cells_of(self, row: int, width: int) -> list[str]:
        """The rest of the line is the last cell, so code and prose can be copied from it as they are."""
        table, numbers = self._table, self._table.columns.get(LINE)
        cells = [as_text(numbers[row]) if numbers else str(row)] * self._is_numbered
        for name in self.names:
            cell = table.columns[name][row]
            is_name = name == table.label or as_text(cell).startswith(("http://", "https://"))
            is_whole = is_name and len(as_text(cell)) <= _NAME_WIDTH
            text = "" if cell is None else as_text(cell if is_whole else clipped(cell, width))
            is_bare = cells and name == self.names[-1] and not _UNSAFE_AT_THE_END.search(text)
            cells.append(text if is_bare or not text else cell_text(text))
        return cells

    def _joined(self, cells: Iterable[str]) -> str:
        return " " * bool(self.groups) + "|".join(cells)

    def _caption(self, count: int) -> Line:
        size = self._table.size
        text = "  All rows:" if count == size else f"  {count or size:,} of {size:,} rows:"
        return Line((*self._place, _CAPTION), text)

    def _heading(self, group: Cell, count: int) -> Line:
        some = f" ({count} of {counted(self._sizes[group], 'row')})" if 0 < count < self._sizes[group] else ""
        text = f"in {cell_text(group, _NAME_WIDTH) if group else '(top)'}{some}:"
        return Line((*self._place, _ROWS, self._orders[group]), text)

    def _place_of(self, row: int) -> Place:
        return (*self._place, _ROWS, self._orders[self.groups[row]] if self.groups else 0, row)


def clipped(cell: Cell, width: int) -> Cell:
    """A passage is told by its start. The end of a name or a path tells as much."""
    if type(cell) is not str:
        return cell
    return clip(cell, width) if "\n" in cell else clip_middle(cell, width)


def growing_widths(budget: int) -> list[int]:
    """Texts that cannot all be whole grow together by these, so that they share the room."""
    return [LONG << step for step in range((_CHARACTERS_PER_TOKEN * budget // LONG).bit_length() + 1)]


def fields_text(fields: Iterable[tuple[str, Cell]], width: int) -> str:
    """Those that are not empty, as `name=value, name=value`."""
    filled = ((name, cell) for name, cell in fields if cell not in BLANKS)
    return ", ".join(f"{cell_text(name, 100)}={cell_text(clipped(cell, width))}" for name, cell in filled)
