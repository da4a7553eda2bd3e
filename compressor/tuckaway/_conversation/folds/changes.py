"""A result as its difference from one earlier result: nothing, some records or some lines.

The earlier result is never itself a fold, so a model follows one pointer and not a chain. If it was
summarised, the fold says so, and every changed line or record in the fold stands on its own.
"""

from dataclasses import dataclass

from ..._model.conversation import Result
from ..._result.spec import Draft, ViewSpec
from ..._result.unwrap import data_in
from ..._text.source import Source
from ..._text.tokens import fits
from .lines import changed_lines
from .records import changed_records
from .seen import Earlier, Seen

IN_PART = "which was shown only in part"

_RECENT_RESULTS = 30
_MOST_CANDIDATES = 3
_LONGEST_COMPARED = 8 << 20
_LARGEST_SHARE = 0.7
"""Of the tokens of the result's own view. A difference is harder to read, so it must save more."""
_CHARACTERS_PER_TOKEN = 6
"""Generous: it only stops work on a difference that is surely too long."""
_PROBES = 12
_PROBE_LENGTH = 60
_ALIKE = 0.4
"""The share of probes that the result of another call must hold to be worth comparing."""
_LARGEST_RATIO = 4


@dataclass(frozen=True)
class Changes:
    source: Source
    spec: ViewSpec
    result: Result
    seen: Seen
    alone: Draft

    def repeat(self) -> Draft | None:
        same = (base for base in reversed(self.seen.earlier) if base.step.result.text == self.result.text)
        bases = filter(self._may_lean_on, same)
        return next(filter(None, (self._draft(base, None, self.spec.budget) for base in bases)), None)

    def since_earlier(self) -> Draft | None:
        """What changed since the most similar result. Text that may be edited reads better in place."""
        source, alone = self.source, self.alone
        if alone.editable or alone.kind == "binary" or not source.exact:
            return None
        recent = filter(self._may_lean_on, reversed(self.seen.earlier[-_RECENT_RESULTS:]))
        likely = [(likeness, base) for base in recent if (likeness := self._likeness(base.step.result))]
        likely.sort(key=lambda entry: entry[0], reverse=True)
        return next(filter(None, (self._against(base) for _, base in likely[:_MOST_CANDIDATES])), None)

    def _against(self, base: Earlier) -> Draft | None:
        source, before = self.source, Source(base.step.result.text)
        limit = int((self.alone.tokens or self.spec.count(self.alone.text or source.raw)) * _LARGEST_SHARE)
        old, new, longest = data_in(before), data_in(source), _CHARACTERS_PER_TOKEN * limit
        if old and new and old.text_with([]) == new.text_with([]):
            what, changes = "changes", changed_records(old.value, new.value, longest)
        elif base.step.sent.fidelity != "lossless":  # the model saw the lines, or their numbers, as they came
            what, changes = "lines (- old, + new)", changed_lines(before.raw, source.raw, longest)
        else:
            return None
        return self._draft(base, (what, changes), limit) if changes else None

    def _may_lean_on(self, base: Earlier) -> bool:
        result, sent = base.step.result, base.step.sent
        if sent.fidelity == "fold" or sent.bases or sent.since or result.call.is_retrieve:
            return False
        if len(base.asked.steps) > 1:  # "the result of" its call would be more than this text
            return False
        # A summary was made for its own query, and may lack what a new one asks for.
        new_query = self.spec.query not in ("", result.query)
        return sent.complete or (self.alone.fidelity == "summary" and not (self.alone.editable or new_query))

    def _likeness(self, base: Result) -> tuple[bool, float] | None:
        """A quick guess from snippets that both texts hold. None if they are not worth comparing."""
        text, rerun = self.result.text, base.call.fingerprint == self.result.call.fingerprint
        shorter, longer = sorted((len(text), len(base.text)))
        if longer > _LONGEST_COMPARED or (longer > _LARGEST_RATIO * shorter and not rerun):
            return None
        probes = [text[at : at + _PROBE_LENGTH] for at in range(0, len(text), len(text) // _PROBES + 1)]
        shared = sum(probe in base.text for probe in probes) / len(probes)
        return (rerun, shared) if shared > (0 if rerun else _ALIKE) else None

    def _draft(self, base: Earlier, changed: tuple[str, str] | None, limit: int) -> Draft | None:
        """`changed` says what the changes are, and gives them."""
        spec, sent, name = self.spec, base.step.sent, self.seen.calls.name(base.asked)
        named = f"the result of {name}" + ("" if sent.complete else f" (ref {sent.ref}), {IN_PART}")
        way_back = f"ref={spec.ref}" if spec.lossless else f"In full: {spec.retrieve} with ref={spec.ref}"
        if changed:
            text = f"[tuckaway: the same as {named}, except for these {changed[0]}. {way_back}]\n{changed[1]}"
        else:
            text = f"[tuckaway: identical to {named}. {way_back}]"
        if not name or not fits(text, limit, spec.encoding):
            return None
        reason = "it repeats an earlier result, in whole or in part"
        return Draft(self.alone.kind, "fold", text, spec.count(text), reason, partial=not sent.complete)
