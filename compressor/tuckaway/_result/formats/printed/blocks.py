"""Records spelled as keys and values: a block of `key: value` lines each, or a line of `key=value` each."""

import re
from array import array
from collections import Counter
from itertools import pairwise, starmap

from ...._runtime import deadline
from ...._text.source import Source
from ...records.shapes import Rows
from .tables import TITLE_LINES, Grid, is_rule, rows_shape

_KEY = r"([^\W\d](?:[\w./()%#-]| (?=[\w(])){0,40})"
_FIELD = re.compile(rf"\s*(?:[*-] )?{_KEY}[ \t.]*(?:::?(?:\s|$)|=|\|(?: |$))\s*(.*)")
_NEXT_FIELD = re.compile(rf"(?:\t|  )(?=[A-Z]){_KEY} *: ")
"""Another key on the same line, after padding."""
_PAIR = re.compile(r' *([^\W\d][\w.:%-]*)=(?:"((?:[^"\\]|\\.)*+)"|(\S*))')
_LOG_KEYS = frozenset(["level", "lvl", "msg", "message", "time", "ts", "timestamp"])
_FEWEST_RECORDS = 5
_MOST_KEYS = 200
_HEAD = 2_000
_NEARLY_ALL = 0.9
_FIELD_SHARE, _USUAL_KEYS_SHARE, _PUNCTUATED_SHARE = 0.4, 0.25, 0.15
"""Shares of the lines: the least with any key, the least with a usual one, and the most that end as code."""

Record = dict[str, str]


def parse(source: Source) -> Rows | None:
    """Blocks in which the same keys come round again."""
    sample = source.plain.sample
    # Settings and style sheets have keys too, and punctuation that a report has no need of.
    punctuated = sum(line.rstrip().endswith((";", ",", "{", '"')) or line[0] == "[" for line in sample)
    if source.plain.share(_FIELD) < _FIELD_SHARE or punctuated > _PUNCTUATED_SHARE * len(sample):
        return None
    lines = source.plain.lines
    keys = Counter(found[1] for line in lines[:_HEAD] if (found := _FIELD.match(line)))
    # The count that most lines share is the number of records.
    [(size, _)] = Counter(count for count in keys.values() for _ in range(count)).most_common(1) or [(0, 0)]
    usual = [key for key, count in keys.items() if count >= _NEARLY_ALL * size]
    covered = size * len(usual) / max(sum(map(bool, lines[:_HEAD])), 1)
    if size < _FEWEST_RECORDS or len(usual) < 2 or covered < _USUAL_KEYS_SHARE:
        return None
    blocks = _Blocks(lines, usual)
    starts = blocks.starts(keys)
    if starts[0] > TITLE_LINES or _are_tails(lines, starts, usual):
        return None
    # A line above each block, such as a device's name, is its heading.
    headed = [blocks.could_head(start - 1) for start in starts]
    lead = 1 if headed[0] and sum(headed) > _NEARLY_ALL * len(starts) else 0
    records, stray = {}, [index for index in range(starts[0] - lead) if lines[index].strip()]
    for start, end in zip(starts, [*(start - lead for start in starts[1:]), len(lines)], strict=True):
        deadline.check()
        heading = {"heading": lines[start - 1].strip().removesuffix(":")} if lead else {}
        records[start] = heading | blocks.record(range(start, end), stray)
    # A block at either end that lacks most of the usual keys is about the whole, or was cut off.
    for start, end in ((starts[0], starts[1]), (starts[-1], len(lines))) if len(starts) > 2 else ():
        if 2 * len(records[start].keys() & usual) < len(usual):
            del records[start]
            stray = sorted({*stray, *(index for index in range(start, end) if not _is_gap(lines[index]))})
    merged = sum(record.get(usual[1], "").count("\n") > 0 for record in records.values())
    caveats = (
        [f"{merged:,} rows repeat a key, and may each be several records."] if 0 < merged < size / 2 else []
    )
    return _shape(source, records, stray, starts[0], caveats)


def _are_tails(lines: list[str], starts: list[int], usual: list[str]) -> bool:
    """Whether the keys only end records that begin further up. Each row would hold the next one's start."""

    def has_heading(start: int, end: int) -> bool:
        outdented = (line for line in lines[start + 1 : end - 1] if line[:1].strip() and not _is_gap(line))
        return lines[start][:1].isspace() and any(not line.startswith(tuple(usual)) for line in outdented)

    return sum(starmap(has_heading, pairwise(starts))) > _NEARLY_ALL * len(starts)


def parse_pairs(source: Source, *, logs: bool = False) -> Rows | None:
    """Lines made only of `key=value`. With a time, a level or a message they are a log, unless `logs`."""
    lines = source.plain.lines
    middle = _pairs(lines[len(lines) // 2]) if source.plain.share(_PAIR) > _NEARLY_ALL else {}
    if len(middle) < 3 or not (logs or _LOG_KEYS.isdisjoint(middle)):
        return None
    read = {index: _pairs(line) for index, line in enumerate(lines) if line.strip()}
    stray = [index for index, record in read.items() if not record]
    return _shape(source, {index: record for index, record in read.items() if record}, stray, 0, [])


def _pairs(line: str) -> Record:
    parts = _PAIR.split(line.rstrip())
    if any(parts[::4]):
        return {}
    return {
        key: quoted or bare or "" for key, quoted, bare in zip(*(parts[n::4] for n in (1, 2, 3)), strict=True)
    }


class _Blocks:
    def __init__(self, lines: list[str], usual: list[str]) -> None:
        self._lines, self._usual = lines, usual
        self._fields = [found.groups() if (found := _FIELD.match(line)) else ("", "") for line in lines]
        followed = Counter(
            key
            for (key, value), (next_key, _), below in zip(
                self._fields, self._fields[1:], lines[1:], strict=False
            )
            if key and not value and not next_key and not _is_gap(below)
        )
        blocks = sum(key == usual[0] for key, _ in self._fields)
        self._prose_keys = {key for key, count in followed.items() if count > blocks / 2}
        """Keys whose value is the free text below them."""

    def starts(self, counts: Counter[str]) -> list[int]:
        """The first line of each record: the first usual key, or after a gap a key that the record has."""
        starts: list[int] = []
        seen: set[str] = set()
        for index, (key, _) in enumerate(self._fields):
            after_gap = counts[key] > 1 and (index == 0 or _is_gap(self._lines[index - 1]))
            if (key == self._usual[0] or after_gap) and (not starts or key in seen):
                starts.append(index)
                seen = set()
            seen.add(key)
        return starts

    def could_head(self, index: int) -> bool:
        return index >= 0 and not _is_gap(self._lines[index]) and self._fields[index][0] not in self._usual

    def record(self, block: range, stray: list[int]) -> Record:
        values: dict[str, list[str]] = {}
        current, margin, above = "", 0, ""
        last_key = max((index for index in block if self._fields[index][0] in self._usual), default=0)
        for index in block:
            line, (key, value) = self._lines[index], self._fields[index]
            indent = len(line) - len(line.lstrip())
            # Keys may be aligned on their right, so an indented one continues a value only after other text.
            continues = current in self._prose_keys or (indent > margin and not (key and above))
            if key and (not continues or (key in self._usual and key not in values)):
                parts = [key, *_NEXT_FIELD.split(value)]
                for name, text in zip(parts[::2], parts[1::2], strict=True):
                    values.setdefault(name, []).append(text.strip())
                current, margin, above = key, indent, key
            elif current and (continues or index < last_key) and not _is_gap(line):
                values[current].append(line.strip())
                above = ""
            elif not _is_gap(line):
                stray.append(index)
        return {key: "\n".join(parts).strip() for key, parts in values.items()}


def _is_gap(line: str) -> bool:
    """A blank line or a rule, perhaps with the record's number in it."""
    return not line.strip() or is_rule(line) or line.startswith(("***", "-[ "))


def _shape(
    source: Source, records: dict[int, Record], stray: list[int], start: int, caveats: list[str]
) -> Rows | None:
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    if not 1 < len(keys) <= _MOST_KEYS:
        return None
    columns = [[record.get(key, "") for record in records.values()] for key in keys]
    return rows_shape(source, Grid(keys, columns, array("q", records), stray, start), caveats)
