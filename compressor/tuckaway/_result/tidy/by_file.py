"""A search's hits under their files, as ripgrep prints them on a terminal."""

import re
from collections.abc import Iterator
from itertools import groupby

from ..._text.source import Source
from .runs import HEADING_SAVES, LONGEST_PATH

_FILE = r"(?:[A-Za-z]:)?[\w.@~+/\\\[\]()$-]*(?:[/\\][\w.@+-]*[A-Za-z][\w.@+-]*|\.[A-Za-z]\w*|file)"
_HIT = re.compile(rf"({_FILE}):(?=\d+:)")
_CONTEXT = re.compile(r"-(?=\d+-)")
_HIT_OR_CONTEXT = re.compile(rf"{_FILE}(?::\d+:|-\d+-)|--$")
_HITS_SHARE = 0.9
_HEADING = re.compile(_FILE)
_NUMBERED = re.compile(r"\d+([:-])")
_CLIENTS_HEADING = re.compile(rf"^(?:File: |# )?{_FILE}:?\r?\n(?: *(?:Line |L)?\d+ ?[:|]|│)", re.MULTILINE)
_HEADED_WITHIN = 2_000


def is_hits(source: Source) -> bool:
    """Whether a search's lines come with their files' names, before each line or as headings."""
    plain = source.plain
    return plain.share(_HIT_OR_CONTEXT) >= _HITS_SHARE or bool(
        _CLIENTS_HEADING.search(plain.text.lstrip("\n"), 0, _HEADED_WITHIN)
    )


def file_of_hit(line: str) -> str:
    found = _HIT.match(line, 0, LONGEST_PATH)
    return found[1] if found else ""


def under_files(lines: list[str]) -> Iterator[str]:
    """A file's name, then `12:hit` and `13-context` lines, then a blank line."""
    files = set(map(file_of_hit, lines)) - {""}
    owners = [_file_of(line, files) for line in lines] if files else [""] * len(lines)
    for at in range(1, len(lines) - 1):
        if lines[at] == "--" and owners[at - 1] == owners[at + 1]:
            owners[at] = owners[at - 1]
    for file, group in groupby(zip(owners, lines, strict=True), lambda pair: pair[0]):
        run = [line for _, line in group]
        if len(file) * (len(run) - 1) < HEADING_SAVES:
            yield from run
        else:
            yield from (file, *(line if line == "--" else line[len(file) + 1 :] for line in run), "")


def _file_of(line: str, files: set[str]) -> str:
    # A line of context may itself look like a hit, so it is looked for first.
    for mark in _CONTEXT.finditer(line, 0, LONGEST_PATH):
        path = line[: mark.start()]
        # Some clients shorten the path of a hit, and leave that of its context absolute.
        if path in files or (path[:1] == "/" and ":" not in path and path.endswith(tuple(files))):
            return path
    return file_of_hit(line)


def with_files(lines: list[str]) -> list[str]:
    restored, at = list[str](), 0
    while at < len(lines):
        heading, at = lines[at], at + 1
        is_file = " " not in heading and len(heading) < LONGEST_PATH and _HEADING.fullmatch(heading)
        end = at
        while is_file and end < len(lines) and _is_under_file(lines[end]):
            end += 1
        if end - at < 2 or end == len(lines) or lines[end]:
            restored.append(heading)
        else:
            restored += (_with_file(line, heading) for line in lines[at:end])
            at = end + 1
    return restored


def _is_under_file(line: str) -> bool:
    return line == "--" or bool(_NUMBERED.match(line))


def _with_file(line: str, file: str) -> str:
    numbered = _NUMBERED.match(line)
    return file + numbered[1] + line if numbered else line
