"""Which rows of a table are offered: those that stand out or were asked for, and ordinary ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..._runtime.cached import cached_property
from ..._text.query import Query
from ..._text.values import as_text
from ..._text.wording import counted, first_of
from ..ranking import weights
from ..ranking.candidate import Candidate, Line, Place, Step
from ..ranking.pack import Packer
from ..ranking.spread import BLANKS
from ..spec import ViewSpec
from .cells import cell_text
from .column_type import Cell
from .examined import Examined
from .fields import LONGEST_TOKEN, is_cursor
from .picks import Pick, failing_rows, odd_rows, typical_rows
from .profile import Column
from .row_lines import (
    BRIEF,
    LONG,
    MOST_GROWING,
    WIDEST_ROW,
    GroupedLines,
    RowLines,
    clipped,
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
"""The characters that all rows in brief may take together, for each token of the budget."""
_STRIKING = 0.9
"""A row as rare as this is wanted whole."""
_AFTER_ROWS = 9
_NAMES_WIDTHS = (60, 400)


class RowChoice:
    def __init__(
        self, rows: Examined, heading: Line, place: Place, spec: ViewSpec, skipped: list[Column]
    ) -> None:
        """No row is shown without `heading`, or picked for an odd value in a `skipped` column."""
        self._rows, self._table, self._heading, self._place = rows, rows.table, heading, place
        self._spec, self._skipped = spec, skipped
        self._grouping = rows.grouping if rows.grouping and len(rows.grouping.columns) > 1 else None
        self._row_room = _SMALL_TABLE * spec.budget / rows.table.size
        self._is_filling = False
        self.children: list[RowChoice] = []
        """Those of the tables within this one's rows."""

    def standing_out(self, weight: float, *, may_list_all: bool) -> Iterator[Candidate]:
        for pick in self._picks:
            # Trouble matters even in a minor table.
            share = weight + pick.severity * (1 - weight) / 2
            yield Candidate(self._picked(pick), pick.worth * share, pick.family)
        if self._grouping:
            return
        yield Candidate([self._in_brief([0])], weights.EDGE * weight**2)
        yield self._last_row(weights.EDGE * weight**2)
        if may_list_all and self._row_room >= _NARROWEST_ROW and not self._typical:
            yield Candidate(map(self._in_brief, [range(self._table.size)]), weights.SMALL_TABLE * weight**2)

    def ordinary(self, worth: float, *, are_few: bool) -> Iterator[Candidate]:
        """Rows from the top, where nothing can stand for them: they are few, or each has its own to say."""
        text = self._rows.text
        if self._typical:
            return
        self._is_filling = bool(self._grouping or self._rows.prose_characters or are_few)
        order = self.lines.in_turn() if isinstance(self.lines, GroupedLines) else range(self._table.size)
        rows = order[:_MOST_OFFERED]
        if self._is_filling:
            yield from (
                Candidate(self._whole(row, width), worth) for row, width in self._growing(rows, worth)
            )
        elif text and 2 * len(text.counts) > self._table.size:
            yield from (Candidate(map(self._in_brief, [[row]]), weights.DETAIL) for row in rows)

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
        names = [name for name in texts if name not in self.lines.names or len(texts[name]) > LONG]
        best = query.rank([f"{name.replace('_', ' ')} {texts[name]}" for name in names], _FEW_FIELDS)
        matched = [(names[at], query.window(texts[names[at]], 3 * BRIEF)) for at in best]
        hidden = fields_text((field for field in matched if len(texts[field[0]]) <= LONG), LONG)
        step = self._in_brief([row])
        step += self._below(row, (field for field in matched if len(texts[field[0]]) > LONG), LONG)
        step += [self.lines.below(row, len(self._table.columns), hidden)] if hidden else []
        yield step
        yield from self._whole(row, LONG)
        yield from self._whole(row, self._spec.budget)

    def rest(self, packer: Packer) -> Iterator[Step]:
        """The names of the rows, or of the groups of rows, that were wanted and found no room."""
        table, shown = self._table, self.lines.shown(packer)
        if isinstance(self.lines, GroupedLines):
            what, names = self.lines.left_out(packer)
        elif self._is_filling and shown and table.label and not table.within:
            names = [cell_text(table.title(row), BRIEF) for row in range(table.size) if row not in shown]
            what = counted(len(names), "row")
        else:
            return
        for width in _NAMES_WIDTHS if names else ():
            listed = first_of(names, max(width // (len(names[0]) + 2), 1))
            yield [self._heading, Line((*self._place, _AFTER_ROWS), f"  Not shown, {what}: {listed}")]

    @cached_property
    def lines(self) -> RowLines:
        """A small table gives up some columns so that all its rows fit."""
        if self._grouping:
            return GroupedLines(self._table, self._grouping, self._place)
        is_narrow = _NARROWEST_ROW <= self._row_room < WIDEST_ROW
        leading = self._picks[:_LEADING_PICKS]
        reasons = [pick.column for pick in leading if pick.severity or not is_narrow]
        width = self._row_room if is_narrow else WIDEST_ROW
        names = columns_for(self._rows, [0, *(pick.row for pick in leading)], reasons, width)
        names = [name for name in names if not self._is_in_label(name)]
        return RowLines(self._table, names, self._place)

    @cached_property
    def _typical(self) -> list[Pick]:
        return [] if self._grouping and self._grouping.context else typical_rows(self._rows)

    @cached_property
    def _picks(self) -> list[Pick]:
        """The best first."""
        picks = [*failing_rows(self._rows), *odd_rows(self._rows, self._skipped), *self._typical]
        if grouping := self._grouping:
            picks = [p for p in picks if p.column.name in grouping.columns and p.row not in grouping.context]
        return sorted(picks, key=lambda pick: -pick.worth)

    @cached_property
    def _told(self) -> set[str]:
        """The columns that a reader knows from a row's line."""
        constants = (column.name for column in self._rows.constants)
        return {*self.lines.names, *constants, *filter(self._is_in_label, self._table.columns)}

    def _is_in_label(self, name: str) -> bool:
        """Whether a column only repeats part of each row's label, as a folder does of a path."""
        table = self._table
        if not table.label or name == table.label:
            return False
        pairs = zip(table.columns[name], table.columns[table.label], strict=True)
        return all(type(cell) is str and type(label) is str and cell in label for cell, label in pairs)

    def _fields(self, row: int) -> Iterator[tuple[str, Cell]]:
        names = self._grouping.columns if self._grouping else self._table.columns
        return ((name, self._table.columns[name][row]) for name in names if name != LINE)

    def _in_brief(self, rows: Iterable[int]) -> list[Line]:
        return [self._heading, *(line for row in rows for line in self.lines.row(row))]

    def _whole(self, row: int, width: int) -> Iterator[Step]:
        """The row with its text unclipped, and then its other fields."""
        yield [self._heading, *self.lines.row(row, width)]
        if others := fields_text((field for field in self._fields(row) if field[0] not in self._told), width):
            yield [self.lines.below(row, len(self._table.columns), others)]

    def _last_row(self, worth: float) -> Candidate:
        """In a list that stands by itself, it may say where the next page starts."""
        last, parent = self._table.size - 1, self._table.parent
        cursors = (
            [field for field in self._fields(last) if is_cursor(*field)]
            if parent and parent.is_single
            else []
        )
        hidden = ((n, cell) for n, cell in cursors if n not in self._told or len(as_text(cell)) > BRIEF)
        step = [*self._in_brief([last]), *self._below(last, hidden, LONGEST_TOKEN)]
        return Candidate([step], weights.OVERVIEW if cursors else worth)

    def _picked(self, pick: Pick) -> Iterator[Step]:
        """The row, and below it whatever explains it that its cells do not show. Then the same unclipped."""
        row = pick.row
        explaining = [
            (column.name, cell)
            for column in self._rows.varied
            if column.name not in self._told and (cell := column.cells[row]) not in BLANKS
            if column is pick.column
            or (pick.severity and (cell in column.alarms or column.meaning.is_message))
        ][:_FEW_FIELDS]
        for width in (BRIEF, LONG) if pick.severity or pick.rarity >= _STRIKING else (BRIEF,):
            lines = [self._heading, *self.lines.row(row, width), *self._below(row, explaining, width)]
            yield [*lines, *self._notes(pick, width)]

    def _notes(self, pick: Pick, width: int) -> Iterator[Line]:
        after_fields = len(self._table.columns) + 1
        if pick.alike > 1:
            yield self.lines.below(pick.row, after_fields, f"[×{pick.alike} like this in the table]")
        for order, child in enumerate(self.children if pick.severity else (), after_fields + 1):
            if worst := child._worst_by_parent.get(pick.row):
                yield self.lines.below(pick.row, order, child._as_cause(worst, width))

    @cached_property
    def _worst_by_parent(self) -> dict[int, Pick]:
        return {self._table.parents[pick.row]: pick for pick in reversed(self._picks) if pick.severity}

    def _as_cause(self, pick: Pick, width: int) -> str:
        messages = (column.name for column in self._rows.varied if column.meaning.is_message)
        names = dict.fromkeys((self._table.label or pick.column.name, pick.column.name, *messages))
        fields = ((name, self._table.columns[name][pick.row]) for name in islice(names, _FEW_FIELDS))
        return f"in {self._table.name}: {fields_text(fields, width)}"

    def _below(self, row: int, fields: Iterable[tuple[str, Cell]], width: int) -> Iterator[Line]:
        for name, cell in fields:
            text = f"{cell_text(name, 100)}: {cell_text(clipped(cell, width))}"
            yield self.lines.below(row, list(self._table.columns).index(name), text)
