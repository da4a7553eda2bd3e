"""JSON: one document or a stream of them, perhaps between a few lines of other text."""

import re
from contextlib import suppress
from json import JSONDecodeError

from ..._model.limits import DEEPEST
from ..._text.source import Source
from ..._text.values import STRING, Json, Parser, dump, embedded
from ..shapes.records import Envelope, Nested

_OPENING = re.compile(r'^[ \t]*(?:\{\s*["}]|\[\s*(?:[\[{"\]]|[-\dtfnNI][\w.+-]*\s*[,\]]))', re.MULTILINE)
_SPACE = re.compile(r"\s*")
_SURROGATES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_STRUCTURE = re.compile(rf'{STRING}|[\[\]{{}},"]')
_MOST_STRAY_TEXT = 3_000


def parse(source: Source) -> Nested | None:
    opening = _OPENING.search(source.text, 0, _MOST_STRAY_TEXT)
    if not opening:
        return None
    # Text that is broken or nested too deep is left to the other formats.
    with suppress(ValueError, TypeError, RecursionError):
        try:
            return _read(source, source.text, opening.start())
        except TypeError:  # half a surrogate pair, which only its escape can show
            escaped = _SURROGATES.sub(lambda found: "\\" * bool(found[1]) + found[0], source.text)
            return _read(source, escaped, opening.start())
    return None


def _read(source: Source, text: str, start: int) -> Nested | None:
    parser, values = Parser(), list[Json]()
    at = _SPACE.match(text, start).end()  # type: ignore[union-attr]
    while text[at : at + 1] in ("{", "["):
        try:
            value, end = parser.parse_at(text, at)
        except JSONDecodeError as error:
            if not values and not start and _is_at_end(error):
                return _cut_short(source, text)
            break
        values.append(value)
        at = _SPACE.match(text, end).end()  # type: ignore[union-attr]
    around = len(text[:start].strip()) + len(text) - at
    if (
        not values
        or around > min(_MOST_STRAY_TEXT, len(text) // 4)
        or (at < len(text) and "\n" not in text[end:at])
    ):
        return None
    value = values if len(values) > 1 else values[0]
    dump(value)
    shape = _envelope(source, value) or Nested("json", source, value)
    shape.stream = len(values) > 1
    shape.whole = not around
    shape.faithful = shape.whole and not parser.repeated_keys and text is source.text
    if around:
        after = range(text.count("\n", 0, at), len(source.lines)) if at < len(text) else ()
        shape.stray_lines = [*range(text.count("\n", 0, start)), *after]
    if parser.repeated_keys:
        shape.remarks.append("Some objects repeat a key. The second is shown as key#2.")
    return shape


def _is_at_end(error: JSONDecodeError) -> bool:
    """Whether the text merely stops, perhaps before a note such as "[truncated]"."""
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 200 < error.pos


def _cut_short(source: Source, text: str) -> Nested | None:
    """The values that are complete, with the open brackets closed."""
    closers: list[str] = []
    end, closing = 0, ""
    for token in _STRUCTURE.finditer(text):
        mark = token[0]
        if mark in ("[", "{"):
            closers.append("]" if mark == "[" else "}")
        elif mark in ("]", "}") and closers:
            closers.pop()
        elif mark == "," and len(closers) < DEEPEST:
            end, closing = token.start(), "".join(closers)
        elif mark == '"':
            break
    value = Parser().parse(text[:end] + closing[::-1])
    dump(value)
    remark = (
        f"The JSON is cut off or broken after character {end:,} of {len(text):,}. Records may be missing."
    )
    return Nested("json", source, value, remarks=[remark])


def _envelope(source: Source, value: Json) -> Envelope | None:
    found = _long_text(value, len(source.text) // 2, 4)
    if found is None or embedded(found[1]):
        return None
    path, text, rest = found
    return Envelope("json", source, value, path=path.lstrip("."), content=Source(text), rest=rest)


def _long_text(value: Json, length: int, depth: int) -> tuple[str, str, Json] | None:
    """The path of a string of at least `length`, the string, and `value` without it."""
    if type(value) is str and len(value) >= length:
        return "", value, "(shown above)"
    if type(value) not in (dict, list) or not depth or len(value) > 40:
        return None
    for key, member in value.items() if type(value) is dict else enumerate(value):
        if found := _long_text(member, length, depth - 1):
            rest = value.copy()
            rest[key] = found[2]
            step = f".{key}" if type(key) is str and key.isidentifier() else f"[{dump(key)}]"
            return step + found[0], found[1], rest
    return None
