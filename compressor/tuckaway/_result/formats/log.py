"""Logs: lines that mostly open with a time or a level, or that follow few patterns."""

import re
from itertools import islice
from math import ceil

from ..._text.signals import FRAME, TIMESTAMP, skeleton
from ..._text.source import Source
from ..lines.levels import LEVEL
from ..lines.log import Log, fields_of

_HINT = re.compile(r"[0-9][0-9:.]|[A-Z]{3}|[\[{<=\t]")
"""Lines without this are not worth the slower tests."""
_FIELDS = re.compile(r'\{ ?"|[\w.]+=\S* [\w.]+=')
_NOT_AN_OPENING = re.compile(r"""\s*(?:#|//|["'*]|\d+\t|[\w.]+ ?[=(] )|\s|[^"(]*\($""")
_FEWEST_TO_REPEAT = 20
_INDENTED = 0.2
_STAMPED, _STAMPED_IF_SOME_TRACES, _STAMPED_IF_TRACES = 0.5, 0.3, 0.1
"""The share of lines, other than frames, that must open an entry."""
_FEW_FRAMES = 0.15


def parse(source: Source) -> Log | None:
    plain = source.plain
    lines = [line for line in plain.sample if not FRAME.match(line)]
    if len(lines) < len(plain.sample) / 2:  # mostly traces, so look at more lines to find their entries
        lines = [line[:200] for line in plain.lines[:3_000] if line[:1].strip() and not FRAME.match(line)]
        needed = _STAMPED_IF_TRACES
    else:
        needed = _STAMPED if len(lines) > (1 - _FEW_FRAMES) * len(plain.sample) else _STAMPED_IF_SOME_TRACES
    hinted = [line for line in lines if _HINT.search(line, 0, 90)]
    enough = max(ceil(needed * len(lines)), 2)
    if len(hinted) >= enough and len(list(islice(filter(_opens_entry, hinted), enough))) == enough:
        return Log("log", source)
    return None


def parse_repetitive(source: Source) -> Log | None:
    """A log in any language and layout gives itself away by repeating. Indented text is a report instead."""
    sample = source.plain.sample
    repeats = len(sample) >= _FEWEST_TO_REPEAT and len(set(map(skeleton, sample))) <= len(sample) / 2
    is_flat = sum(line[0].isspace() and not FRAME.match(line) for line in sample) < _INDENTED * len(sample)
    return Log("log", source) if repeats and is_flat and _has_words(sample) else None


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
