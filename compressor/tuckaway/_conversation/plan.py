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
from .folds.seen import Seen
from .sent import Entries, Sent, Step, fingerprint_of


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
    planner = Planner(conversation, set(keys), entries, settings, decided)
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
        self._standing: dict[str, Result] = {}
        """What a fold can point to so far, by fingerprint: calls, and results as they are sent."""
        self._seen = Seen()
        self.steps: list[Step] = []

    def add(self, key: str, result: Result) -> None:
        self._standing[result.call.fingerprint] = result
        sent = self._first_that_holds(self._entries.get(key, ()), result)
        self._take(Step(key, result, sent) if sent else self._step(key, result, self._draft(key, result)))

    def put(self, key: str, result: Result, draft: Draft, since: str = "") -> None:
        """Send this view of a result, whatever was sent before."""
        self._standing[result.call.fingerprint] = result
        self._take(self._step(key, result, draft, since))

    def resend(self, step: Step) -> None:
        """Take a step from another plan of this history. A fold that has lost its base is made again."""
        self._standing[step.result.call.fingerprint] = step.result
        if all(fingerprint in self._standing for fingerprint in step.sent.bases):
            self._take(step)
        else:
            self.add(step.key, step.result)

    def restarted(self, conversation: Conversation | None = None) -> "Planner":
        """A planner like this one that has taken no result yet."""
        conversation = conversation or self._conversation
        return Planner(conversation, self._keys, self._entries, self.settings, self.decided)

    def aged(self, request: Conversation) -> "Planner":
        return aged(self, request)

    def _take(self, step: Step) -> None:
        self.steps.append(step)
        self._standing[step.sent.fingerprint] = step.result
        if step.result.visible and not self._conversation.forgetful:
            self._seen.add(step.result, step.sent)

    def _draft(self, key: str, result: Result) -> Draft:
        """A new view, for a result that has no entry that holds."""
        if key in self.decided:
            return self.decided[key]
        read_whole = result.thinking_follows and not self._entries.get(key)
        if read_whole and result.held is None:
            return Draft("text", reason="signed thinking follows it, so the model has already read it whole")
        view = partial(folded, result=result, seen=self._seen)
        draft = attempt(result, self.settings, self._conversation.retrieve, view)
        if result.held is not None:  # the caller's summary stands, unless a bare pointer can replace it
            only_points = draft.bases and "\n" not in (draft.text or "") and not read_whole
            return draft if only_points else Draft(draft.kind, "summary", result.held, reason=draft.reason)
        if (
            draft.text
            and not (result.call or self._conversation.append_only)
            and self._may_be_a_file(result, draft)
        ):
            return Draft(draft.kind, reason="the provider holds its call, which may have read a file to edit")
        return draft

    def _may_be_a_file(self, result: Result, draft: Draft) -> bool:
        """Configuration is laid out on lines, and is not a list of records."""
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
            if sent.bases and not self._bases_stand(sent, result):
                continue
            if sent.lossless == (conversation.retrieve is None):
                return sent
            # `retrieve` came or went. What the model has answered must stay as it read it.
            if result.turn < conversation.turns:
                if sent.since:
                    return sent
                fallback = fallback or sent
        return fallback

    def _bases_stand(self, sent: Sent, result: Result) -> bool:
        """Whether a fold that was sent before still means the same in this request."""
        conversation, standing = self._conversation, self._standing
        if conversation.append_only or (result.thinking_follows and conversation.binds_thinking):
            return True  # it cannot be changed, or the request would be refused
        if not all(fingerprint in standing for fingerprint in sent.bases):
            return False
        if sent.reach and sent.reach != self._reach(sent.bases, result):
            return False
        if not result.visible:
            return True
        return not conversation.forgetful and all(standing[fingerprint].visible for fingerprint in sent.bases)

    def _reach(self, bases: Sequence[str], result: Result) -> int:
        turns = (self._standing[fingerprint].turn for fingerprint in bases if fingerprint in self._standing)
        return result.turn - min(turns, default=result.turn)

    def _step(self, key: str, result: Result, draft: Draft, since: str = "") -> Step:
        sent = Sent(
            text=draft.text,
            ref=result.ref if draft.stored else None,
            fidelity=draft.fidelity,
            complete=draft.fidelity != "summary" and not draft.partial,
            fingerprint=fingerprint_of(key, draft.text),
            bases=draft.bases,
            call=result.call.fingerprint,
            lossless=self._conversation.retrieve is None,
            since=since,
            reach=self._reach(draft.bases, result),
        )
        return Step(key, result, sent, draft)
