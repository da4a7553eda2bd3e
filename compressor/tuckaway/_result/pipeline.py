"""From a result to the draft of its view. No input or output happens here or below.

Frames and wrappers come off, the payload is shown whole in its cheapest form or else summarised, and they go
back on. A view that claims to omit nothing is then proven against the original.
`docs/views.md` has the rules.
"""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from .._calls.output import Output, output_of
from .._model.conversation import Result
from .._model.errors import TuckawayError
from .._model.limits import SMALL_TOKENS
from .._model.settings import Settings
from .._runtime import deadline
from .._text.clip import longest_start
from .._text.source import Source
from .._text.tokens import fits
from .._text.values import embedded
from .carried import OPENS_AS_DATA, PLACE, Carried, carried_by
from .choose import of_document, of_output, whole_form
from .editable import document_in
from .expand import DATA, END_OF_TABLES, EXACT, TIDIED
from .formats import recognise
from .lossless import printed
from .lossless.notation import OPENING
from .lossless.strings import unstringify
from .proof import proves
from .spec import Draft, ViewSpec, spec_for
from .unwrap import Framed, frame_in, unwrap

logger = logging.getLogger("tuckaway")

_ROOM_FOR_A_NOTICE = 60
"""Tokens."""
_WRAPPER_SHARE = 4
"""The wrapper of a summarised string may take one part in this many of the budget."""
_CONSTRUCTOR = re.compile(r"[A-Z]\w*\(\w+=")
_LONG_WRAPPER = 1_000
"""Characters. A longer wrapper has data of its own, which tables may shorten."""


def draft_view(source: Source, spec: ViewSpec) -> Draft:
    """The view of a result that stands alone."""
    draft = _of_result(source, spec)
    if draft.fidelity == "lossless" and not proves(draft.text or "", source, exact=draft.editable):
        return _of_result(source, replace(spec, as_printed=True))
    return draft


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


def _of_result(source: Source, spec: ViewSpec) -> Draft:
    framed = unwrap(source)
    draft = (framed and _in_frame(framed, spec)) or _of_payload(source, source.raw, spec)
    if draft.text is None:
        return draft
    tokens = spec.count(draft.text) if draft.tokens is None else draft.tokens
    if draft.kind != "binary" and fits(source.raw, tokens, spec.encoding):
        return Draft(draft.kind, reason="no other form is smaller", editable=draft.editable)
    return replace(draft, tokens=tokens)


def _in_frame(framed: Framed, spec: ViewSpec) -> Draft | None:
    """None where the frame would crowd the view out. It is then shortened along with the rest."""
    before, after = framed.before, framed.after
    room = spec.budget
    if not (spec.lossless or fits(before + framed.body + after, SMALL_TOKENS // 2, spec.encoding)):
        room -= spec.count(before) + spec.count(END_OF_TABLES + after if after else "") + 1
    if room < _ROOM_FOR_A_NOTICE:
        if not after.rstrip().endswith(">"):  # tags may hold a user's words, or mark the text as untrusted
            return None
        room = max(spec.budget // 2, _ROOM_FOR_A_NOTICE)
    draft = _of_payload(framed.payload, framed.body, replace(spec, budget=room))
    if draft.text is None:
        return draft
    text = before + draft.text + after
    if draft.text.startswith(OPENING) and frame_in(text)[1] > len(text) - len(after):
        text = before + draft.text + END_OF_TABLES + after
    return replace(draft, text=text, tokens=None)


def _of_payload(source: Source, body: str, spec: ViewSpec) -> Draft:
    """`body` is the text of `source` without the blank lines that stand for its frame."""
    deadline.check()
    is_data = OPENS_AS_DATA.match(body)
    # Inside a wrapper a small text is worth a look: the view is changing anyway.
    small = fits(body, min(SMALL_TOKENS, spec.budget), spec.encoding) and not (is_data and spec.within)
    carried = carried_by(source) if is_data and ("\\n" in body or not small) else None
    if carried and (unescaped := _of_carried(carried, source, spec)):
        return unescaped
    if small:  # half of all results, and not worth recognising
        kind = recognise(source).kind if body.lstrip()[:1] in ("{", "[") else "text"
        editable = output_of(spec.call) is not Output.PROGRAM
        return Draft(kind, reason=f"it is under {SMALL_TOKENS} tokens", editable=editable)
    found = document_in(source, spec)
    if found and (spec.lossless or not spec.eager):
        return of_document(found[0], body, spec, found[1])
    return of_output(recognise(source), body, spec)


def _of_carried(carried: Carried, source: Source, spec: ViewSpec) -> Draft | None:
    """The view of a wrapped string, as a here-document below its wrapper."""
    if spec.as_printed or _is_the_file(carried, source, spec):
        return None
    opening = carried.wrapper.replace(PLACE, f"<<{TIDIED}")
    start = longest_start(opening, spec.budget // _WRAPPER_SHARE, spec.encoding)
    room = spec.budget - spec.count(f"{start}…\n\n{TIDIED} (indent 2, unicode, newline)") - 2
    if room < _ROOM_FOR_A_NOTICE and not spec.lossless:
        return None
    within = f"{spec.within}.{carried.path}".lstrip(".").replace(".[", "[")
    inner = _of_result(carried.content, replace(spec, within=within, budget=room))
    if inner.fidelity == "summary":
        text = f"{start}{'…' if start != opening else ''}\n{inner.text}\n{TIDIED}"
        return replace(inner, kind="json", text=text, tokens=None)
    text = _here_document(carried, inner)
    tokens = spec.count(text)
    if not inner.editable and tokens > spec.budget and not spec.lossless:
        return None
    if not inner.editable and len(carried.wrapper) > _LONG_WRAPPER:
        other = whole_form(recognise(source), source.raw, spec).tokens
        if other and other < tokens:
            return None
    return Draft("json", "lossless", text, tokens, "its text is shown unescaped", editable=inner.editable)


def _is_the_file(carried: Carried, source: Source, spec: ViewSpec) -> bool:
    """Whether what looks like a wrapper is itself the file that the call prints, such as a prompt in JSON."""
    names_json = any(path.endswith("json") for path in spec.call.reads)
    if carried.in_json and not names_json and not OPENS_AS_DATA.match(carried.content.raw):
        return False
    if not spec.call.command and _CONSTRUCTOR.search(carried.wrapper):
        return False
    return bool(spec.call.reads and document_in(source, spec))


def _here_document(carried: Carried, inner: Draft) -> str:
    string = carried.content.raw
    word, shown, style = (EXACT, string, "") if inner.text is None else (TIDIED, inner.text, "")
    if inner.text is not None and (styled := unstringify([string])):
        word, style = DATA, f" ({styled[1]})"
    elif carried.in_json and (printed.OPENING in shown or embedded(string)):
        word, shown = EXACT, string  # it could not be put back as it was spelled
    texts = f"{carried.wrapper}\n{shown}"
    markers = (f"{word}{number or ''}" for number in count())
    marker = next(marker for marker in markers if f"<<{marker}" not in texts and f"\n{marker}" not in texts)
    return f"{carried.wrapper.replace(PLACE, f'<<{marker}')}\n{shown}\n{marker}{style}"
