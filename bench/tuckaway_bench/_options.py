"""What the benchmark's commands share: options, and how they print and fail."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from tuckaway import TuckawayError


class _NewFile(click.Path):
    """Its folder is checked at once, and not when a long run is over."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not Path(value).parent.is_dir():
            self.fail(f"There is no folder {Path(value).parent}.", param, ctx)
        return super().convert(value, param, ctx)


FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
NEW_FILE = _NewFile(dir_okay=False, writable=True, path_type=Path)

corpus_option = click.option(
    "--corpus", type=FOLDER, help="Any folder of tool outputs. Default: a built-in synthetic suite."
)
only_option = click.option("--only", multiple=True, metavar="GLOB", help="Use only the files that match.")
peers_option = click.option(
    "--peers", type=FOLDER, help="Also run the peers that scripts/setup-peers put here."
)


def show(figures: object, blocks: Iterable[object], as_json: bool) -> None:
    click.echo(json.dumps(figures, indent=2) if as_json else "\n\n".join(map(str, blocks)))


def fail_on(problems: Sequence[str], heading: str = "The benchmark failed:") -> None:
    if problems:
        raise TuckawayError("\n  ".join([heading, *problems]))


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not error.filename:
            raise
        raise TuckawayError(f"Cannot use {error.filename}: {error.strerror}. Check the path.") from None
