"""Making names in SQL mean what a model that read the view would expect.

`user.login` names a column without quotes, and `= 'true'` tests a boolean. A mistyped "name" is an error,
where SQLite would silently take it as text.
"""

import re

from .._result.records.table import Table

STRING = r"'(?:[^']|'')*+'"
_TOKEN = re.compile(
    rf"""{STRING}|`[^`]*+`|\[[^\]]*+\]|"((?:[^"]|"")*+)"|(?<![\w.])([A-Za-z_]\w*+(?:\.\w++)++)"""
)
_QUOTED_TRUTH = re.compile(r"(?i)(`[^`]+`|\b\w+)(\s*(?:==?|!=|<>)\s*)'(true|false)'")


def forgive(sql: str, tables: list[Table]) -> str:
    columns = {name.lower(): cells for table in reversed(tables) for name, cells in table.columns.items()}

    def unquote(test: re.Match[str]) -> str:
        cells = columns.get(test[1].strip("`").lower(), ())
        is_boolean = type(next((cell for cell in cells if cell is not None), None)) is bool
        return f"{test[1]}{test[2]}{test[3]}" if is_boolean else test[0]

    def quote(token: re.Match[str]) -> str:
        if token[1] is not None:
            return quoted(token[1].replace('""', '"'))
        if token[2] and token[2].lower() in columns:
            return quoted(token[2])
        alias, _, name = (token[2] or "").partition(".")
        return f"{alias}.{quoted(name)}" if name.lower() in columns else token[0]

    return _QUOTED_TRUTH.sub(unquote, _TOKEN.sub(quote, sql))


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"
