"""Runs one read-only query, as a program of its own.

Standard input holds a line of JSON and then the database's image. The reply is JSON on standard output.
"""

import json
import sqlite3
import sys
from functools import lru_cache
from typing import Any

_WORKING_MEMORY = 256 << 20
_LONGEST_VALUE = 64 << 20
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_FORBIDDEN_FUNCTIONS = {"load_extension", "fts3_tokenizer"}

_regex_errors: list[str] = []
_text_added: list[str] = []


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    sys.path[:] = request["path"]
    connection = _confined(sys.stdin.buffer.read())
    try:
        reply = _rows(connection.execute(request["sql"]), request["characters"])
    except MemoryError:
        reply = {"error": "the query needs too much memory"}
    except (sqlite3.Error, ValueError) as error:
        reason = "only SELECT is allowed" if "authoriz" in str(error) else str(error)
        reply = {"error": _regex_errors[0] if _regex_errors else reason}
    sys.stdout.write(json.dumps(reply, default=bytes.hex))


def _confined(image: bytes) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.deserialize(image)
    connection.execute("select 1 from json_each('[]'), json_tree('[]')")  # their first use edits the schema
    for pragma in (
        "temp_store=memory",
        "query_only=on",
        f"hard_heap_limit={_WORKING_MEMORY + 3 * len(image)}",
    ):
        connection.execute(f"pragma {pragma}")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, max(_LONGEST_VALUE, len(image)))
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.create_function("regexp", 2, _regexp, deterministic=True)
    for arguments in (2, 3):
        connection.create_function("regexp_extract", arguments, _regexp_extract, deterministic=True)
    connection.create_function("added", 1, _added)
    connection.set_authorizer(_authorize)
    return connection


def _authorize(action: int, _first: str | None, second: str | None, *_: object) -> int:
    forbidden = action == sqlite3.SQLITE_FUNCTION and second in _FORBIDDEN_FUNCTIONS
    return sqlite3.SQLITE_OK if action in _READING and not forbidden else sqlite3.SQLITE_DENY


def _rows(cursor: sqlite3.Cursor, characters: int) -> dict[str, Any]:
    """Rows until they hold `characters`, which is more than the caller can show."""
    rows = []
    for row in cursor:
        rows.append([value[:characters] if isinstance(value, str | bytes) else value for value in row])
        characters -= sum(len(value) if isinstance(value, str | bytes) else 1 for value in row) + 1
        if characters <= 0:
            break
    return {
        "columns": [column[0] for column in cursor.description or ()],
        "rows": rows,
        "text_added": _text_added[:1],
    }


def _added(value: Any) -> Any:
    """Note text on its way into a sum. A blank is no number, where SQLite would average it as zero."""
    if isinstance(value, str):
        if value.strip() in ("", "-"):
            return None
        try:
            float(value.encode())
        except ValueError:
            _text_added.append(value[:100])
    return value


@lru_cache(8)
def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        _regex_errors.append(f"bad regex ({error.args[0].decode(errors='replace')})")
        raise


def _regexp(pattern: str, text: object) -> bool | None:
    return None if text is None else _compiled(pattern).search(str(text).encode()) is not None


def _regexp_extract(text: object, pattern: str, group: int | None = None) -> str | None:
    """The given group; by default the first, or the whole match if the pattern has none."""
    compiled = _compiled(pattern)
    found = None if text is None else compiled.search(str(text).encode())
    part = found.group(min(compiled.groups, 1) if group is None else group) if found else None
    return None if part is None else part.decode(errors="replace")


if __name__ == "__main__":
    main()
