"""Making SQL mean what a model that read the view would expect.

`user.login` names a column without quotes, and `= 'true'` tests a boolean. A mistyped "name" is an error,
where SQLite would silently take it as text. SQLite also adds up and compares text without complaint, so
arithmetic on a column of text is either made right or answered with a warning.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._result.formats.tables import is_figure
from .._result.shapes.table import LINE, NO_NUMBER, Cell, Table
from .._text.clip import clip

_STRING = r"'(?:[^']|'')*+'"
_TOKEN = re.compile(
    rf"""{_STRING}|`[^`]*+`|\[[^\]]*+\]|"((?:[^"]|"")*+)"|(?<![\w.])([A-Za-z_]\w*+(?:\.\w++)++)"""
)
_COLUMN = re.compile(rf"{_STRING}|(?:\b\w+\.)?(?:`([^`]++)`|\[([^\]]++)\]|\b([^\W\d]\w*+)(?!\())")
_QUOTED_TRUTH = re.compile(r"(?i)(`[^`]+`|\b\w+)(\s*(?:==?|!=|<>)\s*)'(true|false)'")
_BRACKET = re.compile(rf"(?i){_STRING}|`[^`]*+`|(\b(?:sum|avg|total)\s*\((?:\s*distinct\b)?)|[()]")

# These three are matched against the query with NUL in place of one column.
_AS_NUMBER = re.compile(
    r"(?i)\b(?:sum|avg|total|min|max|abs|round) ?\( ?(?:distinct )?\0 ?[),]|\0 as (?:int|real|num|float|dec)"
    r"|\border by (?:[^()]*, ?)?\0(?! ?[=!]| is\b| like\b| in\b)"
    r"|\0 ?(?:(?:[<>=!]{1,2}|between|in ?\() ?-?\d|[*/+-])|(?:[\w)] ?[/+-]|\*|\d ?[<>]=?) ?\0"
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


def forgive(sql: str, tables: list[Table]) -> Query:
    columns = {name.lower(): cells for table in reversed(tables) for name, cells in table.columns.items()}
    # A printed table can show a null only as a blank or as the word.
    printed = {name.lower() for table in tables if LINE in table.columns for name in table.columns}

    def unquote(test: re.Match[str]) -> str:
        cells = columns.get(test[1].strip("`").lower(), ())
        is_boolean = type(next((cell for cell in cells if cell is not None), None)) is bool
        return f"{test[1]}{test[2]}{test[3]}" if is_boolean else test[0]

    def quote(token: re.Match[str]) -> str:
        if token[1] is not None:
            return quoted(token[1].replace('""', '"'))
        if token[2] and token[2].lower() in columns:
            return quoted(token[2])
        alias, _, name = (token[2] or "").partition(".")
        return f"{alias}.{quoted(name)}" if name.lower() in columns else token[0]

    query = Query(_QUOTED_TRUTH.sub(unquote, _TOKEN.sub(quote, sql)))

    def convert(use: re.Match[str]) -> str:
        name = use[1] or use[2] or use[3] or ""
        around = f"{use.string[max(use.start() - 80, 0) : use.start()]}\0{use.string[use.end() :][:20]}"
        around = " ".join(around.split())
        if name.lower() in printed and _ASKS_FOR_NULL.search(around):
            expression = f"iif(lower({use[0]}) in ('null', ''), null, {use[0]})"
            query.spellings[expression] = use[0]
            return expression
        cells = columns.get(name.lower(), ())
        if _AS_NUMBER.search(around):
            return _as_number(query, use[0], name, cells)
        position = use.string.count(",", 0, use.start()) + 1
        if _IN_ORDER.search(around) or f"order by {position}" in " ".join(sql.lower().split()):
            _check_order(query, name, cells)
        return use[0]

    query.sql = _COLUMN.sub(convert, query.sql)
    _watch_sums(query)
    return query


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


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"
