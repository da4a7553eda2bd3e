"""A log: entries, each a line with any stack trace below it, grouped by pattern."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from operator import itemgetter

from ..._model.cached import cached_property
from ..._text.signals import FRAME, TIMESTAMP, any_of, skeleton
from ..._text.values import Json, embedded, from_python
from .base import Shape
from .flatten import flatten
from .patterns import Pattern, level_of, mine
from .table import LINE, Table

EXCEPTION = re.compile(r"\s*(?:Caused by: )?[\w.$\\]*(?:Exception|Error|Throwable|Interrupt|Exit)\b(?::|$)")
_CONTINUES = any_of(
    r"\s|$|[\])}\"]+,?\s*$|goroutine \d",
    r"Caused by\b|Traceback \(|Stack ?trace|\[stacktrace|During handling|The above exception",
    FRAME.pattern,
    EXCEPTION.pattern,
)
_RAISED = re.compile(r"(?:\w+\.)*[A-Z][a-z]\w+(?:: |$)")
"""The last line of a Python traceback, whatever the exception is called."""
_PAIR = re.compile(r'(?<![^\s,;({])([A-Za-z_][\w.-]*+)=("(?:[^"\\]|\\.)*+"|[^\s,;]*+)')
_STAMP_WIDTH = 80


@dataclass(eq=False)
class Log(Shape):
    @cached_property
    def lines(self) -> list[str]:
        return self.source.plain.lines

    @cached_property
    def ends(self) -> dict[int, int]:
        """For each entry of several lines, its first line's index and the index after its last."""
        lines, ends, start = self.lines, dict[int, int](), 0
        # Most lines of most logs start alike, so few openings need the full test.
        opening = itemgetter(slice(2))
        doubtful = {start for start in set(map(opening, lines)) if not _opens_entry(start)}
        is_doubtful = map(doubtful.__contains__, map(opening, lines)) if doubtful else ()
        in_trace = False
        for index in compress(count(), is_doubtful):
            if ends.get(start) != index:
                start, in_trace = index - 1, False
            line = lines[index][:300]
            if _CONTINUES.match(line):
                in_trace = in_trace or bool(FRAME.match(line) or line.startswith("goroutine"))
            elif not (in_trace and self._is_inside_trace(index)):
                continue
            if start >= 0:
                ends[start] = index + 1
        return {start: end for start, end in ends.items() if any(lines[start + 1 : end])}

    def _is_inside_trace(self, index: int) -> bool:
        """Whether a line that is no frame belongs to the trace above it, as a function's name does in Go."""
        below = self.lines[index + 1][:300] if index + 1 < len(self.lines) else "end"
        belongs = _CONTINUES.match(below) or self._ends_traceback(index)
        return bool(belongs) and not self.time(index) and not level_of(self.lines[index][:20])

    def _ends_traceback(self, index: int) -> bool:
        above = self.lines[max(index - 3, 0) : index]
        return any(line.startswith('  File "') for line in above) and bool(
            _RAISED.match(self.lines[index][:300])
        )

    @cached_property
    def starts(self) -> Sequence[int]:
        if not self.ends and all(self.lines):
            return range(len(self.lines))
        inside = {index for start, end in self.ends.items() for index in range(start + 1, end)}
        return [index for index, line in enumerate(self.lines) if line and index not in inside]

    @cached_property
    def patterns(self) -> list[Pattern]:
        whole = len(self.starts) == len(self.lines)
        patterns = mine(self.lines if whole else [self.lines[index] for index in self.starts], self.starts)
        return [part for pattern in patterns for part in self._by_cause(pattern)] if self.ends else patterns

    def causes(self, start: int) -> list[int]:
        """The lines that tell an entry from others with the same first line: mostly, its exceptions."""
        below = [index for index in range(start + 1, self.ends.get(start, 0)) if self.lines[index].strip()]
        named = [
            i
            for i in below
            if EXCEPTION.match(self.lines[i], 0, 300) or (i == below[-1] and self._ends_traceback(i))
        ]
        is_trace = any(FRAME.match(self.lines[index], 0, 300) for index in below[:6])
        return named if named or is_trace else below[:2]

    def _by_cause(self, pattern: Pattern) -> Iterator[Pattern]:
        """One message may report different exceptions, and each is a pattern of its own."""
        if self.ends.keys().isdisjoint(pattern.members):
            yield pattern
            return
        groups: defaultdict[tuple[bytes, ...], list[int]] = defaultdict(list)
        for start in pattern.members:
            causes = self.causes(start) if start in self.ends else ()
            groups[tuple(skeleton(self.lines[index][:120]) for index in causes)].append(start)
        for causes_seen, members in groups.items():
            suffix = f" {self.lines[self.causes(members[0])[-1]].strip()[:120]}" if causes_seen else ""
            yield replace(pattern, template=pattern.template + suffix, members=members)

    def time(self, index: int) -> str | None:
        stamp = TIMESTAMP.search(self.lines[index], 0, _STAMP_WIDTH)
        return stamp[0].strip() if stamp else None

    @cached_property
    def tables(self) -> list[Table]:
        owners = {index: pattern for pattern in self.patterns for index in pattern.members}
        entries = Table("entries", len(self.starts))
        entries.add("n", [b"%d" % (index + 1) for index in self.starts])
        entries.add("time", list(map(self.time, self.starts)))
        entries.add("level", [owners[index].level or None for index in self.starts])
        entries.add("pattern", [owners[index].template for index in self.starts])
        entries.add("text", ["\n".join(self.lines[i : self.ends.get(i, i + 1)]) for i in self.starts])
        found = {index: fields for index in self.starts if (fields := fields_of(self.lines[index]))}
        if not found:
            return [entries]
        nested = flatten({"fields": list(found.values())}, len(self.source.text))
        nested[0].columns[LINE] = [b"%d" % (index + 1) for index in found]
        return [entries, *nested] if nested[0].size == len(found) else [entries]


def fields_of(line: str) -> dict[str, Json]:
    """The JSON object that ends a line, or else its `key=value` pairs."""
    brace = line.find('{"')
    fields: dict[str, Json] | None = embedded(line[brace:]) if brace >= 0 else None
    if fields is not None or "=" not in line:
        return fields or {}
    return from_python({key: value.strip('"') for key, value in _PAIR.findall(line)})  # type: ignore[no-any-return]


def _opens_entry(opening: str) -> bool:
    return opening[:1].isdigit() or (opening[:1] == "[" and opening[1:].isdigit()) or opening == '{"'


def sql_tables(shape: Shape) -> list[Table]:
    """What SQL offers besides `lines`."""
    return shape.tables
