"""What the agent frameworks share: their models' options, and views that an agent's state holds.

LangChain and pydantic-ai save their state and trim it as they please. So the state holds a view that stands
alone, never a fold. For each request the originals are looked up again and planned like any other history.
"""

import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from tuckaway_cache import StoreError

from .._calls.call import Call
from .._compressor import Compressor
from .._providers import anthropic, responses
from .._providers.reading import Reading, is_claude
from .._text.source import to_bytes

_CHARACTERS_IN_MEMORY = 32 << 20


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'In a clone of Tuckaway, run: pip install ".[{extra}]"'
        raise ImportError(f"{error.name} is not installed. {advice}") from None


def may_be_claude(provider: str | None, model: str) -> bool:
    """Whether signed thinking that came by this provider may be Claude's, which binds all before it."""
    return is_claude(model) or not (provider or "").startswith(("openai", "azure", "google", "xai"))


def reading_with(model: object, options: Mapping[str, Any]) -> Reading:
    """A reading for a model of this name that has these options, named as in its provider's requests."""
    reading = Reading()
    reading.model = model if isinstance(model, str) else ""
    anthropic.read_request(options, reading)
    responses.read_request(options, reading)
    return reading


class _Original(NamedTuple):
    text: str
    summarised: bool


class HeldViews:
    """The latest originals also stay in memory, so that they are stored again if the store loses them."""

    def __init__(self, compressor: Compressor) -> None:
        self._compressor, self._store = compressor, compressor._store
        self._latest: dict[str, _Original] = {}
        self._characters = 0
        self._lock = threading.Lock()

    def make(self, text: str, call: Call, call_id: str, retrieve: str) -> str:
        """The text for the agent's state. It counts as sent only once `for_request` has planned it."""
        view = self._compressor._view(text, call, retrieve, announce=False)
        if view.text == text or not view.ref:
            return text
        key = _key(call_id, view.text)
        try:
            self._store.remember(key, f"{view.ref} {view.fidelity}".encode())
        except StoreError:
            return text  # the planner meets the same fault, and reports it
        self._keep(key, _Original(text, view.fidelity == "summary"))
        return view.text

    def for_request(self, history: Sequence[Any], reading: Reading, retrieve: str | None) -> list[Any]:
        """What the model reads in place of `history`, which `reading` has been told of."""
        conversation = reading.conversation(None if self._compressor.settings.lossless else retrieve)
        texts = [result.text for result in conversation.results]
        keys = [_key(result.id, result.text) for result in conversation.results]
        notes: Sequence[bytes | None] = [None] * len(keys)
        with suppress(StoreError):
            notes = self._store.recall(keys)
        planned = {}
        for index, result in enumerate(conversation.results):
            with suppress(StoreError):  # a view whose original is nowhere to be had is sent as it is
                if original := self._original(keys[index], notes[index]):
                    held = result.text if original.summarised else None
                    result = replace(result, text=original.text, held=held)
                planned[index] = result
        outgoing = self._compressor._outgoing(replace(conversation, results=list(planned.values())))
        for index, view in zip(planned, outgoing.texts, strict=True):
            texts[index] = view
        return reading.written(history, outgoing._replace(texts=texts))

    def _original(self, key: str, note: bytes | None) -> _Original | None:
        """None for a result that the state holds whole, and for one whose original was erased on purpose."""
        if note == b"":  # as `forget` leaves it
            with self._lock:
                erased = self._latest.pop(key, None)
                self._characters -= len(erased.text) if erased else 0
            return None
        original = self._latest.get(key)
        if note and not original:
            ref, fidelity = note.decode().split()
            original = _Original(self._store.get(ref).decode(errors="surrogatepass"), fidelity == "summary")
            self._keep(key, original)
        return original

    def _keep(self, key: str, original: _Original) -> None:
        with self._lock:
            if self._latest.setdefault(key, original) is original:
                self._characters += len(original.text)
            while self._characters > _CHARACTERS_IN_MEMORY:
                self._characters -= len(self._latest.pop(next(iter(self._latest))).text)


def _key(call_id: str, view: str) -> str:
    """It covers the view's text, so a view that the agent has edited no longer stands for its original."""
    return "held:" + hashlib.sha256(to_bytes(f"{call_id}\0{view}")).hexdigest()
