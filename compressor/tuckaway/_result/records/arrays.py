"""Arrays whose meaning lies outside them: pages of a list, columns of a table, and rows without names."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from ..._text.values import Json
from .column_type import Kind, column_type
from .table import Table

LONG_LIST = 30
"""A longer list of plain values is a table, and not one cell or one row."""

_SMALLEST_PAGE = 20
_NAMES_KEY = re.compile(
    r"col(?:umn)?s?(?:_?(?:name|info|header|meta)\w*)?$|fields|head|schema|meta|keys|row_?type"
)
_NAME_KEYS = ("name", "Name", "columnName", "column_name", "ColumnName", "label", "text", "id")
_DEEPEST_NAMES = 3


def joined_pages(value: Json, *, stream: bool) -> Json:
    """Pages as the one list that they stand for. Arrays of plain values are more often rows than pages."""
    if type(value) is not list or set(map(type, value)) != {list}:
        return value
    kinds = set(map(type, chain.from_iterable(value)))
    are_names = kinds == {str} and len(value[0]) > max(LONG_LIST, len(value))
    are_pages = kinds == {dict} or (stream and (kinds == {list} or are_names))
    return list(chain.from_iterable(value)) if are_pages else value


def name_pages(tables: Sequence[Table]) -> None:
    """Where pages each hold their records as `items`, that name goes to the records."""
    if any(table.name.lower() == "pages" for table in tables):
        return
    for table in tables:
        pages = table.parent if table.path.endswith(".items[]") else None
        if pages and pages.path == "[]" and table.size >= _SMALLEST_PAGE * pages.size:
            pages.name, table.name = "pages", pages.name
            return


def column_arrays(objects: Sequence[dict[str, Json]]) -> list[str]:
    """The keys under which these objects hold the columns of one table, such as times and their values."""
    first = next(filter(None, objects), {})
    long = {key: v for key, v in first.items() if type(v) is list and len(v) > LONG_LIST}
    kinds = {key: set(map(type, cells)) for key, cells in long.items()}
    keys = [key for key in long if kinds[key].isdisjoint((dict, list))]
    if len(keys) < 2 or not any(bytes in kinds[key] for key in keys):
        return []
    for arrays in ([holder.get(key, []) for key in keys] for holder in objects):
        if set(map(type, arrays)) != {list} or len(set(map(len, arrays))) > 1:
            return []
    return keys


def take_column_names(table: Table) -> list[str]:
    """The columns of a table whose records are arrays, if these are rows. A row of names is taken off."""
    width, *other_widths = set(map(len, table.records))
    if other_widths:
        return []
    holders = table.parent.records if table.parent else ()
    given = {next(_names_in(holders[row], width), ()) for row in set(table.parents)}
    if len(given) == 1 and (names := given.pop()):
        return list(names)
    if len(holders) == 1 and _has_header(table.records):
        header, *table.records = table.records
        table.size, table.parents = table.size - 1, table.parents[1:]
        return list(header)
    return [f"c{position}" for position in range(width)] if width <= LONG_LIST else []


def _names_in(holder: Json, width: int, depth: int = 1) -> Iterator[tuple[str, ...]]:
    """Each list in an object that is called columns or the like, and has `width` names."""
    for key, member in holder.items() if type(holder) is dict else ():
        if type(member) is list and len(member) == width and _NAMES_KEY.match(key.lower()):
            names = tuple(map(_name_of, member))
            if all(names):
                yield names
        elif depth < _DEEPEST_NAMES:
            yield from _names_in(member, width, depth + 1)


def _name_of(column: Json) -> str:
    if type(column) is dict:
        column = next(filter(None, map(column.get, _NAME_KEYS)), None)
    return column if type(column) is str else ""


def _has_header(rows: Sequence[list[Json]]) -> bool:
    """Whether the first row is all names, one of which stands above nothing but numbers."""
    first = rows[0]
    if not all(type(name) is str and name[:1].isalpha() for name in first) or len(set(first)) < len(first):
        return False
    below = zip(*rows[1 : 1 + LONG_LIST], strict=True)
    types = (column_type(cells) for cells in below if set(map(type, cells)) <= {str, bytes})
    return any(found.kind is Kind.NUMBER and not found.words for found in types)
