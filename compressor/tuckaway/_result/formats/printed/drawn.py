"""Tables drawn with bars, as database shells, Markdown and terminal libraries draw them."""

from collections import Counter
from itertools import pairwise

from ...._runtime import deadline
from ...._text.source import Source
from ...records.shapes import Rows
from .layout import as_displayed, as_written
from .tables import (
    SAMPLE,
    TITLE_LINES,
    Grid,
    header_evidence,
    is_name,
    is_rule,
    join_wrapped,
    rows_shape,
    spread,
)

_OTHER_BARS = "│┃║┆"
_BARRED_SHARE = 0.6
_ROW_SHARE = 0.4
"""Under half, since every other line may be a rule."""


def parse(source: Source, *, headless: bool = False) -> Rows | None:
    sample = [line for line in source.sample if not is_rule(line)]
    text = "".join(sample)
    bars = _OTHER_BARS if any(bar in text for bar in _OTHER_BARS) else "|"
    if sum(any(map(line.__contains__, bars)) for line in sample) < max(_BARRED_SHARE * len(sample), 3):
        return None
    lines = source.plain.lines
    if bars != "|":  # a heavy bar in the header is a light one in the rows
        lines = [line.replace("┃", "│").replace("║", "│").replace("┆", "│") for line in lines]
    bar = bars[0]
    for start, line in enumerate(lines[:TITLE_LINES]):
        if bar in line and not is_rule(line):
            cutter = _Cutter(line, bar)
            rows = [cells for other in spread(lines[start + 1 :]) if (cells := cutter.cut(other))]
            if len(cutter.header) > 1 and len(rows) >= _ROW_SHARE * len(spread(lines[start + 1 :])):
                ruled = any(map(is_rule, lines[start + 1 : start + 4])) and all(map(is_name, cutter.header))
                evidence = header_evidence(cutter.header, rows)
                if evidence >= 0 or (ruled and not _is_grid(lines)):
                    return _read(source, lines, cutter, start, has_header=True)
                return _read(source, lines, cutter, start, has_header=False) if headless else None
    return None


class _Cutter:
    """Cuts a line into as many cells as the header has."""

    def __init__(self, header: str, bar: str) -> None:
        self._bar = bar
        self._boxed = header.strip()[0] == header.strip()[-1] == bar
        self._places = [at for at, char in enumerate(as_displayed(header)) if char == bar]
        self.header = self._inner(header.split(bar))

    def cut(self, line: str) -> list[str] | None:
        if is_rule(line) or line.count(self._bar) < len(self._places):
            return None
        if line.count(self._bar) == len(self._places):
            return self._inner(line.split(self._bar))
        # Some bars are inside cells. The true ones stand under the header's, or else are not escaped.
        for spelled in (as_displayed(line), line):
            if all(spelled[at : at + 1] == self._bar for at in self._places):
                bounds = pairwise([-1, *self._places, len(spelled)])
                return self._inner([as_written(spelled[left + 1 : right]) for left, right in bounds])
        # Where bars have no padding, a padded one is text.
        for text, meaning in (("\\|", "|"), (" | ", " | ")):
            parts = line.replace(text, "\n").split(self._bar)
            if len(parts) == len(self._places) + 1 and (text != " | " or not self._boxed):
                return self._inner([part.replace("\n", meaning) for part in parts])
        return None

    def _inner(self, parts: list[str]) -> list[str]:
        return list(map(str.strip, parts[1:-1] if self._boxed else parts))


def _is_grid(lines: list[str]) -> bool:
    """Whether a rule stands between every two rows."""
    rules = Counter(map(is_rule, lines[:SAMPLE]))
    return rules[True] > max(4, rules[False] / 3)


def _read(source: Source, lines: list[str], cutter: _Cutter, start: int, *, has_header: bool) -> Rows | None:
    # What stands between the header and the rule below it, such as types, is part of the header.
    rules = [at for at in range(start + 1, min(start + 4, len(lines) - 2)) if is_rule(lines[at])]
    # Dashes in each cell are no rule if a true one, which runs through the bars, comes next.
    rule = min(rules, key=lambda at: " " in lines[at].strip(), default=start)
    first = rule + 1 if has_header else start
    rows: dict[int, list[str]] = {}
    stray = [at for at in range(first) if (at != start and lines[at].strip() and not is_rule(lines[at]))]
    is_grid, above = _is_grid(lines), None
    for index in range(first, len(lines)):
        deadline.check()
        cells = cutter.cut(lines[index])
        if cells is None:
            above = None
            if lines[index].strip() and not is_rule(lines[index]):
                stray.append(index)
        elif is_grid and above and "" in cells:
            above[:] = [f"{cell} {more}".strip() for cell, more in zip(above, cells, strict=True)]
        elif cells != cutter.header or not has_header:
            rows[index] = above = cells
    caveats = join_wrapped(rows)
    return rows_shape(source, Grid.of(cutter.header if has_header else None, rows, stray, start), caveats)
