"""Which values are worth a table, and which read better where they stand."""

from collections import Counter
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from ..._text.values import Json, dump
from ..records.flatten import Members, is_map, rows_in
from .columns import identities
from .strings import unstringify

FEWEST_ROWS = 3
WORTH_A_TABLE = 200
"""Characters."""

_MOST_KEYS = 300
_MOST_ORDERS = 40
_ALIKE = 0.4
_NEARLY_ALL = 0.9
_CELLS_FOR_A_KEY = 3
"""Each rare key lengthens the template, which the shared ones must pay for."""


def records_in(holders: Sequence[Json]) -> Members | None:
    """The records in these arrays, or in these objects used as maps, if they make a table."""
    if type(holders[0]) is dict and not is_map(holders, len(set(chain.from_iterable(holders)))):
        return None
    members = rows_in(holders)
    if len(members.records) < FEWEST_ROWS:
        return None
    records, _ = opened(members.records)
    return members if _likeness(records) >= _ALIKE or _share_a_core(records) else None


def opened(records: Sequence[Json]) -> tuple[Sequence[Json], str]:
    """Records that are JSON in strings as objects, with their style. Others as they are."""
    found = unstringify(records)
    return found if found and _likeness(found[0]) and key_order(found[0]) else (records, "")


def _share_a_core(records: Sequence[Json]) -> bool:
    """Whether objects have a few keys in common and many of their own, as the entries of a log do."""
    counts = Counter(chain.from_iterable(records)) if _likeness(records) else Counter()
    shared = sum(count for count in counts.values() if count > _NEARLY_ALL * len(records))
    return shared > _CELLS_FOR_A_KEY * len(counts)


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
    """An order of keys that as many objects as possible follow: the commonest orders are fitted in first."""
    agreed: list[dict[str, Json]] = []
    for order, _ in Counter(map(tuple, objects)).most_common(_MOST_ORDERS):
        if key_order([*agreed, dict.fromkeys(order)]) is not None:
            agreed.append(dict.fromkeys(order))
    return list(dict.fromkeys(chain(key_order(agreed) or (), *objects)))


def _likeness(values: Sequence[Json]) -> float:
    """The share of a table's cells that these values would fill. Zero unless they are objects."""
    if not all(type(value) is dict for value in values):
        return 0
    keys = len(set(chain.from_iterable(values)))
    return sum(map(len, values)) / (keys * len(values)) if 0 < keys <= _MOST_KEYS else 0
