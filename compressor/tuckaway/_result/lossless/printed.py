"""A printed table without its padding, and with each column that never changes stated once.

[tuckaway: lossless table, 2 rows]
in every row: zone=eu (column 2)
name|cpu
amber|0.5
birch|1.25
"""

import re
from collections.abc import Mapping, Sequence

from ..._text.source import without_colour
from ..._text.values import NUMBER, dump

OPENING = "[tuckaway: lossless table"

_TABLE = re.compile(
    rf"{re.escape(OPENING)}, (?P<size>\d+) rows.*\n(?P<constants>(?:in every row: .*\n)?)(?P<header>.*)\n"
)
_RULER_LINE = re.compile(r"^[-=+|: \t\r\u2500-\u257f]+$", re.MULTILINE)
_BETWEEN_CELLS = re.compile(r'[\s,;|"│┃║]+')
_DELIMITERS = (",", ";", "\t", "|", ", ")
_BAR = re.compile(r"(?<![^ ])[|│┃║](?![^ ])")
_CONSTANTS = "in every row: "
_CONSTANT = re.compile(r"(.*?)=(.*) \(column (\d+)\)")


def table_text(columns: Mapping[str, Sequence[str]]) -> str:
    """Empty where a cell could not be told from its neighbours."""
    if any("|" in cell or "\n" in cell for cells in (columns, *columns.values()) for cell in cells):
        return ""
    same = {name: cells[0] for name, cells in columns.items() if len(set(cells)) == 1}
    varied = [cells for name, cells in columns.items() if name not in same]
    if not varied:
        return ""
    constants = "|".join(
        f"{name}={same[name]} (column {at})" for at, name in enumerate(columns, 1) if name in same
    )
    return "\n".join(
        [
            f"{OPENING}, {len(varied[0])} rows]",
            *([_CONSTANTS + constants] if same else []),
            "|".join(name for name in columns if name not in same),
            *map("|".join, zip(*varied, strict=True)),
        ]
    )


def stands_for(view: str, original: str) -> bool:
    """Whether the original is the view's table, cell for cell, between the same other lines."""
    before, rows, after = _read(view)
    above, lines, below = _content(before), _content(original), _content(after)
    end = len(above) + len(rows)
    if len(lines) < end or lines[: len(above)] != above or lines[end:] != below:
        return False
    pairs = list(zip(lines[len(above) : end], rows, strict=True))
    return (
        any(all(line == _delimited(cells, mark) for line, cells in pairs) for mark in _DELIMITERS)
        or all(_is_drawn(line, cells) for line, cells in pairs)
        or all(_is_aligned(line, cells) for line, cells in pairs)
    )


def as_json(view: str) -> str:
    """The view with its table as an array of objects. A column in which all is numbers holds numbers."""
    before, (header, *rows), after = _read(view)
    is_numeric = [
        all(re.fullmatch(f"{NUMBER}|", cell) for cell in cells) for cells in zip(*rows, strict=True)
    ]
    records = [
        {
            name: (cell.encode() or None) if numeric else cell
            for name, numeric, cell in zip(header, is_numeric, row, strict=True)
        }
        for row in rows
    ]
    return before + dump(records) + after


def words_of(text: str) -> list[list[str]]:
    """The words on each line of a table, without what only parts its cells and rows."""
    return [words for line in _content(text) if (words := _BETWEEN_CELLS.sub(" ", line).split())]


def _content(text: str) -> list[str]:
    lines = _RULER_LINE.sub("", without_colour(text)).split("\n")
    return [line.removesuffix("\r") for line in lines if line]


def _delimited(cells: list[str], mark: str) -> str:
    """With only the quotes that are needed. Any other may mean something: `""` is not NULL, nor `"7"` 7."""
    return mark.join(f'"{cell}"' if mark in cell else cell for cell in cells)


def _is_drawn(line: str, cells: list[str]) -> bool:
    return [part.strip() for part in _BAR.split(line)] in (cells, ["", *cells, ""])


def _is_aligned(line: str, cells: list[str]) -> bool:
    """Wide gaps part the cells, or else each but the last is one word. An empty cell cannot be placed."""
    return cells in (
        re.split(" {2,}", line.strip(" ")),
        re.split(" +", line.strip(" "), maxsplit=len(cells) - 1),
    )


def _read(view: str) -> tuple[str, list[list[str]], str]:
    """The text before the table, its header and rows, and the text after it."""
    table = _TABLE.search(view)
    size = int(table["size"]) if table else 0
    lines = view[table.end() :].split("\n", size) if table else []
    if not table or len(lines) < size:
        raise ValueError("rows are missing")
    rows = [line.split("|") for line in (table["header"], *lines[:size])]
    for constant in filter(None, table["constants"][len(_CONSTANTS) : -1].split("|")):
        [(name, value, place)] = _CONSTANT.findall(constant)
        for index, row in enumerate(rows):
            row.insert(int(place) - 1, value if index else name)
    return view[: table.start()], rows, "".join(f"\n{rest}" for rest in lines[size:])
