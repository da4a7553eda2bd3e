"""Which results the agent is unlikely to use again.

What an agent takes from an old result is mostly a name: a path to open, or a function to call. So a result
stays for longer the more names it has for its size that the model can see nowhere else. A listing stays for
long, and the output of a build that has been run again does not. Work on a file keeps its reads at hand.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .._calls.touched import same_file
from .._model.conversation import Result
from .folds.names import file_name
from .sent import Step
from .stubs import stub_of

_FEWEST_TURNS = 3
"""Every result stays for this long after its last use."""
_CHARACTERS_PER_NAME = 500
"""A result with one name of its own in this much text stays one turn more. With two it stays four more."""
_MOST_NAMES = 30
"""More add nothing: a long result is dear to keep, and one retrieve brings all of it back."""
_REWRITTEN = 0.8
"""A write of this share of a read's length replaces the read."""
_LONG_WORD = re.compile(r"[^\W\d][\w./-]{7,}\w")
_SIGN_OF_A_NAME = re.compile(r"[_./]|[a-z][A-Z]")
_CACHED_TEXTS = 4_096


def idle(steps: Sequence[Step], now: int, retrieve: str) -> Iterator[tuple[Step, int]]:
    """Each old result that is still shown, and for how many requests it has been old."""
    elsewhere = set[str]().union(*(_names_in(text) for step in steps for text in step.result.call.strings))
    later_uses: dict[str, list[Step]] = {}  # of each file, from the latest back
    for step in reversed(steps):
        call = step.result.call
        files = set(map(file_name, call.reads))
        if not step.sent.since:
            names = _names_in(step.text) - elsewhere
            elsewhere |= names
            uses = [use for file in files for use in later_uses.get(file, ())]
            turns = now + 1 - _last_use(step.result, uses) - _FEWEST_TURNS
            if turns > 0 and (turns := turns - _extra_turns(step, names, retrieve)) > 0:
                yield step, turns
        for file in files.union(map(file_name, call.writes)):
            later_uses.setdefault(file, []).append(step)


def _extra_turns(step: Step, own_names: frozenset[str], retrieve: str) -> int:
    lost = own_names - _names_in(stub_of(step.result, retrieve).text or "") if own_names else ()
    density = min(len(lost), _MOST_NAMES) * _CHARACTERS_PER_NAME / max(len(step.text), 1)
    return round(density**2)


def _last_use(result: Result, uses: Sequence[Step]) -> int:
    """The last turn that needed a result, given the later calls that read or changed a file that it shows."""
    if any(_outdates(use, result) for use in uses):
        return result.turn
    return max((use.result.turn for use in uses), default=result.turn)


def _outdates(later: Step, read: Result) -> bool:
    """Whether a later step shows the file anew: the same read written out, or a write of most of it."""
    call = later.result.call
    if later.result.turn == read.turn or later.result.failed or len(read.call.reads) > 1:
        return False
    if call.writes:
        written = max(map(len, call.strings), default=0)
        return written >= _REWRITTEN * len(read.text) and same_file(call.writes[0], read.call.reads[0])
    return call.fingerprint == read.call.fingerprint and not later.sent.bases


@lru_cache(_CACHED_TEXTS)
def _names_in(text: str) -> frozenset[str]:
    """Paths and identifiers, which a model copies and does not guess."""
    return frozenset(filter(_SIGN_OF_A_NAME.search, set(_LONG_WORD.findall(text))))
