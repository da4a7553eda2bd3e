"""Data with fields: JSON, YAML, XML and tables of every spelling."""

from collections.abc import Container
from dataclasses import dataclass, field

from ..._runtime.cached import cached_property
from ..._text.values import Json
from ..shape import Shape
from .flatten import flatten
from .table import Table


@dataclass(eq=False)
class Records(Shape):
    subject: str = field(default="", kw_only=True)
    """What the text is, where its kind does not say: "12 matches in 3 files"."""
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
    """Records within records, as in JSON."""

    value: Json
    stream: bool = False
    """Whether `value` lists documents that followed one another, as in JSON Lines."""
    whole: bool = False
    """Whether the text is valid JSON from start to end."""
    faithful: bool = False
    """Whether `value` holds exactly what the text did, so that a lossless view can be made from it."""

    @cached_property
    def tables(self) -> list[Table]:
        return flatten(self.value, len(self.source.text), stream=self.stream)


@dataclass(eq=False)
class Rows(Records):
    """Records that were printed as one table or list."""

    table: Table
    group: str = field(default="", kw_only=True)
    """The column that says where each row was found, such as a file or a folder."""
    context: Container[int] = field(default=(), kw_only=True)
    """The rows that were printed only because they stand near others."""

    @cached_property
    def tables(self) -> list[Table]:
        return [self.table]
