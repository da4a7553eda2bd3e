"""A table as its summary sees it: which columns are worth a look, and in what order its rows happened."""

from collections.abc import Container, Hashable, Iterator, Sequence
from itertools import islice, pairwise, starmap
from operator import le

from ..._runtime.cached import cached_property
from ..._text.query import Query
from .column_type import Cell
from .profile import Column, Role, meaning_of
from .table import LINE, Table, name_words

_MOST_PROFILED = 80
_COPY_SAMPLE = 200
_MOST_CONSTANTS, _CONSTANT_WIDTH = 8, 60
_FAINT = 0.25


class Examined:
    def __init__(self, table: Table, query: Query, group: str = "", context: Container[int] = ()) -> None:
        """`group` and `context` are as in `Rows`."""
        self.table, self.group, self.context = table, group, context
        names = [name for name in table.columns if name != LINE]
        names.sort(key=lambda name: (name != table.label, -meaning_of(name).weight))
        self.columns = [Column(table, name) for name in names[:_MOST_PROFILED]]
        """The most telling first."""
        for column in self.columns if query else ():
            if column.role is not Role.LINK and query.names(name_words(column.name)[-2:]):
                column.weight = 2 * column.weight + 1
        self.columns.sort(key=lambda column: -column.weight)
        self.varied = list(_without_copies(self.columns))

    @cached_property
    def text(self) -> Column | None:
        """The column that is most like what a record says."""
        texts = (column for column in self.varied if column.holds_prose or column.meaning.is_message)
        return max(texts, key=lambda column: (column.meaning.is_message, column.width), default=None)

    @property
    def prose_characters(self) -> float:
        return sum(column.width for column in self.varied if column.holds_prose) * self.table.size

    @cached_property
    def constants(self) -> list[Column]:
        """Those that are worth stating."""
        same = (c for c in self.columns if c.role is Role.CONSTANT and c.counts and c.width < _CONSTANT_WIDTH)
        return [column for column in same if column.weight >= _FAINT][:_MOST_CONSTANTS]

    @cached_property
    def clock(self) -> Column | None:
        """The first column that says of every row when it happened."""
        times = {column.name: column for column in self.columns if column.role is Role.TIME}
        in_order = (times[name] for name in self.table.columns if name in times)
        return next((c for c in in_order if not c.blank and c.is_measured and not c.unsized), None)

    @cached_property
    def order(self) -> Sequence[int]:
        """The rows, earliest first. Without a clock they are in the order of the text."""
        rows = range(self.table.size)
        if not self.clock:
            return rows
        times = list(map(self.clock.sizes.__getitem__, self.clock.cells))
        if times[0] > times[-1]:  # in a text that is newest first, so are the rows of one instant
            rows = rows[::-1]
        is_sorted = all(starmap(le, pairwise(map(times.__getitem__, rows))))
        return rows if is_sorted else sorted(rows, key=times.__getitem__)

    def first_rows(self, column: Column, value: Cell, most: int) -> list[int]:
        """The earliest rows that hold a value."""
        if column.counts[value] == 1:
            return [column.cells.index(value)]
        return list(islice(column.rows_with({value}, self.order), min(most, column.counts[value])))


def _without_copies(columns: list[Column]) -> Iterator[Column]:
    """The columns that vary, less links and those that seem to be copies of a better one."""
    seen: set[Hashable] = set()
    for column in columns:
        if column.role in (Role.CONSTANT, Role.LINK):
            continue
        some = tuple(column.cells[:: len(column.cells) // _COPY_SAMPLE + 1])
        if (likeness := (some, len(column.counts), next(reversed(column.counts)))) not in seen:
            seen.add(likeness)
            yield column
