"""One line of exact facts about a column. Rare and extreme values name their rows."""

from ..._text.clip import clip_middle
from ..._text.wording import counted
from ..ranking.spread import FEW
from .cells import cell_text
from .column_type import Cell
from .examined import Examined
from .profile import Column, Role

_RARE = 3
_MOST_WORDS = 4
_MOST_COMMON = 5
_WIDTH, _TITLE_WIDTH = 70, 120
_SHORT = 20
_EXCEPTIONAL_SHARE = 0.1
_NOTABLE, _NOTABLE_SHARE = 5, 1 / 100
"""Values are common if they mostly occur so often, or one does so many times more than the others."""


def describe(rows: Examined, column: Column) -> str:
    name, facts = cell_text(column.name, 100), _facts(rows, column)
    parts = [f"{name}: {facts}"] if facts else []
    if facts and column.blank:
        parts.append(f"empty ×{column.blank}")
    if column.role is not Role.OPAQUE and (doubt := rows.table.type_of(column.name).doubt):
        parts.append(f"{name} {doubt}")
    return f"  {'; '.join(parts)}" if parts else ""


def _facts(rows: Examined, column: Column) -> str:
    counts = column.counts
    is_short = column.width < _SHORT or column.is_kind
    if column.role is Role.NUMBER and column.is_measured:
        return _range(rows, column)
    if column.role is Role.CATEGORY or column.filled <= _RARE < column.blank:
        return _values(rows, column, counts.most_common(), FEW)
    if column.role is Role.TIME and column.is_measured:
        earliest, latest = (end(column.sizes, key=column.sizes.__getitem__) for end in (min, max))
        return f"{cell_text(earliest)} to {cell_text(latest)}"
    if len(counts) <= min(2 * FEW, column.filled / 2) and is_short:
        return _values(rows, column, counts.most_common(), 2 * FEW)
    if column.alarms and column.meaning.is_state:
        failing = counted(sum(map(counts.__getitem__, column.alarms)), "row")
        return f"{len(counts):,} distinct; in {failing} it reads as trouble"
    return _commonest(column)


def _commonest(column: Column) -> str:
    mean = column.filled / len(column.counts)
    if mean < _NOTABLE and max(column.counts.values()) < max(_NOTABLE * mean, column.filled * _NOTABLE_SHARE):
        return ""
    common = (item for item in column.counts.most_common(_MOST_COMMON) if item[1] > 1)
    listed = ", ".join(f"{cell_text(cell, _WIDTH)} ×{count}" for cell, count in common)
    return f"{len(column.counts):,} distinct, commonest {listed}"


def _values(rows: Examined, column: Column, counts: list[tuple[Cell, int]], most: int) -> str:
    kept = counts if len(counts) <= most else counts[: most // 2] + counts[-(most // 2) :]
    named = _worth_naming(column, kept) if column.name != rows.table.label else []
    parts = [
        f"{cell_text(cell, _WIDTH)} ×{count}"
        + (f" ({_holders(rows, column, cell)})" if cell in named else "")
        for cell, count in kept
    ]
    if len(kept) < len(counts):
        parts.insert(most // 2, f"… {len(counts) - len(kept):,} more …")
    return ", ".join(parts)


def _worth_naming(column: Column, counts: list[tuple[Cell, int]]) -> list[Cell]:
    """The failing and the rare values. Where many rows hold rare ones, none is an exception."""
    size, alarms = len(column.cells), column.alarms
    rare = [cell for cell, count in counts if count <= _RARE]
    failing = [cell for cell, count in counts if cell in alarms and 2 * count <= size]
    return failing + rare if len(rare) <= _EXCEPTIONAL_SHARE * size else failing


def _range(rows: Examined, column: Column) -> str:
    def end(cell: Cell) -> str:
        count = column.counts[cell]
        return f"{cell_text(cell)} ({_holders(rows, column, cell) if count < _RARE else f'×{count}'})"

    others = list(column.unsized.items())
    also = f"; also {_values(rows, column, others, _MOST_WORDS)}" if others else ""
    median = cell_text(column.quantile(0.5))
    return f"min {end(column.ordered[0])}, median {median}, max {end(column.ordered[-1])}{also}"


def _holders(rows: Examined, column: Column, cell: Cell) -> str:
    """The titles of the one or two rows that hold a value, or else of the first."""
    found = rows.first_rows(column, cell, 2)
    titles = [cell_text(clip_middle(rows.table.title(row), _TITLE_WIDTH)) for row in found]
    if column.counts[cell] <= 2:
        return ", ".join(titles)
    if clock := rows.clock:
        return f"earliest: {titles[0]}, {cell_text(clock.name, 100)}={cell_text(clock.cells[found[0]])}"
    return f"first listed: {titles[0]}"
