"""Originals by content, with the notes and counters that go with them.

Backends only hold bytes. Addressing, compression and verification happen above them, so nothing that a
backend returns is trusted: an original is handed back only if it hashes to its ref.
"""

import hashlib
import json
import os
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ._errors import MissingOriginal, StoreError
from ._location import backend_at
from ._packing import claim, contents, pack, unpack
from ._shelves import Name, Shelves

Book = Literal["counters", "conversations"]
"""Counters by tool and model, and the far more numerous ones by conversation."""

_REF_DIGITS = 16
_SOURCE_CHARS = 4_096


class Entry(NamedTuple):
    """One stored original."""

    ref: str
    size: int
    """In bytes, before compression."""
    source: str
    stored_at: float
    """Seconds since the epoch."""


class Store:
    """A content-addressed store that threads, processes and, on Redis, machines can share.

    `location` is a folder or a `redis://` URL; by default `TUCKAWAY_STORE`, else the user's cache folder.
    `size_limit` caps the namespace's originals, in bytes after compression. An entry expires `keep_days`
    after its last use, or never if that is zero. Nothing is opened until it is needed, and a store that
    failed is tried again on the next call.
    """

    def __init__(
        self,
        location: str | os.PathLike[str] | None = None,
        *,
        namespace: str = "default",
        size_limit: int = 1 << 30,
        keep_days: float = 0,
    ) -> None:
        self._backend = backend_at(location, namespace)
        self._shelves = Shelves(self._backend, size_limit, keep_days)
        self._books = {book: self._backend.counters(book) for book in ("counters", "conversations")}

    @property
    def location(self) -> str:
        """The folder, or the URL without its credentials."""
        return self._backend.location

    @staticmethod
    def address(data: bytes) -> str:
        """The ref that `put` gives `data`."""
        return _ref_of(data)

    def put(self, data: bytes, source: str = "") -> str:
        """Store `data`, which the call `source` produced, and return its ref."""
        return self.put_all([(data, source)])[0]

    def put_all(self, originals: Sequence[tuple[bytes, str]]) -> list[str]:
        """As `put`, for several pairs of data and source, in one write. None of them evicts another."""
        if not originals:
            return []
        refs = [_ref_of(data) for data, _ in originals]
        by_ref = {ref: data for ref, (data, _) in zip(refs, originals, strict=True)}
        shelf, cap = self._shelves["originals"], self._shelves.caps["originals"]
        held = claim(shelf, cap, by_ref, lambda ref, found: _ref_of(found) == ref)
        records = {}
        for ref, (data, source) in zip(refs, originals, strict=True):
            if held[ref] != data:
                raise StoreError(
                    f"Other content already has the ref {ref}. Delete that original to store this."
                )
            records[ref] = json.dumps([len(data), _encodable(source[:_SOURCE_CHARS]), time.time()]).encode()
        self._shelves["sources"].set(records)
        return refs

    def absent(self, refs: Sequence[str]) -> set[str]:
        """The refs whose originals are not held now. The others count as used, though none is read."""
        return set(refs).difference(self._shelves["originals"].held(refs)) if refs else set()

    def get(self, ref: str, *, as_use: bool = True) -> bytes:
        """The exact bytes that were stored under `ref`. A read `as_use` puts off eviction and expiry."""
        key = _parse_ref(ref)
        if key is None:
            raise MissingOriginal(
                f"The ref {ref[:40]!r} is malformed. Copy the {_REF_DIGITS} hex digits that follow ref= in "
                "the view, or rerun the call that produced it."
            )
        shelf = self._shelves["originals"]
        [blob] = shelf.get([key]) if as_use else shelf.peek([key])
        data = unpack(blob)
        if data is not None and _ref_of(data) == key:
            return data
        source = self.source(key)
        if blob is None and source is None:
            raise MissingOriginal(
                f"The ref {key} is unknown to the store at {self.location}. It may have expired or been "
                "removed. Check it against the view, or rerun the call that produced it."
            )
        fate = "was evicted or cleared from the store" if blob is None else "is damaged in the store"
        call = f": {source[:200]}" if source else "."
        raise MissingOriginal(f"The original {key} {fate}. To get it back, rerun the call that made it{call}")

    def source(self, ref: str) -> str | None:
        """The call that last produced this original. It is still known after eviction."""
        key = _parse_ref(ref)
        entry = _entry(key, self._shelves["sources"].peek([key])[0]) if key else None
        return entry.source if entry else None

    def entries(self) -> list[Entry]:
        """The originals held now, oldest first. Listing them does not count as using them."""
        refs = self._shelves["originals"].keys()
        records = zip(refs, self._shelves["sources"].peek(refs), strict=True)
        found = [_entry(ref, record) or Entry(ref, 0, "", 0.0) for ref, record in records]
        return sorted(found, key=lambda entry: entry.stored_at)

    def remember(self, key: str, value: bytes, *, lasting: bool = False) -> bytes:
        """Keep a note, unless there is one under `key` already. Return the note that stands.

        Lasting notes have keys of their own, and are kept for over a year. They must hold no user's text.
        """
        return self.remember_all({key: value}, lasting=lasting)[0]

    def remember_all(self, notes: Mapping[str, bytes], *, lasting: bool = False) -> list[bytes]:
        """As `remember`, for several notes, in one write."""
        if not notes:
            return []
        name: Name = "lasting" if lasting else "notes"
        by_key = {_encodable(key): value for key, value in notes.items()}
        standing = claim(self._shelves[name], self._shelves.caps[name], by_key, lambda key, found: True)
        return [standing[_encodable(key)] for key in notes]

    def revise(self, key: str, value: bytes) -> None:
        """Keep a lasting note, in place of any earlier one."""
        self._shelves["lasting"].set({_encodable(key): pack(value)})

    def recall(self, keys: Sequence[str], *, lasting: bool = False) -> list[bytes | None]:
        """The note under each key, or None."""
        name: Name = "lasting" if lasting else "notes"
        return list(map(unpack, self._shelves[name].get(list(map(_encodable, keys))))) if keys else []

    def describe_all(self, descriptions: Mapping[str, bytes]) -> None:
        """Keep a description for each of these refs, in place of any earlier one."""
        if descriptions:
            self._shelves["descriptions"].set({ref: pack(text) for ref, text in descriptions.items()})

    def description(self, ref: str) -> bytes | None:
        """The latest description of an original. Deleting or clearing the original removes it."""
        key = _parse_ref(ref)
        return unpack(self._shelves["descriptions"].peek([key])[0]) if key else None

    def scan(self, shelf: Literal["notes", "descriptions"]) -> Iterator[tuple[str, bytes]]:
        """Each key and its value. That does not count as using them."""
        return contents(self._shelves[shelf])

    def discard(self, shelf: Literal["notes", "descriptions"], keys: Collection[str]) -> None:
        self._shelves[shelf].delete(keys)

    def tally(self, amounts: Mapping[str, int], book: Book = "counters") -> None:
        """Add to several counters at once."""
        self._books[book].add({_encodable(name): amount for name, amount in amounts.items()})

    def tallies(self, book: Book = "counters") -> dict[str, int]:
        return self._books[book].read()

    def take(self, name: str, book: Book = "counters") -> int:
        """Remove a counter and return its value. Of several callers, one gets it and the rest get 0."""
        return self._books[book].take(_encodable(name))

    def delete(self, ref: str) -> bool:
        """Remove one original, with its source and its description. False if none of them was there."""
        key = _parse_ref(ref)
        parts: tuple[Name, ...] = ("descriptions", "originals", "sources")
        return key is not None and sum(self._shelves[name].delete([key]) for name in parts) > 0

    def scrub(self) -> None:
        """Leave nothing of what was deleted or discarded in the store's files. It rewrites them."""
        for name in ("originals", "sources", "descriptions", "notes"):
            self._shelves[name].scrub()

    def clear(self, everything: bool = False) -> int:
        """Remove the originals and return their number. `everything` removes all else as well."""
        removed = self._shelves["originals"].clear()
        self._shelves["descriptions"].clear()
        if everything:
            for name in ("sources", "notes", "lasting"):
                self._shelves[name].clear()
            for book in self._books.values():
                book.clear()
        return removed

    def close(self) -> None:
        """Release files and connections. A later call opens them again."""
        self._backend.close()


def _entry(ref: str, record: bytes | None) -> Entry | None:
    try:
        return Entry(ref, *json.loads(record)) if record else None
    except (ValueError, TypeError):
        return None


def _ref_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_REF_DIGITS]


def _parse_ref(text: str) -> str | None:
    ref = text.strip().lower()
    return ref if re.fullmatch(f"[0-9a-f]{{{_REF_DIGITS}}}", ref) else None


def _encodable(text: str) -> str:
    """JSON can carry lone surrogates, which neither backend can."""
    return text.encode(errors="backslashreplace").decode()
