"""Making SQL mean what a model that read the view would expect.

`user.login` names a column without quotes, and `= 'true'` tests a boolean. A mistyped "name" is an error,
where SQLite would silently take it as text. SQLite also adds up and compares text without complaint, so
arithmetic on a column of text is either made right or answered with a warning.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._result.shapes.table import LINE, NO_NUMBER, Cell, Table
from .._text.clip import clip

_STRING = r"'(?:[^']|'')*+'"
_TOKEN = re.compile(
    rf"""{_STRING}|`[^`]*+`|\[[^\]]*+\]|"((?:[^"]|"")*+)"|(?<![\w.])([A-Za-z_]\w*+(?:\.\w++)++)"""
)
_COLUMN = re.compile(rf"{_STRING}|(?:\b\w+\.)?(?:`([^`]++)`|\[([^\]]++)\]|\b([^\W\d]\w*+)(?!\())")
_QUOTED_TRUTH = re.compile(r"(?i)(`[^`]+`|\b\w+)(\s*(?:==?|!=|<>)\s*)'(true|false)'")
_ADDS = re.compile(
    r"(?i)\b(?:sum|avg|total) ?\( ?(?:distinct )?\0 ?[)*/+-]|\bcast ?\( ?\0 as (?:int|real|num|float|dec)"
)
_COMPARES = re.compile(
    r"(?i)\b(?:min|max|abs|round) ?\( ?\0|\border by (?:[^()]*, ?)?\0(?! ?[=!]| is\b| like\b| in\b)"
    r"|\0 ?(?:[<>]=? ?-?\d|between -?\d|[*/+-])|(?:[\w)] ?[/+-]|\*|\d ?[<>]=?) ?\0"
)
_ASKS_FOR_NULL = re.compile(r"(?i)\0 is (?:not )?null|\bcount ?\( ?(?:distinct )?\0")
"""These three are matched against the query with NUL in place of one column."""
_LONGEST_EXACT = 18
_QUANTITY = re.compile(
    r"([^\w\s.-]{0,2} ?|[A-Z]{3} )-?(?:\d{1,3}(?:,\d{3})+\.|\d*\.?)\d+( ?[^\d.,:-][^\d]{0,7}|)"
)


@dataclass
class Query:
    sql: str
    notes: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    """What the model wrote for each expression that was put in its place."""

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
            expression = f"nullif(nullif({use[0]}, 'NULL'), '')"
            query.spellings[expression] = use[0]
            return expression
        adds = _ADDS.search(around)
        if name.lower() not in columns or not (adds or _COMPARES.search(around)):
            return use[0]
        return _as_number(query, use[0], name, columns[name.lower()], adds=bool(adds))

    query.sql = _COLUMN.sub(convert, query.sql)
    return query


def _as_number(query: Query, spelled: str, name: str, cells: Sequence[Cell], *, adds: bool) -> str:
    """An expression for a column that is used as a number. If its text allows none, a warning is noted."""
    distinct = dict.fromkeys(cells)
    texts = [cell for cell in distinct if type(cell) is str and cell and cell.lower() not in NO_NUMBER]
    if not texts:
        return spelled
    found = list(map(_QUANTITY.fullmatch, texts))
    units = {f"{quantity[1]}{quantity[2]}".strip() if quantity else None for quantity in found}
    numbers = sum(type(cell) is bytes for cell in distinct)
    if len(units) == 1 and None not in units and not numbers:
        if units == {""} and max(map(len, texts)) > _LONGEST_EXACT:
            return spelled  # identifiers, which a number would round
        expression = f"cast(regexp_extract(replace({spelled}, ',', ''), '-?[0-9]*[.]?[0-9]+') as numeric)"
        query.spellings[expression] = spelled
        query.notes += [f"{name} was read as a number of {unit}." for unit in units if unit]
        return expression
    # Sorting names or dates as text is what was meant.
    if adds or 2 * (numbers + sum(map(bool, found))) > len(distinct):
        examples = {
            (quantity[2] if quantity else None): text for quantity, text in zip(found, texts, strict=True)
        }
        shown = ", ".join(repr(clip(text, 30)) for text in list(examples.values())[:3])
        query.notes.append(
            f"Warning: {name} holds text, such as {shown}. SQL adds only the digits that text starts with, "
            "and sorts it by its characters, so this answer may be wrong. Convert or filter those cells."
        )
    return spelled


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"
