"""`tuckaway bench`."""

import json
from pathlib import Path

import click

from ._corpus import load_corpus
from ._methods import baselines, default_compressor, scratch_folder
from ._run import run_benchmark
from ._tables import headline, run_tables


@click.group()
def bench() -> None:
    """Weigh tokens saved against answers kept."""


@bench.command()
@click.option("--corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, metavar="GLOB")
@click.option("--budget", type=int)
@click.option("--lossless", is_flag=True)
@click.option("--query", is_flag=True)
@click.option("--json", "as_json", is_flag=True)
def run(
    corpus: Path | None, only: tuple[str, ...], budget: int | None, lossless: bool, query: bool, as_json: bool
) -> None:
    """Measure tokens and evidence.

    Example: tuckaway bench run --corpus DIR --only 'json/*' --query --json
    """
    with scratch_folder() as scratch:
        compressor = default_compressor(scratch / "store", budget, lossless)
        report, _ = run_benchmark(
            load_corpus(corpus, only), compressor, baselines(compressor.settings.budget), query
        )
    click.echo(
        json.dumps(report, indent=2)
        if as_json
        else "\n\n".join([headline(report), *map(str, run_tables(report)), *report["problems"]])
    )
