"""Cheaper layouts for a program's output, which omit nothing and need no notice.

First what a terminal only draws goes: colour, redraws, padding. Then what neighbouring lines repeat is
written once. `untidy` reverses that second step, and no layout is used unless it does so exactly.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from .._model import deadline
from .._text.source import Source

_FILE = r"(?:[A-Za-z]:)?[\w.@~+/\\\[\]()$-]*(?:[/\\][\w.@+-]*[A-Za-z][\w.@+-]*|\.[A-Za-z]\w*|file)"
_HIT = re.compile(rf"({_FILE}):(?=\d+:)")
_CONTEXT = re.compile(r"-(?=\d+-)")
_HIT_OR_CONTEXT = re.compile(rf"{_FILE}(?::\d+:|-\d+-)|--$")
_HITS_SHARE = 0.9
_FILE_HEADING = re.compile(_FILE)
_UNDER_FILE = re.compile(r"\d+([:-])")
_BARE_HIT = re.compile(rf"{_FILE}:(?=.)")
_BARE_HEADING = re.compile(rf"{_FILE}:")
_LONGEST_PATH = 300

_STEM = re.compile(r"[^\s:]+(?:::[^\s:\[]+)*::(?=\S)|[^\s:]*[^\s:/]/(?=[^\s:]+$)")
"""A test's file and class, or the folder of a path."""
_STEM_HEADING = re.compile(r"\S+(?:/|::)")
_INDENT = "  "

_LABEL = re.compile(r"\[[^\]\n]{4,60}\] +(?:\| )?|[\w.@/:-]{4,60} +\| ")
"""What a task runner puts before each line of a task."""
_LABELLED = re.compile(r'\[the next (\d{1,6}) lines each start with "(.*)"\]')
_REPEATED = re.compile(r"\[previous (?:line|(\d{1,2}) lines) repeated (\d{1,6}) more times?\]")
_LONGEST_CYCLE = 40
_MOST_RESTORED = 1_000_000
"""Lines. Text that only imitates the remark must not fill the memory."""

_PATH_START = r"(?:(?<![^\s(])|(?<=File \"))"
"""A path after any other quote may be a string in a line of source."""
_FOLDERS = re.compile(rf"{_PATH_START}/?(?:[\w.@+~-]++/){{2,}}")
_ELLIPSIS = "…/"
_ROOT = re.compile(rf"\[{_ELLIPSIS} stands for (\S+/)\]")

_RULER = re.compile(r"([─━═⎯—▔▁]|_ )\1{7,}")
"""Lines that cost many tokens. One of `=` or `-` costs two or three."""
_PADDING = "   "
"""Fewer spaces at the end of a line may mean something."""
_COMPARED = ("-", "+", "<", ">", "E ", "?", "#", "//")
_FEWEST_SAVED = 12
"""Characters that a heading must save."""
_FEWEST_SAVED_BY_REMARK = 120
"""Characters that a remark in brackets must save."""


def tidy(source: Source, *, hits: bool) -> tuple[str, str]:
    """The text in its cheapest layout, and what that stands for. The text of `hits` stays as in its file."""
    if hits:
        layouts = [_under_files, _under_bare_files]
        # Carriage returns and trailing spaces in a hit belong to its file.
        drawn = source.plain.text if "\x1b" in source.raw else source.raw
    else:
        layouts = [_without_repeats, _under_labels, _under_files, _under_stems, _without_root]
        drawn = "\n".join(map(_undecorated, source.plain.text.split("\n")))
    lines = drawn.split("\n")
    for layout in layouts:
        deadline.check()
        changed = list(layout(lines))
        if changed != lines and untidy("\n".join(changed)) == drawn:
            lines = changed
    return "\n".join(lines), drawn


def is_hits(source: Source) -> bool:
    """Whether nearly every line is a search's hit or context, under whatever spelling of its path."""
    return source.plain.share(_HIT_OR_CONTEXT) >= _HITS_SHARE


def untidy(text: str) -> str:
    """Every line written out in full again."""
    lines = text.split("\n")
    for sign, restore in (
        (_ELLIPSIS, _with_root),
        (f"\n{_INDENT}", _with_stems),
        ("\n", _with_files),
        ("[the next ", _with_labels),
        ("[previous ", _with_repeats),
    ):
        if sign in text:
            lines = restore(lines)
    return "\n".join(lines)


def _undecorated(line: str) -> str:
    """Quoted source and the two sides of a comparison keep every character."""
    if not (line.endswith(_PADDING) or _RULER.search(line)):
        return line
    if line.lstrip().startswith(_COMPARED) or _HIT.match(line, 0, _LONGEST_PATH):
        return line
    line = _RULER.sub(r"\1\1\1", line)
    return line.rstrip(" ") if line.endswith(_PADDING) else line


def _runs(lines: list[str], start: re.Pattern[str]) -> Iterator[tuple[str, list[str]]]:
    """Neighbouring lines, grouped by what `start` matches in them."""

    def matched(line: str) -> str:
        found = start.match(line) if len(line) < _LONGEST_PATH or start is not _STEM else None
        return found[0] if found else ""

    return ((prefix, list(run)) for prefix, run in groupby(lines, matched))


def _under_files(lines: list[str]) -> Iterator[str]:
    """ripgrep's layout: a file's name, then `12:hit` and `13-context` lines, then a blank line."""
    files = {found[1] for line in lines if (found := _HIT.match(line, 0, _LONGEST_PATH))}
    owners = [_file_of(line, files) for line in lines] if files else [""] * len(lines)
    for at in range(1, len(lines) - 1):
        if lines[at] == "--" and owners[at - 1] == owners[at + 1]:
            owners[at] = owners[at - 1]
    for file, group in groupby(zip(owners, lines, strict=True), lambda pair: pair[0]):
        run = [line for _, line in group]
        if len(file) * (len(run) - 1) < _FEWEST_SAVED:
            yield from run
        else:
            yield from (file, *(line if line == "--" else line[len(file) + 1 :] for line in run), "")


def _file_of(line: str, files: set[str]) -> str:
    # A line of context may itself look like a hit, so it is looked for first.
    for mark in _CONTEXT.finditer(line, 0, _LONGEST_PATH):
        path = line[: mark.start()]
        # Some clients shorten the path of a hit, and leave that of its context absolute.
        if path in files or (path[:1] == "/" and ":" not in path and path.endswith(tuple(files))):
            return path
    found = _HIT.match(line, 0, _LONGEST_PATH)
    return found[1] if found else ""


def _under_bare_files(lines: list[str]) -> Iterator[str]:
    """Hits without line numbers: `file:`, then the lines, then a blank line."""
    for prefix, run in _runs(lines, _BARE_HIT):
        if len(prefix) * (len(run) - 1) < _FEWEST_SAVED:
            yield from run
        else:
            yield from (prefix, *(line[len(prefix) :] for line in run), "")


def _with_files(lines: list[str]) -> list[str]:
    restored, at = list[str](), 0
    while at < len(lines):
        heading, at = lines[at], at + 1
        if " " in heading:
            restored.append(heading)
            continue
        numbered = at < len(lines) and _UNDER_FILE.match(lines[at])
        pattern = _FILE_HEADING if numbered and not heading.endswith(":") else _BARE_HEADING
        end = at
        if len(heading) < _LONGEST_PATH and pattern.fullmatch(heading):
            belongs: Callable[[str], object] = bool if pattern is _BARE_HEADING else _is_under_file
            while end < len(lines) and belongs(lines[end]):
                end += 1
        if end - at < 2 or end == len(lines) or lines[end]:
            restored.append(heading)
            continue
        for line in lines[at:end]:
            if pattern is _BARE_HEADING:
                restored.append(heading + line)
            else:
                restored.append(heading + found[1] + line if (found := _UNDER_FILE.match(line)) else line)
        at = end + 1
    return restored


def _is_under_file(line: str) -> bool:
    return line == "--" or bool(_UNDER_FILE.match(line))


def _under_stems(lines: list[str]) -> Iterator[str]:
    """A folder or a test class, then its members, indented."""
    for stem, run in _runs(lines, _STEM):
        if len(stem) * (len(run) - 1) < _FEWEST_SAVED * 2 + len(_INDENT) * len(run):
            yield from run
        else:
            yield from (stem, *(_INDENT + line[len(stem) :] for line in run))


def _with_stems(lines: list[str]) -> list[str]:
    restored, stem = list[str](), ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if stem and line.startswith(_INDENT):
            restored.append(stem + line[len(_INDENT) :])
        elif following.startswith(_INDENT) and line.endswith(("/", "::")) and _STEM_HEADING.fullmatch(line):
            stem = line
        else:
            stem = ""
            restored.append(line)
    return restored


def _under_labels(lines: list[str]) -> Iterator[str]:
    for label, run in _runs(lines, _LABEL):
        if len(label) * (len(run) - 1) < _FEWEST_SAVED_BY_REMARK:
            yield from run
        else:
            yield f'[the next {len(run)} lines each start with "{label}"]'
            yield from (line[len(label) :] for line in run)


def _with_labels(lines: list[str]) -> list[str]:
    restored, label, left = list[str](), "", 0
    for line in lines:
        if left:
            restored.append(label + line)
            left -= 1
        elif remark := _LABELLED.fullmatch(line):
            left, label = int(remark[1]), remark[2]
        else:
            restored.append(line)
    return restored


def _without_repeats(lines: list[str]) -> Iterator[str]:
    """A line, or a cycle of lines, once, and how often it came again."""
    last_seen: dict[str, int] = {}
    at = written_from = 0
    while at < len(lines):
        size = at - last_seen.get(lines[at], -_LONGEST_CYCLE - 1)
        times = 0
        if size <= min(_LONGEST_CYCLE, at - written_from):
            cycle = lines[at - size : at]
            while lines[at + times * size : at + (times + 1) * size] == cycle:
                times += 1
        if times and times * sum(map(len, cycle)) >= _FEWEST_SAVED_BY_REMARK:
            what = "line" if size == 1 else f"{size} lines"
            yield f"[previous {what} repeated {times} more {'time' if times == 1 else 'times'}]"
            at = written_from = at + times * size
        else:
            for _ in range(max(times * size, 1)):
                last_seen[lines[at]] = at
                yield lines[at]
                at += 1


def _with_repeats(lines: list[str]) -> list[str]:
    restored: list[str] = []
    for line in lines:
        remark = _REPEATED.fullmatch(line)
        if remark and len(restored) < _MOST_RESTORED:
            restored += restored[-int(remark[1] or 1) :] * int(remark[2])
        else:
            restored.append(line)
    return restored


def _without_root(lines: list[str]) -> Iterator[str]:
    """The folder that many paths start with, named once at the top."""
    text = "\n".join(lines)
    uses: Counter[str] = Counter()
    for folders, times in Counter(_FOLDERS.findall(text)).items():
        for slash in re.finditer("/", folders[:_LONGEST_PATH]):
            uses[folders[: slash.end()]] += times

    def saved(root: str) -> int:
        return (len(root) - 2 * len(_ELLIPSIS)) * (uses[root] - 1)

    root = max(uses, key=saved, default="")
    if not root or saved(root) < 2 * _FEWEST_SAVED_BY_REMARK or _ELLIPSIS in text:
        yield from lines
    else:
        yield f"[{_ELLIPSIS} stands for {root}]"
        yield from re.sub(_PATH_START + re.escape(root), _ELLIPSIS, text).split("\n")


def _with_root(lines: list[str]) -> list[str]:
    restored, root = list[str](), _ELLIPSIS
    for line in lines:
        if remark := _ROOT.fullmatch(line):
            root = remark[1]
        else:
            restored.append(line.replace(_ELLIPSIS, root))
    return restored
