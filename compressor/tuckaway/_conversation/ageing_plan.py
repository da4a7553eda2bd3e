"""Putting old results away in a plan."""

from typing import TYPE_CHECKING

from .._model.conversation import Conversation
from . import ageing

if TYPE_CHECKING:
    from .plan import Planner


def aged(planner: "Planner", request: Conversation) -> "Planner":
    """The plan with old results put away, if that is due. A fold that pointed at one is made again."""
    unstored = {key for key, draft in planner.decided.items() if not draft.stored}
    stubs = ageing.due(planner.steps, request, planner.settings, unstored)
    if not stubs:
        return planner
    since = request.new_prompt if request.binds_thinking else planner.steps[-1].key
    again = planner.restarted()
    for step in planner.steps:
        if step.key in stubs:
            again.put(step.key, step.result, stubs[step.key], since)
        else:
            again.resend(step)
    return again
