"""The spellings of a table, in the order in which they are tried, and text that holds several tables."""

import re
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, starmap

from ...._text.source import Source
from ...records.shapes import Rows
from ...records.table import unique_name
from . import aligned, blocks, delimited, drawn
from .grid import (
    LABEL,
    RULE_MARKS,
    TITLE_LINES,
    Grid,
    figure_columns,
    is_figure,
    is_rule,
    is_time,
    leftovers,
    rows_shape,
    trim,
)

Parser = Callable[[Sequence[str]], Grid | None]

_HEADED: list[Parser] = [drawn.parse, delimited.parse, aligned.parse, blocks.parse_pairs]
_REGULAR: list[Parser] = [
    blocks.parse,
    partial(drawn.parse, headless=True),
    aligned.parse_headless,
    partial(delimited.parse, headless="\t"),
]
_NO_ROW = re.compile(r"""\s*(?:#|//|\d+:\s|/?\*|["'({\[<]|[│|`├└+\\][-─ ]{2})|.*[;,{(\\]$""")
"""Lines of source, perhaps numbered, and the branches of a tree."""
_NO_ROW_SHARE = 0.2
_FEWEST_UNNAMED_ROWS = 10
_FOOTER_LINES = 12
_MOST_SECTIONS = 30


def parse(source: Source) -> Rows | None:
    """A table that names its columns, which is strong evidence."""
    lines = source.plain.lines
    top = next((index for index, line in enumerate(lines) if line.strip()), 0)
    starts = _later_tables(lines, top)
    grid = (_joined(lines, [top, *starts]) if starts else None) or _grid(lines, _HEADED)
    return rows_shape(source, grid) if grid else None


def parse_loose(source: Source) -> Rows | None:
    """A table that only its regularity shows. Logs, builds and YAML are regular too, and are tried first."""
    if source.is_numbered or source.share(_NO_ROW) > _NO_ROW_SHARE:
        return None
    # Lines that each have a label of their own are a report.
    grid = _grid(
        source.plain.lines, _REGULAR if source.plain.share(LABEL) < _NO_ROW_SHARE else [blocks.parse]
    )
    # Any text can be cut into a first word and the rest.
    is_table = grid and (grid.header or len(grid.columns) > 2 or figure_columns(grid.columns))
    return rows_shape(source, grid) if grid and is_table else None


def parse_any(source: Source) -> Rows | None:
    """Whatever rows a text can be read as, for a query that takes it for a table."""
    lines = source.plain.lines
    if shape := parse(source):
        return shape
    grid = _grid(lines, [partial(blocks.parse_pairs, logs=True), *_REGULAR])
    if not grid:
        parsers: list[Parser] = [
            partial(delimited.parse, headless=";,"),
            partial(aligned.parse_headless, padded=False),
        ]
        readings = (_grid(lines, [parser]) for parser in parsers)
        grid = max(filter(None, readings), key=lambda grid: len(grid.columns), default=None)
    if not grid and not any(is_time(line.strip().partition(" ")[0]) for line in source.sample):
        grid = _grid(lines, [partial(delimited.parse, headless=":")])
    return rows_shape(source, grid) if grid else None


def _grid(lines: Sequence[str], parsers: Sequence[Parser], span: range | None = None) -> Grid | None:
    """The first reading of the lines in `span` that leaves few of them over."""
    # Blank lines at the top stand for a frame that was taken off, and are no title.
    span = span or range(next((index for index, line in enumerate(lines) if line), 0), len(lines))
    own = lines[span.start : span.stop] if len(span) < len(lines) else lines
    for parser in parsers if own else ():
        if (grid := parser(own)) and trim(grid) and _is_table(own, grid):
            if span.start:
                grid.starts = array("q", map(span.start.__add__, grid.starts))
                grid.claimed = array("q", map(span.start.__add__, grid.claimed))
                grid.guesses = [(span.start + line, guess) for line, guess in grid.guesses]
            return grid
    return None


def _is_table(lines: Sequence[str], grid: Grid) -> bool:
    size, left = len(grid.starts), leftovers(lines, grid)
    titles = sum(index < grid.starts[0] for index in left)
    if sum(map(any, grid.columns)) < 2:
        return False
    if grid.header:
        has_few_titles = titles <= max(min(2 * size, _FOOTER_LINES), size // 2)
        return has_few_titles and len(left) - titles <= min(_FOOTER_LINES, size // 2) + size // 10
    gaps = grid.starts[-1] - grid.starts[0] + 1 - size
    return size >= _FEWEST_UNNAMED_ROWS and max(len(left), gaps) <= min(4, size // 5) + size // 100


def _later_tables(lines: Sequence[str], top: int) -> list[int]:
    """The lines above the headers that follow the first and differ from it."""

    def is_header(at: int) -> bool:
        words = lines[at].split()
        are_names = len(words) > 2 and not any(map(is_figure, words))
        return are_names and aligned.could_head(lines[at], lines[at + 1])

    first = next(filter(is_header, range(top, len(lines) - 1)[:TITLE_LINES]), None)
    if first is None:
        return []
    opening = lines[first].split()[0] + " "
    later = range(first + 3, len(lines) - 1)  # below the first header's own rule and units
    likely = [at for at in later if lines[at].startswith(opening) or not lines[at - 1].strip(RULE_MARKS)]
    headers = [
        at
        for at in likely[: 10 * _MOST_SECTIONS]
        if "  " not in lines[at - 1].strip()
        and (lines[at].startswith(opening) or lines[at].isupper() or is_rule(lines[at + 1]))
        and is_header(at)
    ]
    differ = any(lines[at] != lines[first] for at in headers)
    return [at - 1 for at in headers] if differ and len(headers) <= _MOST_SECTIONS else []


def _joined(lines: Sequence[str], starts: list[int]) -> Grid | None:
    """The largest table, with those that list the same kind of thing, as the parts of `netstat` do."""
    spans = starmap(range, pairwise([*starts, len(lines)]))
    grids = [grid for span in spans if (grid := _grid(lines, _HEADED, span))]
    largest = max(grids, key=lambda grid: len(grid.starts), default=None)
    whole, columns = Grid(None, []), dict[str, list[str]]()
    for part in (grid for grid in grids if largest and _are_alike(grid, largest)):
        if whole.starts:
            whole.guesses.append((part.starts[0], "starting a further table, whose rows are included"))
        taken: dict[str, int] = {}
        for name, cells in zip(part.header or (), part.columns, strict=True):
            columns.setdefault(unique_name(name, taken), [""] * len(whole.starts)).extend(cells)
        whole.starts += part.starts
        whole.claimed += part.claimed
        whole.guesses += part.guesses
        for cells in columns.values():
            cells += [""] * (len(whole.starts) - len(cells))
    whole.header, whole.columns = list(columns), list(columns.values())
    return whole if 2 * len(whole.starts) >= len(lines) - starts[0] else None


def _are_alike(one: Grid, other: Grid) -> bool:
    """Whether they have the same columns, or name their rows under the same first heading."""
    is_named = not is_figure(one.columns[0][0])
    return one.header == other.header or (is_named and (one.header or "")[:1] == (other.header or "")[:1])
