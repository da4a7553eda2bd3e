"""Folding a result against earlier ones: a repeat becomes a pointer, and a near-repeat what changed.

A fold leans only on what the model saw. If the earlier result was summarised, the fold says so, and every
changed line or record in it stands on its own. Text that may be edited folds only against a whole copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..._model.call import Call
from ..._model.limits import MIN_BUDGET, SMALL_TOKENS
from ..._result.brief import Brief, Draft
from ..._result.editable import is_editable
from ..._result.formats import recognise
from ..._result.pipeline import draft_view
from ..._result.shapes.base import Shape
from ..._result.shapes.records import Nested, Records
from ..._result.summaries import summary_of
from ..._result.summaries.sheet import clip_middle
from ..._text.source import Source
from ..._text.tokens import fits
from ..ledger import Sent
from .lines import added_at_end, changed_lines
from .records import changed_records

_MOST_CANDIDATES = 3
_RECENT = 30
_LONGEST_COMPARED = 8 << 20
_NOTICE_TOKENS = 60
_IN_PART = "shown only in part"


@dataclass(frozen=True)
class Earlier:
    call: Call
    text: str
    sent: Sent
    shown: str
    query: str = ""


def folded(source: Source, brief: Brief, earlier: Sequence[Earlier]) -> Draft:
    shape = recognise(source)
    if fits(source.raw, SMALL_TOKENS, brief.encoding):
        return Draft(shape.kind)
    folder = Folder(shape, brief, earlier, is_editable(shape, brief))
    if repeat := folder.repeat():
        return repeat
    fresh = draft_view(source, brief)
    return folder.changes(fresh) or fresh


@dataclass(frozen=True)
class Folder:
    shape: Shape
    brief: Brief
    earlier: Sequence[Earlier]
    editable: bool

    def repeat(self) -> Draft | None:
        """A pointer to the first result that was the same."""
        for base in self.earlier:
            if base.text == self.shape.source.raw and self._may_lean_on(base):
                return self._draft(base, f"identical to {self._name(base)}", "", self.brief.budget)
        return None

    def changes(self, fresh: Draft) -> Draft | None:
        """What changed since the most similar earlier result, if that costs well under the fresh view."""
        brief, source = self.brief, self.shape.source
        if not source.exact or len(source.text) > _LONGEST_COMPARED or self.shape.kind == "binary":
            return None
        recent = (base for base in reversed(self.earlier[-_RECENT:]) if self._may_lean_on(base))
        likely = [(likeness, base) for base in recent if (likeness := self._likeness(base)) > 0]
        if not likely:
            return None
        limit = (fresh.tokens or brief.count(source.raw[: 16 * brief.ceiling])) * 7 // 10
        bases = sorted(likely, key=lambda entry: -entry[0])[:_MOST_CANDIDATES]
        return next(filter(None, (self._against(base, limit) for _, base in bases)), None)

    def _against(self, base: Earlier, limit: int) -> Draft | None:
        shape, before = self.shape, Source(base.text)
        same = f"the same as {self._name(base)}, except for"
        if isinstance(shape, Nested) and shape.faithful and not self.editable:
            other = recognise(before)
            if not (isinstance(other, Nested) and other.faithful):
                return None
            changes = changed_records(other.value, shape.value, 6 * limit)
            return self._draft(base, f"{same} these changes", changes, limit) if changes else None
        changes = changed_lines(before, shape.source, 6 * limit)
        draft = self._draft(base, f"{same} these lines (- old, + new)", changes, limit) if changes else None
        return draft or self._growth(base, added_at_end(before, shape.source), limit)

    def _growth(self, base: Earlier, start: int, limit: int) -> Draft | None:
        """A summary of the lines that a log has gained, when they are too many to show."""
        shape, lines = self.shape, self.shape.source.lines
        if not start or shape.kind not in ("log", "build") or self.brief.lossless or self.editable:
            return None
        # Blank lines stand in for the old ones, so that the new ones keep their numbers.
        new = Source("\n" * start + "\n".join(lines[start:]))
        added = recognise(new) if isinstance(shape, Records) else type(shape)(shape.kind, new)
        budget = max(self.brief.budget - _NOTICE_TOKENS, MIN_BUDGET)
        body = (summary_of(added, replace(self.brief, budget=budget)).text or "").partition("\n")[2]
        statement = f"lines 1-{start} repeat {self._name(base)}. Lines {start + 1}-{len(lines)} are new"
        ceiling = min(limit * 10 // 7 + _NOTICE_TOKENS, self.brief.budget)
        return self._draft(base, f"{statement}, and are {_IN_PART}", body, ceiling)

    def _may_lean_on(self, base: Earlier) -> bool:
        # A summary was made for its own query, and may lack what a new one asks for.
        needs_whole = self.editable or self.brief.lossless or self.brief.query not in ("", base.query)
        return (base.sent.complete or not needs_whole) and not base.call.is_retrieve

    def _likeness(self, base: Earlier) -> float:
        """A quick guess from the snippets that both texts hold. Above zero if a fold is worth trying."""
        text, same_call = self.shape.source.raw, base.call.text == self.brief.call.text
        if len(base.text) > (_LONGEST_COMPARED if same_call else 4 * len(text)):
            return 0
        snippets = [text[start : start + 24] for start in range(0, len(text), len(text) // 12 + 1)]
        shared = sum(snippet in base.text for snippet in snippets) / len(snippets)
        return shared - 0.4 + 0.5 * same_call + 0.5 * text.startswith(base.text[:2_000])

    def _name(self, base: Earlier) -> str:
        """An earlier result, by its call as the model saw it. The same call may have been made often."""
        call = clip_middle(" ".join(base.call.text[:2_000].split()), 120)
        alike = [other for other in self.earlier if other.call.text == base.call.text or not call]
        back = next(back for back, other in enumerate(reversed(alike), 1) if other is base)
        which = "earlier" if len(alike) == 1 else "latest" if back == 1 else f"{_ordinal(back)} latest"
        ref = f" (ref {base.sent.ref})" if base.sent.fidelity != "verbatim" and base.shown[0] == "[" else ""
        named = f"the result of the {which} call `{call}`" if call else f"the {which} result"
        return named + ref + ("" if base.sent.complete else f", which was {_IN_PART}")

    def _draft(self, base: Earlier, statement: str, body: str, limit: int) -> Draft | None:
        brief = self.brief
        way_back = "ref" if brief.lossless else "In full: retrieve with ref"
        text = f"[tuckaway: {statement}. {way_back}={brief.ref}]" + (f"\n{body}" if body else "")
        if not fits(text, limit, brief.encoding):
            return None
        tokens = brief.count(text)
        saves = not fits(self.shape.source.raw, tokens, brief.encoding)
        return (
            Draft(
                self.shape.kind, "fold", text, tokens, bases=(base.sent.stamp,), partial=_IN_PART in statement
            )
            if saves
            else None
        )


def _ordinal(number: int) -> str:
    endings = {} if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
