"""What programs of every kind write in the same way: failures, times, quantities and variable parts."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, takewhile
from operator import eq
from typing import TypeVar

T = TypeVar("T")


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ALARMS = (
    *words_in("""
        error fail fatal panic exception crash critical segfault deadlock corrupt denied refused reject
        forbidden unauthori abort timeout killed killing unhealthy unavailable unreachable unable cannot
        can't notfound not_found notready degraded evicted backoff back-off firing exceeded broken abnormal
    """),
    *("out of memory", "timed out", "timed_out", "could not", "not found", "not ready", "invalid "),
)


def alarm_in(text: str) -> bool:
    """Whether a text holds a word of trouble."""
    return any(map(f"{text.lower()} ".__contains__, _ALARMS))


_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC| [AP]M)?"
TIMESTAMP = re.compile(
    rf"\d{{4}}[-/.]\d\d[-/.]\d\d[T _-]{_CLOCK}"
    rf"|(?:[A-Z][a-z]{{2}},? )?{_MONTH} +\d\d?,?(?: \d{{4}})? {_CLOCK}(?: \d{{4}}(?=\]))?"
    rf"|\d\d?[-/ ](?:{_MONTH}|\d\d?)[-/ ]\d{{2,4}}[: ]{_CLOCK}"
    rf"|(?:\d\d[-/]\d\d |(?<=^[IWEF])\d{{4}} )?{_CLOCK}"
    r"|^\d{6,8}[ T-]\d{6}\b|(?<=^\[) *\d+\.\d{3,6}(?=\])"
    r'|(?:(?<=time":)|(?<="ts":)|(?<=stamp":)|^)1\d{9}(?:\d{3}|\.\d+)?\b'
)

FRAME = re.compile(
    r'\s+at \S|at [\w$.<>]+\(|\s*File ".*", line \d|\s+\d+: +\S+(?:::|$)'
    r"|\s*#\d+ +(?:0x|/|\[internal f|\{main|[A-Za-z][^(]*\(\d+\))"
    r"|\s+(?:from )?\S+:\d+(?::in | \+0x|$)|\s*\.\.\. \d+ (?:more|common)"
)
"""One frame of a stack trace."""

_UNITS = {"": 1.0, "%": 1.0, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "B": 1.0}
_UNITS |= {
    letter + suffix: float((1024 if "i" in suffix else 1000) ** power)
    for power, letters in enumerate(("kK", "M", "G", "T"), 1)
    for letter in letters
    for suffix in ("", "B", "i", "iB")
}
_QUANTITY = re.compile(r"[$€£]?(-?\d+(?:\.\d+)?) ?([^\d\s]{0,3})")
_ID_CHARACTERS = b"0123456789abcdef-"
_BATCH = 20_000


def quantities(texts: Sequence[str]) -> list[float] | None:
    """Comparable sizes for texts such as `12`, `3.5ms` or `20Mi`, or None unless all of them have one."""
    try:
        return list(map(float, texts))
    except ValueError:
        pass
    found = list(takewhile(bool, map(_QUANTITY.fullmatch, texts)))
    units = {quantity[2] for quantity in found if quantity}
    if len(found) < len(texts) or (len(units) > 1 and not units <= _UNITS.keys()):
        return None
    return [float(quantity[1]) * _UNITS.get(quantity[2], 1) for quantity in found if quantity]


def median(ordered: Sequence[T], counts: Mapping[T, int]) -> T:
    """The middle of some values, given in order with how often each occurs."""
    totals = list(accumulate(map(counts.__getitem__, ordered)))
    return ordered[bisect_left(totals, totals[-1] / 2)]


def skeletons(lines: Sequence[str], prepare: Callable[[str], str] | None = None) -> Iterator[bytes]:
    """Each line without its digits, hexadecimal ones too. Lines that differ only in ids come out equal."""
    for batch in batches(lines):
        text = "\n".join(batch)
        yield from skeleton(prepare(text) if prepare else text).split(b"\n")


def skeleton(text: str) -> bytes:
    return text.encode().translate(None, _ID_CHARACTERS)


def shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: sum(takewhile(bool, map(eq, first, last)))]


def batches(items: Sequence[str]) -> Iterator[Sequence[str]]:
    """Slices large enough to keep loops in C and small enough to bound memory."""
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def lines_with(words: Iterable[str], text: str) -> list[int]:
    """The indexes of the lines of `text` that hold any of `words`. Far quicker than a regular expression."""
    ends = set()
    for word in words:
        at = text.find(word)
        while at >= 0:
            end = text.find("\n", at + len(word))
            ends.add(end if end >= 0 else len(text))
            at = text.find(word, end) if end >= 0 else -1
    indexes, index, start = [], 0, 0
    for end in sorted(ends):
        index += text.count("\n", start, end)
        indexes.append(index)
        start = end
    return indexes
