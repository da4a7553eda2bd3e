"""The sent views that release 0.1 recorded. Its keys hash all results so far, so its folds need no bases."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tuckaway_cache import Store, StoreError

from .._model.conversation import Result
from .._text.source import to_bytes
from .ledger import decode
from .sent import Entries, Sent, fingerprint_of


def sent_views(
    store: Store, entries: Entries, results: Sequence[Result], keys: Sequence[str]
) -> Iterator[dict[str, Sent]]:
    """Entries for the results that have none yet: those sent with `retrieve`, then those sent without."""
    unsent = {key for key in keys if not entries[key]}
    with suppress(StoreError):
        for lossless in (False, True) if unsent else ():
            if store.recall([next(_chain(results, lossless))]) != [None]:
                notes = zip(keys, store.recall(list(_chain(results, lossless))), strict=True)
                yield {key: _entry(key, note, lossless) for key, note in notes if note and key in unsent}


def _entry(key: str, note: bytes, lossless: bool) -> Sent:
    sent = decode(note)
    complete = sent.fidelity in ("verbatim", "lossless")
    return sent._replace(complete=complete, fingerprint=fingerprint_of(key, sent.text), lossless=lossless)


def _chain(results: Sequence[Result], lossless: bool) -> Iterator[str]:
    link = b"lossless" if lossless else b"retrieve"
    for result in results:
        link = hashlib.sha256(link + to_bytes(f"{result.id}\0{result.text}")).digest()
        yield f"sent:{link.hex()}"
