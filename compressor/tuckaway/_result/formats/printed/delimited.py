"""CSV, TSV and their kin."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from operator import add

from ...._runtime import deadline
from ...._text.source import Source
from ...records.shapes import Rows
from .tables import TITLE_LINES, Grid, header_evidence, is_rule, rows_shape

_HEAD = 200
_DELIMITED_SHARE = 0.45
"""Under half, since a quoted cell may run over several lines."""
_BATCH = 500
"""Rows that are turned into columns at once. So few lists never wake the garbage collector."""
_TRIAL_CELLS, _ALL_DIFFERENT = 20_000, 0.95
"""A column that has hardly repeated in this many cells is no longer searched for repeats."""
_QUOTED, _UNQUOTED = csv.QUOTE_MINIMAL, csv.QUOTE_NONE


def parse(source: Source, *, headless: str = "") -> Rows | None:
    """A table with a header, or without one if its delimiter is among those in `headless`."""
    sample = source.sample
    for delimiter in dict.fromkeys("\t;," + headless):
        if sum(delimiter in line for line in sample) < max(_DELIMITED_SHARE * len(sample), 3):
            continue
        # A quote that is never closed is a character. As a quote it would swallow the rows below it.
        for quoting in (_QUOTED, _UNQUOTED):
            try:
                grid = _read(source.plain.lines, delimiter, quoting, delimiter in headless)
            except csv.Error:
                continue
            if grid and (shape := rows_shape(source, grid)):
                return shape
            break
    return None


def _read(lines: list[str], delimiter: str, quoting: int, headless: bool) -> Grid | None:
    def records(start: int) -> Iterator[list[str]]:
        ended = map(add, islice(lines, start, None), repeat("\n"))
        return csv.reader(
            ended,
            delimiter=delimiter,
            quoting=quoting,  # type: ignore[arg-type]
            skipinitialspace=delimiter != "\t",
            strict=True,
        )

    head = [(index, cells) for index, cells in _numbered(list(islice(records(0), _HEAD)), 0) if any(cells)]
    width = Counter(len(cells) for _, cells in head).most_common(1)[0][0] if head else 0
    full = [(index, cells) for index, cells in head if len(cells) == width]
    # A spreadsheet pads a title row with empty cells.
    first = next(
        (
            at
            for at, (_, cells) in enumerate(full)
            if 2 * cells.count("") < width + (width == 2 and not cells[0])
        ),
        None,
    )
    if width < 2 or first is None or full[first][0] > TITLE_LINES:
        return None
    start, header = full[first]
    has_header = header_evidence(header, [cells for _, cells in full[first + 1 :]]) >= 0
    is_indentation = delimiter == "\t" and not any(cells[0] for _, cells in full)
    if is_indentation or not (has_header or headless):
        return None
    start = start if has_header else full[0][0]
    grid = Grid(header if has_header else None, [[] for _ in header], start=start * has_header)
    grid.stray = [index for index, _ in head if index < start]
    _fill(grid, records(start), start, lines)
    return grid


def _fill(grid: Grid, records: Iterator[list[str]], index: int, lines: list[str]) -> None:
    """Add the records, which start at line `index`. Equal cells share one string, to spare memory."""
    width, start = len(grid.columns), index
    known: dict[int, dict[str, str]] = {at: {} for at in range(width)}
    opening = grid.header[0] if grid.header else ""
    while batch := list(islice(records, _BATCH)):
        deadline.check()
        end: int = start + records.line_num  # type: ignore[attr-defined]
        is_regular = end - index == len(batch) and set(map(len, batch)) == {width}
        columns = list(map(_stripped, zip(*batch, strict=True))) if is_regular else []
        # A blank row, a rule or a repeated header shows in its first cell.
        if is_regular and all(columns[0]) and opening not in columns[0] and "--" not in "".join(columns[0]):
            grid.lines.extend(range(index, end))
        else:
            columns = list(zip(*_rows(grid, batch, index, lines), strict=True))
        for at, (column, cells) in enumerate(zip(grid.columns, columns, strict=False)):
            column.extend(map(known[at].setdefault, cells, cells) if at in known else cells)
            if len(known.get(at, ())) > max(_TRIAL_CELLS, _ALL_DIFFERENT * len(column)):
                del known[at]
        index = end


def _stripped(cells: Sequence[str]) -> Sequence[str]:
    text = "".join(cells)
    return cells if " " not in text and text.isprintable() else list(map(str.strip, cells))


def _rows(grid: Grid, batch: list[list[str]], start: int, lines: list[str]) -> Iterator[list[str]]:
    width = len(grid.columns)
    for index, cells in _numbered(batch, start):
        if not any(cells) or cells == grid.header or is_rule(lines[index].replace(",", "")):
            continue
        if len(cells) >= width and not any(cells[width:]):
            grid.lines.append(index)
            yield cells[:width]
        else:
            grid.stray.append(index)


def _numbered(records: Sequence[list[str]], index: int) -> Iterator[tuple[int, list[str]]]:
    for cells in records:
        yield index, list(map(str.strip, cells))
        index += 1 + "".join(cells).count("\n")
