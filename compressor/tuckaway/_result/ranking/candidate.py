"""What a shape offers for its summary: a row, a pattern, a failure, a line of counts."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Place = tuple[float, ...]


class Line(NamedTuple):
    place: Place
    """Lines come out in order of place. A longer text for the same place replaces the shorter."""
    text: str
    is_note: bool = False
    """Whether it goes at the end of the line before it."""


Step = Sequence[Line]


@dataclass(slots=True)
class Candidate:
    steps: Iterable[Step]
    """The first holds its own lines with the headings and the cause that it needs, and is taken whole or
    not at all. Each later one adds detail. A generator is only run as far as there is room."""
    worth: float
    """In terms of `weights`."""
    family: Hashable = None
    """Candidates of one family say much the same, so each is worth less than the one before."""
    share: float = 0.0
    """For what the caller asked for, the share of the budget that is set aside."""


def fact(place: Place, text: str, worth: float) -> Candidate:
    """One line of our own, such as a count."""
    return Candidate([[Line(place, text)]], worth)
