"""When to put old results away.

Every request pays to read an old result from the provider's cache. Putting it away stops that, but the
request must then be written to the cache again from that place on. Nobody knows how long a run will last, so
the rule is that of renting or buying: put results away once what they have cost since they fell idle has
paid for the rewrite. It is worked out from the request alone, so every process decides alike.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from .._billing.prompt_cache import PromptCache
from .._calls.touched import same_file
from .._model.conversation import Conversation, Result
from .._model.settings import Settings
from .._result.spec import Draft
from .batches import without_thinking
from .folds.names import file_name
from .sent import Step
from .stubs import stub_of

_OUTPUT_TURNS = 3
"""Output is old after this many turns."""
_FILE_TURNS = 4
"""A read is old after this many turns in which no call read or changed its file."""
_OLDEST_KEPT = 10
"""Turns. Work on a file keeps its latest read at hand, and earlier ones for this long."""
_REWRITTEN = 0.8
"""A write of this share of a read's length replaces the read, which is then old at once."""
_SMALLEST_SAVING = 150
_SMALLEST_BATCH = 12_000
"""Characters, which stand in for tokens throughout: only their ratios matter."""
_PATIENCE = 2
"""A rewrite must be earned this many times over, since some of what goes will be retrieved."""


class _Old(NamedTuple):
    stub: Draft
    saving: int
    idle: int
    """The requests that have paid for it since it became old."""


def due(
    steps: Sequence[Step], request: Conversation, settings: Settings, unstored: Container[str]
) -> dict[str, Draft]:
    """By key, the stubs of the results to put away now. Mostly there are none."""
    if not request.retrieve or request.append_only or not request.wants_reply:
        return {}
    if request.agreed_batch is not None:
        agreed = (step for step in steps if step.key in request.agreed_batch and not step.sent.since)
        return {
            step.key: stub_of(step.result, request.retrieve) for step in agreed if step.key not in unstored
        }
    if not settings.ageing or (request.binds_thinking and not request.new_prompt):
        return {}
    old = {
        step.key: _Old(stub, len(step.text) - len(stub.text or ""), idle)
        for step, idle in _idle(steps, request.turns)
        if step.key not in unstored
        and _may_go(step, settings)
        and (stub := stub_of(step.result, request.retrieve))
    }
    old = _worth_going(steps, old)
    start = _best_start(steps, old, request) if old else len(steps)
    return {step.key: old[step.key].stub for step in steps[start:] if step.key in old}


def _may_go(step: Step, settings: Settings) -> bool:
    result = step.result
    if not (result.visible and step.sent.ref) or result.call.is_retrieve:
        return False
    return len(result.text) > _SMALLEST_SAVING and settings._rule_for(result.call).mode in ("auto", "summary")


def _worth_going(steps: Sequence[Step], old: dict[str, _Old]) -> dict[str, _Old]:
    """A fold that stays must be written out when its base goes. A fold that is old goes with its base."""
    owed: defaultdict[str, int] = defaultdict(int)
    for step in steps:
        for fingerprint in () if step.key in old else step.sent.bases:
            owed[fingerprint] += (len(step.result.text) - len(step.text)) // len(step.sent.bases)
    going, fingerprints = {}, set[str]()
    for step in steps:
        if candidate := old.get(step.key):
            saving = candidate.saving - owed[step.sent.fingerprint]
            if saving >= _SMALLEST_SAVING or not fingerprints.isdisjoint(step.sent.bases):
                going[step.key] = candidate._replace(saving=max(saving, 0))
                fingerprints.add(step.sent.fingerprint)
    return going


def _idle(steps: Sequence[Step], now: int) -> Iterator[tuple[Step, int]]:
    """Each old result that is still shown, and for how many requests it has been old."""
    uses: defaultdict[str, list[Step]] = defaultdict(list)  # of each file, from the latest back
    for step in reversed(steps):
        call = step.result.call
        files = set(map(file_name, call.reads))
        if not step.sent.since:
            old_at = [_read_old_at(step, uses[file]) for file in files] or [step.result.turn + _OUTPUT_TURNS]
            if now >= max(old_at):
                yield step, now - max(old_at) + 1
        for file in files.union(map(file_name, call.writes)):
            uses[file].append(step)


def _read_old_at(read: Step, later: Sequence[Step]) -> int:
    """The turn at which a read of a file is old, given the later uses of that file from the latest back."""
    turn = read.result.turn
    old_at = (later[0].result.turn if later else turn) + _FILE_TURNS
    latest_read = next((use for use in later if use.result.call.reads), None)
    if latest_read and read.sent.fingerprint not in latest_read.sent.bases:
        old_at = min(old_at, turn + _OLDEST_KEPT)
    return min([old_at, *(use.result.turn for use in later[-_OLDEST_KEPT:] if _outdates(use, read.result))])


def _outdates(later: Step, read: Result) -> bool:
    """Whether a later step shows the file anew: the same read written out, or a write of most of it."""
    call = later.result.call
    if later.result.turn == read.turn or later.result.failed or len(read.call.reads) > 1:
        return False
    if call.writes:
        written = max(map(len, call.strings), default=0)
        return same_file(call.writes[0], read.call.reads[0]) and written >= _REWRITTEN * len(read.text)
    return call.fingerprint == read.call.fingerprint and not later.sent.bases


def _best_start(steps: Sequence[Step], old: dict[str, _Old], request: Conversation) -> int:
    """The place from which a rewrite gains most. The end, if none pays."""
    cache = PromptCache.of(request.model, anthropic=request.anthropic, seconds=request.cache_seconds)
    # From the first result that is sent anew, the cache misses anyway.
    cached = next((step.result.turn for step in steps if step.draft), request.turns)
    cached = 0 if request.cache_expired else cached
    gone = without_thinking(steps, request)
    sizes = [
        added.characters + (0 if turn in gone else added.thinking)
        for turn, added in enumerate(request.additions)
    ]
    for step in steps:
        sizes[step.result.turn] += len(step.text)
    best, best_gain = len(steps), 0.0
    rent, saved, saved_cached, turn, suffix, positions, whole = (
        0.0,
        0,
        0,
        request.turns + 1,
        0,
        0,
        sum(sizes[:cached]),
    )
    for at in reversed(range(len(steps))):
        step = steps[at]
        while turn > step.result.turn:
            turn -= 1
            if turn < cached:
                suffix += sizes[turn]
                positions += request.additions[turn].positions
            if turn < request.turns and turn + 1 not in gone and request.binds_thinking:
                thinking = request.additions[turn + 1].thinking
                rent += cache.read * thinking * (request.turns - turn)
                saved += thinking
                saved_cached += thinking if turn + 1 < cached else 0
        if candidate := old.get(step.key):
            rent += cache.read * candidate.saving * candidate.idle
            saved += candidate.saving
            saved_cached += candidate.saving if turn < cached else 0
            rewritten = (whole if cache.loses_all(positions) else suffix) - saved_cached
            gain = rent - _PATIENCE * (cache.write - cache.read) * rewritten
            if gain > best_gain and (saved >= _SMALLEST_BATCH or turn >= cached):
                best, best_gain = at, gain
    return best
