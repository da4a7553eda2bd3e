"""`tuckaway compress`."""

import json
import sys
from typing import BinaryIO

import click

from .._compressor import Compressor
from .._model.limits import MAX_BYTES
from .options import budget_option, json_option, lossless_option, store_option

_FIELDS = ("text", "ref", "kind", "fidelity", "fault", "tokens_before", "tokens_after")


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--tool", default="", help="The call that made the result, such as 'kubectl get pods'.")
@click.option("--query", help="What you are looking for. Matching records and lines come first.")
@budget_option
@lossless_option
@json_option
@store_option
def compress(
    file: BinaryIO,
    tool: str,
    query: str | None,
    budget: int | None,
    lossless: bool | None,
    as_json: bool,
    store: str | None,
) -> None:
    """Print the view of FILE, or of standard input.

    The savings and the ref go to standard error.

    \b
    Example:
      tuckaway compress server.log --query "connection reset"
    """
    if file.isatty():
        raise click.UsageError("Name a file, or pipe a tool's output in.")
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise click.ClickException(
            f"The input is over the limit of {MAX_BYTES >> 20} MB. Split or filter it first."
        )
    view = Compressor(budget, store, lossless).compress(data, tool, query)
    if as_json:
        click.echo(json.dumps({name: getattr(view, name) for name in _FIELDS}, ensure_ascii=False))
        return
    verbatim = view.fidelity == "verbatim"
    click.echo(
        data if verbatim else view.text,
        nl=not verbatim or (sys.stdout.isatty() and data[-1:] != b"\n"),
        color=True,
    )
    saved = 1 - view.tokens_after / view.tokens_before if view.tokens_before else 0
    click.echo(
        f"{view.tokens_before:,} -> {view.tokens_after:,} tokens ({saved:.1%} saved), "
        f"{view.kind}, {view.fidelity}, ref {view.ref or 'none'}",
        err=True,
    )
