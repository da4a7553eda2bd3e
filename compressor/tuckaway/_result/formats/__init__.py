"""Recognising a program's output. Each module parses one format into a shape, or returns None.

Only the content decides, never the call, so that `retrieve` finds the shape that the view was made from.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from ..._runtime import deadline
from ..._text.source import Source, once_per_source
from ..._text.values import from_python
from ..records.shapes import Nested
from ..shape import Shape
from .plugins import Parse, installed

# Strict formats come before those that are recognised by statistics. A module is imported when its turn
# comes, which spares a cold start the rest.
_BUILT_IN = (
    "json.parse",
    "literal.parse",
    "document.parse_diff",
    "commits.parse",
    "html.parse_page",
    "build.parse_job",
    "xml.parse",
    "html.parse_fragment",
    "snapshot.parse",
    "listings.parse_long_listing",
    "access_log.parse",
    "hits.parse",
    "printed.tabular.parse",
    "log.parse",
    "listings.parse_paths",
    "build.parse",
    "yaml.parse",
    "printed.tabular.parse_loose",
    "log.parse_repetitive",
)
_FORMATS: list[tuple[str, Parse]] = []
"""Those that the program registered, latest first."""


@once_per_source
def recognise(source: Source) -> Shape:
    if source.is_binary:
        return Shape("binary", source)
    if source.text and not source.text.isspace():
        if added := in_added_format(source):
            return added
        for name in _BUILT_IN:
            deadline.check()
            if shape := _built_in(name)(source):
                return shape
    from ..lines.transcript import Transcript

    return Transcript("text", source)


@once_per_source
def in_added_format(source: Source) -> Nested | None:
    """The records that a registered format, or an installed plug-in, finds in the text."""
    for kind, parse in (*_FORMATS, *installed()):
        deadline.check()
        # Blank lines stand for a frame that was taken off.
        if (data := parse(source.text.lstrip("\n"))) is not None:
            return Nested(kind, source, from_python(data))
    return None


def register_format(kind: str, parse: Callable[[str], object]) -> None:
    """Add a format, which is tried before the built-in ones.

    `parse` takes a result's text, and returns its records as lists and dicts, or None if the text is not in
    this format. They get the summary and the SQL tables that JSON gets. Register it in every process that
    compresses or retrieves, or name it in the entry-point group `tuckaway.formats`, which they all load.
    """
    _FORMATS.insert(0, (kind, parse))


@cache
def _built_in(name: str) -> Callable[[Source], Shape | None]:
    module, _, function = name.rpartition(".")
    parse: Callable[[Source], Shape | None] = getattr(import_module(f".{module}", __name__), function)
    return parse
