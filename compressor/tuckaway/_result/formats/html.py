"""A web page as Markdown-like lines: headings, paragraphs, lists, tables and links."""

import re
from itertools import accumulate
from typing import TYPE_CHECKING

from ..._text.signals import words_in
from ..._text.source import Source
from ..lines.page import Grid, Page, Passage, Rank
from ..records.table import Table

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_OPENING = re.compile(
    r"^\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.M
)
FRAGMENT = re.compile(r"\s*<(?:div|section|article|main|table|ul|p|h[1-6])[\s>]")
_HIDDEN = ["script", "style", "noscript", "template", "svg", "iframe"]
_BLOCKS = words_in("""
    address article aside blockquote body br caption dd details div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table title tr ul
""")
_MARKS = {f"h{level}": "#" * level + " " for level in range(1, 7)} | {"title": "Title: ", "li": "- "}
_CALLOUT = re.compile(r"warn|caution|danger|alert|error|important")
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|li|t[dhr]|d[td]|[bh]r|img|meta|link|input|option|source|col|wbr)\b)\w[^<>]*+(?<!/)>", re.I
)
_DEEPEST = 3_000
_WIDEST = 200
_LEAST_TEXT = 100
"""Characters. A page with less has its content in its scripts, which are read as any other text."""


def parse_page(source: Source) -> Page | None:
    opening = _OPENING.search(source.text[:2_000])
    return _read(source) if opening and (not opening.start() or source.text.startswith("HTTP/")) else None


def parse_fragment(source: Source) -> Page | None:
    return _read(source) if FRAGMENT.match(source.text) else None


def _read(source: Source) -> Page | None:
    text = source.text
    # Building a tree takes time in proportion to the square of its depth.
    if max(accumulate(-1 if slash else 1 for slash in _NESTING_TAG.findall(text)), default=0) > _DEEPEST:
        return None
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(text)
    tree.strip_tags(_HIDDEN)
    reader = _Reader()
    try:
        reader.read(tree.root, Rank.BODY)  # type: ignore[arg-type]
    except RecursionError:
        return None
    reader.end_line(Rank.BODY)
    if "<script" in text and sum(len(passage.text) for passage in reader.passages) < _LEAST_TEXT:
        return None
    numbered = [(str(number), passage.text) for number, passage in enumerate(reader.passages, 1)]
    tables = [
        Table.from_text("page", ("n", "text"), numbered),
        Table.from_text("links", ("text", "href"), reader.links),
    ]
    return Page("html", source, reader.passages, reader.grids, tables)


class _Reader:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.links: list[tuple[str, str]] = []
        self.grids: list[Grid] = []
        self._mark = ""
        self._words: list[str] = []

    def read(self, parent: "LexborNode", rank: Rank) -> None:
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if tag == "-text":
                self._words.append(node.text_content or "")
            elif tag in _BLOCKS:
                self.end_line(rank)
                self._block(node, tag, _rank_of(node, tag, rank))
            elif tag == "a":
                self._link(node, rank)
            elif tag == "img":
                self._words.append(f" {node.attributes.get('alt') or ''} ")
            else:
                self.read(node, rank)

    def end_line(self, rank: Rank) -> None:
        if self._words and (line := " ".join("".join(self._words).split())):
            self._add(self._mark + line, rank)
            self._mark = ""
        self._words = []

    def _block(self, node: "LexborNode", tag: str, rank: Rank) -> None:
        if tag == "pre":
            for line in node.text().strip("\n").splitlines():
                self._add(f"    {line}", max(rank, Rank.BODY))
        elif not (tag == "table" and self._grid(node, rank)):
            self._mark = _MARKS.get(tag, self._mark)
            self.read(node, rank)
            self.end_line(rank)
            self._mark = ""

    def _link(self, node: "LexborNode", rank: Rank) -> None:
        href, text = node.attributes.get("href") or "", " ".join(node.text().split())
        if href.startswith("#") and len(text) <= 1:  # a mark for linking to a heading
            return
        start = len(self._words)
        self.read(node, rank)
        if text and href and not href.startswith(("#", "javascript:")):
            self.links.append((text, href))
            # A link to part of a page is a cross-reference, which reads well as its text alone.
            if "#" not in href or "://" in href:
                self._words[start:] = ["[", *self._words[start:], f"]({href})"] if self._words[start:] else []

    def _grid(self, table: "LexborNode", rank: Rank) -> bool:
        """Read a table of data. False for one that only lays the page out."""
        if len(table.css("table")) > 1:
            return False
        rows = [[" ".join(cell.text().split()) for cell in row.css("th, td")] for row in table.css("tr")]
        if len(rows) < 2 or any(len(row) > _WIDEST or any(len(cell) > 1_000 for cell in row) for row in rows):
            return False
        self.links += [
            (link.text().strip(), link.attributes.get("href") or "") for link in table.css("a[href]")
        ]
        header = len(self.passages)
        self.grids.append(Grid(rows[0], dict(enumerate(rows[1:], header + 1)), header))
        for position, row in enumerate(rows):
            cells = " | ".join(cell.replace("|", "\\|") for cell in row)
            self._add(f"| {cells} |", max(rank, Rank.ROW if position > 1 else Rank.BODY))
        return True

    def _add(self, line: str, rank: Rank) -> None:
        follows_heading = self.passages and self.passages[-1].rank <= Rank.CONTROL
        self.passages.append(Passage(line, Rank.LEAD if rank == Rank.BODY and follows_heading else rank))


def _rank_of(node: "LexborNode", tag: str, outer: Rank) -> Rank:
    attributes = node.attributes
    role = attributes.get("role")
    if outer == Rank.CHROME or tag in ("nav", "footer") or role in ("navigation", "contentinfo", "search"):
        return Rank.CHROME
    if tag in _MARKS and tag != "li":
        return Rank.HEADING
    if tag in ("dt", "summary", "caption") or _CALLOUT.search(f"{role} {attributes.get('class')}"):
        return Rank.CONTROL
    return outer
