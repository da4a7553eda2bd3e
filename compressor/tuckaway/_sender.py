"""Carrying out a plan: the originals are stored and the views recorded before anything is sent."""

import json
import logging
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tuckaway_cache import Store, StoreError

from . import _stats
from ._calls.call import Call
from ._model.conversation import Conversation, Result
from ._model.errors import TuckawayError
from ._model.limits import MAX_BYTES, MIN_BUDGET
from ._model.settings import Settings
from ._result.pipeline import attempt, left_whole
from ._result.spec import Draft
from ._result.view import Event, View
from ._runtime.cached import cached_property
from ._text.source import Source
from ._text.tokens import count_tokens, fits

if TYPE_CHECKING:  # a result that stands alone, as in the hook, loads nothing of conversations
    from ._conversation.ledger import Ledger
    from ._conversation.sent import Sent, Step

logger = logging.getLogger("tuckaway")

_NOTICE = re.compile(r"^\[tuckaway: [^\n]{0,600}?\bref=([0-9a-f]{16})", re.MULTILINE)
_NOTICE_WITHIN = 4_000
"""Characters. A view may stand inside the wrapper that its result came in."""
_A_VIEW = Draft("text", reason="it is already a view")


def given_result(text: str | bytes, tool: str | Call, query: str | None, budget: int | None) -> Result:
    """A result from the arguments of `compress`."""
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"compress takes str or bytes, not {type(text).__name__}. Serialise it first.")
    if budget is not None and budget < MIN_BUDGET:
        raise TuckawayError(f"A budget of {budget} tokens is too small. Give at least {MIN_BUDGET}.")
    call = tool if isinstance(tool, Call) else Call.parse(tool or "")
    if isinstance(text, str):
        return Result(text, call, query=query or "", budget=budget)
    return Result(Source.of(text).raw, call, query=query or "", budget=budget, given_bytes=bytes(text))


class Sender:
    def __init__(self, store: Store, settings: Settings, on_event: Callable[[Event], object] | None) -> None:
        self._store, self._settings, self._on_event = store, settings, on_event

    @cached_property
    def ledger(self) -> "Ledger":
        from ._conversation.ledger import Ledger

        return Ledger(self._store)

    def one(
        self,
        result: Result,
        retrieve: str | None,
        delivered: Callable[[View], bool] | None = None,
        *,
        announce: bool = True,
    ) -> View:
        """The view of a result that stands alone. It counts as sent unless `delivered` says otherwise."""
        started = time.perf_counter()
        draft = self._keep([result])[0] or self._already_a_view(result)
        draft = draft or attempt(result, self._settings, retrieve)
        view = self.view_of(result, draft)
        if delivered and not delivered(view):
            draft = Draft(draft.kind, reason="the client could not take its view")
            view = self.view_of(result, draft)
        if announce:
            self._announce([(result, draft)], time.perf_counter() - started)
        return view

    def all(self, conversation: Conversation, ledger: "Ledger | None" = None) -> "list[Step]":
        """What to send for each result of a request. A step has a draft if this call made its view."""
        from ._conversation import first_release
        from ._conversation.sent import keys_of

        started, ledger = time.perf_counter(), ledger or self.ledger
        keys, ageing = keys_of(conversation.results), self._settings.ageing
        if ageing and ledger.idle_seconds(conversation, keys, time.time()) > conversation.cache_seconds:
            conversation = replace(conversation, cache_expired=True)
        entries = ledger.recall(keys, refresh=ageing or conversation.binds_thinking)
        if ledger is self.ledger:
            for found in first_release.sent_views(self._store, entries, conversation.results, keys):
                ledger.append(entries, found)
        before = {key: sent[-1] for key, sent in entries.items() if sent}
        steps = self._recorded_plan(conversation, keys, entries, ledger)
        self._revive([step for step in steps if not step.draft and step.sent.text is not None])
        first = [(step.result, step.draft) for step in steps if step.draft and step.key not in before]
        self._announce(first, time.perf_counter() - started)
        self._credit([(step, before[step.key]) for step in steps if step.draft and step.key in before])
        return steps

    def _recorded_plan(
        self,
        conversation: Conversation,
        keys: list[str],
        entries: "dict[str, tuple[Sent, ...]]",
        ledger: "Ledger",
    ) -> "list[Step]":
        """Plan again until every new view has its original stored, and no other process has sent another."""
        from ._conversation.batches import overruled
        from ._conversation.plan import plan

        results = conversation.results
        unsent = (pair for pair in zip(keys, results, strict=True) if not entries[pair[0]])
        decided = {key: draft for key, result in unsent if (draft := self._ours(result))}
        made: dict[str, Draft | None] = {}
        while True:
            steps = plan(conversation, keys, entries, self._settings, decided)
            new = [step for step in steps if step.draft]
            storable = [step for step in new if step.sent.ref]
            refusals = zip(storable, self._keep([step.result for step in storable]), strict=True)
            refused = {step.key: draft for step, draft in refusals if draft}
            if refused:
                decided |= refused
                continue
            if agreed := overruled(self._store, steps, conversation):
                conversation = agreed
                continue
            made |= {step.sent.fingerprint: step.draft for step in new}
            if ledger.append(entries, {step.key: step.sent for step in new}):
                return (
                    [step._replace(draft=made.get(step.sent.fingerprint)) for step in steps]
                    if made
                    else steps
                )

    def view_of(self, result: Result, draft: Draft) -> View:
        text = result.text if draft.text is None else draft.text
        ref, encoding = result.ref if draft.stored else None, self._settings.tokenizer
        return View(text, ref, draft.kind, draft.fidelity, draft.fault, result.text, encoding, draft.tokens)

    def tell(self, event: Event) -> None:
        try:
            if self._on_event:
                self._on_event(event)
        except Exception:
            logger.exception("The on_event callback raised")

    def _keep(self, results: Sequence[Result]) -> list[Draft | None]:
        """Store the originals. For each that cannot be stored, the draft that leaves it whole."""
        originals = [(result.data, result.call.text) for result in results]
        cause = next((_too_large(data) for data, _ in originals if len(data) > MAX_BYTES), None)
        try:
            if originals and not cause:
                self._store.put_all(originals)
        except StoreError as error:
            cause = str(error)
        if cause and len(results) > 1:  # the others may yet be stored
            return [self._keep([result])[0] for result in results]
        return [left_whole(cause, stored=False) if cause else None for _ in results]

    def _revive(self, steps: "Sequence[Step]") -> None:
        """Store again the originals that were evicted or cleared while their views are still being sent."""
        with suppress(StoreError):
            gone = self._store.absent([step.sent.ref for step in steps if step.sent.ref])
            self._keep([step.result for step in steps if step.sent.ref in gone])

    def _ours(self, result: Result) -> Draft | None:
        if not result.call and self.ledger.is_reply(result.text):
            return Draft("text", reason="it is a reply of retrieve")
        return self._already_a_view(result)

    def _already_a_view(self, result: Result) -> Draft | None:
        """As when a hook sees the output of `tuckaway run`."""
        with suppress(StoreError):
            if (notice := _NOTICE.search(result.text, 0, _NOTICE_WITHIN)) and self._store.source(
                notice[1]
            ) is not None:
                budget = (
                    result.budget or self._settings._rule_for(result.call).budget or self._settings.budget
                )
                if fits(result.text, budget, self._settings.tokenizer):
                    return _A_VIEW
        return None

    def _announce(self, made: Sequence[tuple[Result, Draft]], seconds: float) -> None:
        views = [(result, draft, self.view_of(result, draft)) for result, draft in made]
        counted = [
            (result.call, view, len(result.data))
            for result, draft, view in views
            if view.ref and not result.call.is_retrieve and draft is not _A_VIEW
        ]
        # For `tuckaway show`. A result that was sent whole needs no second copy.
        shown = {
            view.ref: json.dumps(
                {"text": draft.text, "kind": draft.kind, "fidelity": draft.fidelity, "reason": draft.reason}
            ).encode()
            for _, draft, view in views
            if view.ref
        }
        with suppress(StoreError):
            if shown:
                self._store.describe_all(shown)
        if counted:
            _stats.record_results(self._store, counted, self._settings.tokenizer)
        for result, _, view in views:
            share = seconds / len(made)
            self.tell(Event("compress", result.call.text, view.ref, view.text, share, view, view.fault))

    def _credit(self, changed: "Sequence[tuple[Step, Sent]]") -> None:
        """Results that were counted once and now have another view: only the difference is new."""
        encoding = self._settings.tokenizer
        savings = [
            (
                step.result.call,
                count_tokens(old.text or step.result.text, encoding) - count_tokens(step.text, encoding),
            )
            for step, old in changed
        ]
        if savings:
            _stats.record_put_away(self._store, savings, encoding)


def _too_large(data: bytes) -> str:
    return f"it has {len(data):,} bytes, and the limit is {MAX_BYTES >> 20} MB"
