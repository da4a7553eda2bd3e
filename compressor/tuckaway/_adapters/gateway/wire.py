"""JSON-RPC as stdio carries it: one message a line."""

import json
import select
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

Json = dict[str, Any]


def parse(line: bytes) -> Json:
    """A line that is not one JSON-RPC message reads as an empty one, and so passes through."""
    try:
        message: Any = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) and isinstance(message.get("id", ""), str | int) else {}


def lines_in(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join((*unfinished, end, b"\n"))
            unfinished.clear()
        unfinished.append(rest)
    if last := b"".join(unfinished):
        yield last


class Outbox:
    """Writes whole lines from any thread. Once the reader has gone there is nobody left to tell."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()

    def send(self, message: bytes | Json) -> None:
        line = message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"
        with self._lock, suppress(OSError, ValueError):
            self._pipe.write(line)
            self._pipe.flush()

    def has_no_reader(self) -> bool:
        if self._pipe.closed or sys.platform == "win32":  # which cannot poll a pipe
            return self._pipe.closed
        watch = select.poll()
        watch.register(self._pipe, select.POLLERR | select.POLLHUP)
        return bool(watch.poll(0))

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._pipe.close()
