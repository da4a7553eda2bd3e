"""Padding and rulers, which a terminal draws and a model does not need."""

import re

from .hits import file_of_hit

_RULER = re.compile(r"([─━═⎯—▔▁]|_ )\1{7,}")
"""Lines that cost many tokens. One of `=` or `-` costs two or three."""
_PADDING = "   "
"""Fewer spaces at the end of a line may mean something."""
_COMPARED = ("-", "+", "<", ">", "E ", "?", "#", "//")


def undecorated(line: str) -> str:
    """Quoted source and the two sides of a comparison keep every character."""
    if not (line.endswith(_PADDING) or _RULER.search(line)):
        return line
    if line.lstrip().startswith(_COMPARED) or file_of_hit(line):
        return line
    line = _RULER.sub(r"\1\1\1", line)
    return line.rstrip(" ") if line.endswith(_PADDING) else line
