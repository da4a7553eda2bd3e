"""A browser's accessibility tree. Wrappers go, and each element keeps the ref that an agent acts on."""

import re
from dataclasses import dataclass

from ..._text.signals import words_in
from ..._text.source import Source
from ..lines.page import Page, Rank
from ..records.table import Table

_ELEMENT = re.compile(
    r"""( *)- '?(/?[a-z]+)(?: "((?:[^"\\]|\\.)*+)")?((?: \[[^\]]*+\])*+)'?(?::(?: (.*))?)?$"""
)
_REF = re.compile(r" \[ref=(\w+)\]")
_MARKED = re.compile(r"\s*- (?:.*\[ref=\w+\]|/url: |text: )")
_CONTROLS = words_in("""
    textbox searchbox button checkbox radio combobox listbox slider spinbutton switch tab menuitem
    alert alertdialog dialog status
""")
_NAMED_BY_CONTENT = words_in("link button heading tab menuitem option")
_ONE_LINE = words_in("row listitem paragraph")
_LINE_WIDTH = 200


@dataclass
class _Element:
    at: int
    role: str
    name: str
    marks: str
    line: int
    """The index of the element that starts the line on which this one is shown."""
    value: str = ""
    url: str = ""

    def __str__(self) -> str:
        if not self.acts:
            return " ".join(filter(None, (self.name, self.value)))
        name, value = f' "{self.name}"' * bool(self.name), f": {self.value}" * bool(self.value)
        return f"{self.role}{name}{self.marks.replace(' [cursor=pointer]', '')}{value}"

    @property
    def acts(self) -> bool:
        return self.role in _CONTROLS or self.role in _NAMED_BY_CONTENT or "[cursor=" in self.marks


def parse(source: Source) -> Page | None:
    if source.share(_MARKED) < 0.6 or "[ref=" not in source.text:
        return None
    elements = _elements(source.lines)
    lines: list[str] = []
    ranks: list[Rank] = []
    origins: list[int] = []
    current = None
    for element in elements:
        if any(map(str.isalnum, text := str(element))):
            if element.line == current and len(lines[-1]) < _LINE_WIDTH:
                lines[-1] += f" {text}"
                ranks[-1] = min(ranks[-1], _rank(element))
            else:
                lines.append(text)
                ranks.append(_rank(element))
                origins.append(element.at)
            current = element.line
    rows = [
        (str(e.at + 1), e.role, e.name, ref[1], e.value, e.url)
        for e in elements
        if (ref := _REF.search(e.marks))
    ]
    table = Table.from_text("elements", ("n", "role", "name", "ref", "text", "url"), rows)
    return Page("snapshot", source, lines, ranks, [table] if rows else [], origins)


def _elements(lines: list[str]) -> list[_Element]:
    elements: list[_Element] = []
    # For each open element: its indent, itself, its line's start, and the element that its text names.
    stack: list[tuple[int, _Element, int | None, _Element | None]] = []
    for index, line in enumerate(lines):
        found = _ELEMENT.match(line)
        if not found:
            elements.append(_Element(index, "page", line.strip().strip("`"), "", index))
            continue
        indent, role, name, marks, value = (part or "" for part in found.groups())
        while stack and stack[-1][0] >= len(indent):
            stack.pop()
        _, parent, start, namer = stack[-1] if stack else (0, None, None, None)
        if role.startswith("/"):
            if parent and role == "/url":
                parent.url = value
            continue
        if role == "row" or (start is None and role in _ONE_LINE):
            start = index
        element = _Element(index, role, name, marks, index if start is None else start, value)
        if role in ("cell", "row", "generic") and not element.acts and line.endswith(":"):
            element.name = ""  # its children say the same
        if namer and not (role in _CONTROLS or role == "link"):
            namer.name = " ".join(filter(None, (namer.name, name, value)))[:_LINE_WIDTH]
        else:
            elements.append(element)
            namer = element if role in _NAMED_BY_CONTENT and not name and not value else None
        stack.append((len(indent), element, start, namer))
    return elements


def _rank(element: _Element) -> Rank:
    if element.role in ("heading", "page"):
        return Rank.HEADING
    return Rank.CONTROL if element.role in _CONTROLS else Rank.LEAD if element.acts else Rank.BODY
