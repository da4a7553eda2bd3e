"""The fields that stand outside the tables: an envelope's totals and cursor, or one big object."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..._text.values import as_text
from ..._text.wording import counted
from ..ranking import weights
from ..ranking.asked import asked_for
from ..ranking.candidate import Candidate, Line, Step
from ..ranking.pack import Packer
from ..ranking.spread import BLANKS
from ..spec import ViewSpec
from .cells import cell_text
from .column_type import Cell
from .profile import Column, is_prose, meaning_of
from .row_lines import LONG, MOST_GROWING, growing_widths
from .table import Table, name_words

_FIELDS = 2
"""Where the fields stand on the packer."""
_MOST_FIELDS = 3_000
_FEW_FIELDS = 16
_WIDTH = 160
LONGEST_TOKEN = 4_000
_PAGING = re.compile(
    r"\b(?:next|cursor|continuation|marker|bookmark|scroll|has more|page token)\b|\bafter$|continue$"
)


class Field(NamedTuple):
    holder: str
    """The path of the object that it belongs to."""
    name: str
    cell: Cell
    severity: float


def is_cursor(name: str, cell: Cell) -> bool:
    """Whether a field may be needed to ask for the next page."""
    return (
        cell not in BLANKS and bool(_PAGING.search(" ".join(name_words(name)))) and " " not in as_text(cell)
    )


class Fields:
    def __init__(self, tables: list[Table], spec: ViewSpec) -> None:
        """`tables` are too small to be shown as tables."""
        self._spec = spec
        self._count = sum(table.size * len(table.columns) for table in tables)
        self._fields = list(islice(chain.from_iterable(map(_fields_of, tables)), _MOST_FIELDS))
        self._holders = {
            holder: at for at, holder in enumerate(dict.fromkeys(f.holder for f in self._fields))
        }
        self._ranked = sorted(range(len(self._fields)), key=lambda at: _dullness(self._fields[at]))
        self.characters = sum(len(field.name) + len(as_text(field.cell)) for field in self._fields)

    def overview(self) -> Iterator[Candidate]:
        """A cursor, trouble, what was asked for, and then the shallowest."""
        for rank, at in enumerate(self._ranked):
            holder, name, cell, severity = self._fields[at]
            worth = weights.COUNTS if rank < _FEW_FIELDS else weights.DETAIL / 2
            if is_cursor(f"{holder}.{name}", cell):
                worth = weights.OVERVIEW
            widths = (_WIDTH, LONG) if severity else (_WIDTH,)
            yield Candidate(self._steps(at, widths), worth + weights.FAILURE * severity)
        texts = [f"{' '.join(name_words(f'{f.holder} {f.name}'))} {as_text(f.cell)}" for f in self._fields]
        yield from asked_for(self._spec, texts, lambda at: self._steps(at, (_WIDTH, LONG)))

    def content(self, worth: float, *, are_main: bool) -> Iterator[Candidate]:
        """Prose whole, and every other field too if fields are most of the data."""
        wanted = [at for at in self._ranked if are_main or is_prose(as_text(self._fields[at].cell))]
        *growing, whole = growing_widths(self._spec.budget)
        yield from (Candidate(self._steps(at, (_WIDTH,)), worth) for at in wanted)
        long = [at for at in wanted if len(as_text(self._fields[at].cell)) > _WIDTH]
        for width in (whole, *growing):
            yield from (Candidate(self._steps(at, (width,)), worth) for at in long[:MOST_GROWING])

    def finish(self, packer: Packer) -> None:
        """Put the fields of each object on one line, and count the rest."""
        groups: defaultdict[float, list[str]] = defaultdict(list)
        for place in sorted(place for place in packer.lines if place[0] == _FIELDS):
            groups[place[1]].append(packer.lines.pop(place).text)
        for group, (name, *fields) in groups.items():
            packer.put((_FIELDS, group), f"{name} {', '.join(fields)}")
        if left_out := self._count - sum(len(texts) - 1 for texts in groups.values()):
            packer.put((_FIELDS, len(self._holders)), f"{counted(left_out, 'more field')} not shown.")

    def _steps(self, at: int, widths: tuple[int, ...]) -> Iterator[Step]:
        holder, name, cell, _ = self._fields[at]
        place = (_FIELDS, self._holders[holder])
        heading = Line(place, f"{cell_text(holder, _WIDTH) if holder else 'Fields'}:")
        # Part of a token, an id or a link is of no use.
        is_token = len(text := as_text(cell)) <= LONGEST_TOKEN and text.isascii() and " " not in text
        for width in widths:
            value = "null" if cell is None else cell_text(cell, LONGEST_TOKEN if is_token else width)
            yield [heading, Line((*place, at), f"{cell_text(name, 100)}={value}")]


def _fields_of(table: Table) -> Iterator[Field]:
    alarms = {name: Column(table, name).alarms for name in table.columns if _may_alarm(name)}
    for row in range(table.size):
        outer, _, last = table.path.rpartition("[]")
        path = f"{outer.replace('[]', '[0]')}[{row}]{last}" if "[]" in table.path else last
        for name, cells in table.columns.items():
            holder, _, own = f"{path}.{name}".strip(".").rpartition(".")
            yield Field(holder, own, cells[row], alarms.get(name, {}).get(cells[row], 0))


def _may_alarm(name: str) -> bool:
    meaning = meaning_of(name)
    return meaning.is_state or meaning.is_message


def _dullness(field: Field) -> tuple[bool, int]:
    """Empty fields and links come last, and deep fields after shallow ones."""
    is_link = type(field.cell) is str and field.cell.startswith("http")
    return field.cell in BLANKS or is_link, field.holder.count(".") + bool(field.holder)
