"""Where the record of sent views is kept. `sent.py` says what an entry is."""

import hashlib
import json
import logging
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tuckaway_cache import Store, StoreError

from .._model.conversation import Conversation
from .._text.source import to_bytes
from .sent import Sent

logger = logging.getLogger("tuckaway")

_KEYS_IN_MEMORY = 10_000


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
