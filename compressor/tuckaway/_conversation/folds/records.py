"""What changed between two JSON values, by record."""

from collections.abc import Iterator

from ..._result.records.table import Table
from ..._text.values import Json, dump

_MOST_DEPTH = 3


def changed_records(before: Json, after: Json, characters: int) -> str | None:
    """One line for each change, or None if they are longer than `characters`."""
    changes = []
    for change in _changes(before, after, ""):
        characters -= len(change)
        if characters < 0:
            return None
        changes.append(change)
    return "\n".join(changes) or "Only the layout or the order of keys differs."


def _changes(old: Json, new: Json, path: str) -> Iterator[str]:
    if old == new:
        return
    if type(old) is dict and type(new) is dict:
        steps = {key: f".{key}" if key.isidentifier() else f"[{dump(key)}]" for key in old | new}
        yield from _members(
            {steps[k]: v for k, v in old.items()}, {steps[k]: v for k, v in new.items()}, path
        )
    elif type(old) is list and type(new) is list and old and new:
        olds, news = _identified(old, new)
        if len(old) != len(new):
            yield f"{_name(path)}: {len(old):,} items, now {len(new):,}"
        if [step for step in olds if step in news] != [step for step in news if step in olds]:
            yield f"{_name(path)} is now in this order: {' '.join(news)}"
        yield from _members(olds, news, path)
    else:
        yield f"changed {_name(path)}: {dump(old)} → {dump(new)}"


def _members(old: dict[str, Json], new: dict[str, Json], path: str) -> Iterator[str]:
    for position, (step, value) in enumerate(new.items()):
        if step in old:
            yield from _changes(old[step], value, path + step)
        else:
            yield f"added {_name(path + step)}{f' at index {position}' * ('=' in step)}: {dump(value)}"
    yield from (f"removed {_name(path + step)}" for step in old if step not in new)


def _identified(old: list[Json], new: list[Json]) -> tuple[dict[str, Json], dict[str, Json]]:
    """The items of both lists by a field that identifies them, or else by position."""
    if all(type(item) is dict for item in (*old, *new)):
        olds, news = ([dict(_leaves(item, "", _MOST_DEPTH)) for item in items] for items in (old, new))
        unique = [name for name in news[0] if _is_unique(name, olds) and _is_unique(name, news)]
        # A field that changes between the two, such as a time, identifies nothing.
        lasting = {
            name: [row[name] for row in news]
            for name in unique
            if {r[name] for r in olds} & {r[name] for r in news}
        }
        if label := Table("items", len(new), dict(lasting)).label:
            name = label if label.replace(".", "_").isidentifier() else dump(label)
            return (
                {f"[{name}={dump(row[label])}]": item for row, item in zip(olds, old, strict=True)},
                {f"[{name}={dump(row[label])}]": item for row, item in zip(news, new, strict=True)},
            )
    return {f"[{at}]": item for at, item in enumerate(old)}, {f"[{at}]": item for at, item in enumerate(new)}


def _leaves(record: dict[str, Json], prefix: str, depth: int) -> Iterator[tuple[str, Json]]:
    for key, value in record.items():
        if type(value) in (str, bytes):
            yield prefix + key, value
        elif type(value) is dict and depth > 1:
            yield from _leaves(value, f"{prefix}{key}.", depth - 1)


def _is_unique(name: str, rows: list[dict[str, Json]]) -> bool:
    return len({row.get(name) for row in rows} - {None}) == len(rows)


def _name(path: str) -> str:
    return path.lstrip(".") or "the result"
