"""A result as its difference from one earlier result: nothing, some records, some lines, or a longer log.

The earlier result is never itself a fold, so a model follows one pointer and not a chain. If it was
summarised, the fold says so, and every changed line or record in the fold stands on its own.
"""

from dataclasses import dataclass, replace

from ..._model.conversation import Result
from ..._model.limits import MIN_BUDGET
from ..._result.formats import recognise
from ..._result.spec import Draft, ViewSpec
from ..._result.summarise import summary_of
from ..._result.unwrap import data_in
from ..._text.source import Source
from ..._text.tokens import fits
from .lines import added_at_end, changed_lines
from .records import changed_records
from .seen import RECENT_RESULTS, Earlier, Seen

IN_PART = "which was shown only in part"

_MOST_CANDIDATES = 3
_LONGEST_COMPARED = 8 << 20
_LARGEST_SHARE = 0.7
"""Of the tokens of the result's own view. A difference is harder to read, so it must save more."""
_CHARACTERS_PER_TOKEN = 6
"""Generous: it only stops work on a difference that is surely too long."""
_NOTICE_TOKENS = 60
_PROBES = 12
_PROBE_LENGTH = 60
_ALIKE = 0.4
"""The share of probes that the result of another call to the program must hold to be worth comparing."""
_LARGEST_RATIO = 4
_SAME_START = 2_000


@dataclass(frozen=True)
class Changes:
    source: Source
    spec: ViewSpec
    result: Result
    seen: Seen
    alone: Draft

    def repeat(self) -> Draft | None:
        same = (base for base in reversed(self.seen.earlier) if base.step.result.text == self.result.text)
        drafts = (
            self._draft(base, "identical to {}", "", self.spec.budget)
            for base in filter(self._may_lean_on, same)
        )
        return next(filter(None, drafts), None)

    def since_earlier(self) -> Draft | None:
        """What changed since the most similar result. Text that may be edited reads better in place."""
        source, alone = self.source, self.alone
        if (
            alone.editable
            or alone.kind == "binary"
            or not source.exact
            or len(source.text) > _LONGEST_COMPARED
        ):
            return None
        recent = filter(self._may_lean_on, reversed(self.seen.earlier[-RECENT_RESULTS:]))
        likely = [(likeness, base) for base in recent if (likeness := self._likeness(base))]
        if not likely:
            return None
        tokens = alone.tokens or self.spec.count(alone.text or source.raw)
        likely.sort(key=lambda entry: entry[0], reverse=True)
        return next(
            filter(None, (self._against(base, tokens) for _, base in likely[:_MOST_CANDIDATES])), None
        )

    def _against(self, base: Earlier, tokens_alone: int) -> Draft | None:
        before, limit = Source(base.step.result.text), int(tokens_alone * _LARGEST_SHARE)
        old, new, longest = data_in(before), data_in(self.source), _CHARACTERS_PER_TOKEN * limit
        if old and new and old.text_with([]) == new.text_with([]):
            changes = changed_records(old.value, new.value, longest)
            statement = "the same as {}, except for these changes"
            return self._draft(base, statement, changes, limit) if changes else None
        # Line numbers mean something only where the model saw the lines, or their numbers, as they came.
        if base.step.sent.fidelity != "lossless" and (
            changes := changed_lines(before.raw, self.source.raw, longest)
        ):
            statement = "the same as {}, except for these lines (- old, + new)"
            if draft := self._draft(base, statement, changes, limit):
                return draft
        return self._growth(base, added_at_end(before.lines, self.source.lines), tokens_alone)

    def _growth(self, base: Earlier, start: int, tokens_alone: int) -> Draft | None:
        """A summary of the lines that a log has gained, when they are too many to show."""
        lines, spec = self.source.lines, self.spec
        if not start or self.alone.fidelity != "summary" or self.alone.kind not in ("log", "build"):
            return None
        # Blank lines stand in for the old ones, so that the new ones keep their numbers.
        added = recognise(Source("\n" * start + "\n".join(lines[start:])))
        summary = summary_of(added, replace(spec, budget=max(spec.budget - _NOTICE_TOKENS, MIN_BUDGET)))
        statement = (
            f"lines 1-{start} repeat {{}}. Lines {start + 1}-{len(lines)} are new, and are shown only in part"
        )
        body = (summary.text or "").partition("\n")[2]
        draft = self._draft(base, statement, body, min(tokens_alone + _NOTICE_TOKENS, spec.budget))
        return draft and replace(draft, partial=True)

    def _may_lean_on(self, base: Earlier) -> bool:
        result, sent = base.step.result, base.step.sent
        if sent.fidelity == "fold" or sent.bases or sent.since or result.call.is_retrieve:
            return False
        if len(base.asked.steps) > 1:  # "the result of" its call would be more than this text
            return False
        # A summary was made for its own query, and may lack what a new one asks for.
        new_query = self.spec.query not in ("", result.query)
        return sent.complete or (self.alone.fidelity == "summary" and not (self.alone.editable or new_query))

    def _likeness(self, base: Earlier) -> tuple[bool, float] | None:
        """A quick guess from snippets that both texts hold. None if they are not worth comparing."""
        text, other = self.result.text, base.step.result.text
        rerun = (
            base.step.result.call.text == self.result.call.text or text[:_SAME_START] == other[:_SAME_START]
        )
        is_kin = self.alone.kind == "json" or base.step.result.call.program == self.result.call.program
        if not (rerun or is_kin):
            return None
        if len(other) > (_LONGEST_COMPARED if rerun else _LARGEST_RATIO * len(text)):
            return None
        probes = [
            text[start : start + _PROBE_LENGTH] for start in range(0, len(text), len(text) // _PROBES + 1)
        ]
        shared = sum(probe in other for probe in probes) / len(probes)
        # A rerun may change a little in every probe.
        worth_trying = shared > _ALIKE or (rerun and (shared > 0 or self.alone.kind != "json"))
        return (rerun, shared) if worth_trying else None

    def _draft(self, base: Earlier, statement: str, body: str, limit: int) -> Draft | None:
        """`statement` has `{}` where the base is named."""
        spec, sent, name = self.spec, base.step.sent, self.seen.calls.name(base.asked)
        if not name:
            return None
        named = f"the result of {name}" + ("" if sent.complete else f" (ref {sent.ref}), {IN_PART}")
        way_back = "ref" if spec.lossless else f"In full: {spec.retrieve} with ref"
        text = f"[tuckaway: {statement.format(named)}. {way_back}={spec.ref}]" + (f"\n{body}" if body else "")
        if not fits(text, limit, spec.encoding):
            return None
        tokens = spec.count(text)
        if fits(self.source.raw, tokens, spec.encoding):
            return None
        reason = "it repeats an earlier result, in whole or in part"
        return Draft(self.alone.kind, "fold", text, tokens, reason, partial=not sent.complete)
