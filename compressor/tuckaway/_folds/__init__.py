"""Folding a result against earlier ones: a repeat becomes a pointer, and a near-repeat what changed.

A fold leans only on what the model saw. If the earlier result was summarised, the fold says so, and every
changed line or record in it stands on its own. Text that may be edited folds only against a whole copy.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .._calls import is_retrieve
from .._formats import recognise
from .._result import Fidelity
from .._shapes.base import Shape
from .._shapes.records import Nested
from .._source import Source
from .._tokens import fits
from .._views.sheet import Brief, Draft, clip_middle
from .lines import added_at_end, changed_lines
from .records import changed_records

_MOST_CANDIDATES = 3
_RECENT = 30
_LONGEST = 8 << 20
_SEEN_IN_PART = "which was shown only in part"


@dataclass(frozen=True)
class Earlier:
    call: str
    text: str
    ref: str | None
    fidelity: Fidelity
    shown: str
    query: str = ""

    @property
    def seen_whole(self) -> bool:
        """Whether the model can tell all of it from what it was shown."""
        return self.fidelity != "summary" and not (
            self.fidelity == "fold" and _SEEN_IN_PART in self.shown.partition("\n")[0]
        )

    def __str__(self) -> str:
        call = (
            f"call `{clip_middle(' '.join(self.call[:2_000].split()), 120)}`"
            if self.call.strip()
            else "result"
        )
        marked = f" (ref {self.ref})" if self.ref and self.ref in self.shown[:600] else ""
        return f"the earlier {call}{marked}" + f", {_SEEN_IN_PART}" * (not self.seen_whole)


def fold_repeat(shape: Shape, brief: Brief, earlier: Sequence[Earlier], editable: bool) -> Draft | None:
    for base in earlier:
        if base.text == shape.source.raw and _may_lean_on(base, brief, editable):
            return _draft(shape, brief, f"identical to the result of {base}", "", brief.budget)
    return None


def fold_changes(
    shape: Shape,
    brief: Brief,
    earlier: Sequence[Earlier],
    editable: bool,
    fresh: Draft,
    summarise: Callable[[Shape, Brief], str],
) -> Draft | None:
    """What changed since the most similar earlier result, if that costs well under the fresh view."""
    usable = [base for base in reversed(earlier[-_RECENT:]) if _may_lean_on(base, brief, editable)]
    if not usable or not shape.source.exact or len(shape.source.text) > _LONGEST or shape.kind == "binary":
        return None
    bases = sorted(usable, key=lambda base: -_likeness(base, shape, brief))[:_MOST_CANDIDATES]
    fresh_tokens = fresh.tokens or brief.count(shape.source.raw[: 16 * brief.ceiling])
    ceiling = fresh_tokens if brief.lossless else brief.ceiling if editable else brief.budget
    limit, best = min(fresh_tokens * 7 // 10, ceiling), None
    for base in bases:
        if _likeness(base, shape, brief) > 0 and (
            draft := _fold_against(base, shape, brief, limit, editable, summarise)
        ):
            best, limit = draft, (draft.tokens or 0) * 3 // 4
    return best


def _fold_against(
    base: Earlier,
    shape: Shape,
    brief: Brief,
    limit: int,
    editable: bool,
    summarise: Callable[[Shape, Brief], str],
) -> Draft | None:
    before = Source(base.text)
    if isinstance(shape, Nested) and shape.faithful and not editable:
        other = recognise(before)
        if (
            isinstance(other, Nested)
            and other.faithful
            and (changes := changed_records(other.value, shape.value, 6 * limit))
        ):
            return _draft(
                shape, brief, f"the same as the result of {base}, except for these changes", changes, limit
            )
        return None
    start = added_at_end(before, shape.source)
    if changes := changed_lines(before, shape.source, 6 * limit):
        how = "these lines (- old, + new, with line numbers)"
        if draft := _draft(
            shape, brief, f"the same as the result of {base}, except for {how}", changes, limit
        ):
            return draft
    if start and shape.kind in ("log", "build") and not brief.lossless and not editable:
        # Blank lines stand in for the old ones, so that the new ones keep their numbers.
        added = type(shape)(shape.kind, Source("\n" * start + "\n".join(shape.source.lines[start:])))
        body = summarise(added, replace(brief, budget=max(limit - 40, 100))).partition("\n")[2]
        opening = f"lines 1-{start} repeat the result of {base}. The new lines {start + 1}-{len(shape.source.lines)}"
        return _draft(
            shape, brief, f"{opening}, {_SEEN_IN_PART.replace('was', 'are')}, follow", body, limit + 60
        )
    return None


def _may_lean_on(base: Earlier, brief: Brief, editable: bool) -> bool:
    if is_retrieve(base.call) or len(base.text) > _LONGEST * 32:
        return False
    # A summary was made for its own query, and may lack what a new one asks for.
    return base.seen_whole or not (editable or brief.lossless or brief.query not in ("", base.query))


def _likeness(base: Earlier, shape: Shape, brief: Brief) -> float:
    """A quick guess: the share of some snippets that the earlier text holds too, and more for the same call."""
    text = shape.source.raw
    if not len(base.text) / 4 < len(text) and base.call != brief.call:
        return 0
    snippets = [text[start : start + 24] for start in range(0, len(text), len(text) // 12 + 1)]
    shared = sum(snippet in base.text[:_LONGEST] for snippet in snippets) / len(snippets)
    return shared - 0.4 + 0.5 * (base.call == brief.call) + 0.5 * text.startswith(base.text[:2_000])


def _draft(shape: Shape, brief: Brief, statement: str, body: str, limit: int) -> Draft | None:
    way_back = "" if brief.lossless else "retrieve with "
    text = f"[tuckaway: {statement}. In full: {way_back}ref={brief.ref}]" + f"\n{body}" * bool(body)
    if not fits(text, min(limit, brief.ceiling if body else limit), brief.encoding):
        return None
    tokens = brief.count(text)
    return None if fits(shape.source.raw, tokens, brief.encoding) else Draft(shape.kind, "fold", text, tokens)
