"""One long string that an SDK has wrapped, in JSON or in an object as Python prints it.

Its view is a here-document: the wrapper on one line with `<<TEXT` in the string's place, then the string
without its escapes, then `TEXT`. The string may itself be a wrapper, to any depth.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from .._text.source import Source, once_per_source
from .._text.values import Json, dump, embedded
from .formats import recognise
from .records.shapes import Nested

PLACE = "\0"
"""Stands for the string in a wrapper. No JSON or printed object holds this character unescaped."""
OPENS_AS_DATA = re.compile(
    r"""\s*+(?: [\[({] [\[({\s]*+ (?: ["'\]}] | \w+\( | [\w.+-]+ \s* [,\]] (?!\ ?[^\W\dtfnTFN]) )
              | "[\[{]            # JSON that was encoded twice
              | (?:\w+\()? \w+=\S # an object's fields
            )""",
    re.VERBOSE,
)
LITERAL = r"""((?:"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?))"""
"""A string in JSON or Python. It lacks its closing quote where the text was cut."""

_PRINTED_PATH = "inner"
"""What `retrieve` calls the string where the wrapper is not whole JSON, and so has no paths."""
_SPELLED = re.compile(r"""(?:[^\\]++|\\[\\'"/bfnrt]|\\x[\da-f]{2}|\\u[\da-fA-F]{4}|\\U000[\da-f]{5})*+""")
_SPACING = re.compile(rf"{LITERAL}|(?<=[\[{{,:])\s+|\s+(?=[\]}}])")
_DEEPEST_STRING = 4
_MOST_MEMBERS = 40
"""JSON with more members than this beside a long string is data in its own right."""
_MOST_STRINGS = 200
"""The same for a printed object."""
_SHORTEST_SHARE = 10
"""A wrapper and its copies of the string, however indented, are not this many times as long as the string."""


@dataclass(frozen=True)
class Carried:
    wrapper: str
    """One line, with PLACE for the string, and `JSON.parse(PLACE)` for a second copy of its data."""
    content: Source
    path: str
    """Where the string is, as `retrieve` spells it."""

    @property
    def in_json(self) -> bool:
        return self.path != _PRINTED_PATH


@once_per_source
def carried_by(source: Source) -> Carried | None:
    if not OPENS_AS_DATA.match(source.raw) or not source.exact:
        return None
    shape = recognise(source) if source.raw[:100].lstrip().startswith(("{", "[")) else None
    if isinstance(shape, Nested) and shape.kind == "json" and shape.faithful:
        carried = None if shape.stream else _in_json(shape.value, len(source.raw) // _SHORTEST_SHARE)
    else:
        carried = _in_printed(source.raw.strip())
    return carried if carried and len(carried.wrapper) <= len(carried.content.raw) else None


def filled(wrapper: str, string: str) -> str:
    """The wrapper with a string in its place. Quotes that the wrapper has kept say how to escape it."""
    if (copy := f"JSON.parse({PLACE})") in wrapper:
        is_python = f"'{PLACE}" in wrapper
        wrapper = wrapper.replace(copy, repr(json.loads(string)) if is_python else dump(embedded(string)))
    if f"'{PLACE}" in wrapper:
        return wrapper.replace(PLACE, repr(f'{string}"')[1:-2])  # the added quote makes repr choose '
    return wrapper.replace(PLACE, dump(string)[1:-1] if f'"{PLACE}' in wrapper else dump(string))


def unquoted(literal: str) -> tuple[str, str]:
    """The text of a LITERAL, and its end: the closing quote, or what is left of a cut escape."""
    quote, spelled = literal[0], _SPELLED.match(literal, 1)[0]  # type: ignore[index]
    end = literal[1 + len(spelled) :]
    if not end and spelled.endswith(quote) and (len(spelled) - len(spelled[:-1].rstrip("\\"))) % 2:
        spelled, end = spelled[:-1], quote
    if quote == '"':
        with suppress(ValueError):
            return json.loads(f'"{spelled}"'), end
    spelled = spelled.replace("\\/", "\\\\/") if "\\/" in spelled.replace("\\\\", "") else spelled
    return spelled.encode("latin-1", "backslashreplace").decode("unicode_escape"), end


def compact(text: str) -> str:
    """JSON without its spacing, and otherwise as it was spelled. It need not be whole."""
    return _SPACING.sub(r"\1", text)


def _in_json(value: Json, shortest: int) -> Carried | None:
    strings = list(_long_strings(value, shortest, "", _DEEPEST_STRING))
    if not strings:
        return None
    path, string = max(strings, key=lambda found: len(found[1]))
    wrapper = _with_place(value, string, embedded(string) if len(dump(value)) > 1.3 * len(string) else None)
    return Carried(dump(wrapper), Source(string), path.lstrip("."))


def _long_strings(value: Json, shortest: int, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if type(value) is str and len(value) >= shortest:
        yield path, value
    elif type(value) in (dict, list) and depth and len(value) <= _MOST_MEMBERS:
        for key, member in value.items() if type(value) is dict else enumerate(value):
            step = f".{key}" if str(key).isidentifier() else f"[{dump(key)}]"
            yield from _long_strings(member, shortest, path + step, depth - 1)


def _with_place(value: Json, string: str, data: Json, depth: int = _DEEPEST_STRING) -> Json:
    """Bytes are written as they are, without quotes."""
    if value == string:
        return PLACE.encode()
    if data and value == data and dump(value) == dump(data):  # the order of keys counts too
        return f"JSON.parse({PLACE})".encode()
    if depth and type(value) is dict:
        return {key: _with_place(member, string, data, depth - 1) for key, member in value.items()}
    if depth and type(value) is list and len(value) <= _MOST_MEMBERS:
        return [_with_place(member, string, data, depth - 1) for member in value]
    return value


def _in_printed(text: str) -> Carried | None:
    """Found by its quotes alone, so that it is found in JSON that was cut, too."""
    first = re.split(LITERAL, text, maxsplit=_MOST_STRINGS)
    literal = max(first[1::2], key=len, default="")
    if PLACE in text or len(literal) * _SHORTEST_SHARE < len(text) or not literal:
        return None
    string, end = unquoted(literal)
    if len(end) > len("\\U0000") or re.search("[\ud800-\udfff]", string):
        return None
    wrapper = text.replace(literal, literal[0] + PLACE + end)
    if literal[0] == "'" and string.startswith(("{", "[")) and 4 * len(wrapper) > len(string):
        with suppress(ValueError, RecursionError):
            data = json.loads(string)
            wrapper = wrapper.replace(repr(data), f"JSON.parse({PLACE})") if data else wrapper
    if "\n" in wrapper and text.startswith(("{", "[")):
        wrapper = compact(wrapper)
    is_assignment = re.fullmatch(rf"\w+=.{PLACE}.?;?", wrapper)
    return None if "\n" in wrapper or is_assignment else Carried(wrapper, Source(string), _PRINTED_PATH)
