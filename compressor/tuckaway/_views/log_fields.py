"""What varies within a log's patterns: ranges and outliers of numbers, and the commonest values of the rest.

A typical example hides the one slow request or the one status 500, so those lines are shown as well.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .._shapes.log import Log
from .._shapes.patterns import Pattern
from .._signals import TIMESTAMP, quantities
from .sheet import clip, clip_middle, tally

_NAMED = re.compile(r'"?([A-Za-z_][\w.-]*)(?:=|":)(?!$)')
_LABEL = re.compile(r"[A-Za-z][A-Za-z_-]{1,20}:")
_STATUS_OR_TIME = re.compile(r"\W?(?:[1-5]\d\d|[\d.]+[nµum]?s)\W?")
_MEASURE = re.compile(
    r"(?i)time$|took|dur|elapsed|latency|delay|lag|size|bytes|len|count|total|used|usage|load|depth|rate|ms$|sec|mem|cpu"
)
_UNIT = re.compile(r"(?i)(?:[nµum]?s|msec|sec|(?:milli)?seconds|bytes|[kmg]i?b|%)\W*$")
_CLOCK = re.compile(r"\d:\d\d|^\[?\d{4}-\d\d")
_WRAPPING = "\"',;()[]{}"
_BATCH = 20_000
_MOST_PATTERNS = 60
_MOST_WORDS = 60


@dataclass
class _Field:
    name: str
    unit: str
    values: list[str] = field(default_factory=list)
    """As they stood in the line, with any name and punctuation."""
    lines: list[int] = field(default_factory=list)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.values)

    @cached_property
    def sizes(self) -> dict[str, float] | None:
        """The size of each value, if this field measures something. Ids and ports do not."""
        example = _bare(self.values[0])
        if not (
            self.unit or _MEASURE.search(self.name) or _UNIT.search(example.lstrip("-.0123456789")[:8] or "x")
        ):
            return None
        sizes = quantities([_bare(value) for value in self.counts]) if example[:1] in "-0123456789" else None
        is_date = sizes and min(sizes) > 1e9 and max(sizes) < 1.2 * min(sizes)
        return dict(zip(self.counts, sizes, strict=True)) if sizes and not is_date else None

    def line_of(self, value: str) -> int:
        return self.lines[self.values.index(value)]


class Fields:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._own: dict[Pattern, list[_Field]] = {}
        self._shared: dict[str, _Field] = {}
        self.named = any("=" in line or '{"' in line for line in log.source.sample[::4])
        """Whether SQL is likely to offer a table of fields."""
        for pattern in sorted(log.patterns, key=lambda pattern: -len(pattern.members))[:_MOST_PATTERNS]:
            self._own[pattern] = list(self._read(pattern))

    def overall(self) -> Iterator[str]:
        """Named measures, taken over all patterns."""
        measures = [found for found in self._shared.values() if len(found.counts) > 4 and found.sizes]
        for found in sorted(measures, key=lambda found: -len(found.values))[:3]:
            yield "\n".join(self._range(found, 3))

    def of(self, pattern: Pattern) -> Iterator[str]:
        count = len(pattern.members)
        for found in self._own.get(pattern, ()):
            distinct = len(found.counts)
            if count < 4 or distinct == 1:
                continue
            if found.sizes and distinct > 4:
                if found.name not in self._shared or len(self._shared[found.name].values) > count:
                    yield "\n".join(
                        f"    {line}" for line in self._range(found, found.name not in self._shared)
                    )
            elif distinct <= 8 and distinct * 2 <= count:
                values = [(_bare(v), n, found.line_of(v) + 1) for v, n in found.counts.most_common()]
                listed = (
                    f"{clip_middle(v, 60)} ×{n}" + f" (line {at})" * (n * 10 < count) for v, n, at in values
                )
                yield f"    {found.name}: {', '.join(listed)}"
            elif not _bare(found.values[0]).isdigit() and found.counts.most_common(1)[0][1] > max(
                2, count / 25
            ):
                common = [(_bare(value), n) for value, n in found.counts.most_common(3)]
                mostly, last = tally(common, 3, 60), clip(_bare(found.values[-1]), 60)
                yield f"    {found.name}: {distinct:,} values, mostly {mostly}; last {last}"

    def _range(self, found: _Field, outliers: int) -> Iterator[str]:
        sizes = found.sizes or {}
        ordered = sorted(found.values, key=sizes.__getitem__)
        low, middle, high = ordered[0], ordered[(len(ordered) - 1) // 2], ordered[-1]
        unit = f" {found.unit}" * bool(found.unit)
        yield (
            f"{found.name} ({len(ordered):,} values): min {_bare(low)}, median {_bare(middle)}, "
            f"max {_bare(high)}{unit} (line {found.line_of(high) + 1})"
        )
        for rank, value in enumerate(sorted(sizes, key=sizes.__getitem__, reverse=True)[:outliers]):
            if sizes[value] > 3 * sizes[middle] or (rank == 0 and outliers > 1):
                index = found.line_of(value)
                yield f"    {index + 1}: {clip_middle(self._log.lines[index].rstrip(), 300)}"

    def _read(self, pattern: Pattern) -> Iterator[_Field]:
        members = pattern.members
        example = self._log.lines[members[0]]
        words = _words([example[:4_000]])
        if len(words) > _MOST_WORDS or len(example) > 4_000:
            return
        columns: list[list[str]] = [[] for _ in words]
        for start in range(0, len(members), _BATCH):
            batch = members[start : start + _BATCH]
            flat = _words([self._log.lines[index] for index in batch])
            if len(flat) != len(batch) * len(words):
                return
            for position, column in enumerate(columns):
                cells = flat[position :: len(words)]
                # Equal words share one string, which keeps a huge log's columns small.
                column += map(sys.intern, cells) if len(members) > _BATCH else cells
        stamp = TIMESTAMP.search(example, 0, 80)
        skipped = len(_words([example[: stamp.end()]])) if stamp and stamp.start() < 2 else 0
        for position in range(skipped, len(words)):
            if not _CLOCK.search(words[position]) and (
                found := self._field(words, position, columns[position], members)
            ):
                yield found

    def _field(self, words: list[str], position: int, values: list[str], members: list[int]) -> _Field | None:
        word, before = words[position], words[position - 1] if position else ""
        if not any(map(str.isdigit, word)) and values.count(word) == len(values):
            return None
        after = words[position + 1].strip(_WRAPPING + ".") if position + 1 < len(words) else ""
        named = _NAMED.match(word.rpartition("{")[2])
        name = named[1] if named else before.strip(_WRAPPING + ":") if _LABEL.fullmatch(before) else ""
        unit = after if _UNIT.fullmatch(after) else ""
        # Without a name, a field is told by the word before it, and must itself be short.
        plain = before.isalpha() and before.islower() and len(word) < 30 and not word.istitle()
        if not (name or unit or plain or _STATUS_OR_TIME.fullmatch(word)):
            return None
        found = _Field(
            name or (f"after {clip(before, 24)!r}" if before.isalpha() else f"word {position + 1}"),
            unit,
            values,
            members,
        )
        if name.replace("_", "").replace(".", "").isalpha() and found.sizes:
            shared = self._shared.setdefault(name, _Field(name, unit))
            if shared.unit == unit:
                shared.values += values
                shared.lines += members
        return found


def _words(lines: Sequence[str]) -> list[str]:
    return " ".join(lines).replace(',"', ', "').split()


def _bare(word: str) -> str:
    """A value without its name and the punctuation around it."""
    return word.rpartition('":')[2].rpartition("=")[2].strip(_WRAPPING) or '""'
