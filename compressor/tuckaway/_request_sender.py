"""Carrying out a request's plan. Originals are stored and views recorded before anything is sent."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from . import _stats
from ._announcer import Made
from ._conversation import batches, first_release
from ._conversation.ledger import Ledger
from ._conversation.plan import plan
from ._conversation.sent import Sent, Step, keys_of
from ._holdout import groups
from ._model.conversation import Conversation, Result
from ._originals import keep, revive
from ._result.pipeline import left_whole
from ._result.spec import Draft
from ._runtime.switch import is_off
from ._sender import Sender, unchanged
from ._text.tokens import count_tokens

_Entries = dict[str, tuple[Sent, ...]]
_Shown = dict[str, list[Result]]


class RequestSender:
    """With `to_caller`, the caller of each new result is given its ref, and keeps the views itself."""

    def __init__(self, sender: Sender, *, to_caller: bool = False) -> None:
        self._sender, self._store, self._settings = sender, sender.store, sender.settings
        self._to_caller = to_caller
        self.ledger = Ledger(None if to_caller else self._store)

    def send(self, request: Conversation) -> list[Step]:
        """What to send for each result. A step has a draft if this call made its view."""
        if not request.results:
            return []
        keys = keys_of(request.results)
        entries = self.ledger.recall(keys, refresh=self._settings.ageing or request.binds_thinking)
        if not self._to_caller:
            for found in first_release.sent_views(self._store, entries, request.results, keys):
                self.ledger.append(entries, found)
        pairs = list(zip(keys, request.results, strict=True))
        under_way = any(entries[key] for key, result in pairs if result.turn < request.turns)
        share = 0 if is_off() else self._settings.holdout
        member = groups.member_of(self._store, request, keys, share, under_way)
        if member and member.held_out:
            steps = [self._held_out(key, result, request) for key, result in pairs]
        else:
            steps = self._shortened(request, keys, entries)
        if member:
            texts = [step.text for step in steps]
            groups.record_request(self._store, member, request, texts, self._settings.tokenizer)
        return steps

    def _held_out(self, key: str, result: Result, request: Conversation) -> Step:
        draft = unchanged(result, "its conversation is in the control group")
        if self._to_caller and result is request.results[-1] and not self._sender.barred(result):
            draft = replace(draft, stored=not keep(self._store, [result]))
        return Step(key, result, Sent(draft.text, None, draft.fidelity), draft)

    def _shortened(self, request: Conversation, keys: list[str], entries: _Entries) -> list[Step]:
        started = time.perf_counter()
        if self._settings.ageing:
            idle = self.ledger.idle_seconds(request, keys, time.time())
            request = replace(request, cache_expired=request.cache_expired or idle > request.cache_seconds)
        before = {key: sent[-1] for key, sent in entries.items() if sent}
        steps = self._recorded_plan(request, keys, entries)
        shown = _refs_shown(steps)
        resent = [result for step in steps if not step.draft for result in shown[step.key]]
        revive(self._store, resent, may_write=not is_off())
        first_seen = [
            self._made(step, step.draft, steps, shown)
            for step in steps
            if step.draft and step.key not in before
        ]
        self._sender.announcer.compressed(first_seen, time.perf_counter() - started)
        self._credit([step for step in steps if step.draft and not step.restores], before)
        return steps

    def _recorded_plan(self, request: Conversation, keys: list[str], entries: _Entries) -> list[Step]:
        """Plan again until every new ref has its original stored, and no other process has sent another."""
        pairs = zip(keys, request.results, strict=True)
        decided = {key: draft for key, result in pairs if (draft := self._decided(result, entries[key]))}
        made: dict[str, Step] = {}
        while True:
            steps = plan(request, keys, entries, self._settings, decided)
            new = [step for step in steps if step.draft]
            if refused := self._keep(steps):
                decided |= refused
            elif agreed := batches.overruled(self._store, steps, request):
                request = agreed
            else:
                made |= {step.sent.fingerprint: step for step in new}
                erased = {step.key: step.restores for step in new if step.restores}
                if self.ledger.append(entries, {step.key: step.sent for step in new}, erased):
                    return [made.get(step.sent.fingerprint, step) for step in steps]

    def _decided(self, result: Result, entries: Sequence[Sent]) -> Draft | None:
        """The draft of a result that must get no new view."""
        if any(sent.ref for sent in entries) and not is_off():
            return None  # it was looked at when it was first sent
        if not result.call and Ledger(self._store).is_reply(result.text):
            return Draft("text", reason="it is a reply of retrieve")
        return self._sender.barred(result) or self._sender.already_a_view(result)

    def _keep(self, steps: Sequence[Step]) -> dict[str, Draft]:
        """Store what the new views need. By key, the drafts that leave whole those that cannot have it."""
        shown = _refs_shown(steps)
        new = [step for step in steps if step.draft and step.sent.ref]
        needs = [(step.key, result) for step in new for result in shown[step.key]]
        needs += [(step.key, step.result) for step in new if self._to_caller]
        causes = keep(self._store, [result for _, result in needs])
        return {
            key: left_whole(causes[result.ref], stored=False) for key, result in needs if result.ref in causes
        }

    def _made(self, step: Step, draft: Draft, steps: Sequence[Step], shown: _Shown) -> Made:
        stored = self._to_caller or step.result in shown[step.key]
        marks = set(step.sent.bases)
        bases = [s.result.ref for s in steps if marks & {s.sent.fingerprint, s.sent.call}] if marks else []
        return Made(step.result, draft, self._sender.view_of(step.result, draft, stored=stored), bases)

    def _credit(self, new: Sequence[Step], before: Mapping[str, Sent]) -> None:
        """Results that were counted once and now have another view: only the difference is new."""
        encoding, savings = self._settings.tokenizer, []
        for step in new:
            if (old := before.get(step.key)) and not old.erased:
                saved = count_tokens(old.text or step.result.text, encoding) - count_tokens(
                    step.text, encoding
                )
                savings.append((step.result.call, saved))
        _stats.record_put_away(self._store, savings, encoding)


def _refs_shown(steps: Sequence[Step]) -> _Shown:
    """By key, the results whose refs a step's text shows: its own, and for a fold those of its bases."""
    by_fingerprint = {step.sent.fingerprint: step for step in steps}
    return {
        step.key: [
            other.result
            for other in (step, *filter(None, map(by_fingerprint.get, step.sent.bases)))
            if other.sent.ref and other.sent.ref in (step.sent.text or "")
        ]
        for step in steps
    }
