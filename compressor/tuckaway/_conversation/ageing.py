"""When to put old results away.

Every request pays to read an old result from the provider's cache. Putting it away stops that, but the
request must then be written to the cache again from that place on. Nobody knows how long a run will last, so
the rule is that of renting or buying: put results away once what they have cost since they fell idle reaches
the cost of the rewrite. It is worked out from the request alone, so every process decides alike.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from .._model.conversation import Conversation
from .._model.settings import Settings
from .._result.brief import Draft
from .folds.seen import file_name
from .ledger import Step
from .stubs import stub_of

_CACHE_READ = 0.1
_CACHE_WRITE = 1.25
"""Prices, with an uncached input token as 1."""
_OUTPUT_TURNS = 3
"""Output is old after this many turns. So is a read that a later one has replaced."""
_FILE_TURNS = 7
"""A read is old after this many turns in which no call read or changed its file."""
_OLDEST_KEPT = 25
"""Turns. Work on a file keeps its reads at hand, but not for ever."""
_SMALLEST_SAVING = 300
_SMALLEST_BATCH = 20_000
"""Characters, which stand in for tokens throughout: only their ratios matter."""
_PATIENCE = 1.0


class _Old(NamedTuple):
    stub: Draft
    saving: int
    idle: int
    """The requests that have paid for it since it became old."""


def due(
    steps: Sequence[Step], request: Conversation, settings: Settings, unstored: Container[str]
) -> dict[str, Draft]:
    """By key, the stubs of the results to put away now. Mostly there are none."""
    if not settings.ageing or not request.retrieve or request.append_only:
        return {}
    old: dict[str, _Old] = {}
    for step, idle in _idle(steps, request.turns):
        result = step.result
        movable = (
            result.visible
            and step.sent.ref
            and step.key not in unstored
            and not (result.pinned and request.sealed)
        )
        if (
            movable
            and len(step.text) > _SMALLEST_SAVING
            and settings._rule_for(result.call).mode in ("auto", "summary")
        ):
            stub = stub_of(result, request.retrieve)
            if (saving := len(step.text) - len(stub.text or "")) >= _SMALLEST_SAVING:
                old[step.key] = _Old(stub, saving, idle)
    start = _best_start(steps, old, request)
    return {step.key: old[step.key].stub for step in steps[start:] if step.key in old}


def _idle(steps: Sequence[Step], now: int) -> Iterator[tuple[Step, int]]:
    """Each old result that is still shown, and for how many requests it has been old."""
    last_use: dict[str, int] = {}
    replaced: dict[str, int] = {}
    for step in reversed(steps):
        result, call = step.result, step.result.call
        files = [file_name(read.path) for read in call.reads]
        old_at = result.turn + _OUTPUT_TURNS
        if call.stamp in replaced:
            old_at = max(old_at, replaced[call.stamp])
        elif files:
            used = max(last_use.get(file, result.turn) for file in files)
            old_at = min(used + _FILE_TURNS, result.turn + _OLDEST_KEPT)
        if now >= old_at and not step.sent.since:
            yield step, now - old_at + 1
        if files and not step.sent.bases:
            replaced[call.stamp] = result.turn
        for file in (*files, *map(file_name, call.writes)):
            last_use.setdefault(file, result.turn)


def _best_start(steps: Sequence[Step], old: dict[str, _Old], request: Conversation) -> int:
    """The place from which a rewrite gains most. The end, if none pays."""
    # From the first result that is sent anew, the cache misses anyway.
    cached = next((at for at, step in enumerate(steps) if step.draft), len(steps))
    cached = 0 if request.cache_expired else cached
    best, best_gain, rent, rewritten, saved = len(steps), 0.0, 0.0, 0, 0
    for at in reversed(range(len(steps))):
        step, candidate = steps[at], old.get(steps[at].key)
        if candidate:
            rent += _CACHE_READ * candidate.saving * candidate.idle
            saved += candidate.saving
        if at < cached:
            rewritten += len(step.text) - (candidate.saving if candidate else 0)
        gain = rent - _PATIENCE * (_CACHE_WRITE - _CACHE_READ) * rewritten
        if candidate and gain > best_gain and (saved >= _SMALLEST_BATCH or at >= cached):
            best, best_gain = at, gain
        if at < cached:
            rewritten += step.result.other_characters
    return best
