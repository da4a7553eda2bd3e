"""Originals by content, with the notes and counters that go with them.

Backends only hold bytes. Addressing, compression and verification happen here, so nothing that a backend
returns is trusted: an original is handed back only if it hashes to its ref.
"""

import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ._backend import ENTRY_OVERHEAD, Backend, Shelf
from ._errors import MissingOriginal, StoreError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT = 1
"""Part of every folder name and Redis key, so that releases with different formats never meet."""

_REF_DIGITS = 16
_SOURCE_CHARS = 4_096
_MIN_SIDE_CAP = 1 << 20
_ZSTD: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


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
    `size_limit` caps the namespace's originals, in bytes after compression. Nothing is opened until it is
    needed, and a store that failed is tried again on the next call.
    """

    def __init__(
        self,
        location: str | os.PathLike[str] | None = None,
        *,
        namespace: str = "default",
        size_limit: int = 1 << 30,
    ) -> None:
        self._backend = _backend_at(location, f"v{FORMAT}-{_escape(namespace)}")
        self._size_limit = size_limit
        self._notes_limit = max(size_limit // 4, _MIN_SIDE_CAP)
        self._originals = self._backend.shelf("originals", size_limit)
        self._sources = self._backend.shelf("sources", self._notes_limit)
        self._notes = self._backend.shelf("notes", self._notes_limit)
        self._descriptions = self._backend.shelf("descriptions", self._notes_limit)
        self._counters = self._backend.counters()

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
        held = _claim(self._originals, self._size_limit, by_ref, lambda ref, found: _ref_of(found) == ref)
        records = {}
        for ref, (data, source) in zip(refs, originals, strict=True):
            if held[ref] != data:
                raise StoreError(
                    f"Other content already has the ref {ref}. Delete that original to store this."
                )
            records[ref] = json.dumps([len(data), _encodable(source[:_SOURCE_CHARS]), time.time()]).encode()
        self._sources.set(records)
        return refs

    def absent(self, refs: Sequence[str]) -> set[str]:
        """The refs whose originals are not held now. The others count as used, though none is read."""
        return set(refs).difference(self._originals.held(refs)) if refs else set()

    def get(self, ref: str) -> bytes:
        """The exact bytes that were stored under `ref`."""
        key = _parse_ref(ref)
        if key is None:
            raise MissingOriginal(
                f"The ref {ref[:40]!r} is malformed. Copy the {_REF_DIGITS} hex digits that follow ref= in "
                "the view, or rerun the call that produced it."
            )
        [blob] = self._originals.get([key])
        data = _unpack(blob)
        if data is not None and _ref_of(data) == key:
            return data
        source = self.source(key)
        if blob is None and source is None:
            raise MissingOriginal(
                f"The ref {key} is unknown to the store at {self.location}. Check it against the view, or "
                "rerun the call that produced it."
            )
        fate = "was evicted or cleared from the store" if blob is None else "is damaged in the store"
        call = f": {source[:200]}" if source else "."
        raise MissingOriginal(f"The original {key} {fate}. To get it back, rerun the call that made it{call}")

    def source(self, ref: str) -> str | None:
        """The call that last produced this original. It is still known after eviction."""
        key = _parse_ref(ref)
        entry = _entry(key, self._sources.get([key])[0]) if key else None
        return entry.source if entry else None

    def remember(self, key: str, value: bytes) -> bytes:
        """Keep a note, unless there is one under `key` already. Return the note that stands."""
        return self.remember_all({key: value})[0]

    def remember_all(self, notes: Mapping[str, bytes]) -> list[bytes]:
        """As `remember`, for several notes, in one write."""
        if not notes:
            return []
        by_key = {_encodable(key): value for key, value in notes.items()}
        standing = _claim(self._notes, self._notes_limit, by_key, lambda key, found: True)
        return [standing[_encodable(key)] for key in notes]

    def recall(self, keys: Sequence[str]) -> list[bytes | None]:
        """The note under each key, or None."""
        blobs = self._notes.get([_encodable(key) for key in keys]) if keys else []
        return [_unpack(blob) for blob in blobs]

    def describe_all(self, descriptions: Mapping[str, bytes]) -> None:
        """Keep a description for each of these refs, in place of any earlier one."""
        if descriptions:
            self._descriptions.set({ref: _pack(text) for ref, text in descriptions.items()})

    def description(self, ref: str) -> bytes | None:
        """The latest description of an original. Deleting or clearing the original removes it."""
        key = _parse_ref(ref)
        return _unpack(self._descriptions.get([key])[0]) if key else None

    def tally(self, amounts: Mapping[str, int]) -> None:
        """Add to several counters at once."""
        self._counters.add({_encodable(name): amount for name, amount in amounts.items()})

    def tallies(self) -> dict[str, int]:
        return self._counters.read()

    def take(self, name: str) -> int:
        """Remove a counter and return its value. Of several callers, one gets it and the rest get 0."""
        return self._counters.take(_encodable(name))

    def entries(self) -> list[Entry]:
        """The originals held now, oldest first. Listing them does not count as using them."""
        refs = self._originals.keys()
        records = zip(refs, self._sources.get(refs), strict=True)
        found = [_entry(ref, record) or Entry(ref, 0, "", 0.0) for ref, record in records]
        return sorted(found, key=lambda entry: entry.stored_at)

    def delete(self, ref: str) -> bool:
        """Remove one original. False if it was not there."""
        key = _parse_ref(ref)
        if key is None:
            return False
        self._descriptions.delete(key)
        return self._originals.delete(key)

    def clear(self, everything: bool = False) -> int:
        """Remove the originals and return their number. `everything` removes all else as well."""
        removed = self._originals.clear()
        self._descriptions.clear()
        if everything:
            for part in (self._sources, self._notes, self._counters):
                part.clear()
        return removed

    def close(self) -> None:
        """Release files and connections. A later call opens them again."""
        self._backend.close()


def _backend_at(location: str | os.PathLike[str] | None, space: str) -> Backend:
    place = os.fspath(location or "").strip() or os.environ.get("TUCKAWAY_STORE", "").strip()
    if "://" in place:
        from ._redis import RedisBackend

        return RedisBackend(place, space)
    from ._disk import DiskBackend

    return DiskBackend(place or _default_folder(), space)


def _default_folder() -> str:
    if sys.platform == "linux":  # one rule, which is not worth a twentieth of every hook's time in imports
        caches = os.environ.get("XDG_CACHE_HOME", "").strip()
        return os.path.join(caches if os.path.isabs(caches) else "~/.cache", "tuckaway")
    from platformdirs import user_cache_dir

    return user_cache_dir("tuckaway", appauthor=False)


def _claim(
    shelf: Shelf, cap: int, entries: Mapping[str, bytes], is_intact: Callable[[str, bytes], bool]
) -> dict[str, bytes]:
    """Write each value unless an intact one is under its key first, and return whichever stands."""
    blobs = {key: _pack(data) for key, data in entries.items()}
    if (largest := max(map(len, blobs.values()))) + ENTRY_OVERHEAD > cap:
        raise StoreError(
            f"This takes {largest:,} bytes compressed, too large for a cap of {cap:,}. "
            "Raise the store's size limit (store_megabytes)."
        )
    standing, damaged = dict(entries), {}
    for key, held in shelf.add(blobs).items():
        if held == blobs[key]:
            continue
        earlier = _unpack(held)
        if earlier is not None and is_intact(key, earlier):
            standing[key] = earlier
        else:
            damaged[key] = blobs[key]
    if damaged:
        shelf.set(damaged)
    return standing


def _pack(data: bytes) -> bytes:
    return zstd.compress(data, options=_ZSTD)


def _unpack(blob: bytes | None) -> bytes | None:
    try:
        return zstd.decompress(blob) if blob else None
    except zstd.ZstdError:
        return None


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


def _escape(namespace: str) -> str:
    """A distinct, harmless name for each namespace, even where file names ignore case."""
    return re.sub("[^a-z0-9-]", lambda match: f"_{ord(match[0]):x}_", namespace)


def _encodable(text: str) -> str:
    """JSON can carry lone surrogates, which neither backend can."""
    return text.encode(errors="backslashreplace").decode()
