"""Records spelled as keys and values: a block of `key: value` lines each, or a line of `key=value` each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count

from ...._runtime import deadline
from .grid import Grid, is_gap, spread

_KEY = r"([^\W\d](?:[\w./()%#-]| (?=[\w(])){0,40})"
_FIELD = re.compile(rf"\s*(?:[*-] )?{_KEY}[ \t.]*(?:::?(?:\s|$)|=|\|(?: |$))\s*(.*)")
_NEXT_FIELD = re.compile(rf"(?:\t|  )(?=[A-Z]){_KEY} *: ")
"""Another key on the same line, after padding."""
_PAIR = re.compile(r' *([^\W\d][\w.:%-]*)=(?:"((?:[^"\\]|\\.)*+)"|(\S*))')
_LOG_KEYS = frozenset(["level", "lvl", "msg", "message", "time", "ts", "timestamp"])
_FEWEST_RECORDS, _MOST_KEYS, _HEAD = 5, 200, 2_000
_KEYS_FOR_A_USUAL_ONE = 5
_NEARLY_ALL = 0.9
_FIELD_SHARE, _USUAL_KEYS_SHARE = 0.4, 0.25
"""The least shares of the lines that have any key, and a key that nearly all records have."""

Record = dict[str, str]


@dataclass
class _Block:
    lines: list[int] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    key: str = ""
    """The key whose value the next line may continue."""
    margin: int = 0

    def read(
        self, index: int, line: str, found: re.Match[str] | None, usual: Sequence[str], *, is_after_gap: bool
    ) -> None:
        indent = len(line) - len(line.lstrip())
        value = self.values.get(self.key, [])
        is_in_prose = len(value) > 1 and not value[0]  # below a key with no value
        if found and (found[1] in usual or not (is_in_prose or (value and indent > self.margin))):
            parts = [found[1], *(_NEXT_FIELD.split(found[2]) if ": " in found[2] else [found[2]])]
            for key, text in zip(parts[::2], parts[1::2], strict=True):
                self.values.setdefault(key, []).append(text.strip())
            self.key, self.margin = parts[-2], indent
        elif value and (is_in_prose or not is_after_gap):
            value.append(line.strip())
        else:
            return
        self.lines.append(index)


def parse(lines: Sequence[str]) -> Grid | None:
    """Blocks in which the same keys come round again."""
    if not (usual := _usual_keys(lines)):
        return None
    grid, columns, merged = Grid(None, []), dict[str, list[str]](), []
    for block in _blocks(lines, usual):
        # A block that lacks most of the usual keys is about the whole, or was cut off.
        if 2 * len(block.values.keys() & usual) >= len(usual):
            _add(
                grid, columns, block.lines[0], {key: "\n".join(v).strip() for key, v in block.values.items()}
            )
            grid.claimed.extend(block.lines)
            merged += block.lines[:1] if len(block.values.get(usual[1], ())) > 1 else []
        if len(columns) > min(_MOST_KEYS, _KEYS_FOR_A_USUAL_ONE * len(usual)):
            return None
    grid.claimed.extend(compress(count(), map(is_gap, lines)))
    if len(merged) < len(grid.starts) / 2:
        grid.guesses = [(index, "starting what may be several records, read as one") for index in merged]
    return grid


def _add(grid: Grid, columns: dict[str, list[str]], line: int, record: Record) -> None:
    """Add a row, and a column for each key that is new."""
    if not record.keys() <= columns.keys():
        columns |= {key: [""] * len(grid.starts) for key in record if key not in columns}
        grid.header, grid.columns = list(columns), list(columns.values())
    grid.add(line, [record.get(key, "") for key in columns])


def _usual_keys(lines: Sequence[str]) -> list[str]:
    sample = list(filter(None, spread(lines, 30)))
    if sum(map(bool, map(_FIELD.match, sample))) < _FIELD_SHARE * len(sample):
        return []
    fields = [found for line in lines[:_HEAD] if (found := _FIELD.match(line))]
    keys = Counter(found[1] for found in fields)
    # The count that most lines share is the number of records.
    [(size, _)] = Counter(map(keys.__getitem__, keys.elements())).most_common(1) or [(0, 0)]
    usual = [key for key, times in keys.items() if times >= _NEARLY_ALL * size]
    is_enough = size >= _FEWEST_RECORDS and size * len(usual) >= _USUAL_KEYS_SHARE * len(lines[:_HEAD])
    return usual if is_enough and len(usual) > 1 and not _are_nested(fields, usual) else []


def _are_nested(fields: Sequence[re.Match[str]], usual: Sequence[str]) -> bool:
    """Whether the blocks are only a part of one object, whose own keys stand further left."""
    margin = min(found.start(1) for found in fields if found[1] in usual)
    return len({found[1] for found in fields if found.start(1) < margin}) >= _FEWEST_RECORDS


def _blocks(lines: Sequence[str], usual: Sequence[str]) -> Iterator[_Block]:
    """A block ends where the first usual key comes again, or after a gap any of them."""
    block, is_after_gap = _Block(), False
    for index, line in enumerate(lines):
        deadline.check()
        if not (is_blank := is_gap(line)):
            key = found[1] if (found := _FIELD.match(line)) else ""
            if key in block.values and key in (usual if is_after_gap else usual[:1]):
                yield block
                block = _Block()
            block.read(index, line, found, usual, is_after_gap=is_after_gap)
        is_after_gap = is_blank
    yield block


def parse_pairs(lines: Sequence[str], *, logs: bool = False) -> Grid | None:
    """Lines made only of `key=value`. With a time, a level or a message they are a log, unless `logs`."""
    middle = _pairs(lines[len(lines) // 2])
    if len(middle) < 3 or not (logs or _LOG_KEYS.isdisjoint(middle)):
        return None
    grid, columns = Grid(None, []), dict[str, list[str]]()
    for index, line in enumerate(lines):
        if record := _pairs(line):
            _add(grid, columns, index, record)
        if len(columns) > _MOST_KEYS:
            return None
    return grid


def _pairs(line: str) -> Record:
    parts = _PAIR.split(line.rstrip()) if _PAIR.match(line) else ["no pair"]
    pairs = zip(parts[1::4], parts[2::4], parts[3::4], strict=True)
    return {} if any(parts[::4]) else {key: quoted or bare or "" for key, quoted, bare in pairs}
