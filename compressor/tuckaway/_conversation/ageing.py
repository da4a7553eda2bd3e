"""When to put old results away.

Every request pays to read an old result from the provider's cache. Putting it away stops that, but the
request must then be written to the cache again from that place on. Nobody knows how long a run will last, so
the rule is that of renting or buying: put results away once what they have cost since they fell idle has
paid for the rewrite. It is worked out from the request alone, so every process decides alike.

`idleness` says which results are old, and `batches` what else it takes while Claude thinks.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._billing.prompt_cache import PromptCache
from .._model.conversation import Conversation
from .._model.settings import Settings
from .._result.spec import Draft
from .batches import without_thinking
from .idleness import idle
from .sent import Step
from .stubs import stub_of

_SMALLEST_SAVING = 150
_SMALLEST_BATCH = 12_000
"""Characters, which stand in for tokens throughout: only their ratios matter."""
_PATIENCE_WITH_THINKING = 2
"""A rewrite that costs the model its earlier thinking must have been earned this many times over."""


class _Old(NamedTuple):
    saving: int
    idle: int
    """The requests that have paid for it since it became old."""


@dataclass
class _Turn:
    """A reply, with the results and prompts that followed it."""

    positions: int
    size: int
    thinking: int
    saving: int = 0
    """What putting its old results away would take out of `size`."""
    rent: int = 0
    """That saving, counted at each request that has paid for it."""


def due(
    steps: Sequence[Step], request: Conversation, settings: Settings, unstored: Container[str]
) -> dict[str, Draft]:
    """By key, the stubs of the results to put away now. Mostly there are none."""
    if not request.retrieve or request.append_only or not request.wants_reply:
        return {}
    keys = request.agreed_batch
    if keys is None:
        in_tool_loop = request.binds_thinking and not request.new_prompt
        if in_tool_loop or not settings.ageing:
            return {}
        keys = _batch(steps, request, settings, request.retrieve)
    going = (step for step in steps if step.key in keys and step.key not in unstored and not step.sent.since)
    return {step.key: stub_of(step.result, request.retrieve) for step in going}


def _batch(steps: Sequence[Step], request: Conversation, settings: Settings, retrieve: str) -> set[str]:
    old = {
        step.key: _Old(len(step.text) - len(stub_of(step.result, retrieve).text or ""), turns)
        for step, turns in idle(steps, request.turns, retrieve)
        if _may_go(step, settings)
    }
    if not (old := _worth_going(steps, old)):
        return set()
    start = _best_start(steps, old, request)
    return {step.key for step in steps if step.key in old and step.result.turn >= start}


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


def _best_start(steps: Sequence[Step], old: dict[str, _Old], request: Conversation) -> int:
    """The turn from which putting results away gains most. One after the last, if none pays."""
    cache = PromptCache.of(request.model, anthropic=request.anthropic, seconds=request.asked_cache_seconds)
    turns = _turns(steps, old, request)
    # From the first result that is sent anew, the cache misses anyway.
    cached = next((step.result.turn for step in steps if step.draft and not step.restores), request.turns)
    cached = 0 if request.cache_expired else cached
    patience = _PATIENCE_WITH_THINKING if request.binds_thinking else 1
    best, best_gain = len(turns), 0.0
    # For a batch from `start` on: what its parts have cost, what it takes out, and what it caches again.
    rent, saved, positions, after, before = 0, 0, 0, 0, sum(turn.size for turn in turns[:cached])
    for start, turn in reversed(list(enumerate(turns))):
        rent, saved = rent + turn.rent, saved + turn.saving
        if start < cached:
            positions += turn.positions
            after, before = after + turn.size - turn.saving, before - turn.size
        rewritten = after + before if cache.loses_all(positions) else after
        gain = cache.read * rent - patience * (cache.write - cache.read) * rewritten
        if turn.rent and gain > best_gain and (saved >= _SMALLEST_BATCH or start >= cached):
            best, best_gain = start, gain
        # A turn's thinking stands before its results, so it goes only with an earlier turn's.
        rent, saved = rent + turn.thinking * (len(turns) - start), saved + turn.thinking
        after -= turn.thinking if start < cached else 0
    return best


def _turns(steps: Sequence[Step], old: dict[str, _Old], request: Conversation) -> list[_Turn]:
    left_out = without_thinking(steps, request)
    turns = []
    for number, added in enumerate(request.additions):
        thinking = 0 if number in left_out else added.thinking
        turns.append(_Turn(added.positions, added.characters + thinking, thinking))
    for step in steps:
        turn = turns[step.result.turn]
        turn.size += len(step.text)
        if candidate := old.get(step.key):
            turn.saving += candidate.saving
            turn.rent += candidate.saving * candidate.idle
    return turns
