"""What every spelling of a table shares: telling a header from a row, and accounting for every line.

A parser only claims the lines that it reads as the header or as rows. Every other line that is more than
drawing is left over, and SQL quotes it with its answers. So a line that is wrongly left out is never silent.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from math import fsum, isclose
from typing import TypeVar

from ...._text.clip import clip
from ...._text.source import Source
from ...._text.wording import counted
from ...records.cells import cell_text
from ...records.column_type import is_missing
from ...records.shapes import Rows
from ...records.table import Table

T = TypeVar("T")

TITLE_LINES = 30
"""How far down a header may stand."""
RULE_MARKS = " \t|+:=~_-" + "".join(map(chr, range(0x2500, 0x2580)))
LABEL = re.compile(r"\s*[^\W\d]\S{0,30}(?: \S{1,20}){0,3}:(?:\s|$)")
"""How a message starts, or a line of a report."""

_STROKES = "-=─━═╌_~"
_CODE = re.compile(r'^[/"{`]|\|-|=|\.\.|/.*/')
_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST_NAMES = 0.8
_FEWEST_ROWS = 2
_LONGEST_HEADING, _WORDS_IN_A_HEADING = 60, 6
_TOTALS = frozenset(["total", "totals", "subtotal", "grand total", "sum", "average"])
_TOTAL_LABELS = {case(word) + end for word in _TOTALS for case in (str.title, str.upper) for end in ("", ":")}
_ELLIPSES = frozenset(["·", "...", "..", "…", "⋮"])


@dataclass
class Grid:
    """Cells by column. Lines are counted from 0."""

    header: Sequence[str] | None
    columns: list[list[str]]
    starts: "array[int]" = field(default_factory=lambda: array("q"))
    """The line on which each row starts."""
    claimed: "array[int]" = field(default_factory=lambda: array("q"))
    """The other lines that were read: the header, its repeats, and the rest of a row of several lines."""
    guesses: list[tuple[int, str]] = field(default_factory=list)
    """Lines that were read on a guess, each with the guess."""

    @classmethod
    def of(cls, header: Sequence[str] | None, width: int, claimed: Iterable[int] = ()) -> "Grid":
        return cls(header, [[] for _ in range(width)], claimed=array("q", claimed))

    def add(self, line: int, cells: Sequence[str], guess: str = "") -> None:
        self.starts.append(line)
        if guess:
            self.guesses.append((line, guess))
        for column, cell in zip(self.columns, cells, strict=True):
            column.append(cell)

    def continue_row(self, line: int, cells: Sequence[str]) -> None:
        self.claimed.append(line)
        self.guesses.append((line, "read as continuing the row above"))
        for column, more in zip(self.columns, cells, strict=True):
            column[-1] = f"{column[-1].removesuffix('+').rstrip()} {more}".strip() if more else column[-1]

    def row(self, at: int) -> list[str]:
        return [column[at] for column in self.columns]

    def leave_out(self, at: int) -> None:
        del self.starts[at]
        for column in self.columns:
            del column[at]


def spread(items: Sequence[T], size: int = 100) -> Sequence[T]:
    """From `size` to twice as many items. The step is odd, so that alternating kinds of line both show."""
    return items[:: len(items) // size | 1]


def is_rule(line: str, length: int = 2) -> bool:
    """Whether a line is only drawn. A row of blank cells or of lone dashes is not."""
    return not line.strip(RULE_MARKS) and any(stroke * length in line for stroke in _STROKES)


def is_gap(line: str) -> bool:
    """A blank line or a rule, perhaps with a record's number in it."""
    return not line.strip() or is_rule(line) or line.startswith(("*****", "-[ "))


def is_figure(cell: str) -> bool:
    return cell.lstrip("-+.$€£")[:1].isdigit()


def is_time(cell: str) -> bool:
    return ":" in cell and is_figure(cell)


def is_name(cell: str) -> bool:
    """Whether a cell could head a column."""
    is_code = cell.count("(") != cell.count(")") or _CODE.search(cell)
    is_long = len(cell) > _LONGEST_HEADING or len(cell.split()) > _WORDS_IN_A_HEADING
    return not (is_long or is_code or is_time(cell))


def are_figures(cells: Iterable[str]) -> bool:
    figures = [is_figure(cell) for cell in cells if not is_missing(cell)]
    return sum(figures) > 0.9 * len(figures)


def headed(header: Sequence[str], line: int, rows: Sequence[Sequence[str]], *, is_ruled: bool) -> Grid | None:
    """An empty grid under these headings, unless they are a row. If they might be, that is a guess."""
    evidence = header_evidence(header, rows)
    if evidence < (-1 if is_ruled else 0):
        return None
    grid = Grid.of(header, len(header), [line])
    if not is_ruled and evidence < (1 if figure_columns(zip(*rows, strict=True)) else 2):
        grid.guesses.append((line, "taken for the header, though it may be a row"))
    return grid


def header_evidence(cells: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """How many of these cells are unlike the column below them, less twice those that are at home in it."""
    if sum(map(is_name, cells)) < _MOST_NAMES * len(cells) or not any(map(str.isalpha, "".join(cells))):
        return -1
    return sum(map(_evidence, cells, zip(*(row for row in rows if row != cells), strict=True)))


def _evidence(cell: str, column: Sequence[str]) -> int:
    values = set(column) - {""}
    if not cell or _YEAR.fullmatch(cell):  # a year may head a column or stand in one
        return 0
    if cell in values or (is_figure(cell) and (not values or are_figures(values))):
        return -2
    return bool(values) and (len(values) <= len(column) / 8 or _style(cell) not in map(_style, values))


def _style(cell: str) -> tuple[bool, ...]:
    return is_figure(cell), cell.isupper(), cell.islower(), any(map(str.isdigit, cell)), "/" in cell


def continues_a_row(cells: Sequence[str], figures: Sequence[int]) -> bool:
    """Whether a line holds only the rest of some text. `figures` are the columns that hold figures."""
    is_sparse = not cells[0] and (2 * cells.count("") >= len(cells) or len(figures) > 1)
    return is_sparse and any(cells) and not any(cells[at] for at in figures)


def figure_columns(columns: Iterable[Sequence[str]]) -> list[int]:
    return [at for at, cells in enumerate(columns) if are_figures(spread(cells, 20)[1:])]


def trim(grid: Grid) -> Grid | None:
    """Leave out what fits the columns but is no record: units, an ellipsis, a total."""
    if len(grid.starts) < _FEWEST_ROWS:
        return None
    figures = figure_columns(grid.columns)
    if _is_units(grid.row(0), figures):
        grid.leave_out(0)
    dotted = compress(range(len(grid.starts)), map(_ELLIPSES.__contains__, grid.columns[-1]))
    for at in reversed(list(dotted)):
        if _ELLIPSES.issuperset(filter(None, grid.row(at))):
            grid.leave_out(at)
    if figures and grid.starts and _ends_in_total(grid, figures):
        grid.leave_out(-1)
    return grid if len(grid.starts) >= _FEWEST_ROWS else None


def _is_units(cells: Sequence[str], figures: Sequence[int]) -> bool:
    """Whether a first row has words where the others have figures, as a row of units or of types does."""
    words = [cells[at] for at in figures if not is_missing(cells[at])]
    return bool(words) and not any(map(is_figure, words)) and (len(words) > 1 or not cells[0])


def _ends_in_total(grid: Grid, figures: Sequence[int]) -> bool:
    if any(c[-1].strip("():*= ").lower() in _TOTALS and c[-1] not in c[-50:-1] for c in grid.columns):
        return True
    return sum(_ends_in_sum(grid.columns[at]) for at in figures) > ("" not in grid.row(-1))


def _ends_in_sum(column: Sequence[str]) -> bool:
    try:
        some = [value for value in map(float, filter(None, spread(column[:-1]))) if value]
        is_largest = len(some) > 4 and float(column[-1]) > max(some)  # which spares most columns the sum
        return is_largest and isclose(fsum(map(float, filter(None, column))), 2 * float(column[-1]))
    except (ValueError, OverflowError):
        return False


def leftovers(lines: Sequence[str], grid: Grid) -> list[int]:
    """The lines that the grid has not read, other than blank lines and rules."""
    is_unread = bytearray(b"\1") * len(lines)
    for index in chain(grid.claimed, grid.starts):
        is_unread[index] = False
    among_rows = range(grid.starts[0], grid.starts[-1])

    def is_drawing(index: int) -> bool:
        if index in among_rows:  # where a few dashes or commas may be a record with nothing in it
            return not lines[index].strip() or is_rule(lines[index], length=4)
        return not lines[index].strip(RULE_MARKS + ",;")

    return [index for index in compress(range(len(lines)), is_unread) if not is_drawing(index)]


def rows_shape(source: Source, grid: Grid) -> Rows:
    lines = source.plain.lines
    guesses = grid.guesses + [(line, "with one cell counted as a row") for line in _lone_cells(grid)]
    for column in grid.columns[:2]:
        totals = compress(grid.starts, map(_TOTAL_LABELS.__contains__, column))
        guesses += [(line, "labelled as a total counted as a row") for line in totals]
    firsts, caveats = {guess: line for line, guess in reversed(guesses)}, []
    for guess, count in Counter(guess for _, guess in guesses).items():
        example = f"line {firsts[guess] + 1}: {quote(lines[firsts[guess]])}"
        caveats.append(f"Warning: {counted(count, 'line')} {guess} ({example}).")
    header = [" ".join(name.split()).removeprefix("# ") for name in grid.header or ()]
    header = header or [f"c{n}" for n in range(1, len(grid.columns) + 1)]
    table = Table.from_columns("items", header, grid.columns, grid.starts)
    return Rows("table", source, table, stray_lines=leftovers(lines, grid), caveats=caveats)


def quote(line: str) -> str:
    return cell_text(clip(" ".join(line.split()), _LONGEST_HEADING))


def _lone_cells(grid: Grid) -> list[int]:
    """The rows that have just one cell of several, as a heading or the rest of a long cell has."""
    others = len(grid.columns) - 1
    if others < 2 or sum(map(all, grid.columns)) > 1:
        return []
    return [
        line for line, *cells in zip(grid.starts, *grid.columns, strict=True) if cells.count("") == others
    ]
