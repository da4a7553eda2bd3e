"""Lines, and starts of lines, that come again in one result. A remark in brackets takes their place."""

import re
from collections.abc import Iterator

from .runs import REMARK_SAVES, runs

_LABEL = re.compile(r"\[[^\]\n]{4,60}\] +(?:\| )?|[\w.@/:-]{4,60} +\| ")
"""What a task runner puts before each line of a task."""
_LABELLED = re.compile(r'\[the next (\d{1,6}) lines each start with "(.*)"\]')
_CYCLE = re.compile(r"\[previous (?:line|(\d{1,2}) lines) repeated (\d{1,6}) more times?\]")
_LONGEST_CYCLE = 40
_AS_ABOVE = " more lines, the same as after the first occurrence of the line above]"
_ABOVE = re.compile(rf"\[(\d{{1,6}}){re.escape(_AS_ABOVE)}")
_LONGEST_STRETCH = 100
"""Lines. It bounds the work for each line."""
_SHORTEST_ANCHOR = 20
"""Characters in a line by which a reader can find its first occurrence."""
_MOST_RESTORED = 1_000_000
"""Lines. Text that only imitates a remark must not fill the memory."""


def labels(lines: list[str]) -> Iterator[str]:
    for label, run in runs(lines, _LABEL):
        if len(label) * (len(run) - 1) < REMARK_SAVES:
            yield from run
        else:
            yield f'[the next {len(run)} lines each start with "{label}"]'
            yield from (line[len(label) :] for line in run)


def with_labels(lines: list[str]) -> list[str]:
    restored, label, left = list[str](), "", 0
    for line in lines:
        if left:
            restored.append(label + line)
            left -= 1
        elif remark := _LABELLED.fullmatch(line):
            left, label = int(remark[1]), remark[2]
        else:
            restored.append(line)
    return restored


def cycles(lines: list[str]) -> Iterator[str]:
    """A line, or a cycle of lines, once, and how often it came again."""
    last_seen: dict[str, int] = {}
    at = written_from = 0
    while at < len(lines):
        size = at - last_seen.get(lines[at], -_LONGEST_CYCLE - 1)
        times = 0
        if size <= min(_LONGEST_CYCLE, at - written_from):
            cycle = lines[at - size : at]
            while lines[at + times * size : at + (times + 1) * size] == cycle:
                times += 1
        if times and times * sum(map(len, cycle)) >= REMARK_SAVES:
            what = "line" if size == 1 else f"{size} lines"
            yield f"[previous {what} repeated {times} more {'time' if times == 1 else 'times'}]"
            at = written_from = at + times * size
        else:
            for _ in range(max(times * size, 1)):
                last_seen[lines[at]] = at
                yield lines[at]
                at += 1


def with_cycles(lines: list[str]) -> list[str]:
    restored: list[str] = []
    for line in lines:
        remark = _CYCLE.fullmatch(line)
        if remark and len(restored) < _MOST_RESTORED:
            restored += restored[-int(remark[1] or 1) :] * int(remark[2])
        else:
            restored.append(line)
    return restored


def as_above(lines: list[str]) -> Iterator[str]:
    """A stretch that came before, such as a stack that two failures share, as its first line and a count."""
    first: dict[str, int] = {}
    hidden: set[int] = set()
    at = 0
    while at < len(lines):
        yield lines[at]
        earlier = first.setdefault(lines[at], at)
        if earlier < at and len(lines[at].strip()) >= _SHORTEST_ANCHOR:
            size = _repeated_after(lines, earlier, at, hidden)
            stretch = range(at + 1, at + 1 + size)
            if size > 1 and sum(len(lines[index]) for index in stretch) >= REMARK_SAVES + len(_AS_ABOVE):
                yield f"[{size}{_AS_ABOVE}"
                hidden.update(stretch)
                at += size
        at += 1


def _repeated_after(lines: list[str], earlier: int, at: int, hidden: set[int]) -> int:
    """How many lines after `at` are those written out after `earlier`, and may give way to a remark."""
    size, most = 0, min(at - earlier - 1, len(lines) - at - 1, _LONGEST_STRETCH)
    while size < most and lines[earlier + size + 1] == lines[at + size + 1]:
        if earlier + size + 1 in hidden or _CYCLE.match(lines[at + size + 1]):
            return 0
        size += 1
    following = lines[at + size + 1 : at + size + 2]
    if following and _CYCLE.match(following[0]):
        return 0
    # What follows must not stand under a heading that was left out, so a last, unfinished paragraph stays.
    blanks = (step for step in range(size, 0, -1) if not lines[at + step].strip())
    return next(blanks, size + 1) - 1 if following and following[0].strip() else size


def with_above(lines: list[str]) -> list[str]:
    restored, first = list[str](), dict[str, int]()
    for line in lines:
        remark = _ABOVE.fullmatch(line)
        if remark and 0 < len(restored) < _MOST_RESTORED:
            start = first[restored[-1]] + 1
            restored += restored[start : start + int(remark[1])]
        else:
            first.setdefault(line, len(restored))
            restored.append(line)
    return restored
