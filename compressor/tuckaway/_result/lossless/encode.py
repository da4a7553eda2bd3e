"""From a JSON value to tables.

A table has a template, which is one record with a placeholder wherever the rows differ. Objects inside the
records are flattened into the template. Arrays of records inside them become a table whose rows name their
parent. Objects that repeat, or that only some rows have, become a table that cells refer to by key.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from ..._text.values import Json, as_text, dump
from ..records.flatten import Members, columns_in, rows_in
from ..records.table import Table, unique_name
from .columns import Column, identities, plan
from .notation import ABSENT, HEADER_EVERY, KEY, KEY_ORDER, LOOKUP_KEY, PARENT, ROW_NUMBER
from .strings import unstringify
from .tabular import (
    FEWEST_ROWS,
    WORTH_A_TABLE,
    is_worth_a_lookup,
    key_order,
    keys_to_flatten,
    opened,
    records_in,
    usual_order,
)
from .writer import Code, Piece, Value, Writer, safe_name

Part = TypeVar("Part")

_LONGEST_LABEL = 32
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
        if len(text) < WORTH_A_TABLE:
            return [Value(value, name)]
        if text not in self._written:  # equal arrays share one table
            pieces = self._large(value, name)
            self._written[text] = pieces if any(map(_names_table, pieces)) else [Value(value, name)]
        return self._written[text]

    def _large(self, value: Json, name: str) -> list[Piece]:
        kind = type(value)
        if found := unstringify([value]):
            [inner], style = found
            return _stringified(self.outside_tables(inner, name), style)
        if kind not in (dict, list):
            return [Value(value, name)]
        if members := records_in([value]):
            return [_Table(self, name, members).write().text]
        pieces: list[Piece] = []
        for key, member in value.items() if kind is dict else ((name, item) for item in value):
            pieces += [
                "," * bool(pieces) + f"{dump(key)}:" * (kind is dict),
                *self.outside_tables(member, key),
            ]
        return ["{", *pieces, "}"] if kind is dict else ["[", *pieces, "]"]


class _Table:
    def __init__(
        self,
        encoder: _Encoder,
        name: str,
        members: Members,
        parent: tuple[str, list[str]] | None = None,
    ) -> None:
        """`parent` is a table's name, and its label for each record."""
        (records, style), keys = opened(members.records), members.keys
        self.name = unique_name(safe_name(name), encoder.names)
        self._encoder, self._size, self._parent = encoder, len(records), parent
        self._pieces: list[Piece] = []
        encoder.tables.append(self._pieces)
        self._columns = [Column(KEY, keys, is_source=True)] if keys else []
        self._taken: dict[str, int] = {}
        self._label: Column | None = None
        order = key_order(records) or usual_order(records)
        self._template = _stringified(self._object(records, order, ""), style)
        self._order = Column(KEY_ORDER, ())
        strays = {
            own for own in set(map(tuple, records)) if list(own) != [key for key in order if key in own]
        }
        for row, record in enumerate(records if strays else ()):
            if tuple(record) in strays:
                self._order.exceptions[row] = Value(list(record), "keys")

    def write(self) -> Code:
        """Write this table and those inside it. Returns what stands for it."""
        for column in self._columns:
            codes = self._move_out(column)
            column.values = [codes.get(row, value) for row, value in enumerate(column.values)]
        plan(self._columns)
        pieces, dense = self._pieces, self._dense_columns()
        within = f" in {self._parent[0]}" if self._parent else ""
        pieces.append(f"\n\ntable {self.name}{within}: {self._size} rows, each ")
        for part in self._template:
            pieces += part.template if isinstance(part, Column) else [part]
        sparse = [column for column in (*self._columns, self._order) if column.exceptions]
        for row in range(self._size):
            if row % HEADER_EVERY == 0:
                pieces.append("\n" + "|".join(column.name for column in dense))
            for position, column in enumerate(dense):
                pieces += ["|" if position else "\n", column.cells[row]]
            for column in sparse:
                if row in column.exceptions:
                    pieces += [f"|{column.name}=", column.exceptions[row]]
        return Code(f"<table {self.name}>")

    def labels(self) -> list[str]:
        """A short, distinct text for each row, by which other tables know it."""
        if self._label is None:
            named = {column.name: column for column in self._columns if _can_label(column)}
            candidates = Table(self.name, self._size, {name: column.values for name, column in named.items()})
            self._label = named.get(KEY) or named.get(candidates.label or "") or self._row_numbers()
            self._label.is_source = True
        return list(map(as_text, self._label.values))

    def _dense_columns(self) -> list[Column]:
        """The columns with a cell in every row: the parent, the label, and then the rest."""
        dense = [self._label] if self._label else []
        if self._parent:
            cells: list[Piece] = [Value(label, PARENT, "text cell") for label in self._parent[1]]
            dense.insert(0, Column(PARENT, (), cells=cells))
        leading = len(dense)
        dense += [column for column in self._columns if column.cells and column is not self._label]
        # A row of one cell could be blank, or pass for a heading.
        if len(dense) < 2 and all(column.name != ROW_NUMBER for column in dense):
            dense.insert(leading, self._row_numbers())
        return dense

    def _row_numbers(self) -> Column:
        numbers = [b"%d" % row for row in range(1, self._size + 1)]
        return Column(ROW_NUMBER, numbers, cells=[number.decode() for number in numbers])

    def _object(self, objects: Sequence[Json], keys: list[str], name: str) -> list[str | Column]:
        template: list[str | Column] = []
        for key, dotted, values in columns_in(objects, keys, name.rpartition(".")[2], ABSENT):
            template.append("," * bool(template) + dump(key).replace("${", "\\u0024{") + ":")
            values, style = unstringify(values) or (values, "")
            if inner := keys_to_flatten(values):
                template += _stringified(self._object(values, inner, dotted), style)
            else:
                self._columns.append(Column(unique_name(safe_name(dotted), self._taken), values))
                template += _stringified([self._columns[-1]], style)
        return ["{", *template, "}"]

    def _move_out(self, column: Column) -> dict[int, Code]:
        """Give the records in a column a table, if they are worth one. Returns their stand-ins by row."""
        kind: type = list if list in column.kinds else dict
        holders: dict[int, Json] = {
            row: value for row, value in enumerate(column.values) if type(value) is kind
        }
        if not holders:
            return {}
        name, filled = column.name.rpartition(".")[2], sum(map(bool, holders.values()))
        if kind is list and filled < FEWEST_ROWS:
            long = {
                row: records_in([array]) for row, array in holders.items() if len(array) > 2 * FEWEST_ROWS
            }
            return {row: _Table(self._encoder, name, rows).write() for row, rows in long.items() if rows}
        keys = identities(list(holders.values()))
        distinct = dict(zip(keys, holders.values(), strict=True))
        if len(distinct) > filled / 2 and (members := records_in(list(holders.values()))):
            labels = self.labels()
            own_labels = [labels[row] for row in holders]
            parent = self.name, [own_labels[position] for position in members.parents]
            return dict.fromkeys(holders, _Table(self._encoder, name, members, parent).write())
        if kind is dict and is_worth_a_lookup(list(distinct.values())):
            lookup = _Table(self._encoder, name, rows_in([list(distinct.values())]))
            known_as = dict(zip(distinct, lookup.labels(), strict=True))
            lookup.write()
            return {
                row: Code(f"@{lookup.name}:{known_as[key]}") for row, key in zip(holders, keys, strict=True)
            }
        return {}


def _stringified(parts: list[Part], style: str) -> list[Part | str]:
    return ["JSON.stringify(", *parts, f', "{style}")'] if style else [*parts]


def _names_table(piece: Piece) -> bool:
    return isinstance(piece, str) and piece.startswith(("<table", "JSON."))


def _can_label(column: Column) -> bool:
    if column.kinds not in ({str}, {bytes}) or len(set(column.values)) < len(column.values):
        return False
    texts = map(as_text, column.values)
    return all(len(text) <= _LONGEST_LABEL and _LOOKUP_KEY.fullmatch(text) for text in texts)
