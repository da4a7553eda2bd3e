"""XML as records. Attributes and child elements become fields, and a flag like `<skipped/>` is `true`."""

import re
from typing import TYPE_CHECKING

from ..._text.source import Source
from ..._text.values import NUMBER, Json, check
from ..records.shapes import Nested
from .html import FRAGMENT

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_OPENING = re.compile(r"\s*<[?!A-Za-z]")
_NUMBER = re.compile(NUMBER)


def parse(source: Source) -> Nested | None:
    if not _OPENING.match(source.text) or FRAGMENT.match(source.text) or "<!ENTITY" in source.text:
        return None
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(source.text.lstrip())
        valued = {element.tag for element in root.iter() if element.text and not element.text.isspace()}
        value = {_local(root.tag): _convert(root, _repeated(root), valued)}
        check(value)
    except (ElementTree.ParseError, ValueError, TypeError, RecursionError):
        return None
    return Nested("xml", source, value)


def _repeated(root: "Element") -> set[tuple[str, str]]:
    """Each parent and child tag that is a list somewhere, and so must be a list everywhere."""
    repeated = set()
    for parent in root.iter():
        seen = set()
        for child in parent:
            if child.tag in seen:
                repeated.add((parent.tag, child.tag))
            seen.add(child.tag)
    return repeated


def _convert(element: "Element", repeated: set[tuple[str, str]], valued: set[str]) -> Json:
    """`valued` are the tags that hold text somewhere. Where they are empty, they are null and no flag."""
    fields = {_local(name): _scalar(value) for name, value in element.items()}
    attributes, texts = set(fields), [element.text or ""]
    for child in element:
        name, value = _local(child.tag), _convert(child, repeated, valued)
        name += "_element" * (name in attributes)
        if (element.tag, child.tag) in repeated and type(fields.setdefault(name, [])) is list:
            fields[name].append(value)
        else:
            fields[name + "_element" * (name in fields)] = value
        texts.append(child.tail or "")
    text = " ".join(filter(None, map(str.strip, texts)))
    if not fields:
        return _scalar(text) if text else None if element.tag in valued else True
    return fields | {"_text" if "text" in fields else "text": text} if text else fields


def _scalar(text: str) -> Json:
    return text.encode() if _NUMBER.fullmatch(text) else text


def _local(name: str) -> str:
    return name.rpartition("}")[2] if name[0] == "{" else name
