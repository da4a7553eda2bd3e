"""The one packer. It takes steps of candidates, the worthiest first, until their allowances are spent."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from heapq import heapify, heappop, heappush

from ..._runtime import deadline
from ..spec import ViewSpec
from . import weights
from .candidate import Candidate, Line, Place, Step

_MODEST_BUDGET = 3_400
"""Allowances are shares of at least this, so that a small budget is used to the full."""
_MOST_MISSES = 25
_MOST_CHARACTERS_PER_TOKEN = 10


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
            if room <= 0 and not candidate.share:  # the rest are worth less, and so have less room still
                queue = sorted(entry for entry in queue if entry[2].share)
            if room <= 0 or (step := next(steps, None)) is None:
                continue
            is_asked = candidate.share > 0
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
            heappush(queue, (negated * weights.NEXT_STEP, order, candidate, steps))
        return self

    def put(self, place: Place, text: str) -> None:
        """Write a line that the reserve pays for, or reword one."""
        self.lines[place] = Line(place, text)

    def text(self) -> str:
        lines = sorted(self.lines.values())
        return "".join(("  " if line.is_note else "\n") + line.text for line in lines)[1:]

    def _room(self, candidate: Candidate, worth: float) -> float:
        budget = self._spec.budget
        if candidate.share:
            allowed = budget * candidate.share - self._asked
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
    scored = sorted((-candidate.worth, order, candidate) for order, candidate in enumerate(candidates))
    turns: Counter[Hashable] = Counter()
    queue = []
    for negated, order, candidate in scored:
        if candidate.family is not None:
            negated /= 1 + weights.NEXT_OF_FAMILY * turns[candidate.family]
            turns[candidate.family] += 1
        queue.append((negated, order, candidate, iter(candidate.steps)))
    heapify(queue)
    return queue
