"""What the table formats share."""

import re
from collections.abc import Sequence

from ..._text.source import Source
from ..shapes.records import Rows
from ..shapes.table import Table

_HEADING = re.compile(r"[%#_(?]?[^\W\d][\w .%/()#?:@\[\]°'-]{0,60}|[#%]|\d{4}|")
_SENTENCE_END = re.compile(r" \S+ [a-z]{3,}[.?]$")
_FEWEST_ROWS = 3


def is_header(cells: Sequence[str]) -> bool:
    named = [cell for cell in cells if any(map(str.isalpha, cell))]
    plain = all(
        _HEADING.fullmatch(cell)
        and cell.count(" ") < 6
        and not _SENTENCE_END.search(cell)
        and cell.count("(") == cell.count(")")
        for cell in cells
    )
    return (
        plain
        and len(named) >= min(2, len(cells) - 1)
        and not any(re.search(r"\d:\d", cell) for cell in cells)
    )


def rows_shape(
    source: Source, header: Sequence[str], rows: dict[int, list[str]], stray: list[int]
) -> Rows | None:
    """A table from the cells at each line index, unless too many lines are not rows."""
    if len(rows) < _FEWEST_ROWS or len(stray) > min(4, len(rows) // 2) + len(rows) // 20:
        return None
    table = Table.from_text("items", header, list(rows.values()), [index + 1 for index in rows])
    return Rows("table", source, table, stray_lines=stray)
