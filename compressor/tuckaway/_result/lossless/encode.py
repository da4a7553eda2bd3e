"""From a JSON value to tables.

A table has a template, which is one record with a placeholder wherever the rows differ. Objects inside the
records are flattened into the template. Arrays of records inside them become a table whose rows name their
parent, and a tree becomes one table of indented rows. Objects that repeat, or that only some rows have,
become a table that cells refer to by key.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeVar

from ..._text.values import Json, as_text, dump
from ..records.flatten import Members, columns_in, rows_in
from ..records.table import Table, unique_name
from .columns import Column, identities, plan
from .notation import (
    ABSENT,
    BRANCH,
    DEFAULTS,
    HEADER_EVERY,
    INDENT,
    KEY,
    KEY_ORDER,
    LOOKUP_KEY,
    PARENT,
    ROW_NUMBER,
)
from .strings import unstringify
from .tabular import (
    FEWEST_ROWS,
    WORTH_A_TABLE,
    branch_of,
    is_worth_a_lookup,
    key_order,
    keys_to_flatten,
    records_in,
    unfolded,
    usual_order,
)
from .writer import Code, Piece, Value, Writer, safe_name

Part = TypeVar("Part")

_LONGEST_LABEL = 32
_WORTH_NUMBERING = 25
"""Records."""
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
        if kind is list and (tabled := self._between_texts(value, name) or self._in_groups(value, name)):
            return [tabled]
        pieces: list[Piece] = []
        for key, member in value.items() if kind is dict else ((name, item) for item in value):
            pieces += [
                "," * bool(pieces) + f"{dump(key)}:" * (kind is dict),
                *self.outside_tables(member, key),
            ]
        return ["{", *pieces, "}"] if kind is dict else ["[", *pieces, "]"]

    def _between_texts(self, items: list[Json], name: str) -> str:
        """Records among which some strings stand, such as pointers to records that the model has."""
        texts = {at: item for at, item in enumerate(items) if type(item) is str}
        members = texts and records_in([[item for item in items if type(item) is not str]])
        return _Table(self, name, members, texts=texts).write().text if members else ""

    def _in_groups(self, groups: list[Json], name: str) -> str:
        """Short arrays of records, such as the legs of journeys, as the keys of one table's rows."""
        if not all(type(group) is list for group in groups) or len(groups) < FEWEST_ROWS:
            return ""
        records = list(chain.from_iterable(groups))
        if not is_worth_a_lookup(records):
            return ""
        codes = iter(self.looked_up(records, name))
        return "[" + ",".join(f"[{','.join(next(codes).text for _ in group)}]" for group in groups) + "]"

    def looked_up(self, objects: list[Json], name: str) -> list[Code]:
        """Give the distinct objects a table. Returns what stands for each object."""
        keys = identities(objects)
        distinct = dict(zip(keys, objects, strict=True))
        table = _Table(self, name, rows_in([list(distinct.values())]), texts={})
        labels = dict(zip(distinct, table.labels(), strict=True))
        table.write()
        return [Code(f"@{table.name}:{labels[key]}") for key in keys]


class _Table:
    def __init__(
        self,
        encoder: _Encoder,
        name: str,
        members: Members,
        parent: tuple[str, list[str]] | None = None,
        texts: dict[int, str] | None = None,
    ) -> None:
        """`parent` is a table's name and its label for each holder. `texts` stand between the records."""
        self._depths = [0] * len(members.records)
        self._branch = branch_of(members) if texts is None else None
        if self._branch is not None:
            members, self._depths = unfolded(members, self._branch)
        records = members.records
        self.name = unique_name(safe_name(name), encoder.names)
        self._encoder, self._size, self._texts = encoder, len(records), texts or {}
        self._parent = parent and (parent[0], [parent[1][holder] for holder in members.parents])
        self._pieces: list[Piece] = []
        encoder.tables.append(self._pieces)
        self._columns = [Column(KEY, members.keys, is_source=True)] if members.keys else []
        self._taken: dict[str, int] = {}
        self._label: Column | None = None
        order = key_order(records) or usual_order(records)
        self._template = self._object(records, order, "")
        self._order = Column(KEY_ORDER, (), exceptions=_other_orders(records, order))

    def write(self) -> Code:
        """Write this table and those inside it. Returns what stands for it."""
        for column in self._columns:
            codes = self._move_out(column)
            column.values = [codes.get(row, value) for row, value in enumerate(column.values)]
        plan(self._columns)
        dense = self._dense_columns()
        rows = list(self._rows(dense))
        for position, text in self._texts.items():
            rows.insert(position, [dump(text)])
        within = f" in {self._parent[0]}" if self._parent else ""
        self._pieces += [f"\n\ntable {self.name}{within}: {len(rows)} rows, each ", *self._heading()]
        for position, row in enumerate(rows):
            if position % HEADER_EVERY == 0:
                self._pieces.append("\n" + "|".join(column.name for column in dense))
            self._pieces += ["\n", *row]
        return Code(f"<table {self.name}>")

    def _heading(self) -> Iterator[Piece]:
        """The template, and a line of defaults."""
        for part in self._template:
            if isinstance(part, str):
                yield part
            elif part.is_plain and part.key:
                yield part.key
            else:
                yield from [_member(part.key), *_stringified(part.template, part.style)]
        defaults = [(column.name, column.default) for column in self._columns if column.default]
        for position, (name, default) in enumerate(defaults):
            yield from [f"|{name}=" if position else f"\n{DEFAULTS}{name}=", default]

    def _rows(self, dense: list[Column]) -> Iterator[list[Piece]]:
        sparse = [column for column in (*self._columns, self._order) if column.exceptions]
        for row, depth in enumerate(self._depths):
            pieces: list[Piece] = []
            for column in dense:
                pieces += ["|" if pieces else INDENT * depth, column.cells[row]]
            for column in sparse:
                if row in column.exceptions:
                    pieces += [f"|{column.name}=", column.exceptions[row]]
            yield pieces

    def labels(self) -> list[str]:
        """A short, distinct text for each row, by which other tables know it."""
        self._label = self._label or self._naming_column() or self._row_numbers()
        self._label.is_source = True
        return list(map(as_text, self._label.values))

    def _naming_column(self) -> Column | None:
        named = {column.name: column for column in self._columns if _can_label(column)}
        candidates = Table(self.name, self._size, {name: column.values for name, column in named.items()})
        return named.get(KEY) or named.get(candidates.label or "")

    def _dense_columns(self) -> list[Column]:
        """The columns with a cell in every row: the parent, the label, and then the rest."""
        dense = [self._label] if self._label else []
        if self._parent:
            cells: list[Piece] = [Value(label, PARENT, "text cell") for label in self._parent[1]]
            dense.insert(0, Column(PARENT, (), cells=cells))
        leading = len(dense)
        dense += [column for column in self._columns if column.cells and column is not self._label]
        # A row of one cell could pass for a text between the rows, which a tree does not have.
        fewest = 2 if self._branch is None else 1
        if len(dense) < fewest and all(column.name != ROW_NUMBER for column in dense):
            dense.insert(leading, self._row_numbers())
        return dense

    def _row_numbers(self) -> Column:
        numbers = [b"%d" % row for row in range(1, self._size + 1)]
        return Column(ROW_NUMBER, numbers, cells=[number.decode() for number in numbers])

    def _object(self, objects: Sequence[Json], keys: list[str], name: str) -> list[str | Column]:
        template: list[str | Column] = []
        for key, dotted, values in columns_in(objects, keys, name.rpartition(".")[2], ABSENT):
            template.append("," * bool(template))
            values, style = unstringify(values) or (values, "")
            if key == self._branch and not name:  # a row with no rows below it has no such key
                values = [Code(BRANCH) if value is ABSENT else value for value in values]
            if inner := keys_to_flatten(values):
                template += [_member(key), *_stringified(self._object(values, inner, dotted), style)]
            else:
                self._columns.append(
                    Column(unique_name(safe_name(dotted), self._taken), values, key, dotted, style)
                )
                template.append(self._columns[-1])
        return ["{", *template, "}"]

    def _move_out(self, column: Column) -> dict[int, Code]:
        """Give the records in a column a table, if they are worth one. Returns their stand-ins by row."""
        kind: type = list if list in column.kinds else dict
        holders = {row: value for row, value in enumerate(column.values) if type(value) is kind}
        if not holders:
            return {}
        name, filled = column.name.rpartition(".")[2], sum(map(bool, holders.values()))
        keys = identities(list(holders.values()))
        distinct = dict(zip(keys, holders.values(), strict=True))
        if len(distinct) > filled / 2 and (members := records_in(list(holders.values()))):
            return self._child_table(name, members, list(holders))
        if kind is dict and is_worth_a_lookup(list(distinct.values())):
            return dict(zip(holders, self._encoder.looked_up(list(holders.values()), name), strict=True))
        return {}

    def _child_table(self, name: str, members: Members, rows: list[int]) -> dict[int, Code]:
        """A few records read better in their rows than under the number of their row."""
        if len(members.records) < _WORTH_NUMBERING and not self._naming_column():
            return {}
        labels = self.labels()
        parent = self.name, [labels[row] for row in rows]
        return dict.fromkeys(rows, _Table(self._encoder, name, members, parent).write())


def _other_orders(records: Sequence[Json], order: list[str]) -> dict[int, Piece]:
    """The keys of each record that does not follow the table's order."""
    others = {own for own in set(map(tuple, records)) if list(own) != [key for key in order if key in own]}
    numbered = enumerate(records if others else ())
    return {row: Value(list(record), "keys") for row, record in numbered if tuple(record) in others}


def _member(key: str) -> str:
    return dump(key).replace("${", "\\u0024{") + ":"


def _stringified(parts: list[Part], style: str) -> list[Part | str]:
    return ["JSON.stringify(", *parts, f', "{style}")'] if style else [*parts]


def _names_table(piece: Piece) -> bool:
    return isinstance(piece, str) and piece.startswith(("<table", "JSON.", "[["))


def _can_label(column: Column) -> bool:
    if column.kinds not in ({str}, {bytes}) or len(set(column.values)) < len(column.values):
        return False
    texts = map(as_text, column.values)
    return all(len(text) <= _LONGEST_LABEL and _LOOKUP_KEY.fullmatch(text) for text in texts)
