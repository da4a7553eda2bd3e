"""JSON as the benchmark reads it. None of the product's parsing is used, so that it can judge the product."""

import json
import re
from typing import Any

_SPACE = re.compile(r"\s*")
_STRING_OR_SPACE = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")|\s+')
_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+')


def _spelling(number: str) -> tuple[str, str]:
    return "number", number


_PLAIN = json.JSONDecoder()
EXACT = json.JSONDecoder(
    parse_int=_spelling, parse_float=_spelling, parse_constant=_spelling, object_pairs_hook=tuple
)
"""Keeps key order, duplicate keys and the spelling of numbers, so that only the same data compares equal."""


def documents(text: str, decoder: json.JSONDecoder = _PLAIN) -> list[tuple[Any, str]]:
    """Each document of JSON or JSON Lines, as its value and its text. Empty for any other text."""
    found, end = [], 0
    while (start := _skip_space(text, end)) < len(text):
        if text[start] not in "[{":
            return []
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            return []
        found.append((value, text[start:end]))
    return found


def minify(text: str) -> str:
    """JSON without its white space, one document a line. Other text is returned as it is."""
    return "\n".join(_STRING_OR_SPACE.sub(r"\1", source) for _, source in documents(text)) or text


def unescape(text: str) -> str:
    """Resolve JSON string escapes wherever they stand, since a view need not be valid JSON."""
    return _ESCAPES.sub(lambda run: str(json.loads(f'"{run[0]}"')), text)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
