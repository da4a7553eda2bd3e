"""One SQLite database, made safe to hold the only copy of something.

Values are plain bytes or integers, inside SQLite's transactions, in a folder that only its owner can enter.
"""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from typing import Any
from weakref import WeakSet

from ._errors import StoreError

# Format 1 has the tables of the diskcache library, so some columns are there only for other readers of it.
# `Used` is ours: changing a row of `Cache` makes SQLite go through its whole value, however large.
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS Settings (key TEXT NOT NULL UNIQUE, value);
INSERT OR IGNORE INTO Settings VALUES ('size', 0);
CREATE TABLE IF NOT EXISTS Cache (
    rowid INTEGER PRIMARY KEY, key BLOB, raw INTEGER, store_time REAL, expire_time REAL, access_time REAL,
    access_count INTEGER DEFAULT 0, tag BLOB, size INTEGER DEFAULT 0, mode INTEGER DEFAULT 0, filename TEXT,
    value BLOB
);
CREATE UNIQUE INDEX IF NOT EXISTS Cache_key_raw ON Cache (key, raw);
CREATE INDEX IF NOT EXISTS Cache_access_time ON Cache (access_time);
CREATE TRIGGER IF NOT EXISTS Settings_size_insert AFTER INSERT ON Cache BEGIN
    UPDATE Settings SET value = value + NEW.size WHERE key = 'size'; END;
CREATE TRIGGER IF NOT EXISTS Settings_size_update AFTER UPDATE ON Cache BEGIN
    UPDATE Settings SET value = value + NEW.size - OLD.size WHERE key = 'size'; END;
CREATE TRIGGER IF NOT EXISTS Settings_size_delete AFTER DELETE ON Cache BEGIN
    UPDATE Settings SET value = value - OLD.size WHERE key = 'size'; END;
CREATE TABLE IF NOT EXISTS Used (key BLOB PRIMARY KEY, time REAL) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS Used_delete AFTER DELETE ON Cache BEGIN
    DELETE FROM Used WHERE key = OLD.key; END;
PRAGMA user_version = 1;
COMMIT;
"""
# Without mmap, a failing disk is an error that can be reported instead of a fatal signal.
_PRAGMAS = """
PRAGMA mmap_size = 0; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 16777216;
"""
_LOCK_SECONDS = 30
_RETRY_SECONDS = 0.002
_KEYS_A_STATEMENT = 500
_KEPT_OPEN = 15
"""Databases that stay open after their store is dropped, so that the next store there starts at no cost."""

# Threads queue here instead of polling SQLite's lock.
_turn = threading.RLock()
_databases: "WeakSet[Database]" = WeakSet()


class Database:
    """Opens on first use, and again after a failure, a fork, or the deletion of its folder."""

    def __init__(self, folder: str) -> None:
        self._folder, self._space = folder, os.path.dirname(folder)
        self._file = os.path.join(folder, "cache.db")
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        with _turn:
            _databases.add(self)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One moment's contents. It waits for no writer."""
        with self._opened() as db:
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")

    @contextmanager
    def writing(self, *, synced: bool = False) -> Iterator[sqlite3.Connection]:
        """If `synced`, the commit waits for the disk. Otherwise a power cut may undo it."""
        with self._opened() as db:
            db.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    def clear(self) -> int:
        """Remove every row, and empty the write-ahead log too, where deleted values would linger."""
        with self._opened() as db:
            removed = db.execute("DELETE FROM Cache").rowcount
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            return removed

    def salvage(self, keys: Sequence[str]) -> dict[str, object]:
        """Read what can be read when the disk is full or read-only, where the usual opening fails."""
        from pathlib import Path  # slow to import, so the usual path does without it

        found: dict[str, object] = {}
        if not os.path.exists(self._file) or not _is_ours(os.stat(self._space)):
            return found
        # The first mode sees the latest commits but may have to create a file. The second writes nothing.
        for mode in ("mode=ro", "immutable=1"):
            uri = f"{Path(self._file).as_uri()}?{mode}"
            with _turn, suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(uri, uri=True)) as db:
                found = values_of(db, keys)
                break
        return found

    def close(self) -> None:
        with _turn:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Closing after any failure also rolls its transaction back."""
        with _turn:
            try:
                yield self._open()
            except Exception as error:  # a damaged table can hold anything, so it can raise anything
                self.close()
                raise StoreError(_explain(error, self._folder)) from error
            except BaseException:
                self.close()
                raise

    def _open(self) -> sqlite3.Connection:
        _make_private(self._space)
        with suppress(FileNotFoundError):
            if self._connection is not None and os.stat(self._file).st_ino == self._inode:
                return self._connection
        self.close()
        os.makedirs(self._folder, exist_ok=True)
        db = self._connection = sqlite3.connect(
            self._file, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._inode = os.stat(self._file).st_ino
        _prepare(db)
        return db


@lru_cache(_KEPT_OPEN)
def database_in(folder: str) -> Database:
    return Database(folder)


def values_of(db: sqlite3.Connection, keys: Sequence[str]) -> dict[str, object]:
    return dict(for_keys(db, "SELECT key, value FROM Cache", keys))


def for_keys(db: sqlite3.Connection, statement: str, keys: Sequence[str], *given: object) -> list[Any]:
    """Run a statement on the rows with these keys, which for a long history are thousands."""
    rows: list[Any] = []
    for start in range(0, len(keys), _KEYS_A_STATEMENT):
        some = keys[start : start + _KEYS_A_STATEMENT]
        rows += db.execute(f"{statement} WHERE key IN ({','.join('?' * len(some))})", (*given, *some))
    return rows


def _prepare(db: sqlite3.Connection) -> None:
    give_up = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            db.executescript(_PRAGMAS)
            if db.execute("PRAGMA user_version").fetchall() == [(0,)]:
                db.executescript(f"PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; {_SCHEMA}")
            return
        except sqlite3.OperationalError as error:
            # When two processes turn on the write-ahead log at once, SQLite refuses one without waiting.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > give_up:
                raise
            time.sleep(_RETRY_SECONDS)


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


def _explain(error: Exception, folder: str) -> str:
    cause = getattr(error, "strerror", None) or str(error)
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL")):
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
    _turn.acquire()
    for database in list(_databases):
        database.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_turn.release, after_in_child=_turn.release)
