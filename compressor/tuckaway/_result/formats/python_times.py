"""The dates and times in Python's `repr`, spelled as `str` would spell them, and its durations."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import lru_cache

_KINDS = {"date": date, "datetime": datetime, "time": time}
_CALL = re.compile(r"(?:\w+\.)?(\w+)\(([\d, ]*\d)(, fold=1)?(?:, tzinfo=(.*?))?(, fold=1)?\)")
_DURATION = re.compile(
    r"(?:\w+\.)?timedelta\((?:0|(?:days=(-?\d{1,9}))?"
    r"(?:, )?(?:seconds=(\d{1,5}))?(?:, )?(?:microseconds=(\d{1,6}))?)\)"
)
_UTC = re.compile(r"\D*utc\D*", re.IGNORECASE)
_NAMED = re.compile(r"(?:ZoneInfo\((?:key=)?'|tzfile\('.*zoneinfo/|\bTimezone\(')([\w/+-]+)'")
_OFFSETS = (
    r"timedelta\((?:days=(?P<days>-1), )?(?:seconds=)?(?P<seconds>\d+)\)",
    r"(?:tzoffset\([^,]*, |TzInfo\()(?P<seconds>-?\d+)\)",
    r"FixedOffset\w*\((?:offset=)?(?P<minutes>-?\d+)",
    r"TzInfo\((?P<sign>[+-])(?P<hours>\d\d):(?P<minutes>\d\d)\)",
    r"(?:(?P<days>-1) day, |\+)(?P<hours>\d+):(?P<minutes>\d\d):00 \w+>",
)
"""How the standard library, dateutil, psycopg, pydantic and pytz write a distance from UTC."""


def spelled_time(call: str) -> str:
    """What `datetime.datetime(2026, 3, 1, tzinfo=…)` stands for. What cannot be read stays as it is."""
    if found := _DURATION.fullmatch(call):  # in one unit, so that durations sort and add up
        days, seconds, microseconds = map(int, found.groups("0"))
        return f"{days * 86_400 + seconds + Decimal(microseconds) / 10**6:f}s"
    if not (found := _CALL.fullmatch(call)):
        return call
    kind, numbers, fold_before, zone, fold_after = found.groups()
    try:
        moment = _KINDS[kind](*map(int, numbers.split(",")))
    except (ValueError, TypeError, OverflowError):
        return call
    if zone and isinstance(moment, datetime | time) and (known := _zone(zone)):
        return str(moment.replace(tzinfo=known, fold=bool(fold_before or fold_after)))
    return f"{moment} {zone}" if zone else str(moment)


@lru_cache(maxsize=64)
def _zone(text: str) -> tzinfo | None:
    if _UTC.fullmatch(text):
        return UTC
    with suppress(ValueError, LookupError, OSError, OverflowError):
        if named := _NAMED.search(text):
            from zoneinfo import ZoneInfo

            return ZoneInfo(named[1])
        for found in filter(None, (re.search(pattern, text) for pattern in _OFFSETS)):
            parts = found.groupdict("0")
            sign = -1 if parts.pop("sign", "+") == "-" else 1
            return timezone(sign * timedelta(**{unit: int(count) for unit, count in parts.items()}))
    return None
