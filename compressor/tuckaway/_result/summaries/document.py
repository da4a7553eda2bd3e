"""Documents above their ceiling: a verbatim first page, and an outline of the rest."""

import re
from dataclasses import replace

from ..brief import Brief
from ..shapes.base import Shape
from .sheet import Sheet, clip, counted, longest_start

_LANDMARKS = {
    "diff": re.compile(r"diff |commit |\+\+\+ "),
    "prose": re.compile(r"#{1,6} |(?:Chapter|CHAPTER|Section|\d+(?:\.\d+)*\.?) +[A-Z\d].{0,70}$"),
    "code": re.compile(
        r"\s{0,8}(?:(?:export|default|pub|public|private|protected|static|async|abstract|final|CREATE)\s+)*"
        r"(?:def|class|func|fn|function|interface|struct|enum|impl|trait|type|module|resource|TABLE|VIEW|FUNCTION|proc|sub|macro)\s"
        r"|\s{0,4}(?:public|private|protected)\s.*\(|\w[^=;]*\)\s*\{?$|\[[\w.\"-]+\]$|\s{0,2}\"?[\w./-]+\"?:\s*[{\[]?$"
    ),
}
_UNDERLINE = re.compile(r"([=~^*-])\1{3,}\s*$")


def first_page(shape: Shape, brief: Brief) -> str:
    text, lines = shape.source.raw, shape.source.lines
    page = longest_start(text, brief.budget * 2 // 3 - 70, brief.encoding)
    shown = page.count("\n")
    extent = f"lines 1-{shown}" if page.endswith("\n") else f"the first {len(page):,} characters"
    subject = f"{counted(len(lines), 'line')}: {extent} verbatim, then an outline"
    sheet = Sheet(brief, brief.notice(subject, f"lines, grep or offset={len(page)}"))
    sheet.add((0,), page.removesuffix("\n"))
    sheet.add(
        (1,), f"[tuckaway: the page ends here. Of lines {shown + 1}-{len(lines)}, only these are shown:]"
    )
    matches = [shown + index for index in brief.search.rank(lines[shown:])]
    for index in matches:
        sheet.add((2, index), f"{index + 1}: {clip(lines[index], 1_000)}", 0.85)
    for index in _outline(shape, shown, sheet.left() // 14):
        if index not in matches and not sheet.add((2, index), f"{index + 1}: {clip(lines[index], 100)}"):
            break
    return sheet.text()


def describe_binary(shape: Shape, brief: Brief) -> str:
    opening = repr(shape.source.raw[:16])
    return replace(brief, within="").notice(f"binary data, not shown, which starts {opening}", "grep")


def _outline(shape: Shape, start: int, room: int) -> list[int]:
    """Definitions and headings, outermost first. If the outermost are too many, an even spread of them."""
    landmark = _LANDMARKS.get(shape.kind, _LANDMARKS["code"])
    by_indent: dict[int, list[int]] = {}
    for index, line in enumerate(shape.source.lines[start:], start):
        line = shape.source.without_number(line[:200])
        if landmark.match(line):
            by_indent.setdefault(len(line) - len(line.lstrip()), []).append(index)
        elif shape.kind == "prose" and _UNDERLINE.match(line) and shape.source.lines[index - 1].strip():
            by_indent.setdefault(0, []).append(index - 1)
    outline: list[int] = []
    for _, indexes in sorted(by_indent.items()):
        outline += indexes[:: len(indexes) // max(room - len(outline), 1) + 1]
    return outline
