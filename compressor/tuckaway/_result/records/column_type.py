"""What a column holds. It is decided here, once, for summaries, lossless views and SQL alike.

A cell always keeps its spelling. A type only adds what each spelling is worth, and it is a claim about the
data, so it is made from every cell and only where there is one reading. All else is text.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import filterfalse
from math import isfinite
from typing import TypeAlias

from ..._text.instants import read_iso_times, read_time
from ..._text.values import NUMBER, as_text

Cell: TypeAlias = str | bytes | bool | None
"""`bytes` is what the format itself calls a number, as it was spelled. None is null or absent."""

_NO_VALUE = ["", "n/a", "na", "#n/a", "NaN", "NaT", "null", "nil", "none", "<none>", "<NA>", "-", "--", "\\N"]
_MISSING = {None, *(case(text) for text in _NO_VALUE for case in (str, str.lower, str.upper, str.title))}
"""What tables write where a number or a time is missing."""
TRUTHS: dict[Cell, int] = {
    False: 0,
    "false": 0,
    "False": 0,
    "FALSE": 0,
    True: 1,
    "true": 1,
    "True": 1,
    "TRUE": 1,
}

_PROBES = 20
_MOST_WORDS = 0.05
"""The share of a column of numbers that may be words, such as `pending`."""
_LONGEST_FIGURE = 60
_LARGEST_INTEGER = 2**63 - 1
_FEWEST_TELLING = 3

_PLAIN = re.compile(NUMBER)
_PLAIN_LINES = re.compile(rf"(?:{NUMBER}\n)*+")
_CODE = re.compile(rf"\+?[0-9]{{1,{_LONGEST_FIGURE}}}")
_PADDED = re.compile(r".*\.[1-9]0")
_QUANTITY = re.compile(
    r"(?P<sign>[+-]?)(?P<currency>(?:[A-Z]{0,2}[$¢-¥₠-₿]|[A-Z]{3} ) ?)?"
    r"(?P<digits>-?\.?[0-9](?:[0-9.,' ’]*[0-9])?)"
    r"(?P<unit> ?(?:[^\W\d_]|[%°$¢-¥₠-₿])(?:[^\W\d_]|/){0,7})?"
)
_GROUPS = " '’"
_WITH_POINT = re.compile(rf"-?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[,{_GROUPS}]\d{{3}})+|(?=\.))(?:\.\d+)?")
_WITH_COMMA = re.compile(rf"-?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[.{_GROUPS}]\d{{3}})+)(?:,\d+)?")
_FROM_POINT = str.maketrans("", "", "," + _GROUPS)
_FROM_COMMA = str.maketrans(",", ".", "." + _GROUPS)


class Kind(Enum):
    TEXT = "text"
    NUMBER = "number"
    TIME = "time"
    BOOLEAN = "boolean"


@dataclass(frozen=True)
class ColumnType:
    kind: Kind
    values: Mapping[Cell, float] = field(default_factory=dict)
    """The key to sort each distinct cell by: its number, or its time in nanoseconds since 1970. Missing
    cells and words have none. Text has keys if it looks like numbers: `00501`, or `3.10` beside `3.1`."""
    unit: str = ""
    """What all the numbers are numbers of, such as `kg`, `$` or `%`."""
    words: Sequence[Cell] = ()
    """The few distinct cells among numbers that are neither a number nor missing."""
    doubt: str = ""
    """What else the cells could mean, as a clause to follow the column's name."""


TEXT = ColumnType(Kind.TEXT)


def column_type(cells: Sequence[Cell]) -> ColumnType:
    """Most text is ruled out by a few cells. Ask `Table.type_of`, which remembers the answer."""
    probes = list(filterfalse(_MISSING.__contains__, cells[:: len(cells) // _PROBES + 1]))
    if sum(type(cell) is str and not _may_have_value(cell) for cell in probes) > len(probes) / 2:
        return TEXT
    distinct = list(filterfalse(_MISSING.__contains__, dict.fromkeys(cells)))
    kinds = set(map(type, distinct))
    if kinds and all(map(TRUTHS.__contains__, distinct)):
        return ColumnType(Kind.BOOLEAN)
    if not kinds or bool in kinds:
        return TEXT
    if kinds == {str} and read_time(as_text(distinct[0])):
        return _times(distinct)
    return _numbers(cells, distinct, is_declared=kinds == {bytes})


def is_missing(cell: Cell) -> bool:
    """Whether a cell stands for no value, in a column of numbers or times."""
    return cell in _MISSING


def _may_have_value(text: str) -> bool:
    if len(text) > _LONGEST_FIGURE:
        return False
    return bool(
        text in TRUTHS or _PLAIN.fullmatch(text) or _QUANTITY.fullmatch(_in_ascii(text)) or read_time(text)
    )


def _times(distinct: Sequence[Cell]) -> ColumnType:
    if instants := read_iso_times(list(map(as_text, distinct))):
        return ColumnType(Kind.TIME, dict(zip(distinct, instants, strict=True)))
    values: dict[Cell, float] = {}
    have_zones = set()
    for cell in distinct:
        if not (time := read_time(as_text(cell))):
            return TEXT
        values[cell] = time.instant
        have_zones.add(time.offset is not None)
    doubt = (
        "has times with and without a zone, and the latter were read as UTC" if len(have_zones) > 1 else ""
    )
    return ColumnType(Kind.TIME, values, doubt=doubt)


def _numbers(cells: Sequence[Cell], distinct: Sequence[Cell], *, is_declared: bool) -> ColumnType:
    texts = list(map(as_text, distinct))
    joined = "\n".join(texts) + "\n"
    if _PLAIN_LINES.fullmatch(joined) and joined.count("\n") == len(texts):
        return _from_numerals(distinct, texts, is_declared=is_declared)
    # What starts as a number is never a mere word: beside `007` or `12b`, `123` is a code.
    figures = {
        cell: text for cell, text in zip(distinct, texts, strict=True) if _QUANTITY.match(_in_ascii(text))
    }
    words = [cell for cell in distinct if cell not in figures and cell != b"NaN"]
    if not figures or (
        not is_declared and sum(map(set(words).__contains__, cells)) > _MOST_WORDS * len(cells)
    ):
        return TEXT
    if all(map(_PLAIN.fullmatch, figures.values())):
        return _from_numerals(figures, list(figures.values()), words=words, is_declared=is_declared)
    if all(map(_CODE.fullmatch, figures.values())):
        return ColumnType(Kind.TEXT, {cell: int(text) for cell, text in figures.items()}, words=words)
    return _quantities(figures, words)


def _quantities(figures: Mapping[Cell, str], words: Sequence[Cell]) -> ColumnType:
    """Numbers as people write them: `$1,234.50`, `1.234,5 kg`, `−12` or `１２`."""
    unit, digits = _unit_and_digits(figures.values())
    has_point, has_comma = all(map(_WITH_POINT.fullmatch, digits)), _has_decimal_commas(digits)
    if not digits or not (has_point or has_comma):
        return TEXT
    if has_point and has_comma and any("," in text for text in digits) and not _is_sparing(digits, ","):
        return ColumnType(Kind.TEXT, doubt="is text, since its commas could mark thousands or decimals")
    numerals = [text.translate(_FROM_POINT if has_point else _FROM_COMMA) for text in digits]
    return _from_numerals(figures, numerals, unit=unit, words=words)


def _unit_and_digits(texts: Iterable[str]) -> tuple[str, list[str]]:
    """The one unit that all the texts have, and each without it. No digits if there is no such unit."""
    units, digits = set(), []
    for text in texts:
        found = _QUANTITY.fullmatch(_in_ascii(text))
        if found and text != "0":  # nothing needs no unit
            units.add(((found["currency"] or "") + (found["unit"] or "")).strip())
        if not found or len(units) > 1:
            return "", []
        digits.append(found["sign"].strip("+") + found["digits"])
    return "".join(units), digits


def _from_numerals(
    cells: Collection[Cell],
    numerals: Sequence[str],
    *,
    unit: str = "",
    words: Sequence[Cell] = (),
    is_declared: bool = False,
) -> ColumnType:
    """`numerals` spell the distinct `cells` plainly."""
    if max(map(len, numerals)) > _LONGEST_FIGURE:
        return TEXT
    numbers = [float(text) if "." in text or "e" in text or "E" in text else int(text) for text in numerals]
    values = dict(zip(cells, numbers, strict=True))
    if max(map(abs, numbers)) > _LARGEST_INTEGER and any(map(_is_too_long, numbers)):
        return ColumnType(Kind.TEXT, values, doubt="is text, since its numbers are too long to hold exactly")
    if not unit and (pair := _confusable(numerals, numbers, is_declared=is_declared)):
        return ColumnType(Kind.TEXT, values, doubt=f"is text, since it has both {pair[0]} and {pair[1]}")
    is_unsure = (
        not (is_declared or unit)
        and float in map(type, numbers)
        and _has_decimal_commas(numerals)
        and _is_sparing(numerals, ".")
    )
    doubt = "has points that were read as decimal, but may mark thousands" if is_unsure else ""
    return ColumnType(Kind.NUMBER, values, unit, words, doubt)


def _is_too_long(number: float) -> bool:
    return abs(number) > _LARGEST_INTEGER if type(number) is int else not isfinite(number)


def _confusable(numerals: Sequence[str], numbers: Sequence[float], *, is_declared: bool) -> Sequence[str]:
    """Two cells that only text keeps apart, or in order: `3.10` beside `3.1`, or beside `3.9`."""
    if len(set(numbers)) < len(numbers):
        first: dict[float, str] = {}
        for text, number in zip(numerals, numbers, strict=True):
            # In JSON, 1 and 1.0 are one number. So are 0.0 and -0.0 anywhere.
            if first.setdefault(number, text) != text and number and not (is_declared and number % 1 == 0):
                return first[number], text
    padded = None if is_declared else next(filter(_PADDED.fullmatch, numerals), None)
    shorter = padded and next((text for text in numerals if text[:-1] == padded[:-2]), None)
    return (shorter, padded) if padded and shorter else ()


def _has_decimal_commas(digits: Collection[str]) -> bool:
    if not all(map(_WITH_COMMA.fullmatch, digits)):
        return False
    # What prints `254,0` as a number would not print `3741` without its comma, so that is a pair of codes.
    return not (any(text.endswith(",0") for text in digits) and any(t.isdigit() and t != "0" for t in digits))


def _is_sparing(digits: Collection[str], mark: str) -> bool:
    """Whether only some numbers have the mark, as with thousands. Three decimals would be printed for all."""
    marked = sum(mark in text for text in digits)
    return min(marked, len(digits) - marked) >= _FEWEST_TELLING


def _in_ascii(text: str) -> str:
    """Full-width digits and narrow spaces as ASCII. A superscript or a fraction would change its value."""
    if text.isascii() or any(unicodedata.category(char) == "No" for char in text):
        return text
    return unicodedata.normalize("NFKC", text).replace("−", "-")
