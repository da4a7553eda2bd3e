"""The summary of records. The tables, the fields around them and any other lines compete for one budget."""

from collections.abc import Iterator
from itertools import chain
from math import log2

from ..._text.source import Source
from ..._text.wording import counted, first_of
from ..lines import by_pattern
from ..lines.excerpt import LINES, Excerpt
from ..lines.log import ENTRIES, Log, json_log
from ..lines.transcript import Transcript
from ..ranking.pack import Candidate, Packer, fact
from ..spec import ViewSpec
from .candidates import TABLES, Section
from .columns import meaning_of
from .fields import Fields
from .matches import matches
from .shapes import Nested, Records
from .table import Table

_CLOSING_TOKENS = 24
_NAMES_SHARE = 1 / 40
"""Of the budget, for the names of the tables that are not shown."""
_MOST_TABLES = 10
_LEAST_WEIGHT = 0.25
_FROM_CHILD = 0.75
"""A table has at least this much of the mass of a table inside it."""
_FEW_STRAY_LINES = 12


def summarise(shape: Records, spec: ViewSpec) -> str:
    if log := json_log(shape):
        from ..lines.log_summary import summarise as summarise_log

        return summarise_log(log, spec, table="items")
    if isinstance(shape, Nested):
        notice = spec.notice(shape.kind.upper(), "sql, path or grep")
    else:
        notice = spec.notice(f"a {shape.kind}", "sql, grep or lines")
    tables = [table for table in shape.tables if table.size and not table.is_single]
    fields = Fields([table for table in shape.tables if table.is_single])
    weights = _weighed([Section(table, spec, tables.index(table)) for table in _most_promising(tables)])
    cells = max((table.size * len(table.columns) for table in tables), default=0)
    names_tokens = int(spec.budget * _NAMES_SHARE) if len(tables) > 1 else 0
    packer = Packer(spec, notice, _CLOSING_TOKENS + names_tokens).pack(
        chain(
            remarks(shape, spec),
            matches(tables, spec),
            fields.candidates(spec, are_main=len(fields.all) > min(cells, 200)),
            *(section.candidates(weight) for section, weight in weights.items()),
        )
    )
    fields.finish(packer)
    for section in weights:
        section.finish(packer)
    shown = [section.table for section in weights if section.is_on(packer)]
    if others := [f"{table.name} {table.size:,}" for table in tables if table not in shown]:
        packer.put((TABLES + 1,), f"Other tables, with their rows: {first_of(others, names_tokens // 8)}")
    return close(packer, shape)


def remarks(shape: Records, spec: ViewSpec) -> Iterator[Candidate]:
    """What the reader must know of how the text was read, and the lines that belong to no record."""
    yield from (fact((0, order), remark, position=2) for order, remark in enumerate(shape.remarks))
    if shape.stray_lines:
        from ..lines import transcript_summary

        lines = shape.source.plain.lines
        stray = [index for index in shape.stray_lines if index < len(lines) and lines[index].strip()]
        alone = [""] * (max(stray, default=0) + 1)
        for index in stray:
            alone[index] = lines[index]
        source = Source("\n".join(alone))
        text = Transcript(shape.kind, source)
        if len(stray) > _FEW_STRAY_LINES and any(table.name == ENTRIES for table in shape.tables):
            log = Log(shape.kind, source)
            yield from by_pattern.candidates(log, Excerpt(log, spec))
        elif len(stray) > _FEW_STRAY_LINES:
            yield from transcript_summary.candidates(text, spec)
        else:
            excerpt = Excerpt(text, spec)
            worded = (
                index for index in stray if index < len(text.lines) and any(map(str.isalnum, lines[index]))
            )
            yield from (Candidate([[excerpt.line(index)]], position=1.2) for index in worded)


def close(packer: Packer, shape: Records) -> str:
    if shown := {place[1] for place in packer.lines if place[0] == LINES}:
        some = f" ({len(shown)} of {len(shape.stray_lines):,})" if len(shown) < len(shape.stray_lines) else ""
        packer.put((LINES, -1), f"Lines outside the records{some}:")
    elif len(shape.stray_lines) > _FEW_STRAY_LINES:
        packer.put((LINES, -1), f"{counted(len(shape.stray_lines), 'line')} outside the records not shown.")
    return packer.text()


def _most_promising(tables: list[Table]) -> list[Table]:
    """Reading every cell of hundreds of tables would take long, so their names and sizes decide first."""

    def promise(table: Table) -> float:
        best = sorted((meaning_of(name).weight for name in table.columns), reverse=True)[:8]
        return (1 + log2(table.size)) * sum(best) / (1 + table.path.count("."))

    chosen: list[Table] = []
    for table in sorted(tables, key=promise, reverse=True) if len(tables) > 1 else tables:
        is_copy = any(other.size == table.size > 2 and other.columns == table.columns for other in chosen)
        if len(chosen) < _MOST_TABLES and not is_copy:
            chosen.append(table)
    return [table for table in tables if table in chosen]


def _weighed(sections: list[Section]) -> dict[Section, float]:
    by_table = {section.table: section for section in sections}
    for section in reversed(sections):
        if section.table.parent and (parent := by_table.get(section.table.parent)):
            parent.children.append(section)
            parent.mass = max(parent.mass, _FROM_CHILD * section.mass)
    top = max((section.mass for section in sections), default=0)
    return {s: _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * s.mass / top if top else 1 for s in sections}
