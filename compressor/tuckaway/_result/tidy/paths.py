"""Folders that many paths share, written once."""

import re
from collections import Counter
from collections.abc import Iterator

from .runs import HEADING_SAVES, LONGEST_PATH, REMARK_SAVES, runs

INDENT = "  "
ELLIPSIS = "…/"

_STEM = re.compile(r"[^\s:]+(?:::[^\s:\[]+)*::(?=\S)|[^\s:]*[^\s:/]/(?=[^\s:]+$)")
"""A test's file and class, or the folder of a path."""
_STEM_HEADING = re.compile(r"\S+(?:/|::)")
_ANYWHERE = r'[\s("](?:(?<!")|(?<=File "))'
"""What stands before a path. One after any other quote may be a string in a line of source."""
_BEFORE_A_HIT = r"\n(?:File: )?(?=\S+?(?::\d+:|-\d+-|:?$))"
_FOLDERS = r"/?(?:[\w.@+~-]++/){2,}"
_BEFORE_A_LINK = '["|=]'
_LINK = r"https?://(?:[\w.@+~:-]++/)+"
_ROOT = re.compile(rf"\[{ELLIPSIS} stands for (\S+/)\]")


def stems(lines: list[str]) -> Iterator[str]:
    """A folder or a test class, then its members, indented."""
    for stem, run in runs(lines, _STEM):
        if len(stem) * (len(run) - 1) < 2 * HEADING_SAVES + len(INDENT) * len(run):
            yield from run
        else:
            yield from (stem, *(INDENT + line[len(stem) :] for line in run))


def with_stems(lines: list[str]) -> list[str]:
    restored, stem = list[str](), ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if stem and line.startswith(INDENT):
            restored.append(stem + line[len(INDENT) :])
        elif following.startswith(INDENT) and line.endswith(("/", "::")) and _STEM_HEADING.fullmatch(line):
            stem = line
        else:
            stem = ""
            restored.append(line)
    return restored


def rooted(lines: list[str], start: str = _ANYWHERE, folders_of_a_path: str = _FOLDERS) -> list[str]:
    """The folder that many paths start with, named once at the top."""
    text = "\n" + "\n".join(lines)
    with_paths = "\n" + "\n".join(line for line in lines if line.count("/") > 1)
    uses: Counter[str] = Counter()
    for folders, times in Counter(
        re.findall(f"{start}({folders_of_a_path})", with_paths, re.MULTILINE)
    ).items():
        for slash in re.finditer("/", folders[:LONGEST_PATH]):
            uses[folders[: slash.end()]] += times

    def saved(root: str) -> int:
        return (len(root) - 2 * len(ELLIPSIS)) * (uses[root] - 1)

    root = max(uses, key=saved, default="")
    if not root or saved(root) < REMARK_SAVES or ELLIPSIS in text:
        return lines
    shortened = re.sub(f"({start}){re.escape(root)}", rf"\1{ELLIPSIS}", text, flags=re.MULTILINE)
    return [f"[{ELLIPSIS} stands for {root}]", *shortened.split("\n")[1:]]


def rooted_files(lines: list[str]) -> list[str]:
    """The same for the names of a search's files. A path in the text of a hit stays."""
    return rooted(lines, _BEFORE_A_HIT)


def with_short_links(view: str) -> str:
    """The same for the links in a view of JSON."""
    return "\n".join(rooted(view.split("\n"), _BEFORE_A_LINK, _LINK)) if "://" in view else view


def roots_in(lines: list[str]) -> list[str]:
    """The remarks that say what a view's shortened paths stand for."""
    return [line for line in lines if line.startswith(f"[{ELLIPSIS}")]


def with_root(lines: list[str]) -> list[str]:
    restored, root = list[str](), ELLIPSIS
    for line in lines:
        if remark := _ROOT.fullmatch(line):
            root = remark[1]
        else:
            restored.append(line.replace(ELLIPSIS, root))
    return restored
