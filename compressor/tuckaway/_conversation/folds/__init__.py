"""The view of a result in a conversation: what the model can already see is not sent again.

`stretches` points at lines that stand written out in the request, from any tool. `changes` gives a rerun of a
command, or a poll, as its difference from an earlier result. The cheapest form that `following` proves wins.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..._calls.call import Call
from ..._calls.output import number_marks
from ..._calls.touched import same_file
from ..._model.conversation import Result
from ..._model.limits import SMALL_TOKENS
from ..._result.pipeline import draft_view
from ..._result.spec import Draft, ViewSpec
from ..._text.gutters import thinned
from ..._text.source import Source
from ..._text.tokens import fits
from .changes import Changes
from .following import proven
from .known_values import fold_values
from .seen import MOST_RESULTS, Seen, indexed, is_distinct
from .stretches import fold_stretches

_LONGEST_FOLDED = 1 << 18
_THINNING_SAVES = 150
"""Characters. Less would not pay for the notice."""
_REFUSAL = re.compile(r"error|fail|not found|could not|cannot|no match|did not", re.IGNORECASE)
"""How an editor says that it changed nothing. It errs on the side of sending the next read whole."""
_REFUSAL_WITHIN = 300


def folded(source: Source, spec: ViewSpec, result: Result, seen: Seen) -> Draft:
    if spec not in result.drafts:
        result.drafts[spec] = draft_view(source, spec)
    alone: Draft = result.drafts[spec]
    if fits(source.raw, SMALL_TOKENS, spec.encoding):
        return alone
    if reason := _must_come_whole(result, alone, seen):
        return alone if alone.fidelity == "summary" else replace(alone, reason=reason)
    changes = Changes(source, spec, result, seen, alone)
    if (repeat := changes.repeat()) and (repeat := proven(repeat, alone, source, seen.calls)):
        return repeat
    folds = [(fold, alone) for fold in [changes.since_earlier()] if fold]
    folds += _shortened_forms(alone, source, spec, result, seen)
    if not folds:
        return alone

    def tokens(draft: Draft) -> int:
        return draft.tokens or spec.count(draft.text or source.raw)

    cheaper = sorted(
        (pair for pair in folds if tokens(pair[0]) < tokens(alone)), key=lambda pair: tokens(pair[0])
    )
    return next(filter(None, (proven(fold, form, source, seen.calls) for fold, form in cheaper)), alone)


def _shortened_forms(
    alone: Draft, source: Source, spec: ViewSpec, result: Result, seen: Seen
) -> Iterator[tuple[Draft, Draft]]:
    """Views less the stretches that were seen and most of their line numbers, each with the view itself."""
    if len(source.raw) > _LONGEST_FOLDED or not source.exact or "[tuckaway" in source.raw:
        return
    if not alone.editable and (text := fold_values(source, spec, seen)):
        reason = "the model already has some of its records"
        yield _with_text(replace(alone, fidelity="fold"), text, reason, spec), alone
    forms = [alone]
    if (
        alone.fidelity == "summary"
    ):  # what is too long to show alone may be short once its known lines are gone
        forms.append(draft_view(source, replace(spec, lossless=True)))
    for form in forms:
        text, whole = form.text or source.raw, form.fidelity != "summary"
        way_back = f". In full: {spec.retrieve} ref={spec.ref}" if whole and not spec.lossless else ""
        pointing = fold_stretches(text, result, seen, spec, way_back)
        if pointing != text:
            fold = replace(form, fidelity="fold") if whole else form
            reason = "the model can already see some of its lines"
            yield _with_text(fold, _thin(pointing, result) if whole else pointing, reason, spec), form
        if whole and (thin := _thin(text, result)) != text:
            yield (
                _with_text(
                    replace(form, fidelity="lossless"), thin, "it needs few of its line numbers", spec
                ),
                form,
            )


def _with_text(draft: Draft, text: str, reason: str, spec: ViewSpec) -> Draft:
    return replace(draft, text=text, tokens=spec.count(text), reason=reason)


def _thin(text: str, result: Result) -> str:
    marks = number_marks(result.call)
    thin = thinned(text, marks) if marks else text
    return thin if len(thin) + _THINNING_SAVES <= len(text) else text


def _must_come_whole(result: Result, alone: Draft, seen: Seen) -> str:
    """Why a text gets no pointer: the model has shown that it needs it in front of it."""
    if not (alone.editable or result.call.reads):  # a poll is asked again to learn that nothing has changed
        return ""
    is_first_look = True
    for _, step in reversed(seen.earlier[-MOST_RESULTS:]):
        before = step.result
        if before.turn == result.turn:
            continue
        if _share_a_file(before.call.writes, result.call.reads):
            failed = before.failed or _REFUSAL.search(before.text, 0, _REFUSAL_WITHIN)
            return "it follows a failed edit of the file" if failed and is_first_look else ""
        is_repeat = result.call.fingerprint == before.call.fingerprint and result.text == before.text
        if is_repeat or _is_mostly_among(result, before, ""):
            was_hidden = step.sent.fidelity == "fold" and (
                is_repeat or _is_mostly_among(result, before, step.text)
            )
            return "it was asked for again after a fold" if was_hidden else ""
        is_first_look &= not _share_a_file(before.call.reads, result.call.reads)
    return ""


def _share_a_file(paths: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return any(same_file(path, other) for path in paths for other in others)


def _is_mostly_among(result: Result, before: Result, shown: str) -> bool:
    """Whether most lines of a read are those of an earlier read of the file, less the lines in `shown`."""
    if not _share_a_file(before.call.reads, result.call.reads):
        return False
    new, old = _distinct_lines(result.text, result.call), _distinct_lines(before.text, before.call)
    return 2 * len(new & old - _distinct_lines(shown, before.call)) > len(new)


def _distinct_lines(text: str, call: Call) -> set[str]:
    return set(filter(is_distinct, indexed(text, number_marks(call))[0].contents))
