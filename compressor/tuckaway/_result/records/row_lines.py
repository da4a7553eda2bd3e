"""Rows as lines of a view: which columns they show, and how they are spelled."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

from ..._runtime.cached import cached_property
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
from .shapes import Grouping
from .table import LINE, Table

BRIEF = 90
"""The width of a cell in a row that is shown in brief."""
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
    chosen.sort(key=lambda column: (column.holds_prose, names.index(column.name)))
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
    """Cells between bars, under a header. Rows that belong to other records stand under their names."""

    def __init__(self, table: Table, names: Sequence[str], place: Place) -> None:
        self._table, self.names, self._place = table, names, place
        self._groups: Sequence[Cell] = table.within or ()
        self._is_numbered = not (table.within and table.label)
        self._cells: dict[str, list[str]] = {}
        """Those of each line that was made, so that `finish` can drop some."""

    def row(self, row: int, width: int = BRIEF) -> list[Line]:
        """A row's line, after the lines that it cannot be read without."""
        numbers = self._table.columns.get(LINE)
        cells = [as_text(numbers[row]) if numbers else str(row)] * self._is_numbered + self._cells_of(
            row, width
        )
        self._cells[text := self._joined(cells)] = cells
        lines = [self._caption(0), Line((*self._place, _HEADER), "|".join(self._header))]
        if self._groups:
            holder = cell_text(self._groups[row], _NAME_WIDTH) if self._groups[row] else "(top)"
            lines.append(Line(self._place_of(row)[:-1], f"in {holder}:"))
        return [*lines, Line(self._place_of(row), text)]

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
            packer.put(line.place, self._joined(compress(cells, is_kept)))
        if rows:
            packer.put((*self._place, _HEADER), "|".join(compress(self._header, is_kept)))
            packer.put(*self._caption(len(rows))[:2])

    @cached_property
    def _header(self) -> list[str]:
        number = LINE if LINE in self._table.columns else "_row"
        return [number] * self._is_numbered + [cell_text(name, 100) for name in self.names]

    @cached_property
    def _orders(self) -> dict[Cell, int]:
        return {group: order for order, group in enumerate(dict.fromkeys(self._groups))}

    def _cells_of(self, row: int, width: int) -> list[str]:
        """The rest of the line is the last cell, so code and prose can be copied from it as they are."""
        table, cells = self._table, list[str]()
        for name in self.names:
            cell = table.columns[name][row]
            is_name = name == table.label or as_text(cell).startswith(("http://", "https://"))
            is_whole = is_name and len(as_text(cell)) <= _NAME_WIDTH
            text = "" if cell is None else as_text(cell if is_whole else clipped(cell, width))
            is_last = name == self.names[-1] and bool(cells or self._is_numbered)
            is_bare = not text or (is_last and not _UNSAFE_AT_THE_END.search(text))
            cells.append(text if is_bare else cell_text(text))
        return cells

    def _joined(self, cells: Iterable[str]) -> str:
        return " " * bool(self._groups) + "|".join(cells)

    def _caption(self, count: int) -> Line:
        size = self._table.size
        text = "  All rows:" if count == size else f"  {count or size:,} of {size:,} rows:"
        return Line((*self._place, _CAPTION), text)

    def _place_of(self, row: int) -> Place:
        return (*self._place, _ROWS, self._orders[self._groups[row]] if self._groups else 0, row)


class GroupedLines(RowLines):
    """Numbered lines under the places where they were found, as grep prints them."""

    def __init__(self, table: Table, grouping: Grouping, place: Place) -> None:
        super().__init__(table, grouping.columns, place)
        self._groups, self._grouping = table.columns[grouping.place], grouping
        self._sizes = self._found(range(table.size))

    def row(self, row: int, width: int = BRIEF) -> list[Line]:
        mark = "-" if row in self._grouping.context else ":"
        text, group = mark.join(self._cells_of(row, max(width, 2 * BRIEF))), self._groups[row]
        return [
            self._caption(0),
            self._heading(group, self._sizes[group] - 1),
            Line(self._place_of(row), text),
        ]

    def finish(self, packer: Packer) -> None:
        shown = self.shown(packer)
        found = self._found(shown)
        for group in {self._groups[row] for row in shown}:
            packer.put(*self._heading(group, found[group])[:2])
        if shown:
            packer.put(*self._caption(len(shown))[:2])

    def in_turn(self) -> list[int]:
        """Places take turns, so that one cannot push the others out. Context comes last."""
        turns: Counter[Cell] = Counter()
        ranks = []
        for row, group in enumerate(self._groups):
            is_context = row in self._grouping.context
            ranks.append(len(self._groups) if is_context else turns[group])
            turns[group] += not is_context
        return sorted(range(len(ranks)), key=ranks.__getitem__)

    def left_out(self, packer: Packer) -> tuple[str, list[str]]:
        """How much was found in the places that are not shown, and their names, the fullest first."""
        seen = {self._groups[row] for row in self.shown(packer)}
        left = [item for item in self._sizes.most_common() if item[0] not in seen]
        matches = counted(sum(count for _, count in left), "match")
        names = [f"{cell_text(place, _NAME_WIDTH)} ×{count}" for place, count in left]
        return f"{matches} in {counted(len(left), self._grouping.place)}", names

    def _found(self, rows: Iterable[int]) -> Counter[Cell]:
        return Counter(self._groups[row] for row in rows if row not in self._grouping.context)

    def _heading(self, group: Cell, count: int) -> Line:
        some = f"{count} of " if count < self._sizes[group] else ""
        text = f"{cell_text(group, _NAME_WIDTH)} ({some}{counted(self._sizes[group], 'match')})"
        return Line((*self._place, _ROWS, self._orders[group]), text)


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
