"""Reading the files of recorded runs. A transcript is read a line at a time."""

import gzip
import hashlib
import io
import json
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from .._model.errors import TuckawayError
from .claude_code import ClaudeCode
from .codex import Codex
from .finding import CLIENTS, RunFile
from .message_list import CLIENT, read_recordings
from .recording import Recording, Session, Turn

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNPACK: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".zst": zstd.open}


class Transcripts:
    """The recordings in some files, one at a time, and what had to be passed over."""

    def __init__(self, files: Iterable[RunFile], on_bytes: Callable[[int], object] = lambda _: None) -> None:
        self._files, self._on_bytes = files, on_bytes
        self._seen: set[bytes] = set()
        self.damaged_lines: Counter[str] = Counter()
        """By file, the lines that were not records, such as one that was being written."""
        self.unread: dict[str, str] = {}
        """By file, why it could not be read."""

    def __iter__(self) -> Iterator[Recording]:
        for file in self._files:
            yield from self.read(file.path) if file.is_transcript else self._read_messages(file)

    def read(self, file: Path) -> Iterator[Recording]:
        """The recordings of one file that hold a turn not yet seen."""
        for recording in self._recordings_in(file):
            for turn in recording.turns:
                turn.copied = self._was_seen(turn)
            if not all(turn.copied for turn in recording.turns):
                yield recording

    def _read_messages(self, file: RunFile) -> list[Recording]:
        found: list[Recording] = []
        try:
            if run := file.message_list():
                read_recordings(run, Session(CLIENT, str(file.path)), found.append)
            self._on_bytes(file.size)
        except TuckawayError as error:
            self.unread[str(file.path)] = str(error)
        return found

    def _recordings_in(self, file: Path) -> Iterator[Recording]:
        finished: list[Recording] = []
        reader: ClaudeCode | Codex | None = None
        damaged = 0
        for line in self._lines(file):
            try:
                record = json.loads(line)  # faster parsers refuse the half characters that cuts leave
                readers = (client(file, finished.append) for client in CLIENTS if client.wrote(record))
                if reader := reader or next(readers, None):
                    reader.read(record)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                damaged += 1
            while finished:
                yield finished.pop(0)
        if not reader:
            self.unread.setdefault(str(file), "it has no record of Claude Code or Codex, as UTF-8 JSON Lines")
            return
        if damaged:
            self.damaged_lines[str(file)] = damaged
        reader.close()
        yield from finished

    def _lines(self, file: Path) -> Iterator[str]:
        try:
            with file.open("rb") as stored:
                data, done = _UNPACK[file.suffix](stored) if file.suffix in _UNPACK else stored, 0
                for line in io.TextIOWrapper(data, encoding="utf-8-sig", errors="replace"):
                    self._on_bytes(stored.tell() - done)
                    done = stored.tell()
                    if not line.isspace():
                        yield line
        except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
            self.unread[str(file)] = getattr(error, "strerror", None) or str(error)

    def _was_seen(self, turn: Turn) -> bool:
        if not turn.id:
            return False
        # Two Codex sessions can open with the same usage, but not with the same call as well.
        identity = repr((turn.id, turn.calls[0].id if turn.calls else turn.said[:1]))
        digest = hashlib.blake2b(identity.encode(), digest_size=12).digest()
        seen = digest in self._seen
        self._seen.add(digest)
        return seen
