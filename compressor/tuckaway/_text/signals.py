"""What programs of every kind write in the same way: times, stack frames, quantities and ids."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import cast


def any_of(*patterns: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Compiled on first use: a hook's one result needs few of these, and each takes up to 2 ms."""
    return cast("re.Pattern[str]", _Uncompiled("|".join(patterns), re.IGNORECASE if ignore_case else 0))


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        return vars(self).setdefault(name, getattr(re.compile(self.pattern, self._flags), name))


def words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = f"(?:{'|'.join(MONTHS)})"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC| [AP]M)?"
TIMESTAMP = re.compile(
    r"(?=\d[\d:/. -]|[A-Z][a-z]{2}[, ]| [\d ](?<![^\[]..))(?:"  # rules out most places at a glance
    rf"\d{{4}}[-/.]\d\d[-/.]\d\d[T _-]{_CLOCK}"
    rf"|(?:[A-Z][a-z]{{2}},? )?{_MONTH} +\d\d?,?(?: \d{{4}})? {_CLOCK}(?: \d{{4}}(?=\]))?"
    rf"|\d\d?[-/ ](?:{_MONTH}|\d\d?)[-/ ]\d{{2,4}}[: ]{_CLOCK}"
    rf"|(?:\d\d[-/]\d\d |(?<=^[IWEF])\d{{4}} |(?<![\w.])){_CLOCK}"
    r"|^\d{6,8}[ T-]\d{6}\b|(?<=^\[) *\d+\.\d{3,6}(?=\])"
    r'|(?:(?<=time":)|(?<="ts":)|(?<=stamp":)|(?<=^\[)|(?<=^- )|^)1\d{9}(?:\d{3}|\.\d+)?\b)'
)

FRAME = re.compile(
    r'\s+at \S|at [\w$.<>]+\(|\s*File ".*", line \d|\s+\d+: +\S+(?:::|$)'
    r"|\s*#\d+ +(?:0x|/|\[internal f|\{main|[A-Za-z][^(]*\(\d+\))"
    r"|\s+(?:from )?\S+:\d+(?::in | \+0x|$)|\s*\.\.\. \d+ (?:more|common)"
)
"""One frame of a stack trace."""

_CUT_WORDS = ("truncated", "omitted", "elided", "clipped", " more ", "showing ")
_PARTS = "(?:bytes|characters|chars|tokens|lines|rows|results|matches)"
_REMARK = r"(?:^\.\.\.|^[\[<(]|…)[\w .,\[(+]{0,30}"
_CUT = any_of(
    rf"(?m){_REMARK}\b(?:truncated|omitted|elided|clipped|more {_PARTS})\b",
    rf"\d (?:more )?{_PARTS} (?:truncated|omitted|elided|clipped)",
    r"(?:^|[\[<(])(?:warning: |note: )?(?:output|response|results?|content) (?:\w+ )?(?:truncated|clipped)",
    rf"(?:^|{_REMARK})showing (?:only )?(?:the )?(?:first|last) \d",
)
_CUT_REACH = 40
"""How far from its word such a remark may start or end."""


def line_of_cut(text: str) -> int | None:
    """The number of a line on which a program or a client says that it left out some of the output."""
    text = text.lower()
    for word in _CUT_WORDS:
        at = -1
        while (at := text.find(word, at + 1)) >= 0:
            if found := _CUT.search(text, max(at - _CUT_REACH, 0), at + _CUT_REACH):
                return text.count("\n", 0, found.start()) + 1
    return None


_UNITS = {"": 1.0, "%": 1.0, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "B": 1.0}
_UNITS |= {"m": 60.0, "h": 3_600.0, "d": 86_400.0}
_UNITS |= {
    letter + suffix: float((1024 if "i" in suffix else 1000) ** power)
    for power, letters in enumerate(("kK", "M", "G", "T"), 1)
    for letter in letters
    for suffix in ("", "B", "i", "iB")
}
_QUANTITY = re.compile(r"[$€£]?([-+]?\d+(?:,\d{3})*(?:\.\d+)?) ?([^\d\s]{0,3})(?: \(.*\))?")
_ELAPSED = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)")
"""Days, hours, minutes and seconds."""
_ID_CHARACTERS = b"0123456789abcdef-"
_PADDED_HEX = 8
_BATCH = 10_000


def size_of(text: str) -> float | None:
    """A comparable size for a text such as `1,200`, `3.5ms`, `1:02:45`, `000000ff` or `31 (2m ago)`."""
    if ":" in text and (elapsed := _ELAPSED.fullmatch(text)):
        return sum(
            float(part or 0) * _UNITS[unit] for part, unit in zip(elapsed.groups(), "dhms", strict=True)
        )
    if text.startswith("000") and len(text) >= _PADDED_HEX and not text.strip("0123456789abcdef"):
        return int(text, 16)
    found = _QUANTITY.fullmatch(text)
    return float(found[1].replace(",", "")) * _UNITS[found[2]] if found and found[2] in _UNITS else None


def skeleton(text: str) -> bytes:
    """A text without its digits, hexadecimal ones too: a quick and rough likeness, never one to count by."""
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
