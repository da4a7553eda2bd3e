"""JSON values that keep their spelling.

A number is held as the `bytes` that spelled it. That keeps `1.10` and 30-digit integers exact, differs
from the string "1.10", can be hashed, and lets the standard library's parser stay in C.
"""

import json
from typing import Any, TypeAlias

import orjson

Json: TypeAlias = Any
"""None, bool, str, bytes (a number), or a list or dict of these."""

NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
STRING = r'"(?:[^"\\]++|\\.)*+"'

_NUMBERS: dict[str, Any] = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), str.encode)


class Parser:
    """Parses JSON and notes whether a key was repeated. Both values are kept, the second as `key#2`."""

    def __init__(self) -> None:
        self.repeated_keys = False
        decoder = json.JSONDecoder(object_pairs_hook=self._object, **_NUMBERS)
        self.parse = decoder.decode
        self.parse_at = decoder.raw_decode

    def _object(self, pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        members = dict(pairs)
        if len(members) == len(pairs):
            return members
        self.repeated_keys = True
        seen: dict[str, int] = {}
        members = {}
        for key, value in pairs:
            seen[key] = seen.get(key, 0) + 1
            members[key if seen[key] == 1 else f"{key}#{seen[key]}"] = value
        return members


def dump(value: Json, *, indent: bool = False) -> str:
    """Minified JSON. Raises TypeError on half a surrogate pair, or on nesting deeper than 254."""
    return orjson.dumps(value, default=orjson.Fragment, option=orjson.OPT_INDENT_2 if indent else 0).decode()


def check(value: Json) -> None:
    """Raise what `dump` would, without the cost of spelling the numbers."""
    orjson.dumps(value, default=len)


def embedded(text: str) -> Json:
    """The object or array that a string holds as JSON, or None."""
    if text[:1] not in ("{", "[") or text.rstrip()[-1] not in "}]":
        return None
    try:
        value = Parser().parse(text)
        dump(value)
    except (ValueError, TypeError, RecursionError):
        return None
    return value


def from_python(data: object) -> Json:
    """Ordinary Python data as a `Json` value."""
    return Parser().parse(json.dumps(data, default=str))


def as_text(value: Json) -> str:
    """A string as it is, and any other value as JSON."""
    kind = type(value)
    return value if kind is str else value.decode() if kind is bytes else dump(value)
