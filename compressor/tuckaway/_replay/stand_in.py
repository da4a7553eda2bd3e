"""The changes to what is sent at each turn, from one plan of the whole history. It puts nothing away."""

from collections.abc import Iterator

from .._conversation.ledger import keys_of
from .._conversation.plan import plan
from .._model.conversation import Conversation
from .._model.settings import Settings


def requests(conversation: Conversation, settings: Settings) -> Iterator[list[tuple[int, str]]]:
    keys = keys_of(conversation.results)
    steps = plan(conversation, keys, dict.fromkeys(keys, ()), settings, {})
    for turn in range(conversation.turns):
        yield [(at, step.text) for at, step in enumerate(steps) if step.result.turn == turn]
