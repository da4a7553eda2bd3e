"""What a summary says of one table."""

from enum import IntEnum, auto

from .cells import cell_text
from .columns import Column
from .facts import describe
from .rows import Profile
from .sheet import Sheet, clip, counted
from .tree import show_tree

_CHARACTERS_PER_TOKEN = 2.6
_HEADER_EVERY = 25
_ROW_WIDTH = 170


class _Part(IntEnum):
    HEADING = auto()
    FACTS = auto()
    CONSTANTS = auto()
    OTHER_COLUMNS = auto()
    ROWS = auto()
    TREE = auto()


class Section:
    def __init__(self, sheet: Sheet, profile: Profile, place: int, weight: float) -> None:
        self.profile, self.table, self.weight = profile, profile.table, weight
        self.cells = self.table.size * len(profile.varied)
        self.opened = False
        self._sheet, self._place = sheet, place
        self._layout: list[Column] = []
        self._rows: dict[int, str] = {}
        self._rows_cost = 0
        self._named: set[str] = set()

    @property
    def worst(self) -> float:
        return min(max(self.profile.trouble.values(), default=0), 1.5)

    def open(self, share: float) -> bool:
        """Add the heading, if it is not there yet."""
        self.opened = self.opened or self._add(_Part.HEADING, self._heading(), share)
        return self.opened

    def show_facts(self, column: Column, share: float) -> None:
        line = describe(self.table, column)
        if line and self.open(share) and self._add(_Part.FACTS, line, share):
            self._named.add(column.name)

    def show_constants(self, share: float) -> None:
        constants = [c for c in self.profile.constants if c.weight >= 0.25 and c.width < 60][:8]
        listed = ", ".join(f"{cell_text(c.name, 100)}={cell_text(c.cells[0], 60)}" for c in constants)
        if constants and self.open(share) and self._add(_Part.CONSTANTS, f"  in every row: {listed}", share):
            self._named.update(column.name for column in constants)

    def show_rows(self, rows: list[int], share: float) -> None:
        if not rows or not self.open(share):
            return
        self._layout = self._layout or self.profile.layout(min(_ROW_WIDTH, self._sheet.brief.budget / 6))
        before = self._sheet.used
        opening = f"{self._caption({})}\n{self.profile.header(self._layout)}"
        if self._layout and (self._rows or self._sheet.take(opening, share)):
            for row in dict.fromkeys(row for row in rows if row not in self._rows):
                text = self.profile.row(row, self._layout, explained=row in self.profile.trouble)
                if self._sheet.take(text, share):
                    self._rows[row] = text
        self._rows_cost += self._sheet.used - before

    def show_all_rows(self, share: float) -> bool:
        """Swap the chosen rows for all rows, if enough columns fit to make that useful."""
        if not self.open(share):
            return False
        if self.table.branches and show_tree(self._sheet, self.profile, (3, self._place, _Part.TREE), share):
            return True
        self._sheet.used -= self._rows_cost
        characters = self._sheet.left(share) * _CHARACTERS_PER_TOKEN / self.table.size
        for width in (characters, characters * 0.8, characters * 0.6):
            layout = self.profile.layout(min(width, 500 if self.table.size < 5 else 220))
            needed = max(min(3, len(self.profile.varied)), 1)
            if len(layout) < needed or sum(column.width + 2 for column in layout) > width:
                break
            rows = {
                at: self.profile.row(at, layout, explained=at in self._rows) for at in range(self.table.size)
            }
            if self._sheet.take(self._block(rows, layout), share):
                self._rows, self._layout = rows, layout
                return True
        self._sheet.used += self._rows_cost
        return False

    def finish(self, width: int) -> None:
        """Put the rows on the sheet, and name the other columns in up to `width` characters."""
        if self._rows:
            self._sheet.put((3, self._place, _Part.ROWS), self._block(self._rows, self._layout))
            self._named.update(column.name for column in self._layout)
        others = [name for name in self.table.columns if name not in self._named and name != "_line"]
        if self.opened and others:
            shallow = sorted(others, key=lambda name: name.count("."))[:60]
            heading = f"  {counted(len(others), 'more column')}"
            listed = clip(", ".join(cell_text(name, 100) for name in shallow), width)
            if not (width and self._add(_Part.OTHER_COLUMNS, f"{heading}: {listed}", 0.76)):
                self._add(_Part.OTHER_COLUMNS, heading, 1.0)

    def _heading(self) -> str:
        table = self.table
        heading = f"Table {table.name}: {counted(table.size, 'row')}"
        if table.path.strip("[]"):
            heading += f" at {cell_text(table.path, 120)}"
        if table.label and len(table.columns) > 2:
            heading += f", named in brackets by {cell_text(table.label, 60)}"
        if table.branches:
            return f"{heading}; a tree, in which _parent is a _row of this table"
        return (
            f"{heading}; _parent is a _row of {table.parent.name}"
            if table.parent and table.within
            else heading
        )

    def _block(self, rows: dict[int, str], layout: list[Column]) -> str:
        lines = [self._caption(rows)]
        for position, row in enumerate(sorted(rows)):
            if position % _HEADER_EVERY == 0 and (position == 0 or len(layout) > 3):
                lines.append(self.profile.header(layout))
            lines.append(rows[row])
        return "\n".join(lines)

    def _caption(self, rows: dict[int, str]) -> str:
        if len(rows) == self.table.size:
            return "  All rows, some columns:"
        hidden = len(self.profile.trouble.keys() - rows.keys())
        warning = f"; {hidden:,} more look failing" if hidden else ""
        return f"  {len(rows)} of {self.table.size:,} rows (failing, rare, extreme, first or last{warning}):"

    def _add(self, part: _Part, text: str, share: float) -> bool:
        return self._sheet.add((3, self._place, part), text, share)
