"""What changed between two texts, by line."""

import re
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from ..._text.clip import clip
from ..._text.source import Source

_REMOVED_WIDTH = 100
_MOST_REMOVED_SHOWN = 8
_MOST_COMPARED = 2_000
"""difflib can take quadratic time, so a longer stretch between two changes is all one change."""
VARIES = "apart from timings and addresses"
_VARYING = re.compile(
    r"[0-9](?<!\w.)(?:"  # `re` skips ahead to a leading class, and not to a \b
    r"(?<=0)x0{0,7}[1-9a-f][0-9a-f]{8,11}"  # a pointer is longer than a status code or a 32-bit checksum
    r"|\d{0,3}+(?:\.\d++)?+ ?[nµum]s"
    r"|(?<!\..)(?:\.\d++)?+ ?s(?:ec(?:ond)?s?)?"  # a step of ten seconds or more may be news
    r")\b"
)
_SETTING = re.compile(
    r"(?i)(?:time-?out|interval|limit|ttl|delay|deadline|period|backoff|after|every)\w*\W*\Z"
)
"""Before a time that someone chose, which does not vary by itself."""
_SETTING_WITHIN = 30


class Changed(NamedTuple):
    text: str
    varies: bool
    """Whether lines that are left out differ in their timings or addresses."""


def steady(lines: list[str]) -> list[str]:
    """`lines` without what differs between any two runs of a program."""
    return _VARYING.sub(_unless_set, "\n".join(lines)).split("\n") if lines else []


def _unless_set(found: re.Match[str]) -> str:
    start = found.start()
    return found[0] if _SETTING.search(found.string, max(start - _SETTING_WITHIN, 0), start) else ""


def added_at_end(before: Source, after: Source) -> int:
    """If `after` is `before` with more lines, how many they share. The last may have been half written."""
    shared = _common_start(before.lines, after.lines)
    return shared if len(before.lines) - 1 <= shared < len(after.lines) else 0


def changed_lines(before: Source, after: Source, characters: int, loosely: bool) -> Changed | None:
    """The removed and added lines, or None if they are longer than `characters`."""
    old, new = before.lines, after.lines
    if loosely:
        old, new = steady(old), steady(new)
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    old_part, new_part = old[start : len(old) - end], new[start : len(new) - end]
    if sum(map(len, set(new_part).difference(old_part))) > characters:
        return None
    changes, kept_old, kept_new = [], list(before.lines), list(after.lines)
    for removed, added in _edits(old_part, new_part):
        if len(removed) > _MOST_REMOVED_SHOWN:
            changes.append(f"-{start + removed[0] + 1} to {start + removed[-1] + 1}: these lines are gone")
        else:
            changes += [
                f"-{start + at + 1}: {clip(before.lines[start + at], _REMOVED_WIDTH)}" for at in removed
            ]
        changes += [f"+{start + at + 1}: {after.lines[start + at]}" for at in added]
        for kept, changed in ((kept_old, removed), (kept_new, added)):
            kept[start + changed.start : start + changed.stop] = [""] * len(changed)
    return Changed("\n".join(changes), list(filter(None, kept_old)) != list(filter(None, kept_new)))


def _edits(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    """Pairs of lines removed from `old` and lines added from `new`."""
    slid = old.index(new[0]) if new and new[0] in old else 0
    if slid and old[slid:] == new[: len(old) - slid]:  # a window that moved on, as `tail` gives
        return [(range(slid), range(len(old) - slid, len(new)))]
    if min(len(old), len(new)) > _MOST_COMPARED:
        return [(range(len(old)), range(len(new)))]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(range(*step[1:3]), range(*step[3:])) for step in steps if step[0] != "equal"]


def _common_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))
