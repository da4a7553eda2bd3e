"""A recorded conversation, planned request by request as it would have been live. No store is touched."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .._model.conversation import Conversation, Result
from .._model.settings import Settings
from .batches import without_thinking
from .plan import Planner
from .sent import keys_of


class Changed(NamedTuple):
    """How a request differs from the one before it."""

    changes: list[tuple[int, str]]
    """Each result that is new or changed, by its index, with the text that is sent."""
    dropped: list[int]
    """The replies, counted from 0, whose thinking is left out from now on."""


def replayed(conversation: Conversation, settings: Settings) -> Iterator[Changed]:
    """One for each of the requests that were made after 0, 1, … `conversation.turns` turns."""
    keys = keys_of(conversation.results)
    by_turn: defaultdict[int, list[tuple[str, Result]]] = defaultdict(list)
    for key, result in zip(keys, conversation.results, strict=True):
        by_turn[result.turn].append((key, result))
    planner = Planner(conversation, set(keys), {}, settings, {})
    left_out: set[int] = set()
    for turn in range(conversation.turns + 1):
        first_changed, dropped = len(planner.steps), []
        for key, result in by_turn[turn]:
            planner.add(key, replace(result, thinking_follows=False))  # live, it is met before any thinking
        request = _as_of(turn, conversation)
        if (aged := planner.aged(request)) is not planner:
            planner, first_changed = aged, 0
            dropped = sorted(without_thinking(planner.steps, request) - left_out)
            left_out.update(dropped)
        steps = planner.steps
        changed = [at for at in range(first_changed, len(steps)) if steps[at].draft]
        for at in changed:
            steps[at] = steps[at]._replace(draft=None)
        yield Changed([(at, steps[at].text) for at in changed], [addition - 1 for addition in dropped])


def _as_of(turn: int, conversation: Conversation) -> Conversation:
    additions = conversation.additions[: turn + 1]
    return replace(
        conversation,
        turns=turn,
        additions=additions,
        binds_thinking=any(added.thinking for added in additions),
        cache_expired=additions[-1].cache_expired,
    )
