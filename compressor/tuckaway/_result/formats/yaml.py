"""YAML as programs print it. Comments and anchors mean that a person wrote it, and then it is a document."""

import re
from collections.abc import Iterator
from typing import Any

from ..._model.limits import DEEPEST
from ..._text.source import Source
from ..._text.values import NUMBER, Json, dump
from ..shapes.records import Nested

_LINE = re.compile(r"""\s*(?:- |-$|[\w"'./-][^:\s]*:(?: (?! )|$)|---$)""")
_COMMENT = re.compile(r"\s*#")
_NUMBER = re.compile(NUMBER)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def parse(source: Source) -> Nested | None:
    if source.share(_LINE) < 0.7 or source.share(_COMMENT) > 0.02 or not _LINE.match(source.sample[0]):
        return None
    import yaml

    try:
        documents = _build(yaml.parse(source.text, yaml.CBaseLoader))
        dump(documents)
    except (yaml.YAMLError, ValueError, TypeError):
        return None
    return Nested(
        "yaml", source, documents[0] if len(documents) == 1 else documents, stream=len(documents) > 1
    )


def _build(events: Iterator[Any]) -> list[Json]:
    """From parser events, which is several times quicker than loading, and keeps numbers as spelled."""
    stack: list[list[Json]] = [[]]
    for event in events:
        kind = type(event).__name__
        if kind == "ScalarEvent":
            text = event.value
            stack[-1].append(
                text if event.style else text.encode() if _NUMBER.fullmatch(text) else _WORDS.get(text, text)
            )
        elif kind in ("MappingStartEvent", "SequenceStartEvent") and len(stack) < DEEPEST:
            stack.append([])
        elif kind == "SequenceEndEvent":
            members = stack.pop()
            stack[-1].append(members)
        elif kind == "MappingEndEvent":
            members = stack.pop()
            keys = [key if type(key) is str else dump(key) for key in members[::2]]
            if len(set(keys)) < len(keys):
                raise ValueError("repeated key")
            stack[-1].append(dict(zip(keys, members[1::2], strict=True)))
        elif not kind.startswith(("Stream", "Document")):
            raise ValueError("alias, or nested too deep")
    return stack[0]
