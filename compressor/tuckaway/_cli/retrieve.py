"""`tuckaway retrieve`."""

from typing import Any

import click

from .._compressor import Compressor
from .options import budget_option, store_option


@click.command()
@click.argument("ref")
@click.option("--lines", metavar="RANGE", help="Lines such as 120-160, or -20 for the last twenty.")
@click.option("--grep", metavar="REGEX", help="The lines that match.")
@click.option("--context", default=0, help="Lines to show around each match.")
@click.option("--search", metavar="WORDS", help="The records or passages that match these words best.")
@click.option("--path", help="A part of nested data, such as items[3].body.")
@click.option("--sql", metavar="QUERY", help="A SELECT on the view's tables, or on lines(n, text).")
@click.option("--offset", default=0, help="Where a cut reply said to go on.")
@click.option("--raw", is_flag=True, help="Write the whole original, byte for byte.")
@budget_option
@store_option
def retrieve(ref: str, raw: bool, budget: int | None, store: str | None, **request: Any) -> None:
    """Query the original behind a view.

    \b
    Example:
      tuckaway retrieve 3f9c2a71d04be856 --grep timeout --context 2
    """
    compressor = Compressor(budget, store)
    if not raw:
        click.echo(compressor.retrieve(ref, **request, strict=True).removesuffix("\n"), color=True)
    elif any(request.values()):
        raise click.UsageError("--raw writes the whole original. Leave out the other options, or --raw.")
    else:
        click.echo(compressor.original(ref), nl=False)
