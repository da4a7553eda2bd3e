"""Deciding how each column of a table is stated: once, as a default, from other columns, or in every row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..._text.signals import shared_start
from ..._text.values import Json, as_text, dump
from .notation import ABSENT
from .writer import Code, Piece, Value

_DEFAULT_SHARE = 0.7
_WORTH_A_DEFAULT = 300
_SHORTEST_AFFIX = 11
_WORTH_AN_AFFIX = 500
_AFFIX_END = re.compile(
    r".*(?:/|(?<=\d)T|(?<=:\d\d)\.|(?<=\D):|(?<=[\w-]{30})-)", re.DOTALL
)  # never inside a time of day
_ZONE = re.compile(r"[+-]\d\d:\d\d$|$")
_MOST_SOURCES = 80


@dataclass(eq=False)
class Column:
    name: str
    values: Sequence[Json]
    template: list[Piece] = field(default_factory=list)
    """What stands for this column in the table's template."""
    cells: list[Piece] = field(default_factory=list)
    """Its cells, if every row has one."""
    exceptions: dict[int, Piece] = field(default_factory=dict)
    """The rows that differ from the template."""
    is_source: bool = False

    @property
    def kinds(self) -> set[type]:
        return set(map(type, self.values))


def identities(values: Sequence[Json]) -> Sequence[object]:
    """Stand-ins that can be counted, and that tell key orders apart."""
    if {dict, list}.isdisjoint(map(type, values)):
        return values
    return [(dump(value), None) if type(value) in (dict, list) else value for value in values]


def plan(columns: Sequence[Column]) -> None:
    varied, seen = [], dict[tuple[object, ...], Column]()
    twins: list[tuple[Column, Column]] = []
    for column in columns:
        keys = tuple(identities(column.values))
        if keys.count(keys[0]) == len(keys) and not column.is_source:
            column.template = [Value(column.values[0], column.name, "template")]
        elif (
            (first := seen.setdefault(keys, column)) is not column
            and not column.is_source
            and _is_distinctive(keys)
        ):
            twins.append((column, first))
        else:
            varied.append(column)
    sources: list[Column] = []
    for column in sorted(varied, key=lambda column: (not column.is_source, _mean_length(column))):
        if not column.is_source and _derive(column, sources):
            continue
        if column.kinds <= {str, bytes} and _is_distinctive(column.values) and len(sources) < _MOST_SOURCES:
            sources.append(column)
    for column in varied:
        if not column.template and (column.is_source or not _use_default(column)):
            _state_in_rows(column)
    for column, first in twins:
        column.template = first.template


def _is_distinctive(values: Sequence[object]) -> bool:
    """Two columns of few values may agree by chance, and tying them would suggest a link."""
    return len(set(values)) >= 3


def _mean_length(column: Column) -> float:
    return sum(len(value) for value in column.values[:50] if type(value) in (str, bytes)) / len(
        column.values[:50]
    )


def _derive(column: Column, sources: list[Column]) -> bool:
    """State a column as text with other columns' cells in it, such as a URL that ends in an id."""
    values = column.values
    texts = [row for row, value in enumerate(values[:50]) if type(value) is str and len(value) >= 8]
    probes = texts[:: len(texts) // 6 + 1]
    if len(texts) < 0.6 * len(values[:50]):
        return False
    inside = [s for s in sources if sum(as_text(s.values[r]) in values[r] for r in probes) > len(probes) / 2]
    for row in probes[:3] if inside else ():
        spelled = {as_text(s.values[row]): s for s in reversed(inside) if len(s.values[row]) >= 2}
        finder = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
        parts = re.split(f"((?<![0-9A-Za-z])(?:{finder})(?![0-9A-Za-z]))", values[row]) if finder else []
        used = [spelled[part] for part in parts[1::2]]
        if not used:
            continue
        form = "%s".join(part.replace("%", "%%") for part in parts[::2])
        made = (form % cells for cells in zip(*(map(as_text, source.values) for source in used), strict=True))
        wrong = [at for at, (text, value) in enumerate(zip(made, values, strict=True)) if text != value]
        if len(wrong) <= 0.4 * len(values) and len(values) - len(wrong) > 1:
            literals = [_literal(part) for part in parts[::2]]
            text = (
                "".join(f"{before}${{{s.name}}}" for before, s in zip(literals, used, strict=False))
                + literals[-1]
            )
            column.template = [f'${{{column.name} ?? "{text}"}}' if wrong else f'"{text}"']
            column.exceptions = {at: Value(values[at], column.name, "cell") for at in wrong}
            for source in used:
                source.is_source = True
            return True
    return False


def _use_default(column: Column) -> bool:
    keys = identities(column.values)
    [(usual, count)] = Counter(keys).most_common(1)
    value = column.values[keys.index(usual)]
    # An exception spells its column's name, so a short default pays only if exceptions are few.
    length = 0 if value is ABSENT else len(value.text) if isinstance(value, Code) else len(dump(value))
    saving = count * (length + 3) - (len(keys) - count) * (len(column.name) + 3) - length
    if type(value) is str and length * len(keys) < _WORTH_A_DEFAULT:  # a status reads best in its row
        return False
    share = 0.6 if value is ABSENT else 0.4 if length > 40 else _DEFAULT_SHARE
    if count < share * len(keys) or (value is not ABSENT and saving < len(keys) * len(_affixes(column)[0])):
        return False
    column.template = [f"${{{column.name} ?? ", Value(value, column.name, "template"), "}"]
    column.exceptions = {
        row: Value(column.values[row], column.name, "cell") for row, key in enumerate(keys) if key != usual
    }
    return True


def _state_in_rows(column: Column) -> None:
    if column.kinds - {type(ABSENT)} != {str}:
        column.template = [f"${{{column.name}}}"]
        column.cells = [
            "" if value is ABSENT else Value(value, column.name, "cell") for value in column.values
        ]
        return
    prefix, suffix = _affixes(column)
    column.name += "_part" * bool(prefix)
    column.template = [f'"{_literal(prefix)}${{{column.name}}}{suffix}"']
    middles = (v if v is ABSENT else v[len(prefix) : len(v) - len(suffix)] for v in column.values)
    column.cells = ["" if middle is ABSENT else Value(middle, column.name, "text cell") for middle in middles]


def _affixes(column: Column) -> tuple[str, str]:
    """The start of a path, URL, time or long name that all rows share, and the time zone that they end in."""
    texts = [value for value in column.values if value is not ABSENT]
    if column.is_source or set(map(type, texts)) != {str}:
        return "", ""
    shared = _AFFIX_END.match(shared_start(texts))
    prefix = shared[0] if shared else ""
    if len(prefix) < _SHORTEST_AFFIX or len(prefix) * len(texts) < _WORTH_AN_AFFIX or " " in prefix:
        return "", ""
    suffix = _ZONE.search(texts[0][-6:])[0]  # type: ignore[index]
    return prefix, suffix if all(text[len(prefix) :].endswith(suffix) for text in texts) else ""


def _literal(text: str) -> str:
    return dump(text)[1:-1].replace("${", "\\u0024{")
