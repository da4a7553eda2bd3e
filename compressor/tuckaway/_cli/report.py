"""`tuckaway report`."""

import json
import sys
from pathlib import Path

import click

from .._config import Settings
from .._model.errors import TuckawayError
from .._recordings.finding import find_runs
from .._report.page import page
from .._report.survey import survey
from .._report.words import as_text
from .options import json_option


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@json_option
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a page with plots and the dearest runs.",
)
def report(paths: tuple[Path, ...], as_json: bool, html: Path | None) -> None:
    """Show what your past runs cost, and what Tuckaway would have saved.

    It replays the runs in PATHS: transcripts of Claude Code or Codex, or JSON files of any agent's messages.
    With no PATHS, it takes all that it finds in those two clients' folders. It needs no set-up or network,
    and changes neither the runs nor the store.

    \b
    Examples:
      tuckaway report
      tuckaway report my-agents-runs/
      tuckaway report ~/.codex/sessions --html report.html
    """
    files, settings = find_runs(paths), Settings.load()
    if html and not html.parent.is_dir():
        raise TuckawayError(f"Cannot write {html}: there is no folder {html.parent}.")
    if html and html.resolve() in (file.path.resolve() for file in files):
        raise TuckawayError(f"{html} is a transcript. Give --html the name of a new file.")
    size, hidden = sum(file.size for file in files), not sys.stderr.isatty()
    with click.progressbar(length=size, label="Replaying", file=sys.stderr, hidden=hidden) as bar:
        found = survey(files, settings, bar.update)
    click.echo(json.dumps(found.as_json(), indent=2) if as_json else as_text(found))
    if html:
        try:
            html.write_text(page(found), "utf-8", errors="replace")
        except OSError as error:
            raise TuckawayError(f"Cannot write {html}: {error.strerror}.") from None
        click.echo(f"Wrote {html}", err=True)
