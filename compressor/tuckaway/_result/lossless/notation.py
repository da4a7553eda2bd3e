"""What the encoder and the decoder agree on."""

import json
import re
from enum import Enum

from ..._text.values import NUMBER, Json, dump

OPENING = "[tuckaway: lossless JSON"
STREAM = " Lines"
HEADER_EVERY = 25
"""Rows between repeats of a table's header."""

ROW_NUMBER = "#"
PARENT = "(in)"
KEY = "(key)"
KEY_ORDER = "(key order)"

NAME = r"[\w.-]+"
LOOKUP_KEY = r"[^\s|\",{}]+"
WORD = re.compile(rf"{NUMBER}|true|false|null|undefined|NaN|-?Infinity")
"""What a bare cell is not read as text for."""

STYLES = ("minified", "spaced", "indent 2", "indent 4")


class Absent(Enum):
    ABSENT = "undefined"


ABSENT = Absent.ABSENT


def stringify(value: Json, style: str) -> str:
    """JSON text as common libraries write it."""
    if style in STYLES[::2]:
        return dump(value, indent=style != "minified")
    return json.dumps(json.loads(dump(value)), indent=4 if style == "indent 4" else None)
