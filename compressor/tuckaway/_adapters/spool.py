"""Collect a command's output in bounded memory and bounded disk, however much it writes."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .._model.limits import MAX_BYTES

_END_BYTES = 1 << 20
"""How much is kept of each end of an output that is over the limit."""
_IN_MEMORY_BYTES = 16 << 20


def collect(chunks: Iterable[bytes]) -> tuple[bytes, str | None]:
    """The whole output. If it cannot all be held: its two ends, and a notice that says so."""
    spool, start, latest, size = _Spool(), b"", bytearray(), 0
    for chunk in chunks:
        size += len(chunk)
        latest += chunk
        if len(latest) > _IN_MEMORY_BYTES:
            start = start or bytes(latest[:_END_BYTES])
            spool.append(latest[:-_END_BYTES])
            del latest[:-_END_BYTES]
    if not start:
        return bytes(latest), None
    spool.append(latest)
    if spool.size == size and spool.file:
        with suppress(OSError, MemoryError):
            whole = spool.file.read_bytes()
            spool.file.unlink()
            return whole, None
    # Each end is cut at a line break, where it has one.
    start, end = start[: start.rfind(b"\n") + 1] or start, bytes(latest[-_END_BYTES:])
    end = end.partition(b"\n")[2] or end
    gap = f"[tuckaway: {size - len(start) - len(end):,} bytes are missing here]\n"
    cause = f"over the limit of {MAX_BYTES >> 20} MB" if size > MAX_BYTES else "more than there was room for"
    notice = (
        f"[tuckaway: the command wrote {size:,} bytes, {cause}. What follows, with its counts and its ref, "
        f"covers only the first and last {_END_BYTES >> 20} MB."
    )
    kept = f" The first {spool.size:,} bytes are in {spool.file}" if spool.size else ""
    return start + gap.encode() + end, f"{notice}{kept}]"


class _Spool:
    """A temporary file that takes what it is given, up to the limit or until the disk is full."""

    def __init__(self) -> None:
        self.file: Path | None = None
        self.size = 0
        self._full = False

    def append(self, data: bytearray) -> None:
        if self._full:
            return
        try:
            if not self.file:
                handle, name = tempfile.mkstemp(prefix="tuckaway-run-", suffix=".out")
                os.close(handle)
                self.file = Path(name)
            with self.file.open("ab") as file:
                written = file.write(data[: MAX_BYTES - self.size])
            self.size += written
            self._full = self.size == MAX_BYTES
        except OSError:
            self._full = True
