"""`tuckaway bench`."""

from pathlib import Path

import click
from platformdirs import user_cache_path

from tuckaway import Compressor
from tuckaway._cli.options import budget_option, json_option, lossless_option
from tuckaway._config import find_file
from tuckaway._runtime import switch

from ._data.corpus import load_corpus
from ._methods.methods import OURS, baselines, peer_method, scratch_folder
from ._methods.peers import RESULT_PEERS, started_peers
from ._options import (
    NEW_FILE,
    NEW_FOLDER,
    corpus_option,
    fail_on,
    file_errors,
    only_option,
    peers_option,
    show,
)
from ._readers.models import MODELS
from ._readers.sheet_commands import export, grade, quiz, retrieve
from ._readers.trial import run_trial
from ._report.page import page, plot
from ._report.tables import headline, run_tables, speed_table
from ._run import run_benchmark
from ._runs.command import runs
from ._runs.folder import starts_with_a_run
from ._scoring.thresholds import Guarded, Thresholds
from ._speed.race import contenders, race
from ._speed.workloads import PARTS, Given

_THRESHOLDS = Thresholds(
    min_savings=Guarded("tokens saved", "savings"),
    min_needles=Guarded("needles in view", "evidence.needle.share"),
    min_evidence=Guarded("evidence in view", "evidence.all.share"),
    min_query_evidence=Guarded("evidence in view with --query", "evidence.with_query.share"),
    min_recall=Guarded("signal recall", "signal_recall.share"),
    min_conversation_savings=Guarded(
        "tool tokens saved in scripted conversations", f"conversations.methods.{OURS}.tool_tokens_saved"
    ),
    min_accuracy=Guarded("the --model's accuracy on views", "answers.arms.view.accuracy.share"),
    max_mean_tokens=Guarded("the mean tokens of a view", "mean_tokens", is_share=False),
)


@click.group(commands=[runs, export, retrieve, grade, quiz])
def bench() -> None:
    """Weigh tokens saved against answers kept.

    The benchmark uses your tuckaway.toml, and a store of its own.

    Example: tuckaway bench run --corpus my-outputs --html report.html
    """
    switch.disregard()


@bench.command()
@corpus_option
@only_option
@budget_option
@lossless_option
@click.option("--query", is_flag=True, help="Also compress once for each question, with it as the query.")
@peers_option
@click.option(
    "--model", metavar="NAME", help="Ask this model each question, on the original and on the view."
)
@click.option(
    "--api", type=click.Choice(list(MODELS)), default="openai", help="The model's API. Default: openai."
)
@click.option("--base-url", metavar="URL", help="Where the API is, as its own SDK takes it.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Ask the model only N of the questions.")
@click.option("--replies", type=NEW_FOLDER, help="Where to keep the model's replies, so that a run resumes.")
@json_option
@click.option("--html", type=NEW_FILE, help="Write a page with the plot, and each original beside its view.")
@click.option("--svg", type=NEW_FILE, help="Write the plot of evidence against savings.")
@_THRESHOLDS.options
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
    if corpus and starts_with_a_run(corpus):
        click.echo(f"{corpus} holds recorded runs. For their bill, use: tuckaway bench runs", err=True)
    reader = MODELS[api](model, base_url, replies or user_cache_path("tuckaway-bench")) if model else None
    suite = load_corpus(corpus, only, outputs=[file for file in (html, svg) if file])
    with file_errors(), scratch_folder() as store, started_peers(peers, RESULT_PEERS) as installed:
        compressor = Compressor(budget, store, lossless)
        budget = compressor.settings.budget
        rivals = baselines(budget) + [peer_method(name, peer, budget) for name, peer in installed.items()]
        report, scores = run_benchmark(suite, compressor, rivals, query)
        report["settings_file"] = find_file()
        if reader:
            report["answers"] = run_trial(suite.cases, compressor, reader, limit)
        report["problems"] += _THRESHOLDS.missed(report, limits)
        show(report, [headline(report), *run_tables(report)], as_json)
        if html:
            html.write_text(page(report, scores), "utf-8", errors="replace")
        if svg:
            svg.write_text(plot(report), "utf-8", errors="replace")
    fail_on(report["problems"])


@bench.command()
@corpus_option
@only_option
@peers_option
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
    given = Given([(case.text, case.tool, case.kind) for case in suite.cases])
    wanted = parts or [part for part in PARTS if scaling or part not in ("large", "memory")]
    figures = {"corpus": suite.name, "measures": race(contenders(baseline, peers), wanted, given, rounds)}
    show(figures, [speed_table(figures)], as_json)
