"""Web server logs in the common and combined formats, which are tables in all but name."""

import re

from ..._text.source import Source
from ..records.shapes import Rows
from ..records.table import Table

_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_OPENING = r"(\S+) \S+ (\S+) \[([^\]]++)\] "
_START = re.compile(_OPENING + '"')
_REQUEST = re.compile(
    rf'{_OPENING}"(?:([A-Z]+) )?((?:[^"\\ ]++|\\.| (?!HTTP/))*+) ?([^"]*+)"'
    rf" (\d{{3}}) (?:(\d+)|-)(?: {_QUOTED} {_QUOTED})? ?(.*)"
)
_FIELDS = "client user time method path protocol status bytes referer agent rest"
_REQUESTS_SHARE = 0.8


def parse(source: Source) -> Rows | None:
    if source.share(_START) < _REQUESTS_SHARE:
        return None
    found = list(map(_REQUEST.match, source.lines))
    rows = [request.groups("") for request in found if request]
    stray = [index for index, request in enumerate(found) if not request and source.lines[index].strip()]
    if len(stray) > len(rows) // 4:
        return None
    lines = [number for number, request in enumerate(found, 1) if request]
    return Rows("log", source, Table.from_text("entries", _FIELDS.split(), rows, lines), stray_lines=stray)
