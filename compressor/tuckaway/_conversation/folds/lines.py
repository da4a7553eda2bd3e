"""What changed between two texts, by line."""

from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from ..._result.summaries.sheet import clip
from ..._text.source import Source

_REMOVED_WIDTH = 100
_MOST_REMOVED_SHOWN = 8
_MOST_COMPARED = 2_000
"""difflib can take quadratic time, so a longer stretch between two changes is all one change."""


def added_at_end(before: Source, after: Source) -> int:
    """If `after` is `before` with more lines, how many they share. The last may have been half written."""
    shared = _common_start(before.lines, after.lines)
    return shared if len(before.lines) - 1 <= shared < len(after.lines) else 0


def changed_lines(before: Source, after: Source, characters: int) -> str | None:
    """The removed and added lines, or None if they are longer than `characters`."""
    old, new = before.lines, after.lines
    if _counts_from_one(before) and _counts_from_one(after):
        # One inserted line would otherwise change every line below it.
        old, new = list(map(before.without_number, old)), list(map(after.without_number, new))
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    old_part, new_part = old[start : len(old) - end], new[start : len(new) - end]
    if sum(map(len, set(new_part).difference(old_part))) > characters:
        return None
    changes = []
    for removed, added in _edits(old_part, new_part):
        if len(removed) > _MOST_REMOVED_SHOWN:
            changes.append(f"-{start + removed[0] + 1} to {start + removed[-1] + 1}: these lines are gone")
        else:
            changes += [f"-{start + at + 1}: {clip(old_part[at], _REMOVED_WIDTH)}" for at in removed]
        changes += [f"+{start + at + 1}: {new_part[at]}" for at in added]
    return "\n".join(changes) or "Only line ends or blank lines at the end differ."


def _edits(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    """Pairs of lines removed from `old` and lines added from `new`."""
    slid = old.index(new[0]) if new and new[0] in old else 0
    if slid and old[slid:] == new[: len(old) - slid]:  # a window that moved on, as `tail` gives
        return [(range(slid), range(len(old) - slid, len(new)))]
    if min(len(old), len(new)) > _MOST_COMPARED:
        return [(range(len(old)), range(len(new)))]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(range(*step[1:3]), range(*step[3:])) for step in steps if step[0] != "equal"]


def _counts_from_one(source: Source) -> bool:
    numbered = enumerate(source.lines, 1)
    return source.is_numbered and all(line.lstrip().startswith(str(number)) for number, line in numbered)


def _common_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))
