"""The one scorer and the one packer.

A shape offers candidates: a row, a pattern, a failure, a line of counts. A candidate comes in steps. The
first holds its own lines with the headings and the cause that it needs, and is taken whole or not at all.
Each later step adds detail, and is worth a little less.

A score is both a rank and an allowance: a step that scores 0.6 is taken only while the summary stays within
60% of the budget. So a summary stops well short of its budget unless what matters needs the room.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from math import log
from typing import NamedTuple

from ..._runtime import deadline
from ..spec import ViewSpec

RARITY = 0.62
SEVERITY = 0.8
POSITION = 1.0
QUERY = 3.0
KEEP = 9.0

_NEXT_STEP = 0.8
"""What a step is worth beside the one before it."""
_NEXT_OF_FAMILY = 0.25
"""With each earlier candidate of its family, a score is divided by this much more."""
_MODEST_BUDGET = 3_400
"""Allowances are shares of at least this, so that a small budget is used to the full."""
_QUERY_SHARE = 0.5
_KEEP_SHARE = 0.85
_MOST_MISSES = 25
_MOST_CHARACTERS_PER_TOKEN = 10

Place = tuple[float, ...]


class Line(NamedTuple):
    place: Place
    """Lines come out in order of place. A longer text for the same place replaces the shorter."""
    text: str
    is_note: bool = False
    """Whether it goes at the end of the line before it."""


Step = Sequence[Line]


class Candidate(NamedTuple):
    """Each feature runs from 0 to 1."""

    steps: Iterable[Step]
    rarity: float = 0.0
    severity: float = 0.0
    position: float = 0.0
    """How much it orients a reader by where it stands: an overview, an opening, a last word."""
    query: float = 0.0
    kept: bool = False
    """Whether a rule's `keep` pattern asks for it."""
    family: Hashable = None
    """Candidates of one family say much the same, so each is worth less than the one before."""


def score(candidate: Candidate) -> float:
    if candidate.kept:
        return KEEP
    return (
        RARITY * candidate.rarity
        + SEVERITY * candidate.severity
        + POSITION * candidate.position
        + QUERY * candidate.query
    )


def rarity_of(count: float, total: int) -> float:
    """The rarity of what occurs `count` times in `total`: 1 for once, and 0 for always."""
    return 1 - log(count) / log(max(total, count, 2))


def fact(place: Place, text: str, position: float = 1.0) -> Candidate:
    """One line of our own, such as a count."""
    return Candidate([[Line(place, text)]], position=position)


class Packer:
    def __init__(self, spec: ViewSpec, notice: str, reserve: int = 0) -> None:
        """`reserve` is the tokens to leave for what is written after packing."""
        self.lines: dict[Place, Line] = {(-1,): Line((-1,), notice)}
        self._spec = spec
        self._used = spec.count(notice + "\n") + reserve
        self._asked = 0
        """The tokens spent on what a query or a rule asked for. They take nothing from other allowances."""
        self._pinned: set[Place] = set()
        """Where that stands. A long line is cut around its match, and no other cut may replace that."""

    def pack(self, candidates: Iterable[Candidate]) -> "Packer":
        queue = _ranked(candidates)
        misses = 0
        while queue and misses < _MOST_MISSES:
            deadline.check()
            negated, order, candidate, steps = heappop(queue)
            room = self._room(candidate, -negated)
            if room <= 0 or (step := next(steps, None)) is None:
                continue
            is_asked = candidate.kept or candidate.query > 0
            step = [
                line for line in step if self._is_new(line) and (is_asked or line.place not in self._pinned)
            ]
            if (cost := self._cost(step, room)) > room:
                misses += 1
                continue
            self._used += cost
            if cost:
                misses = 0
            self.lines.update((line.place, line) for line in step)
            if is_asked:
                self._asked += cost
                self._pinned.update(line.place for line in step)
            heappush(queue, (negated * _NEXT_STEP, order, candidate, steps))
        return self

    def put(self, place: Place, text: str) -> None:
        """Write a line that the reserve pays for, or reword one."""
        self.lines[place] = Line(place, text)

    def text(self) -> str:
        lines = sorted(self.lines.values())
        return "".join(("  " if line.is_note else "\n") + line.text for line in lines)[1:]

    def _room(self, candidate: Candidate, worth: float) -> float:
        budget = self._spec.budget
        if candidate.kept or candidate.query:
            allowed = budget * (_KEEP_SHARE if candidate.kept else _QUERY_SHARE) - self._asked
        else:
            allowed = worth * max(budget, _MODEST_BUDGET) + self._asked - self._used
        return min(allowed, budget - self._used)

    def _is_new(self, line: Line) -> bool:
        return line.place not in self.lines or len(self.lines[line.place].text) < len(line.text)

    def _cost(self, step: Step, room: float) -> int:
        new = {line.place: line.text for line in step}
        replaced = [self.lines[place].text for place in new if place in self.lines]
        characters = sum(map(len, new.values())) - sum(map(len, replaced))
        if characters > _MOST_CHARACTERS_PER_TOKEN * room:  # too long to be worth counting
            return characters
        count = self._spec.count
        return sum(count(text + "\n") for text in new.values()) - sum(count(text + "\n") for text in replaced)


def _ranked(candidates: Iterable[Candidate]) -> list[tuple[float, int, Candidate, Iterator[Step]]]:
    """A heap, with the highest score on top. Among equals, the one offered first wins."""
    scored = sorted((-score(candidate), order, candidate) for order, candidate in enumerate(candidates))
    turns: Counter[Hashable] = Counter()
    queue = []
    for negated, order, candidate in scored:
        if candidate.family is not None:
            negated /= 1 + _NEXT_OF_FAMILY * turns[candidate.family]
            turns[candidate.family] += 1
        queue.append((negated, order, candidate, iter(candidate.steps)))
    heapify(queue)
    return queue
