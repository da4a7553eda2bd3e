"""Lists of files: `ls -l`, `ls -lR`, and one path to a line."""

import re
from sys import intern

from ..._text.source import Source
from ..._text.wording import counted
from ..records.shapes import Rows
from ..records.table import Table

_SIZE = r"\d+, +\d+|\d[\d.,]*[A-Za-z]{0,3}"
"""A device's two numbers, or bytes, perhaps with a unit."""
_DAY = r"(?:\S+ +\d\d?|\d\d?\.? +\S+)"
_MODIFIED = (
    r"\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+)?(?: [+-]\d{4})?"
    rf"|{_DAY} +(?:\d\d:\d\d:\d\d \d{{4}}|\d\d?:\d\d|\d{{4}})"
)
_LONG = re.compile(rf"([-dlcbps][-rwxsStT]{{9}}[.+@]?) +\d+ +(\S+) +(\S+) +({_SIZE}) +({_MODIFIED}) (.*)")
_LONG_FIELDS = ("dir", "name", "type", "size", "modified", "mode", "owner", "group")
_TYPES = {"-": "file", "d": "directory", "l": "link"}
_PATH = re.compile(r"(?![#*/]{2}|#|\w+://)(?:[A-Za-z]:)?[^\s:;=<>|\"]*[/\\][^:;=<>|\"\t]*$")
_PATH_FIELDS = ("path", "dir", "name", "ext")
_LONGEST_PATH = 300
_LONG_SHARE, _PATH_SHARE = 0.4, 0.8


def parse_long_listing(source: Source) -> Rows | None:
    if source.plain.share(_LONG) < _LONG_SHARE:
        return None
    rows, targets, lines, stray, folder = [], [], [], [], "."
    for index, line in enumerate(source.plain.lines):
        if found := _LONG.match(line):
            mode, owner, group, size, modified, name = found.groups()
            name, _, target = name.partition(" -> ") if mode[0] == "l" else (name, "", "")
            rows.append((folder, name, _TYPES.get(mode[0], "special"), size, modified, mode, owner, group))
            targets.append(target or None)
            lines.append(index + 1)
        elif line.endswith(":"):
            folder = line[:-1]
        elif line.strip() and not line.startswith("total "):
            stray.append(index)
    if len(stray) > 5 + len(rows) // 5:
        return None
    table = Table.from_text("files", _LONG_FIELDS, rows, lines)
    table.add("target", targets)
    return Rows("listing", source, table, stray_lines=stray, group="dir")


def parse_paths(source: Source) -> Rows | None:
    plain = source.plain
    if len(plain.text) > _LONGEST_PATH * len(plain.lines) or plain.share(_PATH) < _PATH_SHARE:
        return None
    if sum(line.count(" ") > 1 for line in plain.sample) > len(plain.sample) // 4:
        return None
    stray = [index for index, line in enumerate(plain.lines) if ": " in line]
    paths = [line for line in plain.lines if ": " not in line and line.strip()]
    if not paths:
        return None
    folders, names, extensions = [], [], []
    for path in paths:
        cut = max(path.rfind("/", 0, -1), path.rfind("\\", 0, -1)) + 1
        name = path[cut:]
        folders.append(intern(path[: cut - 1] if cut > 1 else path[:cut] or "."))
        names.append(name)
        extensions.append(intern(name[name.rfind(".") :]) if "." in name[1:] else "")
    columns = zip(_PATH_FIELDS, (paths, folders, names, extensions), strict=True)
    subject = f"{counted(len(paths), 'path')} in {counted(len(set(folders)), 'folder')}"
    table = Table("files", len(paths), dict(columns))
    return Rows("listing", source, table, stray_lines=stray, subject=subject, group="dir")
