"""Names as an outline: one line for each node of a tree, or each folder, with the names in it."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice

from ..._text.values import as_text
from .cells import cell_text
from .table import Table

_MOST_PARENTS = 600
_SHORTEST_LINE = 700
"""The characters of names that any parent may list. Where parents are few, they share more."""
_WIDTH = 120
_USUAL, _USUAL_SHARE = 10, 1 / 40
"""A name is left to the counts if it occurs so often, and in this share of the rows."""


def outline(table: Table, group: str, budget: int) -> Iterator[str]:
    """The shallowest parents first. `group` is the column that names them, unless the table is a tree."""
    children = _by_folder(table, group) if group else _by_branch(table)
    uses = Counter(name for _, names in children for name in names)
    usual = max(_USUAL, _USUAL_SHARE * table.size)
    room = max(min(_SHORTEST_LINE, budget), budget // len(children))
    for parent, names in children[:_MOST_PARENTS]:
        texts = [cell_text(name, _WIDTH) for name in islice((n for n in names if uses[n] < usual), room)]
        listed = texts[: bisect(list(accumulate(len(text) + 2 for text in texts)), room) + 1]
        more = [f"+{len(names) - len(listed):,} more"] if len(listed) < len(names) else []
        if listed:
            yield f"  {cell_text(parent, _WIDTH)}: {', '.join([*listed, *more])}"


def _by_branch(table: Table) -> list[tuple[str, list[str]]]:
    labels = list(map(as_text, table.columns[table.label or ""]))
    children: defaultdict[int | None, list[str]] = defaultdict(list)
    for label, branch in zip(labels, table.branches, strict=True):
        children[branch].append(label)
    return [("(top)" if branch is None else labels[branch], names) for branch, names in children.items()]


def _by_folder(table: Table, group: str) -> list[tuple[str, list[str]]]:
    children: defaultdict[str, list[str]] = defaultdict(list)
    for folder, name in zip(table.columns[group], table.columns["name"], strict=True):
        children[as_text(folder)].append(as_text(name))
    return sorted(children.items(), key=lambda item: item[0].count("/") + item[0].count("\\"))
