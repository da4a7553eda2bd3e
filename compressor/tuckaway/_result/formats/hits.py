"""Search results: `path:line:text`, with or without context, line numbers or file headings."""

import re
from itertools import compress, islice, pairwise

from ..._text.signals import TIMESTAMP
from ..._text.source import Source
from ..._text.wording import counted
from ..lines.diagnostics import DIAGNOSTIC
from ..records.shapes import Rows
from ..records.table import Table

_FILE = r"(?:[A-Za-z]:\\)?(?:[^\s:\"'<>|=]++|[\w./\\-]*[/\\][\w ./\\()-]*\.\w++)"
_HIT = re.compile(rf"({_FILE}):(?!:)(?:(\d+):)?")
_ANY = re.compile(rf"{_FILE}:(?!:)|\S+?-\d+-|--$")
_NUMBERED = re.compile(r"(?: *Line |L)?(\d+)([:-])")
_CONTEXT = re.compile(r"-(\d+)-")
_CLOCK = re.compile(r"(?:1?\d|2[0-3])(?::[0-5]\d){1,2}(?![:\d])")
_FILE_LIKE = re.compile(r"[/\\]|\.[A-Za-z]\w*$|file$")
_NUMBERED_SHARE, _HITS_SHARE, _DIAGNOSTICS_SHARE = 0.4, 0.85, 0.3
_LONGEST_PREAMBLE = 10

Hit = tuple[str, str | None, str, bool]
"""A file, a line number, the text, and whether it is a match and not context."""


def parse(source: Source) -> Rows | None:
    plain = source.plain
    if plain.share(_NUMBERED) > _NUMBERED_SHARE and _opens_with_file(plain.lines):
        found = _under_headings(plain.lines)
        if not _has_line_numbers(found):
            return None
    elif _has_prefixes(plain):
        found = _prefixed(plain.lines)
    else:
        return None
    stray = [index for index, hit in found.items() if hit is None]
    hits = {index: hit for index, hit in found.items() if hit}
    if len(hits) < 2 or len(stray) > 2 + len(hits) // 10:
        return None
    return _as_rows(source, hits, stray)


def _as_rows(source: Source, hits: dict[int, Hit], stray: list[int]) -> Rows:
    files, numbers, texts, matches = zip(*hits.values(), strict=True)
    if not any(numbers) and all(map(str.isdigit, texts)) and len(set(files)) == len(files):
        # Mostly from `grep -c`, but a search of files that each hold one number looks the same.
        table = Table.from_columns("items", ("file", "value"), [files, texts], list(hits))
        return Rows("table", source, table, stray_lines=stray, subject="a number for each file")
    table = Table.from_columns("hits", ("file",), [files], list(hits))
    table.columns |= {
        "line": [number and number.encode() for number in numbers],
        "text": texts,
        "match": matches,
    }
    context = {row for row, match in enumerate(matches) if not match}
    subject = f"{counted(sum(matches), 'match')} in {counted(len(set(compress(files, matches))), 'file')}"
    if context:
        subject += f" and {counted(len(context), 'line')} of context"
    return Rows("search", source, table, stray_lines=stray, subject=subject, group="file", context=context)


def _has_prefixes(plain: Source) -> bool:
    if plain.share(_ANY) < _HITS_SHARE or plain.share(DIAGNOSTIC) > _DIAGNOSTICS_SHARE:
        return False
    return any(hit and _is_file(hit[1]) for hit in map(_HIT.match, plain.sample))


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
    if _has_line_numbers(hits):
        return hits
    return {at: hit and (hit[0], None, lines[at][len(hit[0]) + 1 :], hit[3]) for at, hit in hits.items()}


def _has_line_numbers(found: dict[int, Hit | None]) -> bool:
    """Whether the numbers before the texts count lines, and are not the texts' own hours, years or codes."""
    hits = list(filter(None, found.values()))
    numbered = [(file, number, text) for file, number, text, _ in hits if number]
    return (
        len(numbered) >= _HITS_SHARE * len(hits)
        and not any(number.startswith("0") for _, number, _ in numbered)
        and not all(_CLOCK.match(f"{number}:{text}") for _, number, text in numbered)
        and len({hit[:2] for hit in numbered}) == len(set(numbered))  # a line has one text
    )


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
