"""Erasing originals, and every view that quotes one."""

import json
from collections.abc import Collection

from tuckaway_cache import Store

from ._conversation.ledger import decode, is_entry, keep_without_text
from ._conversation.sent import Sent


def forget(store: Store, typed_refs: Collection[str]) -> list[str]:
    """Returns the refs of which the store had something."""
    refs = {typed: typed.strip().lower().removeprefix("ref=") for typed in typed_refs}
    entries = {slot: decode(note) for slot, note in store.scan("notes") if is_entry(slot)}
    descriptions = {ref: json.loads(description) for ref, description in store.scan("descriptions")}
    found = []
    for typed, ref in refs.items():
        had_original = store.delete(ref)
        if not (had_original or any(sent.ref == ref for sent in entries.values())):
            continue
        quoting = _entries_that_quote(ref, entries)
        keep_without_text(store, {slot: sent for slot, sent in quoting.items() if sent.fingerprint})
        store.discard("notes", quoting)
        store.discard("descriptions", [key for key, facts in descriptions.items() if _quotes(ref, facts)])
        found += [typed] if had_original or quoting else []
    store.scrub()
    return found


def _entries_that_quote(ref: str, entries: dict[str, Sent]) -> dict[str, Sent]:
    """Its own views and stubs, and the folds that point to it or to its call."""
    own = {mark for sent in entries.values() if sent.ref == ref for mark in (sent.fingerprint, sent.call)}
    return {
        slot: sent
        for slot, sent in entries.items()
        if sent.text and (sent.ref == ref or ref in sent.text or not own.isdisjoint(sent.bases))
    }


def _quotes(ref: str, facts: dict[str, str]) -> bool:
    """An earlier release did not describe a fold's bases, so any of its folds may quote the original."""
    return ref in (facts["text"] or "") or (facts["fidelity"] == "fold" and ref in facts.get("bases", ref))
