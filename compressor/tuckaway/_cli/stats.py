"""`tuckaway stats`."""

import json
import re
from datetime import datetime, timedelta
from typing import Any

import click

from .. import _stats
from .._compressor import Compressor
from .._text.wording import counted
from .options import json_option, store_option

_TOOL_HEADINGS = ("tool", "results", "tokens in", "in views", "retrieved", "net saved", "retrieves per view")
_MODEL_HEADINGS = ("model", "requests", "input", "output", "input saved", "cost", "saved", "of the bill")
_GROUP_HEADINGS = ("per conversation", "control", "Tuckaway", "change", "95% interval", "verdict")
_SPAN = re.compile(r"(\d{1,4}) *(h|hours?|d|days?|w|weeks?)(?: ago)?")
_SPAN_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def _moment(_context: object, _option: object, text: str | None) -> datetime | None:
    if text is None:
        return None
    words, now = " ".join(text.lower().split()), datetime.now()
    if words in _DAYS_BACK:
        return now.replace(hour=0, minute=0) - timedelta(days=_DAYS_BACK[words])
    if span := _SPAN.fullmatch(words):
        return now - int(span[1]) * _SPAN_UNITS[span[2][0]]
    try:
        return datetime.fromisoformat(words.upper()).astimezone()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            f"{text!r} is not a time. Give today, yesterday, a span (3h, 7d, 2w) or a date as YYYY-MM-DD."
        ) from None


@click.command()
@click.option(
    "--since",
    metavar="WHEN",
    callback=_moment,
    help="today, yesterday, a span such as 3h, 7d or 2w, or a date as YYYY-MM-DD.",
)
@json_option
@store_option
def stats(since: datetime | None, as_json: bool, store: str | None) -> None:
    """Show the tokens saved by tool, and the dollars by model.

    Savings are net of retrieves. Dollars come from the usage that providers reported through wrap or the
    proxy. A tool whose views often need a retrieve may want a larger budget: give it a rule in tuckaway.toml.

    With the setting `holdout`, it also compares the conversations that passed whole with the others.

    \b
    Example:
      tuckaway stats --since today
    """
    compressor = Compressor(store=store)
    report = _stats.report(compressor._store, compressor.settings.tokenizer, since)
    if as_json:
        click.echo(json.dumps(report, ensure_ascii=False))
        return
    if since:
        click.echo(f"Since {datetime.fromisoformat(report['since']):%Y-%m-%d %H:%M}")
    if report["tools"] or report["results"]:
        rows = [*report["tools"].items(), ("total", report)]
        _print([_TOOL_HEADINGS, *(_tool_row(*row) for row in rows)])
    elif since:
        click.echo("Nothing has been compressed in this period.")
    else:
        click.echo("Nothing has been compressed yet. Try: tuckaway compress FILE")
    if unnamed := report["results"] - sum(tool["results"] for tool in report["tools"].values()):
        click.echo(f"The total also holds {counted(unnamed, 'result')} that came with no call.")
    if report["estimated"]:
        click.echo(f"The tokens of {report['estimated']:,} results are estimated from their size.")
    if api := report.get("api"):
        click.echo()
        _print([_MODEL_HEADINGS, *(_model_row(*row) for row in [*api["models"].items(), ("total", api)])])
        click.echo("Costs are the providers' usage at list prices. Savings are estimates.")
    if holdout := report.get("holdout"):
        _print_groups(holdout)


def _print_groups(holdout: dict[str, Any]) -> None:
    sizes = holdout["conversations"]
    click.echo(
        f"\nConversations: {sizes['control']:,} in the control group, {sizes['tuckaway']:,} with Tuckaway."
    )
    _print([_GROUP_HEADINGS, *(_group_row(*row) for row in holdout["measures"].items())])


def _group_row(measure: str, figures: dict[str, Any]) -> tuple[str, ...]:
    form = "${:,.4f}" if measure == "dollars" else "{:,.1f}"
    means = ("-" if figures[g] is None else form.format(figures[g]) for g in ("control", "tuckaway"))
    change = interval = "-"
    if figures["interval"]:
        change, interval = f"{figures['change']:+.1%}", "{:+.1%} to {:+.1%}".format(*figures["interval"])
    return (measure.replace("_", " "), *means, change, interval, figures["verdict"])


def _print(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))


def _tool_row(name: str, figures: dict[str, Any]) -> tuple[str, ...]:
    counts = (f"{figures[key]:,}" for key in ("results", "tokens_before", "tokens_after", "retrieve_tokens"))
    views = figures["shortened"] + figures["put_away"]
    rate = f"{figures['retrieves'] / views:.2f}" if views else "-"
    return (name, *counts, f"{figures['net_savings']:.1%}", rate)


def _model_row(name: str, figures: dict[str, Any]) -> tuple[str, ...]:
    counts = [
        f"{figures[key]:,}" for key in ("requests", "input_tokens", "output_tokens", "input_tokens_saved")
    ]
    cost, saved = figures["cost"], figures["cost_saved"]
    if cost + saved <= 0:
        return (name, *counts, "-", "-", "-")
    return (name, *counts, f"${cost:,.2f}", f"${saved:,.2f}", f"{saved / (cost + saved):.1%}")
