"""A whole request: which provider a path belongs to, and where in the body the history stands."""

import re
from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

from .._model.conversation import Outgoing
from . import anthropic, bedrock, chat, gemini, responses
from .content import field, with_value_at
from .messages import read_history
from .reading import Reading

_PROVIDERS = (anthropic, chat, responses, gemini, bedrock)
_COUNTING = re.compile(r"count[_-]?tokens|/input_tokens$", re.IGNORECASE)
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):|/model/(.+)/[\w-]+$")


class ApiRequest(NamedTuple):
    body: Mapping[str, Any]
    place: tuple[str, ...]
    """The fields that lead to `history`."""
    history: list[Any]
    reading: Reading

    def written(self, outgoing: Outgoing) -> Any:
        """A copy of the body, as it is sent."""
        return with_value_at(self.body, self.place, self.reading.written(self.history, outgoing))


def is_model_route(path: str) -> bool:
    """Routes that count tokens or compact a history are included: they must see what the model sees."""
    return any(re.search(provider.ROUTE, path) for provider in _PROVIDERS)


def is_counting(path: str) -> bool:
    return bool(_COUNTING.search(path))


def model_of(path: str, body: Mapping[str, Any]) -> str:
    in_path = _MODEL_IN_PATH.search(path)
    return str(body.get("model") or (in_path[1] or in_path[2] if in_path else ""))


def read_request(path: str, body: Mapping[str, Any], reading: Reading | None = None) -> ApiRequest | None:
    """None if the body holds no history. At a path that is no provider's, every format is tried."""
    # A cloud serves several vendors' formats at one route, so more than one provider may match.
    providers = [provider for provider in _PROVIDERS if re.search(provider.ROUTE, path)] or _PROVIDERS
    for place in (place for provider in providers for place in provider.HISTORY):
        holder = reduce(field, place[:-1], body)
        if isinstance(history := field(holder, place[-1]), list):
            reading = reading or Reading()
            reading.model = model_of(path, body)
            for provider in providers:
                provider.read_request(holder, reading)
            read_history(history, reading)
            return ApiRequest(body, place, history, reading)
    return None
