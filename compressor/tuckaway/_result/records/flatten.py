"""Nested data as tables.

Objects become dotted columns, and arrays of records become child tables. So do objects used as maps, with
a `key` column. A tree becomes one table. JSON inside a string is read as if it stood there. The work is
done a column at a time, which keeps the loops in C.

`columns_in` and `rows_in` are the two steps. Lossless views take the same steps, but only where they save.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import NamedTuple

from ..._text.signals import words_in
from ..._text.values import Json, dump, embedded
from .arrays import LONG_LIST, column_arrays, joined_pages, name_pages, take_column_names
from .table import Table, unique_name

ROOT = "root"

_MAX_COLUMNS = 900
_MAX_TABLES = 400
_MAX_DEPTH = 40
_TREE_PROBES = 200
_LONGEST_CELL = 2_000
_MANY_KEYS, _MOST_FIELDS = 40, 300
_SPARSE = 0.06
"""Objects that each have a smaller share of all the keys are maps."""
_NOTHING: dict[str, Json] = {}
_SQL_WORDS = words_in("values index group order table references from to in on default check select")
_FIELD_NAME = re.compile(r"[^\W\d][\w-]*")


def flatten(value: Json, size: int, *, stream: bool = False) -> list[Table]:
    """The tables of `value`, parents first. `size` is the length of its text, and bounds the work.

    `stream` says that `value` lists documents that followed one another.
    """
    flattener = _Flattener(cells=200_000 + 2 * size)
    root = Table(ROOT, 1, records=[value])
    flattener.column(root, "", [joined_pages(value, stream=stream)], 0)
    name_pages(flattener.tables)
    return [root, *flattener.tables] if root.columns else flattener.tables


def columns_in(
    objects: Sequence[Json], keys: Iterable[str], name: str, absent: object = None
) -> Iterator[tuple[str, str, list[Json]]]:
    """For each key of the objects in the column `name`: the key, its dotted name, and its value in each."""
    for key in keys:
        yield key, f"{name}.{key}" if name else key, list(map(dict.get, objects, repeat(key), repeat(absent)))


class Members(NamedTuple):
    records: list[Json]
    keys: list[str]
    """Empty for the members of arrays."""
    parents: list[int]
    """For each record, the position of its holder."""


def rows_in(holders: Sequence[Json]) -> Members:
    """The members of these arrays, or of these objects used as maps, as the rows of one table."""
    parents = list(chain.from_iterable(map(repeat, range(len(holders)), map(len, holders))))
    members = list(chain.from_iterable(holders))
    if type(holders[0]) is dict:
        return Members(list(chain.from_iterable(map(dict.values, holders))), members, parents)
    return Members(members, [], parents)


def is_map(objects: Sequence[dict[str, Json]], keys: int) -> bool:
    """Whether the `keys` distinct keys of these objects are data, and not the names of fields."""
    if keys > _MANY_KEYS:
        sample = list(islice(chain.from_iterable(map(dict.items, objects)), _MANY_KEYS))
        sparse = sum(map(len, objects)) < _SPARSE * keys * sum(map(bool, objects))
        unlike_names = sum(not _FIELD_NAME.fullmatch(key) for key, _ in sample) > 0.75 * _MANY_KEYS
        if keys > _MOST_FIELDS or sparse or unlike_names or all(type(member) is dict for _, member in sample):
            return True
    if keys < 3:
        return False
    members = []
    for member in islice(chain.from_iterable(map(dict.values, objects)), 100):
        if type(member) is not dict:
            return False
        if member:
            members.append(member)
    fields = Counter(chain.from_iterable(members))
    return len(members) >= 3 and fields.total() >= 0.5 * len(fields) * len(members)


class _Flattener:
    def __init__(self, cells: int) -> None:
        self.tables: list[Table] = []
        self._cells_left = cells
        self._names = dict.fromkeys(("lines", ROOT), 1)

    def column(self, table: Table, name: str, values: Sequence[Json], depth: int) -> None:
        """Add one member of every row to `table`: as a column, as several, or as a child table."""
        self._cells_left -= len(values)
        values = _with_embedded(values)
        kinds = set(map(type, values))
        if kinds.isdisjoint((dict, list)):
            table.add(name or "value", values)
        elif not self._has_room(table, depth):
            table.add(name or "value", _as_cells(values))
        elif list in kinds and _hold_rows(values):
            self._child(table, name, _as_arrays(values), depth + 1)
        else:
            self._objects_and_cells(table, name, values, kinds, depth + 1)

    def _objects_and_cells(
        self, table: Table, name: str, values: Sequence[Json], kinds: set[type], depth: int
    ) -> None:
        if dict in kinds:
            objects = values if len(kinds) == 1 else [v if type(v) is dict else _NOTHING for v in values]
            self._objects(table, name, objects, depth)
        if kinds - {dict, type(None)}:
            table.add(name or "value", _as_cells([None if type(v) is dict else v for v in values]))

    def _has_room(self, table: Table, depth: int) -> bool:
        crowded = len(table.columns) > _MAX_COLUMNS or len(self.tables) > _MAX_TABLES
        return self._cells_left > 0 and depth < _MAX_DEPTH and not crowded

    def _objects(
        self, table: Table, name: str, objects: Sequence[Json], depth: int, skip: str | None = None
    ) -> None:
        keys = dict.fromkeys(chain.from_iterable(objects))
        if (name or table.parent is None or len(keys) > _MOST_FIELDS) and is_map(objects, len(keys)):
            self._child(table, name, objects, depth)
            return
        if columns := column_arrays(objects):
            self._child_of_columns(table, name, objects, columns, depth)
        for key, dotted, members in columns_in(objects, keys, name):
            if key != skip and key not in columns:
                self.column(table, dotted, members, depth)

    def _child_of_columns(
        self, parent: Table, name: str, objects: Sequence[Json], columns: list[str], depth: int
    ) -> None:
        arrays = [[holder.get(key, ()) for holder in objects] for key in columns]
        path = f"{parent.path}.{name}".strip(".") + f".{{{','.join(columns)}}}[]"
        table = self._table(parent, name, path, rows_in(arrays[0]))
        for key, cells in zip(columns, arrays, strict=True):
            self.column(table, key, list(chain.from_iterable(cells)), depth)

    def _table(self, parent: Table, name: str, path: str, members: Members) -> Table:
        records, _, parents = members
        table = Table(self._name(parent, name), len(records), {}, path.lstrip("."), records, parent, parents)
        self.tables.append(table)
        return table

    def _child(self, parent: Table, name: str, holders: Sequence[Json], depth: int) -> None:
        keyed = type(holders[0]) is dict
        records, keys, _ = members = rows_in(holders)
        path = f"{parent.path}.{name}".strip(".") + (".*" if keyed else "[]")
        table = self._table(parent, name, path, members)
        kinds = set(map(type, records))
        branch = _branch_key(records, keyed) if kinds == {dict} else None
        if branch is not None:
            _unfold_tree(table, keys, branch, keyed)
        if keyed:
            table.add("key", keys)
        if kinds == {dict}:
            self._objects(table, "", table.records, depth, skip=branch)
        elif kinds == {list} and (names := take_column_names(table)):
            for position, column in enumerate(names):
                self.column(table, column, list(map(itemgetter(position), table.records)), depth)
        else:
            self.column(table, "", records, depth)

    def _name(self, parent: Table, column: str) -> str:
        parts = [re.sub(r"\W+", "_", part).strip("_")[:40] for part in column.split(".")]
        name = parts[-1] or ("items" if parent.name == ROOT else "entries")
        if name.lower() in self._names or name.lower() in _SQL_WORDS or name[0].isdigit():
            outer = (
                parts[-2]
                if len(parts) > 1 and parts[-2][:1].isalpha()
                else parent.name[-40:].lstrip("_0123456789")
            )
            name = f"{outer}_{name}"
        return unique_name(name, self._names)


def _with_embedded(values: Sequence[Json]) -> Sequence[Json]:
    """Strings that hold JSON as what they hold, if the first one does."""
    first = next(filter(None, values), None)
    if type(first) is not str or not embedded(first):
        return values
    return [(embedded(value) or value) if type(value) is str else value for value in values]


def _as_arrays(values: Sequence[Json]) -> list[Json]:
    """A field may be a list of rows in some records, and one row in others."""
    return [value if type(value) is list else () if value is None else [value] for value in values]


def _hold_rows(values: Sequence[Json]) -> bool:
    """Whether the arrays among `values` make a table. Short lists of scalars read best as cells."""
    arrays = [value for value in values if type(value) is list]
    kinds = set(map(type, chain.from_iterable(arrays)))
    if dict in kinds or list in kinds or max(map(len, arrays)) > LONG_LIST:
        return True
    return len(values) == 1 and kinds == {str} and sum(map(len, arrays[0])) > _LONGEST_CELL


def _as_cells(values: Sequence[Json]) -> list[Json]:
    return [dump(value) if type(value) in (dict, list) else value for value in values]


def _members(holder: Json) -> Iterable[tuple[str, Json]]:
    return holder.items() if type(holder) is dict else zip(repeat(""), holder or ())


def _branch_key(records: Sequence[dict[str, Json]], keyed: bool) -> str | None:
    """The member under which records hold more records like themselves."""
    kind = dict if keyed else list
    some = records[:_TREE_PROBES]
    fields = set(chain.from_iterable(some))
    for key in sorted({k for record in some for k, v in record.items() if v and type(v) is kind}):
        if _are_like(some, key, fields) and _is_tree(records, key, kind):
            return key
    return None


def _are_like(records: Sequence[dict[str, Json]], key: str, fields: set[str]) -> bool:
    """Whether what the records hold under `key` has that key too, or else all their other `fields`."""
    holders = [record[key] for record in records if type(record.get(key)) in (dict, list)]
    inner = [child for holder in holders[:20] for _, child in _members(holder)]
    if any(type(child) is not dict for child in inner):
        return False
    inner_fields = set(chain.from_iterable(inner))
    return key in inner_fields or inner_fields == fields - {key}


def _is_tree(records: Sequence[Json], key: str, kind: type) -> bool:
    while records:
        holders = [record[key] for record in records if record.get(key) is not None]
        if any(type(holder) is not kind for holder in holders):
            return False
        records = [child for holder in holders for _, child in _members(holder)]
        if any(type(child) is not dict for child in records):
            return False
    return True


def _unfold_tree(table: Table, keys: list[str], branch: str, keyed: bool) -> None:
    """Append every descendant to the table, level by level."""
    records, parents = list(table.records), list(table.parents)
    branches: list[int | None] = [None] * len(records)
    for row, record in enumerate(records):  # grows while it is read
        for key, child in _members(record.get(branch)):
            records.append(child)
            parents.append(parents[row])
            branches.append(row)
            if keyed:
                keys.append(key)
    table.records, table.parents, table.branches, table.size = records, parents, branches, len(records)
