"""What varies within a log pattern. Its lines have equally many words, so each place is like a column."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..._model.cached import cached_property
from ..._text.signals import TIMESTAMP, quantities

_NAMED = re.compile(r'"?([A-Za-z_][\w.-]*)(?:=|":)(?!$)')
_LABEL = re.compile(r"([A-Za-z][A-Za-z_-]{1,20}):$")
_MEASURE = re.compile(
    r"(?i)time$|took|dur|elapsed|latency|delay|lag|size|bytes|len|count|total|used|usage|load|depth|rate"
    r"|ms$|sec|mem|cpu"
)
_UNIT = re.compile(r"(?i)(?:[nµum]?s|msec|sec|(?:milli)?seconds|bytes|[kmg]i?b|%)\W*$")
_CLOCK = re.compile(r"\d:\d\d|^\[?\d{4}-\d\d")
_WRAPPING = "\"',;()[]{}"
_BATCH = 20_000
_MOST_WORDS = 60
_MOST_IDS = 50_000


@dataclass(eq=False)
class Slot:
    position: int
    name: str
    is_named: bool
    unit: str
    is_measure: bool
    """Ids and ports are numbers too, but their range says nothing."""
    is_bare: bool
    """A number that nothing names or explains. It is of interest only if one value is rare."""
    counts: Counter[str] = field(default_factory=Counter)
    """The words in this place, with any name and punctuation that they carry."""
    last: str = ""

    @cached_property
    def sizes(self) -> dict[str, float] | None:
        sizes = quantities(list(map(bare, self.counts))) if self.is_measure else None
        is_date = sizes and min(sizes) > 1e9 and max(sizes) < 1.2 * min(sizes)
        return dict(zip(self.counts, sizes, strict=True)) if sizes and not is_date else None


class Slots:
    """The slots of one pattern. They are named from its first line, and counted only when asked."""

    def __init__(self, lines: list[str], members: list[int]) -> None:
        self._lines, self._members = lines, members
        example = lines[members[0]]
        self._words = _words([example]) if len(example) < 4_000 else []
        stamp = TIMESTAMP.search(example, 0, 40)
        self._start = len(_words([example[: stamp.end()]])) if stamp and stamp.start() < 2 else 0
        self._slots = list(self._named()) if len(self._words) <= _MOST_WORDS else []

    @property
    def has_named_measure(self) -> bool:
        return any(slot.is_measure and slot.is_named for slot in self._slots)

    @cached_property
    def counted(self) -> list[Slot]:
        slots, width = self._slots, len(self._words)
        for start in range(0, len(self._members) if slots else 0, _BATCH):
            batch = self._members[start : start + _BATCH]
            words = _words([self._lines[index] for index in batch])
            if len(words) != len(batch) * width:
                return []
            for slot in slots:
                column = words[slot.position :: width]
                slot.counts.update(column)
                slot.last = column[-1]
            slots = [slot for slot in slots if slot.is_measure or len(slot.counts) < _MOST_IDS]
        return slots

    def line_of(self, slot: Slot, word: str) -> int:
        """The index of the first line that has `word` in this slot."""
        likely = (index for index in self._members if word in self._lines[index])
        found = (index for index in likely if _words([self._lines[index]])[slot.position :][:1] == [word])
        return next(found, self._members[0])

    def _named(self) -> Iterator[Slot]:
        words = ["", *self._words, ""]
        for position in range(self._start, len(self._words)):
            before, word, after = words[position : position + 3]
            named = _NAMED.match(word.rpartition("{")[2]) or _LABEL.match(before)
            value = bare(word)
            numeric = value.lstrip("-")[:1].isdigit()
            unit = after.strip(_WRAPPING + ".") if numeric and _UNIT.match(after) else ""
            timed = numeric and bool(_UNIT.match(value.lstrip("-.0123456789") or "x"))
            # Without a name, a slot is told by the word before it, and must itself be short.
            told = before.isalpha() and before.islower() and len(word) < 30 and not word.istitle()
            explained = bool(named or unit or timed or told)
            if (explained or value.isdigit()) and not _CLOCK.search(word):
                name = named[1] if named else f"after '{before}'" if told else f"word {position + 1}"
                is_measure = numeric and bool(unit or timed or _MEASURE.search(named[1] if named else before))
                yield Slot(position, name[:60], bool(named), unit, is_measure, not explained)


def bare(word: str) -> str:
    """A value without its name and the punctuation around it."""
    return word.rpartition('":')[2].rpartition("=")[2].strip(_WRAPPING) or '""'


def _words(lines: Sequence[str]) -> list[str]:
    return " ".join(lines).replace(',"', ', "').split()
