"""Rewrite the body of a request to a model API."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from .._compressor import Compressor
from .._model.conversation import Conversation, Result
from .._providers.requests import is_counting, is_model_route, model_of, read_request
from . import threads


class Rewritten(NamedTuple):
    body: bytes
    """The very object that was given, if no result changed."""
    model: str = ""
    retrieve: str | None = None
    """The name under which the request offers our tool."""
    texts: Sequence[tuple[Result, str]] = ()
    """Each result of the request, with the text that is sent for it."""
    hindrance: Literal["no retrieve", "unknown route"] | None = None
    """Why a request that has tool results was shrunk less than it could be."""
    counting: bool = False
    """Whether the request only counts tokens, and so costs nothing."""
    thinking_left_out: int = 0
    """About how many characters of Claude's earlier thinking ageing left out of it."""
    conversation: Conversation | None = None
    note_reply: Callable[[bytes], None] | None = None
    """If present, it needs the decoded body of a successful reply before the client can send again."""


def rewrite_request(compressor: Compressor, path: str, body: bytes, retrieve: str | None = None) -> Rewritten:
    """`body` with views for its tool results. Raises ValueError if a model's route gets no JSON object.

    `retrieve` is a name that the caller knows the model can call, for a client whose requests do not show it.
    """
    if not is_model_route(path):
        return Rewritten(body, hindrance="unknown route" if _has_results(path, body) else None)
    parsed = _json_object(body)
    unchanged = Rewritten(body, model_of(path, parsed), counting=is_counting(path))
    request = read_request(path, parsed, threads.reading_for(compressor._store, parsed))
    if request is None:
        return unchanged
    tools, lossless = request.reading.tools, compressor.settings.lossless
    # A request with no tools at all is a side task of the client's, such as a summary.
    offered = tools.retrieve or (retrieve if tools.any_declared else None)
    conversation = request.reading.conversation(None if lossless else offered)
    wants_reply = not unchanged.counting and parsed.get("max_tokens") != 0
    conversation = replace(conversation, counting=unchanged.counting, wants_reply=wants_reply)
    unchanged = unchanged._replace(retrieve=offered, conversation=conversation)
    if parsed.get("thread"):
        offer = threads.Offer(offered, tools.called_by_programs, request.reading.opening)
        unchanged = unchanged._replace(note_reply=partial(threads.note_reply, compressor._store, offer))
    if not conversation.results:
        return unchanged
    outgoing = compressor._outgoing(conversation)
    pairs = list(zip(conversation.results, outgoing.texts, strict=True))
    if any(result.text != text for result, text in pairs):
        body = json.dumps(request.written(outgoing), separators=(",", ":"), allow_nan=False).encode()
    left_out = sum(conversation.additions[turn].thinking for turn in outgoing.without_thinking)
    rewritten = unchanged._replace(body=body, texts=pairs, thinking_left_out=left_out)
    return rewritten if offered or lossless else rewritten._replace(hindrance="no retrieve")


def _json_object(body: bytes) -> dict[str, object]:
    parsed = json.loads(body)
    if not isinstance(parsed, dict):
        raise ValueError(f"Expected a JSON object, and got a {type(parsed).__name__}.")
    return parsed


def _has_results(path: str, body: bytes) -> bool:
    with suppress(ValueError, TypeError, RecursionError):  # any body may come to a route that we do not know
        request = read_request(path, _json_object(body))
        return bool(request and request.reading.conversation(None).results)
    return False
