"""`git log`: one record for each commit. With patches in it, it is a diff."""

import re

from ..._text.source import Source
from ..records.shapes import Rows
from ..records.table import Table

_COMMIT = re.compile(r"commit ([0-9a-f]{7,64})\b")
_HEADERS = {"Author": "author", "Date": "date", "AuthorDate": "date"}
_FIELDS = ("sha", "author", "date", "subject", "body", "other")


def parse(source: Source) -> Rows | None:
    lines = source.plain.lines
    if not lines or not _COMMIT.match(lines[0]):
        return None
    starts = [index for index, line in enumerate(lines) if _COMMIT.match(line)]
    rows = [_commit(lines[start:end]) for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    return Rows("history", source, Table.from_text("commits", _FIELDS, rows, [start + 1 for start in starts]))


def _commit(lines: list[str]) -> list[str]:
    headers, message, other = {}, [], []
    for line in lines[1:]:
        name, _, value = line.partition(": ")
        if line.startswith("    "):
            message.append(line[4:])
        elif name in _HEADERS:
            headers[_HEADERS[name]] = value.lstrip()
        elif line.strip():
            other.append(line.strip())
    subject, _, body = "\n".join(message).partition("\n")
    sha = lines[0].split()[1]
    return [sha, headers.get("author", ""), headers.get("date", ""), subject, body.strip(), "\n".join(other)]
