"""An original as a database.

Tables are built here, when a query first names them. The query itself runs in `sql_worker`, a process of
its own: only a process can be stopped at a deadline and held to a memory limit whatever the SQL does.
"""

import json
import re
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isinf
from pathlib import Path
from typing import Any

from .._model.errors import TuckawayError
from .._model.limits import QUERY_SECONDS
from .._result.formats.printed import tabular
from .._result.lines.log import sql_tables
from .._result.records.cells import cell_text
from .._result.records.shapes import Nested, Records, Rows
from .._result.records.table import NO_NUMBER, WITHIN, Cell, Table
from .._result.shape import Shape
from .._runtime.cached import cached_property
from .._text.clip import clip
from .._text.signals import line_of_cut
from .._text.source import Source
from .._text.wording import counted
from .sql_numbers import holds_text, with_numbers
from .sql_spelling import forgive, quoted

_SOURCES = re.compile(r"(?i)\b(?:from|join)\b\W*(\w+(?:(?:\s+as)?(?:\s+\w+)?\s*,)?)")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})|-?(?:0|[1-9]\d*)\.\d*[1-9]")
_LONGEST_QUERY = 20_000
_SCHEMA_WIDTH = 2_400
_SHORT_REPLY = 600
"""Characters. Notes follow a reply this short, and head every page of a longer one."""


class Database:
    def __init__(self, shape: Shape, whole: Source) -> None:
        """`whole` is the original, of which `shape` may read only the part inside a frame."""
        self._shape, self._whole = shape, whole
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        self._connection.execute("create table lines(n integer primary key, text)")
        self._loaded: set[str] = set()
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._connection.close()

    def query(self, sql: str, characters: int) -> tuple[str, Iterator[str]]:
        """The heading and the rows of a query's result, up to about `characters` of them."""
        if len(sql) > _LONGEST_QUERY:
            raise TuckawayError(f"The query is longer than {_LONGEST_QUERY:,} characters. Shorten it.")
        words = set(re.findall(r"\w+", sql.lower()))
        listing = bool(words & {"sqlite_master", "sqlite_schema"})
        # Building the other tables is slow for a huge log, and `lines` needs none of them.
        sources = {name.lower() for name in _SOURCES.findall(sql)}
        tables = {} if sources == {"lines"} else self._tables
        named = [table for name, table in tables.items() if listing or name in words]
        notes = _caveats(self._shape) if named else []
        if "items" in words and sources != {"lines"} and "items" not in tables and self._guessed:
            named.append(self._guessed.table)
            notes = _caveats(self._guessed)
        with self._lock:
            self._load(named, lines="lines" in words)
            image = self._connection.serialize()
        query = with_numbers(forgive(sql, named), named)
        outcome = _run(query.sql, image, characters)
        if "error" in outcome:
            raise TuckawayError(f"SQL error: {clip(outcome['error'], 300)}. {self._schema(named)}")
        if outcome["text_added"] and not query.has_warned:
            notes.append(holds_text("what is added up", outcome["text_added"]))
        notes = list(dict.fromkeys(notes + query.notes))
        if not outcome["rows"]:
            sizes = [f"{table.size:,} rows of {table.name}" for table in named[:5]]
            if "lines" in words:
                sizes.append(f"{len(self._whole.lines):,} lines")
            missed = ". ".join([f"no rows matched, out of {', '.join(sizes) or 'none'}", *notes[:1]])
            return "", iter([f"[tuckaway: {' '.join([missed, *notes[1:]])}]"])
        heading = _row(list(map(query.as_written, outcome["columns"])))
        rows = [_row(row) + "\n" for row in outcome["rows"]]
        notice = f"[tuckaway: {' '.join(notes)}]\n" if notes else ""
        if sum(map(len, rows)) > _SHORT_REPLY:
            return notice + heading, iter(rows)
        return heading, iter([*rows, notice])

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

    def _load(self, tables: list[Table], *, lines: bool) -> None:
        if lines and "lines" not in self._loaded:
            self._connection.executemany(
                "insert into lines values (?, ?)", enumerate(self._whole.plain.lines, 1)
            )
            self._loaded.add("lines")
        for table in tables:
            if table.name not in self._loaded:
                columns = _columns(table)
                definitions = ", ".join(
                    f"{quoted(name)} {affinity}" for name, (affinity, _) in columns.items()
                )
                self._connection.execute(f"create table {quoted(table.name)} ({definitions})")
                insert = f"insert into {quoted(table.name)} values ({', '.join('?' * len(columns))})"
                self._connection.executemany(
                    insert, zip(*(cells for _, cells in columns.values()), strict=True)
                )
                self._loaded.add(table.name)
        self._connection.commit()

    def _schema(self, named: list[Table]) -> str:
        tables = named or list(self._tables.values())
        width = max(_SCHEMA_WIDTH // (len(tables) or 1), 120)
        described = [f"{table.name}({clip(', '.join(_column_names(table)), width)})" for table in tables[:12]]
        others = [table.name for table in self._tables.values() if table not in tables[:12]]
        return "Tables: " + clip("; ".join(["lines(n, text)", *described, *others]), _SCHEMA_WIDTH + 600)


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
    shown = "; ".join(f"line {at + 1}: {cell_text(clip(lines[at].strip(), 80))}" for at in left_out[:3])
    count = counted(len(left_out), "line")
    return [*caveats, f"Warning: {count} left out of the table, for not fitting its rows ({shown})."]


def _run(sql: str, image: bytes, characters: int) -> Any:
    request = json.dumps({"sql": sql, "characters": characters, "path": sys.path}).encode()
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sql_worker.py"))]
    try:
        done = subprocess.run(
            command, input=request + b"\n" + image, capture_output=True, timeout=QUERY_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise TuckawayError(f"The query ran over its {QUERY_SECONDS:g} s limit. Simplify it.") from None
    if done.returncode:
        raise TuckawayError("The query ran out of memory or crashed. Simplify it, or use grep.")
    return json.loads(done.stdout)


def _column_names(table: Table) -> list[str]:
    """Shallow names first, since a long list is cut."""
    return [*_links(table), *sorted(table.columns, key=lambda name: name.count("."))]


def _links(table: Table) -> dict[str, Sequence[object]]:
    links: dict[str, Sequence[object]] = {"_row": range(table.size)} if table.records else {}
    if table.within:
        links |= {"_parent": table.branches or table.parents, WITHIN: table.within}
    return links


def _columns(table: Table) -> dict[str, tuple[str, Sequence[object]]]:
    columns = {name: _typed(cells) for name, cells in list(table.columns.items())[:1_990]}
    return columns | {name: ("", cells) for name, cells in _links(table).items()}


def _typed(cells: Sequence[Cell]) -> tuple[str, Sequence[object]]:
    """A column's affinity and values. Text that spells numbers compares as numbers, if that alters none."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {str, bytes}:  # as text, "n/a" would be the column's maximum
        cells = [
            None if type(cell) is str and (not cell or cell.lower() in NO_NUMBER) else cell for cell in cells
        ]
    if kinds == {str} and not all(_is_plain_number(cell) for cell in cells if type(cell) is str and cell):
        return "text", cells
    values = [_number(cell) if kinds == {str} or type(cell) is bytes else cell for cell in cells]
    return "" if any(type(value) is str and value for value in values) else "numeric", values


def _is_plain_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text)) and ("." not in text or repr(float(text)) == text)


def _number(cell: Cell) -> object:
    """A number that SQLite would round stays text. NaN is null, since as text it would be the maximum."""
    if not cell:
        return cell
    text = cell.decode() if isinstance(cell, bytes) else str(cell)
    if text.lstrip("-").isdigit():
        return int(text) if len(text) <= 20 and abs(int(text)) < 1 << 63 else text
    return text if isinf(float(text)) and not text.endswith("Infinity") else float(text)


def _row(values: Sequence[object]) -> str:
    if len(values) == 1 and type(values[0]) is str:
        return values[0]
    return "|".join("NULL" if v is None else cell_text(v) if type(v) is str else str(v) for v in values)
