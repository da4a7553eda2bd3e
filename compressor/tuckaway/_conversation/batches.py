"""Batches that take Claude's thinking with them.

Claude's signed thinking is valid only while all before it is unchanged. So a batch is made at a new prompt,
and leaves out the thinking from its first result up to that prompt. Each of its stubs records the prompt's
key. A later request that holds the prompt therefore sends the same stubs, leaves out the same blocks and
keeps newer ones, whatever the settings are by then. One that was rewound to before the prompt does neither.

The same request may come twice, as when a reply is generated again, and the client may go on from either
reply. Both must have been made from the same history, so the first decision at a prompt stands.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from tuckaway_cache import Store, StoreError

from .._model.conversation import Conversation, Outgoing
from .sent import Step


def outgoing(steps: Sequence[Step], request: Conversation) -> Outgoing:
    return Outgoing([step.text for step in steps], without_thinking(steps, request))


def without_thinking(steps: Sequence[Step], request: Conversation) -> set[int]:
    """The indexes of the additions whose thinking is invalid, because a result before it was changed."""
    first_turns = {
        prompt: step.result.turn
        for step in reversed(steps)
        for prompt in (step.sent.since, step.sent.changed_at)
        if prompt
    }
    prompts = request.prompts if first_turns else {}
    return {
        turn
        for prompt, first in first_turns.items()
        for turn in range(first + 1, prompts.get(prompt, 0) + 1)
        if request.additions[turn].thinking
    }


def overruled(store: Store, steps: Sequence[Step], request: Conversation) -> Conversation | None:
    """Record what a plan puts away at a new prompt. If that was decided otherwise, return what to plan."""
    prompt = request.new_prompt
    if not (prompt and request.binds_thinking and request.wants_reply) or request.agreed_batch is not None:
        return None
    planned = [step.key for step in steps if step.sent.since == prompt]
    try:
        agreed = json.loads(store.remember(f"batch:{prompt}", json.dumps(planned).encode(), lasting=True))
    except StoreError:  # no other process would know of the batch
        agreed = [step.key for step in steps if step.sent.since == prompt and not step.draft]
    return None if agreed == planned else replace(request, agreed_batch=agreed)
