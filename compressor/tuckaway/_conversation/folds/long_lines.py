"""The known end of a long line: a paragraph, a row with prose in it, or the layout of a table.

The line keeps its start, up to words by which the model can find the same place in the earlier text.
"""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from .seen import LONG_LINE, Passage

_ANCHOR = 40
"""The characters before the cut, which must lead to one place."""
_MOST_ANCHORS_TRIED = 8


class Ending(NamedTuple):
    first: int
    """The index of the line."""
    start: str
    rest: str
    passage: Passage


def known_ending(index: int, line: str, passage: Passage, key: int) -> Ending | None:
    other = passage.lines.raw[passage.runs[key]]
    shared = sum(takewhile(bool, map(eq, reversed(line), reversed(other))))
    cuts = range(len(line) - shared + _ANCHOR, len(line) - LONG_LINE // 2, _ANCHOR)
    for cut in cuts[:_MOST_ANCHORS_TRIED]:
        if rests_after(line[:cut], [passage]) == {line[cut:]}:
            return Ending(index, line[:cut], line[cut:], passage)
    return None


def rests_after(start: str, passages: Iterable[Passage]) -> set[str]:
    """How the lines go on that hold the last words of `start`. Two are enough to tell that it is not one."""
    anchor, rests = start[-_ANCHOR:], set()
    for line in (line for passage in passages for line in passage.lines.raw if anchor in line):
        rests |= {line[at + len(anchor) :] for at in (line.find(anchor), line.rfind(anchor))}
    return rests
