"""How a value is spelled in a table, so that no value can pass for two cells or for a line of ours."""

import re

import orjson

from ..._text.clip import clip_middle
from .table import Cell

_BREAKS = r"|\x00-\x1f\x85\u2028\u2029"
_NEEDS_QUOTES = re.compile(rf'["\s]|\[tuckaway|null$|$|[^{_BREAKS}]*+(?:[{_BREAKS}]|(?<=\s))')
"""A text that opens like something else, holds what would break its row, or ends in a space."""


def cell_text(cell: Cell, width: int | None = None) -> str:
    if isinstance(cell, str):
        text = clip_middle(cell, width) if width else cell
        return orjson.dumps(text).decode() if _NEEDS_QUOTES.match(text) else text
    if isinstance(cell, bytes):
        return clip_middle(cell.decode(), 200)
    return "" if cell is None else "true" if cell else "false"
