"""How much a column would tell a reader, and which of its values are bad.

These are guesses, and only choose what is shown. What a column's cells are worth is its type's to say.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from ..._runtime.cached import cached_property
from ..._text.failures import (
    FAILURE,
    NO_TROUBLE,
    NUMBERED_LEVELS,
    PASSED,
    TROUBLE,
    TROUBLE_FIELDS,
    WARNING,
    severities,
    severity_of_state,
)
from ..._text.instants import read_time
from ..._text.signals import TIMESTAMP, words_in
from ..._text.values import as_text
from ..ranking.spread import BLANKS, FEW, FEW_NUMBERS, Spread
from .column_type import Cell, Kind
from .table import Table, name_words

# Words that many services use in the names of fields.
_STATES = words_in("status state phase conclusion result outcome level severity health reason verdict")
_STATES |= words_in("action actions ready skipped")
_REPORTS = words_in("message msg output text log detail details stderr error note")
_MESSAGES = _REPORTS | words_in("title summary subject body content snippet comment")
_NAMES = words_in("name login author owner user assignee key path file filename type kind version number")
_NAMES |= words_in("source ip image zone")
_IDS = words_in("id uid uuid guid pid ppid sha hash digest token port arn line column")
_KINDS = words_in("rule code type kind category check class id")
_GENERIC = words_in("name code type value message count total text msg")
_CLOCKS = words_in("time timestamp ts t at date epoch created c")

_TOKEN = re.compile(
    r"-----BEGIN|arn:|sha\d+:|(?:\w+://)?[0-9a-f-]{24,}$|(?=(?:\D*\d){3})(?=(?:[^A-Z]*[A-Z]){4})[\w+/=]{18,}$"
)
_EPOCH = re.compile(r"1\d{9}(?:\d{3}){0,3}(?:\.\d+)?")
_LINK_STARTS = ("http://", "https://", "git://", "git@")
_JUDGED_WIDTH = 200
_MOST_JUDGED = 20_000
_MOST_STATES = 2_000
_MOST_KINDS = 60
_SAMPLE = 24
_PROSE_WIDTH = 120
_CHARACTERS_PER_WORD = 20


class Role(Enum):
    """The value is how much such a column tells, before its name is considered."""

    LINK = 0.05
    OPAQUE = 0.2
    CONSTANT = 0.3
    TIME = 0.8
    TEXT = 0.9
    CATEGORY = 1.2
    NUMBER = 1.3


class Meaning(NamedTuple):
    """What a column's name says of it."""

    word: str
    counts_trouble: bool
    is_state: bool
    is_message: bool
    weight: float


_STATE_WEIGHT = 2.6
_NAME_WEIGHT = 1.6
_PER_NESTING = 0.3


@lru_cache(maxsize=8192)
def meaning_of(name: str) -> Meaning:
    outer, _, own = name.rpartition(".")
    words = name_words(own) or ("",)
    # In `status.name`, `errorCode` or `restart_count`, the word before the last says what the field is.
    sense = set((*name_words(outer)[-1:], *words)[-2:]) if words[-1] in _GENERIC else {words[-1]}
    counts_trouble = not sense.isdisjoint(TROUBLE_FIELDS)
    is_state = counts_trouble or not sense.isdisjoint(_STATES)
    is_message = words[-1] in _MESSAGES
    weight = _STATE_WEIGHT if is_state else _NAME_WEIGHT if is_message or words[-1] in _NAMES else 1.0
    return Meaning(
        words[-1], counts_trouble, is_state, is_message, weight / (1 + _PER_NESTING * name.count("."))
    )


def is_prose(text: str) -> bool:
    """Whether a text is long and made of words, in any script, and so no id, link or encoded data."""
    is_worded = text.count(" ") * _CHARACTERS_PER_WORD > len(text) or not text.isascii()
    return is_worded and len(text.encode()) >= _PROSE_WIDTH


class Column(Spread):
    def __init__(self, table: Table, name: str) -> None:
        super().__init__(table.columns[name])
        self._table, self.name, self.meaning = table, name, meaning_of(name)
        self.first = next(iter(self.counts), None)
        self.role = self._role()
        self.weight = self.role.value * self.meaning.weight if self.counts else 0.0
        if self.holds_prose:
            self.weight = Role.NUMBER.value * max(self.meaning.weight, _NAME_WEIGHT)

    @property
    def kind(self) -> Kind:
        return self._table.type_of(self.name).kind

    @property
    def is_measured(self) -> bool:
        """Whether its sizes are facts, so that a summary may state its least and its greatest."""
        return self.kind in (Kind.NUMBER, Kind.TIME)

    @cached_property
    def sizes(self) -> Mapping[Cell, float]:
        """By the column's type. Text such as `90ms` beside `2s` has only a guess at them."""
        if self.is_measured:
            return self._table.type_of(self.name).values
        return self.guessed_sizes() if self.kind is Kind.TEXT else {}

    @property
    def is_kind(self) -> bool:
        """Whether it tells one kind of failing row from another."""
        if self.role is Role.CATEGORY and (self.meaning.is_state or self.alarms):
            return True
        return self.meaning.word in _KINDS and len(self.counts) <= min(_MOST_KINDS, self.filled / 2)

    @cached_property
    def width(self) -> float:
        """The mean length of a cell."""
        return sum(map(len, self._sample)) / len(self._sample)

    @cached_property
    def holds_prose(self) -> bool:
        """Whether much of what it holds is passages that differ."""
        if type(self.first) is not str or 2 * len(self.counts) <= self.filled or self.role is Role.CONSTANT:
            return False
        return 2 * sum(map(len, filter(is_prose, self._sample))) > sum(map(len, self._sample))

    @cached_property
    def _sample(self) -> list[str]:
        cells = self.cells[:: len(self.cells) // _SAMPLE + 1]
        return ["" if cell in BLANKS else as_text(cell) for cell in cells]

    def rows_with(self, values: set[Cell], order: Sequence[int]) -> Iterator[int]:
        """The rows that hold any of `values`, in the given order."""
        cells = self.cells if order == range(len(order)) else map(self.cells.__getitem__, order)
        return compress(order, map(values.__contains__, cells))

    @cached_property
    def alarms(self) -> dict[Cell, float]:
        """The values that signal trouble, each with its severity."""
        meaning, values = self.meaning, self.counts
        if self.role in (Role.LINK, Role.OPAQUE, Role.TIME):
            return {}
        if meaning.counts_trouble:
            severity = FAILURE if self.filled < self.blank else TROUBLE
            return {value: severity for value in values if value not in NO_TROUBLE}
        if self._holds_states:
            return self._bad_states()
        return self._bad_messages() if meaning.word in _REPORTS and not self.holds_prose else {}

    @property
    def _holds_states(self) -> bool:
        """A few words that repeat are states, whatever their column is called."""
        if self.meaning.is_state:
            return len(self.counts) <= _MOST_STATES
        is_plain = not self.meaning.is_message and "." not in self.name
        return self.role is Role.CATEGORY and is_plain and self.kind is Kind.TEXT

    def _bad_states(self) -> dict[Cell, float]:
        names = NUMBERED_LEVELS if self.meaning.word == "level" else {}
        least = 0 if self.meaning.is_state else WARNING
        texts = {value: as_text(value)[:_JUDGED_WIDTH] for value in self.counts}
        judged = {value: severity_of_state(names.get(text, text)) for value, text in texts.items()}
        return {value: severity for value, severity in judged.items() if severity > least}

    def _bad_messages(self) -> dict[Cell, float]:
        messages = list(self.counts)[:_MOST_JUDGED]
        texts = [as_text(value)[:_JUDGED_WIDTH].replace("\n", " ") for value in messages]
        found = severities(texts).items()
        return {
            messages[at]: min(severity, TROUBLE) for at, severity in found if not PASSED.search(texts[at])
        }

    def _role(self) -> Role:
        text, distinct = as_text(self.first), len(self.counts)
        if text.startswith(_LINK_STARTS) and self.name != self._table.label:
            return Role.LINK
        if distinct <= 1 and not (distinct and self.blank):
            return Role.CONSTANT
        if self._is_time(text):
            return Role.TIME
        if self._is_opaque(text):
            return Role.OPAQUE
        if distinct > (FEW if self.meaning.is_state else FEW_NUMBERS) and self.sizes:
            return Role.NUMBER
        repeats = distinct <= max(self.filled / 2, 2) or (len(text) < 25 and distinct < self.filled)
        return Role.CATEGORY if distinct <= FEW and repeats else Role.TEXT

    def _is_time(self, first: str) -> bool:
        if self.meaning.word in _CLOCKS and _EPOCH.fullmatch(first):
            return self.kind is Kind.NUMBER
        # A time of day alone may as well be a length of time.
        is_dated = len(first) > len("00:00:00.000") and TIMESTAMP.match(first, 0, 40)
        return bool(is_dated or read_time(first))

    def _is_opaque(self, first: str) -> bool:
        """Whether its values only tell rows apart, so that none is larger or rarer in a way that matters."""
        is_serial = first.isdigit() and (self.meaning.word in _IDS or self.name == self._table.label)
        return is_serial or (not self.meaning.is_message and bool(_TOKEN.match(first, 0, 100)))
