"""The view of a web page or an accessibility snapshot."""

from ..brief import Brief
from ..shapes.page import TEXT_PATH, Page, Rank
from .excerpt import Excerpt
from .sheet import Sheet, counted

_SHARES = {Rank.HEADING: 0.4, Rank.CONTROL: 0.6, Rank.LEAD: 0.9, Rank.BODY: 0.97, Rank.CHROME: 0.5}
_WIDTHS = {Rank.CONTROL: 400, Rank.LEAD: 400, Rank.BODY: 2_000}


def summarise(page: Page, brief: Brief) -> str:
    tables = ", ".join(f"{table.name}({', '.join(table.columns)})"[:80] for table in page.tables[:5])
    if page.origins is None:
        subject = f"HTML, read as {counted(len(page.lines), 'line')} of text"
        means = f"path={TEXT_PATH} plus lines or grep, or sql on {tables or 'lines'}"
    else:
        subject = f"a page snapshot of {counted(len(page.source.lines), 'line')}, without wrappers and URLs"
        means = f"lines, grep, or sql on {tables or 'lines'}"
    sheet = Sheet(brief, brief.notice(subject, means))
    excerpt = Excerpt(sheet, page.lines, [origin + 1 for origin in page.origins or ()])
    excerpt.show_matches(0.45, around=1)
    if page.origins:  # a link's target stands on the line below it
        for index in list(excerpt.shown)[:6]:
            below = page.source.lines[page.origins[index] : page.origins[index] + 3]
            urls = "".join(f" {line.strip()[2:]}" for line in below if line.lstrip().startswith("- /url:"))
            excerpt.shown[index] += urls * sheet.take(urls)
    for rank, share in _SHARES.items():
        ranked = (index for index, other in enumerate(page.ranks) if other == rank)
        excerpt.show_all(ranked, share, _WIDTHS.get(rank, 240))
    return excerpt.finish(0)
