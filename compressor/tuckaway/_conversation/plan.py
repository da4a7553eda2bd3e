"""What to send for each result of a request. It reads and writes no store."""

from collections.abc import Container, Mapping, Sequence
from functools import partial

from .._model.conversation import Conversation, Result
from .._model.settings import Settings
from .._result.pipeline import attempt
from .._result.spec import Draft
from .._text.tokens import fits
from .ageing_plan import aged
from .folds import folded
from .folds.following import leads_to_bases
from .folds.seen import Seen
from .sent import Entries, Sent, Step, fingerprint_of
from .stubs import stub_of


def plan(
    conversation: Conversation,
    keys: Sequence[str],
    entries: Entries,
    settings: Settings,
    decided: Mapping[str, Draft],
) -> list[Step]:
    """Resend each result as it was sent if that still holds, and otherwise make its view.

    `decided` has the results that must get no new view, such as those that could not be stored.
    """
    planner = Planner(conversation, {*keys, *conversation.prompts}, entries, settings, decided)
    for key, result in zip(keys, conversation.results, strict=True):
        planner.add(key, result)
    return planner.aged(conversation).steps


class Planner:
    """Takes a history's results in order. Each view depends only on what came before it."""

    def __init__(
        self,
        conversation: Conversation,
        keys: Container[str],
        entries: Entries,
        settings: Settings,
        decided: Mapping[str, Draft],
    ) -> None:
        self._conversation, self._keys, self._entries = conversation, keys, entries
        self.settings, self.decided = settings, decided
        self._turns: dict[str, int] = {}
        """The turn of each call and sent result so far, by fingerprint."""
        self._seen = {True: Seen(), False: Seen()}
        """The results that are visible, and apart from them those before a compaction."""
        if conversation.append_only and conversation.results[0].turn:
            self._seen[True].calls.are_all_known = False
        self.steps: list[Step] = []

    def add(self, key: str, result: Result) -> None:
        self._meet(result)
        self._take(self._next_step(key, result))

    def put(self, key: str, result: Result, draft: Draft, since: str = "") -> None:
        """Send this view of a result, whatever was sent before."""
        self._meet(result)
        self._take(self._step(key, result, draft, since))

    def resend(self, step: Step) -> None:
        """Take a step from another plan of this history. A fold that has lost its base is made again."""
        self._meet(step.result)
        holds = self._is_true(step.sent, step.result) or self._must_stay(step.sent, step.result)
        self._take(step if holds else self._next_step(step.key, step.result))

    def restarted(self, conversation: Conversation | None = None) -> "Planner":
        """A planner like this one that has taken no result yet."""
        conversation = conversation or self._conversation
        return Planner(conversation, self._keys, self._entries, self.settings, self.decided)

    def aged(self, request: Conversation) -> "Planner":
        return aged(self, request)

    def _meet(self, result: Result) -> None:
        self._turns[result.call.fingerprint] = result.turn
        self._seen[result.visible].calls.meet(result)

    def _take(self, step: Step) -> None:
        self.steps.append(step)
        self._turns[step.sent.fingerprint] = step.result.turn
        self._seen[step.result.visible].add(step)

    def _next_step(self, key: str, result: Result) -> Step:
        sent = self._first_that_holds(self._entries.get(key, ()), result)
        if not sent:
            return self._step(key, result, self._draft(key, result, self._conversation.retrieve))
        return self._restored(key, result, sent) if sent.erased else Step(key, result, sent)

    def _restored(self, key: str, result: Result, erased: Sent) -> Step:
        """An erased view, made again as it was first made, so that the same bytes are sent."""
        retrieve = self._conversation.retrieve or "retrieve"
        if erased.since and key not in self.decided:
            step = self._step(key, result, stub_of(result, retrieve), erased.since)
        else:
            step = self._step(key, result, self._draft(key, result, None if erased.lossless else retrieve))
        changed = step.sent.fingerprint != erased.fingerprint and self._conversation.binds_thinking
        changed_at = self._conversation.new_prompt if changed else erased.changed_at
        sent = step.sent._replace(lossless=erased.lossless, changed_at=changed_at)
        return step._replace(sent=sent, restores=erased)

    def _draft(self, key: str, result: Result, retrieve: str | None) -> Draft:
        """A new view, for a result that has no entry that holds."""
        if key in self.decided:
            return self.decided[key]
        read_whole = result.thinking_follows and not self._entries.get(key)
        if read_whole and result.held is None:
            return Draft("text", reason="signed thinking follows it, so the model has already read it whole")
        may_point = result.visible and not self._conversation.forgetful
        view = partial(folded, result=result, seen=self._seen[True] if may_point else Seen())
        draft = attempt(result, self.settings, retrieve, view)
        if result.held is not None:  # the caller's summary stands, unless a bare pointer can replace it
            only_points = draft.bases and "\n" not in (draft.text or "") and not read_whole
            return draft if only_points else Draft(draft.kind, "summary", result.held, reason=draft.reason)
        if draft.text and self._may_be_a_file(result, draft):
            return Draft(draft.kind, reason="the provider holds its call, which may have read a file to edit")
        return draft

    def _may_be_a_file(self, result: Result, draft: Draft) -> bool:
        """Where the call is absent: configuration is laid out on lines, and is not a list of records."""
        if result.call or self._conversation.append_only:
            return False
        text, settings = result.text.strip(), self.settings
        laid_out = draft.kind in ("json", "yaml", "xml", "html") and "\n" in text and not text.startswith("[")
        return laid_out and fits(text, settings.verbatim_ceiling, settings.tokenizer)

    def _first_that_holds(self, entries: Sequence[Sent], result: Result) -> Sent | None:
        """The entry to send again. One that puts the result away goes before any other."""
        conversation, fallback = self._conversation, None
        for sent in sorted(entries, key=lambda sent: not sent.since) if len(entries) > 1 else entries:
            if sent.since and sent.since not in self._keys:  # put away later, or in another branch
                continue
            if sent.call and result.call.fingerprint and sent.call != result.call.fingerprint:  # a reused id
                continue
            if not self._is_true(sent, result):
                fallback = fallback or (sent if self._must_stay(sent, result) else None)
                continue
            if sent.lossless == (conversation.retrieve is None):
                return sent
            # `retrieve` came or went. What the model has answered must stay as it read it.
            if result.turn < conversation.turns:
                if sent.since:
                    return sent
                fallback = fallback or sent
        return fallback

    def _is_true(self, sent: Sent, result: Result) -> bool:
        """Whether a view that was sent before means the same in this request. Only a fold may not."""
        if not sent.bases or self._conversation.append_only:
            return True
        if self._conversation.forgetful or not self._has_bases(sent):
            return False
        if sent.reach and sent.reach != result.turn - min(self._turns[base] for base in sent.bases):
            return False
        if result.call.fingerprint and not (sent.proven or sent.call):
            return True  # an earlier release named its base without knowing the calls, or in other words
        return leads_to_bases(sent, self._seen[result.visible].calls)

    def _must_stay(self, sent: Sent, result: Result) -> bool:
        """Whether a fold is past changing, though the provider may have taken its base out of sight."""
        conversation = self._conversation
        is_signed = result.thinking_follows and conversation.binds_thinking
        return self._has_bases(sent) and (not result.visible or (is_signed and conversation.forgetful))

    def _has_bases(self, sent: Sent) -> bool:
        return all(base in self._turns for base in sent.bases)

    def _step(self, key: str, result: Result, draft: Draft, since: str = "") -> Step:
        sent = Sent(
            text=draft.text,
            ref=result.ref if draft.stored else None,
            fidelity=draft.fidelity,
            complete=draft.fidelity != "summary" and not draft.partial,
            fingerprint=fingerprint_of(key + result.call.fingerprint, draft.text),
            bases=draft.bases,
            call=result.call.fingerprint,
            lossless=self._conversation.retrieve is None,
            since=since,
            proven=True,
        )
        return Step(key, result, sent, draft)
