"""`tuckaway bench runs`."""

import json
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from itertools import accumulate
from pathlib import Path

import click

from tuckaway import Settings, TuckawayError
from tuckaway._cli.options import budget_option, json_option, lossless_option
from tuckaway._recordings.finding import files_in
from tuckaway._report.page import framed, html_table
from tuckaway._report.plots import curves
from tuckaway._retrieve.definition import tool_definition

from .._methods.histories import AGEING, PLAIN, baseline_methods, our_methods, peer_history_methods
from .._methods.methods import OURS
from .._report.tables import Columns, Table, number, percent, tabulate
from .._scoring.scores import Figures
from .figures import measure, saved_rows
from .limits import limit_options, missed_limits

_NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
_COLUMNS: Columns = {
    "Tool tokens saved": lambda row: percent(row["tool_tokens_saved"]),
    "Bill saved": lambda row: percent(row["bill_saved"]),
    "Median run": lambda row: percent(row["median_run"]),
    "Worst run": lambda row: percent(row["worst_run"]),
    "Blind turns": lambda row: percent(row["blind_turns"]),
    "Rewrites a run": lambda row: number(row["rewrites_per_run"], 1),
}
_NOTE = (
    "A cache read costs {} of an input token. Tuckaway pays for the definition of retrieve.\n"
    "A blind turn's call uses a name or a line that is no longer shown. It pays a retrieve."
)


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, metavar="GLOB", help="Use only the files that match.")
@budget_option
@lossless_option
@click.option(
    "--peers",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Also run the peers that scripts/setup-peers put here.",
)
@click.option(
    "--reuse",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the peers' rows from this earlier output of --json.",
)
@json_option
@click.option("--html", type=_NEW_FILE, help="Write a page with the plot, the table and each run's figures.")
@click.option("--svg", type=_NEW_FILE, help="Write the plot of cost by turn.")
@limit_options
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
    guarded = AGEING if limits.pop("ageing") or settings.ageing else OURS
    files = [f for f in files_in(folder) if not only or any(fnmatch(f.name, glob) for glob in only)]
    definition = "" if settings.lossless else json.dumps(tool_definition("anthropic"))
    for file in filter(None, (html, svg)):
        if not file.parent.is_dir():
            raise TuckawayError(f"Cannot write {file}: there is no folder {file.parent}.")
    with peer_history_methods(peers) as installed:
        report = measure(files, our_methods(settings) | baseline_methods() | installed, definition)
    report["methods"] |= saved_rows(reuse, report) if reuse else {}
    report["problems"] = list(missed_limits(report["methods"][guarded], limits))
    click.echo(json.dumps(report) if as_json else _summary(report))
    if svg:
        svg.write_text(_plot(report), "utf-8")
    if html:
        html.write_text(framed("Tuckaway on recorded runs", _sections(report)), "utf-8", errors="replace")
    if report["problems"]:
        raise TuckawayError("\n  ".join([f"The benchmark failed for {guarded}:", *report["problems"]]))


def _summary(report: Figures) -> Table:
    title = f"Runs: {report['runs']:,}. Turns: {report['turns']:,}. Tool tokens: {report['tool_tokens']:,}."
    if passed := report["passed_over"]:
        title += f" Files that are not runs: {len(passed):,}, such as {passed[0]}."
    note = _NOTE.format(" or ".join(map(str, report["cache_read_prices"])))
    return tabulate(title, "Method", report["methods"], _COLUMNS, note)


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
    summary, methods = _summary(report), report["methods"]
    yield html_table([summary.header, *summary.rows], caption=summary.title, note=summary.note)
    yield f"<section>{_plot(report)}</section>"
    compared = [name for name in methods if name != PLAIN]
    rows = [
        [run["name"], *(percent(methods[name]["by_run"][at]["bill_saved"]) for name in compared)]
        for at, run in enumerate(methods[PLAIN]["by_run"])
    ]
    yield html_table([["Run", *compared], *rows], caption="The bill saved in each run")
