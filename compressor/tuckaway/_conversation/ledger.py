"""How each result was sent.

A result that changes between requests breaks the provider's prompt cache, and can void signed thinking. So
each view is recorded under a key made of the result's id and text, and nothing else: not the settings, the
version, the tools on offer or the rest of the history, all of which can change in mid-conversation.

One key can have several entries, as when a history is forked and a fold's base is in one branch only. Entries
are only ever appended, and `plan` takes the first that holds in its request. Every process thus agrees.
"""

import hashlib
import json
import logging
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tuckaway_cache import Store, StoreError

from .._model.conversation import Conversation, Result
from .._result.brief import Draft
from .._result.view import Fidelity
from .._text.source import to_bytes

logger = logging.getLogger("tuckaway")

_KEYS_IN_MEMORY = 10_000
_KEY_DIGITS = 32
_STAMP_DIGITS = 12


class Sent(NamedTuple):
    """One way in which a result was sent. Stored as a JSON list, so new fields go at the end."""

    text: str | None
    """None for a result that was sent as it came."""
    ref: str | None
    fidelity: Fidelity
    complete: bool = True
    """Whether the model can tell all of the result from what it was shown."""
    stamp: str = ""
    """What a fold records in order to depend on this entry."""
    bases: Sequence[str] = ()
    """The stamps of the entries and calls that this one points to."""
    call: str = ""
    """The stamp of the call that it answered, if that was known."""
    lossless: bool = False
    """Whether it was made for a model without `retrieve`."""
    since: str = ""
    """For a result that was put away: the key of the newest result at that time."""
    reach: int = 0
    """For a fold, the turns back to its furthest base. It counts calls, so none may be cut out."""


class Step(NamedTuple):
    """A result of this request, and how it is to be sent."""

    key: str
    result: Result
    sent: Sent
    draft: Draft | None = None
    """Present if `sent` is new, and has yet to be recorded."""

    @property
    def text(self) -> str:
        return self.result.text if self.sent.text is None else self.sent.text


Entries = Mapping[str, Sequence[Sent]]


def keys_of(results: Sequence[Result]) -> list[str]:
    """A key for each result. Where ids are missing or reused, equal results are told apart by number."""
    seen: Counter[str] = Counter()
    keys = []
    for result in results:
        # With no id, only the call tells this result from the same text in another conversation.
        digest = hashlib.sha256(to_bytes(f"{result.id or result.call.stamp}\0{result.text}")).hexdigest()
        seen[digest] += 1
        keys.append(f"{digest[:_KEY_DIGITS]}.{seen[digest]}")
    return keys


def stamp_of(key: str, text: str | None) -> str:
    return hashlib.sha256(to_bytes(f"{key}\0{text}")).hexdigest()[:_STAMP_DIGITS]


class Ledger:
    """The entries: in the store for other processes, and in memory for speed and for when it is down."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._held: dict[str, tuple[Sent, ...]] = {}
        self._unsaved: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def recall(self, keys: Sequence[str], refresh: bool = False) -> dict[str, tuple[Sent, ...]]:
        """The entries of each key. `refresh` also looks for what other processes have appended."""
        entries = {key: self._held.get(key, ()) for key in keys}
        wanted = [key for key in keys if refresh or not entries[key]]
        with suppress(StoreError):  # storing the originals comes next, and reports it
            if self._store and self._unsaved:
                self._store.remember_all(dict(self._unsaved))
                self._unsaved.clear()
            while self._store and wanted:
                notes = self._store.recall([_slot(key, len(entries[key])) for key in wanted])
                found = {key: note for key, note in zip(wanted, notes, strict=True) if note}
                for key, note in found.items():
                    entries[key] = self._hold(key, (*entries[key], decode(note)))
                wanted = list(found)
        return entries

    def append(self, entries: dict[str, tuple[Sent, ...]], new: Mapping[str, Sent]) -> bool:
        """Add to `entries` and to the store. False if another process was first: then plan again."""
        notes = {_slot(key, len(entries[key])): json.dumps(sent).encode() for key, sent in new.items()}
        standing = list(notes.values())
        try:
            standing = self._store.remember_all(notes) if self._store and notes else standing
        except StoreError as error:
            if len(self._unsaved) < _KEYS_IN_MEMORY:
                self._unsaved.update(notes)
            logger.warning("Sent views are held in memory only: %s", error)
        for key, note in zip(new, standing, strict=True):
            entries[key] = self._hold(key, (*entries[key], decode(note)))
        return standing == list(notes.values())

    def idle_seconds(self, conversation: Conversation, keys: Sequence[str], now: float) -> float:
        """Note the time of this request, and return how long ago the one before it was. Zero if unknown."""
        turns, results = conversation.turns, conversation.results
        answered = [key for key, result in zip(keys, results, strict=True) if result.turn < turns]
        with suppress(StoreError):
            if self._store and keys:
                self._store.remember(f"asked:{keys[-1]}:{turns}", str(now).encode())
                before = self._store.recall([f"asked:{key}:{turns - 1}" for key in answered[-1:]])
                return now - float(before[0]) if before and before[0] else 0
        return 0

    def note_reply(self, reply: str) -> None:
        """Mark a reply of `retrieve`. A history kept on the provider's side shows it without its call."""
        with suppress(StoreError):
            if self._store:
                self._store.remember(_reply_key(reply), b"")

    def is_reply(self, text: str) -> bool:
        with suppress(StoreError):
            return self._store is not None and self._store.recall([_reply_key(text)]) != [None]
        return False

    def _hold(self, key: str, entries: tuple[Sent, ...]) -> tuple[Sent, ...]:
        with self._lock:
            self._held[key] = entries
            if len(self._held) > _KEYS_IN_MEMORY:
                del self._held[next(iter(self._held))]
        return entries


def _slot(key: str, number: int) -> str:
    return f"entry:{key}:{number}"


def decode(note: bytes) -> Sent:
    return Sent(*json.loads(note)[: len(Sent._fields)])


def _reply_key(text: str) -> str:
    return f"reply:{hashlib.sha256(to_bytes(text)).hexdigest()}"
