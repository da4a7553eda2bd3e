"""The report as one page that loads nothing and runs nothing. All that comes from a corpus is escaped."""

from collections.abc import Sequence
from html import escape

from .._scoring.scores import Figures, Score
from .plot import plot
from .tables import Table, headline, number, percent, run_tables

_SHOWN_CHARACTERS = 500_000
_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tuckaway benchmark</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #24292f; max-width: 90rem; margin: auto; padding: 1rem }
svg { max-width: 100%; height: auto }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; text-align: right; border-bottom: 1px solid #e3e6ea }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
details { border-top: 1px solid #e3e6ea; padding: .4rem 0 }
summary { cursor: pointer }
.note, summary span { color: #57606a; white-space: pre-line }
.lost { color: #b42318 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 1rem }
h3 { font-size: 1em; margin: .4rem 0 }
pre { font-size: 12px; background: #f6f8fa; margin: 0; padding: .6rem; max-height: 34rem; overflow: auto;
      white-space: pre-wrap; overflow-wrap: anywhere }
</style>
<h1>Tuckaway benchmark</h1>"""


def page(report: Figures, scores: Sequence[Score]) -> str:
    return "\n".join(
        [
            _HEAD,
            _tag("p", headline(report)),
            *(_tag("p", problem, "lost") for problem in report["problems"]),
            plot(report),
            *map(_table, run_tables(report)),
            "<h2>Originals and views</h2>",
            *map(_comparison, scores),
            "</html>\n",
        ]
    )


def _table(table: Table) -> str:
    rows = [("th", table.header), *(("td", row) for row in table.rows)]
    body = "\n".join(f"<tr>{''.join(_tag(tag, cell) for cell in row)}</tr>" for tag, row in rows)
    return f"<section>{_tag('h2', table.title)}<table>{body}</table>{_tag('p', table.note, 'note')}</section>"


def _comparison(score: Score) -> str:
    case = score.case
    lost = [question.question for question, kept in score.evidence.items() if not kept]
    lost += [spellings[0] for spellings, kept in zip(case.signals, score.signals, strict=True) if not kept]
    figures = f"{number(case.tokens)} → {number(score.tokens)} tokens, {percent(score.savings)} saved"
    return (
        f"<details><summary>{escape(case.name)} {_tag('span', figures)}</summary>"
        f"{_tag('p', case.tool, 'note')}"
        f"{''.join(_tag('p', f'Not in the view: {item}', 'lost') for item in lost)}"
        f'<div class="pair">{_pane("Original", case.text)}{_pane("View", score.text)}</div></details>'
    )


def _pane(title: str, text: str) -> str:
    if len(text) > _SHOWN_CHARACTERS:
        title += f": the first {number(_SHOWN_CHARACTERS)} of {number(len(text))} characters"
    return f"<div>{_tag('h3', title)}{_tag('pre', text[:_SHOWN_CHARACTERS])}</div>"


def _tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text, quote=False)}</{name}>"
