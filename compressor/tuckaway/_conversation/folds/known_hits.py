"""Scattered search hits in a file that was just read with line numbers: their numbers say it all."""

import re
from itertools import groupby

from ..._model.conversation import Result
from .seen import Seen
from .stretches import Folded

_HIT = re.compile(r"(\d{1,7}):(.*)")
_RECENT_TURNS = 3
"""Looking up a line is more work than following a stretch, so the read must be close at hand."""
_FEWEST_HITS = 8
_FEWEST_CHARACTERS = 400


def fold_hits(text: str, result: Result, seen: Seen) -> Folded | None:
    """Each long run of known hits keeps its first and last, with the numbers of the others between them."""
    lines, bases = text.split("\n"), []
    for read in seen.reads_since(result.turn - _RECENT_TURNS):
        there = {str(read.lines.number(at)): content for at, content in enumerate(read.lines.contents)}
        known = [bool(hit and there.get(hit[1]) == hit[2]) for hit in map(_HIT.fullmatch, lines)]
        shown: list[str] = []
        for is_known, group in groupby(zip(known, lines, strict=True), key=lambda pair: pair[0]):
            run = [line for _, line in group]
            if is_known and len(run) >= _FEWEST_HITS and sum(map(len, run[1:-1])) >= _FEWEST_CHARACTERS:
                numbers = " ".join(line.partition(":")[0] for line in run[1:-1])
                place = f"the result of {seen.name(read.owner.result, result)}"
                run[1:-1] = [f"[tuckaway: {len(run) - 2} more hits, as in {place}, on its lines {numbers}]"]
                bases.append(read.fingerprint)
            shown += run
        lines = shown
    return Folded("\n".join(lines), tuple(dict.fromkeys(bases))) if bases else None
