"""What the encoder and the decoder agree on."""

import re
from enum import Enum

from ..._text.values import NUMBER

OPENING = "[tuckaway: lossless JSON"
STREAM = " Lines"
HEADER_EVERY = 25
"""Rows between repeats of a table's header."""

ROW_NUMBER = "#"
PARENT = "(in)"
KEY = "(key)"
KEY_ORDER = "(key order)"
DEFAULTS = "unless a row sets it: "
BRANCH = "<indented rows>"
INDENT = "  "

NAME = r"[\w.-]+"
LOOKUP_KEY = r"[^\s|\",{}\]]+"
WORD = re.compile(rf"{NUMBER}|true|false|null|undefined|NaN|-?Infinity")
"""What a bare cell is not read as text for."""


class Absent(Enum):
    ABSENT = "undefined"


ABSENT = Absent.ABSENT
