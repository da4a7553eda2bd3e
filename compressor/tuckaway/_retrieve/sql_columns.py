"""A typed column as SQLite holds it for one query.

SQLite has no type that is both a number and a spelling. So numbers go in as numbers, and the reply spells
them as the data did, unless the query treats them as text. Then they go in as text that sorts by value,
which is also how times go in.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from .._result.records.column_type import TRUTHS, Cell, ColumnType, Kind, column_type, is_missing
from .._result.records.table import LINE, Table
from .._text.instants import read_time
from .._text.values import as_text
from .sql_query import Query, Use
from .sql_warnings import about_text, about_values, numbers_among

_PRINTED_NULLS = ("", "null", "NULL", "Null")
"""How a printed table shows a null among text."""
_EXACT_IN_A_FLOAT = 2**53


@dataclass
class Stored:
    affinity: str
    cells: Sequence[object]
    order: dict[str, object] | None = None
    """The arguments of `sql_functions.Order`, if the column sorts by value."""
    spellings: Mapping[object, str] = field(default_factory=dict)
    """How the data spells a number, where Python would spell it otherwise."""
    notes: list[str] = field(default_factory=list)


def stored(table: Table, name: str, query: Query) -> Stored:
    if name == LINE:
        return Stored("numeric", [int(as_text(cell)) for cell in table.columns[name]])
    cells, found, use = table.columns[name], table.type_of(name), query.uses[name.lower()]
    if found.kind is Kind.BOOLEAN:
        return _as_truths(cells, query, use)
    if not found.values:
        asks_for_null = Use.NULL in use and LINE in table.columns
        column = _as_plain_text(cells, set(_PRINTED_NULLS if asks_for_null else ()) - query.strings)
        column.notes = about_text(name, cells, query)
        return column
    # A cell such as `n/a` is null, unless the query looks for that very text.
    others = set(cells).difference(found.values, [b"NaN"])
    kept = {cell: as_text(cell) for cell in others if _is_kept(cell, query, use)}
    is_text = Use.TEXT in use or (found.unit and not query.strings.isdisjoint(found.values))
    if found.kind is Kind.NUMBER and (not is_text or _needs_no_spelling(found)):
        column = _as_numbers(cells, found, kept)
    else:
        column = _as_ordered_text(cells, found, kept, query, use)
    column.notes = about_values(name, found, query, is_text=column.affinity == "text")
    return column


def _as_truths(cells: Sequence[Cell], query: Query, use: Use) -> Stored:
    if Use.TEXT in use:
        values = {as_text(cell): value for cell, value in TRUTHS.items()}
        return Stored("text", [cell if cell is None else as_text(cell) for cell in cells], {"values": values})
    held = {cell: TRUTHS.get(cell, cell) for cell in set(cells) if _is_kept(cell, query, use)}
    spellings: dict[object, str] = {truth: cell for cell, truth in held.items() if type(cell) is str}
    return Stored("numeric", list(map(held.get, cells)), spellings=spellings)


def _is_kept(cell: Cell, query: Query, use: Use) -> bool:
    return not is_missing(cell) or (Use.COMPARISON in use and cell in query.strings)


def _needs_no_spelling(found: ColumnType) -> bool:
    """Whether SQLite's own text for each number will do."""
    return all(
        as_text(cell) == str(number) and (type(cell) is bytes or type(number) is int)
        for cell, number in found.values.items()
    )


def _as_numbers(cells: Sequence[Cell], found: ColumnType, kept: Mapping[Cell, str]) -> Stored:
    numbers = found.values.values()
    # Under any other affinity 5.0 would become 5, and half of it 2.
    is_real = float in map(type, numbers) and all(
        abs(n) <= _EXACT_IN_A_FLOAT for n in numbers if type(n) is int
    )
    spellings: dict[object, str] = {
        number: text
        for cell, number in found.values.items()
        if (text := as_text(cell)) != str(float(number) if is_real else number)
    }
    values: dict[Cell, object] = {**found.values, **kept}
    return Stored("real" if is_real else "numeric", list(map(values.get, cells)), None, spellings)


def _as_ordered_text(
    cells: Sequence[Cell], found: ColumnType, kept: Mapping[Cell, str], query: Query, use: Use
) -> Stored:
    texts = {cell: as_text(cell) for cell in found.values}
    values = {texts[cell]: value for cell, value in found.values.items()}
    column = Stored("text", list(map({**texts, **kept}.get, cells)))
    if found.kind is not Kind.TIME:
        # '3.1' is not '3.10', though 3.1 is.
        is_exact = not (Use.COMPARISON in use and use & (Use.NUMBER | Use.ORDER))
        column.order = {"values": numbers_among(query.strings, found) | values, "is_exact": is_exact}
    elif Use.COMPARISON in use or not _sort_as_text(values):
        column.order = {"values": _times_among(query.strings, values) | values, "is_time": True}
    return column


def _sort_as_text(times: Mapping[str, float]) -> bool:
    """Whether SQLite needs no help with these times, which makes it many times quicker."""
    in_order = all(earlier < later for earlier, later in pairwise(map(times.__getitem__, sorted(times))))
    return in_order and all(text[4] == "-" and " " not in text[11:] for text in times)


def _times_among(strings: Collection[str], times: Collection[str]) -> dict[str, float]:
    """A time that names no zone is in that of the column, or in UTC if the column has several."""
    asked = {text: time for text in strings if (time := read_time(text))}
    if not asked:
        return {}
    offsets = {time.offset for time in map(read_time, {text[-12:]: text for text in times}.values()) if time}
    offset = (offsets.pop() or 0) if len(offsets) == 1 else 0
    return {text: time.instant - (offset if time.offset is None else 0) for text, time in asked.items()}


def _as_plain_text(cells: Sequence[Cell], nulls: Collection[str]) -> Stored:
    kinds = set(map(type, cells)) - {type(None)}
    column = Stored("text" if kinds <= {str} else "", cells)
    if nulls or bytes in kinds:
        column.cells = [
            None if cell in nulls else _number(cell) if type(cell) is bytes else cell for cell in cells
        ]
    return column


def _number(cell: bytes) -> object:
    """A number among other values. One that SQLite would spell otherwise stays text."""
    found = column_type([cell])
    return found.values[cell] if found.kind is Kind.NUMBER and _needs_no_spelling(found) else cell.decode()
