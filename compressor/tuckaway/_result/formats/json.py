"""JSON: one document or a stream of them, perhaps between a few lines of other text."""

import re
from contextlib import suppress
from json import JSONDecodeError

from ..._model.limits import DEEPEST
from ..._runtime import deadline
from ..._text.source import Source
from ..._text.values import STRING, Json, Parser, check, embedded
from ..records.shapes import Nested

_OPENING = re.compile(r'^[ \t]*(?:\{\s*["}]|\[\s*(?:[\[{"\]]|[-\dtfnNI][\w.+-]*\s*[,\]]))', re.MULTILINE)
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[ \t]*,(?=[ \t]*(?:\n|$))\s*|\s*")
_SURROGATES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_STRUCTURE = re.compile(rf'{STRING}|[\[\]{{}},"]')
_MOST_STRAY_TEXT = 3_000
_MOST_BROKEN_LINES = 100


def parse(source: Source) -> Nested | None:
    if source.text.startswith(('"[', '"{')):  # JSON that was encoded twice
        with suppress(ValueError):
            if embedded(text := Parser().parse(source.text)):
                return Nested("json", source, text, whole=True, faithful=True)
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
    parser = Parser()
    try:
        values, broken, at = _documents(parser, text, start)
    except JSONDecodeError as error:
        return _cut_short(source, text) if not text[:start].strip() and _is_at_end(error) else None
    around = len(text[:start].strip()) + len(text) - at
    if len(values) <= len(broken) or around > min(_MOST_STRAY_TEXT, len(text) // 4):
        return None
    shape = Nested("json", source, values if len(values) > 1 else values[0], stream=len(values) > 1)
    check(shape.value)
    shape.whole = not around and not broken
    shape.faithful = shape.whole and not parser.repeated_keys and text is source.text
    if not shape.whole:
        _note_stray_lines(shape, text, range(start, at), broken)
    if parser.repeated_keys:
        shape.remarks.append("Some objects repeat a key. The second is shown as key#2.")
    return shape


def _documents(parser: Parser, text: str, start: int) -> tuple[list[Json], list[int], int]:
    """The values that follow one another, the indexes of broken lines among them, and where they end."""
    values, broken = list[Json](), list[int]()
    at = end = _after(_SPACE, text, start)
    # Records copied out of an array keep their commas. Indented ones are more likely part of a program.
    separator = _SEPARATOR if at == start else _SPACE
    while text[at : at + 1] in ("{", "["):
        try:
            value, end = parser.parse_at(text, at)
        except JSONDecodeError as error:
            if not values and _is_at_end(error):
                raise
            end = text.find("\n", at) + 1
            if not end or not text[at] == text[end : end + 1] == "{" or len(broken) == _MOST_BROKEN_LINES:
                break
            broken.append(text.count("\n", 0, at))
        else:
            values.append(value)
        at = _after(separator, text, end)
        deadline.check()
    is_within_a_line = at < len(text) and text[at - 1] != "\n" and "\n" not in text[end:at]
    return [] if is_within_a_line else values, broken, at


def _note_stray_lines(shape: Nested, text: str, span: range, broken: list[int]) -> None:
    lines = shape.source.lines
    before = range(text.count("\n", 0, span.start))
    after = range(text.count("\n", 0, span.stop), len(lines)) if span.stop < len(text) else range(0)
    shape.stray_lines = [index for index in (*before, *broken, *after) if lines[index].strip()]
    shape.frame = {index for index in (*before, *after) if not {"{", "}"} & set(lines[index])}


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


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
    check(value)
    remark = (
        f"The JSON is cut off or broken after character {end:,} of {len(text):,}. Records may be missing."
    )
    return Nested("json", source, value, remarks=[remark], caveats=[f"Warning: {remark}"])
