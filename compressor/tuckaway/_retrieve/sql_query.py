"""A query as tokens: which tables and columns it names, and what it does with each column.

SQLite runs the query as the model wrote it, apart from quotes around names. `user.login` gets them, and
"name" gets the kind that makes a typing mistake an error, where SQLite would silently take it as text.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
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

_CLAUSES = words_in("select from where group having order limit union intersect except")
_EQUALITY, _ORDERING = words_in("= == != <> in"), words_in("< <= > >= between")
_ARITHMETIC = words_in("+ - * / %")
_MATCHING = words_in("like glob regexp ||")
_PASSING = words_in("min max coalesce ifnull nullif iif")
"""Functions that return one of their arguments."""
_OF_TEXT = words_in(
    "substr substring replace trim ltrim rtrim length instr lower upper regexp_extract group_concat "
    "json_group_array json_group_object json_array json_object"
)
_OF_NUMBERS = words_in("sum avg total abs round median percentile stddev")


class Use(Flag):
    NONE = 0
    TEXT = auto()
    """Matched against text, or given to a function of text."""
    NUMBER = auto()
    """Added up, rounded or compared with a number."""
    ORDER = auto()
    COMPARISON = auto()
    CALCULATION = auto()
    """In arithmetic, or compared after a function. SQLite then forgets how the column was declared."""
    NULL = auto()
    """Tested for null, or counted."""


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


_EDGE = Token("edge", "", "")


@dataclass
class _Brackets:
    """The query itself, or what stands between two brackets in it."""

    function: str
    start: int
    outer: "_Brackets | None" = None
    end: int = 0
    clause: str = ""
    results: list[list[Token]] = field(default_factory=list)
    """The tokens of each column that it selects."""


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
    for second_last, last, token in zip([_EDGE, _EDGE, *words], [_EDGE, *words], words, strict=False):
        if token.syntax == "(":
            are_sources.append(are_sources[-1])
        elif token.syntax == ")":
            del are_sources[max(len(are_sources) - 1, 1) :]
        elif token.syntax in _CLAUSES:
            are_sources[-1] = token.syntax == "from"
        elif are_sources[-1] and last.syntax in ("from", "join", ",", "(", "."):
            tables.setdefault(second_last.value if last.syntax == "." else "main", set()).add(token.value)
    return tables


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\0", "") + "`"


class Query:
    def __init__(self, tokens: list[Token], names: Container[str]) -> None:
        """`names` are the columns and refs, in lower case, that may stand without the quotes they need."""
        tokens = list(_with_quotes(tokens, names))
        self.sql = "".join(token.text for token in tokens)
        self._tokens = [token for token in tokens if token.kind != "space"]
        self.names = {token.value for token in self._tokens if token.is_name}
        self.strings = {token.value for token in self._tokens if token.kind == "string"}
        self.uses: dict[str, Use] = defaultdict(lambda: Use.NONE)
        self.aliases: dict[str, str] = {}
        """The column that each alias stands for, or "" for any other expression."""
        self._reads_all = not self.names.isdisjoint(("natural", "sqlite_master", "sqlite_schema"))
        self._find_uses()

    def _find_uses(self) -> None:
        places = self._places()
        for at, (brackets, clause) in enumerate(places):
            if self._at(at).is_name and self._at(at + 1).syntax not in ("(", "."):
                self.uses[self._at(at).value] |= self._use(at, brackets, clause)
        for brackets in {id(brackets): brackets for brackets, _ in places}.values():
            for result in brackets.results:
                self._note_result(result)
        for at, (brackets, clause) in enumerate(places):
            self._note_position(at, brackets, clause)
        for alias, name in reversed(self.aliases.items()):
            self.uses[name] |= self.uses[alias]

    def reads(self, column: str) -> bool:
        return self._reads_all or column.lower() in self.names

    def _at(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else _EDGE

    def _places(self) -> list[tuple[_Brackets, str]]:
        """The brackets and the clause in which each token stands."""
        places, inner = [], _Brackets("", -1)
        for at, token in enumerate(self._tokens):
            if token.syntax == ")" and inner.outer:
                inner.end, inner = at, inner.outer
            if token.syntax in _CLAUSES:
                inner.clause = token.syntax
            if inner.clause == "select" and token.syntax in ("select", ","):
                inner.results.append([])
            elif inner.clause == "select" and token.syntax not in ("distinct", "all"):
                inner.results[-1].append(token)
            places.append((inner, inner.clause))
            if token.syntax == "(":
                inner = _Brackets(self._at(at - 1).syntax, at, inner, end=len(self._tokens))
        return places

    def _note_result(self, result: list[Token]) -> None:
        if result and result[-1].syntax == "*":
            self._reads_all = True
        elif len(result) > 1 and result[-1].is_name and (result[-2].kind != "sign" or result[-2].text == ")"):
            named = _column_of(result[: -2 if result[-2].syntax == "as" else -1])
            self.aliases[result[-1].value] = named

    def _note_position(self, at: int, brackets: _Brackets, clause: str) -> None:
        """`order by 2` orders by the second result."""
        token = self._at(at)
        is_position = token.text.isdecimal() and self._at(at - 1).syntax in ("by", ",")
        if clause == "order" and is_position and 0 < float(token.text) <= len(brackets.results):
            for name in brackets.results[int(float(token.text)) - 1][-1:]:
                self.uses[name.value] |= Use.ORDER

    def _use(self, at: int, brackets: _Brackets, clause: str) -> Use:
        first = at - 2 if self._at(at - 1).syntax == "." else at
        use = self._beside(first, at)
        while (
            not use & (Use.TEXT | Use.COMPARISON | Use.NULL)
            and brackets.outer
            and brackets.function in _PASSING
        ):
            around = self._beside(brackets.start - 1, brackets.end)
            use |= around | (Use.CALCULATION if Use.NUMBER in around else Use.NONE)
            use |= Use.ORDER if brackets.function in ("min", "max") else Use.NONE
            brackets = brackets.outer
            clause = brackets.clause
        if use & (Use.TEXT | Use.COMPARISON | Use.NULL):  # only the outcome of the test goes further
            return use
        return use | (Use.ORDER if clause == "order" else self._as_argument(at, brackets.function))

    def _as_argument(self, at: int, function: str) -> Use:
        if function == "cast":
            is_text = self._at(at + 2).value in ("text", "varchar", "char")
            return Use.TEXT if is_text else Use.NUMBER | Use.CALCULATION
        if function in _OF_NUMBERS:
            return Use.NUMBER | (Use.CALCULATION if function in ("abs", "round") else Use.NONE)
        return Use.TEXT if function in _OF_TEXT else Use.NULL if function == "count" else Use.NONE

    def _beside(self, first: int, last: int) -> Use:
        """What the operators on both sides do with the tokens from `first` to `last`."""
        after = last + 1 + (self._at(last + 1).syntax == "not")
        operand = after + 1 + (self._at(after + 1).syntax == "(")
        operand += self._at(operand).syntax == "-"
        right = _operation(self._at(after).syntax, self._at(operand))
        return right | _operation(self._at(first - 1).syntax, self._at(first - 2))


def _operation(operator: str, operand: Token) -> Use:
    if operator in _ARITHMETIC:
        return Use.NUMBER | Use.CALCULATION
    if operator in _MATCHING:
        return Use.TEXT
    if operator not in _EQUALITY and operator not in _ORDERING:
        return Use.NULL if operator in ("is", "isnull", "notnull") else Use.NONE
    use = Use.COMPARISON | (Use.ORDER if operator in _ORDERING else Use.NONE)
    if operand.kind == "string" and operand.value:
        return use | Use.TEXT
    return use | Use.NUMBER if operand.kind == "number" else use


def _column_of(expression: list[Token]) -> str:
    """The name of the column, if the expression is no more than that."""
    is_column = len(expression) == 1 or (len(expression) == 3 and expression[1].syntax == ".")
    return expression[-1].value if is_column and expression[-1].is_name else ""


def _with_quotes(tokens: list[Token], names: Container[str]) -> Iterator[Token]:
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
