"""A log: entries, each a line with any stack trace below it, grouped by pattern."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from operator import itemgetter

from ..._runtime.cached import cached_property
from ..._text.failures import CALM, LEVELS, TROUBLE, severities
from ..._text.signals import FRAME, TIMESTAMP, any_of
from ..._text.values import Json, embedded, from_python
from ..records.flatten import flatten
from ..records.shapes import Nested, Rows
from ..records.table import LINE, Cell, Table
from ..shape import Shape
from .chronology import Chronology, chronology_of
from .levels import CODED_LEVEL, coded_level, level_of
from .line_shape import JUDGED_WIDTH, Block, Lines, paragraphs, sections
from .patterns import Pattern, mine, spelled
from .traces import EXCEPTION, ends_traceback, exceptions_in
from .verdicts import banners_in

ENTRIES = "entries"

_CONTINUES = any_of(
    r"\s|$|[\])}\"]+,?\s*$|goroutine \d",
    r"Caused by\b|Traceback \(|Stack ?trace|\[stacktrace|During handling|The above exception",
    FRAME.pattern,
    EXCEPTION.pattern,
)
_OPENS_ENTRY = re.compile(r'\[?\d|\{"')
_PAIR = re.compile(r'(?<![^\s,;({])([A-Za-z_][\w.-]*+)=("(?:[^"\\]|\\.)*+"|[^\s,;]*+)')
_NO_DIGITS = dict.fromkeys(b"0123456789")
_MESSAGE_KEYS = ("msg", "message", "event", "log", "@message", "MESSAGE")
_STAMP_WIDTH, _OPENING_WIDTH = 80, 50
_CAUSE_WIDTH = 120


@dataclass(eq=False)
class Log(Lines):
    @cached_property
    def blocks(self) -> dict[int, Block]:
        """The entries of several lines, by their first. Their exceptions are part of their heads."""
        blocks = {}
        for start, end in self._ends().items():
            body = range(start + 1, end)
            if any(self.lines[start + 1 : end]):
                raised = exceptions_in(self.lines, body)
                blocks[start] = Block(start, end, [start, *raised[:1], *raised[1:][-2:]], body)
        return blocks

    def _ends(self) -> dict[int, int]:
        lines, ends, start = self.lines, dict[int, int](), 0
        # Most lines of most logs start alike, so few openings need the full test.
        opening = itemgetter(slice(2))
        doubtful = {start for start in set(map(opening, lines)) if not _OPENS_ENTRY.match(start)}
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
        return ends

    def _is_inside_trace(self, index: int) -> bool:
        """Whether a line that is no frame belongs to the trace above it, as a function's name does in Go."""
        below = self.judged(index + 1) if index + 1 < len(self.lines) else "end"
        belongs = _CONTINUES.match(below) or ends_traceback(self.lines, index)
        return bool(belongs) and not self.time(index) and not level_of(self.lines[index].partition(" ")[0])

    @cached_property
    def layers(self) -> list[list[Block]]:
        records = [] if self.chronology.span else paragraphs(self.lines)  # an entry with a time stands alone
        return [sections(banners_in(self.lines), len(self.lines)), records, list(self.blocks.values())]

    @cached_property
    def starts(self) -> Sequence[int]:
        """The index of each entry's first line."""
        if not self.blocks and all(self.lines):
            return range(len(self.lines))
        inside = {index for block in self.blocks.values() for index in block.body}
        return [index for index, line in enumerate(self.lines) if line and index not in inside]

    @cached_property
    def chronology(self) -> Chronology:
        return chronology_of(self.starts, list(map(self.time, self.starts)))

    @cached_property
    def events(self) -> list[Pattern]:
        """The patterns of the entries, each with its members in order of time."""
        lines = self.lines if len(self.starts) == len(self.lines) else [self.lines[at] for at in self.starts]
        is_coded = any(map(CODED_LEVEL.search, lines[:: len(lines) // 20 + 1]))
        is_named = "level" in "".join(lines[:20])  # in lower case, so it could be joined like any value
        marks = list(map(coded_level if is_coded else level_of, lines)) if is_coded or is_named else ()
        events = [part for found in mine(lines, self.starts, marks) for part in self._by_cause(found)]
        heads = [[event.members[0], *self._raised(event.members[0])[-1:]] for event in events]
        worded = severities([" ".join(map(self.judged, head)) for head in heads])
        in_time = self.chronology.entries
        turns = {} if in_time is self.starts else dict(zip(in_time, count()))
        for place, event in enumerate(events):
            event.is_event, event.level = True, level_of(self.lines[event.members[0]])
            # The program's own level counts for more than the words of its message.
            by_words = min(worded.get(place, CALM), TROUBLE) if event.level else worded.get(place, CALM)
            event.severity = max(LEVELS.get(event.level.upper(), CALM), by_words)
            if turns:
                event.members.sort(key=turns.__getitem__)
        return events

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Those of the entries, and those of the lines below them that are no trace."""
        bodies = (block.body for block in self.blocks.values() if len(block.head) == 1)
        plain = (body for body in bodies if not any(FRAME.match(self.judged(at)) for at in body))
        below = [at for body in plain for at in body if self.lines[at].strip()]
        return self.events + self.patterns_of(below)

    def _raised(self, start: int) -> Sequence[int]:
        return self.blocks[start].head[1:] if start in self.blocks else ()

    def _by_cause(self, pattern: Pattern) -> Iterator[Pattern]:
        """One message may report different exceptions, and each is a pattern of its own."""
        if not self.blocks or self.blocks.keys().isdisjoint(pattern.members):
            yield pattern
            return
        groups: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for start in pattern.members:
            causes = (self.lines[at][:_CAUSE_WIDTH].translate(_NO_DIGITS) for at in self._raised(start))
            groups[tuple(causes)].append(start)
        yield from (replace(pattern, members=members) for members in groups.values())

    def time(self, index: int) -> str | None:
        line = self.lines[index]
        stamp = TIMESTAMP.search(line, 0, len(line) if line.startswith("{") else _STAMP_WIDTH)
        return stamp[0].strip() if stamp else None

    @cached_property
    def entries(self) -> Table:
        templates: dict[int, str] = {}
        for event in self.events:
            first = event.members[0]
            cause = [self.lines[index].strip()[:_CAUSE_WIDTH] for index in self._raised(first)[-1:]]
            templates |= dict.fromkeys(event.members, " ".join([spelled(event, self.lines[first]), *cause]))
        ends = (self.blocks[start].end if start in self.blocks else start + 1 for start in self.starts)
        lines = self.source.plain.lines
        entries = Table(ENTRIES, len(self.starts))
        entries.add("n", [b"%d" % (index + 1) for index in self.starts])
        entries.add("time", list(map(self.time, self.starts)))
        entries.add("level", [level_of(self.lines[index]) or None for index in self.starts])
        entries.add("pattern", [templates[index] for index in self.starts])
        entries.add("text", ["\n".join(lines[at:end]) for at, end in zip(self.starts, ends, strict=True)])
        return entries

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
    messages = (map(record.get, _MESSAGE_KEYS) for record in records if type(record) is dict)
    has_level = any(map(level_of, some))
    worded = sum(any(_is_message(text, has_level=has_level) for text in texts) for texts in messages)
    return Log(shape.kind, shape.source) if logged > len(some) / 2 and worded > len(records) / 2 else None


def _is_message(text: Json, *, has_level: bool) -> bool:
    """Without a level, a single word is more likely a record's id or its type."""
    return type(text) is str and bool(text) and (has_level or " " in text)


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
