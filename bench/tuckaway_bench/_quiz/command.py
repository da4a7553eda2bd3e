"""`tuckaway bench quiz`."""

import json
from pathlib import Path

import click

from tuckaway import TuckawayError
from tuckaway._cli.options import json_option
from tuckaway._recordings.finding import files_in

from .._report.tables import Columns, number, tabulate
from .._runs.folder import Runs
from . import sheets

_COLUMNS: Columns = {
    "Points": lambda row: number(row["points"]),
    "Tokens read": lambda row: number(row["tokens"]),
    "Content": lambda row: "{} of {}".format(*row["content"]),
    "Line number": lambda row: "{} of {}".format(*row["number"]),
    "Exact edit": lambda row: "{} of {}".format(*row["edit"]),
    "Retrieves": lambda row: number(row["retrieves"]),
}


@click.group()
def quiz() -> None:
    """Ask readers about recorded runs: plain, by default, and with ageing.

    Example: tuckaway bench quiz export ~/.codex/sessions quiz
    """


@quiz.command()
@click.argument("runs", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--points", default=60, type=click.IntRange(1), show_default=True, help="How many to cut.")
@click.option("--longest", default=40_000, show_default=True, help="The most tokens in a plain history.")
@click.option("--seed", default=0, help="Gives other points and questions.")
def export(runs: Path, folder: Path, points: int, longest: int, seed: int) -> None:
    """Cut points from RUNS, and write each arm's sheets into FOLDER.

    Example: tuckaway bench quiz export ~/.codex/sessions quiz
    """
    reader = Runs()
    found = [run for source in files_in(runs) for run in reader.of(source)]
    written = sheets.export(folder, found, points, longest, seed)
    arms = ", ".join(str(folder / arm) for arm in sheets.ARMS)
    click.echo(f"Sheets in each arm: {written}. Give each reader one of {arms}, and never a second.")


@quiz.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@json_option
def grade(folder: Path, as_json: bool) -> None:
    """Score the answers in FOLDER. --json also lists the wrong ones.

    Example: tuckaway bench quiz grade quiz
    """
    if not (arms := sheets.grade(folder)):
        raise TuckawayError(f"No arm of {folder} has answers yet. Each arm's README.txt says where they go.")
    click.echo(json.dumps(arms) if as_json else tabulate("Right answers", "History", arms, _COLUMNS))
