"""The records that match the query, whole."""

from ..._text.query import MATCHES
from ..._text.values import Json, as_text, dump
from ..shapes.table import LINE, Table
from .cells import cell_text
from .columns import BLANKS
from .sheet import Sheet, clip_middle

_SHARE = 0.45
_MOST_RECORDS = 24


def show_matches(sheet: Sheet, tables: list[Table]) -> None:
    search = sheet.brief.search
    if not search:
        return
    rows = [(table, row) for table in tables if not table.is_single for row in range(table.size)]
    texts = [text for table in tables if not table.is_single for text in _texts(table)]
    ranked = search.rank(texts, _MOST_RECORDS)
    if not ranked:
        if rows:
            sheet.add((1,), f"None of {len(rows):,} rows holds a word of the query.")
        return
    sheet.add((1,), MATCHES)
    for rank, (table, row) in enumerate(rows[index] for index in ranked):
        within = f" in {cell_text(table.within[row], 160)}" if table.within and table.within[row] else ""
        lines = table.columns.get(LINE)
        place = f"line {as_text(lines[row])}" if lines else f"{table.name} row {row}"
        fields = {name: cells[row] for name, cells in table.columns.items() if name != LINE}
        record = table.records[row] if table.records and "key" not in table.columns else fields
        # Later matches get less room, so that one large record cannot crowd out the rest.
        share = min(sheet.share_after(0.3 if rank == 0 else 0.08), _SHARE + 0.1 * (rank < 4))
        forms = [("", record), *((" (main fields)", _main_fields(fields, sheet, most)) for most in (40, 12))]
        sheet.add_first(
            (1, rank), (f"{place}{within}{remark}: {dump(form)}" for remark, form in forms), share=share
        )


def _texts(table: Table) -> list[str]:
    """Each row's values as one text, after the labels of the records that hold it."""
    columns = [cells for name, cells in table.columns.items() if name != LINE]
    rows = zip(table.within or [""] * table.size, *columns, strict=True)
    return [" ".join(as_text(cell) for cell in row if cell) for row in rows]


def _main_fields(fields: dict[str, Json], sheet: Sheet, most: int) -> dict[str, Json]:
    """Those that the query names or matches, and then the shallowest. No links, and nothing empty."""
    search = sheet.brief.search
    names = [name for name, cell in fields.items() if cell not in BLANKS and not _is_link(cell)]
    scores = search.scores([f"{name.replace('_', ' ')} {as_text(fields[name])}" for name in names])
    kept = sorted(range(len(names)), key=lambda at: (-scores.get(at, 0), names[at].count(".")))[:most]
    chosen = {names[at]: fields[names[at]] for at in sorted(kept)}
    return {name: clip_middle(cell, 300) if type(cell) is str else cell for name, cell in chosen.items()}


def _is_link(cell: Json) -> bool:
    return type(cell) is str and cell.startswith(("http://", "https://"))
