"""Finds the records in a tool output. In doubt it finds none, since a misread table gives wrong answers."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, pairwise, takewhile
from typing import Any, NamedTuple

from ..json_text import documents
from .asked import is_quotable

Row = dict[str, str]

_FEWEST_ROWS = 5
_DEEPEST_FIELD = 4
_TITLE_LINES = 10
"""How far down a table's header may stand."""
_BORDERS = "|│"
_NAME = re.compile(r"[%#]?[^\W\d][\w%/.:()+ -]*")
_PAIR = re.compile(r'([\w.-]+)=("[^"]*"|\S*)')
_FIELD = re.compile(r"\s*([\w.-]+) *[=:](.*)")
_TOTAL = re.compile(r"(?i)\W*totals?\W*")
_GAP = re.compile(r"\n\s*\n")
_SIZE_AND_PATH = re.compile(r"\s*(?:[-dlcbps][-rwxsStT]{9}\S*\s+(?:\d+\s+\S+\s+)?\S+\s+)?(\d+)\s+(.*/.*)")
_LISTED_TIME = re.compile(r"^(?:[\d-]{10}|\w{3} +\d+) +[\d:]+ +")


class Records(NamedTuple):
    where: str
    rows: list[Row]
    key: str
    """The column whose values tell the rows apart."""


def find_records(text: str) -> Records | None:
    for where, rows in _readings(text):
        if rows and any(map(_TOTAL.fullmatch, rows[-1].values())):
            rows.pop()
        names = rows[0] if len(rows) >= _FEWEST_ROWS else ()
        for name in names:
            values = {row.get(name, "") for row in rows}
            if len(values) == len(rows) and sum(map(is_quotable, values)) > len(rows) / 2:
                return Records(where, rows, name)
    return None


def _readings(text: str) -> Iterator[tuple[str, list[Row]]]:
    if values := [value for value, _ in documents(text)]:
        where, records = max(_record_lists(values), key=lambda found: len(found[1]), default=("", []))
        yield where, [dict(_fields(record)) for record in records]
        return
    lines = [line for line in text.splitlines() if line.strip()]
    for read in (_delimited, _bordered, _pairs, _sizes, _aligned):
        yield "the result", read(lines)
    yield "the result", _blocks(text)


def _record_lists(values: list[Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """The lists of objects that one path of keys leads to."""
    pending: list[tuple[str, Any]] = [("", values[0] if len(values) == 1 else values)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{path}.{name}", child) for name, child in value.items()]
        elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield path[1:] or "the result", value


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST_FIELD:
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, str | int | float):
            yield prefix + name, value if isinstance(value, str) else json.dumps(value)


def _delimited(lines: list[str]) -> list[Row]:
    for delimiter in ",\t;":
        with suppress(csv.Error):
            if rows := _under_header(list(csv.reader(lines, delimiter=delimiter))):
                return rows
    return []


def _bordered(lines: list[str]) -> list[Row]:
    """A table drawn by a database client. Its header's borders place the cells, since a cell may hold one."""
    drawn = {number for number, line in enumerate(lines) if line[0] in _BORDERS and re.search(r"\w", line)}
    if not drawn or len(drawn) < len(lines) - _TITLE_LINES:
        return []
    header, rule = lines[min(drawn)], next(number for number in count(min(drawn)) if number not in drawn)
    rows = [header, *(lines[number] for number in takewhile(drawn.__contains__, count(rule + 1)))]
    return _between_borders(header, rows)


def _between_borders(header: str, rows: list[str]) -> list[Row]:
    borders = [place for place, character in enumerate(header) if character in _BORDERS]
    if not all(row[place : place + 1] == header[place] for row in rows for place in borders):
        return []
    return _under_header([[row[start + 1 : end] for start, end in pairwise(borders)] for row in rows])


def _blocks(text: str) -> list[Row]:
    """A `name = value` or `name: value` to a line, and a blank line between records."""
    blocks = [[_FIELD.fullmatch(line) for line in block.splitlines()] for block in _GAP.split(text.strip())]
    if not all(map(all, blocks)):
        return []
    return [{field[1]: field[2].strip() for field in block if field} for block in blocks]


def _pairs(lines: list[str]) -> list[Row]:
    if any(_PAIR.sub("", line).strip() for line in lines):
        return []
    return [{name: value.strip('"') for name, value in _PAIR.findall(line)} for line in lines]


def _sizes(lines: list[str]) -> list[Row]:
    """A listing with no header, as from du, find or tar."""
    found = [match for line in lines if (match := _SIZE_AND_PATH.fullmatch(line))]
    rows = [{"path": _LISTED_TIME.sub("", match[2]), "size": match[1]} for match in found]
    are_paths = sum(" " not in row["path"] for row in rows) > len(lines) / 2
    return rows if are_paths and len(rows) == len(lines) else []


def _aligned(lines: list[str]) -> list[Row]:
    """Columns parted by spaces, of which only the last may hold any."""
    for start, header in enumerate(lines[:_TITLE_LINES]):
        width = len(header.split())
        rows = _under_header([line.strip().split(None, width - 1) for line in lines[start:]])
        # An empty cell would shift those after it. Up to a column that is all numbers, none has done so.
        names = header.split()[:-1]
        while rows and names and not all(row[names[-1]][0].isdigit() for row in rows):
            names.pop()
        if rows and names:
            return [{name: row[name] for name in names} for row in rows]
    return []


def _under_header(cells: list[list[str]]) -> list[Row]:
    header, *body = [[cell.strip() for cell in row] for row in cells] or [[]]
    if len(set(header)) < max(len(header), 2) or not all(map(_NAME.fullmatch, header)):
        return []
    if any(len(row) != len(header) for row in body):
        return []
    return [dict(zip(header, row, strict=True)) for row in body]
