"""From a JSON value to tables.

A table has a template, which is one record with a placeholder wherever the rows differ. Objects inside the
records are flattened into the template. Arrays of records inside them become a table whose rows name their
parent. Objects that repeat, or that only some rows have, become a table that cells refer to by key.
"""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from .._shapes.flatten import is_map
from .._shapes.table import Table, unique_name
from .._values import Json, as_text, dump, embedded
from .columns import Column, identities, plan
from .notation import ABSENT, HEADER_EVERY, KEY, KEY_ORDER, LOOKUP_KEY, PARENT, ROW_NUMBER, STYLES, stringify
from .writer import Code, Piece, Value, Writer, safe_name

_FEWEST_ROWS = 3
_MOST_KEYS = 300
_LONGEST_LABEL = 32
_WORTH_A_TABLE = 200
_LOOKUP_KEY = re.compile(LOOKUP_KEY)


def encode(value: Json) -> str:
    encoder = _Encoder()
    root = encoder.outside_tables(value, "items")
    writer = Writer([*root, *chain.from_iterable(encoder.tables)], encoder.names)
    return "\n".join([writer.text(), *([""] if writer.definitions else []), *writer.definitions])


class _Encoder:
    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self.tables: list[list[Piece]] = []
        self._written: dict[str, list[Piece]] = {}

    def outside_tables(self, value: Json, name: str) -> list[Piece]:
        text = dump(value)
        if len(text) < _WORTH_A_TABLE:
            return [Value(value, name)]
        if text not in self._written:  # equal arrays share one table
            pieces = self._large(value, name)
            self._written[text] = pieces if any(map(_names_table, pieces)) else [Value(value, name)]
        return self._written[text]

    def _large(self, value: Json, name: str) -> list[Piece]:
        kind = type(value)
        if kind is str and (inner := embedded(value)):
            for style in STYLES:
                if stringify(inner, style) == value:
                    return ["JSON.stringify(", *self.outside_tables(inner, name), f', "{style}")']
        if kind not in (dict, list):
            return [Value(value, name)]
        if records := _records_in([value]):
            keys = [Column(KEY, list(value), is_source=True)] if kind is dict else []
            return [_Table(self, name, records, keys).write()]
        pieces: list[Piece] = []
        for key, member in value.items() if kind is dict else ((name, item) for item in value):
            pieces += [
                "," * bool(pieces) + f"{dump(key)}:" * (kind is dict),
                *self.outside_tables(member, key),
            ]
        return ["{", *pieces, "}"] if kind is dict else ["[", *pieces, "]"]


class _Table:
    def __init__(
        self, encoder: _Encoder, name: str, records: Sequence[Json], leading: list[Column], parent: str = ""
    ) -> None:
        self._encoder, self._size, self._parent = encoder, len(records), parent
        self.name = unique_name(safe_name(name), encoder.names)
        self._pieces: list[Piece] = []
        encoder.tables.append(self._pieces)
        self._leading, self._columns = leading, list[Column]()
        self._taken: dict[str, int] = {}
        order = _key_order(records) or list(dict.fromkeys(chain.from_iterable(records)))
        self._template = self._object(records, order, ())
        reordered = {
            row: list(r) for row, r in enumerate(records) if list(r) != [key for key in order if key in r]
        }
        self._order = Column(
            KEY_ORDER, (), exceptions={row: Value(keys, "keys") for row, keys in reordered.items()}
        )
        self._label: Column | None = None

    def write(self) -> str:
        """Write this table and those inside it. Returns what stands for it."""
        for column in self._columns:
            self._move_out(column)
        plan([*self._leading, *self._columns] if not self._parent else [*self._leading[1:], *self._columns])
        if self._parent:
            self._leading[0].cells = [Value(label, PARENT, "text cell") for label in self._leading[0].values]
        dense = [column for column in (*self._leading, *self._columns) if column.cells]
        if self._label:  # what other tables know a row by comes first, after the parent
            dense = [c for c in dense if c is not self._label]
            dense.insert(bool(self._parent), self._label)
        if len(dense) < 2 and not (dense and dense[0].name == ROW_NUMBER):
            dense.insert(bool(self._parent or self._label), self._row_numbers())
        pieces = self._pieces
        pieces += [f"\n\ntable {self.name}{f' in {self._parent}' * bool(self._parent)}: {self._size} rows"]
        template = [
            piece
            for part in self._template
            for piece in (part.template if isinstance(part, Column) else [part])
        ]
        pieces += [", each ", *template]
        sparse = [column for column in (*self._columns, self._order) if column.exceptions]
        for row in range(self._size):
            if row % HEADER_EVERY == 0:
                pieces.append("\n" + "|".join(column.name for column in dense))
            for position, column in enumerate(dense):
                pieces += ["|" if position else "\n", (column.cells or [])[row]]
            for column in sparse:
                if row in column.exceptions:
                    pieces += [f"|{column.name}=", column.exceptions[row]]
        return f"<table {self.name}>"

    def labels(self) -> list[str]:
        """A short, distinct text for each row."""
        if self._label is None:
            named = {
                c.name: c for c in (*self._leading[bool(self._parent) :], *self._columns) if _can_label(c)
            }
            label = (
                KEY
                if KEY in named
                else Table(self.name, self._size, {n: c.values for n, c in named.items()}).label
            )
            self._label = named[label] if label else self._row_numbers()
            self._label.is_source = True
        return list(map(as_text, self._label.values))

    def _row_numbers(self) -> Column:
        numbers = [b"%d" % row for row in range(1, self._size + 1)]
        return Column(ROW_NUMBER, numbers, cells=[number.decode() for number in numbers])

    def _object(self, objects: Sequence[Json], keys: list[str], path: tuple[str, ...]) -> list[str | Column]:
        template: list[str | Column] = []
        for key in keys:
            values = [item.get(key, ABSENT) for item in objects]
            template.append("," * bool(template) + dump(key).replace("${", "\\u0024{") + ":")
            if all(type(value) is dict for value in values) and _is_worth_flattening(values):
                template += self._object(values, _key_order(values) or [], (*path, key))
            else:
                self._columns.append(
                    Column(unique_name(safe_name(".".join((*path[-1:], key))), self._taken), values)
                )
                template.append(self._columns[-1])
        return ["{", *template, "}"]

    def _move_out(self, column: Column) -> None:
        """Give the records in a column a table of their own, if they are worth one."""
        name = column.name.rpartition(".")[2]
        for kind in column.kinds & {list} or column.kinds & {dict}:
            holders: dict[int, Json] = {
                row: value for row, value in enumerate(column.values) if type(value) is kind
            }
            keys = identities(list(holders.values()))
            distinct = dict(zip(keys, holders.values(), strict=True))
            filled = sum(map(bool, holders.values()))
            if filled < _FEWEST_ROWS and kind is list:
                tables = {
                    row: _records_in([holder])
                    for row, holder in holders.items()
                    if len(holder) > 2 * _FEWEST_ROWS
                }
                codes = {
                    row: Code(_Table(self._encoder, name, rows, []).write())
                    for row, rows in tables.items()
                    if rows
                }
            elif len(distinct) > filled / 2 and (records := _records_in(list(holders.values()))):
                labels = self.labels()
                leading = [Column(PARENT, [labels[row] for row, holder in holders.items() for _ in holder])]
                leading += [Column(KEY, list(chain(*holders.values())), is_source=True)] * (kind is dict)
                codes = dict.fromkeys(
                    holders, Code(_Table(self._encoder, name, records, leading, self.name).write())
                )
            elif kind is dict and _is_worth_a_lookup(list(distinct.values())):
                lookup = _Table(self._encoder, name, list(distinct.values()), [])
                known_as = dict(zip(distinct, lookup.labels(), strict=True))
                lookup.write()
                codes = {
                    row: Code(f"@{lookup.name}:{known_as[key]}")
                    for row, key in zip(holders, keys, strict=True)
                }
            else:
                return
            column.values = [codes.get(row, value) for row, value in enumerate(column.values)]


def _records_in(holders: Sequence[Json]) -> list[Json]:
    """The records in these arrays, or in these objects used as maps, if they make a table."""
    keyed = type(holders[0]) is dict
    if keyed and not is_map(holders, len(set(chain.from_iterable(holders)))):
        return []
    records = list(chain.from_iterable(map(dict.values, holders) if keyed else holders))
    return records if len(records) >= _FEWEST_ROWS and _likeness(records) >= 0.4 else []


def _names_table(piece: Piece) -> bool:
    return isinstance(piece, str) and piece.startswith(("<table", "JSON."))


def _likeness(values: Sequence[Json]) -> float:
    """The share of a table's cells that these values would fill. Zero unless they are objects."""
    if not all(type(value) is dict for value in values):
        return 0
    keys = len(set(chain.from_iterable(values)))
    return sum(map(len, values)) / (keys * len(values)) if 0 < keys <= _MOST_KEYS else 0


def _is_worth_a_lookup(objects: Sequence[Json]) -> bool:
    """Small objects read better in their rows than behind a key."""
    large = len(dump(objects)) >= _WORTH_A_TABLE * len(objects)
    return len(objects) >= _FEWEST_ROWS and large and _likeness(objects) >= 0.7


def _key_order(objects: Sequence[dict[str, Json]]) -> list[str] | None:
    """An order of keys that every object follows, if there is one."""
    orders = dict.fromkeys(map(tuple, objects))
    keys = dict.fromkeys(chain.from_iterable(orders))
    if all(len(order) == len(keys) for order in orders):
        return list(keys) if len(orders) == 1 else None
    sorter = TopologicalSorter(dict.fromkeys(keys, ()))
    for earlier, later in dict.fromkeys(chain.from_iterable(map(pairwise, orders))):
        sorter.add(later, earlier)
    try:
        return list(sorter.static_order())
    except CycleError:
        return None


def _is_worth_flattening(objects: Sequence[Json]) -> bool:
    """Not if the objects are maps, or if a few of them repeat and differ in several fields."""
    distinct = list(dict(zip(identities(objects), objects, strict=True)).values())
    if (
        len(distinct) == 1
        or _likeness(objects) < 0.5
        or not (keys := _key_order(objects))
        or _records_in(objects)
    ):
        return False
    differing = sum(any(item.get(key) != distinct[0].get(key) for item in distinct) for key in keys)
    return len(distinct) > 0.6 * len(objects) or differing <= 2


def _can_label(column: Column) -> bool:
    if column.kinds not in ({str}, {bytes}) or len(set(column.values)) < len(column.values):
        return False
    return all(
        len(value) <= _LONGEST_LABEL and _LOOKUP_KEY.fullmatch(as_text(value)) for value in column.values
    )
