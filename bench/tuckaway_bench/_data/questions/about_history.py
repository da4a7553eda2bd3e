"""Questions about one point of a run, with answers computed from the plain history.

They aim where a view could mislead: at lines that two results share, and above all at a line whose neighbour
has changed since it was last shown. They never depend on a view, so every arm gets the same ones.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from tuckaway._model.conversation import Result
from tuckaway._result.unwrap import frame_in

from ..cases import QuestionType
from .asked import Asked

_KINDS: tuple[QuestionType, ...] = ("edit", "number", "content")
"""The rarest first, so that it has the choice of results."""
_GUTTER = re.compile(r" *(\d+)[\t→]")
_PLAIN_LINE = re.compile(r"[ -_a-~]{20,120}")
"""Long enough to find, and with no backtick or control character, so that a question can quote it."""
_EDITED_LINES = 3
_WEIGHTS = {"new": 1, "repeated": 10, "changed": 200}


class _Place(NamedTuple):
    result: int
    lines: list[str]
    """The line that a question quotes, and those after it."""
    number: str
    weight: int


def about_history(results: Sequence[Result], random: Random) -> list[Asked]:
    """One of each kind that the history allows, each about another result where there is one."""
    places, questions = list(_places(results)), []
    for kind in _KINDS:
        fitting = [place for place in places if _fits(kind, place, results[place.result])]
        if fitting:
            (place,) = random.choices(fitting, [place.weight for place in fitting])
            questions.append(_question(kind, place))
            places = [other for other in places if other.result != place.result] or places
    return questions[::-1]


def _places(results: Sequence[Result]) -> Iterator[_Place]:
    next_after: dict[str, str] = {}
    for at, result in enumerate(results):
        raw = result.text[slice(*frame_in(result.text))].split("\n")
        gutters = list(map(_GUTTER.match, raw))
        lines = [line[gutter.end() :] if gutter else line for line, gutter in zip(raw, gutters, strict=True)]
        bare = [line.strip() for line in lines]
        counts = Counter(bare)
        for index, line in enumerate(bare[:-_EDITED_LINES]):
            if counts[line] == 1 and _PLAIN_LINE.fullmatch(line) and result.text.count(line) == 1:
                before, gutter = next_after.get(line), gutters[index]
                history = "new" if before is None else "repeated" if before == bare[index + 1] else "changed"
                shown = lines[index : index + _EDITED_LINES]
                yield _Place(at, shown, gutter[1] if gutter else "", _WEIGHTS[history])
        next_after |= pairwise(bare)


def _fits(kind: QuestionType, place: _Place, result: Result) -> bool:
    if kind == "content":
        return bool(_PLAIN_LINE.fullmatch(place.lines[1].strip()))
    if kind == "number":
        return bool(place.number and result.call.reads)
    only_reads = result.call.reads and len(result.call.steps) <= 1
    return bool(only_reads and place.lines[-1].strip()) and not result.text.startswith("{")


def _question(kind: QuestionType, place: _Place) -> Asked:
    where, line = f"result {place.result + 1}", f"`{place.lines[0].strip()}`"
    if kind == "content":
        text = f"In what the tool printed as {where}, which line comes straight after {line}?"
        return Asked(kind, f"{text} Leave out any line number.", place.lines[1])
    if kind == "number":
        return Asked(
            kind, f"In the file as {where} read it, which line number has {line}?", int(place.number)
        )
    text = (
        f"Give the old text for an edit of the file as {where} read it: the {_EDITED_LINES} whole lines that "
        f"start with {line}, exactly as the file has them, with their indentation."
    )
    return Asked(kind, text, "\n".join(place.lines))
