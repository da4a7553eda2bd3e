"""What a query can use besides SQLite's own functions. This runs in the worker."""

import sqlite3
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from math import fsum, isfinite, sqrt
from typing import Any

from .._text.instants import SECOND, read_time

_DATE_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")

errors: list[str] = []
"""SQLite replaces the message of an exception with one of its own."""
text_added: list[str] = []
failed_dates: list[str] = []
"""The first call of a date function that made null of a value."""
_known_numbers: dict[str, float] = {}


def register(connection: sqlite3.Connection, orders: list[dict[str, Any]], *, watch_sums: bool) -> None:
    connection.create_function("regexp", 2, _regexp, deterministic=True)
    for arguments in (2, 3):
        connection.create_function("regexp_extract", arguments, _regexp_extract, deterministic=True)
    aggregates: list[Any] = [
        ("median", 1, _Percentile),
        ("percentile", 2, _Percentile),
        ("stddev", 1, _Stddev),
    ]
    aggregates += [("sum", 1, _Sum), ("avg", 1, _Average)] if watch_sums else []
    for aggregate in aggregates:
        connection.create_aggregate(*aggregate)
    for number, order in enumerate(orders):
        connection.create_collation(f"order{number}", Order(**order).compare)
        if not order.get("is_time"):
            _known_numbers.update(order["values"])
    plain = sqlite3.connect(":memory:")
    for name in _DATE_FUNCTIONS:
        connection.create_function(name, -1, partial(_date_function, plain, name), deterministic=True)


class Order:
    """A collation that compares text by the number or the instant that it spells."""

    def __init__(self, values: Mapping[str, float], *, is_time: bool = False, is_exact: bool = False) -> None:
        """With `is_exact`, two spellings of one value differ."""
        self._values, self._is_time, self._is_exact = values, is_time, is_exact

    def compare(self, left: str, right: str) -> int:
        first, second = self._values.get(left), self._values.get(right)
        if first is None or second is None:
            first, second = self._value(left), self._value(right)
        if first is not None and second is not None and (first != second or not self._is_exact):
            return (first > second) - (first < second)
        if self._is_time:  # against part of a time, such as '2026-03'
            left, right = (text if text[4:5] == "-" else _in_utc(text) for text in (left, right))
        return (left > right) - (left < right)

    def _value(self, text: str) -> float | None:
        if text in self._values:
            return self._values[text]
        if self._is_time:
            return time.instant if (time := read_time(text)) else None
        return _plain_number(text)


def _in_utc(value: Any) -> Any:
    """A time as SQLite's own functions read it. Anything else is left as it is."""
    time = read_time(value) if isinstance(value, str) else None
    return (
        str(datetime(1970, 1, 1) + timedelta(microseconds=time.instant * 10**6 // SECOND)) if time else value
    )


def _date_function(plain: sqlite3.Connection, name: str, *arguments: object) -> Any:
    """SQLite's own function, which gives null for a time in any spelling but a few."""
    call = f"select {name}({', '.join('?' * len(arguments))})"
    (result,) = plain.execute(call, arguments).fetchone()
    if result is None:
        (result,) = plain.execute(call, list(map(_in_utc, arguments))).fetchone()
    if result is None and not failed_dates and {None, ""}.isdisjoint(arguments):
        failed_dates.append(f"{name}({', '.join(map(repr, arguments))[:100]})")
    return result


def _plain_number(text: str) -> float | None:
    try:
        number = float(text.encode())
    except ValueError:
        return None
    return None if not isfinite(number) else int(text) if text.strip().lstrip("-").isdecimal() else number


def _number(value: Any) -> float | None:
    """A value on its way into a sum or a statistic. Text that is no number is left out, and noted."""
    if not isinstance(value, str):
        return None if isinstance(value, bytes) else value
    number = _known_numbers[value] if value in _known_numbers else _plain_number(value)
    if number is None and value.strip() not in ("", "-") and not text_added:
        text_added.append(value[:100])
    return number


class _Sum:
    """Adds in decimal, so that ten times 0.1 is 1."""

    def __init__(self) -> None:
        self.total: int | Decimal = 0
        self.count = 0

    def step(self, value: object) -> None:
        if (number := _number(value)) is not None:
            self.total += number if type(number) is int else Decimal(repr(number))
            self.count += 1

    def finalize(self) -> float | str | None:
        if isinstance(self.total, Decimal):
            return float(self.total)
        return str(self.total) if self.total.bit_length() > 63 else self.total if self.count else None


class _Average(_Sum):
    def finalize(self) -> float | None:
        return float(self.total / self.count) if self.count else None


class _Statistic:
    def __init__(self) -> None:
        self.numbers: list[float] = []

    def step(self, value: object) -> None:
        if (number := _number(value)) is not None:
            self.numbers.append(number)


class _Percentile(_Statistic):
    """Interpolates between the two nearest values, as NumPy and PostgreSQL's `percentile_cont` do."""

    def step(self, value: object, percent: object = 50) -> None:
        # Under 1 it is far more likely a share, as other databases take it, than the lowest hundredth.
        if not isinstance(percent, int | float) or not (percent == 0 or 1 <= percent <= 100):
            errors.append("percentile takes 0, or a number from 1 to 100, as in percentile(x, 95)")
            raise ValueError
        self._percent = percent
        super().step(value)

    def finalize(self) -> float | None:
        if not (numbers := sorted(self.numbers)):
            return None
        rank, hundredths = divmod((len(numbers) - 1) * self._percent, 100)
        lower = numbers[int(rank)]
        upper = numbers[int(rank) + 1] if hundredths else lower
        return lower if upper == lower else lower + (upper - lower) * hundredths / 100


class _Stddev(_Statistic):
    """That of a sample, as in PostgreSQL and pandas."""

    def finalize(self) -> float | None:
        if len(numbers := self.numbers) < 2:
            return None
        mean = fsum(numbers) / len(numbers)
        return sqrt(fsum((number - mean) ** 2 for number in numbers) / (len(numbers) - 1))


@lru_cache(8)
def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        errors.append(f"bad regex ({error.args[0].decode(errors='replace')})")
        raise


def _regexp(pattern: str, text: object) -> bool | None:
    return None if text is None else _compiled(pattern).search(str(text).encode()) is not None


def _regexp_extract(text: object, pattern: str, group: int | None = None) -> str | None:
    """The given group; by default the first, or the whole match if the pattern has none."""
    compiled = _compiled(pattern)
    found = None if text is None else compiled.search(str(text).encode())
    part = found.group(min(compiled.groups, 1) if group is None else group) if found else None
    return None if part is None else part.decode(errors="replace")
