"""What a column holds, and how much it would tell a reader."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import islice
from math import isnan

from ..._model.cached import cached_property
from ..._text.signals import quantities, skeleton
from ..._text.values import as_text
from ..shapes.table import Cell
from .meaning import Meaning

BLANKS: tuple[Cell, ...] = (None, "", "[]", "{}")

_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\w{3}/\d{4}|\w{3},? +\w{0,3} ?\d+ [\d:]{4}")
_TOKEN = re.compile(r"(?:\w+://)?(?=[^\s]*\d)(?:[0-9a-f-]{24,}|[\w+/=]{18,}|sha\d+:\w+)$")
_FEW = 12


class Role(Enum):
    CONSTANT = auto()
    LINK = auto()
    OPAQUE = auto()
    TIME = auto()
    NUMBER = auto()
    CATEGORY = auto()
    TEXT = auto()


_WEIGHTS = {
    Role.CONSTANT: 0.3,
    Role.LINK: 0.05,
    Role.OPAQUE: 0.2,
    Role.TIME: 0.8,
    Role.NUMBER: 1.3,
    Role.CATEGORY: 1.2,
    Role.TEXT: 0.9,
}


class Column(Meaning):
    def __init__(self, name: str, cells: Sequence[Cell], *, is_label: bool = False) -> None:
        super().__init__(name)
        self.name, self.cells = name, cells
        self.counts: Counter[Cell] = Counter(cells)
        self.blank = sum(self.counts.pop(blank, 0) for blank in BLANKS)
        self.filled = len(cells) - self.blank
        self.role = self._role() if self.counts else Role.CONSTANT
        if is_label and self.role is Role.LINK:  # where rows have nothing better, the links are the data
            self.role = Role.TEXT
        self.weight = self._weight() if self.counts else 0.0

    @cached_property
    def sizes(self) -> dict[Cell, float] | None:
        """The size of each value, if they are quantities. Among numbers, text such as "n/a" has none."""
        cells: list[Cell] = [cell for cell in self.counts if type(cell) is bytes]
        if len(cells) <= len(self.counts) / 2:
            cells = list(self.counts)
        if type(cells[0]) is bool or as_text(cells[0])[:1] not in "-0123456789$€£":
            return None
        sizes = quantities(list(map(as_text, cells))) or ()
        return {cell: size for cell, size in zip(cells, sizes, strict=False) if not isnan(size)} or None

    @cached_property
    def width(self) -> float:
        """The mean length of a cell, from a sample."""
        sample = self.cells[:: len(self.cells) // 16 + 1]
        return sum(min(len(as_text(cell)), 75) for cell in sample if cell is not None) / len(sample)

    @cached_property
    def grouping(self) -> tuple[int, ...]:
        """Equal for two columns that sort the rows into the same groups."""
        firsts: dict[Cell, int] = {}
        return tuple(map(firsts.setdefault, self.cells, range(len(self.cells))))

    @cached_property
    def kinds(self) -> list[tuple[Cell, int]] | None:
        """For text that follows few patterns, each pattern's first value and count, the commonest first."""
        if self.role is not Role.TEXT:
            return None
        # Other text is tried only if a sample of it follows one pattern, as generated names do.
        sample = islice(self.counts, 0, None, len(self.counts) // 12 + 1)
        generated = self.filled >= 100 and len({skeleton(as_text(cell)) for cell in sample}) <= 2
        if not (self.is_message or self.is_state or generated):
            return None
        firsts: dict[bytes, Cell] = {}
        counts: Counter[Cell] = Counter()
        for cell, count in self.counts.items():
            # `Exited (137)` must not be counted with `Exited (0)`.
            pattern = skeleton(as_text(cell)[:200]) + b"!" * (self.is_state and cell in self.alarms)
            counts[firsts.setdefault(pattern, cell)] += count
        few = 1 < len(counts) <= min(self.filled / 4, 0.7 * len(self.counts))
        return counts.most_common() if few else None

    @cached_property
    def alarms(self) -> dict[Cell, float]:
        """The values that signal trouble, each with a strength up to 1."""
        if self.role in (Role.LINK, Role.OPAQUE, Role.TIME) or not self.counts:
            return {}
        return self.troubling(self.counts, sparse=self.filled < self.blank)

    def _role(self) -> Role:
        first, distinct = next(iter(self.counts)), len(self.counts)
        text = first if type(first) is str else ""
        if text.startswith(("http://", "https://", "git://", "git@")):
            return Role.LINK
        if distinct == 1 and not self.blank:
            return Role.CONSTANT
        if _TIME.match(text):
            return Role.TIME
        if not self.is_message and _is_opaque(text):
            return Role.OPAQUE
        if self.is_id and type(first) is bytes and not self.is_name:
            return Role.OPAQUE
        if not self.is_id and distinct > (_FEW if self.is_state else 4) and self.sizes:
            return Role.NUMBER
        repeats = distinct <= max(self.filled / 2, 2) or (len(text) < 25 and distinct < self.filled)
        return Role.CATEGORY if distinct <= _FEW and repeats else Role.TEXT

    def _weight(self) -> float:
        weight = _WEIGHTS[self.role]
        if self.is_state:
            weight *= 2.6
        elif self.is_message or self.is_name:
            weight *= 1.7 if len(self.words) == 1 else 1.4
        if type(next(iter(self.counts))) is bool and not self.is_state:
            weight *= 0.6
        if self.role is Role.TIME and self.filled * 4 <= self.blank:  # such as a deadline
            weight *= 1.8
        if sum(map(str.isdigit, self.name)) > 3:  # a generated name tells the reader nothing
            weight *= 0.4
        return weight / (1 + 0.3 * self.name.count("."))


def _is_opaque(text: str) -> bool:
    """Hashes and tokens switch between letters, digits and cases all the time. Words do not."""
    if text.startswith(("-----BEGIN", "arn:")):
        return True
    return bool(_TOKEN.match(text[:100])) and 5 * len(re.findall(r"\d+|[A-Z]+", text[:60])) >= len(text[:60])
