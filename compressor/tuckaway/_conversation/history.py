"""Results in order: folding repeats, and resending what was once sent.

A view that changes between requests breaks the provider's prompt cache, and can void thinking blocks. So
`replay` keeps each view in the store under a hash of its result and of all results before it. Settings and
the version of Tuckaway are not in that hash. Whether the model has `retrieve` is, because a summary must
never reach a model without it.
"""

import hashlib
import json
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from tuckaway_cache import Store, StoreError

from .._result.view import Fidelity, View
from .._retrieve.definition import NAME as RETRIEVE
from .._text.source import to_bytes
from .folds import Earlier

if TYPE_CHECKING:
    from .._compressor import Compressor

logger = logging.getLogger("tuckaway")

_HELD_VIEWS = 10_000
_HELD_RESULTS = 200


class Conversation:
    """One agent's results. Call `reset` when the agent's history is compacted or cut."""

    def __init__(self, compressor: "Compressor") -> None:
        self._compressor = compressor
        self._earlier: list[Earlier] = []

    def compress(
        self, text: str | bytes, tool: str = "", query: str | None = None, budget: int | None = None
    ) -> View:
        """As `Compressor.compress`, but a repeat becomes a pointer and a near-repeat becomes what changed."""
        lossless = self._compressor.settings.lossless
        view = self._compressor._compress(text, tool, query, budget, lossless, self._earlier)
        sent = Earlier(tool, view._original, view.ref, view.fidelity, view.text, query or "")
        self._earlier = [*self._earlier[-_HELD_RESULTS:], sent]
        return view

    def reset(self) -> None:
        """Forget the earlier results, because the model can no longer see them."""
        self._earlier = []


class ToolResult(NamedTuple):
    call_id: str
    tool: str
    text: str


class Sent(NamedTuple):
    """Stored as a JSON list. Later releases must go on reading it."""

    text: str | None
    """None for a result that was sent whole."""
    ref: str | None
    fidelity: Fidelity


class SentViews:
    """The views that were sent: in the store for other processes, and in memory for when it is down."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: dict[str, Sent] = {}
        self._unsaved: set[str] = set()
        self._lock = threading.Lock()

    def recall(self, keys: Sequence[str], results: Sequence[ToolResult]) -> dict[str, Sent]:
        known = {key: sent for key in keys if (sent := self._held.get(key))}
        missing = {key: result for key, result in zip(keys, results, strict=True) if key not in known}
        with suppress(StoreError):  # the compress that follows reports it
            for key in self._unsaved.intersection(known):
                self._save(key, known[key])
            notes = self._store.recall(list(missing)) if missing else []
            for (key, result), note in zip(missing.items(), notes, strict=True):
                if note is not None:
                    known[key] = self._hold(key, Sent(*json.loads(note)))
                    if known[key].text is not None:  # its ref must still resolve
                        self._store.put(to_bytes(result.text), result.tool)
        return known

    def remember(self, key: str, sent: Sent) -> Sent:
        """Keep `sent`, unless another process was first. Returns the one to send."""
        try:
            sent = self._save(key, sent)
        except StoreError as error:
            self._unsaved.add(key)
            logger.warning("A sent view is held in memory only: %s", error)
        return self._hold(key, sent)

    def note_reply(self, reply: str) -> None:
        """Mark a reply of `retrieve`. A history kept on the provider's side shows it without its call."""
        with suppress(StoreError):
            self._store.remember(_reply_key(reply), b"")

    def is_reply(self, text: str) -> bool:
        with suppress(StoreError):
            return self._store.recall([_reply_key(text)]) != [None]
        return False

    def _save(self, key: str, sent: Sent) -> Sent:
        winner = self._store.remember(key, json.dumps(sent).encode())
        self._unsaved.discard(key)
        return Sent(*json.loads(winner))

    def _hold(self, key: str, sent: Sent) -> Sent:
        with self._lock:
            self._held[key] = sent
            if len(self._held) > _HELD_VIEWS:
                oldest = next(iter(self._held))
                del self._held[oldest]
                self._unsaved.discard(oldest)
        return sent


def _reply_key(text: str) -> str:
    return f"reply:{hashlib.sha256(to_bytes(text)).hexdigest()}"


def replay(compressor: "Compressor", results: Sequence[ToolResult], lossless: bool) -> list[str]:
    """The text to send for each result of one history."""
    keys, link = [], b"lossless" if lossless else b"retrieve"
    for result in results:
        # The call's spelling is left out: clients serialise its arguments anew between turns.
        digest = hashlib.sha256(link + to_bytes(f"{result.call_id}\0"))
        digest.update(to_bytes(result.text))
        link = digest.digest()
        keys.append(f"sent:{link.hex()}")
    known = compressor._sent.recall(keys, results)
    earlier: list[Earlier] = []
    for key, result in zip(keys, results, strict=True):
        sent = known.get(key)
        if sent is None:
            call = result.tool or (RETRIEVE if compressor._sent.is_reply(result.text) else "")
            view = compressor._compress(result.text, call, None, None, lossless, earlier)
            text = None if view.fidelity == "verbatim" else view.text
            sent = compressor._sent.remember(key, Sent(text, view.ref, view.fidelity))
        shown = result.text if sent.text is None else sent.text
        earlier.append(Earlier(result.tool, result.text, sent.ref, sent.fidelity, shown))
    return [result.shown for result in earlier]
