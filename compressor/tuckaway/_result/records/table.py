"""A table, held by column. Its names are the same in a view and in SQL."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import Any

from ..._runtime.cached import cached_property
from ..._text.signals import TIMESTAMP
from ..._text.values import Json, as_text
from .column_type import TEXT, ColumnType, Kind, column_type
from .column_type import Cell as Cell

WITHIN = "_in"
LINE = "_line"

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_GLANCE, _LABEL_SAMPLE = 12, 500
_LEAST_SCORE = 0.25
_NAMING = {
    "key": 5,
    "name": 5,
    "login": 5,
    "number": 4.5,
    "address": 4,
    "path": 4,
    "id": 3.5,
    "sha": 3.5,
    "pid": 3.5,
    "title": 3,
}


@dataclass(eq=False)
class Table:
    name: str
    size: int
    columns: dict[str, Sequence[Cell]] = field(default_factory=dict)
    path: str = ""
    """Where the rows stand in nested data, such as `items[].tags[]`."""
    records: Sequence[Json] = ()
    """The rows as they stood there."""
    parent: "Table | None" = None
    parents: Sequence[int] = ()
    """For each row, the row of `parent` that holds it."""
    branches: Sequence[int | None] = ()
    """In a tree: for each row, the row of this table that holds it."""

    @classmethod
    def from_text(
        cls, name: str, header: Iterable[str], rows: Sequence[Sequence[str]], lines: Sequence[int] = ()
    ) -> "Table":
        """A table from rows of text. `lines` are their line numbers."""
        columns = list(zip(*rows, strict=True))
        return cls.from_columns(name, header, columns, [line - 1 for line in lines])

    @classmethod
    def from_columns(
        cls, name: str, header: Iterable[str], columns: list[Any], indexes: Sequence[int]
    ) -> "Table":
        """A table from columns of text. `indexes` are those of the rows' lines."""
        table = cls(name, len(columns[0]) if columns else 0)
        if indexes:
            table.columns[LINE] = _LineNumbers(indexes)
        for heading, cells in zip(header, columns, strict=False):
            if heading or any(cells):
                table.add(heading, cells)
        return table

    def add(self, name: str, cells: Sequence[Cell]) -> None:
        self.columns[unique_name(name.replace("\n", " ") or "column", self._taken)] = cells

    def type_of(self, name: str) -> ColumnType:
        """A column's type, which is worked out when it is first asked for."""
        if name not in self._types:
            cells = self.columns[name]
            is_version = "version" in name_words(name) and any(type(c) is str and "." in c for c in cells)
            self._types[name] = TEXT if is_version else column_type(cells)
        return self._types[name]

    @property
    def is_single(self) -> bool:
        """Whether this is one object at a fixed place, and so no list at all."""
        return self.size == 1 and (self.parent is None or self.parent.is_single)

    @cached_property
    def label(self) -> str | None:
        """The column that best tells a reader which row is meant."""
        best, best_score = None, _LEAST_SCORE
        for position, name in enumerate(self.columns):
            naming = self._naming(name)
            most = (2 + naming) / (1 + 0.2 * name.count(".") + 0.002 * position)
            if (
                most > best_score
                and name != LINE
                and (score := most * self._telling(name, naming)) > best_score
            ):
                best, best_score = name, score
        return best or next((name for name in self.columns if self._is_serial(name)), None)

    def _naming(self, name: str) -> float:
        """How much a column's name promises a label. In `users`, `user_id` promises more than `group_id`."""
        words, own = name_words(name.rpartition(".")[2]) or ("",), name_words(self.name)[-1:] or ("",)
        return _NAMING.get(words[-1], 0) / (2 if len(words) > 1 and not own[0].startswith(words[-2]) else 1)

    def _telling(self, name: str, naming: float) -> float:
        """From 0 to 1: how well a column's cells tell its rows apart, and how easily they are read."""
        cells = self.columns[name]
        first = next(filter(None, cells), None)
        if type(first) not in (str, bytes) or (not naming and (type(first) is bytes or _are_numbers(cells))):
            return 0
        text, head = as_text(first), cells[:_LABEL_SAMPLE]
        is_unwieldy = "\n" in text or len(text) > 150 or (not naming and TIMESTAMP.match(text))
        # A child need only differ from its siblings, since its parent is named too.
        rows = {row for row in zip(self.parents or repeat(0), head, strict=False) if row[1]}
        return float((len(rows) / len(head)) ** 1.5 / (7 if "://" in text else 12 if is_unwieldy else 1))

    def _is_serial(self, name: str) -> bool:
        """Whether a column holds whole numbers that only rise or only fall, as revisions do."""
        head = self.columns[name][:_LABEL_SAMPLE]
        values = column_type(head).values if _are_numbers(head) else {}
        numbers = [values[cell] for cell in head if type(values.get(cell)) is int]
        is_whole = name != LINE and len(set(numbers)) == len(head) > 2
        return is_whole and sorted(numbers) in (numbers, numbers[::-1])

    @cached_property
    def within(self) -> list[str] | None:
        """For each row, the labels of the records that hold it, outermost first."""
        outer = self.parent.titles if self.parent and not self.parent.is_single else None
        if outer is None and not self.branches:
            return None
        within = [outer[row] for row in self.parents] if outer else [""] * self.size
        for row, branch in enumerate(self.branches):
            if branch is not None:
                within[row] = _chain(within[branch], self._own_label(branch))
        return within

    @cached_property
    def titles(self) -> list[str]:
        return list(map(self.title, range(self.size)))

    def title(self, row: int) -> str:
        """A row's label, after those of the records that hold it."""
        return _chain(self.within[row] if self.within else "", self._own_label(row))

    def _own_label(self, row: int) -> str:
        cell = self.columns[self.label][row] if self.label else None
        if cell is not None:
            return as_text(cell)[:200]
        return f"line {as_text(self.columns[LINE][row])}" if LINE in self.columns else f"_row {row}"

    @cached_property
    def _types(self) -> dict[str, ColumnType]:
        return {}

    @cached_property
    def _taken(self) -> dict[str, int]:
        return dict.fromkeys(("_row", "_parent", WITHIN, LINE), 1)


@dataclass
class _LineNumbers(Sequence[bytes]):
    """The column of line numbers, spelled only when read, since few of them ever are."""

    indexes: Sequence[int]

    def __len__(self) -> int:
        return len(self.indexes)

    def __getitem__(self, at: Any) -> Any:
        return (
            list(_LineNumbers(self.indexes[at])) if isinstance(at, slice) else b"%d" % (self.indexes[at] + 1)
        )

    def __iter__(self) -> Iterator[bytes]:
        return (b"%d" % (index + 1) for index in self.indexes)


def _are_numbers(cells: Sequence[Cell]) -> bool:
    """A guess from the first few, which will do for choosing a label."""
    return column_type(cells[:_GLANCE]).kind is Kind.NUMBER


def _chain(outer: str, inner: str) -> str:
    """An address such as `a.b.c` already names its parent `a.b`."""
    parent = outer.rpartition(" > ")[2]
    return inner if not outer or (len(parent) > 8 and inner.startswith(parent)) else f"{outer} > {inner}"


def unique_name(name: str, taken: dict[str, int]) -> str:
    """`name`, numbered if it is taken, and from now on taken. SQL ignores case, so this does too."""
    unique = name
    while unique.lower() in taken:
        taken[name.lower()] += 1
        unique = f"{name}_{taken[name.lower()]}"
    taken[unique.lower()] = 1
    return unique


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of `camelCase`, `snake_case` or `dotted.names`."""
    return tuple(word.lower() for word in _WORDS.findall(name))
