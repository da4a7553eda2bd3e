"""A log: entries, each a line with any stack trace below it, grouped by pattern."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from operator import itemgetter

from ..._runtime.cached import cached_property
from ..._text.failures import CALM, FAILURE, LEVELS, TROUBLE, severities
from ..._text.signals import FRAME, TIMESTAMP, any_of
from ..._text.values import Json, embedded, from_python
from ..records.flatten import flatten
from ..records.shapes import Nested, Rows
from ..records.table import LINE, Cell, Table
from ..shape import Shape
from .levels import CODED_LEVEL, coded_level, level_of
from .patterns import Pattern, mine, spelled
from .text import JUDGED_WIDTH, Text

ENTRIES = "entries"

EXCEPTION = re.compile(r"\s*(?:Caused by: )?[\w.$\\]*(?:Exception|Error|Throwable|Interrupt|Exit)\b(?::|$)")
_CONTINUES = any_of(
    r"\s|$|[\])}\"]+,?\s*$|goroutine \d",
    r"Caused by\b|Traceback \(|Stack ?trace|\[stacktrace|During handling|The above exception",
    FRAME.pattern,
    EXCEPTION.pattern,
)
_PAIR = re.compile(r'(?<![^\s,;({])([A-Za-z_][\w.-]*+)=("(?:[^"\\]|\\.)*+"|[^\s,;]*+)')
_NO_DIGITS = dict.fromkeys(b"0123456789")
_MESSAGE_KEYS = ("msg", "message", "event", "log", "@message", "MESSAGE")
_STAMP_WIDTH, _OPENING_WIDTH = 80, 50
_CAUSE_WIDTH = 120
_LINES_THAT_TELL = 2
"""Without an exception, so many lines below an entry tell it from the others."""


@dataclass(eq=False)
class Log(Text):
    @cached_property
    def ends(self) -> dict[int, int]:
        lines, ends, start = self.lines, dict[int, int](), 0
        # Most lines of most logs start alike, so few openings need the full test.
        opening = itemgetter(slice(2))
        doubtful = {start for start in set(map(opening, lines)) if not _opens_entry(start)}
        is_doubtful = map(doubtful.__contains__, map(opening, lines)) if doubtful else ()
        in_trace = False
        for index in compress(count(), is_doubtful):
            if ends.get(start) != index:
                start, in_trace = index - 1, False
            line = lines[index][:JUDGED_WIDTH]
            if _CONTINUES.match(line):
                in_trace = in_trace or bool(FRAME.match(line) or line.startswith("goroutine"))
            elif not (in_trace and self._is_inside_trace(index)):
                continue
            if start >= 0:
                ends[start] = index + 1
        return {start: end for start, end in ends.items() if any(lines[start + 1 : end])}

    def _is_inside_trace(self, index: int) -> bool:
        """Whether a line that is no frame belongs to the trace above it, as a function's name does in Go."""
        below = self.judged(index + 1) if index + 1 < len(self.lines) else "end"
        belongs = _CONTINUES.match(below) or self._ends_traceback(index)
        return bool(belongs) and not self.time(index) and not level_of(self.lines[index].partition(" ")[0])

    def _ends_traceback(self, index: int) -> bool:
        """Python ends a traceback with its exception, whatever that is called."""
        name = self.lines[index].partition(": ")[0].rpartition(".")[2]
        in_python = any(line.startswith('  File "') for line in self.lines[max(index - 3, 0) : index])
        return in_python and name.isidentifier() and name[:2].istitle()

    @cached_property
    def starts(self) -> Sequence[int]:
        """The index of each entry's first line."""
        if not self.ends and all(self.lines):
            return range(len(self.lines))
        inside = {index for start, end in self.ends.items() for index in range(start + 1, end)}
        return [index for index, line in enumerate(self.lines) if line and index not in inside]

    @cached_property
    def patterns(self) -> list[Pattern]:
        whole = len(self.starts) == len(self.lines)
        lines = self.lines if whole else [self.lines[index] for index in self.starts]
        is_coded = any(map(CODED_LEVEL.search, lines[:: len(lines) // 20 + 1]))
        is_named = "level" in "".join(lines[:20])  # in lower case, so it could be joined like any value
        marks = list(map(coded_level if is_coded else level_of, lines)) if is_coded or is_named else ()
        patterns = [part for found in mine(lines, self.starts, marks) for part in self._by_cause(found)]
        worded = severities([self._with_cause(pattern.members[0]) for pattern in patterns])
        for place, pattern in enumerate(patterns):
            pattern.level = level_of(self.lines[pattern.members[0]])
            # The program's own level counts for more than the words of its message.
            by_words = min(worded.get(place, CALM), TROUBLE) if pattern.level else worded.get(place, CALM)
            pattern.severity = max(LEVELS.get(pattern.level.upper(), CALM), by_words)
        return patterns

    def causes(self, start: int) -> list[int]:
        """The lines that tell an entry from others with the same first line: mostly, its exceptions."""
        below = [index for index in range(start + 1, self.ends.get(start, 0)) if self.lines[index].strip()]
        named = [index for index in below if EXCEPTION.match(self.lines[index], 0, JUDGED_WIDTH)]
        if below and below[-1] not in named and self._ends_traceback(below[-1]):
            named.append(below[-1])
        if not named and len(below) > _LINES_THAT_TELL:
            found = severities([self.judged(index) for index in below])
            named = [below[at] for at, severity in found.items() if severity >= FAILURE]
        telling = below[:_LINES_THAT_TELL]
        return named or [index for index in telling if not FRAME.match(self.judged(index))]

    def _with_cause(self, start: int) -> str:
        return " ".join(
            map(self.judged, [start, *self.causes(start)[-1:]] if start in self.ends else [start])
        )

    def _by_cause(self, pattern: Pattern) -> Iterator[Pattern]:
        """One message may report different exceptions, and each is a pattern of its own."""
        if not self.ends or self.ends.keys().isdisjoint(pattern.members):
            yield pattern
            return
        groups: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for start in pattern.members:
            causes = self.causes(start) if start in self.ends else ()
            groups[tuple(self.lines[at][:_CAUSE_WIDTH].translate(_NO_DIGITS) for at in causes)].append(start)
        yield from (replace(pattern, members=members) for members in groups.values())

    def time(self, index: int) -> str | None:
        line = self.lines[index]
        stamp = TIMESTAMP.search(line, 0, len(line) if line.startswith("{") else _STAMP_WIDTH)
        return stamp[0].strip() if stamp else None

    @cached_property
    def entries(self) -> Table:
        owners = {index: pattern for pattern in self.patterns for index in pattern.members}
        templates = {pattern: self._template(pattern) for pattern in self.patterns}
        entries = Table(ENTRIES, len(self.starts))
        entries.add("n", [b"%d" % (index + 1) for index in self.starts])
        entries.add("time", list(map(self.time, self.starts)))
        entries.add("level", [level_of(self.lines[index]) or None for index in self.starts])
        entries.add("pattern", [templates[owners[index]] for index in self.starts])
        entries.add("text", ["\n".join(self.lines[i : self.ends.get(i, i + 1)]) for i in self.starts])
        return entries

    def _template(self, pattern: Pattern) -> str:
        first = pattern.members[0]
        cause = [self.lines[index].strip()[:_CAUSE_WIDTH] for index in self.causes(first)[-1:]]
        return " ".join([spelled(pattern, self.lines[first]), *cause])

    @cached_property
    def tables(self) -> list[Table]:
        found = {index: fields for index in self.starts if (fields := fields_of(self.lines[index]))}
        if not found:
            return [self.entries]
        nested = flatten({"fields": list(found.values())}, len(self.source.text))
        nested[0].columns[LINE] = [b"%d" % (index + 1) for index in found]
        return [self.entries, *nested] if nested[0].size == len(found) else [self.entries]


def fields_of(line: str) -> dict[str, Json]:
    """The JSON object that ends a line, or else its `key=value` pairs."""
    brace = line.find('{"')
    fields: dict[str, Json] | None = embedded(line[brace:]) if brace >= 0 else None
    if fields is None and "=" in line:
        fields = from_python({key: value.strip('"') for key, value in _PAIR.findall(line)})
    return fields or {}


def json_log(shape: Shape) -> Log | None:
    """JSON Lines in which most lines have a message, and a level or an opening time, read as a log."""
    if not (isinstance(shape, Nested) and shape.stream and type(shape.value[0]) is dict):
        return None
    lines = shape.source.lines
    some = lines[:: len(lines) // 10 + 1]
    logged = sum(
        line.startswith("{") and bool(level_of(line) or TIMESTAMP.search(line, 0, _OPENING_WIDTH))
        for line in some
    )
    records = shape.value[:: len(shape.value) // 10 + 1]
    worded = sum(type(record) is dict and any(map(record.get, _MESSAGE_KEYS)) for record in records)
    return Log(shape.kind, shape.source) if logged > len(some) / 2 and worded > len(records) / 2 else None


def sql_tables(shape: Shape) -> list[Table]:
    """What SQL offers besides `lines`. A log has `entries` however it is spelled."""
    if isinstance(shape, Rows) and shape.table.name == ENTRIES:
        return [_with_requests(Log(shape.kind, shape.source).entries, shape.table)]
    is_stream = isinstance(shape, Nested) and shape.stream and shape.source.text.startswith('{"')
    if is_stream and all(table.name != ENTRIES for table in shape.tables):
        return [*shape.tables, Log(shape.kind, shape.source).entries]
    return shape.tables


def _with_requests(entries: Table, requests: Table) -> Table:
    """The entries of an access log, with the fields of those that are requests."""
    rows = {line: row for row, line in enumerate(requests.columns[LINE])}
    found = list(map(rows.get, entries.columns["n"]))
    columns: dict[str, Sequence[Cell]] = {
        name: [None if row is None else cells[row] for row in found]
        for name, cells in requests.columns.items()
    }
    return Table(ENTRIES, entries.size, {**columns, **entries.columns, LINE: entries.columns["n"]})


def _opens_entry(opening: str) -> bool:
    return opening[:1].isdigit() or (opening[:1] == "[" and opening[1:].isdigit()) or opening == '{"'
