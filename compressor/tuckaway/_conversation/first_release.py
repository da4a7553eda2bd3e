"""The sent views that release 0.1 recorded. Its keys hash all results so far."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile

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
                found: dict[str, Sent] = {}
                for key, note in notes:
                    if note:
                        found[key] = _entry(key, decode(note), lossless, found.values())
                yield {key: sent for key, sent in found.items() if key in unsent}


def _entry(key: str, sent: Sent, lossless: bool, earlier: Iterable[Sent]) -> Sent:
    """That release kept no bases. Its folds show the ref of theirs, and count the calls since then."""
    text = sent.text or ""
    since_base = dropwhile(lambda base: not (base.ref and base.ref in text), earlier)
    bases = [base.fingerprint for base in since_base] if sent.fidelity == "fold" else []
    return sent._replace(
        complete=sent.fidelity in ("verbatim", "lossless"),
        fingerprint=fingerprint_of(key, sent.text),
        bases=bases,
        lossless=lossless,
    )


def _chain(results: Sequence[Result], lossless: bool) -> Iterator[str]:
    link = b"lossless" if lossless else b"retrieve"
    for result in results:
        link = hashlib.sha256(link + to_bytes(f"{result.id}\0{result.text}")).digest()
        yield f"sent:{link.hex()}"
