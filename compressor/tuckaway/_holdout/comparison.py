"""The two groups side by side: what a conversation uses on average, and how sure the difference is.

The conversation is the unit, since that is what was drawn. A few long ones make up much of any total, so the
interval is worked out for the logarithm of the ratio of the two means, where that skew does less harm.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, variance
from typing import Any

from .groups import UNITS_PER_DOLLAR, Member

_MEASURES = ("requests", "tool_calls", "result_tokens", "billed_tokens", "dollars")
_FEWEST = 30
"""Conversations in each group. With fewer, their spread is too poorly known for an interval."""
_STANDARD_ERRORS = 2.05
"""Student's t for a 95% interval at that size."""
_SMALL_CHANGE = 0.2
"""An interval that holds zero shows "no clear difference" only if it rules out a change larger than this."""
_TOO_FEW = "too few to tell"


def compare(totals: Mapping[Member, Mapping[str, int]]) -> dict[str, Any]:
    """A measure counts the conversations that have it: only some may have gone through the proxy."""
    groups = {
        name: [used for member, used in totals.items() if member.held_out == held_out]
        for name, held_out in (("control", True), ("tuckaway", False))
    }
    measures = {}
    for measure in _MEASURES:
        unit = UNITS_PER_DOLLAR if measure == "dollars" else 1
        control, treated = ([used[measure] / unit for used in g if measure in used] for g in groups.values())
        if any(control) or any(treated):
            measures[measure] = difference(control, treated)
    return {"conversations": {name: len(group) for name, group in groups.items()}, "measures": measures}


def difference(control: Sequence[float], treated: Sequence[float]) -> dict[str, Any]:
    """`change` and its 95% `interval` are shares of the control group's mean: -0.3 is 30% less."""
    before, after = fmean(control) if control else None, fmean(treated) if treated else None
    means = {"control": before, "tuckaway": after}
    if not (before and after) or min(len(control), len(treated)) < _FEWEST:
        return means | {"change": None, "interval": None, "verdict": _TOO_FEW}
    error = math.sqrt(sum(variance(group) / len(group) / fmean(group) ** 2 for group in (control, treated)))
    low, high = (after / before * math.exp(side * _STANDARD_ERRORS * error) - 1 for side in (-1, 1))
    return means | {"change": after / before - 1, "interval": [low, high], "verdict": _verdict(low, high)}


def _verdict(low: float, high: float) -> str:
    if high < 0:
        return "less"
    if low > 0:
        return "more"
    return "no clear difference" if max(-low, high) <= _SMALL_CHANGE else _TOO_FEW
