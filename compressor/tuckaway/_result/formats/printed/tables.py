"""What every spelling of a table shares: telling rows of data from headers, units, totals and titles.

A wrong count is worse than no table. So a line is left out silently only where its place or its arithmetic
shows that it is no row. SQL names every other line that was left out.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from math import fsum, isclose
from typing import TypeVar

from ...._text.source import Source
from ...._text.wording import counted
from ...records.shapes import Rows
from ...records.table import NO_NUMBER, Table

T = TypeVar("T")

RULE_MARKS = " \t|+:=~_-" + "".join(map(chr, range(0x2500, 0x2580)))
SAMPLE = 200
LONGEST_FOOTER = 12
TITLE_LINES = 30
"""How far down a header may stand."""

_FEWEST_ROWS = 3
_FEWEST_UNNAMED_ROWS = 10
_FEW_REMARKS = 4
_LONGEST_HEADING, _WORDS_IN_A_HEADING = 60, 6
_TOTALS = frozenset(["total", "totals", "subtotal", "grand total", "sum", "average"])
_TOTAL_LABELS = {case(word) + end for word in _TOTALS for case in (str.title, str.upper) for end in ("", ":")}
_LABEL_COLUMNS = 2
_LONGEST_LABEL = 20
_MOST_DIGITS = 20
_ELLIPSES = frozenset(["·", "...", "..", "…", "⋮"])
_STATED_COUNT = re.compile(r"(?<![\w.:-])(\d[\d,]*) ([a-z]{2,}s)\b")


@dataclass
class Grid:
    """Cells by column, and the index of the line on which each row starts."""

    header: Sequence[str] | None
    columns: list[list[str]]
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    stray: list[int] = field(default_factory=list)
    """Lines that are neither rows, rules nor the header."""
    start: int = 0
    """The header's line."""

    @classmethod
    def of(
        cls, header: Sequence[str] | None, rows: dict[int, list[str]], stray: list[int], start: int
    ) -> "Grid":
        return cls(header, list(map(list, zip(*rows.values(), strict=True))), array("q", rows), stray, start)

    def row(self, at: int) -> list[str]:
        return [column[at] for column in self.columns]

    def leave_out(self, at: int) -> int:
        for column in self.columns:
            del column[at]
        self.stray.append(self.lines.pop(at))
        return self.stray[-1]


def spread(items: Sequence[T], size: int = SAMPLE) -> Sequence[T]:
    """Some of the items, from all over. The step is odd, so that alternating kinds of line both show."""
    return items[:: len(items) // size | 1]


def is_rule(line: str) -> bool:
    """Whether a line is only drawn. A row of blank cells or of lone dashes is not."""
    return not line.strip(RULE_MARKS) and any(mark * 2 in line for mark in "-=─━═╌_~")


def is_figure(cell: str) -> bool:
    return cell.lstrip("-+.$€£")[:1].isdigit()


def is_time(cell: str) -> bool:
    return is_figure(cell) and ":" in cell


def is_name(cell: str) -> bool:
    """Whether a cell could head a column."""
    words = len(cell.split())
    is_sentence = words > _WORDS_IN_A_HEADING or (words > 2 and cell.endswith((".", ";", ",")))
    is_code = cell.count("(") != cell.count(")") or "://" in cell or cell.startswith(("/", "./", '"', "{"))
    return len(cell) <= _LONGEST_HEADING and not (is_sentence or is_code or is_time(cell))


def header_evidence(cells: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """How many of these cells are unlike the column below them, less how many would be at home in it."""
    if not all(map(is_name, cells)) or not any(char.isalpha() for char in "".join(cells)):
        return -1
    evidence = 0
    others = [row for row in rows if row != cells]
    for cell, column in zip(cells, zip(*others, strict=True), strict=False):
        values = list(filter(None, column))
        if not cell or (len(cell) == 4 and cell[:2] in ("19", "20") and cell.isdigit()):
            continue  # a year may head a column or stand in one
        if cell in values or (is_figure(cell) and (not values or _are_figures(values))):
            evidence -= 2
        elif values and (_style(cell) not in set(map(_style, values)) or len(set(values)) <= len(values) / 8):
            evidence += 1
    return evidence


def _style(cell: str) -> tuple[bool, ...]:
    return is_figure(cell), cell.isupper(), cell.islower(), _has_digit(cell), "/" in cell


def _are_figures(cells: Iterable[str]) -> bool:
    figures = Counter(is_figure(cell) for cell in cells if cell and cell.lower() not in NO_NUMBER)
    return figures[True] > 9 * figures[False]


def join_wrapped(rows: dict[int, list[str]]) -> list[str]:
    """Join to the row above it each line that only continues text. Returns what a reader must be told."""
    unlabelled = [index for index, cells in rows.items() if not cells[0]]
    if not unlabelled:
        return []
    figures = [
        at for at, cells in enumerate(zip(*spread(list(rows.values())), strict=True)) if _are_figures(cells)
    ]
    joined, above = 0, None
    for index, cells in list(rows.items()):
        sparse = 2 * cells.count("") >= len(cells) or len(figures) > 1
        if (
            above
            and above[0]
            and not cells[0]
            and sparse
            and any(cells)
            and not any(cells[at] for at in figures)
        ):
            above[:] = map(_continued, above, rows.pop(index))
            joined += 1
        else:
            above = cells
    return [f"{joined:,} lines were read as continuing the row above them."] if joined else []


def _continued(cell: str, more: str) -> str:
    return f"{cell.removesuffix(' +').rstrip()} {more}".strip() if more else cell


def rows_shape(source: Source, grid: Grid, caveats: Sequence[str] = ()) -> Rows | None:
    """The table in a grid, unless too many lines are not rows."""
    size, frame = len(grid.lines), set[int]()
    if size < (_FEWEST_ROWS if grid.header else _FEWEST_UNNAMED_ROWS):
        return None
    if _has_many_strays(source.plain.lines, grid):
        return None
    figures = [at for at, column in enumerate(grid.columns) if _are_figures(spread(column[1:]))]
    if _is_units(grid.row(0), figures):
        grid.leave_out(0)
    for at in reversed(list(compress(range(size), map(_ELLIPSES.__contains__, grid.columns[-1])))):
        if _ELLIPSES.issuperset(filter(None, grid.row(at))):
            grid.leave_out(at)
    if len(grid.lines) < _FEWEST_ROWS - 1:
        return None
    if _counts_the_rest(source.plain.lines, grid.lines):
        grid.leave_out(-1)
    header = [" ".join(name.split()).removeprefix("# ") for name in grid.header or ()]
    header = header or [f"c{n}" for n in range(1, len(grid.columns) + 1)]
    sums = sum(_ends_in_sum(grid.columns[at]) for at in figures)
    named = any(
        cell.strip("():*= ").lower() in _TOTALS and cell not in column[-50:-1]
        for cell, column in zip(grid.row(-1), grid.columns, strict=True)
    )
    has_blanks = "" in grid.row(-1)
    if (named and figures) or sums > 1 or (sums and has_blanks):
        total = grid.leave_out(-1)
        frame = {total} if sums or has_blanks else set()
    frame |= _frame(source.plain.lines, grid)
    subtotals = figures and (_subtotals(grid) or _twice_the_total(source.plain.lines, grid, figures))
    caveats = [*caveats, *(subtotals or ()), *_lone_cells(grid)]
    table = Table.from_columns("items", header, grid.columns, grid.lines)
    return Rows(
        "table",
        source,
        table,
        stray_lines=sorted(grid.stray),
        frame=frame,
        caveats=caveats,
    )


def _has_many_strays(lines: list[str], grid: Grid) -> bool:
    size = len(grid.lines)
    if not grid.header and len(grid.stray) > _FEW_REMARKS + size / 100:
        return True
    titles = sum(index <= grid.start for index in grid.stray)
    among_rows = sum(index > grid.start and not _names_a_total(lines[index]) for index in grid.stray)
    return titles > 2 * size or among_rows > min(LONGEST_FOOTER, size // 2) + size // 10


def _is_units(cells: Sequence[str], figures: Sequence[int]) -> bool:
    """Whether a first row has words where the others have figures, as a row of units or of types does."""
    words = [at for at in figures if cells[at] and cells[at].lower() not in NO_NUMBER]
    labels = [
        cell for at, cell in enumerate(cells) if at not in figures and cell.strip("-") and cell[0] not in "(["
    ]
    return bool(words) and not any(is_figure(cells[at]) for at in words) and (len(words) > 1 or not labels)


def _subtotals(grid: Grid) -> list[str]:
    """A warning if some rows are labelled as totals. They stay, since a label may also be a plain value."""
    for column in grid.columns[:_LABEL_COLUMNS]:
        if labels := _TOTAL_LABELS.intersection(column):
            rows = counted(column.count(label := min(labels)), "row")
            return [f"Warning: {label!r} labels {rows}. If that sums up other rows, filter it out."]
    return []


def _twice_the_total(lines: list[str], grid: Grid, figures: Sequence[int]) -> list[str]:
    """A warning if a column adds up to twice the table's own total, as with unlabelled subtotals."""
    totals = (lines[index].split() for index in grid.stray if _names_a_total(lines[index]))
    stated = {
        int(word) for words in totals for word in words if word.isdecimal() and len(word) < _MOST_DIGITS
    }
    for cells in (grid.columns[at] for at in figures if stated):
        added = sum(int(cell) for cell in cells if cell.isdecimal() and len(cell) < _MOST_DIGITS)
        if added and added / 2 in stated and added not in stated:
            return [
                "Warning: the rows add up to twice the printed total, so some are subtotals. Filter them out."
            ]
    return []


def _lone_cells(grid: Grid) -> list[str]:
    """A warning if rows have just one cell, as a heading or the rest of a long cell has."""
    others = len(grid.columns) - 1
    full = (column for column in grid.columns if all(column))
    if others < 2 or len(list(islice(full, 2))) == 2:
        return []
    lone = [line for line, *cells in zip(grid.lines, *grid.columns, strict=True) if cells.count("") == others]
    if not lone:
        return []
    return [
        f"Warning: {counted(len(lone), 'row')} with one cell, as on line {lone[0] + 1}, may be no record."
    ]


def _counts_the_rest(lines: list[str], rows: Sequence[int]) -> bool:
    """Whether the last row is a remark such as `12 files`, which happens to fit the columns."""
    nouns = [noun for count, noun in _stated_counts(lines[rows[-1]]) if count == len(rows) - 1]
    return any(all(noun not in lines[index] for index in spread(rows[:-1])) for noun in nouns)


def _stated_counts(line: str) -> list[tuple[int, str]]:
    return [(int(count.replace(",", "")), noun) for count, noun in _STATED_COUNT.findall(line[:200])]


def _ends_in_sum(column: list[str]) -> bool:
    try:
        last = float(column[-1])
        # Most last rows are not even the largest, which spares adding up the column.
        some = [value for value in map(float, filter(None, spread(column[:-1]))) if value]
        return (
            len(some) > 4 and last > max(some) and isclose(fsum(map(float, filter(None, column))), 2 * last)
        )
    except (ValueError, OverflowError):
        return False


def _frame(lines: list[str], grid: Grid) -> set[int]:
    """The stray lines that are surely titles, totals or footers."""
    first, last = grid.lines[0], grid.lines[-1]
    ruled = [index for index in range(grid.start, first) if not lines[index].strip(RULE_MARKS)]
    titles = [index for index in grid.stray if index < max([grid.start, *ruled])]
    if _are_tabular(lines[index] for index in titles):
        titles = []
    elif not grid.header and all(_has_digit(lines[index]) for index in spread(grid.lines)):
        titles += [index for index in grid.stray if index < first and not _has_digit(lines[index])]
    totals = [index for index in grid.stray if not first < index < last and _names_a_total(lines[index])]
    footer = [index for index in grid.stray if index > last]
    counts = [stated for index in footer for stated in _stated_counts(lines[index])]
    if any(count == len(grid.lines) for count, _ in counts):
        is_footer = True
    elif any(noun in ("rows", "records") for _, noun in counts):  # the program left some out
        is_footer = False
    else:
        is_set_off = bool(footer) and not lines[min(footer) - 1].strip(RULE_MARKS)
        is_footer = is_set_off and not _are_tabular(lines[index] for index in footer)
    return {*titles, *totals, *(footer if is_footer and len(footer) <= LONGEST_FOOTER else ())}


def _are_tabular(lines: Iterable[str]) -> bool:
    """Whether some of these lines are padded as rows are, and so may be a table of their own."""
    return sum("  " in line.strip() and not (has_label(line) or " = " in line) for line in lines) > 1


def has_label(line: str) -> bool:
    """Whether a line starts as a message or a summary does: `warning: …` or `KiB Mem : …`."""
    label, colon, _ = line[:_LONGEST_LABEL].strip().partition(": ")
    return bool(colon) and "  " not in label


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _names_a_total(line: str) -> bool:
    """Whether a line is labelled `Total:` or the like, or has no other word."""
    words = " ".join(word for word in line.lower().split() if not is_figure(word))
    return words.partition(":")[0] in _TOTALS
