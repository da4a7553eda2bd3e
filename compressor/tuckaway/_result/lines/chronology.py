"""The order of a log's entries in time, which need not be their order in the text."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import gt, lt
from typing import Any, NamedTuple

from ..._text.instants import read_time
from ..._text.signals import MONTHS

_YEAR_FIRST = re.compile(r"\d{4}\D\d\d\D\d\d\D\d\d:\d\d:\d\d(?:[.,]\d+)?(.*)")
_EPOCH = re.compile(r"\d{10}")
_FIGURE = re.compile(rf"(\d+(?:\.\d+)?)|({'|'.join(MONTHS)})")
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
_PROBES = 24
_NEWEST_FIRST = ". The log is newest first; first and last are by time"
_MIXED = ". The log is not in time order; first and last are by time"


class Chronology(NamedTuple):
    entries: Sequence[int]
    """From the earliest to the latest, as far as that can be told."""
    span: str
    """The first and the last time in words, with a remark if the text has them in another order."""


def chronology_of(entries: Sequence[int], times: Sequence[str | None]) -> Chronology:
    """`times` has that of each entry, where it gives one."""
    stamps = list(filter(None, times))
    if not stamps:
        return Chronology(entries, "")
    dated = _dated(stamps)
    keys = dated or _comparable(stamps)
    forward, backward = sum(map(lt, keys, keys[1:])), sum(map(gt, keys, keys[1:]))
    ordered = entries[::-1] if backward > forward else entries
    if not (forward and backward):
        first, last = (stamps[-1], stamps[0]) if backward else (stamps[0], stamps[-1])
        return Chronology(ordered, f"first at {first}, last at {last}" + _NEWEST_FIRST * bool(backward))
    if not dated:  # a step back may be midnight or New Year
        remark = ". The log is mostly newest first" if backward > forward else ""
        return Chronology(ordered, f"at the top {stamps[0]}, at the bottom {stamps[-1]}{remark}")
    key_of = dict(zip(stamps, dated, strict=True))
    key, when = dated[0], {}
    for entry, time in zip(entries, times, strict=True):  # one without a time stays with the entry above it
        when[entry] = key = key_of[time] if time else key
    probes = dated[:: len(dated) // _PROBES + 1]
    remark = "" if probes == sorted(probes) else _NEWEST_FIRST if probes[::-1] == sorted(probes) else _MIXED
    first, last = min(key_of, key=key_of.__getitem__), max(key_of, key=key_of.__getitem__)
    return Chronology(sorted(ordered, key=when.__getitem__), f"first at {first}, last at {last}{remark}")


def _dated(stamps: list[str]) -> list[Any]:
    """Something to sort each time by. Empty unless all have a date."""
    year_first = _YEAR_FIRST.fullmatch(stamps[0])
    if (year_first or _EPOCH.match(stamps[0])) and len(set(map(len, stamps))) == 1:
        zone = year_first[1] if year_first else ""
        if not zone or all(stamp.endswith(zone) for stamp in stamps):
            return stamps  # as text they are in order of time, which is far quicker
    instants = {}
    for stamp in dict.fromkeys(stamps):
        if not (time := read_time(stamp)):
            return []
        instants[stamp] = time.instant
    return list(map(instants.__getitem__, stamps))


def _comparable(stamps: list[str]) -> list[Any]:
    """Enough to compare neighbouring times that have no year. Those of one layout compare as text."""
    if len(set("\n".join(stamps).translate(_DIGITS_ALIKE).split("\n"))) == 1:
        return stamps
    parts = (_FIGURE.findall(stamp) for stamp, _ in groupby(stamps))
    return [[MONTHS.index(month) if month else float(number) for number, month in time] for time in parts]
