"""A recorded conversation, planned request by request as it would have been live. No store is touched."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace

from .._model.conversation import Conversation, Result
from .._model.settings import Settings
from .plan import Planner
from .sent import keys_of


def requests(
    conversation: Conversation, settings: Settings, signed_turns: Container[int] = ()
) -> Iterator[list[tuple[int, str]]]:
    """For the request made after 0, 1, … `conversation.turns` turns: each result that is new or changed in
    it, by its index, with the text that is sent. The replies to `signed_turns` have binding thinking."""
    keys = keys_of(conversation.results)
    by_turn: defaultdict[int, list[tuple[str, Result]]] = defaultdict(list)
    for key, result in zip(keys, conversation.results, strict=True):
        by_turn[result.turn].append((key, result))
    # Live, each result is met before any thinking follows it.
    live = replace(conversation, binds_thinking=True)
    planner = Planner(live, set(keys), {}, settings, {})
    for turn in range(conversation.turns + 1):
        sent = len(planner.steps)
        for key, result in by_turn[turn]:
            planner.add(key, replace(result, thinking_follows=False))
        expired = any(result.expired for _, result in by_turn[turn])
        before, planner = planner, planner.aged(replace(live, turns=turn, cache_expired=expired))
        steps = planner.steps
        changed = [at for at in range(0 if planner is not before else sent, len(steps)) if steps[at].draft]
        for at in changed:
            steps[at] = steps[at]._replace(draft=None)
        yield [(at, steps[at].text) for at in changed]
        for step in steps if turn in signed_turns else ():
            step.result.thinking_follows = True
