"""The report as one page that loads nothing and runs nothing. All that comes from a corpus is escaped."""

from collections.abc import Sequence
from html import escape

from tuckaway._report.page import framed, html_table
from tuckaway._report.plots import dots

from .._run import by_method
from .._scoring.scores import Figures, Score
from .tables import headline, number, percent, run_tables

_SHOWN_CHARACTERS = 500_000


def page(report: Figures, scores: Sequence[Score]) -> str:
    sections = [
        _tag("p", headline(report)),
        *(_tag("p", problem, "lost") for problem in report["problems"]),
        plot(report),
        *(html_table([table.header, *table.rows], table.title, table.note) for table in run_tables(report)),
        "<h2>Originals and views</h2>",
        *map(_comparison, scores),
    ]
    return framed("Tuckaway benchmark", sections)


def plot(report: Figures) -> str:
    """Savings against what is kept."""
    measure, _ = _kept(report)
    source = report["corpus"] + (" (synthetic)" if report["synthetic"] else "")
    points = {name: (row["savings"], _kept(row)[1]) for name, row in by_method(report).items()}
    return dots(f"{measure} against tokens saved: {source}", points, ("Tokens saved", measure))


def _kept(figures: Figures) -> tuple[str, float]:
    measures = (
        ("Needles in view", figures["evidence"]["needle"]),
        ("Evidence in view", figures["evidence"]["all"]),
        ("Signal recall", figures["signal_recall"]),
    )
    return next(((name, kept["share"]) for name, kept in measures if kept["of"]), ("Nothing to find", 0))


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
