"""The view of a result in a conversation: what the model can already see is not sent again.

`stretches` points at lines that stand written out in the request, from any tool, and `hits` at single lines
of a recent read. `changes` gives a rerun of a command, or a poll, as its difference from an earlier result.
The cheapest form wins.
"""

import re
from dataclasses import replace

from ..._calls.call import Call
from ..._calls.touched import read_by, same_file
from ..._model.conversation import Result
from ..._model.limits import SMALL_TOKENS
from ..._result.pipeline import draft_view
from ..._result.spec import Draft, ViewSpec
from ..._text.gutters import Lines, thinned
from ..._text.source import Source
from ..._text.tokens import fits
from .changes import Changes
from .known_hits import fold_hits
from .seen import RECENT_RESULTS, Seen, is_distinct, is_search
from .stretches import fold_stretches

_LONGEST_FOLDED = 1 << 18
_THINNING_SAVES = 150
"""Characters. Less would not pay for the notice."""
_REFUSAL = re.compile(r"error|fail|not found|could not|cannot|no match|did not", re.IGNORECASE)
"""How an editor says that it changed nothing. It errs on the side of sending the next read whole."""
_REFUSAL_WITHIN = 300
_MEASURES = re.compile(
    r"bench|perf|prof|timeit|duration|hyperfine|latenc|\btime\b|\b(?:gdb|lldb|ping)\b", re.IGNORECASE
)
_NUMBERING = re.compile(r"\bnl\b|\bcat\s+-\w*n|\bbat\b|\bNR\b")


def folded(source: Source, spec: ViewSpec, result: Result, seen: Seen) -> Draft:
    if spec not in result.drafts:
        result.drafts[spec] = draft_view(source, spec)
    alone: Draft = result.drafts[spec]
    if fits(source.raw, SMALL_TOKENS, spec.encoding):
        return alone
    if reason := _must_come_whole(result, seen):
        return alone if alone.fidelity == "summary" else replace(alone, reason=reason)
    # Timings are what a benchmark is run for, and in a file they are its text.
    loosely = not (alone.editable or spec.lossless or result.call.reads or _MEASURES.search(result.call.text))
    changes = Changes(source, spec, result, seen, alone, loosely)
    if repeat := changes.repeat():
        return repeat
    drafts = [alone, changes.since_earlier()]
    if len(source.raw) <= _LONGEST_FOLDED and source.exact and "[tuckaway" not in source.raw:
        # A result that is too long to show alone may be short once its known lines are gone.
        forms = (
            [alone, draft_view(source, replace(spec, lossless=True))]
            if alone.fidelity == "summary"
            else [alone]
        )
        drafts += [_shortened(form, source, spec, result, seen, loosely) for form in forms]
    if not any(drafts[1:]):
        return alone
    return min(filter(None, drafts), key=lambda draft: draft.tokens or spec.count(draft.text or source.raw))


def _shortened(
    form: Draft, source: Source, spec: ViewSpec, result: Result, seen: Seen, loosely: bool
) -> Draft | None:
    """A view less the stretches that were seen, and most of its line numbers."""
    draft, text, whole = None, form.text or source.raw, form.fidelity != "summary"
    bases: tuple[str, ...] = ()
    if fold := fold_stretches(text, result, spec, seen, loosely=loosely, with_ref=whole):
        text, bases = fold
    if whole and is_search(result.call) and (fold := fold_hits(text, result, seen)):
        text, bases = fold.text, (*bases, *fold.bases)
    if bases:
        reason = "the model can already see some of its lines"
        draft = replace(form, text=text, tokens=None, bases=bases, reason=reason)
        draft = replace(draft, fidelity="fold") if whole else draft
    if whole and result.call and _numbers_its_lines(result.call, form.editable):
        thin = thinned(text, is_search(result.call))
        if len(thin) + _THINNING_SAVES <= len(text):
            draft = draft or replace(form, fidelity="lossless", reason="it needs few of its line numbers")
            draft = replace(draft, text=thin, tokens=None)
    return draft


def _numbers_its_lines(call: Call, editable: bool) -> bool:
    """Whether numbers that count up are a tool's, and not a column of the data."""
    names_a_tool = call.reads and not any(map(read_by, call.pipelines))  # as in `Read a.py`
    if call.command and not names_a_tool:
        return bool(_NUMBERING.search(call.command)) or is_search(call)
    return is_search(call) or (editable and bool(call.reads or call.writes))


def _must_come_whole(result: Result, seen: Seen) -> str:
    """Why a read gets no pointer: the model has shown that it needs the text in front of it."""
    unread = list(result.call.reads)
    for earlier in reversed(seen.earlier[-RECENT_RESULTS:]):
        before = earlier.result
        if not unread or before.turn == result.turn:
            continue
        if _among(before.call.writes, unread) and (
            before.failed or _REFUSAL.search(before.text, 0, _REFUSAL_WITHIN)
        ):
            return "it follows a failed edit of the file"
        paths = before.call.reads
        just_folded = earlier.sent.fidelity == "fold" and before.turn + 1 == result.turn
        if just_folded and _among(paths, unread) and _mostly_within(result, before):
            return "it was read again straight after a fold"
        unread = [path for path in unread if not _among((*paths, *before.call.writes), [path])]
    return ""


def _among(paths: tuple[str, ...], wanted: list[str]) -> bool:
    return any(same_file(path, other) for path in paths for other in wanted)


def _mostly_within(result: Result, before: Result) -> bool:
    """Tells a second look at the same lines from the next page of the file."""
    new, old = (set(filter(is_distinct, Lines(each.text).contents)) for each in (result, before))
    return result.call.fingerprint == before.call.fingerprint or 2 * len(new & old) > len(new)
