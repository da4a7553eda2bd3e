"""Search results: `path:line:text`, with or without context, line numbers or file headings."""

import re
from itertools import islice, pairwise

from ..._text.signals import TIMESTAMP
from ..._text.source import Source
from ..lines.diagnostics import DIAGNOSTIC
from ..records.shapes import Hits
from ..records.table import LINE, Table

_FILE = r"(?:[A-Za-z]:\\)?(?:[^\s:\"'<>|=]++|[\w./\\-]*[/\\][\w ./\\()-]*\.\w++)"
_HIT = re.compile(rf"({_FILE}):(?!:)(?:(\d+):)?")
_ANY = re.compile(rf"{_FILE}:(?!:)|\S+?-\d+-|--$")
_NUMBERED = re.compile(r"(?: *Line |L)?(\d+)([:-])")
_CONTEXT = re.compile(r"-(\d+)-")
_FILE_LIKE = re.compile(r"[/\\]|\.[A-Za-z]\w*$|file$")
_NUMBERED_SHARE, _HITS_SHARE, _DIAGNOSTICS_SHARE = 0.4, 0.85, 0.3
_LONGEST_PREAMBLE = 10

Hit = tuple[str, str | None, str, bool]


def parse(source: Source) -> Hits | None:
    plain = source.plain
    headed = plain.share(_NUMBERED) > _NUMBERED_SHARE and _opens_with_file(plain.lines)
    if not headed and (plain.share(_ANY) < _HITS_SHARE or plain.share(DIAGNOSTIC) > _DIAGNOSTICS_SHARE):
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


def _file_in(heading: str) -> str:
    return heading.removeprefix("File: ").removesuffix(":")


def _opens_with_file(lines: list[str]) -> bool:
    """An agent's own search tool may first say how many matches it found."""
    pairs = pairwise(islice(filter(None, lines), _LONGEST_PREAMBLE))
    file = _file_in(next((line for line, below in pairs if _NUMBERED.match(below)), ""))
    return _is_file(file) and " " not in file


def _under_headings(lines: list[str]) -> dict[int, Hit | None]:
    hits: dict[int, Hit | None] = {}
    file = ""
    for index, (line, below) in enumerate(pairwise([*lines, ""])):
        if not line.strip() or line == "---":
            file = ""
        elif file and (numbered := _NUMBERED.match(line)):
            hits[index] = file, numbered[1], line[numbered.end() :], numbered[2] == ":"
        elif line != "--" and _NUMBERED.match(below) and (not file or _is_file(_file_in(line))):
            file = _file_in(line)
        elif line != "--":
            hits[index] = None
    return hits
