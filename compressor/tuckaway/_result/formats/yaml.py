"""YAML as programs print it. Comments and anchors mean that a person wrote it, and then it is a document."""

import re
from typing import Any

from ..._model.limits import DEEPEST
from ..._runtime import deadline
from ..._text.source import Source
from ..._text.values import NUMBER, Json, as_text, check
from ..records.shapes import Nested

_LINE = re.compile(r"""\s*(?:- |-$|[\w"'./-][^:\s]*:(?: (?! )|$)|---$)""")
_COMMENT = re.compile(r"\s*#")
_NUMBER = re.compile(NUMBER)
_LINE_SHARE, _COMMENT_SHARE = 0.7, 0.02
_REMEMBERED_SCALARS = 50_000
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def parse(source: Source) -> Nested | None:
    is_written = source.share(_COMMENT) > _COMMENT_SHARE
    if is_written or source.share(_LINE) < _LINE_SHARE or not _LINE.match(source.sample[0]):
        return None
    import yaml

    try:
        documents = _build(yaml.CBaseLoader(source.text))
        check(documents)
    except (yaml.YAMLError, ValueError, TypeError):
        return None
    return Nested(
        "yaml", source, documents[0] if len(documents) == 1 else documents, stream=len(documents) > 1
    )


class _PlainScalars(dict[str, Json]):
    """The value of each unquoted scalar. Most of them repeat, keys above all, and are read only once."""

    def __missing__(self, text: str) -> Json:
        value = text.encode() if _NUMBER.fullmatch(text) else text
        if len(self) < _REMEMBERED_SCALARS:
            self[text] = value
        return value


def _build(parser: Any) -> list[Json]:
    """From libyaml's events, which is several times quicker than loading, and keeps numbers as spelled."""
    from yaml import events

    scalar, scalars = events.ScalarEvent, _PlainScalars(_WORDS)
    members: list[Json] = []
    outer: list[list[Json]] = []
    for event in iter(parser.get_event, None):
        kind = type(event)
        if kind is scalar:
            members.append(event.value if event.style else scalars[event.value])
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            deadline.check()
            outer.append(members)
            members = []
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            value = _mapping(members) if kind is events.MappingEndEvent else members
            members = outer.pop()
            members.append(value)
        if kind is events.AliasEvent or len(outer) > DEEPEST:
            raise ValueError("alias, or nested too deep")
    return members


def _mapping(members: list[Json]) -> dict[str, Json]:
    keys = members[::2]
    if set(map(type, keys)) - {str}:
        keys = list(map(as_text, keys))
    mapping = dict(zip(keys, members[1::2], strict=True))
    if len(mapping) < len(keys):
        raise ValueError("repeated key")
    return mapping
