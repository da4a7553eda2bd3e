"""Which values are worth a table, and which read better where they stand."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from ..._text.values import Json, dump
from ..shapes.flatten import is_map
from .columns import identities

FEWEST_ROWS = 3
WORTH_A_TABLE = 200
"""Characters."""

_MOST_KEYS = 300


def records_in(holders: Sequence[Json]) -> list[Json]:
    """The records in these arrays, or in these objects used as maps, if they make a table."""
    keyed = type(holders[0]) is dict
    if keyed and not is_map(holders, len(set(chain.from_iterable(holders)))):
        return []
    records = list(chain.from_iterable(map(dict.values, holders) if keyed else holders))
    return records if len(records) >= FEWEST_ROWS and _likeness(records) >= 0.4 else []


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


def _likeness(values: Sequence[Json]) -> float:
    """The share of a table's cells that these values would fill. Zero unless they are objects."""
    if not all(type(value) is dict for value in values):
        return 0
    keys = len(set(chain.from_iterable(values)))
    return sum(map(len, values)) / (keys * len(values)) if 0 < keys <= _MOST_KEYS else 0
