"""`tuckaway bench runs`."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from itertools import accumulate
from pathlib import Path

import click

from tuckaway import Settings
from tuckaway._cli.options import budget_option, json_option, lossless_option
from tuckaway._recordings.finding import files_in
from tuckaway._report.page import framed, html_table
from tuckaway._report.plots import curves

from .._methods.histories import AGEING, PLAIN, baseline_methods, our_methods, peer_history_methods
from .._methods.methods import OURS
from .._options import NEW_FILE, fail_on, file_errors, only_option, peers_option, show
from .._progress import progress
from .._report.tables import percent, runs_table
from .._scoring.scores import Figures
from .._scoring.thresholds import Guarded, Thresholds
from .figures import measure, saved_rows
from .folder import Runs

_THRESHOLDS = Thresholds(
    min_savings=Guarded("tool tokens saved", "tool_tokens_saved"),
    min_bill_saved=Guarded("the bill saved", "bill_saved"),
    min_worst_run=Guarded("the worst run", "worst_run"),
    max_blind_turns=Guarded("blind turns", "blind_turns"),
    max_rewrites=Guarded("rewrites a run", "rewrites_per_run", is_share=False),
)


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@only_option
@budget_option
@lossless_option
@peers_option
@click.option(
    "--reuse",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the peers' rows from this earlier output of --json.",
)
@json_option
@click.option("--html", type=NEW_FILE, help="Write a page with the plot, the table and each run's figures.")
@click.option("--svg", type=NEW_FILE, help="Write the plot of cost by turn.")
@click.option("--ageing", is_flag=True, help="Apply the thresholds to the row with ageing.")
@_THRESHOLDS.options
def runs(
    folder: Path,
    only: tuple[str, ...],
    budget: int | None,
    lossless: bool | None,
    peers: Path | None,
    reuse: Path | None,
    as_json: bool,
    html: Path | None,
    svg: Path | None,
    ageing: bool,
    **limits: float | None,
) -> None:
    """Replay recorded agent runs at cache prices, with your tuckaway.toml.

    FOLDER holds JSON files of messages, or transcripts of Claude Code or Codex. Exits with 1 if a threshold
    is missed. The thresholds guard Tuckaway's default row, or with --ageing the other.

    \b
    Examples:
      tuckaway bench runs ~/.codex/sessions --svg cost.svg
      tuckaway bench runs my-runs --min-bill-saved 10% --max-blind-turns 1%
    """
    settings = Settings.load()._with(budget=budget, lossless=lossless)
    guarded = AGEING if ageing or settings.ageing else OURS
    files = [f for f in files_in(folder) if not only or any(fnmatch(f.name, glob) for glob in only)]
    reader = Runs()
    found = (run for file in progress(files, "Replaying") for run in reader.of(file))
    with peer_history_methods(peers) as installed:
        report = measure(found, our_methods(settings) | baseline_methods() | installed, settings.lossless)
    report["passed_over"] = reader.passed_over
    report["methods"] |= saved_rows(reuse, report) if reuse else {}
    report["problems"] = list(_THRESHOLDS.missed(report["methods"][guarded], limits))
    show(report, [runs_table(report)], as_json)
    with file_errors():
        if svg:
            svg.write_text(_plot(report), "utf-8")
        if html:
            html.write_text(framed("Tuckaway on recorded runs", _sections(report)), "utf-8", errors="replace")
    fail_on(report["problems"], f"The benchmark failed for {guarded}:")


def _plot(report: Figures) -> str:
    methods: Mapping[str, Figures] = report["methods"]
    whole = sum(methods[PLAIN]["cost_by_turn"]) or 1
    series = {
        name: [0, *(cost / whole for cost in accumulate(row["cost_by_turn"]))]
        for name, row in methods.items()
    }
    turns = [str(turn) for turn in range(len(series[PLAIN]))]
    title = "The bill of all runs up to each turn, against the whole bill with no compression"
    return curves(title, series, "{:.0%}".format, turns, "Turn")


def _sections(report: Figures) -> Iterator[str]:
    summary, methods = runs_table(report), report["methods"]
    yield html_table([summary.header, *summary.rows], caption=summary.title, note=summary.note)
    yield f"<section>{_plot(report)}</section>"
    compared = [name for name in methods if name != PLAIN]
    rows = [
        [run["name"], *(percent(methods[name]["by_run"][at]["bill_saved"]) for name in compared)]
        for at, run in enumerate(methods[PLAIN]["by_run"])
    ]
    yield html_table([["Run", *compared], *rows], caption="The bill saved in each run")
