"""The store in a folder: a diskcache database for each shelf, and for each set of counters."""

import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress

from ._database import Cache, Database, database_in
from ._errors import StoreError

# A ref or a sent view must outlive a power cut, so their commits wait for the disk. The other parts are
# written on every call too, and losing their last few writes does no harm.
_SYNCED = ("originals", "notes")

# diskcache sets `access_time` when an entry is written. A later use is in the table `Used`.
_TIMES = "SELECT key, access_time, Used.time FROM Cache LEFT JOIN Used USING (key)"
_BY_AGE = f"{_TIMES} ORDER BY access_time"
_UNUSED = f"{_TIMES} WHERE access_time < ? AND ifnull(Used.time, 0) < ?"
_ONE_UNUSED = f"{_UNUSED} AND key = ?"


class DiskBackend:
    def __init__(self, folder: str, space: str) -> None:
        self.location = os.path.abspath(os.path.expandvars(os.path.expanduser(folder)))
        self._folder = os.path.join(self.location, space)
        self._databases: list[Database] = []

    def shelf(self, name: str, cap: int) -> "DiskShelf":
        return DiskShelf(self._database(name), cap, synced=name in _SYNCED)

    def counters(self, name: str) -> "DiskCounters":
        return DiskCounters(self._database(name))

    def close(self) -> None:
        for database in self._databases:
            database.close()

    def _database(self, name: str) -> Database:
        self._databases.append(database := database_in(os.path.join(self._folder, name)))
        return database


class DiskShelf:
    def __init__(self, database: Database, cap: int, *, synced: bool) -> None:
        self._database, self._cap, self._synced = database, cap, synced

    def get(self, keys: Sequence[str]) -> list[bytes | None]:
        values = self.peek(keys)
        self._note_use([key for key, value in zip(keys, values, strict=True) if value is not None])
        return values

    def peek(self, keys: Sequence[str]) -> list[bytes | None]:
        try:
            with self._database.reading() as cache:
                found = {key: cache.get(key) for key in keys}
        except StoreError:
            found = self._database.salvage(keys)
            if not found:
                raise
        return [value if isinstance(value := found.get(key), bytes) else None for key in keys]

    def held(self, keys: Sequence[str]) -> Set[str]:
        with self._database.reading() as cache:
            found = {key for key in keys if key in cache}
        self._note_use(found)
        return found

    def add(self, entries: Mapping[str, bytes]) -> dict[str, bytes]:
        with self._database.writing(synced=self._synced) as cache:
            taken = {key: value for key in entries if isinstance(value := cache.get(key), bytes)}
            _mark_used(cache, taken)
            for key, value in entries.items():
                if key not in taken:
                    cache.set(key, value)
            self._evict(cache, spared=entries)
        return taken

    def set(self, entries: Mapping[str, bytes]) -> None:
        with self._database.writing(synced=self._synced) as cache:
            for key, value in entries.items():
                cache.set(key, value)
            self._evict(cache, spared=entries)

    def unused(self, since: float) -> list[str]:
        with self._database.reading() as cache:
            return [key for key, *_ in cache.sql(_UNUSED, since, since)]

    def delete(self, keys: Collection[str], unused_since: float | None = None) -> int:
        with self._database.writing(synced=self._synced) as cache:
            if unused_since is not None:
                keys = [
                    key for key in keys if cache.sql(_ONE_UNUSED, unused_since, unused_since, key).fetchall()
                ]
            removed = sum(cache.delete(key) for key in keys)
        if removed:
            self._database.empty_log()
        return int(removed)

    def scrub(self) -> None:
        self._database.scrub()

    def keys(self) -> list[str]:
        with self._database.reading() as cache:
            return list(iter(cache))  # `len` is wrong in a database that diskcache did not create

    def clear(self) -> int:
        return _clear(self._database)

    def _note_use(self, keys: Collection[str]) -> None:
        if keys:
            # A full or read-only disk must still answer reads.
            with suppress(StoreError), self._database.writing() as cache:
                _mark_used(cache, keys)

    def _evict(self, cache: Cache, spared: Collection[str]) -> None:
        """Remove the oldest rows. One that was used since it was written takes its new place in the queue."""
        while cache.reset("size") > self._cap:
            oldest = next((row for row in cache.sql(_BY_AGE) if row[0] not in spared), None)
            if oldest is None:
                break
            key, queued_at, used_at = oldest
            if used_at is not None and used_at > queued_at:
                changed = cache.sql("UPDATE Cache SET access_time = ? WHERE key = ?", used_at, key).rowcount
            else:
                changed = cache.delete(key)
            if not changed:
                raise ValueError("an index names a row that is not there")


class DiskCounters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, amounts: Mapping[str, int]) -> None:
        with self._database.writing() as cache:
            for name, amount in amounts.items():
                cache.incr(name, amount)

    def read(self) -> dict[str, int]:
        with self._database.reading() as cache:
            return {name: cache[name] for name in cache}

    def take(self, name: str) -> int:
        with self._database.writing() as cache:
            return int(cache.pop(name, 0))

    def clear(self) -> None:
        _clear(self._database)


def _mark_used(cache: Cache, keys: Iterable[str]) -> None:
    now = time.time()
    for key in keys:
        cache.sql("REPLACE INTO Used SELECT key, ? FROM Cache WHERE key = ?", now, key)


def _clear(database: Database) -> int:
    with database.writing() as cache:
        removed: int = cache.clear()
    database.scrub()
    return removed
