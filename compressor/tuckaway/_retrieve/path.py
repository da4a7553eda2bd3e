"""Selecting part of nested data, as in `items[3].body`, `items[*].id` or `["odd key"][0:5]`."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from .._model.errors import TuckawayError
from .._text.values import STRING, Json, dump, embedded

_STEP = re.compile(
    rf"""\.?(?:\[(?P<quoted>{STRING})\]|(?P<bare_quoted>{STRING})|\['(?P<single>[^']*)'\]|(?P<every>\[\*?\]|\*)"""
    r"|\[(?P<index>-?\d{1,12})\]|\[(?P<slice>(?:-?\d{1,12})?:(?:-?\d{1,12})?)\]|(?P<key>[^.\[\]]+))"
)


def select(root: Json, path: str) -> Json:
    rest = "" if path in ("$", ".") else path.removeprefix("$.") if path[:2] != "$[" else path[1:]
    values, many = [root], False
    while rest:
        values = list(map(_opened, values))
        step = _STEP.match(rest)
        if not step:
            raise TuckawayError(f"Cannot read the path at {rest[:60]!r}. Write items[3].body or items[*].id.")
        key, length = _key(step, rest, values)
        found = [child for value in values for child in _children(value, step, key)]
        # Views call the rows of a top-level array `items`.
        if not found and not (key == "items" and values[0] is root and type(root) is list):
            raise TuckawayError(
                f"Nothing is at {path[: len(path) - len(rest) + length]!r}. {_hint(values[0])}"
            )
        values, rest = found or values, rest[length:]
        many = many or bool(step["every"] or step["slice"])
    return values if many else values[0]


def step_to(path: str, step: str | int) -> str:
    """The path of a member or an item, as `select` reads it."""
    if isinstance(step, int):
        return f"{path}[{step}]"
    return f"{path}.{step}".removeprefix(".") if step.isidentifier() else f"{path}[{dump(step)}]"


def children_of(value: Json, path: str) -> Iterator[tuple[str, str | None, Json]]:
    """The path, key and value of each member or item. JSON in a string is read as `select` reads it."""
    if type(value) is dict:
        for key, member in value.items():
            yield step_to(path, key), key, _opened(member)
    elif type(value) is list:
        for index, item in enumerate(value):
            yield step_to(path, index), None, _opened(item)


def values_in(root: Json) -> Iterator[tuple[str, str | None, Json]]:
    """As `children_of`, at every depth, in the order of the text."""
    pending = [children_of(root, "")]
    while pending:
        if (child := next(pending[-1], None)) is None:
            pending.pop()
            continue
        yield child
        if type(child[2]) in (dict, list):
            pending.append(children_of(child[2], child[0]))


def _opened(value: Json) -> Json:
    return (embedded(value) or value) if type(value) is str else value


def _key(step: re.Match[str], rest: str, values: list[Json]) -> tuple[str | None, int]:
    """The key that a step names, and how much of `rest` names it. A key may itself hold dots."""
    if quoted := step["quoted"] or step["bare_quoted"]:
        try:
            return json.loads(quoted), step.end()
        except ValueError:
            return quoted[1:-1], step.end()
    if step["key"] and type(values[0]) is dict and step["key"] not in values[0]:
        for end in re.finditer(r"[.\[]|$", rest):
            if (key := rest[step.start("key") : end.start()]) in values[0]:
                return key, end.start()
    return step["key"] or step["single"], step.end()


def _children(value: Json, step: re.Match[str], key: str | None) -> Iterable[Json]:
    if type(value) is dict:
        return value.values() if step["every"] else [value[key]] if key in value else []
    if type(value) is not list:
        return []
    if step["every"]:
        return value
    if step["slice"]:
        return value[slice(*(int(end) if end else None for end in step["slice"].split(":")))]
    index = step["index"] or key or ""
    return (
        [value[int(index)]]
        if re.fullmatch(r"-?\d{1,12}", index) and -len(value) <= int(index) < len(value)
        else []
    )


def _hint(value: Json) -> str:
    if type(value) is dict:
        more = f" and {len(value) - 40:,} more" if len(value) > 40 else ""
        return f"The object there has the keys {', '.join(key[:40] for key in islice(value, 40))}{more}."
    if type(value) is list:
        return f"The array there has {len(value):,} items, counted from [0]."
    return "The value there is not an object or an array."
