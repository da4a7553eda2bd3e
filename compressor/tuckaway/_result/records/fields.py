"""The fields that stand outside any table of several rows: an envelope's totals, or one big object."""

from collections import defaultdict
from collections.abc import Iterator

from ..._text.wording import counted
from ..ranking.pack import Candidate, Line, Packer, Step
from ..ranking.spread import BLANKS
from ..spec import ViewSpec
from .cells import cell_text
from .columns import Column, Role, meaning_of
from .table import Cell, Table, name_words

_FIELDS = 2
"""Where the fields stand on the packer."""
_MOST_FIELDS = 3_000
_WIDTH, _MESSAGE_WIDTH = 160, 1_000
_PER_NESTING = 0.08
_FEW_FIELDS = 12
_MAIN, _LEADING, _LATER = 0.65, 1.0, 0.4
"""Positions: where fields are most of the data, and else of the first few and the rest."""


class Fields:
    def __init__(self, tables: list[Table]) -> None:
        self.all = [
            (f"{table.path.replace('[]', '[0]')}.{name}".strip("."), cells[0])
            for table in tables
            for name, cells in table.columns.items()
        ]

    def candidates(self, spec: ViewSpec, *, are_main: bool) -> Iterator[Candidate]:
        """First what the query names, then trouble, then shallow fields. Zeros and links come last."""
        groups: dict[str, int] = {}
        for order, (path, cell) in enumerate(self.all[:_MOST_FIELDS]):
            group = groups.setdefault(path.rpartition(".")[0], order)
            column = Column(path, [cell]) if meaning_of(path).is_state or type(cell) is str else None
            position = _MAIN if are_main else _LEADING if order < _FEW_FIELDS else _LATER
            position /= 1 + _PER_NESTING * path.count(".")
            if cell in BLANKS or cell == b"0" or (column and column.role is Role.LINK):
                position /= 2
            words = set(name_words(path)) if spec.search else set()
            named = sum(spec.search.names([word]) for word in words)
            yield Candidate(
                _steps(path, cell, group, order),
                severity=max(column.alarms.values(), default=0) if column else 0,
                position=position,
                query=min(named / 4, 1) if named > (1 if len(words) > 2 else 0) else 0,
            )

    def finish(self, packer: Packer) -> None:
        """Put the fields of each object on one line, and count the rest."""
        groups: defaultdict[float, list[str]] = defaultdict(list)
        for place in sorted(place for place in packer.lines if place[0] == _FIELDS):
            groups[place[1]].append(packer.lines.pop(place).text)
        for group, (name, *fields) in groups.items():
            packer.put((_FIELDS, group), f"{name} {', '.join(fields)}")
        if left_out := len(self.all) - sum(len(texts) - 1 for texts in groups.values()):
            packer.put((_FIELDS, len(self.all)), f"{counted(left_out, 'more field')} not shown.")


def _steps(path: str, cell: Cell, group: int, order: int) -> Iterator[Step]:
    outer, _, name = path.rpartition(".")
    heading = Line((_FIELDS, group), f"{cell_text(outer, _WIDTH) if outer else 'Fields'}:")
    for width in (_WIDTH, _MESSAGE_WIDTH) if meaning_of(path).is_message else (_WIDTH,):
        value = "null" if cell is None else cell_text(cell, width)
        yield [heading, Line((_FIELDS, group, order), f"{cell_text(name, 100)}={value}")]
