"""Tables drawn with bars, as database shells, Markdown and terminal libraries draw them."""

from collections.abc import Sequence
from itertools import pairwise

from ...._runtime import deadline
from .grid import TITLE_LINES, Grid, continues_a_row, figure_columns, headed, is_rule, spread
from .places import as_displayed, as_written

_BOX_BARS = "│┃║┆"
_ROW_SHARE = 0.6
_HEADER_LINES = 4
"""A header may go on for so long above its rule, as with the columns' types."""


def parse(lines: Sequence[str], *, headless: bool = False) -> Grid | None:
    sample = [line for line in spread(lines, 30) if line and not is_rule(line)]
    text = "".join(sample)
    bars = _BOX_BARS if any(map(text.__contains__, _BOX_BARS)) else "|"
    if sum(map(text.count, bars)) < max(_ROW_SHARE * len(sample), 3):
        return None
    for start, line in enumerate(lines[:TITLE_LINES]):
        cutter = _Cutter(line, bars)
        rows = list(filter(None, map(cutter.cut, sample))) if len(cutter.header) > 1 else []
        if len(rows) >= _ROW_SHARE * len(sample) and not is_rule(line):
            rule = _rule_under(lines, start)
            grid = headed(
                cutter.header, start, rows, is_ruled=rule > start and not _is_ruled_throughout(lines)
            )
            if grid and (rule > start or not grid.guesses):
                return _read(lines, cutter, grid, rule + 1, rows)
            return _read(lines, cutter, Grid.of(None, len(cutter.header)), start, rows) if headless else None
    return None


def _rule_under(lines: Sequence[str], start: int) -> int:
    """Dashes in each cell are no rule if a true one, which runs through the bars, comes next."""
    rules = [at for at in range(start + 1, len(lines) - 2)[:_HEADER_LINES] if is_rule(lines[at])]
    return min(rules, key=lambda at: " " in lines[at].strip(), default=start)


class _Cutter:
    """Cuts a line into as many cells as the header has."""

    def __init__(self, header: str, bars: str) -> None:
        self._bar, self._other_bars = bars[0], bars[1:]
        header = self._with_one_bar(header)
        self._is_boxed = header.strip()[:1] == header.strip()[-1:] == self._bar
        self._places = [at for at, char in enumerate(as_displayed(header)) if char == self._bar]
        self.header = self._inner(header.split(self._bar))

    def cut(self, line: str) -> list[str] | None:
        line = self._with_one_bar(line)
        parts = line.split(self._bar)
        if len(parts) > len(self._places) + 1:
            # Some bars are inside cells. The true ones stand under the header's, or else are not escaped.
            parts = [part.replace("\n", "|") for part in line.replace("\\|", "\n").split(self._bar)]
            for spelled in (line, as_displayed(line)):
                if all(spelled[at : at + 1] == self._bar for at in self._places):
                    bounds = pairwise([-1, *self._places, len(spelled)])
                    parts = [as_written(spelled[left + 1 : right]) for left, right in bounds]
        return self._inner(parts) if len(parts) == len(self._places) + 1 and not is_rule(line) else None

    def _with_one_bar(self, line: str) -> str:
        for bar in self._other_bars:
            line = line.replace(bar, self._bar)
        return line

    def _inner(self, parts: list[str]) -> list[str]:
        return list(map(str.strip, parts[1:-1] if self._is_boxed else parts))


def _is_ruled_throughout(lines: Sequence[str]) -> bool:
    """Whether a rule stands between every two rows."""
    return sum(map(is_rule, lines[:100])) > max(4, len(lines[:100]) / 6)


def _read(lines: Sequence[str], cutter: _Cutter, grid: Grid, first: int, sample: list[list[str]]) -> Grid:
    figures, is_ruled = figure_columns(zip(*sample, strict=True)), _is_ruled_throughout(lines)
    above = None
    for index in range(first, len(lines)):
        deadline.check()
        cells = cutter.cut(lines[index])
        if cells and cells == grid.header:
            grid.claimed.append(index)
        elif (
            cells and above and grid.starts and ("" in cells if is_ruled else continues_a_row(cells, figures))
        ):
            grid.continue_row(index, cells)
        elif cells:
            grid.add(index, cells)
        above = cells
    return grid
