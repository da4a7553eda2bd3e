"""The spellings of a table, in the order in which they are tried."""

import re
from functools import wraps

from ...._text.source import Source
from ...records.shapes import Rows
from . import aligned, blocks, delimited, drawn, sections
from .sections import Parse
from .tables import is_time

_CODE = re.compile(r"""\s*(?:#|//|/?\*|["'({\[<])|.*[;,{(\\]$""")
_CODE_SHARE = 0.2


def _from_first_line(parse: Parse) -> Parse:
    """Blank lines stand for a frame that was taken off, and must not count as lines above the header."""

    @wraps(parse)
    def parse_rest(source: Source) -> Rows | None:
        if not source.text.startswith("\n\n"):
            return parse(source)
        return sections.joined(source, [len(source.text) - len(source.text.lstrip("\n"))], parse)

    return parse_rest


@_from_first_line
def parse(source: Source) -> Rows | None:
    """A table that names its columns, which is strong evidence."""
    starts = sections.starts(source.plain.lines)
    return (sections.joined(source, starts, _parse_one) if starts else None) or _parse_one(source)


def _parse_one(source: Source) -> Rows | None:
    return (
        drawn.parse(source) or delimited.parse(source) or aligned.parse(source) or blocks.parse_pairs(source)
    )


@_from_first_line
def parse_loose(source: Source) -> Rows | None:
    """A table that only its regularity shows. Logs, builds and YAML are regular too, and are tried first."""
    if source.is_numbered or source.share(_CODE) > _CODE_SHARE:
        return None
    return (
        blocks.parse(source)
        or drawn.parse(source, headless=True)
        or aligned.parse_headless(source)
        or delimited.parse(source, headless="\t")
    )


@_from_first_line
def parse_any(source: Source) -> Rows | None:
    """Whatever rows a text can be read as, for a query that takes it for a table."""
    if shape := parse(source) or blocks.parse_pairs(source, logs=True) or parse_loose(source):
        return shape
    readings = [delimited.parse(source, headless=";,"), aligned.parse_headless(source, padded=False)]
    finest = max(filter(None, readings), key=lambda shape: len(shape.table.columns), default=None)
    if finest or any(is_time(line.split()[0]) for line in source.sample):
        return finest
    return delimited.parse(source, headless=":")
