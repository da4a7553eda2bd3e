"""Recognising a result. Each module parses one format into a shape, or returns None.

Only the content decides, never the call, so that `retrieve` finds the shape that the view was made from.
"""

from collections.abc import Callable

from ..._model import deadline
from ..._text.source import Source, once_per_source
from ..._text.values import from_python
from ..shapes.base import Shape
from ..shapes.records import Nested
from ..shapes.transcript import Transcript
from . import (
    access_log,
    aligned,
    build,
    commits,
    delimited,
    document,
    files,
    hits,
    html,
    json,
    log,
    snapshot,
    xml,
    yaml,
)

# Strict formats come before those that are recognised by statistics.
_FORMATS: list[Callable[[Source], Shape | None]] = [
    json.parse,
    document.parse_diff,
    commits.parse,
    html.parse_page,
    build.parse_job,
    xml.parse,
    html.parse_fragment,
    snapshot.parse,
    files.parse_long_listing,
    access_log.parse,
    hits.parse,
    delimited.parse,
    aligned.parse,
    log.parse,
    files.parse_paths,
    build.parse,
    yaml.parse,
    aligned.parse_headless,
    log.parse_repetitive,
]


@once_per_source
def recognise(source: Source) -> Shape:
    if source.is_binary:
        return Shape("binary", source)
    if source.sample:
        for parse in _FORMATS:
            deadline.check()
            if shape := parse(source):
                return shape
    return Transcript("text", source)


def register_format(kind: str, parse: Callable[[str], object]) -> None:
    """Add a format, which is tried before the built-in ones.

    `parse` takes a result's text, and returns its records as lists and dicts, or None if the text is not in
    this format. They get the summary and the SQL tables that JSON gets. Register it in every process that
    compresses or retrieves.
    """

    def parse_records(source: Source) -> Shape | None:
        data = parse(source.text)
        return None if data is None else Nested(kind, source, from_python(data))

    _FORMATS.insert(0, parse_records)
