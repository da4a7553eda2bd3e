"""What changed between two texts, by line, and the way back from the changes to the text."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice, takewhile
from operator import eq

from ..._text.clip import clip

_QUOTED_WIDTH = 100
_MOST_REMOVED_SHOWN = 8
_MOST_COMPARED = 2_000
"""difflib can take quadratic time, so a longer stretch between two changes is all one change."""
_REMOVED = re.compile(r"^-(\d+)(?: to (\d+))?: ", re.MULTILINE)
_ADDED = re.compile(r"^\+(\d+): (.*)", re.MULTILINE)


def changed_lines(before: str, after: str, characters: int) -> str | None:
    """The removed and added lines, or None if they are longer than `characters`."""
    old, new = before.split("\n"), after.split("\n")
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    old_part, new_part = old[start : len(old) - end], new[start : len(new) - end]
    if sum(map(len, set(new_part).difference(old_part))) > characters:
        return None
    changes, times, quoted_to = [], Counter(old), 0
    for removed, added in _edits(old_part, new_part):
        first, stop = start + removed.start, start + removed.stop
        # A model cannot count to a line. Where the old text does not show the place, a line above it does.
        if not (removed and times[old[first]] == 1) and any(old[first : first + 2]):
            above = (
                at for at in reversed(range(quoted_to, first)) if old[at].strip() and times[old[at]] == 1
            )
            changes += [_quoted(" ", old, at) for at in islice(above, 1)]
        if len(removed) > _MOST_REMOVED_SHOWN:
            gone = f"-{first + 2} to {stop - 1}: these lines are gone"
            changes += [_quoted("-", old, first), gone, _quoted("-", old, stop - 1)]
        else:
            changes += [_quoted("-", old, at) for at in range(first, stop)]
        changes += [f"+{start + at + 1}: {new_part[at]}" for at in added]
        quoted_to = stop
    return "\n".join(changes)


def with_changed_lines(before: str, changes: str) -> str:
    """The inverse of `changed_lines`."""
    spans = (range(int(first), int(last or first) + 1) for first, last in _REMOVED.findall(changes))
    gone = {number for span in spans for number in span}
    lines = [line for number, line in enumerate(before.split("\n"), 1) if number not in gone]
    for number, line in _ADDED.findall(changes):
        lines.insert(int(number) - 1, line)
    return "\n".join(lines)


def _quoted(sign: str, lines: list[str], index: int) -> str:
    return f"{sign}{index + 1}: {clip(lines[index], _QUOTED_WIDTH)}"


def _edits(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    """Pairs of lines removed from `old` and lines added from `new`."""
    slid = old.index(new[0]) if new and new[0] in old else 0
    if slid and old[slid:] == new[: len(old) - slid]:  # a window that moved on, as `tail` gives
        return [(range(slid), range(0)), (range(len(old), len(old)), range(len(old) - slid, len(new)))]
    if min(len(old), len(new)) > _MOST_COMPARED:
        return [(range(len(old)), range(len(new)))]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(range(*step[1:3]), range(*step[3:])) for step in steps if step[0] != "equal"]


def _common_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))
