"""Options that several commands share."""

import click

from .._model.limits import MIN_BUDGET

store_option = click.option(
    "--store",
    metavar="FOLDER|URL",
    help="Where originals are kept. Default: TUCKAWAY_STORE, or your cache folder.",
)
budget_option = click.option(
    "--budget",
    type=click.IntRange(min=MIN_BUDGET),
    metavar="TOKENS",
    help="The most tokens in a reply. Default: 4000.",
)
lossless_option = click.option(
    "--lossless", is_flag=True, default=None, help="Never summarise. For a model that has no retrieve tool."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
