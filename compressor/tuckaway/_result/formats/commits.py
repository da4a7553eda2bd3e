"""`git log`, from git or a server of git tools: one record for each commit. With patches it is a diff."""

import re

from ..._text.source import Source
from ..records.shapes import Rows
from ..records.table import Table
from .literal import unquoted

_COMMIT = re.compile(r"[Cc]ommit:? +'?([0-9a-f]{7,64})\b")
_ACTOR = re.compile(r'<git\.Actor "(.*)">')
_HEADERS = {"Author": "author", "Date": "date", "AuthorDate": "date"}
_FIELDS = ("sha", "author", "date", "subject", "body", "other")
_LONGEST_TITLE = 3
"""The lines that may stand above the first commit."""


def parse(source: Source) -> Rows | None:
    lines = source.plain.lines
    first = next(filter(None, map(_COMMIT.match, lines[: _LONGEST_TITLE + 1])), None)
    if not first:
        return None
    # A message may quote another commit, but hardly with an author below it.
    opening = first.string[: first.start(1)]
    starts = [at for at, line in enumerate(lines) if line.startswith(opening) and _opens_commit(lines, at)]
    if not starts or starts[0] > _LONGEST_TITLE:
        return None
    rows = [_commit(lines[start:end]) for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    table = Table.from_text("commits", _FIELDS, rows, [start + 1 for start in starts])
    title = [at for at in range(starts[0]) if lines[at].strip()]
    return Rows("history", source, table, stray_lines=title, frame=set(title))


def _opens_commit(lines: list[str], at: int) -> bool:
    below = lines[at + 1] if at + 1 < len(lines) else "Author"  # the output may have been cut here
    is_gits_own = lines[at].startswith("commit ")
    return bool(_COMMIT.match(lines[at])) and (is_gits_own or below.startswith(("Author", "Date")))


def _commit(lines: list[str]) -> list[str]:
    headers, message, other = {}, [], []
    for at, line in enumerate(lines[1:], 1):
        name, _, value = line.partition(": ")
        if line.startswith("    "):
            message.append(line[4:])
        elif name == "Message":  # a server's last field, which is not indented
            message.append(unquoted("\n".join([value, *lines[at + 1 :]]).strip()))
            break
        elif name in _HEADERS:
            headers[_HEADERS[name]] = _ACTOR.sub(r"\1", value.lstrip())
        elif line.strip():
            other.append(line.strip())
    subject, _, body = "\n".join(message).partition("\n")
    sha = lines[0].split()[1].strip("'")
    return [sha, headers.get("author", ""), headers.get("date", ""), subject, body.strip(), "\n".join(other)]
