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
from .lossless.strings import stringify, unstringify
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

_INNER = "inner"
"""What `retrieve` calls the string where no path of JSON leads to it."""
_ESCAPE = r"""\\[\\'"/bfnrt]|\\x[\da-f]{2}|\\u[\da-fA-F]{4}|\\U000[\da-f]{5}"""
_SPACING = re.compile(rf"{LITERAL}|(?<=[\[{{,:])\s+|\s+(?=[\]}}])")
_COPY = f"JSON.parse({PLACE})"
_OBJECT_IN_A_STRING = re.compile(r"""[=:] ?['"]\{(?:\\n|\\?")""")
_FIRST_BLOCK = re.compile(
    rf"""\[(?P<head>[^\[\]]{{1,80}}?[=:] ?)(?=['"]\{{){LITERAL}(?P<tail>[^\[\]]{{0,80}}?[)}}]), ?(?P=head)"""
)
_EACH = re.compile(rf"\[(?P<block>[^\[\]]*{PLACE}[^\[\]]*) for each record \((?P<style>[\w, ]+)\)\]")
_HEAD = 1_000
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
        return self.path != _INNER


@once_per_source
def carried_by(source: Source) -> Carried | None:
    if not OPENS_AS_DATA.match(source.raw) or not source.exact:
        return None
    shape = recognise(source) if source.raw[:100].lstrip().startswith(("{", "[")) else None
    has_blocks = _OBJECT_IN_A_STRING.search(source.raw, 0, _HEAD)
    if not (isinstance(shape, Nested) and shape.kind == "json" and shape.faithful):
        text = source.raw.strip("\r\n")
        carried = (has_blocks and _in_blocks(text)) or _in_printed(text)
    elif shape.stream:
        return None
    else:
        shortest = len(source.raw) // _SHORTEST_SHARE
        carried = (has_blocks and _in_blocks(dump(shape.value))) or _in_json(shape.value, shortest)
    return carried if carried and len(carried.wrapper) <= len(carried.content.raw) else None


def filled(wrapper: str, string: str) -> str:
    """The wrapper with a string in its place. Quotes that the wrapper has kept say how to escape it."""
    is_python = f"'{PLACE}" in wrapper
    if _COPY in wrapper:
        wrapper = wrapper.replace(_COPY, repr(json.loads(string)) if is_python else dump(embedded(string)))
    if each := _EACH.search(wrapper):
        blocks = (filled(each["block"], stringify(record, each["style"])) for record in embedded(string))
        return (
            f"{wrapper[: each.start()]}[{(', ' if is_python else ',').join(blocks)}]{wrapper[each.end() :]}"
        )
    if is_python:
        return wrapper.replace(PLACE, repr(f'{string}"')[1:-2])  # the added quote makes repr choose '
    return wrapper.replace(PLACE, dump(string)[1:-1] if f'"{PLACE}' in wrapper else dump(string))


def unquoted(literal: str) -> tuple[str, str]:
    """The text of a LITERAL, and its end: the closing quote, or what is left of a cut escape."""
    quote = literal[0]
    spelled = re.split(rf"^((?:[^\\{quote}]++|{_ESCAPE})*+)", literal[1:], maxsplit=1)[1]
    end = literal[1 + len(spelled) :]
    if quote == '"':
        with suppress(ValueError):
            return json.loads(f'"{spelled}"'), end
    spelled = re.sub(r"(\\\\)|\\(?=/)", r"\1", spelled)  # an escape that only JSON has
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
        return _COPY.encode()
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
    if literal[0] == "'" and _SHORTEST_SHARE * len(wrapper) > len(string):
        wrapper = _without_copies(wrapper, string)
    if "\n" in wrapper and text.startswith(("{", "[")):
        wrapper = compact(wrapper)
    is_assignment = re.fullmatch(rf"\w+=.{PLACE}.?;?", wrapper)
    return None if "\n" in wrapper or is_assignment else Carried(wrapper, Source(string), _INNER)


def _in_blocks(text: str) -> Carried | None:
    """A list of records of which each is JSON in a block of its own, as MCP servers return a list."""
    first = _FIRST_BLOCK.search(text, 0, _HEAD * _SHORTEST_SHARE)
    if not first or PLACE in text or "\n" in text:
        return None
    block = re.compile(rf"{re.escape(first['head'])}{LITERAL}{re.escape(first['tail'])}(?:, ?|(?=\]))")
    strings, at = [], first.start("head")
    while found := block.match(text, at):
        strings.append(unquoted(found[1])[0])
        at = found.end()
    styled = text.startswith("]", at) and strings and unstringify(strings)
    if not styled:
        return None
    quote, records = text[first.end("head")], dump(styled[0])
    each = f"{first['head']}{quote}{PLACE}{quote}{first['tail']} for each record ({styled[1]})"
    wrapper = _without_copies(text[: first.start("head")] + each + text[at:], records)
    return Carried(wrapper, Source(records), _INNER)


def _without_copies(wrapper: str, string: str) -> str:
    """The wrapper with _COPY wherever it spells out the data that the string holds as JSON."""
    if not (data := embedded(string)):
        return wrapper
    return wrapper.replace(repr(json.loads(string)) if f"'{PLACE}" in wrapper else dump(data), _COPY)
