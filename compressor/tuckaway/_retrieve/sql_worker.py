"""Runs one read-only query, as a program of its own.

Standard input holds the request, in `marshal`'s format. The reply is JSON on standard output.
"""

import json
import marshal
import sqlite3
import sys
from typing import Any

_WORKING_MEMORY = 256 << 20
_LONGEST_VALUE = 64 << 20
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_FORBIDDEN_FUNCTIONS = {"load_extension", "fts3_tokenizer"}


def main() -> None:
    request = marshal.loads(sys.stdin.buffer.read())
    sys.path[:] = request["path"]
    from tuckaway._retrieve import sql_functions

    connection = sqlite3.connect(":memory:", isolation_level=None)
    sql_functions.register(connection, request["orders"], watch_sums=request["watch_sums"])
    _confine(connection, request.pop("images"))
    try:
        reply = _rows(connection.execute(request["sql"]), request["characters"])
    except MemoryError:
        reply = {"error": "the query needs too much memory"}
    except (sqlite3.Error, ValueError) as error:
        reason = "only SELECT is allowed" if "authoriz" in str(error) else str(error)
        reply = {"error": sql_functions.errors[0] if sql_functions.errors else reason}
    reply |= {"text_added": sql_functions.text_added, "failed_dates": sql_functions.failed_dates}
    sys.stdout.write(json.dumps(reply, default=bytes.hex))


def _confine(connection: sqlite3.Connection, images: dict[str, bytes]) -> None:
    """Load each database under its name. From then on the connection can only read them."""
    for name, image in images.items():
        if name != "main":
            connection.execute("attach ':memory:' as ?", [name])
        connection.deserialize(image, name=name)
    size = sum(map(len, images.values()))
    connection.execute("select 1 from json_each('[]'), json_tree('[]')")  # their first use edits the schema
    for pragma in ("temp_store=memory", "query_only=on", f"hard_heap_limit={_WORKING_MEMORY + 3 * size}"):
        connection.execute(f"pragma {pragma}")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, max(_LONGEST_VALUE, size))
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.set_authorizer(_authorize)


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
    return {"columns": [column[0] for column in cursor.description or ()], "rows": rows}


if __name__ == "__main__":
    main()
