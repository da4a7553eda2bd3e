"""The view of a result in a conversation: what the model can already see is not sent again.

`stretches` points at lines that stand written out in the request, from any tool, and `known_values` at
records in earlier JSON. `changes` gives a rerun of a command, or a poll, as its difference from an earlier
result. The cheapest form that `following` proves is sent.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..._calls.output import number_marks
from ..._model.conversation import Result
from ..._model.limits import SMALL_TOKENS
from ..._result.pipeline import draft_view
from ..._result.spec import Draft, ViewSpec
from ..._result.view import Fidelity
from ..._text.gutters import thinned
from ..._text.source import Source
from ..._text.tokens import fits
from .asked_again import why_whole
from .changes import Changes
from .following import proven
from .known_values import fold_values
from .seen import Seen
from .stretches import fold_stretches

_LONGEST_FOLDED = 1 << 18
_THINNING_SAVES = 150
"""Characters. Less would not pay for the notice."""
_KNOWN_LINES = "the model can already see some of its lines"


def folded(source: Source, spec: ViewSpec, result: Result, seen: Seen) -> Draft:
    if spec not in result.drafts:
        result.drafts[spec] = draft_view(source, spec)
    alone: Draft = result.drafts[spec]
    if fits(source.raw, SMALL_TOKENS, spec.encoding):
        return alone
    # A poll is asked again to learn that nothing has changed, and a file in order to be read.
    if (alone.editable or result.call.reads) and (reason := why_whole(result, seen)):
        return alone if alone.fidelity == "summary" else replace(alone, reason=reason)
    changes = Changes(source, spec, result, seen, alone)
    if repeat := proven(changes.repeat(), alone, source, seen.calls):
        return repeat
    folds = list(filter(None, [changes.since_earlier(), *_shortened(alone, source, spec, result, seen)]))
    for fold in sorted(folds, key=lambda fold: fold.tokens or 0):
        if fits(alone.text or source.raw, fold.tokens or 0, spec.encoding):
            break
        if true := proven(fold, alone, source, seen.calls):
            return true
    return alone


def _shortened(alone: Draft, source: Source, spec: ViewSpec, result: Result, seen: Seen) -> Iterator[Draft]:
    """Views less what the model has seen, and less most of their line numbers."""
    if len(source.raw) > _LONGEST_FOLDED or not source.exact or "[tuckaway" in source.raw:
        return

    def view(fidelity: Fidelity, text: str, reason: str) -> Draft:
        return replace(alone, fidelity=fidelity, text=text, tokens=spec.count(text), reason=reason)

    way_back = "" if spec.lossless else f". In full: {spec.retrieve} ref={spec.ref}"
    if not alone.editable and (text := fold_values(source, spec, seen, way_back)):
        yield view("fold", text, "the model already has some of its records")
    whole = alone.text or source.raw
    if alone.fidelity == "summary":
        if (text := fold_stretches(whole, result, seen, spec, "")) != whole:
            yield view("summary", text, _KNOWN_LINES)
        # What is too long to show alone may be short once its known lines are gone.
        whole = draft_view(source, replace(spec, lossless=True)).text or source.raw
    if (text := fold_stretches(whole, result, seen, spec, way_back)) != whole:
        yield view("fold", _thin(text, result), _KNOWN_LINES)
    if (text := _thin(whole, result)) != whole:
        yield view("lossless", text, "it needs few of its line numbers")


def _thin(text: str, result: Result) -> str:
    marks = number_marks(result.call)
    thin = thinned(text, marks) if marks else text
    return thin if len(thin) + _THINNING_SAVES <= len(text) else text
