"""Which rows of a table are offered: those that stand out or were asked for, and ordinary ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..._runtime.cached import cached_property
from ..._text.query import Query
from ..._text.values import as_text
from ..._text.wording import first_of
from ..ranking import weights
from ..ranking.candidate import Candidate, Line, Place, Step
from ..ranking.pack import Packer
from ..ranking.spread import BLANKS
from ..spec import ViewSpec
from .cells import cell_text
from .column_type import Cell
from .examined import Examined
from .fields import LONGEST_TOKEN, is_cursor
from .picks import Pick, failing_rows, odd_rows
from .profile import Column
from .row_lines import (
    LONG,
    MOST_GROWING,
    SHORT,
    WIDEST_ROW,
    RowLines,
    columns_for,
    fields_text,
    growing_widths,
)
from .table import LINE

_LEADING_PICKS = 12
"""So many of the best rows decide which columns are shown."""
_FEW_FIELDS = 4
_MOST_OFFERED = 1_000
_NARROWEST_ROW = 45
_SMALL_TABLE = 1.2
"""The characters that all rows, clipped, may take together, for each token of the budget."""
_STRIKING = 0.9
"""A row as rare as this is wanted whole."""
_FIELDS, _CURSOR, _AFTER_ROWS = -2, -1, 9
"""Places below a row, and below all rows."""
_NAMES_WIDTHS = (60, 400)


class RowChoice:
    def __init__(
        self, rows: Examined, heading: Line, place: Place, spec: ViewSpec, skipped: list[Column]
    ) -> None:
        """No row is shown without `heading`, or picked for an odd value in a `skipped` column."""
        self._rows, self._table, self._heading, self._place = rows, rows.table, heading, place
        self._spec, self._skipped = spec, skipped
        self._row_room = _SMALL_TABLE * spec.budget / rows.table.size
        self._is_filling = False
        self.children: list[RowChoice] = []
        """Those of the tables within this one's rows."""

    def standing_out(self, weight: float, *, may_list_all: bool) -> Iterator[Candidate]:
        for pick in self._picks:
            # Trouble matters even in a minor table.
            share = weight + pick.severity * (1 - weight) / 2
            yield Candidate(self._picked(pick), pick.worth * share, pick.family)
        yield Candidate([self._clipped_rows([0])], weights.EDGE * weight**2)
        yield self._last_row(weights.EDGE * weight**2)
        if may_list_all and self._row_room >= _NARROWEST_ROW:
            yield Candidate(
                map(self._clipped_rows, [range(self._table.size)]), weights.SMALL_TABLE * weight**2
            )

    def ordinary(self, worth: float, *, are_few: bool) -> Iterator[Candidate]:
        """Rows from the top, where nothing can stand for them: they are few, or each has its own to say."""
        text, rows = self._rows.text, self._in_turn()[:_MOST_OFFERED]
        self._is_filling = bool(self._rows.group or self._rows.prose_characters or are_few)
        if self._is_filling:
            yield from (Candidate(self._whole(*sized), worth) for sized in self._growing(rows, worth))
        elif text and 2 * len(text.counts) > self._table.size:
            yield from (Candidate(map(self._clipped_rows, [[row]]), weights.DETAIL) for row in rows)

    def _in_turn(self) -> Sequence[int]:
        """Files take turns, so that one cannot push the others out. Context comes last."""
        size, turns, ranks = self._table.size, Counter[Cell](), []
        for row, group in enumerate(self.lines.groups if self._rows.group else ()):
            is_context = row in self._rows.context
            ranks.append(size if is_context else turns[group])
            turns[group] += not is_context
        return sorted(range(size), key=ranks.__getitem__) if ranks else range(size)

    def _growing(self, rows: Sequence[int], worth: float) -> Iterator[tuple[int, int]]:
        """Each row whole, if it may fit. Then the first ones at growing widths, to use what room is left."""
        *growing, whole = growing_widths(int(worth * self._spec.budget))
        text = self._rows.text
        yield from ((row, whole) for row in rows if not text or 2 * len(as_text(text.cells[row])) < whole)
        if self._rows.prose_characters:
            yield from ((row, width) for width in growing for row in rows[:MOST_GROWING])

    def asked(self, row: int, query: Query) -> Iterator[Step]:
        """A large record grows by steps, so that it cannot crowd out the other matches."""
        texts = {name: as_text(cell) for name, cell in self._fields(row) if cell not in BLANKS}
        # A long text in the row itself will be shown whole in its turn, so only the caller's query quotes it.
        long = {name for name, text in texts.items() if len(text) > LONG and self._spec.query}
        names = [name for name in texts if name not in self.lines.names or name in long]
        best = query.rank([f"{name.replace('_', ' ')} {texts[name]}" for name in names], _FEW_FIELDS)
        matched = fields_text(((names[at], query.window(texts[names[at]], 3 * SHORT)) for at in best), LONG)
        yield self._clipped_rows([row]) + self.lines.below(row, _FIELDS, matched)
        yield from self._whole(row, LONG)
        yield from self._whole(row, self._spec.budget)

    def rest(self, packer: Packer) -> Iterator[Step]:
        """The names of the rows, or of the files, that were wanted and found no room."""
        table, shown = self._table, self.lines.shown(packer)
        by = self._rows.group or (None if table.within else table.label)
        if not (self._is_filling and shown and by):
            return
        cells = table.columns[by]
        seen = {cells[row] for row in shown}
        left = Counter(cell for cell in cells if cell not in seen and cell is not None).most_common()
        names = [cell_text(cell, 2 * SHORT) + f" ×{count}" * (count > 1) for cell, count in left]
        for width in _NAMES_WIDTHS if names else ():
            text = f"  Not shown, by {cell_text(by, 100)}: {first_of(names, width // len(names[0]) + 1)}"
            yield [Line((*self._place, _AFTER_ROWS), text)]

    @cached_property
    def lines(self) -> RowLines:
        """A small table gives up some columns so that all its rows fit."""
        is_narrow = _NARROWEST_ROW <= self._row_room < WIDEST_ROW and not self._rows.group
        leading = self._picks[:_LEADING_PICKS]
        reasons = [pick.column for pick in leading if pick.severity or not is_narrow]
        width = self._row_room if is_narrow else WIDEST_ROW
        names = columns_for(self._rows, [0, *(pick.row for pick in leading)], reasons, width)
        return RowLines(self._rows, names, self._place)

    @cached_property
    def _picks(self) -> list[Pick]:
        """The best first."""
        picks = (*failing_rows(self._rows), *odd_rows(self._rows, self._skipped))
        return sorted((pick for pick in picks if pick.row not in self._rows.context), key=lambda p: -p.worth)

    @cached_property
    def _told(self) -> set[str]:
        """The columns that a reader knows from a row's line."""
        return {self._rows.group, *self.lines.names, *(column.name for column in self._rows.constants)}

    def _fields(self, row: int) -> Iterator[tuple[str, Cell]]:
        return ((name, cells[row]) for name, cells in self._table.columns.items() if name != LINE)

    def _clipped_rows(self, rows: Iterable[int]) -> list[Line]:
        return [self._heading, *(line for row in rows for line in self.lines.row(row))]

    def _whole(self, row: int, width: int) -> Iterator[Step]:
        """The row with its text unclipped, and then its other fields."""
        yield [self._heading, *self.lines.row(row, width)]
        others = (field for field in self._fields(row) if field[0] not in self._told)
        yield self.lines.below(row, _FIELDS, fields_text(others, width))

    def _last_row(self, worth: float) -> Candidate:
        """In a list that stands by itself, it may say where the next page starts."""
        last, parent = self._table.size - 1, self._table.parent
        cursors = [field for field in self._fields(last) if parent and parent.is_single and is_cursor(*field)]
        hidden = ((n, cell) for n, cell in cursors if n not in self._told or len(as_text(cell)) > SHORT)
        step = self._clipped_rows([last]) + self.lines.below(
            last, _CURSOR, fields_text(hidden, LONGEST_TOKEN)
        )
        return Candidate([step], weights.OVERVIEW if cursors else worth)

    def _picked(self, pick: Pick) -> Iterator[Step]:
        """The row, and below it whatever explains it that its cells do not show. Then the same unclipped."""
        row = pick.row
        explaining = [
            (order, (column.name, cell))
            for order, column in enumerate(self._rows.varied)
            if column.name not in self._told and (cell := column.cells[row]) not in BLANKS
            if column is pick.column
            or (pick.severity and (cell in column.alarms or column.meaning.is_message))
        ][:_FEW_FIELDS]
        for width in (SHORT, LONG) if pick.severity or pick.rarity >= _STRIKING else (SHORT,):
            step = [self._heading, *self.lines.row(row, width)]
            for order, field in explaining:
                step += self.lines.below(row, order, fields_text([field], width))
            for order, child in enumerate(self.children if pick.severity else (), len(self._rows.varied)):
                step += self.lines.below(row, order, child._cause_of(row, width))
            yield step

    @cached_property
    def _worst_by_parent(self) -> dict[int, Pick]:
        return {self._table.parents[pick.row]: pick for pick in reversed(self._picks) if pick.severity}

    def _cause_of(self, parent: int, width: int) -> str:
        """The most failing row within a row of the parent table, in a few fields."""
        if not (pick := self._worst_by_parent.get(parent)):
            return ""
        messages = (column.name for column in self._rows.varied if column.meaning.is_message)
        names = dict.fromkeys((self._table.label or pick.column.name, pick.column.name, *messages))
        fields = ((name, self._table.columns[name][pick.row]) for name in islice(names, _FEW_FIELDS))
        return f"in {self._table.name}: {fields_text(fields, width)}"
