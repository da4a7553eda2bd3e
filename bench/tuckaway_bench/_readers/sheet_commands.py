"""`tuckaway bench export`, `retrieve`, `grade` and `quiz`."""

from pathlib import Path

import click

from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._cli.options import budget_option, json_option, lossless_option
from tuckaway._recordings.finding import files_in
from tuckaway._retrieve.definition import SCHEMA

from .._data.cases import Case
from .._data.corpus import load_corpus
from .._options import FOLDER, NEW_FOLDER, corpus_option, file_errors, only_option, show
from .._report.tables import answer_tables
from .._runs.folder import Runs
from .._scoring.answers import ANSWER_STYLE
from .quiz import ARMS, export_quiz, grade_quiz
from .sheets import Form, grade_sheets, logged_retrieve, write_sheets

_FORM = Form(
    f"Each file in sheets/ holds some questions and the tool result that they are about.\n{ANSWER_STYLE}",
    "Questions\n{questions}\nTool call: {tool}\nIts result is the rest of this file.\n\n{shown}",
)
_RETRIEVE_OPTIONS: list[click.Parameter] = [
    click.Option(
        [f"--{name}"], type=int if about["type"] == "integer" else str, help=about.get("description")
    )
    for name, about in SCHEMA["properties"].items()
]


@click.command()
@click.argument("folder", type=NEW_FOLDER)
@corpus_option
@only_option
@click.option(
    "--arm", type=click.Choice(["view", "original"]), default="view", help="What to show. Default: view."
)
@budget_option
@lossless_option
def export(folder: Path, corpus: Path | None, only: tuple[str, ...], arm: str, **options: int | None) -> None:
    """Write blind question sheets into FOLDER, for any reader.

    Example: tuckaway bench export trial --corpus my-outputs
    """
    if not (cases := [case for case in load_corpus(corpus, only).cases if case.questions]):
        raise TuckawayError("This corpus has no questions to put on a sheet.")
    with file_errors():
        write_sheets(
            folder, _FORM, cases, arm, Settings.load()._with(**options), _view if arm == "view" else None
        )
    click.echo(f"Sheets written: {len(cases)}. The reader starts at {folder / 'README.txt'}.")


def _view(compressor: Compressor, case: Case) -> tuple[str, str | None]:
    view = compressor.compress(case.data, tool=case.tool)
    return view.text, view.ref


@click.command(params=_RETRIEVE_OPTIONS)
@click.argument("folder", type=FOLDER)
@click.argument("question")
def retrieve(folder: Path, question: str, **arguments: str | int | None) -> None:
    """Retrieve for the QUESTION with this id, and log the call. FOLDER/retrieve runs this.

    Example: tuckaway bench retrieve trial 'log/incident.log#0' --grep FATAL
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    with file_errors():
        click.echo(logged_retrieve(folder, question.strip(), given))


@click.command()
@click.argument("folders", type=FOLDER, nargs=-1, required=True)
@corpus_option
@json_option
def grade(folders: tuple[Path, ...], corpus: Path | None, as_json: bool) -> None:
    """Score the answers in a folder of sheets, or in one folder for each arm.

    Example: tuckaway bench grade trial --corpus my-outputs
    """
    with file_errors():
        answers = grade_sheets(folders, load_corpus(corpus).cases)
    show(answers, answer_tables(answers), as_json)


@click.group()
def quiz() -> None:
    """Ask readers about recorded runs: plain, by default, and with ageing.

    Example: tuckaway bench quiz export ~/.codex/sessions quiz
    """


@quiz.command("export")
@click.argument("runs", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=NEW_FOLDER)
@click.option("--points", default=60, type=click.IntRange(1), show_default=True, help="How many to cut.")
@click.option("--longest", default=40_000, show_default=True, help="The most tokens in a plain history.")
@click.option("--seed", default=0, help="Gives other points and questions.")
def quiz_export(runs: Path, folder: Path, points: int, longest: int, seed: int) -> None:
    """Cut points from RUNS, and write each arm's sheets into FOLDER.

    Example: tuckaway bench quiz export ~/.codex/sessions quiz
    """
    reader = Runs()
    with file_errors():
        found = [run for source in files_in(runs) for run in reader.of(source)]
        written = export_quiz(folder, found, points, longest, seed)
    arms = ", ".join(str(folder / arm) for arm in ARMS)
    click.echo(f"Sheets in each arm: {written}. Give each reader one of {arms}, and never a second.")


@quiz.command("grade")
@click.argument("folder", type=FOLDER)
@json_option
def quiz_grade(folder: Path, as_json: bool) -> None:
    """Score the answers in FOLDER.

    Example: tuckaway bench quiz grade quiz
    """
    with file_errors():
        answers = grade_quiz(folder)
    show(answers, answer_tables(answers), as_json)
