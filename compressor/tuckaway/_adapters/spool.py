"""Collect a command's output in bounded memory and bounded disk, however much it writes."""

import tempfile
from collections.abc import Iterable

from .._model.limits import MAX_BYTES

_END_BYTES = 1 << 20
"""How much is kept of each end of an output that is over the limit."""


def collect(chunks: Iterable[bytes]) -> tuple[bytes, str | None]:
    """The whole output. If it is over the limit: its two ends, and a notice that says so."""
    kept, latest, size = bytearray(), bytearray(), 0
    for chunk in chunks:
        size += len(chunk)
        kept += chunk[: MAX_BYTES - len(kept)]
        latest += chunk
        del latest[:-_END_BYTES]
    if size <= MAX_BYTES:
        return bytes(kept), None
    # Each end is cut at a line break, where it has one.
    start = kept[: kept.rfind(b"\n", 0, _END_BYTES) + 1 or _END_BYTES]
    end = latest.partition(b"\n")[2] or latest
    gap = f"[tuckaway: {size - len(start) - len(end):,} bytes are missing here]\n"
    notice = (
        f"[tuckaway: the command wrote {size:,} bytes, over the limit of {MAX_BYTES >> 20} MB. What follows, "
        f"with its counts and its ref, covers only the first and last {_END_BYTES >> 20} MB. {_saved(kept)}]"
    )
    return bytes(start + gap.encode() + end), notice


def _saved(kept: bytearray) -> str:
    try:
        with tempfile.NamedTemporaryFile(prefix="tuckaway-run-", suffix=".out", delete=False) as file:
            file.write(kept)
    except OSError as error:
        return f"The rest could not be saved: {error.strerror}"
    return f"The first {len(kept):,} bytes are in {file.name}"
