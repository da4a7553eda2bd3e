"""A tree as an outline: one line for each node that has children, level by level."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ..._text.wording import first_of
from ..ranking.pack import Line, Place
from .cells import cell_text
from .table import Table

_MOST_CHILDREN = 45
_MOST_PARENTS = 600
_WIDTH = 60


def outline(table: Table, place: Place) -> Iterator[Line]:
    labels = table.columns[table.label or ""]
    children: defaultdict[int | None, list[str]] = defaultdict(list)
    for label, branch in zip(labels, table.branches, strict=True):
        children[branch].append(cell_text(label, _WIDTH))
    yield Line(
        place,
        f"  Parents and their children, by {cell_text(table.label, _WIDTH)}; the deepest may be left out:",
    )
    lines = []
    for branch, names in islice(children.items(), _MOST_PARENTS):
        parent = "(top)" if branch is None else cell_text(labels[branch], _WIDTH)
        lines.append(f"  {parent}: {first_of(names, _MOST_CHILDREN)}")
    yield from (Line((*place, order), text) for order, text in enumerate(dict.fromkeys(lines)))
