"""Arithmetic on columns of text, which SQLite does wrongly and without complaint.

Where a query uses such a column as a number, and its cells have one unit throughout, the column is replaced
by an expression for that number. Where they do not, the answer gets a warning. Whatever else reaches a sum as
text is caught while the query runs.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .._result.formats.printed.tables import is_figure
from .._result.records.table import LINE, NO_NUMBER, Cell, Table
from .._text.clip import clip
from .._text.signals import any_of
from .sql_spelling import STRING

_NAME = r"`([^`]++)`|\[([^\]]++)\]|\b([^\W\d]\w*+)(?!\()"
_COLUMN = re.compile(rf"{STRING}|(?:\b\w+\.)?(?:{_NAME})")
_ALIAS = re.compile(
    rf"(?i)(?:\bselect|\bdistinct|,)\s*(?:\w+\.)?(?:{_NAME})\s+(?:as\s+)?(?!from\b)(\w+)(?=\s*,|\s+from\b)"
)
_BRACKET = re.compile(rf"(?i){STRING}|`[^`]*+`|(\b(?:sum|avg|total)\s*\((?:\s*distinct\b)?)|[()]")
_FUNCTION = re.compile(rf"{STRING}|`[^`]*+`|(\w*)\s*\(|\)")
_ARITHMETIC = {"sum", "avg", "total", "min", "max", "abs", "round"}
_PASSING = {"", "coalesce", "ifnull", "nullif", "iif", "when", "then", "else", "and", "or"}
"""Brackets that hand their argument on unchanged."""
_BEFORE, _AFTER = 80, 24
"""The characters on each side of a column that tell how it is used."""

# These are matched against that stretch of the query, with NUL in place of the column.
_AS_NUMBER = any_of(
    r"\0 as (?:int|real|num|float|dec)",
    r"\border by (?:[^()]*, ?)?\0(?! ?[=!]| (?:not )?(?:is|like|in)\b)",
    r"\0 ?(?:[<>=!]{1,2}|(?:not )?(?:between|in ?\()) ?-?\d",  # compared with a number
    r"\0 ?(?:<(?!>)|>)=?+ ?+(?!')|(?<![<'])(?<!' )(?:<|>)=? ?\0",  # ordered against anything but text
    r"\0 ?[*/+-]|(?:[\w)] ?[/+-]|\*) ?\0",
    r"\b(?:coalesce|ifnull) ?\( ?\0 ?, ?-?\d",
    ignore_case=True,
)
_AS_TEXT = re.compile(
    r"(?i)\0 ?(?:(?:[<>=!]{1,2}|(?:not )?(?:between|in ?\()) ?'|\|\||(?:not )?(?:like|glob|regexp|is)\b)"
)
_IN_ORDER = re.compile(r"(?i)\0 ?(?:[<>]=?|between) ?'")
_ASKS_FOR_NULL = re.compile(r"(?i)\0 is (?:not )?null|\bcount ?\( ?(?:distinct )?\0")

_QUANTITY = re.compile(
    r"[+-]?([^\w\s.-]{0,2} ?|[A-Z]{3} )"  # a currency
    r"-?(?:[0-9]{1,3}(?:,[0-9]{3})+\.|[0-9]*\.?)[0-9]+"
    r"( ?[^\d.,:-][^\d]{0,7}|)"  # a unit
)
_DIGITS = re.compile(r"[0-9]+")
_YEAR_LAST = re.compile(r"\d\d?[/.-]\w+[/.-]\d{4}\b")
_LONGEST_EXACT = 18
_MOSTLY = 0.9


@dataclass
class Query:
    sql: str
    notes: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    """What the model wrote for each expression that was put in its place."""
    has_warned: bool = False

    def warn(self, name: str, examples: Sequence[str]) -> None:
        self.notes.append(holds_text(name, examples))
        self.has_warned = True

    def as_written(self, heading: str) -> str:
        for expression, spelled in self.spellings.items():
            heading = heading.replace(expression, spelled)
        return heading


def with_numbers(sql: str, tables: list[Table]) -> Query:
    query, columns = Query(sql), _columns_in(sql, tables)
    # A printed table can show a null only as a blank or as the word.
    printed = {name.lower() for table in tables if LINE in table.columns for name in table.columns}

    def convert(use: re.Match[str]) -> str:
        name = use[1] or use[2] or use[3] or ""
        if name.lower() not in columns:
            return use[0]
        before, after = sql[: use.start()], sql[use.end() :]
        around = " ".join(f"{before[-_BEFORE:]}\0{after[:_AFTER]}".split())
        if name.lower() in printed and _ASKS_FOR_NULL.search(around):
            expression = f"iif(lower({use[0]}) in ('null', ''), null, {use[0]})"
            query.spellings[expression] = use[0]
            return expression
        cells = columns[name.lower()]
        if _AS_NUMBER.search(around) or (_is_in_arithmetic(before) and not _AS_TEXT.search(around)):
            return _as_number(query, use[0], name, cells)
        position = before.count(",") + 1
        if _IN_ORDER.search(around) or f"order by {position}" in " ".join(sql.lower().split()):
            _check_order(query, name, cells)
        return use[0]

    query.sql = _COLUMN.sub(convert, sql)
    _watch_sums(query)
    return query


def _columns_in(sql: str, tables: list[Table]) -> Mapping[str, Sequence[Cell]]:
    """The cells that each name may stand for. Tables may share a name, and the query may add others."""
    columns: dict[str, Sequence[Cell]] = {}
    for table in tables:
        for name, cells in table.columns.items():
            namesake = columns.get(name.lower())
            columns[name.lower()] = [*namesake, *cells] if namesake else cells
    for *spellings, alias in _ALIAS.findall(sql):
        if named := columns.get("".join(spellings).lower()):
            columns.setdefault(alias.lower(), named)
    return columns


def _is_in_arithmetic(before: str) -> bool:
    """Whether what follows `before` is an argument of `max` or the like, perhaps through `coalesce`."""
    opened: list[str] = []
    for token in _FUNCTION.finditer(before):
        if token[1] is not None:
            opened.append(token[1].lower())
        elif token[0] == ")":
            del opened[-1:]
    return next((name for name in reversed(opened) if name not in _PASSING), "") in _ARITHMETIC


def _watch_sums(query: Query) -> None:
    """Pass all that is added up through the worker's `added`, which reports text however it got there."""
    opening, closing = " added/**/(", "/**/)"
    are_sums: list[bool] = []

    def watch(token: re.Match[str]) -> str:
        if token[1] or token[0] == "(":
            are_sums.append(bool(token[1]))
            return token[0] + opening * bool(token[1])
        return closing + ")" if token[0] == ")" and are_sums and are_sums.pop() else token[0]

    query.sql = _BRACKET.sub(watch, query.sql)
    query.spellings |= {opening: "", closing: ""}


def _texts(cells: Sequence[Cell]) -> list[str]:
    return [
        cell for cell in dict.fromkeys(cells) if type(cell) is str and cell and cell.lower() not in NO_NUMBER
    ]


def _as_number(query: Query, spelled: str, name: str, cells: Sequence[Cell]) -> str:
    """An expression for a column that is used as a number. If its text allows none, a warning is noted."""
    texts = _texts(cells)
    found = list(map(_QUANTITY.fullmatch, texts))
    units = {quantity.groups() if quantity else None for quantity in found}
    numbers = len({cell for cell in cells if type(cell) is bytes}) if texts else 0
    if len(units | ({("", "")} if numbers else set())) == 1 and texts and (unit := min(units, key=str)):
        if not any(unit) and max(map(len, texts)) > _LONGEST_EXACT:
            return spelled  # identifiers, which a number would round
        symbol = unit[0].replace("'", "''")
        digits = f"replace(replace({spelled}, ',', ''), '{symbol}', '')"
        expression = f"cast(regexp_extract({digits}, '-?[0-9]*[.]?[0-9]+') as numeric)"
        query.spellings[expression] = spelled
        query.notes += [f"{name} was read as a number of {''.join(unit).strip()}."] if any(unit) else []
        return expression
    if texts and numbers + sum(map(bool, found)) > len(texts) - sum(map(bool, found)):
        by_unit = {quantity and quantity.groups(): text for quantity, text in zip(found, texts, strict=True)}
        query.warn(name, list(by_unit.values()))
    else:
        _check_order(query, name, cells)
    return spelled


def _check_order(query: Query, name: str, cells: Sequence[Cell]) -> None:
    """Warn of figures that sort wrongly as text, such as `9:30` after `10:15`. Names and ISO dates do not."""
    texts = sorted(_texts(cells))
    if sum(map(is_figure, texts)) > _MOSTLY * len(texts):
        padded = [_DIGITS.sub(lambda run: run[0].zfill(_LONGEST_EXACT), text) for text in texts]
        if _YEAR_LAST.match(texts[0]) or padded != sorted(padded):
            query.warn(name, [texts[0], texts[-1]])


def holds_text(name: str, examples: Sequence[str]) -> str:
    shown = ", ".join(repr(clip(text, 30)) for text in examples[:3])
    return (
        f"Warning: {name} holds text, such as {shown}. SQL adds only the digits that text starts with, "
        "and sorts it by its characters, so this answer may be wrong. Convert or filter those cells."
    )
