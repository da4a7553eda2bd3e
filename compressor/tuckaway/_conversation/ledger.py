"""Where the record of sent views is kept. `sent.py` says what an entry is.

Each entry is a note in the store, and a lasting note that is the same without its text. The first expires, or
is forgotten. The second then still tells the planner which view to make again, so that a history which comes
back is not taken for one that the model has read whole.
"""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tuckaway_cache import Store, StoreError

from .._model.conversation import Conversation
from .._text.source import to_bytes
from .sent import Sent

logger = logging.getLogger("tuckaway")

_KEYS_IN_MEMORY = 10_000
_RENEWAL_SECONDS = 3_600
"""Entries that are served from memory are read from the store this often, so that they do not expire."""


class _Held(NamedTuple):
    entries: tuple[Sent, ...] = ()
    renewed_at: float = 0


class Ledger:
    """The entries: in the store for other processes, and in memory for speed and for when it is down."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._held: dict[str, _Held] = {}
        self._unsaved: dict[str, Sent] = {}
        self._lock = threading.Lock()

    def recall(self, keys: Sequence[str], refresh: bool = False) -> dict[str, tuple[Sent, ...]]:
        """The entries of each key. `refresh` also looks for what other processes have appended."""
        held = {key: self._held.get(key, _Held()) for key in keys}
        entries = {key: held[key].entries for key in keys}
        if self._store is None:
            return entries
        wanted = [key for key in keys if refresh or not entries[key]]
        with suppress(StoreError):  # storing the originals comes next, and reports it
            self.flush()
            self._renew(self._store, held)
            while wanted:
                slots = {_slot(key, len(entries[key])): key for key in wanted}
                found = {slots[slot]: sent for slot, sent in _read(self._store, list(slots)).items()}
                for key, sent in found.items():
                    entries[key] = self._hold(key, (*entries[key], sent))
                wanted = list(found)
        return entries

    def append(
        self,
        entries: dict[str, tuple[Sent, ...]],
        new: Mapping[str, Sent],
        erased: Mapping[str, Sent] | None = None,
    ) -> bool:
        """Add to `entries` and to the store. False if another process was first: then plan again.

        A new entry goes at the end, or in the place of its key's entry in `erased`.
        """
        places = {key: len(entries[key]) for key in new}
        places |= {key: entries[key].index(sent) for key, sent in (erased or {}).items()}
        by_slot = {_slot(key, places[key]): sent for key, sent in new.items()}
        ours = standing = list(map(_encode, new.values()))
        try:
            standing = _save(self._store, by_slot) if self._store else ours
        except StoreError as error:
            if len(self._unsaved) < _KEYS_IN_MEMORY:
                self._unsaved.update(by_slot)
            logger.warning("Sent views are held in memory only: %s", error)
        for (key, at), note in zip(places.items(), standing, strict=True):
            entries[key] = self._hold(key, (*entries[key][:at], decode(note), *entries[key][at + 1 :]))
        return standing == ours

    def flush(self) -> None:
        """Save the entries that were made while the store was down."""
        if self._store and (unsaved := dict(self._unsaved)):
            _save(self._store, unsaved)
            for slot in unsaved:
                self._unsaved.pop(slot, None)

    def idle_seconds(self, conversation: Conversation, keys: Sequence[str], now: float) -> float:
        """Note the time of this request, and return how long ago the one before it was. Zero if unknown."""
        results = zip(keys, conversation.results, strict=True)
        answered = [key for key, result in results if result.turn < conversation.turns]
        with suppress(StoreError):
            if self._store and keys:
                times = self._store.recall(
                    [f"used:{key}" for key in (keys[-1], *answered[-1:])], lasting=True
                )
                if not conversation.counting:  # which renews no cache
                    self._store.revise(f"used:{keys[-1]}", str(now).encode())
                return now - max(map(float, filter(None, times)), default=now)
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

    def _renew(self, store: Store, held: Mapping[str, _Held]) -> None:
        long_ago = time.time() - _RENEWAL_SECONDS
        due = {key: entries for key, (entries, at) in held.items() if entries and at < long_ago}
        _read(store, [_slot(key, number) for key, entries in due.items() for number in range(len(entries))])
        for key, entries in due.items():
            self._hold(key, entries)

    def _hold(self, key: str, entries: tuple[Sent, ...]) -> tuple[Sent, ...]:
        with self._lock:
            self._held[key] = _Held(entries, time.time())
            if len(self._held) > _KEYS_IN_MEMORY:
                del self._held[next(iter(self._held))]
        return entries


def is_entry(name: str) -> bool:
    """Whether the note of this name is an entry, of this release or of the first."""
    return name.startswith(("entry:", "sent:"))


def decode(note: bytes) -> Sent:
    return Sent(*json.loads(note)[: len(Sent._fields)])


def keep_without_text(store: Store, by_slot: Mapping[str, Sent]) -> None:
    bare = {slot: sent._replace(text="") if sent.text else sent for slot, sent in by_slot.items()}
    store.remember_all({slot: _encode(sent) for slot, sent in bare.items()}, lasting=True)


def _save(store: Store, by_slot: Mapping[str, Sent]) -> list[bytes]:
    """Returns the notes that stand in these slots."""
    standing = store.remember_all({slot: _encode(sent) for slot, sent in by_slot.items()})
    with suppress(StoreError):  # the entries themselves are saved, and other processes may be sending them
        keep_without_text(store, dict(zip(by_slot, map(decode, standing), strict=True)))
    return standing


def _read(store: Store, slots: Sequence[str]) -> dict[str, Sent]:
    notes = dict(zip(slots, store.recall(slots), strict=True))
    missing = [slot for slot in slots if not notes[slot]]
    found = {slot: decode(note) for slot, note in notes.items() if note}
    with suppress(StoreError):
        keep_without_text(store, found)  # an earlier release made no such note, and ours must be used to last
        bare = zip(missing, store.recall(missing, lasting=True), strict=True)
        found |= {slot: decode(note) for slot, note in bare if note}
    return found


def _encode(sent: Sent) -> bytes:
    return json.dumps(sent).encode()


def _slot(key: str, number: int) -> str:
    return f"entry:{key}:{number}"


def _reply_key(text: str) -> str:
    return f"reply:{hashlib.sha256(to_bytes(text)).hexdigest()}"
