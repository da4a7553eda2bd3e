"""`Compressor.conversation()`: one agent's results, given one at a time."""

from itertools import count

from ._conversation.ledger import Ledger
from ._model.conversation import Conversation, Result
from ._result.view import View
from ._sender import Sender, given_result

_HELD_RESULTS = 200


class Session:
    """Call `reset` when the agent's history is compacted or cut."""

    def __init__(self, sender: Sender, retrieve: str | None) -> None:
        self._sender, self._retrieve = sender, retrieve
        self._numbers = count()
        self._results: list[Result] = []
        self._ledger = Ledger(None)

    def compress(
        self, text: str | bytes, tool: str = "", query: str | None = None, budget: int | None = None
    ) -> View:
        """As `Compressor.compress`, but what the model has already seen becomes a pointer."""
        result = given_result(text, tool, query, budget)
        result.turn = next(self._numbers)
        result.id = str(result.turn)
        self._results = results = [*self._results[-_HELD_RESULTS:], result]
        conversation = Conversation(results, result.turn, self._retrieve, append_only=True)
        step = self._sender.all(conversation, self._ledger)[-1]
        assert step.draft  # its id is new
        return self._sender.view_of(result, step.draft)

    def reset(self) -> None:
        """Forget the earlier results, because the model can no longer see them."""
        self._results, self._ledger = [], Ledger(None)
