"""The order of a log's entries in time, which need not be their order in the text."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..._text.instants import read_time
from ..._text.signals import MONTHS

_PROBES = 40
_FIGURE = re.compile(rf"\d+(?:\.\d+)?|{'|'.join(MONTHS)}")
_JITTER = 0.1
"""The share of probes that may step the wrong way, as they do at midnight if times have no date."""


class Chronology(NamedTuple):
    entries: Sequence[int]
    """From the earliest to the latest, if `is_known`. Else as the text has them."""
    remark: str = ""
    is_known: bool = True


def chronology_of(entries: Sequence[int], time_of: Callable[[int], str | None]) -> Chronology:
    """Some entries tell which way a log runs. Only if they disagree is every time read."""
    probes = [*entries[:: len(entries) // _PROBES + 1], *entries[-1:]]
    times = list(filter(None, map(time_of, probes)))
    instants = [time.instant for time in map(read_time, times) if time]
    is_dated = len(instants) == len(times)
    keys = [[float(instant)] for instant in instants] if is_dated else list(map(_figures, times))
    forward = sum(earlier < later for earlier, later in pairwise(keys))
    backward = sum(earlier > later for earlier, later in pairwise(keys))
    if min(forward, backward) <= (0 if is_dated else _JITTER * (forward + backward)):
        return Chronology(entries[::-1], "newest first") if backward > forward else Chronology(entries)
    if not is_dated:
        return Chronology(entries, "not in time order", is_known=False)
    instant, when = instants[0], {}
    for entry in entries:  # one without a time stays after the entry above it
        when[entry] = instant = time.instant if (time := read_time(time_of(entry) or "")) else instant
    return Chronology(sorted(entries, key=when.__getitem__), "not in time order")


def _figures(time: str) -> list[float]:
    """Enough to compare neighbouring times that have no year."""
    return [MONTHS.index(part) if part in MONTHS else float(part) for part in _FIGURE.findall(time)]
