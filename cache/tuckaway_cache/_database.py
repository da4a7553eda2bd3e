"""One diskcache database, made safe to hold the only copy of something.

By default diskcache unpickles what it reads (CVE-2025-69872), puts large values in files that it never syncs,
and lets every user read them. Here values are plain bytes or integers, inside SQLite's transactions, in a
folder that only its owner can enter.
"""

import errno
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import diskcache
from diskcache.core import DBNAME, MODE_RAW

from ._backend import ENTRY_OVERHEAD
from ._errors import StoreError

_SETTINGS = {
    # diskcache evicts ten entries at a time, the one just written among them. `DiskShelf` evicts instead.
    "eviction_policy": "none",
    "cull_limit": 0,
    "sqlite_synchronous": 1,
    "sqlite_secure_delete": 1,
    "sqlite_journal_size_limit": 16 << 20,
    # Without mmap, a failing disk is an error that can be reported instead of a fatal signal.
    "sqlite_mmap_size": 0,
}
# Times of use have a table of their own, since SQLite goes through a row's whole value to change its time.
_TIMES_OF_USE = """
CREATE INDEX IF NOT EXISTS Cache_access_time ON Cache (access_time);
CREATE TABLE IF NOT EXISTS Used (key BLOB PRIMARY KEY, time REAL) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS Used_delete AFTER DELETE ON Cache BEGIN
    DELETE FROM Used WHERE key = OLD.key; END;
"""
_LOCK_SECONDS = 30
_KEPT_OPEN = 21
"""Databases that stay open after their store is dropped, so that the next store there starts at no cost."""

_databases: "WeakValueDictionary[str, Database]" = WeakValueDictionary()
_registry = threading.Lock()
_paused: "list[Database]" = []


class _PlainDisk(diskcache.Disk):  # type: ignore[misc]
    """Keys and values go to SQLite and come back as they are, whatever a row says of its encoding."""

    def put(self, key: str) -> tuple[str, bool]:
        return key, True

    def get(self, key: object, raw: bool) -> str:
        return str(key)

    def store(self, value: bytes | int, read: bool, key: object = None) -> tuple[int, int, None, bytes | int]:
        return ENTRY_OVERHEAD + (len(value) if isinstance(value, bytes) else 0), MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        return value

    def remove(self, file_path: str) -> None:
        """No value has a file, so a row that names one is not believed."""


class Cache(diskcache.Cache):  # type: ignore[misc]
    """On a connection that `Database` owns. diskcache's own, one a thread, cannot be closed before a fork."""

    _con: Any = None

    def __init__(self, folder: str, connection: sqlite3.Connection) -> None:
        self._con = connection
        super().__init__(folder, disk=_PlainDisk, **_SETTINGS)
        connection.executescript(_TIMES_OF_USE)

    def sql(self, statement: str, *values: object) -> sqlite3.Cursor:
        cursor: sqlite3.Cursor = self._con.execute(statement, values)
        return cursor


class Database:
    """Opens on first use, and again after a failure, a fork, or the deletion of its folder."""

    def __init__(self, folder: str) -> None:
        self.turn = threading.RLock()
        """Threads queue here instead of polling SQLite's lock."""
        self._folder, self._space = folder, os.path.dirname(folder)
        self._file = os.path.join(folder, DBNAME)
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    @contextmanager
    def reading(self) -> Iterator[Cache]:
        """One moment's contents."""
        with self._opened() as cache:
            cache.sql("BEGIN")
            yield cache
            cache.sql("COMMIT")

    @contextmanager
    def writing(self, *, synced: bool = False) -> Iterator[Cache]:
        """If `synced`, the commit waits for the disk. Otherwise a power cut may undo it."""
        with self._opened() as cache:
            cache.sql(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            with cache.transact():
                yield cache

    def scrub(self) -> None:
        """Rewrite the file. SQLite zeroes a deleted row, but not the copies that it left when it moved."""
        with self._opened() as cache:
            cache.sql("PRAGMA synchronous = FULL")
            cache.sql("VACUUM")
        self.empty_log()

    def empty_log(self) -> None:
        """Deleted values linger in the write-ahead log."""
        with self._opened() as cache:
            [(is_busy, *_)] = cache.sql("PRAGMA wal_checkpoint(TRUNCATE)")
            if is_busy:
                raise diskcache.Timeout("its log is in use, and still holds what was removed")

    def salvage(self, keys: Sequence[str]) -> dict[str, object]:
        """Read what can be read when the disk is full or read-only, where diskcache cannot open."""
        found: dict[str, object] = {}
        if not os.path.exists(self._file) or not _is_ours(os.stat(self._space)):
            return found
        # The first mode sees the latest commits but may have to create a file. The second writes nothing.
        for mode in ("mode=ro", "immutable=1"):
            uri = f"{Path(self._file).as_uri()}?{mode}"
            with (
                self.turn,
                suppress(sqlite3.Error, ValueError),
                closing(sqlite3.connect(uri, uri=True)) as db,
            ):
                for key in keys:
                    found.update(db.execute("SELECT key, value FROM Cache WHERE key = ?", (key,)))
                break
        return found

    def close(self) -> None:
        with self.turn:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _opened(self) -> Iterator[Cache]:
        """Closing after any failure also rolls its transaction back."""
        with self.turn:
            try:
                self._open()
                yield self._cache
            except Exception as error:  # a damaged table can hold anything, so it can raise anything
                self.close()
                raise StoreError(_explain(error, self._folder)) from error
            except BaseException:
                self.close()
                raise

    def _open(self) -> None:
        _make_private(self._space)
        with suppress(FileNotFoundError):
            if self._connection is not None and os.stat(self._file).st_ino == self._inode:
                return
        self.close()
        os.makedirs(self._folder, exist_ok=True)
        self._connection = sqlite3.connect(
            self._file, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._inode = os.stat(self._file).st_ino
        self._cache = Cache(self._folder, self._connection)


@lru_cache(_KEPT_OPEN)
def database_in(folder: str) -> Database:
    with _registry:
        return _databases.setdefault(folder, Database(folder))


def _is_ours(status: os.stat_result) -> bool:
    return not hasattr(os, "geteuid") or status.st_uid == os.geteuid()


def _make_private(folder: str) -> None:
    if not os.path.isdir(folder):
        os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
        os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.stat(folder)
    if not _is_ours(status):
        raise PermissionError(errno.EPERM, "it belongs to another user")
    if status.st_mode & 0o077:
        os.chmod(folder, 0o700)


def _explain(error: BaseException, folder: str) -> str:
    # diskcache hides SQLite's error behind its own Timeout, or behind a rollback that then fails.
    while isinstance(error.__context__, sqlite3.Error):
        error = error.__context__
    cause = getattr(error, "strerror", None) or str(error)
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL")) or isinstance(error, diskcache.Timeout):
        remedy = "Another process is holding it: try again"
    elif code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or getattr(error, "errno", 0) == errno.ENOSPC:
        remedy = "The disk may be full: free some space, or set TUCKAWAY_STORE to a folder on another"
    elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")) or isinstance(error, OSError):
        remedy = "Set TUCKAWAY_STORE to a folder of your own that you can write to"
    else:
        remedy = f"It seems to be damaged: delete {folder} to start afresh"
    return f"Cannot use the store at {os.path.dirname(os.path.dirname(folder))}: {cause}. {remedy}."


def _before_fork() -> None:
    """A child that inherited an open database, or half a transaction, could corrupt the file."""
    _registry.acquire()
    _paused.extend(_databases.values())
    for database in _paused:
        database.turn.acquire()
        database.close()


def _after_fork() -> None:
    while _paused:
        _paused.pop().turn.release()
    _registry.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
