"""`tuckaway stats`."""

import json
from typing import Any

import click

from .._compressor import Compressor
from .options import json_option, store_option

_HEADINGS = ("tool", "results", "tokens in", "in views", "retrieved", "net saved", "retrieves per view")


@click.command()
@json_option
@store_option
def stats(as_json: bool, store: str | None) -> None:
    """Show the tokens saved by tool, net of retrieves.

    A tool whose views often need a retrieve may want a larger budget: give it a rule in tuckaway.toml.

    \b
    Example:
      tuckaway stats
    """
    report = Compressor(store=store).stats()
    if as_json:
        click.echo(json.dumps(report, ensure_ascii=False))
    elif not report["tools"]:
        click.echo("Nothing has been compressed yet. Try: tuckaway compress FILE")
    else:
        rows = [_HEADINGS, *(_row(*entry) for entry in report["tools"].items()), _row("total", report)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for name, *cells in rows:
            click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
        if report["estimated"]:
            click.echo(
                f"{report['estimated']:,} originals left the store uncounted; their tokens are estimated."
            )


def _row(name: str, figures: dict[str, Any]) -> tuple[str, ...]:
    counts = (f"{figures[key]:,}" for key in ("results", "tokens_before", "tokens_after", "retrieve_tokens"))
    rate = f"{figures['retrieves'] / figures['shortened']:.2f}" if figures["shortened"] else "-"
    return (name, *counts, f"{figures['net_savings']:.1%}", rate)
