"""A survey as one page that loads nothing and runs nothing. All that comes from a transcript is escaped."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from html import escape
from itertools import accumulate

from . import plots, words
from .bill import ARMS, RECORDED
from .survey import Survey

_RUNS_LISTED = 20
_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #24292f; background: #fff; max-width: 64rem;
       margin: auto; padding: 1rem }
section { overflow-x: auto; margin: 1.5rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; text-align: right; border-bottom: 1px solid #e3e6ea; vertical-align: top }
td { white-space: nowrap }
tr > :first-child, .runs tr > :nth-child(-n+3) { text-align: left }
.runs { font-size: 13px }
.runs td:nth-child(-n+2) { white-space: normal; overflow-wrap: anywhere; min-width: 10rem }
.verdict { background: #f0f6ff; border-left: 4px solid #0b5fd0; padding: .7rem 1rem; white-space: pre-line }
caption { text-align: left; font-weight: 600; padding: .3rem .6rem }
.note { color: #57606a; white-space: pre-line; margin: .2rem 0; overflow-wrap: anywhere }
.lost { color: #b42318 }
svg { max-width: 100%; height: auto }
details { border-top: 1px solid #e3e6ea; padding: .4rem 0 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 1rem }
pre { font-size: 12px; background: #f6f8fa; margin: 0; padding: .6rem; max-height: 34rem; overflow: auto;
      white-space: pre-wrap; overflow-wrap: anywhere }
</style>"""


def page(survey: Survey) -> str:
    sections = [
        f"<p>{escape(words.headline(survey))}</p>",
        f'<p class="verdict">{escape(words.verdict(survey))}</p>',
        html_table(words.savings_table(survey), note="\n".join(words.notes(survey))),
        *(f"<section>{plot}</section>" for plot in _plots(survey)),
        html_table(words.runs_table(survey, _RUNS_LISTED), caption="The dearest runs", style="runs"),
    ]
    return framed("Tuckaway report", sections)


def framed(title: str, sections: Iterable[str]) -> str:
    return "\n".join(
        [_HEAD, f"<title>{escape(title)}</title><h1>{escape(title)}</h1>", *sections, "</html>\n"]
    )


def html_table(rows: words.Rows, caption: str = "", note: str = "", style: str = "") -> str:
    def cells(row: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    body = "\n".join([cells(rows[0], "th"), *(cells(row, "td") for row in rows[1:])])
    table = f'<table class="{style}"><caption>{escape(caption)}</caption>{body}</table>'
    return f'<section>{table}<p class="note">{escape(note)}</p></section>'


def _plots(survey: Survey) -> Iterator[str]:
    grey, blue = plots.COLOURS[:2]
    whole = words.measure(survey, survey.total.arms[RECORDED])
    if rows := [(part.name, part.value, blue if part.is_result else grey) for part in words.parts(survey)]:
        title = "Where it went. Tuckaway works on the blue parts"
        yield plots.bars(title, rows, lambda value: f"{words.amount(survey, value)} ({value / whole:.0%})")
    if not survey.priced:
        return
    dated = sorted(map(date.fromisoformat, filter(None, survey.days)))
    if len(dated) > 1:
        days = [str(dated[0] + timedelta(n)) for n in range(-1, (dated[-1] - dated[0]).days + 1)]
        daily = [survey.days.get(day, [0] * len(ARMS)) for day in days]
        yield plots.curves("Cost so far, by day", _running_totals(daily), words.money, days, "")
    if survey.dearest:
        dollars = [(0.0,) * len(ARMS), *(line.dollars for line in survey.dearest.lines)]
        title, turns = "Cost so far in the dearest conversation", [str(n) for n in range(len(dollars))]
        yield plots.curves(title, _running_totals(dollars), words.money, turns, "Requests")


def _running_totals(steps: Sequence[Sequence[float]]) -> dict[str, list[float]]:
    return {words.ARM_NAMES[arm]: list(accumulate(step[at] for step in steps)) for at, arm in enumerate(ARMS)}
