"""CSV, TSV, and tables drawn with bars, as psql, MySQL and Markdown draw them."""

import csv
import re
from collections import Counter

from ..._text.source import Source
from ..shapes.records import Rows
from .numbers import respell
from .tables import is_header, rows_shape

_RULE = re.compile(r"[\s|+:=─│┼├┤┌┐└┘┬┴-]*$")
_TOTAL = re.compile(r"(?i)(?:grand )?totals?:?")
_TITLE_ROWS = 8


def parse(source: Source) -> Rows | None:
    sample = source.sample
    for delimiter in "\t|│;,":
        if sum(delimiter in line for line in sample) >= max(0.45 * len(sample), 3) and (
            shape := _read(source, delimiter)
        ):
            return shape
    return None


def _read(source: Source, delimiter: str) -> Rows | None:
    lines = source.plain.lines
    head = _records(lines[:200], delimiter)
    width = Counter(len(cells) for _, cells in head).most_common(1)[0][0] if head else 0
    start = next(
        (at for at, (_, cells) in enumerate(head[:_TITLE_ROWS]) if len(cells) == width and _titled(cells)),
        None,
    )
    if width < 2 or start is None or not is_header(head[start][1]):
        return None
    records = _records(lines, delimiter) if len(lines) > 200 else head
    if not records:
        return None
    rows = {index: cells for index, cells in records[start + 1 :] if len(cells) == width}
    stray = [index for at, (index, cells) in enumerate(records) if at < start or len(cells) != width]
    if rows and _TOTAL.fullmatch(rows[max(rows)][0]):  # as a row, it would be every column's maximum
        stray.append(rows.popitem()[0])
    remarks = respell(head[start][1], list(rows.values()))
    if shape := rows_shape(source, head[start][1], rows, stray):
        shape.remarks = remarks
    return shape


def _titled(cells: list[str]) -> bool:
    """A spreadsheet pads a title row with empty cells."""
    return sum(map(bool, cells)) * 2 > len(cells)


def _records(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Each record that is not empty, with the index of its first line."""
    if delimiter in "|│":
        drawn = ((index, line.strip()) for index, line in enumerate(lines) if not _RULE.match(line))
        boxed = (
            (index, line[1:-1] if line[0] == line[-1] == delimiter else lines[index]) for index, line in drawn
        )
        return [(index, [cell.strip() for cell in line.split(delimiter)]) for index, line in boxed]
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )
    records, index = [], 0
    try:
        for cells in reader:
            if any(cells):
                records.append((index, list(map(str.strip, cells))))
            index = reader.line_num
    except csv.Error:
        return []
    return records
