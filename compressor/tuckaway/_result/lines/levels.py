"""The level of a log entry, as the entry spells it."""

from ..._text.failures import HTTP_LEVELS, LEVELS, NUMBERED_LEVELS
from ..._text.signals import any_of

_NAMES = "|".join(sorted((name for name in LEVELS if len(name) > 1 and name != "LOG"), reverse=True))
_KEY = r"(?:level|lvl|severity|levelname)"

CODED_LEVEL = any_of(
    r'"level": ?(?P<number>[1-6]0)\b|^(?P<letter>[IWEF])\d{4} | HTTP/[\d.]+" (?P<http>[1-5])\d\d '
)
"""A level in a word with digits, which patterns would take for a variable."""
_FIELD = any_of(rf"""{_KEY}["']?[=:] ?["']?({_NAMES})\b""", ignore_case=True)
LEVEL = any_of(
    rf"(?<![A-Za-z_])({_NAMES}|LOG(?=:))(?![A-Za-z_])",
    rf"""[\[<:\t]({_NAMES.lower()}|Error|Warning|Note)[\]>\s,]""",
    r"\d +\d+ ([VDIWEF]) \w|\.\d{3} ([VDIWEF])/\w|^\[([DIWE]) \d",
    rf'"(?:[sl]|{_KEY})": ?"([DIWEF])"',
    r"(?:^|\] )(error|warn|warning|notice|info|debug|fatal): ",
)
_HEAD = 160


def coded_level(line: str) -> str:
    found = CODED_LEVEL.search(line)
    if not found:
        return ""
    return found["letter"] or NUMBERED_LEVELS.get(found["number"]) or HTTP_LEVELS[found["http"]]


def level_of(line: str) -> str:
    """A field that names the level beats a word that looks like one."""
    if ("evel" in line or "lvl" in line or "everity" in line) and (field := _FIELD.search(line)):
        return field[1]
    found = LEVEL.search(line, 0, _HEAD)
    coded = coded_level(line)
    return found[found.lastindex or 0] if found and not (coded and line.startswith(("{", coded))) else coded
