"""From a result to the draft of its view. No input or output happens here or below."""

import logging
from collections.abc import Callable
from dataclasses import replace

from .._model import deadline
from .._model.conversation import Result
from .._model.errors import TuckawayError
from .._model.limits import SMALL_TOKENS
from .._model.settings import Settings
from .._text.source import Source
from .._text.tokens import fits
from .._text.values import dump
from .brief import Brief, Draft, brief_for
from .editable import is_editable
from .formats import recognise
from .lossless.view import lossless_view
from .shapes.base import Shape
from .shapes.records import Envelope, Records
from .summaries import summary_of
from .summaries.document import first_page
from .summaries.sheet import longest_start

logger = logging.getLogger("tuckaway")

_NOISY = {
    "log": (500, 1.5),
    "build": (500, 1.5),
    "html": (500, 1.5),
    "snapshot": (500, 1.5),
    "search": (500, 1.15),
    "text": (2_000, 1.5),
}
"""Kinds that are summarised even when they fit the budget: above this many tokens, and if they are this many
times the size of their summary. Less would not be worth the risk of a retrieve."""


def draft_view(source: Source, brief: Brief) -> Draft:
    """The view of a result that stands alone."""
    shape = recognise(source)
    deadline.check()
    if fits(source.raw, SMALL_TOKENS, brief.encoding):
        return Draft(shape.kind)
    return _document(shape, brief) if is_editable(shape, brief) else _data(shape, brief)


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
            return Draft("text", reason="a rule says so, or it is a reply of retrieve")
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


def _document(shape: Shape, brief: Brief) -> Draft:
    if brief.lossless or fits(shape.source.raw, brief.ceiling, brief.encoding):
        return Draft(shape.kind)
    return summary_of(shape, replace(brief, budget=min(brief.ceiling, 3 * brief.budget)), first_page)


def _data(shape: Shape, brief: Brief) -> Draft:
    text, whole = shape.source.raw, Draft(shape.kind)
    if isinstance(shape, Envelope) and (opened := _opened(shape, brief)):
        return opened
    if isinstance(shape, Records) and (lossless := lossless_view(shape, brief)):
        return lossless
    if brief.lossless:
        return whole
    if shape.kind == "binary" or not fits(text, brief.budget, brief.encoding):
        return summary_of(shape, brief)
    tokens, times = _NOISY.get(shape.kind, (brief.budget, 1))
    if shape.kind not in _NOISY or fits(text, tokens, brief.encoding):
        return whole
    summary = summary_of(shape, brief)
    return whole if fits(text, int((summary.tokens or 0) * times), brief.encoding) else summary


def _opened(envelope: Envelope, brief: Brief) -> Draft | None:
    """The view of the text that an envelope carries, followed by the envelope's other fields."""
    if brief.lossless or brief.within or envelope.stray_lines:
        return None
    content = recognise(envelope.content)
    editable = is_editable(content, brief)
    if editable and fits(envelope.source.raw, brief.ceiling, brief.encoding):
        return Draft(envelope.kind)
    rest = dump(envelope.rest)
    start = longest_start(rest, brief.budget // 4, brief.encoding)
    closing = f"\nThe JSON around that text: {start}{'…' * (start != rest)}"
    budget = brief.budget - brief.count(closing) - 2
    inner = replace(brief, within=envelope.path, budget=budget, ceiling=brief.ceiling // 2)
    draft = _document(content, inner) if editable else _data(content, inner)
    if draft.text is None:
        return None
    text = draft.text + closing
    tokens = brief.count(text)
    within_limit = tokens <= (brief.ceiling if editable else brief.budget)
    return Draft(envelope.kind, "summary", text, tokens) if within_limit else None
