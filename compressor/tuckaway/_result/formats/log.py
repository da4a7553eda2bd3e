"""Logs: lines that mostly open with a time or a level, or that follow few patterns."""

import re
from itertools import islice
from math import ceil

from ..._text.signals import FRAME, TIMESTAMP, skeleton
from ..._text.source import Source
from ..shapes.levels import LEVEL
from ..shapes.log import Log, fields_of

_HINT = re.compile(r"[0-9][0-9:.]|[A-Z]{3}|[\[{<=\t]")
"""Lines without this are not worth the slower tests."""
_FIELDS = re.compile(r'\{ ?"|[\w.]+=\S* [\w.]+=')
_NOT_AN_OPENING = re.compile(r"""\s*(?:#|//|["'*]|\d+\t|[\w.]+ ?[=(] )|\s|[^"(]*\($""")


def parse(source: Source) -> Log | None:
    plain = source.plain
    lines = [line for line in plain.sample if not FRAME.match(line)]
    if len(lines) < len(plain.sample) / 2:  # mostly traces, so look at more lines to find their entries
        lines = [line[:200] for line in plain.lines[:3_000] if line[:1].strip() and not FRAME.match(line)]
        needed = 0.1
    else:
        needed = 0.5 if len(lines) > 0.85 * len(plain.sample) else 0.3
    hinted = [line for line in lines if _HINT.search(line, 0, 90)]
    enough = max(ceil(needed * len(lines)), 2)
    if len(hinted) >= enough and len(list(islice(filter(_opens_entry, hinted), enough))) == enough:
        return Log("log", source)
    return None


def parse_repetitive(source: Source) -> Log | None:
    """A log in any language and layout gives itself away by repeating."""
    sample = source.plain.sample
    if len(sample) >= 20 and len(set(map(skeleton, sample))) <= 0.5 * len(sample) and _has_words(sample):
        return Log("log", source)
    return None


def _has_words(sample: list[str]) -> bool:
    """A list of like-named things repeats too, but is no log."""
    return sum(" " in line.strip() or not line.isascii() for line in sample) > len(sample) / 2


def _opens_entry(line: str) -> bool:
    if _FIELDS.match(line):
        return line[0] == "{" or len(fields_of(line)) > 2
    stamp = TIMESTAMP.search(line, 0, 90)
    if stamp and stamp.start() < 3 and line[:1] not in "\"'":
        return True
    if _NOT_AN_OPENING.match(line):
        return False
    level = LEVEL.search(line, 0, 40)
    return bool(
        (stamp and stamp.start() < 50) or (level and level.start() < 25 and not level[0].endswith(": "))
    )
