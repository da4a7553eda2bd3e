"""Padding and rulers, which a terminal draws and a model does not need."""

import re

from ..._text.source import without_colour
from .by_file import file_of_hit

_RULER = re.compile(r"([─━═⎯—▔▁]|_ )\1{7,}")
"""Lines that cost many tokens. One of `=` or `-` costs two or three."""
_LINE_END = re.compile(r"\r?\n")
_PADDING = "   "
"""Fewer spaces at the end of a line may mean something."""
_COMPARED = ("-", "+", "<", ">", "E ", "?", "#", "//")


def undecorated(text: str) -> str:
    lines = _LINE_END.split(without_colour(text))
    plain = {line: _undecorated(line) for line in set(lines)}
    return "\n".join(map(plain.__getitem__, lines))


def _undecorated(line: str) -> str:
    """Quoted source and the two sides of a comparison keep every character."""
    may_be_ruled = "_ _" in line or not line.isascii()
    if not (line.endswith(_PADDING) or (may_be_ruled and _RULER.search(line))):
        return line
    if line.lstrip().startswith(_COMPARED) or file_of_hit(line):
        return line
    line = _RULER.sub(r"\1\1\1", line)
    return line.rstrip(" ") if line.endswith(_PADDING) else line
