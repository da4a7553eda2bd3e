"""An original as a database.

Each query gets the tables and columns that it names. It runs in `sql_worker`, a process of its own: only
a process can be stopped at a deadline and held to a memory limit whatever the SQL does.
"""

import json
import marshal
import re
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from operator import call
from pathlib import Path
from typing import Any

from .._model.errors import TuckawayError
from .._model.limits import QUERY_SECONDS
from .._result.formats.printed import tabular
from .._result.formats.printed.grid import quote
from .._result.lines.log import sql_tables
from .._result.records.cells import cell_text
from .._result.records.shapes import Nested, Records, Rows
from .._result.records.table import WITHIN, Table
from .._result.shape import Shape
from .._runtime.cached import cached_property
from .._text.clip import clip
from .._text.signals import line_of_cut
from .._text.source import Source
from .._text.values import NUMBER
from .._text.wording import counted
from .sql_columns import Stored, stored
from .sql_query import Query
from .sql_tokens import quoted, tables_in, tokens_of
from .sql_warnings import about_functions, holds_text

_MAIN = "main"
_REF = re.compile(r"[0-9a-f]{16}")
_PLAIN_NUMBER = re.compile(NUMBER)
_MOST_JOINED = 4
_MOST_COLUMNS = 1_990
_LONGEST_QUERY = 20_000
_SCHEMA_WIDTH = 2_400
_QUOTED_LINES = 3
_SHORT_REPLY = 600
"""Characters. Notes follow a reply this short, and head every page of a longer one."""


@dataclass
class _Loaded:
    """All that one query reads."""

    images: dict[str, bytes] = field(default_factory=dict)
    orders: list[dict[str, object]] = field(default_factory=list)
    columns: list[tuple[str, Stored]] = field(default_factory=list)
    sizes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Database:
    def __init__(self, shape: Shape, whole: Source) -> None:
        """`whole` is the original, of which `shape` may read only the part inside a frame."""
        self._shape, self._whole = shape, whole

    def query(
        self, sql: str, characters: int, other: Callable[[str], "Database"]
    ) -> tuple[str, Iterator[str]]:
        """The heading and the rows of a query's result, up to about `characters` of them.

        `other` opens the original that a query names as in `"REF".items`.
        """
        if len(sql) > _LONGEST_QUERY:
            raise TuckawayError(f"The query is longer than {_LONGEST_QUERY:,} characters. Shorten it.")
        tokens = tokens_of(sql)
        wanted = tables_in(tokens)
        refs = [schema for schema in wanted if _REF.fullmatch(schema)]
        if len(refs) > _MOST_JOINED:
            raise TuckawayError(f"A query can join at most {_MOST_JOINED} other results. Split it.")
        databases = {_MAIN: self} | {ref: other(ref) for ref in refs}
        named = {schema: database._named(wanted[schema]) for schema, database in databases.items()}
        names = {name.lower() for tables in named.values() for table in tables for name in table.columns}
        query, loaded = Query(tokens, {*names, *refs}), _Loaded()
        for schema, database in databases.items():
            database._load(schema, named[schema], query, loaded, lines="lines" in wanted[schema])
        outcome = _run(query, loaded, characters)
        if "error" in outcome:
            schemas = (database._schema(schema, named[schema]) for schema, database in databases.items())
            raise TuckawayError(f"SQL error: {clip(outcome['error'], 300)}. {' '.join(schemas)}")
        return _reply(outcome, query, loaded)

    def _named(self, names: set[str]) -> list[Table]:
        if names <= {"lines"}:  # building the other tables is slow for a huge log
            return []
        is_listing = not names.isdisjoint(("sqlite_master", "sqlite_schema"))
        named = [table for name, table in self._tables.items() if is_listing or name in names]
        if "items" in names and "items" not in self._tables and self._guessed:
            named.append(self._guessed.table)
        return named

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {table.name.lower(): table for table in sql_tables(self._shape)}

    @cached_property
    def _guessed(self) -> Rows | None:
        """What `items` means in a result that has no table of that name."""
        shape = self._shape
        if isinstance(shape, Rows):
            return replace(shape, table=replace(shape.table, name="items"))
        return None if isinstance(shape, Nested) else tabular.parse_any(shape.source)

    def _load(self, schema: str, tables: list[Table], query: Query, loaded: _Loaded, *, lines: bool) -> None:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute("create table lines(n integer primary key, text)")
            if lines:
                connection.executemany(
                    "insert into lines values (?, ?)", enumerate(self._whole.plain.lines, 1)
                )
                loaded.sizes.append(f"{len(self._whole.lines):,} lines")
            for table in tables:
                _create(connection, table, query, loaded)
            connection.commit()
            loaded.images[schema] = connection.serialize()
        for table in tables:
            is_guessed = table.name.lower() not in self._tables
            caveats = _caveats(self._guessed if is_guessed and self._guessed else self._shape)
            loaded.notes += [note if schema == _MAIN else f"In {schema}: {note}" for note in caveats]

    def _schema(self, schema: str, named: list[Table]) -> str:
        tables = named or list(self._tables.values())
        width = max(_SCHEMA_WIDTH // (len(tables) or 1), 120)
        described = [f"{table.name}({clip(', '.join(_column_names(table)), width)})" for table in tables[:12]]
        others = [table.name for table in self._tables.values() if table not in tables[:12]]
        listed = clip("; ".join(["lines(n, text)", *described, *others]), _SCHEMA_WIDTH + 600)
        return f"Tables: {listed}" if schema == _MAIN else f'Tables of "{schema}": {listed}'


def _create(connection: sqlite3.Connection, table: Table, query: Query, loaded: _Loaded) -> None:
    names = [name for name in table.columns if query.reads(name)]
    columns = {name: stored(table, name, query) for name in names[:_MOST_COLUMNS]}
    columns |= {name: Stored("", cells) for name, cells in _links(table).items() if query.reads(name)}
    columns = columns or {"_unread": Stored("numeric", [None] * table.size)}  # SQLite needs one
    definitions = []
    for name, column in columns.items():
        definitions.append(f"{quoted(name)} {column.affinity}")
        if column.order:
            collation = f"order{len(loaded.orders)}"
            connection.create_collation(collation, lambda _left, _right: 0)  # only the worker compares
            definitions[-1] += f" collate {collation}"
            loaded.orders.append(column.order)
    connection.execute(f"create table {quoted(table.name)} ({', '.join(definitions)})")
    rows = zip(*(column.cells for column in columns.values()), strict=True)
    connection.executemany(f"insert into {quoted(table.name)} values ({', '.join('?' * len(columns))})", rows)
    loaded.columns += columns.items()
    loaded.sizes.append(f"{table.size:,} rows of {table.name}")


def _column_names(table: Table) -> list[str]:
    """Shallow names first, since a long list is cut."""
    return [*_links(table), *sorted(table.columns, key=lambda name: name.count("."))]


def _links(table: Table) -> dict[str, Sequence[object]]:
    links: dict[str, Sequence[object]] = {"_row": range(table.size)} if table.records else {}
    if table.within:
        links |= {"_parent": table.branches or table.parents, WITHIN: table.within}
    return links


def _caveats(shape: Shape) -> list[str]:
    """Why the tables may not hold all the records of the original."""
    caveats = []
    if line := line_of_cut(shape.source.text):
        caveats.append(f"Warning: line {line} says that the output was cut, so rows may be missing.")
    if not isinstance(shape, Records):
        return caveats
    caveats += shape.caveats
    lines = shape.source.plain.lines if shape.stray_lines else []
    left_out = [
        at for at in shape.stray_lines if at not in shape.frame and at < len(lines) and lines[at].strip()
    ]
    if not left_out:
        return caveats
    some = left_out if len(left_out) <= _QUOTED_LINES else [*left_out[: _QUOTED_LINES - 1], left_out[-1]]
    shown = "; ".join(f"line {at + 1}: {quote(lines[at])}" for at in some)
    return [*caveats, f"Warning: {counted(len(left_out), 'line')} left out of the table ({shown})."]


def _run(query: Query, loaded: _Loaded, characters: int) -> Any:
    request = {
        "sql": query.sql,
        "characters": characters,
        "images": loaded.images,
        "orders": loaded.orders,
        # Only SQLite's own sums work in windows, but they round and take any text for a number.
        "watch_sums": "over" not in query.names,
        "path": [str(Path(__file__).parents[2]), *map(str, sys.path)],
    }
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sql_worker.py"))]
    try:
        done = subprocess.run(
            command, input=marshal.dumps(request), capture_output=True, timeout=QUERY_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise TuckawayError(f"The query ran over its {QUERY_SECONDS:g} s limit. Simplify it.") from None
    if done.returncode:
        raise TuckawayError("The query ran out of memory or crashed. Simplify it, or use grep.")
    return json.loads(done.stdout)


def _reply(outcome: Mapping[str, Any], query: Query, loaded: _Loaded) -> tuple[str, Iterator[str]]:
    notes = [note for _, column in loaded.columns for note in column.notes]
    if outcome["text_added"] and not any(note.startswith("Warning") for note in notes):
        notes.append(holds_text("what is added up", outcome["text_added"]))
    notes += about_functions(query, outcome["failed_dates"])
    notice = " ".join(dict.fromkeys(loaded.notes + notes))
    if not outcome["rows"]:
        missed = f"no rows matched, out of {', '.join(loaded.sizes[:5]) or 'none'}"
        return "", iter([f"[tuckaway: {missed}. {notice}]" if notice else f"[tuckaway: {missed}]"])
    spellings = [_spellings(heading, query, loaded) for heading in outcome["columns"]]
    heading = _row(outcome["columns"])
    rows = [_row(list(map(call, spellings, row))) + "\n" for row in outcome["rows"]]
    notice = f"[tuckaway: {notice}]\n" if notice else ""
    if sum(map(len, rows)) > _SHORT_REPLY:
        return notice + heading, iter(rows)
    return heading, iter([*rows, notice])


def _spellings(heading: str, query: Query, loaded: _Loaded) -> Callable[[object], object]:
    """Spells a number as the data does, so that the least of 3.10 and 3.11 is not shown as 3.1."""
    name = query.aliases.get(heading.lower(), heading.lower())
    own = [column for column_name, column in loaded.columns if column_name.lower() == name]
    if len(own) == 1:
        return lambda value: own[0].spellings.get(value, value)

    def borrow(value: object) -> object:
        """What is computed may take only a plain spelling, which is the same number to any reader."""
        texts = (column.spellings.get(value, "") for _, column in loaded.columns if type(value) is float)
        return next(filter(_PLAIN_NUMBER.fullmatch, texts), value)

    return borrow


def _row(values: Sequence[object]) -> str:
    if len(values) == 1 and type(values[0]) is str:
        return values[0]
    return "|".join("NULL" if v is None else cell_text(v) if type(v) is str else str(v) for v in values)
