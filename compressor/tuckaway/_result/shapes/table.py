"""A table, held by column. Its names are the same in a view and in SQL."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import TypeAlias

from ..._model.cached import cached_property
from ..._text.signals import TIMESTAMP
from ..._text.values import NUMBER, Json, as_text

Cell: TypeAlias = str | bytes | bool | None
"""`bytes` is a number as it was spelled; None is null or absent."""

WITHIN = "_in"
LINE = "_line"
NO_NUMBER = frozenset(["n/a", "na", "#n/a", "nan", "null", "none", "-"])
"""What tables write where a number is missing."""

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NUMBER = re.compile(NUMBER)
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
        """A table from rows of text. A column that holds numbers, with few exceptions, is numeric."""
        table = cls(name, len(rows))
        if lines:
            table.columns[LINE] = [b"%d" % line for line in lines]
        for heading, cells in zip(header, zip(*rows, strict=True), strict=False):
            if heading or any(cells):
                table.add(heading, _numbers_in(cells))
        return table

    def add(self, name: str, cells: Sequence[Cell]) -> None:
        self.columns[unique_name(name.replace("\n", " ") or "column", self._taken)] = cells

    @property
    def is_single(self) -> bool:
        """Whether this is one object at a fixed place, and so no list at all."""
        return self.size == 1 and (self.parent is None or self.parent.is_single)

    @cached_property
    def label(self) -> str | None:
        """The column that best tells a reader which row is meant."""
        own = name_words(self.name)[-1:] or ("",)
        best, best_score = None, 0.25
        for position, (name, cells) in enumerate(self.columns.items()):
            first, words = next(filter(None, cells), None), name_words(name.rpartition(".")[2]) or ("",)
            naming = _NAMING.get(words[-1], 0)
            if name == LINE or not (type(first) is str or (naming and type(first) is bytes)):
                continue
            if len(words) > 1 and not own[0].startswith(words[-2]):
                naming /= 2
            score = (2 + naming) / (1 + 0.2 * name.count(".") + 0.002 * position)
            if score <= best_score:
                continue
            text, head = as_text(first), cells[:500]
            if "://" in text:
                score /= 7
            elif "\n" in text or len(text) > 150 or (not naming and TIMESTAMP.match(text)):
                score /= 12
            # A child need only differ from its siblings, since its parent is named too.
            rows = zip(self.parents or repeat(0), head, strict=False)
            score *= (len({row for row in rows if row[1]}) / len(head)) ** 1.5
            if score > best_score:
                best, best_score = name, score
        return best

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
    def _taken(self) -> dict[str, int]:
        return dict.fromkeys(("_row", "_parent", WITHIN, LINE), 1)


def _numbers_in(cells: Sequence[str]) -> Sequence[Cell]:
    if sum(map(bool, map(_NUMBER.fullmatch, cells[:20]))) < sum(map(bool, cells[:20])) / 2:
        return cells
    converted = [cell.encode() if _NUMBER.fullmatch(cell) else cell or None for cell in cells]
    others = [cell for cell in converted if type(cell) is str and cell.lower() not in NO_NUMBER]
    # Beside `007`, `123` is a code and not a number.
    numeric = len(others) <= len(cells) / 20 and not any(cell[:1].isdigit() for cell in others)
    return converted if numeric else cells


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
