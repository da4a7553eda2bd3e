"""Markup, as the lines that a person would read."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ..._runtime.cached import cached_property
from ..records.table import Table
from .line_shape import Block, Lines, sections
from .patterns import Pattern

TEXT_PATH = "text"
"""The `path` under which `retrieve` offers the readable text of a web page."""

_MANY_ROWS = 20
_MOST_TABLES = 50


class Rank(IntEnum):
    """What a view keeps first."""

    HEADING = 0
    CONTROL = 1
    LEAD = 2
    BODY = 3
    ROW = 4
    CHROME = 5


class Passage(NamedTuple):
    text: str
    rank: Rank
    origin: int | None = None
    """The index of its line in the original, if it has one of its own there."""
    targets: str = ""


class Grid(NamedTuple):
    """A table. Its rows are keyed by the index of the passage that shows each."""

    names: list[str]
    rows: dict[int, list[str]]
    header: int | None


@dataclass(eq=False)
class Page(Lines):
    passages: list[Passage]
    grids: list[Grid]
    listed: list[Table] = field(default_factory=list)
    """What SQL offers besides the page's own tables."""

    @cached_property
    def lines(self) -> list[str]:
        return [passage.text for passage in self.passages]

    def number(self, index: int) -> int:
        origin = self.passages[index].origin
        return (index if origin is None else origin) + 1

    def targets(self, index: int) -> str:
        return self.passages[index].targets

    @cached_property
    def layers(self) -> list[list[Block]]:
        headings = [at for at, passage in enumerate(self.passages) if passage.rank is Rank.HEADING]
        tables = sorted(Block(at, max(rows) + 1, [at]) for _, rows, at in self.grids if at is not None)
        return [sections(headings, len(self.lines)), tables]

    @cached_property
    def patterns(self) -> list[Pattern]:
        """The rows of each long table."""
        return [
            Pattern(list(grid.rows), likeness="in this table", columns=table.columns)
            for grid, table in zip(self.grids, self._of_grids, strict=False)
            if table.size > _MANY_ROWS
        ]

    @cached_property
    def tables(self) -> list[Table]:
        return [table for table in (*self.listed, *self._of_grids) if table.size]

    @cached_property
    def _of_grids(self) -> list[Table]:
        tables = []
        for number, (names, rows, _) in enumerate(self.grids[:_MOST_TABLES], 1):
            width = max(map(len, [names, *rows.values()]))
            names, *cells = (row + [""] * (width - len(row)) for row in (names, *rows.values()))
            tables.append(Table.from_text(f"table{number}", names, cells))
        return tables
