"""A browser's accessibility tree. Wrappers go, and each element keeps the ref that an agent acts on."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ..._text.signals import any_of, words_in
from ..._text.source import Source
from ..lines.page import Grid, Page, Passage, Rank
from ..records.table import Table

_AS_YAML = any_of(
    r"""(?P<indent> *)- '?(?P<role>/?[a-z]+|[A-Z]\w++(?!:))(?: "(?P<name>(?:[^"\\]|\\.)*+)")?"""
    r"(?P<marks>(?: \[[^\]]*+\])*+)'?(?::(?: (?P<value>.*))?)?$"
)
_WITH_UID = any_of(
    r"(?P<indent> *)(?P<uid>uid=\w+) (?P<role>\w+)"
    r'(?: "(?P<name>.*?)"(?= [a-z]+(?:="|$| [a-z])|$))?(?P<marks>.*)'
)
_REF = re.compile(r"\b(?:ref|uid)=(\w+)")
_URL = re.compile(r' url="([^"]*)"')
_CONTROLS = words_in("""
    textbox searchbox button checkbox radio combobox listbox slider spinbutton switch tab menuitem
    alert alertdialog dialog status
""")
_NAMED_BY_CONTENT = words_in("link button heading tab menuitem option")
_ONE_LINE = words_in("row listitem paragraph")
_CELLS = words_in("cell gridcell columnheader rowheader")
_TABLES = words_in("table grid")
_ELEMENTS_SHARE = 0.6
_LINE_WIDTH, _ROW_WIDTH = 200, 1_000


@dataclass(eq=False, slots=True)
class _Element:
    at: int
    role: str
    name: str
    marks: str = ""
    value: str = ""
    url: str = ""
    indent: int = 0
    parent: "_Element | None" = None

    def __str__(self) -> str:
        if not self.acts:
            return " ".join(filter(None, (self.name, self.value)))
        name, value = f' "{self.name}"' * bool(self.name), f": {self.value}" * bool(self.value)
        return f"{self.role}{name}{self.marks.replace(' [cursor=pointer]', '')}{value}"

    @property
    def acts(self) -> bool:
        return self.role in _CONTROLS or self.role in _NAMED_BY_CONTENT or "[cursor=" in self.marks

    @property
    def rank(self) -> Rank:
        if self.role in ("heading", "page"):
            return Rank.HEADING
        return Rank.CONTROL if self.role in _CONTROLS else Rank.LEAD if self.acts else Rank.BODY

    def within(self, roles: frozenset[str]) -> "_Element | None":
        """The nearest element with one of these roles, from this one outwards."""
        element: _Element | None = self
        while element and element.role not in roles:
            element = element.parent
        return element


def parse(source: Source) -> Page | None:
    spelling = _AS_YAML if "[ref=" in source.text else _WITH_UID if "uid=" in source.text else None
    if not spelling or source.share(spelling) < _ELEMENTS_SHARE:
        return None
    elements = _elements(source.lines, spelling)
    rows = [
        (str(e.at + 1), e.role, e.name, ref[1], e.value, e.url)
        for e in elements
        if (ref := _REF.search(e.marks))
    ]
    table = Table.from_text("elements", ("n", "role", "name", "ref", "text", "url"), rows)
    passages, shown_in = _passages([e for e in elements if any(map(str.isalnum, str(e)))])
    grids = _grids(elements, shown_in)
    for index in (index for grid in grids for index in list(grid.rows)[1:]):
        passages[index] = passages[index]._replace(rank=Rank.ROW)
    return Page("snapshot", source, passages, grids, [table])


def _elements(lines: list[str], spelling: re.Pattern[str]) -> list[_Element]:
    """Without those that only spell the name of a link, button or heading around them."""
    elements: list[_Element] = []
    last: _Element | None = None
    for index, line in enumerate(lines):
        if not (found := spelling.match(line)):
            elements.append(_Element(index, "page", "" if line.startswith("```") else line.strip()))
            continue
        element = _read(index, found.groupdict(""))
        while last and last.indent >= element.indent:
            last = last.parent
        element.parent, last = last, element
        if element.parent and element.role == "/url":
            element.parent.url = element.value
        elif not (element.role.startswith("/") or _only_names(element)):
            elements.append(element)
    return elements


def _read(index: int, parts: dict[str, str]) -> _Element:
    marks = _URL.sub("", parts["marks"]) + (f" [{parts['uid']}]" if "uid" in parts else "")
    url = "".join(_URL.findall(parts["marks"]))
    return _Element(
        index, parts["role"], parts["name"], marks, parts.get("value", ""), url, len(parts["indent"])
    )


def _only_names(element: _Element) -> bool:
    """Whether an element's text belongs in the name of one around it, where it then stands once."""
    parent, text = element.parent, str(element)
    if parent and parent.role in ("row", "generic", *_CELLS) and not parent.acts:
        parent.name = ""  # its children say the same
    named = parent and parent.within(_NAMED_BY_CONTENT)
    if not named or element.acts:
        return False
    if text not in named.name:
        named.name = f"{named.name} {text}".strip()
    return True


def _passages(elements: list[_Element]) -> tuple[list[Passage], dict[_Element, int]]:
    """A row, a list's item or a paragraph makes one line. Also gives the line that each of those starts."""
    passages: list[Passage] = []
    shown_in: dict[_Element, int] = {}
    current = cell = None
    for element in elements:
        holder = element.within(frozenset({"row"})) or element.within(_ONE_LINE) or element
        if holder is current and len(passages[-1].text) < (
            _ROW_WIDTH if holder.role == "row" else _LINE_WIDTH
        ):
            text, rank, origin, urls = passages.pop()
            gap = " | " if element.within(_CELLS) is not cell else " "
            passages.append(
                Passage(
                    f"{text}{gap}{element}", min(rank, element.rank), origin, f"{urls} {element.url}".strip()
                )
            )
        else:
            shown_in.setdefault(current := holder, len(passages))
            passages.append(Passage(str(element), element.rank, element.at, element.url))
        cell = element.within(_CELLS)
    return passages, shown_in


def _grids(elements: list[_Element], shown_in: dict[_Element, int]) -> list[Grid]:
    cells: dict[_Element, str] = {}
    for element in elements:
        if cell := element.within(_CELLS):
            cells[cell] = " ".join(filter(None, (cells.get(cell), element.name, element.value)))
    tables: defaultdict[_Element | None, dict[int, list[str]]] = defaultdict(dict)
    headers = set()
    for cell, text in cells.items():
        if cell.parent and cell.parent in shown_in:
            tables[cell.within(_TABLES)].setdefault(row := shown_in[cell.parent], []).append(text)
            if cell.role == "columnheader":
                headers.add(row)
    grids = []
    for rows in tables.values():
        header = min(rows) if min(rows) in headers else None
        grids.append(Grid([] if header is None else rows.pop(header), rows, header))
    return [grid for grid in grids if grid.rows]
