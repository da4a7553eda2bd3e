"""One line of exact facts about a column. Rare and extreme values name their rows."""

from ..._text.clip import clip_middle
from ..._text.wording import counted
from ..ranking.spread import FEW
from .cells import cell_text
from .columns import Column, Role
from .table import WITHIN, Cell, Table

_RARE = 3
_MOST_NAMED = 4
_MOST_COMMON = 4
_WIDTH = 70
_SHORT = 20
_EXCEPTIONAL_SHARE = 0.1
_NOTABLE_SHARE = 1 / 40
"""A value in fewer of the rows than this is not worth calling common."""


def describe(table: Table, column: Column) -> str:
    facts = _facts(table, column)
    blank = f"; empty ×{column.blank}" if column.blank else ""
    return f"  {cell_text(column.name, 100)}: {facts}{blank}" if facts else ""


def _facts(table: Table, column: Column) -> str:
    counts = column.counts
    if column.role is Role.NUMBER:
        return "" if column.is_coordinate else _range(table, column)
    if column.role is Role.CATEGORY or column.filled <= _RARE < column.blank:
        return _values(table, column, counts.most_common())
    if column.role is Role.TIME:
        return _span([cell for cell in column.cells if cell and type(cell) is str])
    if len(counts) <= min(2 * FEW, column.filled / 2) and (column.width < _SHORT or column.is_kind):
        return _values(table, column, counts.most_common(), most=2 * FEW)
    if column.alarms and column.meaning.is_state:
        failing = counted(sum(map(counts.__getitem__, column.alarms)), "row")
        return f"{len(counts):,} distinct; in {failing} it reads as trouble"
    common = [(cell, count) for cell, count in counts.most_common(_MOST_COMMON) if count > 1]
    if not common or common[0][1] < min(table.size * _NOTABLE_SHARE, _SHORT):
        return f"{len(counts):,} distinct" if common and column.name == table.label else ""
    listed = ", ".join(f"{cell_text(cell, _WIDTH)} ×{count}" for cell, count in common)
    return f"{len(counts):,} distinct, commonest {listed}"


def _span(times: list[str]) -> str:
    """Only times that start with their year sort as text."""
    if times[0][:4].isdigit():
        return f"{cell_text(min(times), _WIDTH)} to {cell_text(max(times), _WIDTH)}"
    return f"first {cell_text(times[0], _WIDTH)}, last {cell_text(times[-1], _WIDTH)}"


def _values(table: Table, column: Column, counts: list[tuple[Cell, int]], most: int = FEW) -> str:
    kept = counts if len(counts) <= most else counts[: most // 2] + counts[-(most // 2) :]
    minority = [
        cell for cell, count in kept if count <= table.size / 5 and (count <= _RARE or cell in column.alarms)
    ]
    alarming = [cell for cell in minority if cell in column.alarms][:_MOST_NAMED]
    # Where few rows hold the rare values, each is worth a name. Where many do, only the failing ones are.
    named = (
        minority if len(minority) <= max(_MOST_NAMED, min(FEW, table.size * _EXCEPTIONAL_SHARE)) else alarming
    )
    if column.name in (table.label, WITHIN):
        named = []
    parts = [
        f"{cell_text(cell, _WIDTH)} ×{count}"
        + (f" ({_holders(table, column, cell)})" if cell in named else "")
        for cell, count in kept
    ]
    if len(kept) < len(counts):
        parts.insert(most // 2, f"… {len(counts) - len(kept):,} more …")
    return ", ".join(parts)


def _range(table: Table, column: Column) -> str:
    def end(cell: Cell) -> str:
        count = column.counts[cell]
        return f"{cell_text(cell)} ({_holders(table, column, cell) if count <= _RARE else f'×{count}'})"

    others = (
        [item for item in column.counts.items() if item[0] not in column.sizes]
        if len(column.sizes) < len(column.counts)
        else []
    )
    also = f"; also {_values(table, column, others, most=_MOST_NAMED)}" if others else ""
    median = cell_text(column.quantile(0.5))
    return f"min {end(column.ordered[0])}, median {median}, max {end(column.ordered[-1])}{also}"


def _holders(table: Table, column: Column, cell: Cell) -> str:
    """The titles of the one or two rows that hold a value, or else of the first."""
    count, rows = column.counts[cell], [column.cells.index(cell)]
    if count == 2:
        rows.append(column.cells.index(cell, rows[0] + 1))
    titles = ", ".join(cell_text(clip_middle(table.title(row), 80)) for row in rows)
    return titles if count == len(rows) else f"first: {titles}"
