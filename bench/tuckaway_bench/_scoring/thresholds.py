"""The `--min-*` and `--max-*` options, which let CI guard the figures."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import click

from .._report.tables import number, percent
from .scores import Figures

F = TypeVar("F", bound=Callable[..., Any])

# Each option, what it guards, and where the report has that.
_THRESHOLDS = {
    "min_savings": ("tokens saved", "savings"),
    "min_needles": ("needles in view", "evidence.needle.share"),
    "min_evidence": ("evidence in view", "evidence.all.share"),
    "min_query_evidence": ("evidence in view with --query", "evidence.with_query.share"),
    "min_recall": ("signal recall", "signal_recall.share"),
    "min_conversation_savings": ("tool tokens saved in scripted conversations", "conversations.savings"),
    "min_accuracy": ("the --model's accuracy on views", "answers.arms.view.accuracy.share"),
    "max_mean_tokens": ("the mean tokens of a view", "mean_tokens"),
}


def threshold_options(command: F) -> F:
    for name, (meaning, _) in reversed(_THRESHOLDS.items()):
        kind, metavar, side = (_share, "SHARE", "below") if name.startswith("min") else (int, "N", "above")
        option = click.option(
            _flag(name), type=kind, metavar=metavar, help=f"Fail {side} this for {meaning}."
        )
        command = option(command)
    return command


def missed_thresholds(report: Figures, limits: Mapping[str, float | None]) -> Iterator[str]:
    """A threshold on a figure that the run did not measure is missed too: it guards nothing."""
    for name, limit in limits.items():
        if limit is None:
            continue
        meaning, path = _THRESHOLDS[name]
        value: Any = report
        for key in path.split("."):
            value = value and value.get(key)
        if value is None:
            yield f"{_flag(name)}: this run did not measure {meaning}"
        elif name.startswith("min") and value < limit:
            yield f"{_flag(name)}: {percent(value)} is below {percent(limit)}"
        elif name.startswith("max") and value > limit:
            yield f"{_flag(name)}: {number(value, 1)} is above {number(limit)}"


def _share(text: str) -> float:
    """0.9, 90 and 90% are the same share."""
    try:
        value = float(text.strip().removesuffix("%"))
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise ValueError(f"{text!r} is not a share. Write it like 0.9 or 90%.")
    return value / 100 if value > 1 or "%" in text else value


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
