"""Which columns a query names, and what it does with each."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from enum import Flag, auto

from .._text.signals import words_in
from .sql_tokens import CLAUSES, EDGE, Token, with_quotes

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
    DATE = auto()
    """Compared with what a function such as `date` gives."""
    SECONDS = auto()
    """Compared with `strftime('%s', …)`, which is text that a column of numbers converts."""


_AGAINST_TIME = {
    **dict.fromkeys(words_in("date() datetime() current_date current_timestamp"), Use.DATE),
    **dict.fromkeys(words_in("unixepoch() julianday()"), Use.NUMBER),
    "%s": Use.SECONDS,
}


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


class Query:
    def __init__(self, tokens: list[Token], names: Container[str]) -> None:
        """`names` are the columns and refs, in lower case, that may stand without the quotes they need."""
        tokens = list(with_quotes(tokens, names))
        self.sql = "".join(token.text for token in tokens)
        self._tokens = [token for token in tokens if token.kind != "space"]
        self.names = {token.value for token in self._tokens if token.is_name}
        self.strings = {token.value for token in self._tokens if token.kind == "string"}
        self.uses: dict[str, Use] = defaultdict(lambda: Use.NONE)
        self.bounds: dict[str, set[Token]] = defaultdict(set)
        """What each column is said to be above, below or between."""
        self.takes_date_for_number = False
        """Whether the text that a date function gives is used as a number."""
        self.aliases: dict[str, str] = {}
        """The column that each alias stands for, or "" for any other expression."""
        self._reads_all = not self.names.isdisjoint(("natural", "sqlite_master", "sqlite_schema"))
        self._find_uses()

    def _find_uses(self) -> None:
        places = self._places()
        all_brackets = {id(brackets): brackets for brackets, _ in places}.values()
        self._openings = {brackets.end: brackets.start for brackets in all_brackets if brackets.outer}
        for at, (brackets, clause) in enumerate(places):
            if self._at(at).is_name and self._at(at + 1).syntax not in ("(", "."):
                self.uses[self._at(at).value] |= self._use(at, brackets, clause)
        for brackets in all_brackets:
            self.takes_date_for_number |= self._is_date_as_number(brackets)
            for result in brackets.results:
                self._note_result(result)
        for at, (brackets, clause) in enumerate(places):
            self._note_position(at, brackets, clause)
        for alias, name in reversed(self.aliases.items()):
            self.uses[name] |= self.uses[alias]
            self.bounds[name] |= self.bounds[alias]

    def _is_date_as_number(self, call: _Brackets) -> bool:
        if call.function not in ("date", "time", "datetime", "strftime"):
            return False
        use = self._beside(call.start - 1, call.end, "")
        # Arithmetic converts a year or a count of seconds rightly.
        return Use.NUMBER in use and not (call.function == "strftime" and Use.CALCULATION in use)

    def reads(self, column: str) -> bool:
        return self._reads_all or column.lower() in self.names

    def _at(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else EDGE

    def _places(self) -> list[tuple[_Brackets, str]]:
        """The brackets and the clause in which each token stands."""
        places, inner = [], _Brackets("", -1)
        for at, token in enumerate(self._tokens):
            if token.syntax == ")" and inner.outer:
                inner.end, inner = at, inner.outer
            if token.syntax in CLAUSES:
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
        name = self._at(at).value
        use = self._beside(first, at, name)
        while (
            not use & (Use.TEXT | Use.COMPARISON | Use.NULL)
            and brackets.outer
            and brackets.function in _PASSING
        ):
            around = self._beside(brackets.start - 1, brackets.end, name)
            is_measured = Use.NUMBER in around or Use.TEXT | Use.ORDER in around
            use |= around | (Use.CALCULATION if is_measured else Use.NONE)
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

    def _beside(self, first: int, last: int, name: str) -> Use:
        """What the operators on both sides do with the tokens from `first` to `last`, which hold `name`."""
        after = last + 1 + (self._at(last + 1).syntax == "not")
        operand = after + 1 + (self._at(after + 1).syntax == "(")
        operand += self._at(operand).syntax == "-"
        sides = [(after, operand), (first - 1, first - 2)]
        if self._at(after).syntax == "between" and self._at(operand + 1).syntax == "and":
            sides.append((after, operand + 2))
        use = Use.NONE
        for operator, other in sides:
            use |= _operation(self._at(operator).syntax, self._operand(other))
            if self._at(operator).syntax in _ORDERING:
                self.bounds[name].add(self._at(other))
        return use

    def _operand(self, at: int) -> Token:
        """A call, such as `date()`, is one operand from either end."""
        opening = self._openings.get(at, at + 1)
        if self._at(opening).syntax != "(":
            return self._at(at)
        is_seconds = self._at(opening + 1).text == "'%s'"
        return Token("word", "", "%s" if is_seconds else f"{self._at(opening - 1).syntax}()")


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
    return use | (Use.NUMBER if operand.kind == "number" else _AGAINST_TIME.get(operand.syntax, Use.NONE))


def _column_of(expression: list[Token]) -> str:
    """The name of the column, if the expression is no more than that."""
    is_column = len(expression) == 1 or (len(expression) == 3 and expression[1].syntax == ".")
    return expression[-1].value if is_column and expression[-1].is_name else ""
