"""Python's `repr` of rows, which is what a framework makes of a tool's return value by default.

It is read token by token and never evaluated. `ast` would need a hundred times the text's size in memory,
and would lose the spelling of numbers.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from sys import intern

from ..._runtime import deadline
from ..._text.source import Source
from ..._text.values import NUMBER, Json, as_text, check
from ..records.shapes import Nested
from .python_times import spelled_time

_OPENING = re.compile(r"\s*(?:[\[({]+\s*(?:['\d-]|[\w.]+\()|[A-Z]\w*\(\w+=)")
_STRING = r"""(?:'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")"""
_ONE_STRING = re.compile(_STRING)
_TIME = (
    r"(?:datetime\.)?(?:(?:datetime|date|time)\(\d|timedelta\()(?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
)
_TOKEN = re.compile(
    rf"\s*(?:b?(?P<text>{_STRING})|(?P<mark>[,:])|(?P<close>[\])}}])|(?P<number>{NUMBER})"
    rf"|(?P<word>None|True|False|nan|-?inf)\b(?!=)|(?P<keyword>\w+)=|(?P<time>{_TIME})"
    r"|(?P<open>[\w.]*\(|[\[{])|(?P<object><[^<>\n]*>|[\w.]+)|(?P<bad>\S))"
)
_WORDS = {"None": None, "True": True, "False": False, "nan": b"NaN"}
_NUMBER = re.compile(NUMBER)


def parse(source: Source) -> Nested | None:
    if not _OPENING.match(source.text, 0, 200) or not source.text[-200:].rstrip().endswith(tuple(")]}")):
        return None
    tokens = _TOKEN.finditer(source.text.rstrip())
    try:
        values = [_container(token["open"], tokens) for token in tokens]
        check(values)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return None
    value = values if len(values) > 1 else values[0]
    return Nested("json", source, value, stream=len(values) > 1, subject="Python data")


def unquoted(text: str) -> str:
    """The string of which `text` is the `repr`, or else `text` itself."""
    with suppress(ValueError):
        return as_text(_scalar("text", text)) if _ONE_STRING.fullmatch(text) else text
    return text


def _container(opening: str | None, tokens: Iterator[re.Match[str]]) -> Json:
    """The list, tuple, set, dict or constructor call that `opening` starts."""
    if opening is None:
        raise ValueError("text outside brackets")
    deadline.check()
    members: list[Json] = []
    keys: list[str] = []
    previous = "mark"
    for token in tokens:
        kind = token.lastgroup or ""
        text = token[kind]
        if kind == "close":
            return _built(opening, keys, members)
        if kind == "mark":
            if text == ":" and members:
                keys.append(intern(as_text(members.pop())))
        elif kind == previous == "text":  # as `pprint` breaks a long string
            members[-1] += _scalar(kind, text)
        elif kind == "bad" or previous not in ("mark", "keyword"):
            break
        elif kind == "keyword":
            keys.append(intern(text))
        else:
            members.append(_container(text, tokens) if kind == "open" else _scalar(kind, text))
        previous = kind
    raise ValueError("not a repr")


def _scalar(kind: str, text: str) -> Json:
    if kind == "time":
        return spelled_time(text)
    if kind != "text":
        return text.encode() if kind == "number" else _WORDS.get(text, text)
    if "\\" not in text:
        return text[1:-1]
    return text[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape")


def _built(opening: str, keys: list[str], members: list[Json]) -> Json:
    name = opening[:-1].rpartition(".")[2]
    if len(keys) == len(members) and (keys or opening == "{"):
        if len(set(keys)) < len(keys):
            raise ValueError("repeated key")
        return dict(zip(keys, members, strict=True))
    if not name:
        return members
    if len(members) == 1 or (name == "Timestamp" and members):  # a wrapper, such as Decimal('1.10')
        is_number = name == "Decimal" and _NUMBER.fullmatch(as_text(members[0]))
        return as_text(members[0]).encode() if is_number else members[0]
    names = [""] * (len(members) - len(keys)) + [f"{key}=" for key in keys]
    return f"{opening}{', '.join(key + as_text(member) for key, member in zip(names, members, strict=True))})"
