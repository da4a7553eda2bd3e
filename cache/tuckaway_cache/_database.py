"""One diskcache database, made safe to hold the only copy of something.

Left to itself, diskcache unpickles what it reads (CVE-2025-69872), keeps large values in files that it never
syncs, and lets everyone on the machine read them. Here values are plain bytes or integers, inside SQLite's
transactions, in a folder that only its owner can enter.
"""

import errno
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import diskcache
from diskcache.core import DBNAME, MODE_RAW

from ._backend import ENTRY_OVERHEAD
from ._errors import StoreError

_LOCK_SECONDS = 30
_SETTINGS = {
    "eviction_policy": "least-recently-used",
    "cull_limit": 0,
    "sqlite_journal_size_limit": 16 << 20,
    "sqlite_secure_delete": 1,
    # Without mmap, a failing disk is an error that can be reported instead of a fatal signal.
    "sqlite_mmap_size": 0,
}

# Threads queue here instead of polling SQLite's lock, and a fork waits its turn: a child that inherited
# half a transaction could corrupt the file.
_turn = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release)


class _PlainDisk(diskcache.Disk):  # type: ignore[misc]
    """Passes keys and values to SQLite as they are, whatever a row claims about its encoding."""

    def put(self, key: str) -> tuple[str, bool]:
        return key, True

    def get(self, key: object, raw: bool) -> str:
        return str(key)

    def store(self, value: bytes | int, read: bool, key: object = None) -> tuple[int, int, None, bytes | int]:
        size = len(value) if isinstance(value, bytes) else 0
        return size + ENTRY_OVERHEAD, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        return value

    def remove(self, file_path: str) -> None:
        """No value has a file, so a row that names one is not to be believed."""


class Cache(diskcache.Cache):  # type: ignore[misc]
    def evict_down_to(self, cap: int, keep: str) -> None:
        """diskcache's own culling takes ten entries at a time, and may take the one just written."""
        oldest = "SELECT rowid FROM Cache WHERE key != ? ORDER BY access_time LIMIT 1"
        while self.reset("size") > cap:
            if not self._sql(f"DELETE FROM Cache WHERE rowid = ({oldest})", (keep,)).rowcount:
                break

    def purge(self) -> int:
        """Clear, and empty the write-ahead log too, where deleted values would linger."""
        removed = int(self.clear())
        self._sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        return removed


class Database:
    """Opens on first use, and again after a failure or after its folder was deleted.

    If `synced`, a commit waits for the disk. Otherwise a power cut may undo the last few.
    """

    def __init__(self, folder: Path, *, synced: bool) -> None:
        self._folder = folder
        self._file = folder / DBNAME
        self._settings = _SETTINGS | {"sqlite_synchronous": 2 if synced else 1}
        self._cache: Cache | None = None
        self._inode = 0

    @contextmanager
    def transaction(self) -> Iterator[Cache]:
        with self._opened() as cache, cache.transact():
            yield cache

    def clear(self) -> int:
        with self._opened() as cache:
            return cache.purge()

    def salvage(self, keys: list[str]) -> dict[str, object]:
        """Read what can be read when the disk is full or read-only, where diskcache cannot even open."""
        found: dict[str, object] = {}
        if not os.path.exists(self._file) or not _is_ours(self._folder.parent):
            return found
        # The first mode sees the latest commits but may have to create a file. The second writes nothing.
        for mode in ("mode=ro", "immutable=1"):
            uri = f"{self._file.as_uri()}?{mode}"
            with _turn, suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(uri, uri=True)) as db:
                for key in keys:
                    found.update(db.execute("SELECT key, value FROM Cache WHERE key = ?", (key,)))
                break
        return found

    def close(self) -> None:
        with _turn:
            if self._cache is not None:
                self._cache.close()
                self._cache = None

    @contextmanager
    def _opened(self) -> Iterator[Cache]:
        with _turn:
            try:
                yield self._open()
            except Exception as error:  # diskcache trusts its tables, so damage can raise anything.
                self.close()
                raise StoreError(_explain(error, self._folder)) from error

    def _open(self) -> Cache:
        with suppress(FileNotFoundError):
            if self._cache is not None and self._file.stat().st_ino == self._inode:
                return self._cache
        self.close()
        _make_private(self._folder.parent)
        self._cache = Cache(self._folder, timeout=_LOCK_SECONDS, disk=_PlainDisk, **self._settings)
        self._inode = self._file.stat().st_ino
        return self._cache


def _is_ours(folder: Path) -> bool:
    return not hasattr(os, "geteuid") or folder.stat().st_uid == os.geteuid()


def _make_private(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if not _is_ours(folder):
        raise PermissionError(errno.EPERM, "it belongs to another user")
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def _explain(error: BaseException, folder: Path) -> str:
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
    return f"Cannot use the store at {folder.parent.parent}: {cause}. {remedy}."
