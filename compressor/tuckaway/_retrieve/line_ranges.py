"""Ranges of lines, such as `120-160` or `-20`."""

import re
from collections.abc import Iterator

from .._model.errors import TuckawayError
from .._text.source import Source

_RANGE = re.compile(r"L?(\d{1,12})?\s*(?:(-|–|:|\.\.|to)\s*L?(\d{1,12})?)?")


def numbered_lines(source: Source, wanted: str) -> Iterator[str]:
    lines = source.lines
    return (f"{index + 1}: {lines[index]}\n" for span in spans_of(wanted, len(lines)) for index in span)


def spans_of(wanted: str, total: int) -> list[range]:
    spans = []
    for part in wanted.strip("[] ").split(","):
        found = _RANGE.fullmatch(part.strip())
        if not found or not (found[1] or found[3]):
            raise TuckawayError(f'Cannot read lines={wanted[:80]!r}. Write "120-160", "7" or "5-9,40-".')
        if found[1] is None:  # "-20" is the last twenty
            first, last = max(total - int(found[3]) + 1, 1), total
        else:
            first = max(int(found[1]), 1)
            last = int(found[3]) if found[3] else total if found[2] else first
        if first > min(last, total):
            raise TuckawayError(f"There are no lines {part.strip()}. The text has lines 1-{total}.")
        spans.append(range(first - 1, min(last, total)))
    return spans
