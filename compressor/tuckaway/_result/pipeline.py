"""From a result to the draft of its view. No input or output happens here or below.

The frames come off, the payload is shown whole in its cheapest form or else summarised, and the frames go
back on. `docs/choosing.md` gives the rules.
"""

import logging
import re
from collections.abc import Callable
from dataclasses import replace

from .._model import deadline
from .._model.conversation import Result
from .._model.errors import TuckawayError
from .._model.limits import MIN_BUDGET, SMALL_TOKENS
from .._model.output import Output, output_of
from .._model.settings import Settings
from .._text.clip import longest_start
from .._text.source import Source
from .._text.tokens import fits
from .._text.values import embedded
from .brief import Brief, Draft, brief_for
from .editable import document_in
from .expand import END_OF_TABLES, EXACT, TIDIED, expands_to
from .formats import recognise
from .lossless.view import lossless_view
from .parts import parts_of
from .shapes.base import Document, Shape
from .shapes.records import Nested, Records
from .summaries import summary_of
from .summaries.document import first_page
from .tidy import is_hits, tidy, untidy
from .unwrap import Framed, carried_by, frame_in, unused_marker, unwrap

logger = logging.getLogger("tuckaway")

_NOISY = ("log", "build", "html", "snapshot")
"""Kinds in which a summary can tell noise from news. No other output loses lines while it fits the budget."""
_WORTH_A_TURN = 400
"""The tokens that such a summary must save, to outweigh the risk that the model has to call `retrieve`."""
_LARGEST_SHARE = 0.6
"""Nor may it keep more than this share of the tokens: then it was not mostly noise."""
_WORTH_TIDYING = 0.03
"""The share of the tokens that a new layout must save."""
_LONGEST_TIDIED = 1 << 20
_MOST_CHARACTERS_A_TOKEN = 30
"""Longer text than this many characters for each token of the budget is not expected to fit once tidied."""
_FRAME_SHARE = 4
"""A summary's frame may take one part in this many of the budget."""
_PAGES = 3
"""The first page of a document may take this many budgets."""
_CLIENT_CUT = r"\d+ (?:characters|chars|tokens|lines) (?:elided|truncated|omitted)"
"""How a client says that it has itself left out the middle. A summary must not hide that."""
_TAG_LINE = re.compile(r"^</?[\w-]+>\r?$", re.MULTILINE)


def draft_view(source: Source, brief: Brief) -> Draft:
    """The view of a result that stands alone."""
    framed = unwrap(source)
    draft = _in_frame(framed, brief) if framed else _of_payload(source, source.raw, brief)
    if draft.text is None:
        return draft
    tokens = brief.count(draft.text) if framed or draft.tokens is None else draft.tokens
    if draft.kind != "binary" and fits(source.raw, tokens, brief.encoding):
        return Draft(draft.kind, reason="no other form is smaller", editable=draft.editable)
    return replace(draft, tokens=tokens)


def attempt(
    result: Result,
    settings: Settings,
    retrieve: str | None,
    draft: Callable[[Source, Brief], Draft] = draft_view,
) -> Draft:
    """The one place that catches a fault. The result then passes whole, and the draft says why."""
    try:
        brief = brief_for(settings, result.ref, result.call, result.query, result.budget, retrieve)
        if brief is None:
            reason = "it is a reply of retrieve" if result.call.is_retrieve else "a rule keeps it verbatim"
            return Draft("text", reason=reason)
        with deadline.within(settings.timeout):
            return draft(Source.of(result.given_bytes or result.text), brief)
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


def _in_frame(framed: Framed, brief: Brief) -> Draft:
    before, after = framed.before, framed.after
    frame = before + after
    # Counting needs the vocabulary, which a small result should not have to load.
    small = fits(frame + framed.body, min(SMALL_TOKENS, brief.budget), brief.encoding)
    cost = 0 if small else brief.count(frame + END_OF_TABLES)
    room = brief.budget - cost
    too_large = room < min(MIN_BUDGET, brief.budget * 3 // 4) or 2 * room < brief.budget
    if too_large and not brief.lossless and not fits(frame + framed.body, brief.budget, brief.encoding):
        return _in_tags_alone(framed, brief)
    draft = _of_payload(framed.payload, framed.body, brief if too_large else replace(brief, budget=room))
    if draft.text is None:
        return draft
    text = before + draft.text + after
    if draft.fidelity == "lossless" and draft.text.startswith("[tuckaway"):
        if frame_in(text)[1] > len(text) - len(after):
            text = before + draft.text + END_OF_TABLES + after
    return replace(draft, text=text)


def _in_tags_alone(framed: Framed, brief: Brief) -> Draft:
    """A summary whose frame would crowd it out. Tags stay, since they may mark the text as untrusted."""
    before = "".join(f"{tag}\n" for tag in _TAG_LINE.findall(framed.before)[:1])
    after = "".join(f"\n{tag}" for tag in _TAG_LINE.findall(framed.after)[-1:]) if before else ""
    inner = replace(brief, budget=brief.budget - brief.count(before + after) - 1)
    if document_in(framed.payload, brief):
        draft = _of_payload(framed.payload, framed.body, inner)
        return draft if draft.text is None else replace(draft, text=framed.before + draft.text + framed.after)
    draft = _summary(recognise(framed.payload), inner, "it is over the budget")
    return replace(draft, text=f"{before}{draft.text}{after}")


def _of_payload(source: Source, body: str, brief: Brief) -> Draft:
    """`body` is the text of `source` without the blank lines that stand for its frame."""
    deadline.check()
    escaped = "\\n" in body and body.lstrip()[:1] in ("{", "[")
    small = fits(body, min(SMALL_TOKENS, brief.budget), brief.encoding)
    if (escaped or not small) and (unescaped := _of_carried_string(source, brief)):
        return unescaped
    found = document_in(source, brief)
    if small:
        kind = (found[0] if found else recognise(source)).kind
        return Draft(kind, reason=f"it is under {SMALL_TOKENS} tokens", editable=bool(found))
    if found and not (brief.eager and not brief.lossless):
        return _of_parts(source, body, brief) or _of_document(found[0], body, brief, found[1])
    return _of_output(recognise(source), body, brief)


def _of_document(document: Document, body: str, brief: Brief, why: str) -> Draft:
    if brief.lossless or fits(body, brief.ceiling, brief.encoding):
        return Draft(document.kind, reason=f"{why}, which an agent may edit or quote", editable=True)
    page = summary_of(document, replace(brief, budget=min(brief.ceiling, _PAGES * brief.budget)), first_page)
    return replace(page, reason=f"{why}, but is over the ceiling of {brief.ceiling:,} tokens", editable=True)


def _of_parts(source: Source, body: str, brief: Brief) -> Draft | None:
    """Several commands' output, in which files stay verbatim and the rest shares the budget."""
    lines = body.split("\n") if len(brief.call.steps) > 1 else []
    parts = parts_of(lines, brief.call)
    share = brief.budget // max(sum(not part.editable for part in parts), 1)
    if not parts or share < MIN_BUDGET:
        return None
    padding = source.raw[: len(source.raw) - len(body)]
    shown, meant, fidelities = [], [], set()
    for start, stop, editable in parts:
        text = "\n".join(lines[start:stop])
        draft = Draft("code")
        if not editable and not fits(text, SMALL_TOKENS, brief.encoding):
            part = Framed(padding + "\n" * start, text, "", source.exact).payload
            draft = _of_output(_by_line(recognise(part)), text, replace(brief, budget=share))
        shown.append(text if draft.text is None else draft.text)
        meant.append(untidy(shown[-1]) if draft.fidelity == "lossless" else text)
        fidelities.add(draft.fidelity)
    view = "\n".join(shown)
    if not (brief.lossless or fits(view, brief.ceiling, brief.encoding)):
        return None
    reason = "the files that it prints are verbatim, and the output of its other commands is shortened"
    if "summary" in fidelities:
        return Draft("code", "summary", view, reason=reason, editable=True)
    if "lossless" in fidelities and expands_to(view, "\n".join(meant)):
        return Draft("code", "lossless", view, reason=reason, editable=True)
    return None


def _by_line(shape: Shape) -> Shape:
    """A part as mere lines. `retrieve` knows nothing of parts, so it would not find a part's tables."""
    from .shapes.transcript import Transcript

    return shape if shape.kind in ("build", "search") else Transcript("text", shape.source)


def _of_output(shape: Shape, body: str, brief: Brief) -> Draft:
    whole = _whole(shape, body, brief)
    text = body if whole.text is None else whole.text
    if brief.lossless:
        return whole
    if shape.kind == "binary":
        return _summary(shape, brief, "it is not text")
    if not fits(text, brief.budget, brief.encoding):
        return _summary(shape, brief, f"it is over the budget of {brief.budget:,} tokens")
    if brief.eager:
        summary = _summary(shape, brief, "a rule asks for a summary")
        return whole if fits(text, summary.tokens or 0, brief.encoding) else summary
    if shape.kind not in _NOISY or whole.editable or fits(text, _WORTH_A_TURN, brief.encoding):
        return whole
    summary = _summary(shape, brief, "it fits the budget, but most of it is noise")
    tokens = summary.tokens or 0
    break_even = max(tokens + _WORTH_A_TURN, int(tokens / _LARGEST_SHARE))
    return whole if fits(text, break_even, brief.encoding) else summary


def _whole(shape: Shape, body: str, brief: Brief) -> Draft:
    """The cheapest form that omits nothing."""
    hits = shape.kind == "search" or (output_of(brief.call) is Output.SEARCH and is_hits(shape.source))
    if isinstance(shape, Records) and not hits and (lossless := lossless_view(shape, brief)):
        return replace(lossless, reason="its records take fewer tokens in another notation")
    why = "nothing may be omitted" if brief.lossless else "it fits the budget"
    verbatim = Draft(shape.kind, reason=f"{why}, and no other form is much smaller", editable=hits)
    longest = _LONGEST_TIDIED if brief.lossless else _MOST_CHARACTERS_A_TOKEN * brief.budget
    untidiable = isinstance(shape, Nested) or shape.kind == "binary" or not shape.source.exact
    if untidiable or len(shape.source.plain.text) > longest:
        return verbatim
    text = tidy(Source(body), hits=hits)
    if text == body or not expands_to(text, untidy(text)):
        return verbatim
    tokens = brief.count(text)
    if fits(body, int(tokens / (1 - _WORTH_TIDYING)), brief.encoding):
        return verbatim
    reason = "it takes fewer tokens without decoration, and with what its lines repeat written once"
    return Draft(shape.kind, "lossless", text, tokens, reason, editable=hits)


def _summary(shape: Shape, brief: Brief, reason: str) -> Draft:
    if len(shape.source.text) < _LONGEST_TIDIED and re.search(_CLIENT_CUT, shape.source.text):
        brief = replace(brief, keep=f"{brief.keep}|{_CLIENT_CUT}" if brief.keep else _CLIENT_CUT)
    if isinstance(shape, Document):
        return replace(summary_of(shape, brief, first_page), reason=reason)
    return replace(summary_of(shape, brief), reason=reason)


def _of_carried_string(source: Source, brief: Brief) -> Draft | None:
    """The view of the one long string in some JSON, unescaped, as a here-document below the rest."""
    if brief.within or source.raw.lstrip()[:1] not in ("{", "[") or not (carried := carried_by(source)):
        return None
    if any(read.path.endswith(".json") for read in brief.call.reads) and not embedded(carried.content.raw):
        return None  # the JSON is itself the file
    if embedded(carried.content.raw) and not document_in(carried.content, brief):
        return None  # tables reach into JSON in a string, and keep its spelling
    string = carried.content.raw
    opening = carried.opening(TIDIED)
    start = longest_start(opening, brief.budget // _FRAME_SHARE, brief.encoding)
    room = brief.budget - brief.count(f"{start}…\n\n{TIDIED}00") - 2
    inner = draft_view(carried.content, replace(brief, within=carried.path, budget=room))
    if inner.fidelity == "summary":
        text = f"{start}{'…' if start != opening else ''}\n{inner.text}\n{TIDIED}"
        return replace(inner, kind="json", text=text, tokens=None)
    shown = string if inner.text is None else inner.text
    marker = unused_marker(EXACT if inner.text is None else TIDIED, shown, carried.opening("_"))
    text = f"{carried.opening(marker)}\n{shown}\n{marker}"
    if not (brief.lossless or inner.editable or fits(text, brief.budget, brief.encoding)):
        return None
    if "\n" not in string and inner.text is None and not inner.editable:
        return None
    return Draft("json", "lossless", text, reason="its text is shown unescaped", editable=inner.editable)
