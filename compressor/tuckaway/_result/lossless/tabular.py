"""Which values are worth a table, and which read better where they stand."""

from collections import Counter
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from ..._text.values import Json, dump
from ..records.flatten import Members, is_map, rows_in
from .columns import identities
from .notation import BRANCH
from .writer import Code

FEWEST_ROWS = 3
WORTH_A_TABLE = 200
"""Characters."""

_MOST_KEYS = 300
_ALIKE = 0.4


def records_in(holders: Sequence[Json]) -> Members | None:
    """The records in these arrays, or in these objects used as maps, if they make a table."""
    if type(holders[0]) is dict and not is_map(holders, len(set(chain.from_iterable(holders)))):
        return None
    members = rows_in(holders)
    return members if len(members.records) >= FEWEST_ROWS and _likeness(members.records) >= _ALIKE else None


def branch_of(members: Members) -> str | None:
    """The key under which records hold more records like themselves, as the folders of a tree do."""
    kind = dict if members.keys else list
    fields = set(chain.from_iterable(members.records))
    held = (
        key for record in members.records for key, value in record.items() if value and type(value) is kind
    )
    for key in dict.fromkeys(held):
        inner = rows_in([record[key] for record in members.records if type(record.get(key)) is kind]).records
        inner_fields = set(chain.from_iterable(inner)) if _likeness(inner) else set()
        if key in inner_fields or (inner_fields and inner_fields == fields - {key}):
            return str(key)
    return None


def unfolded(members: Members, branch: str) -> tuple[Members, list[int]]:
    """Each record of a tree followed by those below it, and the depth of each."""
    rows, depths, kind = Members([], [], []), list[int](), dict if members.keys else list

    def add(found: Members, at: int, parent: int, depth: int) -> None:
        record = found.records[at]
        holder = record.get(branch)
        below = rows_in([holder]) if type(holder) is kind else Members([], [], [])
        if not all(type(member) is dict for member in below.records):
            below = Members([], [], [])
        rows.records.append(record | {branch: Code(BRANCH)} if below.records else record)
        rows.keys.extend(found.keys[at : at + 1])
        rows.parents.append(parent)
        depths.append(depth)
        for index in range(len(below.records)):
            add(below, index, parent, depth + 1)

    for at, parent in enumerate(members.parents):
        add(members, at, parent, 0)
    return rows, depths


def is_worth_a_lookup(objects: Sequence[Json]) -> bool:
    """Small objects read better in their rows than behind a key."""
    large = len(dump(objects)) >= WORTH_A_TABLE * len(objects)
    return len(objects) >= FEWEST_ROWS and large and _likeness(objects) >= 0.7


def keys_to_flatten(values: Sequence[Json]) -> list[str] | None:
    """The keys of objects that should become columns.

    None for other values, for maps, and for a few objects that repeat and differ in several fields.
    """
    if _likeness(values) < 0.5:
        return None
    distinct = list(dict(zip(identities(values), values, strict=True)).values())
    if len(distinct) == 1 or records_in(values) or not (keys := key_order(values)):
        return None
    differing = sum(any(item.get(key) != distinct[0].get(key) for item in distinct) for key in keys)
    return keys if len(distinct) > 0.6 * len(values) or differing <= 2 else None


def key_order(objects: Sequence[dict[str, Json]]) -> list[str] | None:
    """An order of keys that every object follows, if there is one."""
    orders = dict.fromkeys(map(tuple, objects))
    keys = dict.fromkeys(chain.from_iterable(orders))
    if all(len(order) == len(keys) for order in orders):
        return list(keys) if len(orders) == 1 else None
    sorter = TopologicalSorter(dict.fromkeys(keys, ()))
    for earlier, later in dict.fromkeys(chain.from_iterable(map(pairwise, orders))):
        sorter.add(later, earlier)
    try:
        return list(sorter.static_order())
    except CycleError:
        return None


def usual_order(objects: Sequence[dict[str, Json]]) -> list[str]:
    """The commonest order of keys, and then the keys that it lacks."""
    [(order, _)] = Counter(map(tuple, objects)).most_common(1)
    return list(dict.fromkeys(chain(order, *objects)))


def _likeness(values: Sequence[Json]) -> float:
    """The share of a table's cells that these values would fill. Zero unless they are objects."""
    if not all(type(value) is dict for value in values):
        return 0
    keys = len(set(chain.from_iterable(values)))
    return sum(map(len, values)) / (keys * len(values)) if 0 < keys <= _MOST_KEYS else 0
