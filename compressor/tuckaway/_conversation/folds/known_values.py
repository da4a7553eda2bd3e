"""Replacing the records and values that the model has from earlier JSON with pointers.

A notice gives each earlier result a letter. A pointer such as `<as in A: the record with id=12>` then stands
in the place of the value, and the rest is laid out as any JSON is. Only a result that was shown whole is
pointed into, and only by words that fit one value in it.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from string import ascii_uppercase

from ..._model.errors import TuckawayError
from ..._result.expand import expand
from ..._result.pipeline import draft_view
from ..._result.records.table import Table
from ..._result.spec import ViewSpec
from ..._result.unwrap import data_in
from ..._text.source import Source
from ..._text.values import Json, as_text, dump
from .names import Asked
from .records import leaves
from .seen import MOST_RESULTS, Seen

LEGEND = "<as in …> stands for what is written out in an earlier result"
POINTER = re.compile(r"<as in (?P<letter>[A-Z]): (?P<words>[^<>\n]+)>")

_SHORTEST_VALUE = 120
"""Characters. A pointer costs about 45."""
_MOST_BASES = 6
_LONGEST_BASE = 1 << 18
_CACHED_BASES = 512
_IDENTIFIER_DEPTH = 2
_KEY = r"[\w-]+"
_IDENTIFIER = re.compile(r"[\w.-]+=[\w.:/@#+ -]{1,60}")
_WORDS = re.compile(r"the top-level (?P<top>\S+)|(?:(?P<path>\S+) of )?the record with (?P<identifier>.+)")


class Outline:
    """The values in some JSON, and the words by which each can be found without counting."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self._records: defaultdict[str, list[Json]] = defaultdict(list)
        """By each `name=value` that they hold."""
        self.places: dict[str, list[tuple[Json, tuple[str, ...]]]] = {}
        """By each long value's spelling: the objects around it, nearest first, with the keys from each."""
        self._visit(root, [])

    def words_for(self, spelling: str) -> str | None:
        for holder, keys in self.places[spelling]:
            path = ".".join(keys)
            if keys and holder is self._root:
                return f"the top-level {path}"
            if identifier := self._identifier(holder):
                return f"{path} of the record with {identifier}" if keys else f"the record with {identifier}"
        return None

    def value_at(self, words: str) -> Json:
        """Raises unless the words fit exactly one value."""
        found = _WORDS.fullmatch(words)
        if not found:
            raise LookupError(words)
        value, *others = [self._root] if found["top"] else self._records[found["identifier"]]
        if any(dump(other) != dump(value) for other in others):
            raise LookupError(f"Several values are {words}.")
        for key in filter(None, (found["top"] or found["path"] or "").split(".")):
            value = value[key]
        return value

    def _visit(self, value: Json, holders: list[tuple[Json, tuple[str, ...]]]) -> None:
        if type(value) is dict:
            holders = [(value, ()), *holders]
            for identifier in _identifiers(value):
                self._records[identifier].append(value)
            for key, member in value.items():
                is_plain = re.fullmatch(_KEY, key)
                self._visit(member, [(holder, (*keys, key)) for holder, keys in holders if is_plain])
        for item in value if type(value) is list else ():
            self._visit(item, [])
        if holders and type(value) in (dict, list, str) and len(spelling := dump(value)) >= _SHORTEST_VALUE:
            self.places.setdefault(spelling, holders)

    def _identifier(self, record: Json) -> str | None:
        """The field that best names a record, among those that no different record has."""
        unique = {
            name: identifier
            for identifier, name in _identifiers(record).items()
            if all(other is record or dump(other) == dump(record) for other in self._records[identifier])
        }
        columns = {name: [value] for name, value in leaves(record, _IDENTIFIER_DEPTH) if name in unique}
        return unique.get(Table("items", 1, dict(columns)).label or "")


def _identifiers(record: Json) -> dict[str, str]:
    """Each short field as `name=value`, with its name."""
    fields = ((f"{name}={as_text(value)}", name) for name, value in leaves(record, _IDENTIFIER_DEPTH))
    return {identifier: name for identifier, name in fields if _IDENTIFIER.fullmatch(identifier)}


@lru_cache(_CACHED_BASES)
def outline_of(shown: str) -> Outline | None:
    """The data that a view shows, with its own pointers left as they are. None unless it is whole JSON."""
    if shown.startswith(f"[tuckaway: {LEGEND}"):
        shown = shown.partition("\n")[2]
    try:
        data = data_in(Source(expand(shown))) if len(shown) <= _LONGEST_BASE and "{" in shown else None
        return data and Outline(data.value)
    except (TuckawayError, RecursionError):
        return None


def fold_values(source: Source, spec: ViewSpec, seen: Seen, way_back: str) -> str | None:
    """The view of a result's data less the values that are known. None if there are none."""
    if not seen.earlier or "<as in " in source.raw or not (data := data_in(source)):
        return None
    pointers = _Pointers(seen)
    shorter = with_replaced(data.value, pointers.to) if pointers.holders else None
    if not pointers.letters:
        return None
    text = data.text_with(shorter)
    body = draft_view(Source(text), replace(spec, lossless=True)).text or text
    bases = (
        f"{letter} is the result of {pointers.name(asked)}" for asked, letter in pointers.letters.items()
    )
    return f"[tuckaway: {LEGEND}. {', '.join(bases)}{way_back}]\n{body}"


def with_replaced(value: Json, replacement: Callable[[Json], Json]) -> Json:
    """`value` with each outermost member swapped for which `replacement` gives something."""
    if type(value) is dict:
        return {
            key: replacement(member) or with_replaced(member, replacement) for key, member in value.items()
        }
    if type(value) is list:
        return [replacement(item) or with_replaced(item, replacement) for item in value]
    return value


class _Pointers:
    """The pointers of one view, and the results that they lead into."""

    def __init__(self, seen: Seen) -> None:
        self.name = cache(seen.calls.name)
        self.letters: dict[Asked, str] = {}
        self.holders: defaultdict[str, list[tuple[Asked, Outline]]] = defaultdict(list)
        """By each long value's spelling: the results that hold it, from the latest back."""
        for asked, step in reversed(seen.earlier[-MOST_RESULTS:]):
            is_whole = step.sent.complete and len(asked.steps) == 1 and asked is not seen.calls.asked[-1]
            if is_whole and (outline := outline_of(step.text)):
                for spelling in outline.places:
                    self.holders[spelling].append((asked, outline))

    def to(self, value: Json) -> str | None:
        """A pointer into a result that has a letter already, or else into the latest."""
        spelling = dump(value) if type(value) in (dict, list, str) else ""
        for asked, outline in sorted(
            self.holders.get(spelling, ()), key=lambda pair: pair[0] not in self.letters
        ):
            has_room = asked in self.letters or len(self.letters) < _MOST_BASES
            if has_room and (words := outline.words_for(spelling)) and self.name(asked):
                letter = self.letters.setdefault(asked, ascii_uppercase[len(self.letters)])
                return f"<as in {letter}: {words}>"
        return None
