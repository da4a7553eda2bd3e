"""The fields that stand outside any table of several rows: an envelope's totals, or one big object."""

from collections import defaultdict

from ..shapes.table import Cell, Table, name_words
from .cells import cell_text
from .columns import BLANKS, Column, Role
from .sheet import Sheet, counted

_MOST_FIELDS = 3_000


def show_fields(sheet: Sheet, tables: list[Table], share: float) -> None:
    fields = [
        (f"{t.path.replace('[]', '[0]')}.{name}".strip("."), c[0])
        for t in tables
        for name, c in t.columns.items()
    ]
    groups: defaultdict[str, dict[int, str]] = defaultdict(dict)
    ranked = sorted(enumerate(fields[:_MOST_FIELDS]), key=lambda entry: _rank(sheet, *entry[1]))
    misses = 0
    for position, (path, cell) in ranked:
        outer, _, name = path.rpartition(".")
        width = sheet.brief.budget // 4 if Column(name, [cell]).is_message else 160
        text = f"{cell_text(name, 100)}={'null' if cell is None else cell_text(cell, width)}"
        if sheet.take(text if outer in groups else f"{outer}: {text}", share):
            groups[outer][position] = text
        elif (misses := misses + 1) > 5:
            break
    for outer, texts in groups.items():
        prefix = f"{cell_text(outer, 160)}: " if outer else "Fields: "
        sheet.put((2, min(texts)), prefix + ", ".join(texts[position] for position in sorted(texts)))
    if left_out := len(fields) - sum(map(len, groups.values())):
        sheet.add((2, len(fields)), f"{counted(left_out, 'more field')} not shown.")


def _rank(sheet: Sheet, path: str, cell: Cell) -> tuple[float, float]:
    """Fields that the query names come first, then trouble, then shallow ones. Zeros and links come last."""
    asked = (
        sum(sheet.brief.search.names([word]) for word in set(name_words(path))) if sheet.brief.search else 0
    )
    column = Column(path, [cell])
    dull = cell in BLANKS or cell == b"0" or column.role is Role.LINK
    return -asked, path.count(".") + 4 * dull - 4 * bool(column.alarms) - 2 * column.is_state
