"""The summary of a web page or an accessibility snapshot."""

from collections.abc import Iterator

from ..._text.clip import clip_middle
from ..._text.wording import counted
from ..ranking.asked import asked_for
from ..ranking.pack import Candidate, Line, Packer, Step
from ..spec import ViewSpec
from .page import TEXT_PATH, Page, Rank

_POSITIONS = {Rank.HEADING: 1.0, Rank.CONTROL: 0.95, Rank.LEAD: 0.9, Rank.BODY: 0.85, Rank.CHROME: 0.4}
_WIDTHS = {Rank.CONTROL: 400, Rank.LEAD: 400, Rank.BODY: 2_000}
_WIDTH = 240
_MOST_LINES = 5_000
_MOST_TABLES = 5
_CLOSING_TOKENS = 10


def summarise(page: Page, spec: ViewSpec) -> str:
    tables = ", ".join(
        f"{table.name}({', '.join(table.columns)})"[:80] for table in page.tables[:_MOST_TABLES]
    )
    if page.origins is None:
        subject = f"HTML, read as {counted(len(page.lines), 'line')} of text"
        means = f"path={TEXT_PATH} plus lines or grep, or sql on {tables or 'lines'}"
    else:
        subject = f"a page snapshot of {counted(len(page.source.lines), 'line')}, without wrappers and URLs"
        means = f"lines, grep, or sql on {tables or 'lines'}"
    packer = Packer(spec, spec.notice(subject, means), _CLOSING_TOKENS).pack(_candidates(page, spec))
    if left_out := len(page.lines) - (len(packer.lines) - 1):
        packer.put((len(page.lines),), f"Not shown: {counted(left_out, 'line')} of text.")
    return packer.text()


def _candidates(page: Page, spec: ViewSpec) -> Iterator[Candidate]:
    def line(index: int, text: str) -> Line:
        return Line((index,), f"{(page.origins[index] if page.origins else index) + 1}: {text}")

    def plain(index: int) -> Iterator[Step]:
        yield [line(index, clip_middle(page.lines[index].rstrip(), _WIDTHS.get(page.ranks[index], _WIDTH)))]

    def match(index: int) -> Iterator[Step]:
        # In a snapshot, a link's target stands just below it.
        below = page.source.lines[page.origins[index] :][:3] if page.origins else []
        urls = "".join(f" {text.strip()[2:]}" for text in below if text.lstrip().startswith("- /url:"))
        yield [line(index, spec.search.window(page.lines[index].rstrip(), spec.budget // 2) + urls)]
        yield [
            step[0] for near in (index - 1, index + 1) if 0 <= near < len(page.lines) for step in plain(near)
        ]

    yield from asked_for(spec, page.lines, match)
    for rank, position in _POSITIONS.items():
        ranked = [
            index for index, other in enumerate(page.ranks) if other == rank and page.lines[index].strip()
        ]
        # However many headings and controls there are, the rest of the page keeps some room.
        most = spec.budget // 25 if rank <= Rank.CONTROL else _MOST_LINES
        yield from (
            Candidate(plain(index), position=position if order < most else position / 2)
            for order, index in enumerate(ranked[:_MOST_LINES])
        )
