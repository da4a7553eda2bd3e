"""The spellings of a table, in the order in which they are tried."""

from ..._text.source import Source
from ..shapes.records import Rows
from . import aligned, delimited


def parse(source: Source) -> Rows | None:
    """A table that names its columns, which is strong evidence."""
    return delimited.parse(source) or aligned.parse(source)


def parse_loose(source: Source) -> Rows | None:
    """A table that only its regularity shows. Logs, builds and YAML are regular too, and are tried first."""
    return aligned.parse_headless(source)
