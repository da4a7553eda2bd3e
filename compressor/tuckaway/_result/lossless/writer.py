"""Writing values, with each large one that repeats defined once and then named."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ..._text.values import Json, dump
from ..records.table import unique_name
from .notation import ABSENT, WORD

_WORTH_A_NAME = 60
_TEXT_WORTH_A_NAME = 84
_NEEDS_QUOTES = re.compile(r'[|\x00-\x1f\x85\u2028\u2029]|^(?:["\s{\[@<]|JSON\.|$)|\s$')

Place = Literal["json", "template", "cell", "text cell"]


class Value(NamedTuple):
    """A value that is written last, when it is known which values repeat."""

    value: Json
    name: str
    place: Place = "json"


Piece = str | Value


class Code(NamedTuple):
    """Stands in a column for a value that is written elsewhere."""

    text: str


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name)[-60:] or "_"


class Writer:
    def __init__(self, pieces: list[Piece], names: dict[str, int]) -> None:
        self._pieces = pieces
        self._taken = names
        self._uses: Counter[str] = Counter()
        self._names: dict[str, str] = {}
        self.definitions: list[str] = []
        self._count(piece.value for piece in pieces if isinstance(piece, Value))

    def text(self) -> str:
        return "".join(piece if isinstance(piece, str) else self._place(piece) for piece in self._pieces)

    def _count(self, values: Iterable[Json]) -> None:
        for value in values:
            kind = type(value)
            if kind in (dict, list, str) and len(text := _literal(value)) >= _WORTH_A_NAME:
                self._uses[text] += 1
                if self._uses[text] == 1 and kind is not str:
                    self._count(value.values() if kind is dict else value)

    def _place(self, piece: Value) -> str:
        value, name, place = piece
        if value is ABSENT:
            return "undefined"
        if isinstance(value, Code):
            return value.text
        text = self._write(value, name)
        if place == "template":
            return text.replace("${", "\\u0024{")
        if place == "json" or text[0] != '"' or _NEEDS_QUOTES.search(value) or "${@" in text:
            return text
        return text if place == "cell" and WORD.fullmatch(value) else value

    def _write(self, value: Json, name: str) -> str:
        text = _literal(value)
        if len(text) < (_TEXT_WORTH_A_NAME if type(value) is str else _WORTH_A_NAME):
            return text
        if self._uses[text] < 2:
            return self._spell(value, name)
        if text not in self._names:
            spelled = self._spell(value, name)
            self._names[text] = "@" + unique_name(safe_name(name.rpartition(".")[2]), self._taken)
            self.definitions.append(f"{self._names[text]} = {spelled}")
        return self._names[text]

    def _spell(self, value: Json, name: str) -> str:
        if type(value) is dict:
            return (
                "{"
                + ",".join(f"{dump(key)}:{self._write(member, key)}" for key, member in value.items())
                + "}"
            )
        if type(value) is list:
            return "[" + ",".join(self._write(item, name) for item in value) + "]"
        return _literal(value)


def _literal(value: Json) -> str:
    return dump(value).replace("${@", "\\u0024{@")
