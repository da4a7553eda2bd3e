"""A query as tokens, and the tables that it names.

SQLite runs the query as the model wrote it, apart from quotes around names. `user.login` gets them, and
"name" gets the kind that makes a typing mistake an error, where SQLite would silently take it as text.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from .._text.signals import words_in

_TOKEN = re.compile(
    r"(?P<space>\s+|--[^\n]*|/\*.*?(?:\*/|\Z))"
    r"|(?P<string>'(?:[^']|'')*+')"
    r'|(?P<quoted>"(?:[^"]|"")*+"|`(?:[^`]|``)*+`|\[[^\]]*+\])'
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?![\w.]))"
    r"|(?P<word>\w+)"
    r"|(?P<sign>\|\||->>?|[<>=!]=|<>|.)",
    re.DOTALL,
)
_MOST_PARTS = 50
"""Of a dotted name."""

CLAUSES = words_in("select from where group having order limit union intersect except")


class Token(NamedTuple):
    kind: str
    text: str
    value: str
    """Without quotes. A name is in lower case."""

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def syntax(self) -> str:
        """The keyword or the sign that it may be."""
        return self.value if self.kind in ("word", "sign") else ""


EDGE = Token("edge", "", "")


def tokens_of(sql: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(sql):
        kind, text = found.lastgroup or "", found[0]
        value = text[1:-1].replace(text[-1] * 2, text[-1]) if kind in ("string", "quoted") else text
        tokens.append(Token(kind, text, value if kind == "string" else value.lower()))
    return tokens


def tables_in(tokens: list[Token]) -> dict[str, set[str]]:
    """The names that may be those of tables, by their schema. That of the original itself is `main`."""
    tables: dict[str, set[str]] = {"main": set()}
    words = [token for token in tokens if token.kind != "space"]
    are_sources = [False]  # for the query and for each open bracket
    for second_last, last, token in zip([EDGE, EDGE, *words], [EDGE, *words], words, strict=False):
        if token.syntax == "(":
            are_sources.append(are_sources[-1])
        elif token.syntax == ")":
            del are_sources[max(len(are_sources) - 1, 1) :]
        elif token.syntax in CLAUSES:
            are_sources[-1] = token.syntax == "from"
        elif are_sources[-1] and last.syntax in ("from", "join", ",", "(", "."):
            tables.setdefault(second_last.value if last.syntax == "." else "main", set()).add(token.value)
    return tables


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"


def with_quotes(tokens: list[Token], names: Container[str]) -> Iterator[Token]:
    at = 0
    while at < len(tokens):
        token, size = tokens[at], _length_of_name(tokens[at : at + 2 * _MOST_PARTS], names)
        if size > 1 or (size and token.text[0].isdigit()):
            name = "".join(part.text for part in tokens[at : at + size])
            token = Token("quoted", quoted(name), name.lower())
        elif token.kind == "quoted" and token.text[0] == '"':
            token = token._replace(text=quoted(token.text[1:-1].replace('""', '"')))
        yield token
        at += size or 1


def _length_of_name(tokens: list[Token], names: Container[str]) -> int:
    """How many of these tokens spell the longest of the names, as `user`, `.` and `login` do."""
    length, name = 0, ""
    for count, token in enumerate(tokens if tokens[0].kind == "word" else (), 1):
        if token.kind not in ("word", "number") and token.text != ".":
            break
        name += token.value
        length = count if name in names else length
    return length
