"""The summary of records.

All tables compete for one budget, in this order: records that match the query, the fields around the
tables, failing rows, the most telling column facts, and rare and extreme rows. If a main table is small,
its rows all appear, with as many columns as fit.
"""

from ..brief import Brief
from ..shapes.records import Records
from ..shapes.table import Table
from .columns import Column, Role
from .fields import show_fields
from .matches import show_matches
from .rows import Profile
from .section import Section
from .sheet import Sheet, clip_middle, counted, first_of

_SUBJECTS = {"json": "JSON", "yaml": "YAML", "xml": "XML"}
_FLAT_KINDS = ("table", "log", "listing", "history")
_MAIN_WEIGHT = 0.55
_CLOSING_TOKENS = 12


def summarise(shape: Records, brief: Brief) -> str:
    if shape.kind in _FLAT_KINDS:
        sheet = Sheet(brief, brief.notice(f"a {shape.kind}", "sql, grep or lines"))
    else:
        sheet = Sheet(brief, brief.notice(_SUBJECTS.get(shape.kind, shape.kind), "sql, path or grep"))
    sheet.used += _CLOSING_TOKENS
    singles = [table for table in shape.tables if table.is_single]
    sections = _sections(sheet, [table for table in shape.tables if table.size and not table.is_single])
    for section in sections[:1]:
        section.open(1.0)
    for remark in shape.remarks:
        sheet.add((0,), remark)
    with sheet.answering_query():
        show_matches(sheet, shape.tables)
    show_stray_lines(sheet, shape)
    mostly_fields = not sections or sum(len(table.columns) for table in singles) > sections[0].cells
    show_fields(sheet, singles, 0.6 if mostly_fields else sheet.share_after(0.1))
    for section in sorted(sections, key=lambda section: -section.weight * section.worst)[:4]:
        section.show_rows(section.profile.failing(16 if section is sections[0] else 4), 0.34)
    _show_facts(sheet, sections)
    for rank, section in enumerate(section for section in sections[:3] if section.weight > _MAIN_WEIGHT):
        section.show_constants(0.5)
        if not section.show_all_rows(0.55 if rank else 0.7):
            unusual = list(section.profile.unusual())[: 6 if rank else 16]
            # The newest commits matter. Other ordinary rows only show what the data is like.
            first = range(min(30 if shape.kind == "history" else 1 if unusual else 4, section.table.size))
            section.show_rows([0, section.table.size - 1, *unusual, *first], 0.65)
    for section in sections:
        section.finish(300 if section is sections[0] else 90 if section.weight > _MAIN_WEIGHT else 0)
    _name_the_rest(sheet, [section.table for section in sections if not section.opened])
    return sheet.text()


def show_stray_lines(sheet: Sheet, shape: Records) -> None:
    lines = shape.source.plain.lines if shape.stray_lines else []
    stray = [index for index in shape.stray_lines if index < len(lines) and lines[index].strip()]
    share, hidden = sheet.share_after(0.2), len(stray)
    for index in stray[:8] + stray[8:][-4:]:
        hidden -= sheet.add((0, index), f"line {index + 1}: {clip_middle(lines[index], 200)}", share)
    if hidden:
        sheet.add((0, len(lines)), f"{counted(hidden, 'more line')} outside the records not shown.")


def _sections(sheet: Sheet, tables: list[Table]) -> list[Section]:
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
        Section(sheet, p, place, 0.25 + 0.75 * p.mass / top) for place, p in enumerate(profiles.values())
    ]
    return sorted(sections, key=lambda section: -section.weight)


def _show_facts(sheet: Sheet, sections: list[Section]) -> None:
    facts = [
        (s.weight * _interest(column, s.table), s, column) for s in sections for column in s.profile.varied
    ]
    for interest, section, column in sorted(facts, key=lambda fact: -fact[0])[:70]:
        if interest >= 0.3 and sheet.left(0.42) > 10:
            section.show_facts(column, 0.42)


def _interest(column: Column, table: Table) -> float:
    """Trouble counts most. Then come values that few rows have, among many rows."""
    if column.alarms:
        return 2 * column.weight * min(1, table.size / 6)
    odd = column.filled <= 2 or (column.role is Role.CATEGORY and min(column.counts.values()) <= 2)
    return 0 if table.size < 4 else column.weight * (1.3 if odd and table.size >= 8 else 1)


def _name_the_rest(sheet: Sheet, tables: list[Table]) -> None:
    names = [f"{table.name} {table.size:,}" for table in tables]
    if names:
        wordings = (f"Other tables, with their rows: {first_of(names, most)}" for most in (20, 5))
        sheet.add_first((9,), wordings, f"{counted(len(names), 'more table')} not shown.")
