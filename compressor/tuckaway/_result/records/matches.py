"""The records that a query or a rule asks for, whole if they fit."""

from collections.abc import Iterator
from itertools import count

from ..._text.clip import clip_middle
from ..._text.values import Json, as_text, dump
from ..ranking.asked import asked_for
from ..ranking.pack import Candidate, Line, Step, fact
from ..ranking.spread import BLANKS
from ..spec import ViewSpec
from .cells import cell_text
from .table import LINE, Table

_MATCHES = 1
"""Where the matches stand on the packer."""
_HEADING = Line((_MATCHES,), "Best matches (others may match too):")
_MAIN_FIELDS = (12, 40)
_WIDTH = 300
_SMALL_RECORD = 800


def matches(tables: list[Table], spec: ViewSpec) -> Iterator[Candidate]:
    if not (spec.search or spec.keep):
        return
    rows = [(table, row) for table in tables for row in range(table.size)]
    texts = [text for table in tables for text in _texts(table)]
    ranks = count()
    found = list(asked_for(spec, texts, lambda index: _steps(*rows[index], next(ranks), spec)))
    yield from found
    if rows and spec.search and not found:
        yield fact((_MATCHES,), f"None of {len(rows):,} rows holds a word of the query.")


def _texts(table: Table) -> list[str]:
    """Each row's values as one text, after the labels of the records that hold it."""
    columns = [cells for name, cells in table.columns.items() if name != LINE]
    rows = zip(table.within or [""] * table.size, *columns, strict=True)
    return [" ".join(as_text(cell) for cell in row if cell) for row in rows]


def _steps(table: Table, row: int, rank: int, spec: ViewSpec) -> Iterator[Step]:
    """A large record grows by steps, so that it cannot crowd out the other matches."""
    lines = table.columns.get(LINE)
    place = f"line {as_text(lines[row])}" if lines else f"{table.name} row {row}"
    if table.within and table.within[row]:
        place += f" in {cell_text(table.within[row], 160)}"
    fields = {name: cells[row] for name, cells in table.columns.items() if name != LINE}
    whole = dump(table.records[row] if table.records and "key" not in table.columns else fields)
    for most in _MAIN_FIELDS if len(whole) > _SMALL_RECORD else ():
        yield [_HEADING, Line((_MATCHES, rank), f"{place} (main fields): {dump(_main(fields, spec, most))}")]
    yield [_HEADING, Line((_MATCHES, rank), f"{place}: {whole}")]


def _main(fields: dict[str, Json], spec: ViewSpec, most: int) -> dict[str, Json]:
    """Those that the query names or matches, and then the shallowest. No links, and nothing empty."""
    names = [
        name for name, cell in fields.items() if cell not in BLANKS and not as_text(cell).startswith("http")
    ]
    scores = spec.search.scores([f"{name.replace('_', ' ')} {as_text(fields[name])}" for name in names])
    kept = sorted(range(len(names)), key=lambda at: (-scores.get(at, 0), names[at].count(".")))[:most]
    chosen = {names[at]: fields[names[at]] for at in sorted(kept)}
    return {name: clip_middle(cell, _WIDTH) if type(cell) is str else cell for name, cell in chosen.items()}
