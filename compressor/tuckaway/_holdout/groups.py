"""Which group a conversation is in, and what it has used.

A conversation is drawn once, by a hash of how it begins. Lasting notes then lead to that record from its
opening and from each of its results, so that it is still found when its front has been trimmed.
"""

import hashlib
import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tuckaway_cache import Store, StoreError

from .._model.conversation import Conversation
from .._text.tokens import Encoding, count_tokens

UNITS_PER_DOLLAR = 10**9

_IN_USE = "holdout"
"""A store without this note has no conversation in either group."""
_MOST_CONVERSATIONS = 10_000
_TIDY_ONE_IN = 1_024
_COUNTS_IN_MEMORY = 50_000

_token_counts: dict[int, int] = {}


class Member(NamedTuple):
    """A conversation that was drawn."""

    started: int
    """Seconds since the epoch."""
    opening: str
    held_out: bool


def member_of(
    store: Store, request: Conversation, keys: Sequence[str], share: float, under_way: bool
) -> Member | None:
    """None outside the trial. One that is `under_way` has been sent views, and so cannot be drawn."""
    if not request.opening:
        return None
    with suppress(StoreError):
        in_use, note = store.recall([_IN_USE, _opening_note(request)], lasting=True)
        if note is not None:
            keys = [key for key, r in zip(keys, request.results, strict=True) if r.turn >= request.turns - 1]
        elif share or in_use is not None:
            drawn = _drawn(request.opening, share) if share and not under_way else None
            note = _by_results(store, request, keys) or json.dumps(drawn).encode()
            note = store.remember_all({_opening_note(request): note, _IN_USE: b""}, lasting=True)[0]
        if note and (member := _member_in(note)):
            store.remember_all({f"member:{key}": note for key in keys}, lasting=True)
            return member
    return None


def record_request(
    store: Store, member: Member, request: Conversation, texts: Sequence[str], encoding: Encoding
) -> None:
    """Count a request, with the texts that are sent for its results. A repeat of one is not counted."""
    if not request.wants_reply:
        return
    newest = [result for result in request.results if result.turn >= request.turns and not result.continues]
    last, mine = request.results[-1], os.urandom(8)
    name = f"request:{member.opening}:{request.turns}:{last.id}:{last.ref}"
    with suppress(StoreError):
        if store.remember(name, mine, lasting=True) == mine:
            tokens = sum(_tokens_in(text, encoding) for text in texts)
            _add(store, member, {"requests": 1, "tool_calls": len(newest), "result_tokens": tokens})


def record_usage(store: Store, request: Conversation | None, tokens: int, dollars: float) -> None:
    """Add what the provider billed for a request, if its conversation is in either group."""
    with suppress(StoreError):
        if request and (member := _member_in(store.recall([_opening_note(request)], lasting=True)[0])):
            _add(store, member, {"billed_tokens": tokens, "dollars": round(dollars * UNITS_PER_DOLLAR)})


def totals(store: Store, since: float = 0) -> dict[Member, dict[str, int]]:
    """What each conversation that started since then has used so far."""
    found: defaultdict[Member, dict[str, int]] = defaultdict(dict)
    for counter, amount in store.tallies("conversations").items():
        *member, measure = json.loads(counter)
        found[Member(*member)][measure] = amount
    return {member: used for member, used in found.items() if member.started >= since}


def _opening_note(request: Conversation) -> str:
    return f"opening:{request.opening}"


def _by_results(store: Store, request: Conversation, keys: Sequence[str]) -> bytes | None:
    """The record that most of the answered results lead to. Without ids, conversations may share a result."""
    answered = [key for key, result in zip(keys, request.results, strict=True) if result.turn < request.turns]
    votes = Counter(filter(None, store.recall([f"member:{key}" for key in reversed(answered)], lasting=True)))
    return votes.most_common(1)[0][0] if votes else None


def _drawn(opening: str, share: float) -> Member:
    lot = int.from_bytes(hashlib.sha256(opening.encode()).digest()[:4]) / (1 << 32)
    return Member(int(time.time()), opening, held_out=lot < share)


def _member_in(note: bytes | None) -> Member | None:
    """The note of a conversation that is outside the trial holds `null`."""
    fields = json.loads(note) if note else None
    return Member(*fields) if fields else None


def _tokens_in(text: str, encoding: Encoding) -> int:
    """Each request carries the results of the one before, which need no second count."""
    key = hash((text, encoding))
    if (count := _token_counts.get(key)) is None:
        if len(_token_counts) > _COUNTS_IN_MEMORY:
            _token_counts.clear()
        count = _token_counts[key] = count_tokens(text, encoding)
    return count


def _add(store: Store, member: Member, amounts: Mapping[str, int]) -> None:
    store.tally({json.dumps([*member, measure]): n for measure, n in amounts.items()}, "conversations")
    # Writers have no count in common, so chance picks the one that drops the oldest conversations.
    if int.from_bytes(os.urandom(2)) % _TIDY_ONE_IN == 0:
        for old, measures in sorted(totals(store).items())[:-_MOST_CONVERSATIONS]:
            for measure in measures:
                store.take(json.dumps([*old, measure]), "conversations")
