"""Writing values, with each large one that repeats defined once and then named."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from ..._text.values import Json, dump
from ..records.table import unique_name
from .notation import ABSENT, WORD

_WORTH_A_NAME = 60
_TEXT_WORTH_A_NAME = 84
_LONG_TEXT = 300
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
        self._long_texts: list[str] = []
        self._count(piece.value for piece in pieces if isinstance(piece, Value))
        self._lines = Counter(
            line for text in self._long_texts for line in set(text.splitlines(keepends=True))
        )
        self._passages = Counter(run for text in self._long_texts for run in self._runs(text))

    def text(self) -> str:
        return "".join(piece if isinstance(piece, str) else self._place(piece) for piece in self._pieces)

    def _count(self, values: Iterable[Json]) -> None:
        for value in values:
            kind = type(value)
            if kind in (dict, list, str) and len(text := _literal(value)) >= _WORTH_A_NAME:
                self._uses[text] += 1
                if self._uses[text] == 1 and kind is not str:
                    self._count(value.values() if kind is dict else value)
                elif self._uses[text] == 1 and len(value) >= _LONG_TEXT:
                    self._long_texts.append(value)

    def _runs(self, text: str) -> list[str]:
        """A text cut into runs of lines that other long texts have too, and runs that they do not."""
        lines = text.splitlines(keepends=True)
        return ["".join(run) for _, run in groupby(lines, key=lambda line: self._lines[line] > 2)]

    def _place(self, piece: Value) -> str:
        value, name, place = piece
        if value is ABSENT:
            return "undefined"
        if isinstance(value, Code):
            return value.text
        text = self._write(value, name)
        if place == "template":
            return re.sub(r"\$\{(?!@)", r"\\u0024{", text)
        if place == "json" or text[0] != '"' or _NEEDS_QUOTES.search(value) or "${@" in text:
            return text
        return text if place == "cell" and WORD.fullmatch(value) else value

    def _write(self, value: Json, name: str) -> str:
        text = _literal(value)
        if len(text) < (_TEXT_WORTH_A_NAME if type(value) is str else _WORTH_A_NAME):
            return text
        if self._uses[text] < 2:
            return self._spell(value, name)
        return self._names.get(text) or self._define(text, name, self._spell(value, name))

    def _define(self, text: str, name: str, spelled: str) -> str:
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
        if type(value) is not str or len(value) < _LONG_TEXT:
            return _literal(value)
        parts = []
        for run in self._runs(value):
            text = _literal(run)
            shared = self._passages[run] > 1 and len(run) >= 2 * _WORTH_A_NAME
            parts.append(
                f"${{{self._names.get(text) or self._define(text, 'text', text)}}}" if shared else text[1:-1]
            )
        return f'"{"".join(parts)}"'


def _literal(value: Json) -> str:
    return dump(value).replace("${@", "\\u0024{@")
