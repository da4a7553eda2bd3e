"""The summary of records.

All tables compete for one budget, in this order: records that match the query, the fields around the
tables, failing rows, the most telling column facts, and rare and extreme rows. If the main table is small,
its rows all appear, with as many columns as fit.
"""

from .._shapes.records import Records
from .._shapes.table import Table
from .cells import cell_text
from .columns import Column, Role
from .facts import describe
from .fields import show_fields
from .matches import show_matches
from .rows import Profile
from .sheet import Brief, Sheet, clip, clip_middle, counted
from .tree import show_tree

_CHARACTERS_PER_TOKEN = 2.6
_HEADER_EVERY = 25
_SUBJECTS = {
    "json": "JSON",
    "yaml": "YAML",
    "xml": "XML",
    "table": "a table",
    "log": "a log",
    "listing": "a listing",
}


def summarise(shape: Records, brief: Brief) -> str:
    means = "sql, grep or lines" if shape.kind in ("table", "log", "listing") else "sql, path or grep"
    sheet = Sheet(brief, brief.notice(_SUBJECTS.get(shape.kind, shape.kind), means))
    for remark in shape.remarks:
        sheet.add((0,), remark)
    show_stray_lines(sheet, shape)
    singles = [table for table in shape.tables if table.is_single]
    sections = _sections(sheet, [table for table in shape.tables if table.size and not table.is_single])
    sheet.used += 12
    for section in sections[:1]:
        section.open(1.0)
    with sheet.answering_query():
        show_matches(sheet, shape.tables)
    alone = not sections or sum(len(table.columns) for table in singles) > sections[0].cells
    show_fields(sheet, singles, 0.6 if alone else 0.12)
    for section in sorted(sections, key=lambda section: -section.weight * section.worst)[:4]:
        section.show_rows(section.profile.failing(12 if section is sections[0] else 4), 0.32)
    facts = [
        (section.weight * _interest(c, section.table), section, c)
        for section in sections
        for c in section.profile.varied
    ]
    for interest, section, column in sorted(facts, key=lambda fact: -fact[0])[:70]:
        if interest >= 0.3 and sheet.left(0.42) > 10:
            section.show_facts(column, 0.42)
    for rank, section in enumerate(sections[:3]):
        if section.weight > 0.55:
            section.show_constants(0.5)
            if section.table.branches and section.open(0.7):
                show_tree(sheet, section.profile, (3, section.place, 5), 0.72)
            elif not section.show_all_rows(0.7 if rank == 0 else 0.55):
                section.show_rows(
                    [0, section.table.size - 1, *section.profile.unusual()][: 18 if rank == 0 else 8],
                    0.65,
                )
    for section in sections:
        section.finish(0.76)
    if closed := [section.table for section in sections if not section.opened]:
        names = [f"{table.name} {table.size:,}" for table in closed]
        listed = (
            f"Other tables, with their rows: {', '.join(names[:most])}{', …' * (len(names) > most)}"
            for most in (20, 5)
        )
        if not any(sheet.add((9,), line) for line in listed):
            sheet.put((9,), f"{counted(len(closed), 'more table')} not shown.")
    return sheet.text()


def show_stray_lines(sheet: Sheet, shape: Records) -> None:
    stray = [index for index in shape.stray_lines if shape.source.lines[index].strip()]
    chosen = stray if len(stray) <= 12 else stray[:8] + stray[-4:]
    limit = sheet.share_after(0.2)
    lines = shape.source.plain.lines
    shown = sum(
        sheet.add((0, index), f"line {index + 1}: {clip_middle(lines[index], 200)}", limit)
        for index in chosen
    )
    if shown < len(stray):
        sheet.add(
            (0, stray[-1] + 1), f"{counted(len(stray) - shown, 'more line')} outside the records not shown."
        )


def _sections(sheet: Sheet, tables: list[Table]) -> list["_Section"]:
    """The tables, the weightiest first. A table takes on weight from those inside it."""
    profiles: dict[Table, Profile] = {}
    for table in tables:
        # A copy of an earlier table adds nothing. It stays among the tables that SQL offers.
        copy = any(other.size == table.size > 2 and other.columns == table.columns for other in profiles)
        profiles[table] = Profile(table, sheet.brief.search, skimmed=copy)
    for table in reversed(tables):
        if table.parent in profiles:
            profiles[table.parent].mass = max(profiles[table.parent].mass, 0.75 * profiles[table].mass)
    top = max((profile.mass for profile in profiles.values()), default=0) or 1
    sections = [
        _Section(sheet, profile, place, profile.mass / top) for place, profile in enumerate(profiles.values())
    ]
    return sorted(sections, key=lambda section: -section.weight)


def _interest(column: Column, table: Table) -> float:
    """Trouble counts most. Then come values that few rows have, among many rows."""
    odd = column.filled <= 2 or (column.role is Role.CATEGORY and min(column.counts.values()) <= 2)
    return (
        column.weight
        * (2 if column.alarms else 1.3 if odd and table.size >= 8 else 1)
        * min(1, table.size / 6)
    )


class _Section:
    """What the summary says of one table."""

    def __init__(self, sheet: Sheet, profile: Profile, place: int, mass: float) -> None:
        self.profile, self.table = profile, profile.table
        self.weight = 0.25 + 0.75 * mass
        self.cells = self.table.size * len(profile.varied)
        self.opened = False
        self._sheet, self.place = sheet, place
        self._layout = profile.layout(170)
        self._rows: dict[int, str] = {}
        self._rows_cost = 0
        self._named: set[str] = set()

    @property
    def worst(self) -> float:
        return min(max(self.profile.trouble.values(), default=0), 1.5)

    def open(self, share: float) -> bool:
        table = self.table
        path = f" at {cell_text(table.path, 120)}" if table.path.strip("[]") else ""
        link = f"; _parent is a _row of {table.parent.name}" if table.parent and table.within else ""
        link = "; a tree, in which _parent is a _row of this table" if table.branches else link
        self.opened = self.opened or self._add(
            0, f"Table {table.name}: {counted(table.size, 'row')}{path}{link}", share
        )
        return self.opened

    def show_facts(self, column: Column, share: float) -> None:
        line = describe(self.table, column)
        if line and self.open(share) and self._add(1, line, share):
            self._named.add(column.name)

    def show_constants(self, share: float) -> None:
        constants = [c for c in self.profile.constants if c.weight >= 0.25 and c.width < 60][:8]
        listed = ", ".join(f"{cell_text(c.name, 100)}={cell_text(c.cells[0], 60)}" for c in constants)
        if constants and self.open(share) and self._add(2, f"  in every row: {listed}", share):
            self._named.update(column.name for column in constants)

    def show_rows(self, rows: list[int], share: float) -> None:
        if not rows or not self._layout or not self.open(share):
            return
        before = self._sheet.used
        if self._rows or self._sheet.take(f"{self._caption(10)}\n{self.profile.header(self._layout)}", share):
            for row in rows:
                text = self.profile.row(row, self._layout, explained=row in self.profile.trouble)
                if row not in self._rows and self._sheet.take(text, share):
                    self._rows[row] = text
        self._rows_cost += self._sheet.used - before

    def show_all_rows(self, share: float) -> bool:
        """Swap the chosen rows for all rows, if enough columns fit to make that useful."""
        if not self.open(share):
            return False
        self._sheet.used -= self._rows_cost
        characters = self._sheet.left(share) * _CHARACTERS_PER_TOKEN / self.table.size
        for attempt in (min(characters, 220), characters * 0.8, characters * 0.6):
            layout = self.profile.layout(attempt)
            if (
                len(layout) < max(min(3, len(self.profile.varied)), 1)
                or sum(c.width + 2 for c in layout) > attempt
            ):
                break
            rows = {
                row: self.profile.row(row, layout, explained=row in self._rows)
                for row in range(self.table.size)
            }
            if self._sheet.take(self._block(rows, layout), share):
                self._rows, self._layout = rows, layout
                return True
        self._sheet.used += self._rows_cost
        return False

    def finish(self, share: float) -> None:
        if self._rows:
            self._sheet.put((3, self.place, 4), self._block(self._rows, self._layout))
            self._named.update(column.name for column in self._layout)
        others = sorted(
            (name for name in self.table.columns if name not in self._named and name[0] != "_"),
            key=lambda name: name.count("."),
        )
        if self.opened and others:
            width = 300 if self.weight == 1 else 90 if self.weight > 0.55 else 0
            listed = (
                f": {clip(', '.join(cell_text(name, 100) for name in others[:60]), width)}" if width else ""
            )
            heading = f"  {counted(len(others), 'more column')}"
            self._add(3, heading + listed, share) or self._add(3, heading, 1.0)

    def _block(self, rows: dict[int, str], layout: list[Column]) -> str:
        lines = [self._caption(len(rows))]
        for position, row in enumerate(sorted(rows)):
            if position % _HEADER_EVERY == 0 and (position == 0 or len(layout) > 3):
                lines.append(self.profile.header(layout))
            lines.append(rows[row])
        return "\n".join(lines)

    def _caption(self, shown: int) -> str:
        if shown == self.table.size:
            return "  All rows, some columns:"
        return f"  {shown} of {self.table.size:,} rows (failing, rare, extreme, first or last):"

    def _add(self, part: int, text: str, share: float) -> bool:
        return self._sheet.add((3, self.place, part), text, share)
