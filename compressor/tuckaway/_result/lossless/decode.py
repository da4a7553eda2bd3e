"""From a lossless view back to JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..._runtime.cached import cached_property
from ..._text.values import STRING, Json, as_text, dump
from ..tidy.paths import with_root
from .notation import (
    ABSENT,
    BRANCH,
    DEFAULTS,
    HEADER_EVERY,
    INDENT,
    KEY,
    KEY_ORDER,
    LOOKUP_KEY,
    NAME,
    OPENING,
    PARENT,
    STREAM,
    WORD,
)
from .strings import stringify

_TOKEN = re.compile(
    rf"(?P<string>{STRING})|(?P<word>{WORD.pattern})|<table (?P<table>{NAME})>|(?P<branch>{BRANCH})"
    rf"|@(?P<name>{NAME})(?::(?P<key>{LOOKUP_KEY}))?"
    rf"|\$\{{(?P<column>{NAME}|\(key\))(?:\}}|(?P<default> \?\? ))"
    r"|(?P<open>[\[{]|JSON\.stringify\()"
)
_HEADING = re.compile(rf"table ({NAME})(?: in {NAME})?: (\d+) rows, each (.*)")
_PLACEHOLDER = re.compile(rf"\$\{{(@?{NAME}|{re.escape(KEY)})\}}")
_PASSAGE = re.compile(rf"\$\{{(@{NAME})\}}")
_TOP = -1
_NAME = re.compile(NAME)
_WORDS = {"true": True, "false": False, "null": None, "undefined": ABSENT}

Row = dict[str, "Expression"]
Expression = Callable[["_Place"], Json]


def json_of(view: str) -> str:
    """The minified JSON that tables under their notice stand for. JSON Lines come back one to a line."""
    opening, *lines = with_root(view.replace("\r\n", "\n").split("\n"))
    value = decode("\n".join(lines))
    return "\n".join(map(dump, value)) if opening.startswith(OPENING + STREAM) else dump(value)


def decode(body: str) -> Json:
    return _Decoder(body).root(_Place())


@dataclass
class _Place:
    """The row, if any, in which an expression is read."""

    row: Row = field(default_factory=dict)
    label: Expression | None = None
    below: Json = ABSENT
    """What the rows that are indented below it stand for."""

    def cell(self, column: str) -> Json:
        return self.row[column](self)


@dataclass
class _Table:
    template: Expression
    header: list[str] = field(default_factory=list)
    rows: list[Row | str] = field(default_factory=list)
    below: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The rows that are indented below each row. Those that are not indented are below _TOP."""

    def record(self, index: int) -> Json:
        row = self.rows[index]
        if isinstance(row, str):
            return row
        below = self._gathered(self.below[index]) if index in self.below else ABSENT
        place = _Place(row, row[self.header[self.header[0] == PARENT]], below)
        record = self.template(place)
        return {key: record[key] for key in place.cell(KEY_ORDER)} if KEY_ORDER in row else record

    @cached_property
    def by_first_cell(self) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for index in self.below[_TOP]:
            groups[self._text_in(index, self.header[0])].append(index)
        return dict(groups)

    def value(self, place: _Place) -> Json:
        if self.header[0] == PARENT and place.label:
            return self._gathered(self.by_first_cell.get(as_text(place.label(place)), []))
        return self._gathered(self.below[_TOP])

    def _gathered(self, indexes: list[int]) -> Json:
        if KEY in self.header:
            return {self._text_in(index, KEY): self.record(index) for index in indexes}
        return [self.record(index) for index in indexes]

    def _text_in(self, index: int, column: str) -> str:
        row = self.rows[index]
        return row if isinstance(row, str) else as_text(_Place(row).cell(column))


class _Decoder:
    def __init__(self, body: str) -> None:
        self._tables: dict[str, _Table] = {}
        self._definitions: dict[str, Expression] = {}
        lines = iter(body.split("\n"))
        self.root = self._whole(next(lines))
        for line in lines:
            if heading := _HEADING.fullmatch(line):
                self._tables[heading[1]] = self._table(int(heading[2]), heading[3], lines)
            elif line:
                name, expression = line.split(" = ", 1)
                self._definitions[name[1:]] = self._whole(expression)

    def _table(self, size: int, template: str, lines: Iterator[str]) -> _Table:
        table, defaults = _Table(self._whole(template, outer="")), Row()
        above = [_TOP]
        for index in range(size):
            if index % HEADER_EVERY == 0:
                if (header := next(lines)).startswith(DEFAULTS):
                    defaults, header = self._row(header[len(DEFAULTS) :], [], outer=""), next(lines)
                table.header = header.split("|")
            indented = next(lines)
            line = indented.lstrip(" ")
            above[(len(indented) - len(line)) // len(INDENT) + 1 :] = [index]
            table.below[above[-2]].append(index)
            is_text = len(table.header) > 1 and line.endswith('"') and re.fullmatch(STRING, line)
            table.rows.append(json.loads(line) if is_text else defaults | self._row(line, table.header))
        return table

    def _row(self, line: str, header: list[str], outer: str | None = None) -> Row:
        row, at = {}, 0
        for column in header:
            row[column], at = self._cell(line, at, outer)
        while at <= len(line):
            equals = line.index("=", at)
            column = line[at:equals]
            row[column], at = self._cell(line, equals + 1, outer)
        return row

    def _cell(self, line: str, at: int, outer: str | None) -> tuple[Expression, int]:
        """A cell, and where the next one starts."""
        if at > len(line):
            raise ValueError("a row is cut short")
        if line.startswith(('"', "{", "[", "@", "<"), at):
            expression, end = self._read(line, at, outer)
            return expression, end + 1
        end = bar if (bar := line.find("|", at)) >= 0 else len(line)
        text = line[at:end]
        return _Bare(text), end + 1

    def _whole(self, text: str, outer: str | None = None) -> Expression:
        expression, end = self._read(text, 0, outer)
        _expect(text + "\n", end, "\n")
        return expression

    def _read(self, text: str, at: int, outer: str | None) -> tuple[Expression, int]:
        """`outer` is None outside a template. In one, it is the key that the value stands under, if any."""
        token = _TOKEN.match(text, at)
        if not token:
            raise ValueError(f"unexpected {text[at : at + 20]!r}")
        at = token.end()
        if token["string"]:
            return self._string(token["string"], outer), at
        if token["default"]:
            default, at = self._read(text, at, outer)
            return lambda place: place.row.get(token["column"], default)(place), _expect(text, at, "}")
        if not token["open"]:
            return self._named(token), at
        if token["open"] in "[{":
            return self._container(text, at, outer, token["open"] == "{")
        inner, at = self._read(text, at, outer)
        end = text.index('")', _expect(text, at, ', "'))
        return lambda place: stringify(inner(place), text[at + 3 : end]), end + 2

    def _named(self, token: re.Match[str]) -> Expression:
        if token["table"]:
            return lambda place: self._tables[token["table"]].value(place)
        if token["key"]:
            return lambda _: self._look_up(token["name"], token["key"])
        if token["name"]:
            return lambda place: self._definitions[token["name"]](place)
        if token["branch"]:
            return lambda place: place.below
        return _column(token["column"]) if token["column"] else _Bare(token["word"])

    def _container(self, text: str, at: int, outer: str | None, is_object: bool) -> tuple[Expression, int]:
        keys: list[str] = []
        members: list[Expression] = []
        while text[at] != "]}"[is_object]:
            at = _expect(text, at, "," * bool(members))
            if is_object and (name := _NAME.match(text, at)):
                keys.append(name[0])
                members.append(_column(f"{outer}.{name[0]}" if outer else name[0]))
                at = name.end()
                continue
            if is_object:
                key, at = json.JSONDecoder().raw_decode(text, at)
                keys.append(key)
                at = _expect(text, at, ":")
            inner = keys[-1].rpartition(".")[2] if is_object and outer is not None else outer
            member, at = self._read(text, at, inner)
            members.append(member)
        if not is_object:
            return lambda place: [member(place) for member in members], at + 1
        pairs = list(zip(keys, members, strict=True))
        return lambda place: {
            key: value for key, member in pairs if (value := member(place)) is not ABSENT
        }, at + 1

    def _string(self, token: str, outer: str | None) -> Expression:
        parts = (_PASSAGE if outer is None else _PLACEHOLDER).split(token[1:-1])
        literals, names = [json.loads(f'"{part}"') for part in parts[::2]], parts[1::2]

        def fill(place: _Place) -> Json:
            cells = [self._definitions[name[1:]] if name[0] == "@" else place.row[name] for name in names]
            texts = [(cell.text or ABSENT) if isinstance(cell, _Bare) else cell(place) for cell in cells]
            if ABSENT in texts:
                return ABSENT
            return "".join(
                literal + as_text(text) for literal, text in zip(literals, [*texts, ""], strict=True)
            )

        return fill

    def _look_up(self, name: str, key: str) -> Json:
        table = self._tables[name]
        return table.record(table.by_first_cell[key][0])


@dataclass
class _Bare:
    """A cell without quotes: a number or a keyword if it spells one, absent if empty, and otherwise text."""

    text: str

    def __call__(self, _: _Place) -> Json:
        if WORD.fullmatch(self.text):
            return _WORDS.get(self.text, self.text.encode())
        return self.text or ABSENT


def _column(name: str) -> Expression:
    return lambda place: place.cell(name)


def _expect(text: str, at: int, expected: str) -> int:
    if not text.startswith(expected, at):
        raise ValueError(f"expected {expected!r} before {text[at : at + 20]!r}")
    return at + len(expected)
