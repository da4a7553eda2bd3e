"""The summary of records. The tables, the fields around them and any other lines share one budget.

It is packed in three rounds: what tells most about the whole, then ordinary records where nothing can
stand for them, and last the names of what found no room.
"""

from collections.abc import Iterator
from itertools import chain
from math import log2

from ..._text.values import as_text
from ..._text.wording import counted, first_of
from ..lines.excerpt import LINES
from ..ranking import weights
from ..ranking.asked import asked_for, query_of
from ..ranking.candidate import Candidate, Line, Step, fact
from ..ranking.pack import Packer
from ..spec import ViewSpec
from .examined import Examined
from .fields import Fields
from .profile import meaning_of
from .section import TABLES, Section
from .shapes import Nested, Records, Rows
from .table import LINE, Table

_CLOSING_TOKENS = 40
_MOST_TABLES = 8
_SMALL_ROWS, _SMALL_CELLS = 4, 24
"""A list of the envelope that is no larger reads as fields, as its links or its errors do."""
_TELLING_COLUMNS = 8
_NESTED = 0.4
"""The share of its promise that a table within another's rows keeps."""
_LEAST_WEIGHT = 0.25
_FILLING_WEIGHT = 0.6
"""Only tables of this weight, or with prose, fill the budget with ordinary rows."""
_MOST_FILLED, _LEAST_FILLED = 0.95, 0.5
"""The share of the budget that ordinary records may fill. The rest of it is for naming the others."""
_FEW_TEXTS, _FEW_RECORDS = 25, 50
_FEW_STRAY_LINES = 12


def summarise(shape: Records, spec: ViewSpec) -> str:
    small = [table for table in shape.tables if _reads_as_fields(table, shape)]
    fields = Fields(small, spec)
    tables = _Tables(shape, [table for table in shape.tables if table.size and table not in small], spec)
    packer = Packer(spec, _notice(shape, spec), _CLOSING_TOKENS)
    packer.pack(chain(_remarks(shape, spec), fields.overview(), tables.asked(), tables.overview()))
    are_main = not tables.weights or 3 * fields.characters > len(shape.source.text)
    worth = weights.CONTENT * _filled_share(shape, spec, is_short_list=are_main or tables.are_few_texts)
    packer.pack(chain(fields.content(worth, are_main=are_main), tables.content(worth)))
    packer.pack(tables.rest(packer))
    fields.finish(packer)
    tables.finish(packer)
    return _close(packer, shape)


def _notice(shape: Records, spec: ViewSpec) -> str:
    if isinstance(shape, Nested):
        return spec.notice(shape.subject or shape.kind.upper(), "sql, path or grep")
    return spec.notice(shape.subject or f"a {shape.kind}", "sql, grep or lines")


def _reads_as_fields(table: Table, shape: Records) -> bool:
    is_beside_others = table.parent and table.parent.is_single and table.path.endswith("[]")
    is_small = table.size <= _SMALL_ROWS and table.size * len(table.columns) <= _SMALL_CELLS
    is_leaf = is_small and not table.branches and all(other.parent is not table for other in shape.tables)
    is_minor = is_leaf and any(other.size > _SMALL_ROWS for other in shape.tables)
    return table.is_single or bool(is_beside_others and is_minor)


def _filled_share(shape: Records, spec: ViewSpec, *, is_short_list: bool) -> float:
    """A result just over the budget keeps nearly all of it. The larger it is, the less its start is worth."""
    if shape.kind == "search":  # the hits that are shown say where to read, and the counts say where else
        return _LEAST_FILLED
    nearness = 1 if is_short_list else weights.NEAR_THE_BUDGET * spec.budget / len(shape.source.text)
    return max(_LEAST_FILLED, min(nearness, _MOST_FILLED))


class _Tables:
    """The sections of a summary. Only the most promising tables get one, unless a row is asked for."""

    def __init__(self, shape: Records, tables: list[Table], spec: ViewSpec) -> None:
        self._tables, self._spec, self._query = tables, spec, query_of(spec)
        self._layout = (shape.group, shape.context) if isinstance(shape, Rows) else ("", ())
        self._sections: dict[Table, Section] = {}
        self.weights = {self._section(table): weight for table, weight in _most_promising(tables).items()}
        for table, section in self._sections.items():
            if table.parent in self._sections:
                self._sections[table.parent].rows.children.append(section.rows)

    @property
    def are_few_texts(self) -> bool:
        """Whether the result is mostly a few passages, such as the best hits of a search."""
        main = max(self.weights, key=self.weights.__getitem__).examined
        characters = sum(column.width for column in main.columns) * main.table.size
        return main.table.size <= _FEW_TEXTS and 2 * main.prose_characters > characters

    def overview(self) -> Iterator[Candidate]:
        return chain.from_iterable(section.overview(weight) for section, weight in self.weights.items())

    def asked(self) -> Iterator[Candidate]:
        if not (self._query or self._spec.keep):
            return
        rows = [(table, row) for table in self._tables for row in range(table.size)]
        texts = [text for table in self._tables for text in _texts(table)]
        found = list(asked_for(self._spec, texts, lambda at: self._asked_row(*rows[at])))
        yield from found
        if rows and self._spec.search and not found:
            yield fact((1,), f"None of {len(rows):,} rows holds a word of the query.", weights.OVERVIEW)

    def content(self, worth: float) -> Iterator[Candidate]:
        for section in sorted(self.weights, key=lambda s: (-s.examined.prose_characters, -self.weights[s])):
            table, is_near = section.examined.table, worth > _LEAST_FILLED
            # Where records can be shown whole, the rows within them count as part of them.
            while is_near and table.parent and not table.parent.is_single:
                table = table.parent
            # A rule that asks for a summary wants it short.
            are_few = table.size <= _FEW_RECORDS and not self._spec.eager
            if is_near or section.examined.prose_characters or self.weights[section] >= _FILLING_WEIGHT:
                yield from section.content(worth, are_few=are_few)

    def rest(self, packer: Packer) -> list[Candidate]:
        shown = [table for table, section in self._sections.items() if section.is_on(packer)]
        others = [f"{table.name} {table.size:,}" for table in self._tables if table not in shown]
        texts = (f"Other tables, with their rows: {first_of(others, most)}" for most in (3, 12) if others)
        steps = [[Line((TABLES + 1,), text)] for text in texts]
        rests = [self._sections[table].rows.rest(packer) for table in shown]
        return [Candidate(names, weights.OVERVIEW) for names in (*rests, steps)]

    def finish(self, packer: Packer) -> None:
        for section in self._sections.values():
            section.finish(packer)

    def _asked_row(self, table: Table, row: int) -> Iterator[Step]:
        yield from self._section(table).rows.asked(row, self._query)

    def _section(self, table: Table) -> Section:
        if table not in self._sections:
            rows = Examined(table, self._query, *self._layout)
            self._sections[table] = Section(rows, self._spec, self._tables.index(table))
        return self._sections[table]


def _texts(table: Table) -> list[str]:
    """Each row's values as one text, after the labels of the records that hold it."""
    columns = [cells for name, cells in table.columns.items() if name != LINE]
    rows = zip(table.within or [""] * table.size, *columns, strict=True)
    return [" ".join(as_text(cell) for cell in row if cell) for row in rows]


def _remarks(shape: Records, spec: ViewSpec) -> Iterator[Candidate]:
    """What the reader must know of how the text was read, and the lines that belong to no record."""
    yield from (fact((0, order), remark, weights.OVERVIEW) for order, remark in enumerate(shape.remarks))
    if shape.stray_lines:
        from ..lines.line_summary import stray_candidates

        yield from stray_candidates(shape.source, shape.stray_lines, spec)


def _close(packer: Packer, shape: Records) -> str:
    if shown := {place[1] for place in packer.lines if place[0] == LINES}:
        some = f" ({len(shown)} of {len(shape.stray_lines):,})" if len(shown) < len(shape.stray_lines) else ""
        packer.put((LINES, -1), f"Lines outside the records{some}:")
    elif len(shape.stray_lines) > _FEW_STRAY_LINES:
        packer.put((LINES, -1), f"{counted(len(shape.stray_lines), 'line')} outside the records not shown.")
    return packer.text()


def _most_promising(tables: list[Table]) -> dict[Table, float]:
    """Each with its weight, which is 1 for the main table. Only names and sizes decide, which is quick."""

    def promise(table: Table) -> float:
        best = sorted((meaning_of(name).weight for name in table.columns), reverse=True)[:_TELLING_COLUMNS]
        is_nested = table.parent and not table.parent.is_single
        return (1 + log2(table.size)) * sum(best) * (_NESTED if is_nested else 1)

    promises = {table: promise(table) for table in tables}
    chosen = sorted(tables, key=promises.__getitem__, reverse=True)[:_MOST_TABLES]
    top = max(promises.values(), default=0) or 1
    return {t: 1 - (1 - _LEAST_WEIGHT) * (1 - promises[t] / top) for t in tables if t in chosen}
