"""From a result to the draft of its view. No input or output happens here or below.

The frames come off, the payload is shown whole in its cheapest form or else summarised, and the frames go
back on. `docs/choosing.md` gives the rules.
"""

import logging
import re
from collections.abc import Callable
from dataclasses import replace

from .._calls.output import Output, output_of
from .._model.conversation import Result
from .._model.errors import TuckawayError
from .._model.limits import MIN_BUDGET, SMALL_TOKENS
from .._model.settings import Settings
from .._runtime import deadline
from .._text.clip import longest_start
from .._text.source import Source
from .._text.tokens import fits
from .._text.values import embedded
from .choose import of_document, of_output, summary, whole_form
from .editable import document_in
from .expand import END_OF_TABLES, EXACT, TIDIED, expands_to
from .formats import recognise
from .lossless.notation import OPENING
from .parts import parts_of
from .records.shapes import Nested
from .shape import Shape
from .spec import Draft, ViewSpec, spec_for
from .tidy import untidy
from .unwrap import Framed, carried_by, frame_in, unused_marker, unwrap

logger = logging.getLogger("tuckaway")

_FRAME_SHARE = 4
"""The JSON around a summarised string may take one part in this many of the budget."""
_TAG_LINE = re.compile(r"^</?[\w-]+>\r?$", re.MULTILINE)


def draft_view(source: Source, spec: ViewSpec) -> Draft:
    """The view of a result that stands alone."""
    framed = unwrap(source)
    draft = _in_frame(framed, spec) if framed else _of_payload(source, source.raw, spec)
    if draft.text is None:
        return draft
    tokens = spec.count(draft.text) if framed or draft.tokens is None else draft.tokens
    if draft.kind != "binary" and fits(source.raw, tokens, spec.encoding):
        return Draft(draft.kind, reason="no other form is smaller", editable=draft.editable)
    return replace(draft, tokens=tokens)


def attempt(
    result: Result,
    settings: Settings,
    retrieve: str | None,
    draft: Callable[[Source, ViewSpec], Draft] = draft_view,
) -> Draft:
    """The one place that catches a fault. The result then passes whole, and the draft says why."""
    try:
        spec = spec_for(settings, result.ref, result.call, result.query, result.budget, retrieve)
        if spec is None:
            reason = "it is a reply of retrieve" if result.call.is_retrieve else "a rule keeps it verbatim"
            return Draft("text", reason=reason)
        with deadline.within(settings.timeout):
            return draft(Source.of(result.given_bytes or result.text), spec)
    except TuckawayError as error:
        return left_whole(str(error))
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust extension is not an Exception
        return left_whole(repr(error), trace=True)


def left_whole(cause: str, *, stored: bool = True, trace: bool = False) -> Draft:
    fault = f"The result was left whole: {cause}"
    logger.warning("%s", fault, exc_info=trace)
    return Draft("text", reason=cause, fault=fault, stored=stored)


def _in_frame(framed: Framed, spec: ViewSpec) -> Draft:
    before, after = framed.before, framed.after
    if spec.lossless or fits(before + framed.body + after, SMALL_TOKENS // 2, spec.encoding):
        room = spec.budget
    else:
        room = spec.budget - spec.count(before) - spec.count(END_OF_TABLES + after)
    if 2 * room < spec.budget and not document_in(framed.payload, spec):
        if not fits(before + framed.body + after, spec.budget, spec.encoding):
            return _in_tags_alone(framed, spec)
        return Draft(recognise(framed.payload).kind, reason="it fits the budget")
    draft = _of_payload(framed.payload, framed.body, replace(spec, budget=max(room, spec.budget // 2)))
    if draft.text is None:
        return draft
    text = before + draft.text + after
    if draft.text.startswith(OPENING) and frame_in(text)[1] > len(text) - len(after):
        text = before + draft.text + END_OF_TABLES + after
    return replace(draft, text=text)


def _in_tags_alone(framed: Framed, spec: ViewSpec) -> Draft:
    """A summary whose frame would crowd it out. The outer tags stay: they may mark the text as untrusted."""
    opening, closing = _TAG_LINE.findall(framed.before), _TAG_LINE.findall(framed.after)
    before, after = (f"{opening[0]}\n", f"\n{closing[-1]}") if opening and closing else ("", "")
    inner = replace(spec, budget=spec.budget - spec.count(before) - spec.count(after))
    draft = summary(recognise(framed.payload), inner, f"it is over the budget of {spec.budget:,} tokens")
    return replace(draft, text=f"{before}{draft.text}{after}")


def _of_payload(source: Source, body: str, spec: ViewSpec) -> Draft:
    """`body` is the text of `source` without the blank lines that stand for its frame."""
    deadline.check()
    escaped = "\\n" in body and body.lstrip()[:1] in ("{", "[")
    small = fits(body, min(SMALL_TOKENS, spec.budget), spec.encoding)
    if (escaped or not small) and (unescaped := _of_carried_string(source, spec)):
        return unescaped
    if small:  # half of all results, and not worth recognising
        kind = recognise(source).kind if body.lstrip()[:1] in ("{", "[") else "text"
        editable = output_of(spec.call) is not Output.PROGRAM
        return Draft(kind, reason=f"it is under {SMALL_TOKENS} tokens", editable=editable)
    found = document_in(source, spec)
    if found and (spec.lossless or not spec.eager):
        return _of_parts(source, body, spec) or of_document(found[0], body, spec, found[1])
    return of_output(recognise(source), body, spec)


def _of_parts(source: Source, body: str, spec: ViewSpec) -> Draft | None:
    """Several commands' output, in which files stay verbatim and the rest shares the budget."""
    lines = body.split("\n") if len(spec.call.steps) > 1 else []
    parts = parts_of(lines, spec.call)
    share = spec.budget // max(sum(not part.editable for part in parts), 1)
    if not parts or share < MIN_BUDGET:
        return None
    padding = source.raw[: len(source.raw) - len(body)]
    shown, meant, fidelities = [], [], set()
    for start, stop, editable in parts:
        text = "\n".join(lines[start:stop])
        draft = Draft("code")
        if not editable and not fits(text, SMALL_TOKENS, spec.encoding):
            shape = recognise(Framed(padding + "\n" * start, text, "", source.exact).payload)
            if not isinstance(shape, Nested):  # which would be nothing without its tables
                draft = of_output(_by_line(shape), text, replace(spec, budget=share))
        shown.append(text if draft.text is None else draft.text)
        meant.append(untidy(shown[-1]) if draft.fidelity == "lossless" else text)
        fidelities.add(draft.fidelity)
    view = "\n".join(shown)
    if not (spec.lossless or fits(view, spec.ceiling, spec.encoding)):
        return None
    reason = "the files that it prints are verbatim, and the output of its other commands is shortened"
    if "summary" in fidelities:
        return Draft("code", "summary", view, reason=reason, editable=True)
    if "lossless" in fidelities and expands_to(view, "\n".join(meant)):
        return Draft("code", "lossless", view, reason=reason, editable=True)
    return None


def _by_line(shape: Shape) -> Shape:
    """A part as mere lines. `retrieve` knows nothing of parts, so it would not find a part's tables."""
    from .lines.transcript import Transcript

    return shape if shape.kind in ("build", "search") else Transcript("text", shape.source)


def _of_carried_string(source: Source, spec: ViewSpec) -> Draft | None:
    """The view of the one long string in some JSON, unescaped, as a here-document below the rest."""
    if spec.within or source.raw.lstrip()[:1] not in ("{", "[") or not (carried := carried_by(source)):
        return None
    if any(path.endswith(".json") for path in spec.call.reads) and not embedded(carried.content.raw):
        return None  # the JSON is itself the file
    string = carried.content.raw
    if embedded(string) and not document_in(carried.content, spec):
        return None  # tables reach into JSON in a string, and keep its spelling
    opening = carried.opening(TIDIED)
    start = longest_start(opening, spec.budget // _FRAME_SHARE, spec.encoding)
    room = spec.budget - spec.count(f"{start}…\n\n{TIDIED}00") - 2
    inner = draft_view(carried.content, replace(spec, within=carried.path, budget=room))
    if inner.fidelity == "summary":
        text = f"{start}{'…' if start != opening else ''}\n{inner.text}\n{TIDIED}"
        return replace(inner, kind="json", text=text, tokens=None)
    if inner.text is not None and inner.kind == "json":
        return None  # JSON Lines, whose spelling only the tables of the whole can keep
    shown = string if inner.text is None else inner.text
    marker = unused_marker(EXACT if inner.text is None else TIDIED, shown, carried.opening("_"))
    text = f"{carried.opening(marker)}\n{shown}\n{marker}"
    tokens = spec.count(text)
    if not inner.editable:
        other = whole_form(recognise(source), source.raw, spec).tokens
        if (other and other < tokens) or (tokens > spec.budget and not spec.lossless):
            return None
    return Draft("json", "lossless", text, tokens, "its text is shown unescaped", editable=inner.editable)
