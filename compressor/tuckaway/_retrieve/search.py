"""The records or passages of an original that match some words best, each of them whole."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._model.errors import TuckawayError
from .._result.lines.page import TEXT_PATH, Page
from .._result.records.shapes import Nested, Rows
from .._result.shape import Shape
from .._text.query import Query
from .._text.values import Json, as_text, dump
from .._text.wording import counted
from .path import children_of, values_in

_MOST_SHOWN = 10
_LEAST_SHARE_OF_BEST = 0.3
"""A weaker match than this shares only a common word with the search."""
_PASSAGE = 1_000
"""Characters. Text with no blank line is cut into passages of about this length."""
_CHARACTERS_A_TOKEN = 3
"""A record that is too long for one reply, at this rate, is searched field by field."""
_SENTENCES = re.compile(
    rf"(?s).{{1,{_PASSAGE}}}(?:[.!?]\s|[。！？\n]|\Z)|.{{1,{_PASSAGE}}}\s|.{{1,{_PASSAGE}}}"
)


class _Unit(NamedTuple):
    place: str
    """Its path or its lines."""
    content: Json
    """A record, or text."""

    @property
    def words(self) -> str:
        """Without a record's keys, which all records share."""
        values = [self.content, *(value for _, _, value in values_in(self.content))]
        return "\n".join(as_text(value) for value in values if type(value) in (str, bytes))


def search(shape: Shape, words: str, budget: int) -> tuple[str, Iterator[str]]:
    if not (query := Query(words)):
        raise TuckawayError(f"{words[:80]!r} has no word to search for. For marks or common words, use grep.")
    noun, units = _units(shape, _CHARACTERS_A_TOKEN * budget)
    scores = query.scores([unit.words for unit in units])
    if not scores:
        return "", iter([f"[tuckaway: none of {counted(len(units), noun)} holds any of those words]"])
    ranked = sorted(scores, key=lambda index: (-scores[index], index))[:_MOST_SHOWN]
    best = [units[index] for index in ranked if scores[index] >= _LEAST_SHARE_OF_BEST * scores[ranked[0]]]
    matching = f"{len(scores):,} of {counted(len(units), noun)}"
    heading = f"[tuckaway: some of those words are in {matching}. The best {len(best)}:]"
    return heading, (f"{unit.place}: {as_text(unit.content)}\n" for unit in best)


def _units(shape: Shape, longest: int) -> tuple[str, list[_Unit]]:
    if isinstance(shape, Nested):
        return "record", list(_records(shape.value, "", longest))
    if isinstance(shape, Rows):
        return "row", list(_rows(shape))
    if isinstance(shape, Page) and shape.kind == "html":
        return "passage", [
            _Unit(f"path={TEXT_PATH} {at}", text) for at, text in _passages(shape.lines, shape.kind)
        ]
    return "passage", list(_passages(shape.source.plain.lines, shape.kind))


def _records(value: Json, path: str, longest: int) -> Iterator[_Unit]:
    """The outermost items of arrays that fit a reply. What stands around them is searched too."""
    if type(value) is str and len(value) > longest:
        yield from (_Unit(f"{path}, part", dump(part)) for part in _SENTENCES.findall(value))
    elif type(value) not in (dict, list):
        yield _Unit(path or "$", dump(value))
    else:
        for child_path, key, child in children_of(value, path):
            is_record = type(child) in (dict, list) and (key is None or _is_flat(child))
            if is_record and len(dump(child)) <= longest:
                yield _Unit(child_path, child)
            else:
                yield from _records(child, child_path, longest)


def _is_flat(value: Json) -> bool:
    """Whether it is an object of plain values, as the records of a map are."""
    return type(value) is dict and not any(type(member) in (dict, list) for member in value.values())


def _rows(shape: Rows) -> Iterator[_Unit]:
    table = shape.table
    for row, cells in enumerate(zip(*table.columns.values(), strict=True)):
        named = zip(table.columns, cells, strict=True)
        yield _Unit(
            f"_row {row}", " ".join(f"{name}={dump(cell)}" for name, cell in named if cell is not None)
        )
    lines = shape.source.plain.lines
    yield from (_Unit(f"line {index + 1}", lines[index]) for index in shape.stray_lines)


def _passages(lines: Sequence[str], kind: str) -> Iterator[_Unit]:
    """Paragraphs. In a log, each entry with the indented lines below it."""
    start, length = 0, 0
    for index, line in enumerate([*lines, ""]):
        starts_entry = kind == "log" and not line[:1].isspace()
        if index > start and (not line.strip() or starts_entry or length + len(line) > _PASSAGE):
            yield from _passage(lines, start, index)
            start, length = index, 0
        length += len(line)
        start += index == start and not line.strip()


def _passage(lines: Sequence[str], start: int, stop: int) -> Iterator[_Unit]:
    if stop > start + 1:
        yield _Unit(f"lines {start + 1}-{stop}", "\n".join(lines[start:stop]))
    elif len(lines[start]) <= 2 * _PASSAGE:
        yield _Unit(f"line {stop}", lines[start])
    else:
        yield from (_Unit(f"line {stop}, part", part) for part in _SENTENCES.findall(lines[start]))
