"""Markup, as the lines that a person would read."""

from dataclasses import dataclass
from enum import IntEnum

from ..._runtime.cached import cached_property
from ..records.table import Table
from ..shape import Shape

TEXT_PATH = "text"
"""The `path` under which `retrieve` offers the readable text of a web page."""


class Rank(IntEnum):
    """What a view keeps first."""

    HEADING = 0
    CONTROL = 1
    LEAD = 2
    BODY = 3
    CHROME = 4


@dataclass(eq=False)
class Page(Shape):
    lines: list[str]
    ranks: list[Rank]
    found: list[Table]
    origins: list[int] | None = None
    """The original's line index for each line. None where they have no lines of their own there."""

    @cached_property
    def tables(self) -> list[Table]:
        return self.found
