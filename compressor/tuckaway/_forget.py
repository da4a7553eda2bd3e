"""Erasing originals, and every view that quotes one."""

import json
import re
from collections.abc import Collection, Iterator, Set
from typing import Any

from tuckaway_cache import Store

from ._conversation.ledger import decode, is_entry, keep_without_text
from ._conversation.sent import Sent

_REF = re.compile("[0-9a-f]{16}")


def forget(store: Store, typed_refs: Collection[str]) -> list[str]:
    """Returns the refs of which the store had something. Views go first, so that a retry finishes the job."""
    as_typed = {typed: typed.strip().lower().removeprefix("ref=") for typed in typed_refs}
    refs = set(filter(_REF.fullmatch, as_typed.values()))
    quoting = _entries_that_quote(store, refs)
    _erase_notes(store, quoting, refs)
    described = store.scan("descriptions") if refs else ()
    store.discard("descriptions", [ref for ref, facts in described if _quotes(json.loads(facts), refs)])
    known = {ref for ref in refs if store.delete(ref)} | {sent.ref for sent in quoting.values()}
    store.scrub()
    return [typed for typed, ref in as_typed.items() if ref in known]


def _erase_notes(store: Store, quoting: dict[str, Sent], refs: Set[str]) -> None:
    keep_without_text(store, {slot: sent for slot, sent in quoting.items() if sent.fingerprint})
    # An empty note tells a framework's adapter not to store again the original that it has in memory.
    held = [
        key for key, note in store.scan("notes") if key.startswith("held:") and _shows(note.decode(), refs)
    ]
    store.discard("notes", [*quoting, *held])
    store.remember_all(dict.fromkeys(held, b""))


def _entries_that_quote(store: Store, refs: Set[str]) -> dict[str, Sent]:
    """Their own views and stubs, and the folds that point to them or to their calls."""
    marks = {
        mark for _, sent in _entries(store) if sent.ref in refs for mark in (sent.fingerprint, sent.call)
    }
    return {
        slot: sent
        for slot, sent in _entries(store)
        if sent.text and (sent.ref in refs or _shows(sent.text, refs) or not marks.isdisjoint(sent.bases))
    }


def _entries(store: Store) -> Iterator[tuple[str, Sent]]:
    return ((slot, decode(note)) for slot, note in store.scan("notes") if is_entry(slot))


def _quotes(description: dict[str, Any], refs: Set[str]) -> bool:
    if "bases" not in description:  # an earlier release wrote it, so a fold may point to anything
        return bool(description["fidelity"] == "fold")
    return not refs.isdisjoint(description["bases"])


def _shows(text: str, refs: Set[str]) -> bool:
    return any(ref in text for ref in refs)
