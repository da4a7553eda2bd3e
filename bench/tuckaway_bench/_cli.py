"""`tuckaway bench`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from platformdirs import user_cache_path

from tuckaway import Settings, TuckawayError
from tuckaway._cli.options import budget_option, json_option, lossless_option
from tuckaway._model.settings import find_file
from tuckaway._runtime import switch

from ._data.corpus import load_corpus
from ._methods.methods import baselines, default_compressor, scratch_folder
from ._methods.peers import find_peers, peer_methods
from ._quiz.command import quiz
from ._readers.models import MODELS
from ._readers.sheets import export_sheets, grade_sheets, logged_retrieve
from ._readers.trial import run_trial
from ._report.page import page, plot
from ._report.tables import answer_table, headline, run_tables, speed_table
from ._run import run_benchmark
from ._runs.command import runs
from ._runs.folder import holds_runs
from ._scoring.answers import Arm
from ._scoring.scores import Figures
from ._scoring.thresholds import missed_thresholds, threshold_options
from ._speed.measures import HEADROOM, PARTS, Race, default_parts
from ._speed.versions import versions_to_time

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

_corpus_option = click.option(
    "--corpus", type=_FOLDER, help="Any folder of tool outputs. Default: a built-in synthetic suite."
)
_only_option = click.option("--only", multiple=True, metavar="GLOB", help="Use only the files that match.")
_peers_option = click.option(
    "--peers", type=_FOLDER, help="Also run the peers that scripts/setup-peers put here."
)


@click.group()
def bench() -> None:
    """Weigh tokens saved against answers kept.

    The benchmark uses your tuckaway.toml, and a store of its own.

    Example: tuckaway bench run --corpus my-outputs --html report.html
    """
    switch.disregard()


bench.add_command(runs)
bench.add_command(quiz)


@bench.command()
@_corpus_option
@_only_option
@budget_option
@lossless_option
@click.option("--query", is_flag=True, help="Also compress once for each question, with it as the query.")
@_peers_option
@click.option(
    "--model", metavar="NAME", help="Ask this model each question, on the original and on the view."
)
@click.option(
    "--api", type=click.Choice(list(MODELS)), default="openai", help="The model's API. Default: openai."
)
@click.option("--base-url", metavar="URL", help="Where the API is, as its own SDK takes it.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Ask the model only N of the questions.")
@click.option("--replies", type=_NEW_FOLDER, help="Where to keep the model's replies, so that a run resumes.")
@json_option
@click.option("--html", type=_NEW_FILE, help="Write a page with the plot, and each original beside its view.")
@click.option("--svg", type=_NEW_FILE, help="Write the plot of evidence against savings.")
@threshold_options
def run(
    corpus: Path | None,
    only: tuple[str, ...],
    budget: int | None,
    lossless: bool | None,
    query: bool,
    peers: Path | None,
    model: str | None,
    api: str,
    base_url: str | None,
    limit: int | None,
    replies: Path | None,
    as_json: bool,
    html: Path | None,
    svg: Path | None,
    **limits: float | None,
) -> None:
    """Measure tokens saved, evidence kept and, with --model, right answers.

    Exits with 1 if a threshold is missed, a ref or a lossless view does not give its original back, or a
    conversation's prefix changes.

    \b
    Examples:
      tuckaway bench run --corpus my-outputs --min-savings 90%
      tuckaway bench run --model my-model --base-url http://127.0.0.1:8080/v1 --limit 10
    """
    if not model and (base_url or limit or replies):
        raise click.UsageError("--base-url, --limit and --replies need --model.")
    if corpus and holds_runs(corpus):
        min_savings = limits.pop("min_savings")
        if query or model or any(limit is not None for limit in limits.values()):
            raise click.UsageError(
                f"{corpus} holds agent runs. For their options: tuckaway bench runs --help"
            )
        shared = {"only": only, "budget": budget, "lossless": lossless, "peers": peers, "as_json": as_json}
        click.get_current_context().invoke(
            runs, folder=corpus, html=html, svg=svg, min_savings=min_savings, **shared
        )
        return
    reader = MODELS[api](model, base_url, replies or user_cache_path("tuckaway-bench")) if model else None
    suite = load_corpus(corpus, only, outputs=[file for file in (html, svg) if file])
    with _file_errors(), scratch_folder() as store:
        compressor = default_compressor(store, budget, lossless, Settings.load())
        budget = compressor.settings.budget
        with peer_methods(peers, budget) as installed:
            report, scores = run_benchmark(suite, compressor, baselines(budget) + installed, query)
        report["settings_file"] = find_file()
        if reader:
            report["answers"] = run_trial(suite.cases, compressor, reader, limit)
        report["problems"] += missed_thresholds(report, limits)
        _show(report, [headline(report), *run_tables(report)], as_json)
        if html:
            html.write_text(page(report, scores), "utf-8", errors="replace")
        if svg:
            svg.write_text(plot(report), "utf-8", errors="replace")
    if report["problems"]:
        raise TuckawayError("\n  ".join(["The benchmark failed:", *report["problems"]]))


@bench.command()
@click.argument("folder", type=_NEW_FOLDER)
@_corpus_option
@_only_option
@click.option(
    "--arm", type=click.Choice(["view", "original"]), default="view", help="What to show. Default: view."
)
@budget_option
@lossless_option
def export(
    folder: Path,
    corpus: Path | None,
    only: tuple[str, ...],
    arm: Arm,
    budget: int | None,
    lossless: bool | None,
) -> None:
    """Write blind question sheets into FOLDER, for any reader.

    Example: tuckaway bench export trial --corpus my-outputs
    """
    with _file_errors():
        sheets = export_sheets(folder, load_corpus(corpus, only).cases, arm, budget, lossless)
    click.echo(f"Sheets written: {sheets}. The reader starts at {folder / 'README.txt'}.")


@bench.command()
@click.argument("folder", type=_FOLDER)
@click.argument("question")
@click.option("--lines", metavar="FIRST-LAST", help="A range of lines.")
@click.option("--grep", metavar="PATTERN", help="The lines that match.")
@click.option("--context", type=int, metavar="N", help="Lines around each match.")
@click.option("--path", help="One value of a JSON result.")
@click.option("--sql", metavar="QUERY", help="A query on the result's tables.")
@click.option("--offset", type=int, metavar="N", help="Where to go on from, after a cut reply.")
def retrieve(folder: Path, question: str, **arguments: str | int | None) -> None:
    """Retrieve for the QUESTION with this id, and log the call. FOLDER/retrieve runs this.

    Example: tuckaway bench retrieve trial 'log/incident.log#0' --grep FATAL
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    with _file_errors():
        click.echo(logged_retrieve(folder, question, given))


@bench.command()
@click.argument("folders", type=_FOLDER, nargs=-1, required=True)
@_corpus_option
@json_option
def grade(folders: tuple[Path, ...], corpus: Path | None, as_json: bool) -> None:
    """Score the answers in a folder of sheets, or in one folder for each arm.

    Example: tuckaway bench grade trial --corpus my-outputs
    """
    with _file_errors():
        answers = grade_sheets(folders, load_corpus(corpus).cases)
    _show(answers, [answer_table(answers)], as_json)


@bench.command()
@_corpus_option
@_only_option
@_peers_option
@click.option(
    "--baseline",
    type=click.Path(exists=True, path_type=Path),
    help="Also time this checkout of Tuckaway, or the Tuckaway that this python has installed.",
)
@click.option(
    "--rounds", type=click.IntRange(1), default=3, metavar="N", help="Take the best of N. Default: 3."
)
@click.option("--scaling", is_flag=True, help="Also take the parts large (10 MB) and memory (50 MB).")
@click.option(
    "--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="Take only these measures."
)
@json_option
def speed(
    corpus: Path | None,
    only: tuple[str, ...],
    peers: Path | None,
    baseline: Path | None,
    rounds: int,
    scaling: bool,
    parts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Time compress, a cold start, the proxy, a long history and SQL. With --peers, Headroom runs too.

    Example: tuckaway bench speed --corpus my-outputs --baseline ../older-checkout --scaling
    """
    suite = load_corpus(corpus, only)
    with scratch_folder() as folder:
        race = Race(versions_to_time(baseline), find_peers(peers).get(HEADROOM), suite.cases, rounds, folder)
        measures = race.run(parts or default_parts(scaling))
    figures = {"corpus": suite.name, "measures": [measure._asdict() for measure in measures]}
    _show(figures, [speed_table(figures)], as_json)


def _show(figures: Figures, blocks: Iterable[object], as_json: bool) -> None:
    click.echo(json.dumps(figures, indent=2) if as_json else "\n\n".join(map(str, blocks)))


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not error.filename:
            raise
        raise TuckawayError(f"Cannot use {error.filename}: {error.strerror}. Check the path.") from None
