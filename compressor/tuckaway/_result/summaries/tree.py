"""A tree as an outline: one line for each node that has children."""

from collections import defaultdict

from ..._text.values import as_text
from .cells import cell_text
from .rows import Profile
from .sheet import Place, Sheet, counted

_CHILDREN_AT_FIRST = 45


def show_tree(sheet: Sheet, profile: Profile, place: Place, share: float) -> bool:
    """False if the nodes have no names to show."""
    table = profile.table
    if not table.label or not table.within:
        return False
    children: defaultdict[int | None, list[int]] = defaultdict(list)
    for row, branch in enumerate(table.branches):
        children[branch].append(row)
    # One short column that varies, such as a version or a size, stands beside each name if there is room.
    short = [c for c in profile.varied if c.name != table.label and c.width < 10 and len(c.counts) > 5]
    extra = short[:1] if table.size * 9 < sheet.left(share) * 1.2 else []
    beside = "".join(f" with {cell_text(column.name, 60)}" for column in extra)
    sheet.add(place, f"  Each parent and its children, by {cell_text(table.label, 60)}{beside}:", share)
    labels, shown = table.columns[table.label], 0
    seen: set[str] = set()
    for branch, rows in children.items():  # level by level
        names = [
            " ".join(cell_text(cells[row], 60) for cells in (labels, *(c.cells for c in extra))).strip()
            for row in rows[:_CHILDREN_AT_FIRST]
        ]
        more = f", +{len(rows) - len(names):,} more" * (len(rows) > len(names))
        parent = "(top)" if branch is None else cell_text(as_text(labels[branch]), 60)
        line = f"  {parent}: {', '.join(names)}{more}"
        if line not in seen and not sheet.add(place, line, share):
            break
        seen.add(line)
        shown += len(names)
    if shown < table.size:
        sheet.add(
            place,
            f"  {counted(table.size - shown, 'row')} not listed: the deepest, and those marked as more.",
        )
    return True
