"""The store in a folder: a diskcache database for each shelf, and one for the counters."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import diskcache

from ._database import Database
from ._errors import StoreError

# A ref or a sent view must outlive a power cut, so their commits wait for the disk. Sources and counters
# are written on every call too, and losing the last few does no harm.
_SYNCED = ("originals", "notes")


class DiskBackend:
    def __init__(self, folder: str, space: str) -> None:
        # diskcache expands ~ and $VARIABLES, and our checks must look at the folder that it will use.
        self.location = os.path.abspath(os.path.expandvars(os.path.expanduser(folder)))
        self._folder = Path(self.location, space)
        self._databases: list[Database] = []

    def shelf(self, name: str, cap: int) -> "DiskShelf":
        database = self._database(
            name,
            eviction_policy="least-recently-used",
            cull_limit=1,
            sqlite_synchronous=2 if name in _SYNCED else 1,
        )
        return DiskShelf(database, cap)

    def counters(self) -> "DiskCounters":
        return DiskCounters(self._database("counters", eviction_policy="none", cull_limit=0))

    def close(self) -> None:
        for database in self._databases:
            database.close()

    def _database(self, name: str, **settings: object) -> Database:
        # Without mmap, a failing disk is an error that can be reported instead of a fatal signal.
        database = Database(self._folder / name, sqlite_mmap_size=0, **settings)
        self._databases.append(database)
        return database


class DiskShelf:
    def __init__(self, database: Database, cap: int) -> None:
        self._database = database
        self._cap = cap

    def get(self, keys: Sequence[str]) -> list[bytes | None]:
        try:
            with self._database.transaction() as cache:
                found = {key: cache.get(key) for key in keys}
        except StoreError:
            found = self._database.salvage(list(keys))
            if not found:
                raise
        return [_as_bytes(found.get(key)) for key in keys]

    def add(self, key: str, value: bytes) -> bytes:
        with self._database.transaction() as cache:
            held = _as_bytes(cache.get(key))
            if held is not None:
                return held
            self._write(cache, key, value)
            return value

    def set(self, key: str, value: bytes) -> None:
        with self._database.transaction() as cache:
            self._write(cache, key, value)

    def delete(self, key: str) -> bool:
        with self._database.transaction() as cache:
            return bool(cache.delete(key))

    def keys(self) -> list[str]:
        with self._database.transaction() as cache:
            return list(cache)

    def clear(self) -> int:
        with self._database.transaction() as cache:
            return int(cache.clear())

    def _write(self, cache: diskcache.Cache, key: str, value: bytes) -> None:
        # diskcache's own cull() takes ten entries at a time, the new one among them. With cull_limit=1 each
        # set() evicts a single entry if the shelf is too full, so room is made by setting an empty value.
        cache.size_limit = self._cap - len(value) + 1
        cache.set(key, b"")
        while cache.volume() >= cache.size_limit and len(cache) > 1:
            cache.set(key, b"")
        cache.size_limit = float("inf")
        cache.set(key, value)


class DiskCounters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, amounts: Mapping[str, int]) -> None:
        with self._database.transaction() as cache:
            for name, amount in amounts.items():
                cache.incr(name, amount)

    def read(self) -> dict[str, int]:
        with self._database.transaction() as cache:
            return {name: cache[name] for name in cache}

    def take(self, name: str) -> int:
        with self._database.transaction() as cache:
            return int(cache.pop(name, 0))

    def clear(self) -> int:
        with self._database.transaction() as cache:
            return int(cache.clear())


def _as_bytes(value: object) -> bytes | None:
    return value if isinstance(value, bytes) else None
