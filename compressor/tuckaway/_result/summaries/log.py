"""The view of a log: each pattern once, by a real line, with the severe and the rare ones first."""

import re
from collections import Counter
from collections.abc import Iterable
from heapq import nlargest

from ..._text.query import MATCHES
from ..._text.signals import FRAME, TIMESTAMP
from ..brief import Brief
from ..shapes.flatten import flatten
from ..shapes.log import Log, fields_of
from ..shapes.patterns import Pattern
from .log_fields import Fields
from .sheet import Sheet, clip, clip_middle, counted, tally

_SOURCE = re.compile(r"(?<!\S)(\*|[A-Za-z][\w.$()-]{2,})(?:\[\*|:) ")
_HEADER = re.compile(r"(?:[^\[]|\[[^\]]*\]){0,100}?(?:: |\] - )")
_LEGEND = "severe and rare first, each by its first line. Numbers and ids vary within one."
_COMMONEST = 6
_MOST_PATTERNS = 400
_NOTE_TOKENS = 45


def summarise(log: Log, brief: Brief) -> str:
    means = f"lines, grep, or sql on entries(n, time, level, pattern, text){_fields_table(log)}"
    sheet = Sheet(brief, brief.notice(f"a log of {counted(len(log.lines), 'line')}", means))
    sheet.used += _NOTE_TOKENS
    sheet.add((0,), _overview(log))
    _show_matches(sheet, log)
    ranked = _by_importance(log.patterns)
    shown = _show_patterns(sheet, log, ranked)
    if left_out := [pattern for pattern in ranked if pattern not in shown]:
        severe = sum(pattern.severity >= 2 for pattern in left_out)
        entries = counted(sum(len(pattern.members) for pattern in left_out), "entry")
        starts = [pattern.members[0] + 1 for pattern in left_out]
        patterns = f"{counted(len(left_out), 'pattern')} ({severe:,} at warning level or above)"
        sheet.put((4,), f"Not shown: {patterns}, {entries}, first seen on lines {min(starts)}-{max(starts)}.")
    if log.starts and not any(pattern.members[0] == log.starts[-1] for pattern in shown):
        sheet.add((5,), f"Last entry: {_line(log, log.starts[-1], 200)}")
    return sheet.text()


def _show_patterns(sheet: Sheet, log: Log, ranked: list[Pattern]) -> dict[Pattern, int]:
    """Add as many patterns as fit, and return them with their places."""
    sheet.add((2,), f"{counted(len(ranked), 'pattern')}, {_LEGEND}")
    # With many patterns, short examples of more of them say more than whole examples of few.
    crowded = len(ranked) * 55 > sheet.brief.budget
    commonest = nlargest(_COMMONEST, ranked, key=lambda pattern: len(pattern.members))
    ranked = ranked[:_MOST_PATTERNS]
    places = {
        pattern: place for place, pattern in enumerate(sorted({*ranked, *commonest}, key=_reading_order))
    }
    shown: dict[Pattern, int] = {}

    def show(patterns: Iterable[Pattern], share: float) -> None:
        for pattern in (pattern for pattern in patterns if pattern not in shown):
            if not sheet.add((3, places[pattern]), _example(log, pattern, crowded), share):
                break
            shown[pattern] = places[pattern]

    show([*ranked[:3], *commonest[:2]], 0.9)
    show((pattern for pattern in ranked if pattern.severity >= 3), 0.6)
    fields = Fields(log)
    for line in fields.overall():
        sheet.add((1,), line, min(sheet.share_after(0.1), 0.9))
    show((pattern for pattern in ranked if pattern.severity), 0.7)
    show(commonest, 0.8)
    for pattern in sorted(shown, key=lambda pattern: (pattern.severity < 2, -len(pattern.members)))[:10]:
        for line in fields.of(pattern) if sheet.left(0.62) > 0 else ():
            sheet.add((3, places[pattern], 1), line, 0.62)
    show(ranked, 0.93)
    return shown


def _fields_table(log: Log) -> str:
    found = [fields for line in log.lines[:: len(log.lines) // 12 | 1] if (fields := fields_of(line[:4_000]))]
    names = [name for table in flatten(found, 0)[:1] for name in table.columns] if len(found) > 1 else []
    return (
        f" or fields(_line, {clip(', '.join(names), 140)})"
        if names and all(map(str.isprintable, names))
        else ""
    )


def _overview(log: Log) -> str:
    levels: Counter[str] = Counter()
    for pattern in log.patterns:
        levels[pattern.level or "none"] += len(pattern.members)
    by_level = f" Levels: {tally(levels.most_common(), 12)}." if set(levels) - {"none"} else ""
    return f"{counted(len(log.starts), 'entry')}{_span(log)}.{by_level}{_sources(log)}"


def _span(log: Log) -> str:
    first = next(filter(None, map(log.time, log.starts[:200])), None)
    last = next(filter(None, map(log.time, log.starts[:-200:-1])), None)
    if not first or not last:
        return ""
    times = list(filter(None, map(log.time, log.starts[:: len(log.starts) // 30 + 1])))
    unsorted = first[:4].isdigit() and times != sorted(times)
    return f", first at {first}, last at {last}{', but not in time order' if unsorted else ''}"


def _sources(log: Log) -> str:
    """Counts by the program or logger that stands before the message, if most entries name one."""
    sources: Counter[str] = Counter()
    for pattern in log.patterns[: _MOST_PATTERNS * 10]:
        named = (found[1] for found in _SOURCE.finditer(pattern.template[:120]) if not found[1].isupper())
        sources[next((name for name in named if name != "*"), "")] += len(pattern.members)
    unknown = len(log.starts) - sources.total() + sources.pop("", 0)
    if len(sources) < 3 or unknown > len(log.starts) / 10:
        return ""
    return f" Sources{', at least' * bool(unknown)}: {tally(sources.most_common(), 5, 60)}."


def _show_matches(sheet: Sheet, log: Log) -> None:
    with sheet.answering_query() as query:
        for rank, index in enumerate(query.rank(log.lines, 16)):
            line = query.window(log.lines[index], sheet.brief.budget // 2)
            heading = "" if rank else MATCHES + "\n"
            sheet.add((0.5, rank), f"{heading}{index + 1}: {line}", 0.35)


def _by_importance(patterns: list[Pattern]) -> list[Pattern]:
    """Severe first. Among the calm, a rare line counts for more alone than deep in a run of rare lines."""
    depth, previous, depths = 0, -9, {}
    for pattern in patterns:
        depth = depth + 1 if pattern.members[0] - previous <= 2 else 0
        depths[pattern], previous = depth, pattern.members[0]
    return sorted(patterns, key=lambda p: (-p.severity, 0 if p.severity else depths[p] // 4, len(p.members)))


def _reading_order(pattern: Pattern) -> tuple[int, int, int]:
    return -pattern.severity, len(pattern.members), pattern.members[0]


def _example(log: Log, pattern: Pattern, crowded: bool) -> str:
    first, *others = pattern.members
    where = f"also {', '.join(str(i + 1) for i in others)}" if len(others) < 3 else f"last {others[-1] + 1}"
    count = f"  [×{len(others) + 1}, {where}]" if others else ""
    if crowded and not pattern.severity:
        return f"{first + 1}: {clip_middle(_without_header(log.lines[first]), 130)}{count}"
    # Each of a few severe lines matters. Of many, the last shows how things stand.
    few = len(others) < (5 if pattern.severity == 4 else 2)
    again = [] if pattern.severity < 3 or (crowded and not few) else others if few else others[-1:]
    differing = [i for i in again if few or _message(log.lines[i]) != _message(log.lines[first])]
    lines = [_line(log, first, 420 if pattern.severity else 260) + count, *_trace(log, first)]
    return "\n".join(lines + [f"    {_line(log, index, 300)}" for index in differing])


def _without_header(line: str) -> str:
    """Leave out the time, and of a long header all but its end, which names the source."""
    stamp = TIMESTAMP.search(line, 0, 50)
    if not stamp or stamp.start() > 1:
        return line.rstrip()
    header = _HEADER.match(line, stamp.end())
    return "…" + line[max(stamp.end(), header.end() - 28 if header else 0) :].lstrip("]").rstrip()


def _message(line: str) -> str:
    return TIMESTAMP.sub("", line[:400], 1)


def _trace(log: Log, start: int) -> list[str]:
    """The lines below an entry that say most: its exceptions and its innermost frames."""
    below = [index for index in range(start + 1, log.ends.get(start, 0)) if log.lines[index].strip()]
    kept = below
    if len(below) > 5:
        frames = [index for index in below if FRAME.match(log.lines[index], 0, 300)]
        innermost_last = frames and log.lines[frames[0]].lstrip().startswith("File ")
        causes = log.causes(start)
        chosen = [frames[-1], frames[-1] + 1] if innermost_last else frames[:2] or below[:3]
        kept = sorted({*causes[:1], *causes[-2:], *chosen}.intersection(below))
    more = [f"    … entry ends on line {below[-1] + 1}"] if len(kept) < len(below) else []
    return [f"    {index + 1}: {clip(log.lines[index].strip(), 200)}" for index in kept] + more


def _line(log: Log, index: int, width: int) -> str:
    return f"{index + 1}: {clip_middle(log.lines[index].rstrip(), width)}"
