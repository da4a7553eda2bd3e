"""Whole or summarised? The choice for one payload, once it is known to be a document or a program's output.

`body` is always the payload's text without the blank lines that stand for its frame.
"""

from dataclasses import replace

from .._calls.output import Output, output_of
from .._text.source import Source
from .._text.tokens import fits
from .expand import expands_to
from .records.shapes import Nested, Records, Rows
from .shape import Document, Shape
from .spec import Draft, ViewSpec
from .tidy import is_hits, tidy

_NOISY = {"log": 1 / 3, "build": 0.7, "html": 0.6, "snapshot": 0.6}
"""Kinds in which a summary can tell noise from news, and the largest share of the tokens that it may keep.
No other output loses lines while it fits the budget."""
_WORTH_A_TURN = 300
"""The tokens that such a summary must save, to outweigh the risk that the model has to call `retrieve`."""
_WORTH_TIDYING = 0.03
"""The share of the tokens that a new layout must save."""
_LONGEST_SCANNED = 1 << 20
_MOST_CHARACTERS_A_TOKEN = 10
"""With more than this in distinct lines for each token of the budget, text will not fit once tidied."""
_FIRST_UNNAMED_COLUMN = "c1"
_PAGES = 3
"""The first page of a document may take this many budgets."""


def of_document(document: Document, body: str, spec: ViewSpec, why: str) -> Draft:
    if spec.lossless or fits(body, spec.ceiling, spec.encoding):
        return Draft(document.kind, reason=f"{why}, which an agent may edit or quote", editable=True)
    paged = replace(spec, budget=min(spec.ceiling, _PAGES * spec.budget))
    page = summary(document, paged, f"{why}, but is over the ceiling of {spec.ceiling:,} tokens")
    return replace(page, editable=True)


def of_output(shape: Shape, body: str, spec: ViewSpec) -> Draft:
    whole = whole_form(shape, body, spec)
    text = body if whole.text is None else whole.text
    if spec.lossless:
        return whole
    if shape.kind == "binary":
        return summary(shape, spec, "it is not text")
    if not fits(text, spec.budget, spec.encoding):
        return summary(shape, spec, f"it is over the budget of {spec.budget:,} tokens")
    if spec.eager:
        asked_for = summary(shape, spec, "a rule asks for a summary")
        return whole if fits(text, asked_for.tokens or 0, spec.encoding) else asked_for
    if shape.kind not in _NOISY or whole.editable or fits(text, _WORTH_A_TURN, spec.encoding):
        return whole
    shorter = summary(shape, spec, "it fits the budget, but most of it is noise")
    tokens = shorter.tokens or 0
    break_even = max(tokens + _WORTH_A_TURN, int(tokens / _NOISY[shape.kind]))
    return whole if fits(text, break_even, spec.encoding) else shorter


def summary(shape: Shape, spec: ViewSpec, reason: str) -> Draft:
    from .summarise import summary_of

    if isinstance(shape, Document):
        from .first_page import first_page

        return replace(summary_of(shape, spec, first_page), reason=reason)
    return replace(summary_of(shape, spec), reason=reason)


def whole_form(shape: Shape, body: str, spec: ViewSpec) -> Draft:
    """The cheapest form that omits nothing."""
    hits = shape.kind == "search" or (output_of(spec.call) is Output.SEARCH and is_hits(shape.source))
    forms = [_tidied(shape, body, spec, hits=hits), None if hits else _in_tables(shape, spec)]
    why = "nothing may be omitted" if spec.lossless else "it fits the budget"
    verbatim = Draft(shape.kind, reason=f"{why}, and no other form is much smaller", editable=hits)
    return min(filter(None, forms), key=lambda form: form.tokens or 0, default=verbatim)


def _in_tables(shape: Shape, spec: ViewSpec) -> Draft | None:
    if not isinstance(shape, Records):
        return None
    # Rows with no header are hard to read under made-up names, and their summary counts them by value.
    headless = isinstance(shape, Rows) and _FIRST_UNNAMED_COLUMN in shape.table.columns
    if headless and not (spec.lossless or fits(shape.source.raw, spec.budget, spec.encoding)):
        return None
    from .lossless.view import lossless_view

    lossless = lossless_view(shape, spec)
    return lossless and replace(lossless, reason="its records take fewer tokens in another notation")


def _tidied(shape: Shape, body: str, spec: ViewSpec, *, hits: bool) -> Draft | None:
    if (isinstance(shape, Nested) and not hits) or not _may_be_tidied(shape, spec):
        return None
    text, meaning = tidy(shape.source if body == shape.source.raw else Source(body), of_hits=hits)
    if text == body or not (spec.lossless or fits(text, spec.budget, spec.encoding)):
        return None
    tokens = spec.count(text)
    saves = not fits(body, int(tokens / (1 - _WORTH_TIDYING)), spec.encoding)
    if not (saves and expands_to(text, meaning)):
        return None
    reason = "it takes fewer tokens without decoration, and with what its lines repeat written once"
    return Draft(shape.kind, "lossless", text, tokens, reason, editable=hits)


def _may_be_tidied(shape: Shape, spec: ViewSpec) -> bool:
    source = shape.source
    if shape.kind == "binary" or not source.exact:
        return False
    if len(source.plain.text) > _LONGEST_SCANNED:
        return False
    return spec.lossless or sum(map(len, set(source.plain.lines))) <= _MOST_CHARACTERS_A_TOKEN * spec.budget
