"""What the agent frameworks share: a free name for `retrieve`, and views that an agent's state holds.

LangChain and pydantic-ai save their state and trim it as they please. So the state holds a view that stands
alone, never a fold. For each request the originals are looked up again and planned like any other history.
"""

import hashlib
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tuckaway_cache import StoreError

from .._compressor import Compressor
from .._model.call import Call
from .._model.conversation import Result
from .._providers import anthropic, responses
from .._providers.reading import Reading
from .._retrieve.definition import NAME
from .._text.source import to_bytes

SECOND_NAME = f"tuckaway_{NAME}"


def free_name(taken: Container[str]) -> str:
    """What to call our tool beside the agent's own."""
    return SECOND_NAME if NAME in taken else NAME


def binds_thinking(provider: str | None) -> bool:
    """Whether this provider's signed thinking may be Claude's, which covers all that came before it."""
    return not (provider or "").startswith(("openai", "azure", "google"))


def reading_with(options: Mapping[str, Any]) -> Reading:
    """A reading for a model that has these options, named as in its provider's requests."""
    reading = Reading()
    anthropic.read_request(options, reading)
    responses.read_request(options, reading)
    return reading


class HeldViews:
    def __init__(self, compressor: Compressor) -> None:
        self._compressor, self._store = compressor, compressor._store

    def make(self, text: str, call: Call, call_id: str, retrieve: str) -> str:
        """The text for the agent's state. It counts as sent only once `for_request` has planned it."""
        view = self._compressor._view(text, call, retrieve, announce=False)
        if view.text == text or not view.ref:
            return text
        try:
            self._store.remember(_key(call_id, view.text), f"{view.ref} {view.fidelity}".encode())
        except StoreError:
            return text  # the planner meets the same fault, and reports it
        return view.text

    def for_request(self, history: Sequence[Any], reading: Reading, retrieve: str | None) -> list[Any]:
        """What the model reads in place of `history`, which `reading` has been told of."""
        conversation = reading.conversation(None if self._compressor.settings.lossless else retrieve)
        texts = [result.text for result in conversation.results]
        notes: Sequence[bytes | None] = [None] * len(texts)
        with suppress(StoreError):
            notes = self._store.recall([_key(result.id, result.text) for result in conversation.results])
        planned = {}
        for index, (result, note) in enumerate(zip(conversation.results, notes, strict=True)):
            with suppress(StoreError):  # a view whose original was evicted is sent as it is
                planned[index] = self._restored(result, note) if note else result
        views = self._compressor._texts_for(replace(conversation, results=list(planned.values())))
        for index, view in zip(planned, views, strict=True):
            texts[index] = view
        return reading.written(history, texts)

    def _restored(self, held: Result, note: bytes) -> Result:
        ref, fidelity = note.decode().split()
        original = self._store.get(ref).decode(errors="surrogatepass")
        return replace(held, text=original, held=held.text if fidelity == "summary" else None)


def _key(call_id: str, view: str) -> str:
    """It covers the view's text, so a view that the agent has edited no longer stands for its original."""
    return "held:" + hashlib.sha256(to_bytes(f"{call_id}\0{view}")).hexdigest()
