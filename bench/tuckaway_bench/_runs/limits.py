"""The `--min-*` and `--max-*` options of `bench runs`, which let CI guard the figures."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import click

from .._scoring.scores import Figures

F = TypeVar("F", bound=Callable[..., Any])

# Each option, and the figure that it guards.
_LIMITS = {
    "min_savings": "tool_tokens_saved",
    "min_bill_saved": "bill_saved",
    "min_worst_run": "worst_run",
    "max_blind_turns": "blind_turns",
    "max_rewrites": "rewrites_per_run",
}


def limit_options(command: F) -> F:
    for name, figure in reversed(_LIMITS.items()):
        kind, metavar = (float, "N") if name == "max_rewrites" else (_share, "SHARE")
        meaning = (
            f"Fail {'below' if name.startswith('min') else 'above'} this for {figure.replace('_', ' ')}."
        )
        command = click.option(_flag(name), type=kind, metavar=metavar, help=meaning)(command)
    return click.option("--ageing", is_flag=True, help="Apply the thresholds to the row with ageing.")(
        command
    )


def missed_limits(row: Figures, limits: Mapping[str, float | None]) -> Iterator[str]:
    for name, limit in limits.items():
        value, style = row[_LIMITS[name]], ".1f" if name == "max_rewrites" else ".2%"
        if limit is not None and (value < limit if name.startswith("min") else value > limit):
            side = "below" if value < limit else "above"
            yield f"{_flag(name)}: {value:{style}} is {side} {limit:{style}}"


def _share(text: str) -> float:
    """0.17, 17 and 17% are the same share. The worst run's can be negative."""
    try:
        value = float(text.strip().removesuffix("%"))
    except ValueError:
        value = float("nan")
    if not abs(value) <= 100:
        raise ValueError(f"{text!r} is not a share. Write it like 0.17 or 17%.")
    return value / 100 if abs(value) > 1 or "%" in text else value


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
