"""Data with fields: JSON, YAML, XML and tables of every spelling."""

from dataclasses import dataclass, field

from ..._runtime.cached import cached_property
from ..._text.values import Json
from ..shape import Shape
from .flatten import flatten
from .table import Table


@dataclass(eq=False)
class Records(Shape):
    remarks: list[str] = field(default_factory=list, kw_only=True)
    """What a reader must know about how the text was read."""
    stray_lines: list[int] = field(default_factory=list, kw_only=True)
    """Indexes of the lines that belong to no record, such as titles, totals and warnings."""
    frame: set[int] = field(default_factory=set, kw_only=True)
    """Those of them that are surely not data. SQL says that the others were left out."""
    caveats: list[str] = field(default_factory=list, kw_only=True)
    """Other reasons why a count might be wrong, which SQL gives with its answers."""


@dataclass(eq=False)
class Nested(Records):
    value: Json
    stream: bool = False
    """Whether `value` lists documents that followed one another, as in JSON Lines."""
    whole: bool = False
    """Whether the text is valid JSON from start to end."""
    faithful: bool = False
    """Whether `value` holds exactly what the text did, so that a lossless view can be made from it."""

    @cached_property
    def tables(self) -> list[Table]:
        return flatten(self.value, len(self.source.text))


@dataclass(eq=False)
class Rows(Records):
    table: Table

    @cached_property
    def tables(self) -> list[Table]:
        return [self.table]


class Paths(Rows):
    """Files, with at least the columns `dir` and `name`."""


class Hits(Rows):
    """Search results, with the columns `file`, `line`, `text` and `match` (false on a line of context)."""
