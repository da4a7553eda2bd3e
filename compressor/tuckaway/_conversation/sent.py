"""How each result was sent.

A result that changes between requests breaks the provider's prompt cache, and can void signed thinking. So
each view is recorded under a key made of the result's id and text, and nothing else: not the settings, the
version, the tools on offer or the rest of the history, all of which can change in mid-conversation.

One key can have several entries, as when a history is forked and a fold's base is in one branch only. Entries
are only ever appended, and `plan` takes the first that holds in its request. Every process thus agrees.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._model.conversation import Result
from .._result.spec import Draft
from .._result.view import Fidelity
from .._text.source import to_bytes

_KEY_DIGITS = 32
_FINGERPRINT_DIGITS = 12


class Sent(NamedTuple):
    """One way in which a result was sent. Stored as a JSON list, so new fields go at the end."""

    text: str | None
    """None for a result that was sent as it came."""
    ref: str | None
    fidelity: Fidelity
    complete: bool = True
    """Whether the model can tell all of the result from what it was shown."""
    fingerprint: str = ""
    """What a fold records in order to depend on this entry."""
    bases: Sequence[str] = ()
    """The fingerprints of the entries and calls that this one points to."""
    call: str = ""
    """The fingerprint of the call that it answered, if that was known."""
    lossless: bool = False
    """Whether it was made for a model without `retrieve`."""
    since: str = ""
    """For a result that was put away: the key of the newest result at that time."""
    reach: int = 0
    """For a fold that is not `proven`, and may count calls: the turns back to its furthest base."""
    changed_at: str = ""
    """For an erased view that came out differently when it was made again: the key of the prompt then."""
    proven: bool = False
    """False for what earlier releases sent."""

    @property
    def erased(self) -> bool:
        """Whether the store has dropped its text, so that the view must be made again."""
        return self.text == ""


class Step(NamedTuple):
    """A result of this request, and how it is to be sent."""

    key: str
    result: Result
    sent: Sent
    draft: Draft | None = None
    """Present if `sent` is new, and has yet to be recorded."""
    restores: Sent | None = None
    """The erased entry whose place `sent` takes."""

    @property
    def text(self) -> str:
        return self.result.text if self.sent.text is None else self.sent.text


Entries = Mapping[str, Sequence[Sent]]


def keys_of(results: Sequence[Result]) -> list[str]:
    """A key for each result. Where ids are missing or reused, equal results are told apart by number."""
    seen: Counter[str] = Counter()
    keys = []
    for result in results:
        # With no id, only the call tells this result from the same text in another conversation.
        digest = hashlib.sha256(
            to_bytes(f"{result.id or result.call.fingerprint}\0{result.text}")
        ).hexdigest()
        seen[digest] += 1
        keys.append(f"{digest[:_KEY_DIGITS]}.{seen[digest]}")
    return keys


def fingerprint_of(key: str, text: str | None) -> str:
    return hashlib.sha256(to_bytes(f"{key}\0{text}")).hexdigest()[:_FINGERPRINT_DIGITS]
