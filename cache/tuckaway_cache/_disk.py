"""The store in a folder: a SQLite database for each shelf, and one for the counters."""

import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from sqlite3 import Connection

from ._backend import ENTRY_OVERHEAD
from ._database import Database, database_in, for_keys, values_of
from ._errors import StoreError

# A ref or a sent view must outlive a power cut, so their commits wait for the disk. The other parts are
# written on every call too, and losing their last few writes does no harm.
_SYNCED = ("originals", "notes")

_INSERT = """
INSERT INTO Cache (key, raw, store_time, access_time, size, mode, value) VALUES (?, 1, ?, ?, ?, 1, ?)
ON CONFLICT (key, raw) DO UPDATE SET """
_WRITE = _INSERT + "access_time = excluded.access_time, size = excluded.size, value = excluded.value"
_INCREASE = _INSERT + "value = value + excluded.value"
_BY_AGE = """
SELECT Cache.rowid, key, access_time, Used.time FROM Cache LEFT JOIN Used USING (key) ORDER BY access_time
"""


class DiskBackend:
    def __init__(self, folder: str, space: str) -> None:
        self.location = os.path.abspath(os.path.expandvars(os.path.expanduser(folder)))
        self._folder = os.path.join(self.location, space)
        self._databases: list[Database] = []

    def shelf(self, name: str, cap: int) -> "DiskShelf":
        return DiskShelf(self._database(name), cap, synced=name in _SYNCED)

    def counters(self) -> "DiskCounters":
        return DiskCounters(self._database("counters"))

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
        try:
            with self._database.reading() as db:
                found = values_of(db, keys)
        except StoreError:
            found = self._database.salvage(keys)
            if not found:
                raise
        else:
            self._note_use(found)
        return [value if isinstance(value := found.get(key), bytes) else None for key in keys]

    def held(self, keys: Sequence[str]) -> Set[str]:
        with self._database.reading() as db:
            found = {key for (key,) in for_keys(db, "SELECT key FROM Cache", keys)}
        self._note_use(found)
        return found

    def add(self, entries: Mapping[str, bytes]) -> dict[str, bytes]:
        with self._database.writing(synced=self._synced) as db:
            found = values_of(db, list(entries))
            taken = {key: value for key, value in found.items() if isinstance(value, bytes)}
            _mark_used(db, taken)
            _write(db, {key: value for key, value in entries.items() if key not in taken})
            self._evict(db, spared=entries)
        return taken

    def set(self, entries: Mapping[str, bytes]) -> None:
        with self._database.writing(synced=self._synced) as db:
            _write(db, entries)
            self._evict(db, spared=entries)

    def delete(self, key: str) -> bool:
        with self._database.writing(synced=self._synced) as db:
            return db.execute("DELETE FROM Cache WHERE key = ?", (key,)).rowcount > 0

    def keys(self) -> list[str]:
        with self._database.reading() as db:
            return [str(key) for (key,) in db.execute("SELECT key FROM Cache")]

    def clear(self) -> int:
        return self._database.clear()

    def _note_use(self, keys: Collection[str]) -> None:
        if keys:
            # A full or read-only disk must still answer reads.
            with suppress(StoreError), self._database.writing() as db:
                _mark_used(db, keys)

    def _evict(self, db: Connection, spared: Collection[str]) -> None:
        """Remove the oldest rows. One that was used since it was written takes its new place in the queue."""
        while db.execute("SELECT value > ? FROM Settings WHERE key = 'size'", (self._cap,)).fetchone()[0]:
            oldest = next((row for row in db.execute(_BY_AGE) if row[1] not in spared), None)
            if oldest is None:
                break
            row, _, queued_at, used_at = oldest
            if used_at is not None and used_at > queued_at:
                db.execute("UPDATE Cache SET access_time = ? WHERE rowid = ?", (used_at, row))
            elif not db.execute("DELETE FROM Cache WHERE rowid = ?", (row,)).rowcount:
                raise ValueError("an index names a row that is not there")


class DiskCounters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, amounts: Mapping[str, int]) -> None:
        now = time.time()
        with self._database.writing() as db:
            db.executemany(_INCREASE, [(name, now, now, ENTRY_OVERHEAD, n) for name, n in amounts.items()])

    def read(self) -> dict[str, int]:
        with self._database.reading() as db:
            return dict(db.execute("SELECT key, value FROM Cache"))

    def take(self, name: str) -> int:
        with self._database.writing() as db:
            held = db.execute("SELECT value FROM Cache WHERE key = ?", (name,)).fetchall()
            db.execute("DELETE FROM Cache WHERE key = ?", (name,))
            return int(held[0][0]) if held else 0

    def clear(self) -> None:
        self._database.clear()


def _write(db: Connection, entries: Mapping[str, bytes]) -> None:
    now = time.time()
    db.executemany(_WRITE, [(key, now, now, len(v) + ENTRY_OVERHEAD, v) for key, v in entries.items()])


def _mark_used(db: Connection, keys: Iterable[str]) -> None:
    for_keys(db, "REPLACE INTO Used SELECT key, ? FROM Cache", list(keys), time.time())
