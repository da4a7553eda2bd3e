"""Dates and times as instants, in the spellings that allow only one reading.

A time without a year, a date such as `01/02/2024` and a zone such as `CST` allow several, and are not read.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

SECOND = 10**9
"""Instants count nanoseconds, so that no two times that a program prints become one."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAY = r"(?:[A-Z][a-z]{2,8},? )?"
_MONTH = rf"(?P<month>(?i:{'|'.join(_MONTHS)}))[a-z]{{0,6}}"
_CLOCK = r"(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d{1,9}))?(?: ?(?P<half>[AP]M))?"
_ZONE = r"(?: ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)(?: [A-Z]{3,5}|\[[\w/+-]+\])?)?"
_SPELLINGS = (
    rf"(?P<year>\d{{4}})[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?:[T ]{_CLOCK}{_ZONE})?",
    rf"{_WEEKDAY}(?P<day>\d\d?)[-/ ]{_MONTH}[-/ ](?P<year>\d{{4}})(?:[: ]{_CLOCK}{_ZONE})?",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?),? (?P<year>\d{{4}})(?:,? {_CLOCK}{_ZONE})?",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?) {_CLOCK}(?: UTC| GMT)? (?P<year>\d{{4}}){_ZONE}",
)
_PATTERNS = [re.compile(spelling, re.ASCII) for spelling in _SPELLINGS]
_YEAR = re.compile("[0-9]{4}")
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:\d\d)?)?")
_PARTS = ("year", "month", "day", "clock", "fraction", "half", "zone")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ONE_SECOND, _MICROSECOND = timedelta(seconds=1), timedelta(microseconds=1)


class Time(NamedTuple):
    instant: int
    """Nanoseconds since 1970. A time with no zone is taken as UTC."""
    offset: int | None
    """The nanoseconds by which its zone is ahead of UTC, if it names one."""


def read_time(text: str) -> Time | None:
    """The time that the whole of `text` spells, if it does."""
    for pattern in _PATTERNS if _YEAR.search(text) else ():
        if found := pattern.fullmatch(text):
            try:
                return _time(*found.group(*_PARTS))
            except ValueError:  # such as the 31st of February
                return None
    return None


def read_iso_times(texts: Sequence[str]) -> list[int] | None:
    """The instants of many times at once, if all are plain ISO, and all have a zone or none has."""
    if not all(map(_PLAIN_ISO.fullmatch, texts)):
        return None
    try:
        epoch = _EPOCH if datetime.fromisoformat(texts[0]).tzinfo else _EPOCH.replace(tzinfo=None)
        return [(moment - epoch) // _MICROSECOND * 1000 for moment in map(datetime.fromisoformat, texts)]
    except (ValueError, TypeError):
        return None


def _time(year: str, month: str, day: str, clock: str, fraction: str, half: str, zone: str) -> Time:
    if not month.isdigit():
        month = f"{_MONTHS.index(month.lower()) + 1:02}"
    hour, _, rest = (clock or "0:00").partition(":")
    if half:
        hour = str(int(hour) % 12 + (12 if half == "PM" else 0))
    numeric_zone = zone if zone and zone[0] in "+-" else "Z"
    moment = datetime.fromisoformat(f"{year}-{month}-{day:0>2}T{hour:0>2}:{rest}{numeric_zone}")
    instant = (moment - _EPOCH) // _ONE_SECOND * SECOND + (int(fraction.ljust(9, "0")) if fraction else 0)
    return Time(instant, (moment.utcoffset() or timedelta()) // _ONE_SECOND * SECOND if zone else None)
