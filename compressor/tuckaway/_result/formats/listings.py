"""Lists of files: `ls -l`, `ls -lR`, and one path to a line."""

import re

from ..._text.source import Source
from ..records.shapes import Paths
from ..records.table import Table

_LONG = re.compile(
    r"([-dlcbps][-rwxsStT]{9}[.+@]?) +\d+ +(\S+) +(\S+) +(\d+, +\d+|\S+) +"
    r"(\d{4}-\d\d-\d\d \S+(?: [+-]\d{4})?|\S+ +\S+ +[\d:]+) (.*)"
)
_LONG_FIELDS = ("dir", "name", "type", "size", "modified", "mode", "owner", "group")
_LONGEST_PATH = 300
_TYPES = {"-": "file", "d": "directory", "l": "link"}
_PATH = re.compile(r"(?![#*/]{2}|#|\w+://)(?:[A-Za-z]:)?[^\s:;=<>|\"]*[/\\][^:;=<>|\"\t]*$")


def parse_long_listing(source: Source) -> Paths | None:
    if source.plain.share(_LONG) < 0.4:
        return None
    rows, lines, stray, folder = [], [], [], "."
    for index, line in enumerate(source.plain.lines):
        if found := _LONG.match(line):
            mode, owner, group, size, modified, name = found.groups()
            rows.append((folder, name, _TYPES.get(mode[0], "special"), size, modified, mode, owner, group))
            lines.append(index + 1)
        elif line.endswith(":"):
            folder = line[:-1]
        elif line.strip() and not line.startswith("total "):
            stray.append(index)
    if len(stray) > 5 + len(rows) // 5:
        return None
    return Paths("listing", source, Table.from_text("files", _LONG_FIELDS, rows, lines), stray_lines=stray)


def parse_paths(source: Source) -> Paths | None:
    plain = source.plain
    if len(plain.text) > _LONGEST_PATH * len(plain.lines):
        return None
    if plain.share(_PATH) < 0.8 or sum(line.count(" ") > 1 for line in plain.sample) > len(plain.sample) // 4:
        return None
    rows, stray = [], []
    for index, path in enumerate(plain.lines):
        if ": " in path:
            stray.append(index)
        elif path.strip():
            cut = max(path.rfind("/", 0, -1), path.rfind("\\", 0, -1)) + 1
            name = path[cut:]
            rows.append(
                (
                    path,
                    path[: cut - 1] if cut > 1 else path[:cut] or ".",
                    name,
                    name[name.rfind(".") :] * ("." in name[1:]),
                )
            )
    table = Table(
        "files", len(rows), dict(zip(("path", "dir", "name", "ext"), zip(*rows, strict=True), strict=False))
    )
    return Paths("listing", source, table, stray_lines=stray) if rows else None
