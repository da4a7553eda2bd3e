"""Which rows of a table a summary shows, and with which columns."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log2

from ..._model.cached import cached_property
from ..._text.query import Query
from ..._text.values import as_text
from ..shapes.table import LINE, WITHIN, Cell, Table, name_words
from .cells import cell_text
from .columns import BLANKS, Column, Role
from .sheet import clip

_CELL_WIDTH = 64
_MOST_COLUMNS = 10


class Profile:
    """A table's columns, the most telling first."""

    def __init__(self, table: Table, search: Query, *, skimmed: bool = False) -> None:
        self.table = table
        names = [] if skimmed else [name for name in table.columns if name != LINE]
        columns = [Column(name, table.columns[name], is_label=name == table.label) for name in names]
        if not skimmed and table.within:
            columns.append(Column(WITHIN, table.within))
        for column in columns:
            if search and search.names(name_words(column.name)[-2:]):
                column.weight = 2 * column.weight + 0.5 * (column.role is not Role.LINK)
        self.columns = sorted(
            (column for column in columns if column.counts), key=lambda column: -column.weight
        )
        self.constants = [column for column in self.columns if column.role is Role.CONSTANT]
        self.varied = list(
            _without_echoes([c for c in self.columns if c.role not in (Role.CONSTANT, Role.LINK)][:60])
        )
        telling = sum(column.weight for column in self.varied[:12])
        nested = table.parent and not table.parent.is_single
        self.mass = (1 + log2(table.size)) * telling * (0.6 * 0.9 ** table.path.count("[]") if nested else 1)
        """How much the table has to say."""

    @cached_property
    def trouble(self) -> dict[int, float]:
        """The rows that look wrong, scored by the strength and the rarity of their signs."""
        scores: defaultdict[int, float] = defaultdict(float)
        for column in self.varied:
            if alarms := column.alarms:
                share = sum(map(column.counts.__getitem__, alarms)) / self.table.size
                for row, cell in enumerate(column.cells):
                    if cell in alarms:
                        rarity = 1 - (share + column.counts[cell] / self.table.size) / 2
                        scores[row] += alarms[cell] * rarity
        return {row: score for row, score in scores.items() if score >= 0.3}

    def failing(self, most: int) -> list[int]:
        """The worst rows. Each different trouble has its turn before any is shown twice."""
        alarming = [column for column in self.varied if column.alarms and not column.is_message]
        turns: defaultdict[tuple[Cell, ...], int] = defaultdict(int)
        ranked: list[tuple[float, int, int]] = []
        for row in sorted(self.trouble, key=lambda row: (-round(self.trouble[row], 1), row))[:5_000]:
            kind = tuple(
                column.cells[row]
                for column in alarming
                if column.cells[row] in column.alarms and column.role is not Role.NUMBER
            )
            turns[kind] += 1
            ranked.append((turns[kind] / self.trouble[row], len(ranked), row))
        return [row for *_, row in sorted(ranked)[:most]]

    def unusual(self) -> Iterator[int]:
        """The rows with a rare or an extreme value."""
        size = self.table.size
        for column in self.varied[:14]:
            if column.role is Role.NUMBER and column.sizes:
                ordered = sorted(column.sizes, key=column.sizes.__getitem__)
                extremes = [ordered[-1], ordered[0], *ordered[-2:-4:-1] * (size > 50)]
                cells = [cell for cell in extremes if column.counts[cell] <= 3]
            else:
                repeating = column.role is Role.CATEGORY or len(column.counts) <= size / 10
                counts = column.kinds or (column.counts.most_common() if repeating else [])
                rare = size / 10 if column.role is Role.CATEGORY else column.filled / (5 * len(counts) + 1)
                cells = [cell for cell, count in reversed(counts) if count <= rare][:5]
            yield from map(column.cells.index, cells)

    def layout(self, characters: float) -> list[Column]:
        """The label, and then the most telling columns that fit a row of about this length."""
        naming = (WITHIN, self.table.label)
        chosen = [c for c in self.columns if c.name in naming and c.role is not Role.CONSTANT]
        used = sum(column.width + 2 for column in chosen)
        most, least_worth = (16, 0.05) if self.table.size < 5 else (_MOST_COLUMNS, 0.2)
        for worth, column in sorted(((self._worth(c), c) for c in self.varied), key=lambda pair: -pair[0]):
            if worth < least_worth or len(chosen) == most:
                break
            if (
                column not in chosen
                and used + column.width + 2 <= characters
                and not _is_implied(column, chosen)
            ):
                chosen.append(column)
                used += column.width + 2
        order = {name: place for place, name in enumerate(self.table.columns)}
        order |= {self.table.label or WITHIN: -1, WITHIN: -2}
        return sorted(chosen, key=lambda column: order[column.name])

    def header(self, layout: Sequence[Column]) -> str:
        return "|".join([self._position_name, *(cell_text(column.name, 100) for column in layout)])

    def row(self, row: int, layout: Sequence[Column], *, explained: bool = False) -> str:
        """A row's cells, then any unusual state that they do not show. An explained row adds its messages."""
        position = self.table.columns[LINE][row] if LINE in self.table.columns else b"%d" % row
        text = "|".join([cell_text(position), *(_short(column.cells[row]) for column in layout)])
        signs = (
            f"|{cell_text(column.name, 100)}={cell_text(cell, 180)}"
            for column in (self.varied if explained else self._states)
            if column not in layout and (cell := column.cells[row]) not in BLANKS
            if self._is_unusual(column, cell) or (explained and (column.is_message or cell in column.alarms))
        )
        return text + "".join(islice(signs, 4))

    @cached_property
    def _states(self) -> list[Column]:
        return [column for column in self.varied[:6] if column.is_state and column.role is Role.CATEGORY]

    def _is_unusual(self, column: Column, cell: Cell) -> bool:
        return column in self._states and column.counts[cell] <= self.table.size / 10

    @property
    def _position_name(self) -> str:
        return LINE if LINE in self.table.columns else "_row"

    def _worth(self, column: Column) -> float:
        """A column that is mostly one value, or mostly empty, is better told by its counts."""
        commonest = max(column.blank, max(column.counts.values())) / self.table.size
        return (
            column.weight
            * min(1.0, 0.15 + 1.2 * (1 - commonest))
            / (1 + column.width / (200 if column.is_message else 40))
        )


def _short(cell: Cell) -> str:
    if type(cell) is str and "\n" in cell.strip():
        return cell_text(
            clip(cell.strip().partition("\n")[0].rstrip(), 2 * _CELL_WIDTH).removesuffix("…") + "…"
        )
    return "" if cell == "" else cell_text(cell, _CELL_WIDTH)


def _is_implied(column: Column, chosen: list[Column]) -> bool:
    """Whether a chosen column sorts the rows into the same groups, or holds this one's text."""
    repeats = 2 < len(column.counts) < column.filled / 2
    texts = [(row, cell) for row, cell in enumerate(column.cells[:8]) if type(cell) is str and len(cell) > 5]
    return any(
        (repeats and other.grouping == column.grouping)
        or (texts and all(cell in as_text(other.cells[row]) for row, cell in texts))
        for other in chosen
    )


def _without_echoes(columns: list[Column]) -> Iterator[Column]:
    """Leave out a column that only repeats better ones, as an owner's id repeats the owner's name."""
    seen: Counter[object] = Counter()
    for column in columns:
        values = tuple(column.cells)
        likeness: object = None
        allowed = 1 + column.is_name
        if (
            "." in column.name
            and len(column.counts) < len(values)
            and not (column.is_message or column.alarms)
        ):
            # A few rows of another kind may have dozens of fields of their own.
            sparse = column.blank > 2 * column.filled
            likeness, allowed = (bytes(map(bool, values)), 2) if sparse else (column.grouping, allowed)
        if not seen[values] and (likeness is None or seen[likeness] < allowed):
            yield column
            seen[likeness] += 1
        seen[values] += 1
