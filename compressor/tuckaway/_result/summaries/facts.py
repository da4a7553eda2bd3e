"""One line of exact facts about a column. Rare and extreme values name their rows."""

from ..._text.signals import median
from ..shapes.table import WITHIN, Cell, Table
from .cells import cell_text
from .columns import Column, Role
from .sheet import clip_middle

_RARE = 3
_MOST_VALUES = 12


def describe(table: Table, column: Column) -> str:
    facts = _facts(table, column)
    blank = f"; empty ×{column.blank}" if column.blank and facts else ""
    return f"  {cell_text(column.name, 100)}: {facts}{blank}" if facts else ""


def _rows_of(column: Column, cell: Cell, most: int) -> list[int]:
    """The first rows that hold `cell`."""
    rows: list[int] = []
    for _ in range(min(most, column.counts[cell])):
        rows.append(column.cells.index(cell, rows[-1] + 1 if rows else 0))
    return rows


def _facts(table: Table, column: Column) -> str:
    counts = column.counts
    if column.role is Role.NUMBER and column.sizes:
        return _range(table, column, column.sizes)
    if column.role in (Role.CATEGORY, Role.CONSTANT) or column.filled <= _RARE < column.blank:
        return _values(table, column, counts.most_common())
    if column.role is Role.TIME:
        return _span([cell for cell in column.cells if cell and type(cell) is str])
    if column.kinds and (column.is_message or column.is_state):
        return (
            f"{len(column.kinds)} patterns, each by an example: {_values(table, column, column.kinds, 110)}"
        )
    common = [(cell, count) for cell, count in counts.most_common(5 if column.width < 40 else 3) if count > 1]
    if not common or common[0][1] < min(table.size / 40, 20):
        return f"{len(counts):,} distinct" if common and column.name == table.label else ""
    if len(counts) <= 2 * _MOST_VALUES and column.width < 20 and len(counts) * 2 <= column.filled:
        return _values(table, column, counts.most_common(), most=2 * _MOST_VALUES)
    listed = ", ".join(f"{cell_text(cell, 70)} ×{count}" for cell, count in common)
    return f"{len(counts):,} distinct, commonest {listed}"


def _span(times: list[str]) -> str:
    """Only times that start with their year sort as text."""
    if times[0][:4].isdigit():
        return f"{cell_text(min(times), 60)} to {cell_text(max(times), 60)}"
    return f"first {cell_text(times[0], 60)}, last {cell_text(times[-1], 60)}"


def _values(
    table: Table, column: Column, counts: list[tuple[Cell, int]], width: int = 70, most: int = _MOST_VALUES
) -> str:
    kept = counts if len(counts) <= most else counts[: most // 2] + counts[-(most // 2) :]
    minority = [
        cell for cell, count in kept if count <= table.size / 5 and (count <= _RARE or cell in column.alarms)
    ]
    named = minority if len(minority) <= 4 else [cell for cell in minority if cell in column.alarms][:4]
    parts = []
    for cell, count in kept:
        part = f"{cell_text(cell, width)} ×{count}"
        if cell in named and column.name not in (table.label, WITHIN):
            rows = _rows_of(column, cell, count if count <= 2 and not column.kinds else 1)
            part += f" ({'first: ' * (len(rows) < count)}{', '.join(_title(table, row) for row in rows)})"
        parts.append(part)
    if len(kept) < len(counts):
        parts.insert(most // 2, f"… {len(counts) - len(kept):,} more …")
    return ", ".join(parts)


def _range(table: Table, column: Column, sizes: dict[Cell, float]) -> str:
    ordered = sorted(sizes, key=sizes.__getitem__)

    def end(cell: Cell) -> str:
        count = column.counts[cell]
        title = _title(table, column.cells.index(cell))
        rows = title if count == 1 else f"×{count}, first: {title}" if count <= _RARE else f"×{count}"
        return f"{cell_text(cell)} ({rows})"

    middle = cell_text(median(ordered, column.counts))
    others = [(cell, count) for cell, count in column.counts.items() if cell not in sizes]
    also = f"; also {_values(table, column, others, most=4)}" if others else ""
    return (
        f"min {end(ordered[0])}, median {middle}, max {end(ordered[-1])}{_peaks(table, column, sizes)}{also}"
    )


def _peaks(table: Table, column: Column, sizes: dict[Cell, float]) -> str:
    """For the points of several series, how high each series goes."""
    if not table.parent or len(table.columns) > 4 or not 1 < table.parent.size <= table.size / 10:
        return ""
    peaks: dict[int, Cell] = {}
    for series, cell in zip(table.parents, column.cells, strict=True):
        if cell in sizes and (series not in peaks or sizes[cell] > sizes[peaks[series]]):
            peaks[series] = cell
    highest = sorted(peaks, key=lambda series: -sizes[peaks[series]])[:5]
    listed = ", ".join(f"{_title(table.parent, series)} {cell_text(peaks[series])}" for series in highest)
    return f"; highest by {table.parent.name}: {listed}" if len(set(peaks.values())) > 1 else ""


def _title(table: Table, row: int) -> str:
    return cell_text(clip_middle(table.title(row), 80))
