"""Columns aligned with spaces, as `ps`, `kubectl`, `docker` and `df` print them."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from ..._text.signals import skeleton
from ..._text.source import Source
from ..shapes.records import Rows
from .tables import is_header, rows_shape

_CELL = re.compile(r"\S+(?: \S+)*")
_RULE = re.compile(r"[\s=─+-]*$")
_TITLE_ROWS = 9

Splitter = Callable[[str], list[str] | None]


def parse(source: Source) -> Rows | None:
    lines = source.plain.lines
    for start, line in enumerate(lines[: min(_TITLE_ROWS, len(lines) - 3)]):
        words = line[:2_000].split()
        if not _looks_like_header(words, line, lines[start + 1 : start + 30]):
            continue
        for header, split in (
            _by_position(line),
            _by_words(words),
            _by_words([*words[:-2], " ".join(words[-2:])]),
        ):
            if len(header) > 1 and (shape := _read(source, start, header, split)):
                return shape
    return None


def _looks_like_header(words: list[str], line: str, below: list[str]) -> bool:
    if "  " not in line.strip() or words[0].endswith(":") or words[-1].endswith(":"):
        return False
    if below[0].strip() and _RULE.match(below[0]):
        return is_header(words[1:])
    lower_case = sum(word[0].islower() for word in words) > len(words) // 3
    like_a_row = any(other != line and skeleton(other) == skeleton(line) for other in below)
    return is_header(words) and not lower_case and not like_a_row


def parse_headless(source: Source) -> Rows | None:
    """Rows whose cells start at the same places, with no header above them."""
    layouts = Counter(tuple(cell.start() for cell in _CELL.finditer(line)) for line in source.plain.sample)
    starts, count = layouts.most_common(1)[0] if layouts else ((), 0)
    if len(starts) < 2 or count < max(0.8 * layouts.total(), 10):
        return None
    return _read(source, -1, [f"c{n}" for n in range(1, len(starts) + 1)], _cut_at(list(starts)))


def _by_position(line: str) -> tuple[list[str], Splitter]:
    cells = list(_CELL.finditer(line))
    return [cell[0] for cell in cells], _cut_at([cell.start() for cell in cells])


def _cut_at(starts: list[int]) -> Splitter:
    bounds = list(pairwise([0, *starts[1:], None]))

    def split(line: str) -> list[str] | None:
        if len(line) <= starts[1] or any(line[start - 2 : start].strip() for start in starts[1:]):
            return None
        cells = [line[start:end].rstrip() for start, end in bounds]
        return None if any(cell[:1] == " " for cell in cells[1:]) else [cells[0].lstrip(), *cells[1:]]

    return split


def _by_words(header: list[str]) -> tuple[list[str], Splitter]:
    """For columns that are aligned right or overflow. Only the last may hold spaces."""

    def split(line: str) -> list[str] | None:
        cells = line.rstrip().split(None, len(header) - 1)
        return cells if len(cells) == len(header) else None

    return header, split


def _read(source: Source, start: int, header: list[str], split: Splitter) -> Rows | None:
    lines = source.plain.lines
    rows: dict[int, list[str]] = {}
    stray = [index for index in range(start) if lines[index].strip()]
    for index in range(start + 1, len(lines)):
        if not _RULE.match(lines[index]):
            cells = split(lines[index])
            if cells and cells != header:
                rows[index] = cells
            else:
                stray.append(index)
                if len(stray) > 20 + len(rows):
                    return None
    return rows_shape(source, header, rows, stray) if _is_regular(list(rows.values())[:300]) else None


def _is_regular(rows: list[list[str]]) -> bool:
    """Cutting in the wrong places mixes numbers and words in a column, or leaves cells to the last one."""
    columns = list(zip(*rows, strict=True))
    numeric = [sum(cell[:1].isdigit() for cell in column) / len(column) for column in columns[:-1]]
    spilled = columns and sum("   " in cell for cell in columns[-1]) > len(rows) / 3
    return not spilled and sum(0.2 < share < 0.8 for share in numeric) <= len(columns) // 3
