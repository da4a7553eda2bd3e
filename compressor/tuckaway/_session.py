"""`Compressor.conversation()`: one agent's results, given one at a time."""

import os
from itertools import count

from ._model.conversation import Conversation, Result
from ._request_sender import RequestSender
from ._result.view import View
from ._sender import Compressible, Sender, given_result

_HELD_RESULTS = 200


class Session:
    """Call `reset` when the agent's history is compacted or cut."""

    def __init__(self, sender: Sender, retrieve: str | None) -> None:
        self._sender, self._retrieve = sender, retrieve
        self._numbers = count()
        self._opening = os.urandom(16).hex()
        """A session shows no prompt and no call ids. By its first call, all of an agent's would be one."""
        self._results: list[Result] = []
        self._requests = RequestSender(sender, to_caller=True)

    def compress(
        self, text: Compressible, tool: str = "", query: str | None = None, budget: int | None = None
    ) -> View:
        """As `Compressor.compress`, but what the model has already seen becomes a pointer."""
        result = given_result(text, tool, query, budget)
        result.turn = next(self._numbers)
        result.id = str(result.turn)
        self._results = results = [*self._results[-_HELD_RESULTS:], result]
        request = Conversation(results, result.turn, self._retrieve, append_only=True, opening=self._opening)
        step = self._requests.send(request)[-1]
        assert step.draft  # its id is new
        return self._sender.view_of(result, step.draft)

    def reset(self) -> None:
        """Forget the earlier results, because the model can no longer see them."""
        self._results, self._requests = [], RequestSender(self._sender, to_caller=True)
