"""CSV, TSV and their kin."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, repeat
from operator import add
from typing import Literal

from ...._runtime import deadline
from .grid import TITLE_LINES, Grid, headed, is_rule, spread

_HEAD = 100
_DELIMITED_SHARE = 0.45
"""Under half, since a quoted cell may run over several lines."""
_BATCH = 500
"""Rows that are turned into columns at once. So few lists never wake the garbage collector."""
_MOST_SHARED = 20_000
"""Equal cells share one string, to spare memory. So many different ones are remembered for each column."""


def parse(lines: Sequence[str], *, headless: str = "") -> Grid | None:
    """A table with a header, or without one if its delimiter is among those in `headless`."""
    sample = list(filter(None, spread(lines, 30)))
    for delimiter in dict.fromkeys("\t;," + headless):
        if sum(delimiter in line for line in sample) >= max(_DELIMITED_SHARE * len(sample), 3):
            # A quote that is never closed is a character. As a quote it would swallow the rows below it.
            for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
                with suppress(csv.Error):
                    if grid := _read(lines, delimiter, quoting, headless=delimiter in headless):
                        return grid
                    break
    return None


def _read(lines: Sequence[str], delimiter: str, quoting: Literal[0, 3], *, headless: bool) -> Grid | None:
    def records(start: int) -> Iterator[list[str]]:
        ended = map(add, islice(lines, start, None), repeat("\n"))
        skip = delimiter != "\t"
        return csv.reader(ended, delimiter=delimiter, quoting=quoting, skipinitialspace=skip, strict=True)

    full = _of_usual_width(list(islice(records(0), _HEAD)))
    # A spreadsheet pads a title with empty cells, and an index may have no heading.
    named = [at for at, (_, cells) in enumerate(full) if 2 * cells[1:].count("") < len(cells)]
    if not named or full[named[0]][0].start > TITLE_LINES:
        return None
    span, header = full[named[0]]
    is_ruled = is_rule("".join(lines[span.stop : span.stop + 1]).replace(delimiter, ""))
    grid = headed(header, span.start, [cells for _, cells in full[named[0] + 1 :]], is_ruled=is_ruled)
    if grid and not (grid.guesses and span.start):  # below other text, a header must be plain to see
        grid.claimed.extend(span[1:])
        start = span.stop + is_ruled
    elif headless:
        grid, start = Grid.of(None, len(header)), full[0][0].start
    else:
        return None
    _fill(grid, records(start), start, str if _quotes_spaces(lines, delimiter) else str.strip)
    return grid


def _quotes_spaces(lines: Sequence[str], delimiter: str) -> bool:
    """Whether a quoted cell starts or ends with a space. Spaces in such a table are data, not padding."""
    quoted = delimiter.join(["", *(line for line in lines if '"' in line), ""])
    return f'{delimiter}" ' in quoted or f' "{delimiter}' in quoted


def _of_usual_width(head: Sequence[list[str]]) -> list[tuple[range, list[str]]]:
    """The records with the number of cells that most have, unless they are indented or labelled."""
    widths = Counter(map(len, filter(any, head)))
    [(width, count)] = widths.most_common(1) or [(0, 0)]
    if width < 2 or count < widths.total() / 2 or all(cells[0][-1:] in ("", ":") for cells in head if cells):
        return []
    return [(span, cells) for span, cells in _numbered(head, 0) if len(cells) == width and any(cells)]


def _fill(grid: Grid, records: Iterator[list[str]], start: int, trim: Callable[[str], str]) -> None:
    """Add the records, which begin at line `start`."""
    shared: list[dict[str, str]] = [{} for _ in grid.columns]
    index, opening = start, grid.header[0] if grid.header else ""
    while batch := list(islice(records, _BATCH)):
        deadline.check()
        end: int = start + records.line_num  # type: ignore[attr-defined]
        is_regular = end - index == len(batch) and set(map(len, batch)) == {len(shared)}
        columns = [list(map(trim, cells)) for cells in zip(*batch, strict=True)] if is_regular else []
        if is_regular and all(columns[0]) and opening not in columns[0]:  # no blank row or repeated header
            grid.starts.extend(range(index, end))
        else:
            columns = list(map(list, zip(*_rows(grid, batch, index, trim), strict=True)))
        for column, known, cells in zip(grid.columns, shared, columns, strict=False):
            column.extend(map(known.setdefault if len(known) < _MOST_SHARED else known.get, cells, cells))
        index = end


def _rows(grid: Grid, batch: list[list[str]], start: int, trim: Callable[[str], str]) -> Iterator[list[str]]:
    width = len(grid.columns)
    for (span, cells), as_read in zip(_numbered(batch, start), batch, strict=True):
        if cells == grid.header:
            grid.claimed.extend(span)
        elif any(cells) and len(cells) >= width and not any(cells[width:]):
            grid.starts.append(span[0])
            grid.claimed.extend(span[1:])
            yield list(map(trim, as_read[:width]))


def _numbered(records: Sequence[list[str]], index: int) -> Iterator[tuple[range, list[str]]]:
    """Each record with the lines that it takes."""
    for cells in records:
        span = range(index, index + 1 + "".join(cells).count("\n"))
        yield span, list(map(str.strip, cells))
        index = span.stop
