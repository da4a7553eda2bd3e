"""Deciding how each column of a table is stated: once, as a default, from other columns, or in every row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..._text.signals import shared_start
from ..._text.values import Json, as_text, dump
from .notation import ABSENT, WORD, Absent
from .writer import Code, Piece, Place, Value

_DEFAULT_SHARE = 0.7
_WORTH_A_DEFAULT = 300
_DERIVED_SHARE = 0.6
_SHORTEST_DERIVED = 8
_SAMPLE = 50
_MOST_SOURCES = 80
_SHORTEST_PREFIX = 11
_WORTH_A_PREFIX = 150
"""Characters saved in all rows. Below that, a value that can be copied whole is worth more."""
_PREFIX = re.compile(r".*(?:/|(?<=\d)T|(?<=:\d\d)\.|(?<=\D):|(?<=[\w-]{30})-)", re.DOTALL)
"""It never ends inside a time of day."""
_ZONE = re.compile(r"(?<=:\d\d)(?:\.0+)?(?:Z|[+-]\d\d:\d\d)$|[+-]\d\d:\d\d$|$")


@dataclass(eq=False)
class Column:
    name: str
    values: Sequence[Json]
    key: str = ""
    """Its key in the objects that it comes from."""
    dotted: str = ""
    """The same after the key of those objects, if they have one: its name, unless that had to change."""
    style: str = ""
    """How its values were written, if they were JSON in strings."""
    template: list[Piece] = field(default_factory=list)
    """What stands for this column in the table's template."""
    cells: list[Piece] = field(default_factory=list)
    """Its cells, if every row has one."""
    default: Piece | None = None
    exceptions: dict[int, Piece] = field(default_factory=dict)
    """The rows that differ from the default."""
    is_source: bool = False

    @property
    def placeholder(self) -> str:
        return f"${{{self.name}}}"

    @property
    def is_plain(self) -> bool:
        """Whether its key alone says all in a template, as `{key}` does in JavaScript."""
        return self.name == self.dotted and self.template == [self.placeholder] and not self.style

    @property
    def kinds(self) -> set[type]:
        return set(map(type, self.values))


def identities(values: Sequence[Json]) -> Sequence[object]:
    """Stand-ins that can be counted, and that tell key orders apart."""
    if {dict, list}.isdisjoint(map(type, values)):
        return values
    return [(dump(value), None) if type(value) in (dict, list) else value for value in values]


def plan(columns: Sequence[Column]) -> None:
    first_with: dict[tuple[object, ...], Column] = {}
    twins: dict[Column, Column] = {}
    for column in columns:
        keys = tuple(identities(column.values))
        first = first_with.setdefault(keys, column)
        if not column.is_source and keys.count(keys[0]) == len(keys):
            column.template = [Value(column.values[0], column.name, "template")]
        elif not column.is_source and first is not column and _is_distinctive(keys):
            twins[column] = first
    varied = [column for column in columns if not column.template and column not in twins]
    _derive_from_shorter(varied)
    for column in varied:
        if not column.template:
            _state(column)
    for column, first in twins.items():
        column.template = first.template


def _derive_from_shorter(columns: Sequence[Column]) -> None:
    sources: list[Column] = []
    for column in sorted(columns, key=lambda column: (not column.is_source, _mean_length(column))):
        if not column.is_source and _derive(column, sources):
            continue
        if column.kinds <= {str, bytes} and _is_distinctive(column.values) and len(sources) < _MOST_SOURCES:
            sources.append(column)


def _is_distinctive(values: Sequence[object]) -> bool:
    """Two columns of few values may agree by chance, and tying them would suggest a link."""
    return len(set(values)) >= 3


def _mean_length(column: Column) -> float:
    sample = column.values[:_SAMPLE]
    return sum(len(value) for value in sample if type(value) in (str, bytes)) / len(sample)


def _derive(column: Column, sources: list[Column]) -> bool:
    """State a column as text with other columns' cells in it, such as a URL that ends in an id."""
    for parts, used in _forms(column, sources):
        form = "%s".join(part.replace("%", "%%") for part in parts)
        made = [form % cells for cells in zip(*(map(as_text, source.values) for source in used), strict=True)]
        wrong = [row for row, text in enumerate(made) if text != column.values[row]]
        names = [source.placeholder for source in used]
        text = "".join(_literal(part) + name for part, name in zip(parts, [*names, ""], strict=True))
        if wrong and len(made) - len(wrong) < max(_DERIVED_SHARE * len(made), 2):
            continue
        column.template = [column.placeholder if wrong else f'"{text}"']
        column.default = f'"{text}"' if wrong else None
        column.exceptions = {row: Value(column.values[row], column.name, "cell") for row in wrong}
        for source in used:
            source.is_source = True
        return True
    return False


def _forms(column: Column, sources: list[Column]) -> Iterator[tuple[list[str], list[Column]]]:
    """For a few rows, the text of the cell around other cells of its row, and the columns of those."""
    sample = column.values[:_SAMPLE]
    texts = [
        row for row, value in enumerate(sample) if type(value) is str and len(value) >= _SHORTEST_DERIVED
    ]
    if len(texts) < _DERIVED_SHARE * len(sample):
        return
    probes = texts[:: len(texts) // 6 + 1]
    inside = [
        source
        for source in reversed(sources)
        if 2 * sum(as_text(source.values[row]) in sample[row] for row in probes) > len(probes)
    ]
    for row in probes[:3]:
        spelled = {as_text(source.values[row]): source for source in inside if len(source.values[row]) >= 2}
        finder = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
        parts = re.split(f"((?<![0-9A-Za-z])(?:{finder})(?![0-9A-Za-z]))", sample[row]) if finder else []
        if len(parts) > 1:
            yield parts[::2], [spelled[part] for part in parts[1::2]]


def _state(column: Column) -> None:
    """State a column in its own cells, less what they all share."""
    prefix, suffix = _affixes(column)
    column.template = [column.placeholder]
    if not column.is_source and _use_default(column, len(prefix) * len(column.values)):
        return
    values = column.values
    place: Place = "cell"
    if column.kinds - {Absent} == {str} and (prefix or any(map(WORD.fullmatch, filter(_is_text, values)))):
        column.name += "_part" * bool(prefix)
        column.template, place = [f'"{_literal(prefix)}{column.placeholder}{suffix}"'], "text cell"
        values = [v if v is ABSENT else v[len(prefix) : len(v) - len(suffix)] for v in values]
    column.cells = ["" if value is ABSENT else Value(value, column.name, place) for value in values]


def _is_text(value: Json) -> bool:
    return type(value) is str


def _use_default(column: Column, to_beat: int) -> bool:
    """`to_beat` is the characters that another way of stating the column would save."""
    keys = identities(column.values)
    [(usual, count)] = Counter(keys).most_common(1)
    value = column.values[keys.index(usual)]
    # An exception spells its column's name, so a short default pays only if exceptions are few.
    length = 0 if value is ABSENT else len(value.text) if isinstance(value, Code) else len(dump(value))
    saving = count * (length + 3) - (len(keys) - count) * (len(column.name) + 3) - length
    if type(value) is str and length * len(keys) < _WORTH_A_DEFAULT:  # a status reads best in its row
        return False
    share = 0.6 if value is ABSENT else 0.4 if length > 40 else _DEFAULT_SHARE
    if count < share * len(keys) or (value is not ABSENT and saving < to_beat):
        return False
    column.default = Value(value, column.name, "template")
    column.exceptions = {
        row: Value(column.values[row], column.name, "cell") for row, key in enumerate(keys) if key != usual
    }
    return True


def _affixes(column: Column) -> tuple[str, str]:
    """The start of a path, URL, time or long name that all rows share, and the time zone that they end in."""
    texts = [value for value in column.values if value is not ABSENT]
    if column.is_source or set(map(type, texts)) != {str}:
        return "", ""
    shared = _PREFIX.match(shared_start(texts))
    prefix = shared[0] if shared else ""
    if len(prefix) < _SHORTEST_PREFIX or len(prefix) * len(texts) < _WORTH_A_PREFIX or " " in prefix:
        return "", ""
    suffix = _ZONE.search(texts[0])[0]  # type: ignore[index]
    return prefix, suffix if all(text[len(prefix) :].endswith(suffix) for text in texts) else ""


def _literal(text: str) -> str:
    return dump(text)[1:-1].replace("${", "\\u0024{")
