"""The store in a folder: a diskcache database for each shelf, and one for the counters."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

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
        return DiskShelf(self._database(name), cap)

    def counters(self) -> "DiskCounters":
        return DiskCounters(self._database("counters"))

    def close(self) -> None:
        for database in self._databases:
            database.close()

    def _database(self, name: str) -> Database:
        database = Database(self._folder / name, synced=name in _SYNCED)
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
            cache.set(key, value)
            cache.evict_down_to(self._cap, keep=key)
            return value

    def set(self, key: str, value: bytes) -> None:
        with self._database.transaction() as cache:
            cache.set(key, value)
            cache.evict_down_to(self._cap, keep=key)

    def delete(self, key: str) -> bool:
        with self._database.transaction() as cache:
            return bool(cache.delete(key))

    def keys(self) -> list[str]:
        with self._database.transaction() as cache:
            return list(cache)

    def clear(self) -> int:
        return self._database.clear()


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

    def clear(self) -> None:
        self._database.clear()


def _as_bytes(value: object) -> bytes | None:
    return value if isinstance(value, bytes) else None
