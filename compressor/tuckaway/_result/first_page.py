"""Documents above their ceiling: a verbatim first page, and an outline of the rest."""

import re

from .._text.clip import clip, longest_start
from .._text.wording import counted
from .ranking import weights
from .ranking.asked import asked_for
from .ranking.candidate import Candidate, Line, Step
from .ranking.pack import Packer
from .shape import Shape
from .spec import ViewSpec

_LANDMARKS = {
    "diff": re.compile(r"diff |commit |\+\+\+ "),
    "prose": re.compile(r"#{1,6} |(?:Chapter|CHAPTER|Section|\d+(?:\.\d+)*\.?) +[A-Z\d].{0,70}$"),
    "code": re.compile(
        r"\s{0,8}(?:(?:export|default|pub|public|private|protected|static|async|abstract|final|CREATE)\s+)*"
        r"(?:def|class|func|fn|function|interface|struct|enum|impl|trait|type|module|resource|TABLE|VIEW|FUNCTION|proc|sub|macro)\s"
        r"|\s{0,4}(?:public|private|protected)\s.*\(|\w[^=;]*\)\s*\{?$|\[[\w.\"-]+\]$|\s{0,2}\"?[\w./-]+\"?:\s*[{\[]?$"
    ),
}
_UNDERLINES = ("====", "----", "~~~~", "^^^^", "****")
_PAGE_SHARE = 2 / 3
_NOTICE_TOKENS = 70
_TOKENS_PER_LANDMARK = 14
_WIDTH, _MATCH_WIDTH = 100, 1_000


def first_page(shape: Shape, spec: ViewSpec) -> str:
    text, lines = shape.source.raw, shape.source.lines
    page = longest_start(text, int(spec.budget * _PAGE_SHARE) - _NOTICE_TOKENS, spec.encoding)
    shown = page.count("\n")
    extent = f"lines 1-{shown}" if page.endswith("\n") else f"the first {len(page):,} characters"
    notice = spec.notice(
        f"{counted(len(lines), 'line')}: {extent} verbatim", f"lines, grep or offset={len(page)}"
    )
    packer = Packer(spec, "\n".join([notice, page.removesuffix("\n")]), reserve=_NOTICE_TOKENS // 2)

    def numbered(index: int, width: int) -> Line:
        return Line((1, index), f"{index + 1}: {clip(lines[index], width)}")

    def match(offset: int) -> list[Step]:
        return [[numbered(shown + offset, _MATCH_WIDTH)]]

    room = int(spec.budget * (1 - _PAGE_SHARE)) // _TOKENS_PER_LANDMARK
    outline = [Candidate([[numbered(at, _WIDTH)]], weights.COUNTS) for at in _outline(shape, shown, room)]
    packer.pack([*asked_for(spec, lines[shown:], match), *outline])
    rest = f" Of lines {shown + 1}-{len(lines)}, only these are shown:" if len(packer.lines) > 1 else ""
    packer.put((0,), f"[tuckaway: the page ends here.{rest}]")
    return packer.text()


def _outline(shape: Shape, start: int, room: int) -> list[int]:
    """Definitions and headings, outermost first. If the outermost are too many, an even spread of them."""
    landmark = _LANDMARKS.get(shape.kind, _LANDMARKS["code"])
    by_indent: dict[int, list[int]] = {}
    for index, line in enumerate(shape.source.lines[start:], start):
        line = shape.source.without_number(line[:200])
        if landmark.match(line):
            by_indent.setdefault(len(line) - len(line.lstrip()), []).append(index)
        elif shape.kind == "prose" and line.startswith(_UNDERLINES) and shape.source.lines[index - 1].strip():
            by_indent.setdefault(0, []).append(index - 1)
    outline: list[int] = []
    for _, indexes in sorted(by_indent.items()):
        outline += indexes[:: len(indexes) // max(room - len(outline), 1) + 1]
    return outline
