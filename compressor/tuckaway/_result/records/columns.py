"""What a column holds, how much it would tell a reader, and which of its values are bad."""

import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ..._runtime.cached import cached_property
from ..._text.failures import (
    FAILURE,
    HEALTH_FIELDS,
    NO_TROUBLE,
    NUMBERED_LEVELS,
    PASSED,
    TROUBLE,
    TROUBLE_FIELDS,
    WARNING,
    severities,
    severity_of_state,
)
from ..._text.signals import TIMESTAMP, size_of, words_in
from ..._text.values import as_text
from ..ranking.spread import FEW, Spread
from .table import Cell, name_words

# Words that many services use in the names of fields.
_STATES = words_in("status state phase conclusion result outcome level severity health reason verdict")
_STATES |= words_in("action actions ready skipped")
_REPORTS = words_in("message msg output text log detail details stderr error note")
_TITLES = words_in("title summary subject")
_NAMES = words_in("name login author owner user assignee key path file filename type kind version number")
_NAMES |= words_in("source ip image zone")
_IDS = words_in("id uid uuid guid pid ppid sha hash digest token port arn number")
_KINDS = words_in("rule code type kind category check class id")
_COORDINATES = words_in("line column col character offset start end")
_DURATIONS = words_in("time etime uptime duration elapsed total took cpu")
_GENERIC = words_in("name code type value message count total text msg")

_TOKEN = re.compile(
    r"-----BEGIN|arn:|sha\d+:|(?:\w+://)?[0-9a-f-]{24,}$|(?=(?:\D*\d){3})(?=(?:[^A-Z]*[A-Z]){4})[\w+/=]{18,}$"
)
_LINK_STARTS = ("http://", "https://", "git://", "git@")
_JUDGED_WIDTH = 200
_MOST_JUDGED = 20_000
_MOST_STATES = 2_000
_MOST_KINDS = 60
_WIDEST = 75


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
    is_message = words[-1] in _REPORTS or words[-1] in _TITLES
    weight = _STATE_WEIGHT if is_state else _NAME_WEIGHT if is_message or words[-1] in _NAMES else 1.0
    if sum(map(str.isdigit, name)) > 3:  # a generated name tells the reader nothing
        weight /= 2
    return Meaning(
        words[-1], counts_trouble, is_state, is_message, weight / (1 + _PER_NESTING * name.count("."))
    )


class Column(Spread):
    def __init__(self, name: str, cells: Sequence[Cell], *, is_label: bool = False) -> None:
        super().__init__(cells)
        self.name, self.meaning = name, meaning_of(name)
        self.first = next(iter(self.counts), None)
        self.role = self._role(is_label)
        self.weight = self.role.value * self.meaning.weight if self.counts else 0.0
        if self.role is Role.TIME and self.filled * 4 <= self.blank:  # such as a deadline
            self.weight *= 2
        if type(self.first) is bool and not self.meaning.is_state:
            self.weight /= 2

    @property
    def is_coordinate(self) -> bool:
        """Whether it says where a row is. Its least and greatest values then mean nothing."""
        return self.role is Role.NUMBER and self.meaning.word in _COORDINATES

    @property
    def is_kind(self) -> bool:
        """Whether it tells one kind of failing row from another."""
        if self.role is Role.CATEGORY and (self.meaning.is_state or self.alarms):
            return True
        return self.meaning.word in _KINDS and len(self.counts) <= min(_MOST_KINDS, self.filled / 2)

    @cached_property
    def width(self) -> float:
        """The mean length of a cell, from a sample."""
        sample = self.cells[:: len(self.cells) // 16 + 1]
        return sum(min(len(as_text(cell)), _WIDEST) for cell in sample if cell is not None) / len(sample)

    @cached_property
    def alarms(self) -> dict[Cell, float]:
        """The values that signal trouble, each with its severity."""
        meaning, values = self.meaning, self.counts
        if self.role in (Role.LINK, Role.OPAQUE, Role.TIME) or not values:
            return {}
        if meaning.counts_trouble:
            severity = FAILURE if self.filled < self.blank else TROUBLE
            return {value: severity for value in values if value not in NO_TROUBLE}
        if meaning.word in HEALTH_FIELDS:
            return {value: TROUBLE for value in values if _is_lacking(as_text(value))}
        # A few words that repeat are states, whatever their column is called.
        if (meaning.is_state and len(values) <= _MOST_STATES) or (
            self.role is Role.CATEGORY
            and type(self.first) is str
            and not meaning.is_message
            and "." not in self.name
        ):
            names = NUMBERED_LEVELS if meaning.word == "level" else {}
            judged = (
                (value, severity_of_state(names.get(text := as_text(value)[:_JUDGED_WIDTH], text)))
                for value in values
            )
            return {
                value: severity
                for value, severity in judged
                if severity > (0 if meaning.is_state else WARNING)
            }
        if meaning.word in _REPORTS:
            messages = list(values)[:_MOST_JUDGED]
            found = severities([as_text(value)[:_JUDGED_WIDTH].replace("\n", " ") for value in messages])
            return {
                messages[at]: min(severity, TROUBLE)
                for at, severity in found.items()
                if not PASSED.search(as_text(messages[at])[:_JUDGED_WIDTH])
            }
        return {}

    def _role(self, is_label: bool) -> Role:
        text, distinct = self.first if type(self.first) is str else "", len(self.counts)
        is_id = self.meaning.word in _IDS
        if text.startswith(_LINK_STARTS) and not is_label:  # where rows have nothing better, links are data
            return Role.LINK
        if distinct <= 1 and not (distinct and self.blank):
            return Role.CONSTANT
        if self.meaning.word in _DURATIONS and ":" in text and size_of(text) is not None and self.sizes:
            return Role.NUMBER  # a length of time, which is spelled as a time of day is
        if TIMESTAMP.match(text, 0, 40) or (len(text) == 10 and text[4::3] == "--"):
            return Role.TIME
        if (is_id and type(self.first) is bytes and self.meaning.word not in _NAMES) or (
            not self.meaning.is_message and _TOKEN.match(text, 0, 100)
        ):
            return Role.OPAQUE
        if not is_id and (distinct > FEW or not self.meaning.is_state) and self.sizes:
            return Role.NUMBER
        repeats = distinct <= max(self.filled / 2, 2) or (len(text) < 25 and distinct < self.filled)
        return Role.CATEGORY if distinct <= FEW and repeats else Role.TEXT


def _is_lacking(text: str) -> bool:
    """False, or a count such as 1/3."""
    some, slash, wanted = text.partition("/")
    return text.lower() == "false" or bool(slash and some.isdigit() and some != wanted)
