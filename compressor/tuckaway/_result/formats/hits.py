"""Search results: `path:line:text`, with or without context, line numbers or file headings."""

import re

from ..._text.signals import TIMESTAMP
from ..._text.source import Source
from ..shapes.diagnostics import DIAGNOSTIC
from ..shapes.records import Hits
from ..shapes.table import LINE, Table

_FILE = r"(?:[A-Za-z]:\\)?(?:[^\s:\"'<>|=]++|[\w./\\-]*[/\\][\w ./\\()-]*\.\w++)"
_HIT = re.compile(rf"({_FILE}):(?!:)(?:(\d+):)?")
_ANY = re.compile(rf"{_FILE}:(?!:)|\S+?-\d+-|--$")
_NUMBERED = re.compile(r"(\d+)([:-])")
_CONTEXT = re.compile(r"-(\d+)-")
_FILE_LIKE = re.compile(r"[/\\]|\.[A-Za-z]\w*$|file$")

Hit = tuple[str, str | None, str, bool]


def parse(source: Source) -> Hits | None:
    plain = source.plain
    headed = plain.share(_NUMBERED) > 0.4 and _is_file(plain.sample[0]) and " " not in plain.sample[0]
    if not headed and (plain.share(_ANY) < 0.85 or plain.share(DIAGNOSTIC) > 0.3):
        return None
    if not headed and not any(hit and _is_file(hit[1]) for hit in map(_HIT.match, plain.sample)):
        return None
    found = _under_headings(plain.lines) if headed else _prefixed(plain.lines)
    stray = [index for index, hit in found.items() if hit is None]
    hits = {index: hit for index, hit in found.items() if hit}
    if len(hits) < 2 or len(stray) > 2 + len(hits) // 10:
        return None
    files, numbers, texts, matches = zip(*hits.values(), strict=True)
    table = Table("hits", len(hits), {LINE: [b"%d" % (index + 1) for index in hits], "file": files})
    table.columns |= {
        "line": [number and number.encode() for number in numbers],
        "text": texts,
        "match": matches,
    }
    return Hits("search", source, table, stray_lines=stray)


def _is_file(name: str) -> bool:
    return bool(_FILE_LIKE.search(name)) and not TIMESTAMP.match(name) and not name.startswith(("[", "#"))


def _prefixed(lines: list[str]) -> dict[int, Hit | None]:
    starts = [_HIT.match(line[:500]) for line in lines]
    files = set(filter(_is_file, {start[1] for start in starts if start}))
    hits: dict[int, Hit | None] = {}
    for index, (line, start) in enumerate(zip(lines, starts, strict=True)):
        # A line of context may itself look like a hit, so it is looked for first.
        marks = _CONTEXT.finditer(line, 0, start.end() if start else 500)
        if context := next((mark for mark in marks if line[: mark.start()] in files), None):
            hits[index] = line[: context.start()], context[1], line[context.end() :], False
        elif start and start[1] in files:
            hits[index] = start[1], start[2], line[start.end() :], True
        elif line.strip("- "):
            hits[index] = None
    return hits


def _under_headings(lines: list[str]) -> dict[int, Hit | None]:
    hits: dict[int, Hit | None] = {}
    file = ""
    for index, line in enumerate(lines):
        if not line.strip():
            file = ""
        elif not file:
            file = line
        elif numbered := _NUMBERED.match(line):
            hits[index] = file, numbered[1], line[numbered.end() :], numbered[2] == ":"
        elif line != "--":
            hits[index] = None
    return hits
