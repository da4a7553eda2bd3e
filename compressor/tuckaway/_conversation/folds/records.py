"""What changed between two JSON values, by record, and the way back from the changes to the value."""

import re
from collections.abc import Iterator

from ..._result.records.table import Table
from ..._text.values import NUMBER, STRING, Json, Parser, dump
from ..._text.wording import counted

_MOST_DEPTH = 3
_MOST_COUNTED = 10
"""A model can find an item by its place only among this many."""
_ROOT = "the result"
_STEP = rf"\.?\w+|\[(?:(?:[\w.]+|{STRING})=)?(?:{STRING}|{NUMBER})\]"
_PATH = rf"(?P<path>{_ROOT}|(?:(?>{_STEP}))++)"
_CHANGE = re.compile(
    rf"(?P<verb>changed|added|removed) {_PATH}(?: at index (?P<index>\d+))?(?:: (?P<values>.*))?"
)
_ORDER = re.compile(rf"{_PATH} is now in this order: (?P<steps>.*)")
_BY_FIELD = re.compile(rf"\[([\w.]+|{STRING})=(.*)\]")


def changed_records(before: Json, after: Json, characters: int) -> str | None:
    """One line for each change, or None if they are longer than `characters`."""
    changes = []
    for change in _changes(before, after, ""):
        characters -= len(change)
        if characters < 0:
            return None
        changes.append(change)
    return "\n".join(changes) or "Only the spacing differs."


def with_changed_records(before: Json, changes: str) -> Json:
    """The inverse of `changed_records`."""
    whole = [Parser().parse(dump(before))]
    for line in changes.split("\n"):
        if order := _ORDER.fullmatch(line):
            holder, key = _place(whole, order["path"])
            old = holder[key]
            keys = [_key(old, step) for step in re.findall(_STEP, order["steps"])]
            holder[key] = [old[key] for key in keys] if type(old) is list else {key: old[key] for key in keys}
        elif change := _CHANGE.fullmatch(line):
            _apply(change, *_place(whole, change["path"]))
    return whole[0]


def _changes(old: Json, new: Json, path: str) -> Iterator[str]:
    if old == new and dump(old) == dump(new):
        return
    if not (members := _members(old, new)):
        yield f"changed {_name(path)}: {dump(old)} → {dump(new)}"
        return
    olds, news = members
    if type(old) is list and len(old) != len(new):
        yield f"{_name(path)}: {counted(len(old), 'item')}, now {len(new):,}"
    yield from (f"removed {_name(path + step)}" for step in reversed(olds) if step not in news)
    for index, (step, value) in enumerate(news.items()):
        if step in olds:
            yield from _changes(olds[step], value, path + step)
        else:
            place = "" if index == len(news) - 1 else f" at index {index}"
            yield f"added {_name(path + step)}{place}: {dump(value)}"
    if _shared(olds, news) != _shared(news, olds):
        yield f"{_name(path)} is now in this order: {' '.join(news)}"


def _shared(members: dict[str, Json], others: dict[str, Json]) -> list[str]:
    return [step for step in members if step in others]


def _members(old: Json, new: Json) -> tuple[dict[str, Json], dict[str, Json]] | None:
    """The members of both values, by the step that leads to each. None if they cannot be paired."""
    if type(old) is dict and type(new) is dict:
        return {_key_step(key): old[key] for key in old}, {_key_step(key): new[key] for key in new}
    if not (type(old) is list and type(new) is list and old and new):
        return None
    if identified := _identified(old, new):
        return identified
    if old[_MOST_COUNTED:] != new[_MOST_COUNTED : len(old)]:
        return None
    return {f"[{at}]": item for at, item in enumerate(old)}, {f"[{at}]": item for at, item in enumerate(new)}


def _key_step(key: str) -> str:
    return f".{key}" if re.fullmatch(r"[^\W\d]\w*", key) else f"[{dump(key)}]"


def _identified(old: list[Json], new: list[Json]) -> tuple[dict[str, Json], dict[str, Json]] | None:
    """The items of both lists by a field that identifies them."""
    if not all(type(item) is dict for item in (*old, *new)):
        return None
    olds, news = ([dict(leaves(item)) for item in items] for items in (old, new))
    lasting = {name: [row[name] for row in news] for name in news[0] if _identifies(name, olds, news)}
    if not (label := Table("items", len(new), dict(lasting)).label):
        return None
    name = label if re.fullmatch(r"[\w.]+", label) else dump(label)
    return (
        {f"[{name}={dump(row[label])}]": item for row, item in zip(olds, old, strict=True)},
        {f"[{name}={dump(row[label])}]": item for row, item in zip(news, new, strict=True)},
    )


def leaves(record: dict[str, Json], depth: int = _MOST_DEPTH, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """The strings and numbers of a record and of the objects in it, by their dotted names."""
    for key, value in record.items():
        if type(value) in (str, bytes):
            yield prefix + key, value
        elif type(value) is dict and depth > 1:
            yield from leaves(value, depth - 1, f"{prefix}{key}.")


def _identifies(name: str, olds: list[dict[str, Json]], news: list[dict[str, Json]]) -> bool:
    """Whether a field differs between all records. One that is new in each, such as a time, will not do."""
    old, new = ({row.get(name) for row in rows} - {None} for rows in (olds, news))
    return (len(old), len(new)) == (len(olds), len(news)) and not old.isdisjoint(new)


def _name(path: str) -> str:
    return path.lstrip(".") or _ROOT


def _place(whole: list[Json], path: str) -> tuple[Json, Json]:
    """The list or object that a path ends in, and the key there."""
    holder: Json = whole
    key: Json = 0
    for step in () if path == _ROOT else re.findall(_STEP, path):
        holder = holder[key]
        key = _key(holder, step)
    return holder, key


def _key(holder: Json, step: str) -> Json:
    """The key or the index that a step means. None for a record that is not there."""
    if not step.startswith("["):
        return step.lstrip(".")
    if type(holder) is dict:
        return Parser().parse(step[1:-1])
    if not (field := _BY_FIELD.fullmatch(step)):
        return int(step[1:-1])
    name, value = Parser().parse(field[1]) if field[1][0] == '"' else field[1], Parser().parse(field[2])
    return next((at for at, item in enumerate(holder) if (name, value) in leaves(item)), None)


def _apply(change: re.Match[str], holder: Json, key: Json) -> None:
    if change["verb"] == "removed":
        del holder[key]
        return
    value, end = Parser().parse_at(change["values"])
    index = int(change["index"] or len(holder))
    if change["verb"] == "changed":
        holder[key] = Parser().parse(change["values"][end:].removeprefix(" → "))
    elif type(holder) is list:
        holder.insert(index, value)
    else:
        members = list(holder.items())
        members.insert(index, (key, value))
        holder.clear()
        holder.update(members)
