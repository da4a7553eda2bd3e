"""What to send for each result of a request. It reads no store and changes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .._model.conversation import Conversation, Result
from .._model.settings import Settings
from .._result.brief import Draft
from .._result.pipeline import attempt
from .folds import Earlier, folded
from .ledger import Entries, Sent, stamp_of


class Step(NamedTuple):
    key: str
    result: Result
    sent: Sent
    draft: Draft | None = None
    """Present if `sent` is new, and has yet to be recorded."""

    @property
    def text(self) -> str:
        return self.result.text if self.sent.text is None else self.sent.text


def plan(
    conversation: Conversation,
    keys: Sequence[str],
    entries: Entries,
    settings: Settings,
    settled: Mapping[str, Draft],
) -> list[Step]:
    """Resend each result as it was sent if that still holds, and otherwise make its view.

    `settled` has the results that must get no new view, such as those that could not be stored.
    """
    steps: list[Step] = []
    standing: dict[str, Result] = {}
    earlier: list[Earlier] = []
    for key, result in zip(keys, conversation.results, strict=True):
        if sent := _first_that_holds(entries[key], result, conversation, standing):
            step = Step(key, result, sent)
        elif key in settled:
            step = _new_step(key, result, settled[key], conversation)
        elif result.pinned and not entries[key]:
            reason = "signed thinking follows it, so the model has already read it whole"
            step = _new_step(key, result, Draft("text", reason=reason), conversation)
        else:
            draft = attempt(result, settings, conversation.retrieve, lambda s, b: folded(s, b, earlier))
            step = _new_step(key, result, draft, conversation)
        steps.append(step)
        standing[step.sent.stamp] = standing[result.call.stamp] = result
        if result.visible and not conversation.forgetful:
            earlier.append(Earlier(result.call, result.text, step.sent, step.text, result.query))
    return steps


def _first_that_holds(
    entries: Iterable[Sent], result: Result, conversation: Conversation, standing: Mapping[str, Result]
) -> Sent | None:
    fallback = None
    for sent in entries:
        if sent.call and result.call.stamp and sent.call != result.call.stamp:
            continue
        if sent.bases and not _bases_stand(sent, result, conversation, standing):
            continue
        if sent.lossless == (conversation.retrieve is None):
            return sent
        # `retrieve` came or went. What the model has answered must stay as it read it.
        if result.turn < conversation.turns:
            fallback = fallback or sent
    return fallback


def _bases_stand(
    sent: Sent, result: Result, conversation: Conversation, standing: Mapping[str, Result]
) -> bool:
    if conversation.append_only:
        return True
    if not all(stamp in standing for stamp in sent.bases):
        return False
    if not result.visible or (result.pinned and conversation.sealed):
        return True  # changing it would help nobody, or have the request refused
    return not conversation.forgetful and all(standing[stamp].visible for stamp in sent.bases)


def _new_step(key: str, result: Result, draft: Draft, conversation: Conversation) -> Step:
    sent = Sent(
        text=draft.text,
        ref=result.ref if draft.stored else None,
        fidelity=draft.fidelity,
        complete=draft.fidelity != "summary" and not draft.partial,
        stamp=stamp_of(key, draft.text),
        bases=draft.bases,
        call=result.call.stamp,
        lossless=conversation.retrieve is None,
    )
    return Step(key, result, sent, draft)
