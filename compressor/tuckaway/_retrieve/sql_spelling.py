"""Making SQL mean what a model that read the view would expect.

`user.login` names a column without quotes, and `= 'true'` tests a boolean. A mistyped "name" is an error,
where SQLite would silently take it as text.
"""

import re
from collections.abc import Sequence

from .._result.shapes.table import Cell, Table

_TOKEN = re.compile(
    r"""'(?:[^']|'')*+'|`[^`]*+`|\[[^\]]*+\]|"((?:[^"]|"")*+)"|(?<![\w.])([A-Za-z_]\w*+(?:\.\w++)++)"""
)
_QUOTED_TRUTH = re.compile(r"(?i)(`[^`]+`|\b\w+)(\s*(?:==?|!=|<>)\s*)'(true|false)'")


def forgive(sql: str, tables: list[Table]) -> str:
    columns = {name.lower() for table in tables for name in table.columns}

    truths = {
        name.lower() for t in tables for name, cells in t.columns.items() if "'" in sql and _is_boolean(cells)
    }

    def unquote(test: re.Match[str]) -> str:
        return f"{test[1]}{test[2]}{test[3]}" if test[1].strip("`").lower() in truths else test[0]

    def quote(token: re.Match[str]) -> str:
        if token[1] is not None:
            return quoted(token[1].replace('""', '"'))
        if token[2] and token[2].lower() in columns:
            return quoted(token[2])
        alias, _, name = (token[2] or "").partition(".")
        return f"{alias}.{quoted(name)}" if name.lower() in columns else token[0]

    return _QUOTED_TRUTH.sub(unquote, _TOKEN.sub(quote, sql))


def _is_boolean(cells: Sequence[Cell]) -> bool:
    return type(next((cell for cell in cells if cell is not None), None)) is bool


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"
