"""What compilers and linters say about a place in a file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._runtime import deadline
from ..._text.signals import any_of, lines_with

_SEVERITY = r"(?P<severity>(?i:(?:fatal )?error|warning)|[✖⚠])"
_LINT = r"(?P<lint>[A-Z]{1,5}\d{3,4})(?:/[\w/-]+)?"
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(][^:(]*+)[:(](?P<line>\d+)(?:[:,]\d+)*\)?"
_ON_ONE_LINE = re.compile(
    rf"\s*(?:\[\w+\] |##\[\w+\]|\d+>)?{_PLACE} ?[:-]? +"
    rf"(?:{_SEVERITY}(?: (?P<code>[A-Z]+\d+))? ?: *|{_LINT}:? )(?:\[(?P<tag>[a-z-]+)\] )?(?P<message>.*)"
)
_BARE = re.compile(
    r"\s*\[?(?P<file>[^\s:\[]+\.[a-z]\w*):(?: line )?(?P<line>\d+)(?::|, col )\d+[:,\]]? "
    r"(?!note:)(?P<message>\S.*)"
)
"""A linter's line with no severity. One space after the column tells it from a search hit."""
DIAGNOSTIC = re.compile(
    rf"\s*\S+[:(]\d+\S*(?: -)? +(?:fatal error|error|warning|note|[A-Z]{{1,4}}\d{{3,4}})\b|{_BARE.pattern}"
)
"""How any of these starts."""
_HEADLINE = re.compile(rf"\s*(?:{_SEVERITY}(?:\[(?P<code>[\w-]+)\])?:|{_LINT}) (?P<message>.*)")
_MARKED = any_of(r"\s*(?P<severity>[x×!⚠]) (?:(?P<code>[\w()/-]+): )?(?P<message>.*)")
_ARROWS = ("--> ", ",-[", "╭─[", "┌─ ")
_ARROW = re.compile(rf"\s*(?:{'|'.join(map(re.escape, _ARROWS))}){_PLACE}")
"""The place, drawn under a headline."""
_PLACE_ALONE = re.compile(rf"{_PLACE}:$")
_UNDER_FILE = re.compile(
    rf"\s+(?P<line>\d+):\d+\s+{_SEVERITY}\s+(?P<message>.*?\S)(?:  ++(?P<code>[@\w/-]+))?$"
)
_TRAILING_CODE = re.compile(r"[\[(]([a-zA-Z-][\w=+/-]*)[\])]\s*$")
NOTE = re.compile(r"(?:\S+: )?(?:note|help): ")
"""A line that adds to the diagnostic above it, and means nothing alone."""
_QUOTED_SOURCE = re.compile(rf"\s+\S|\d+ +[|+-]|\.\.\.$|{NOTE.pattern}")
_SYMBOLS = dict.fromkeys("✖×x", "error") | dict.fromkeys("⚠!", "warning")
_BARE_SHARE = 0.1
_WIDTH = 600
_CODE_WIDTH = 80
_MOST_WRAPPED = 8
_MOST_QUOTED = 40


class Diagnostic(NamedTuple):
    at: int
    file: str
    line: str
    severity: str
    code: str
    message: str
    end: int
    """The index after its last line: a message may wrap, or give its place on another line."""


def diagnostics_in(lines: list[str], lowered: str, sample: list[str]) -> Iterator[Diagnostic]:
    """`lowered` is the lines' text in lower case, and `sample` some of them."""
    is_bare = sum(map(bool, map(_BARE.match, sample))) > _BARE_SHARE * len(sample)
    is_lint = is_bare or any((found := _ON_ONE_LINE.match(line)) and found["lint"] for line in sample)
    file, looked = "", 0
    for index in (
        range(len(lines)) if is_lint else lines_with(("error", "warning", *_ARROWS, "✖", "⚠"), lowered)
    ):
        deadline.check()
        line, first, end = lines[index][:_WIDTH], index, index + 1
        if found := _ON_ONE_LINE.match(line):
            parts = found.groupdict()
        elif is_bare and (found := _BARE.match(line)):
            parts = found.groupdict() | {"severity": "", "code": ""}
        elif (arrow := _ARROW.match(line)) and (found := _headline(lines[index - 1][:_WIDTH])):
            parts, index = found.groupdict() | arrow.groupdict(), index - 1
            first = index
        elif (found := _HEADLINE.match(line)) and (above := _place_above(lines, index)):
            parts = found.groupdict() | above[1].groupdict()
            first = above[0]
        elif found := _UNDER_FILE.match(line.rstrip()):
            file = next((text for text in reversed(lines[looked:index]) if text[:1].strip()), file)
            parts, looked = found.groupdict() | {"file": file}, index
        else:
            continue
        if not _is_file(parts["file"]):
            continue
        code = parts["code"] or parts.get("lint") or parts.get("tag")
        code, wrapped = (code, 0) if code else _trailing_code(lines, index)
        message = " ".join(map(str.strip, [parts["message"], *lines[index + 1 : index + 1 + wrapped]]))
        severity = _SYMBOLS.get(parts["severity"], parts["severity"] or "lint").lower()
        end = max(end, index + 1 + wrapped)
        yield Diagnostic(first, parts["file"], parts["line"], severity, code, message, end)


def _headline(line: str) -> re.Match[str] | None:
    return _HEADLINE.match(line) or _MARKED.match(line)


def quoted_end(lines: list[str], start: int, limit: int) -> int:
    """The end of the indented or numbered lines, from `start`, with which a compiler explains itself."""
    end, limit = start, min(limit, start + _MOST_QUOTED)
    while end < limit and _QUOTED_SOURCE.match(lines[end]):
        end += 1
    return end


def _place_above(lines: list[str], index: int) -> tuple[int, re.Match[str]] | None:
    """Some compilers give the place, then quote the source, and only then say what is wrong."""
    above = range(index - 1, max(index - _MOST_WRAPPED, -1), -1)
    at = next((at for at in above if lines[at][:1].strip()), index)
    return (at, found) if (found := _PLACE_ALONE.match(lines[at][:_WIDTH])) else None


def _is_file(name: str) -> bool:
    last = name.replace("\\", "/").replace(".", "/").rpartition("/")
    return bool(last[1]) and any(map(str.isalpha, last[2]))


def _trailing_code(lines: list[str], index: int) -> tuple[str, int]:
    """The rule named at the end of the message, and over how many more lines the message was wrapped."""
    for offset, line in enumerate(lines[index : index + _MOST_WRAPPED]):
        continues = line[:1].strip() or line.startswith(" [")
        if offset and (not continues or _ON_ONE_LINE.match(line[:_WIDTH]) or _BARE.match(line[:_WIDTH])):
            break
        if code := _TRAILING_CODE.search(line[-_CODE_WIDTH:]):
            return code[1], offset
    return "", 0
