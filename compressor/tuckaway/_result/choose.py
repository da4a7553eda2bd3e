"""Whole or summarised? The choice for one payload, once it is known to be a document or a program's output.

`body` is always the payload's text without the blank lines that stand for its frame.
"""

import re
from dataclasses import replace
from itertools import dropwhile

from .._calls.output import Output, output_of
from .._text.source import Source
from .._text.tokens import fits
from .records.shapes import Nested, Records
from .shape import Document, Shape
from .spec import Draft, ViewSpec
from .tidy import is_hits, tidy
from .unwrap import closing_words

_NOISY = {"log": 1 / 3, "build": 0.7, "html": 0.6, "snapshot": 0.6}
"""Kinds in which a summary can tell noise from news, and the largest share of the tokens that it may keep.
No other output loses lines while it fits the budget."""
_WORTH_A_TURN = 300
"""The tokens that such a summary must save, to outweigh the risk that the model has to call `retrieve`."""
_WORTH_TIDYING = 0.03
"""The share of the tokens that a new layout must save."""
_LONGEST_SCANNED = 1 << 20
_SAMPLED_LINES = 40
_START = re.compile(r"(?<!\S)(?:^\[[^\]]*\]|^\S+ +\||(?=[^\s/:]*+[/:])\S*(?:/|::)(?:[^\s:]*(?=:\d))?)")
"""A label, or the start of a path: what a layout may take off a line."""
_LEEWAY = 1.2
"""A sample may overstate a text's tokens by this factor."""
_PAGES = 3
"""The first page of a document may take this many budgets."""
_WORTH_A_NOTICE = 50
"""The tokens that leaving out redrawn frames must save, its notice paid."""
_LAST_LINES, _LAST_CHARACTERS = 3, 1_000
_ENDING = "\n[tuckaway: the text ends with this]\n"


def of_document(document: Document, body: str, spec: ViewSpec, why: str) -> Draft:
    if spec.lossless or fits(body, spec.ceiling, spec.encoding):
        return Draft(document.kind, reason=f"{why}, which an agent may edit or quote", editable=True)
    paged = replace(spec, budget=min(spec.ceiling, _PAGES * spec.budget))
    page = summary(document, paged, f"{why}, but is over the ceiling of {spec.ceiling:,} tokens")
    return replace(page, editable=True)


def of_output(shape: Shape, body: str, spec: ViewSpec) -> Draft:
    whole = whole_form(shape, body, spec)
    if spec.lossless:
        return whole
    if shape.kind == "binary":
        return summary(shape, spec, "it is not text")
    whole = _without_redraws(shape, whole.text or body, spec) or whole
    text = whole.text or body

    def whole_fits(limit: int) -> bool:
        return fits(text, limit, spec.encoding) if whole.tokens is None else whole.tokens <= limit

    if not whole_fits(spec.budget):
        return summary(shape, spec, f"it is over the budget of {spec.budget:,} tokens")
    if spec.eager:
        asked_for = summary(shape, spec, "a rule asks for a summary")
        return whole if whole_fits(asked_for.tokens or 0) else asked_for
    if shape.kind not in _NOISY or whole.editable or whole_fits(_WORTH_A_TURN):
        return whole
    shorter = summary(shape, spec, "it fits the budget, but most of it is noise")
    tokens = shorter.tokens or 0
    break_even = max(tokens + _WORTH_A_TURN, int(tokens / _NOISY[shape.kind]))
    return whole if whole_fits(break_even) else shorter


def summary(shape: Shape, spec: ViewSpec, reason: str) -> Draft:
    """A summary or a first page. What a client may have appended to the result follows it."""
    from .summarise import summary_of

    ending = _ending(shape, spec)
    room = spec.budget - spec.count(_ENDING + ending) - 1 if ending else spec.budget
    draft = summary_of(shape, replace(spec, budget=room))
    # From the first line that the summary lacks, so that no gap is left in the message.
    lacking = "\n".join(dropwhile(lambda line: line.strip() in (draft.text or ""), ending.split("\n")))
    if not lacking:
        return replace(draft, reason=reason)
    return replace(draft, text=f"{draft.text}{_ENDING}{lacking}", tokens=None, reason=reason)


def _ending(shape: Shape, spec: ViewSpec) -> str:
    """The closing sentences, and a document's last lines whatever they say, in at most half of the budget."""
    text = shape.source.text
    lines = closing_words(text).split("\n")
    if isinstance(shape, Document):
        lines = max(lines, text[-_LAST_CHARACTERS:].rstrip().split("\n")[1:][-_LAST_LINES:], key=len)
    while lines and not fits(_ENDING + "\n".join(lines), spec.budget // 2 - 1, spec.encoding):
        del lines[0]
    return "\n".join(lines)


def whole_form(shape: Shape, body: str, spec: ViewSpec) -> Draft:
    """The cheapest form that omits nothing."""
    hits = shape.kind == "search" or (output_of(spec.call) is Output.SEARCH and is_hits(shape.source))
    why = "nothing may be omitted" if spec.lossless else "it fits the budget"
    verbatim = Draft(shape.kind, reason=f"{why}, and no other form is much smaller", editable=hits)
    if spec.as_printed or shape.kind == "binary" or not shape.source.exact:
        return verbatim
    forms = [_tidied(shape, body, spec, hits=hits)] if hits or not isinstance(shape, Nested) else []
    if isinstance(shape, Records) and not hits:
        from .lossless.view import lossless_view

        forms.append(lossless_view(shape, spec))
    return min(filter(None, forms), key=lambda form: form.tokens or 0, default=verbatim)


def _without_redraws(shape: Shape, whole: str, spec: ViewSpec) -> Draft | None:
    """All the output but the frames that a progress meter drew over."""
    drawn = shape.source.without_redraws
    if drawn is shape.source.plain or not _may_fit(drawn, spec):
        return None
    notice = spec.notice("output, less the frames that were redrawn with other figures", "lines or grep")
    text = notice + "\n" + tidy(drawn.text.lstrip("\n").replace("\r", "\n"), of_hits=False)
    tokens = spec.count(text)
    if fits(whole, min(tokens + _WORTH_A_NOTICE, spec.budget), spec.encoding):
        return None
    return Draft(shape.kind, "summary", text, tokens, "it redraws its lines, as a progress meter does")


def _tidied(shape: Shape, body: str, spec: ViewSpec, *, hits: bool) -> Draft | None:
    if not _may_fit(shape.source, spec):
        return None
    text = tidy(body, of_hits=hits)
    if text == body or not (spec.lossless or fits(text, spec.budget, spec.encoding)):
        return None
    tokens = spec.count(text)
    if fits(body, int(tokens / (1 - _WORTH_TIDYING)), spec.encoding):
        return None
    reason = "it takes fewer tokens without decoration, and with what its lines repeat written once"
    return Draft(shape.kind, "lossless", text, tokens, reason, editable=hits)


def _may_fit(source: Source, spec: ViewSpec) -> bool:
    """A cheap look before the work of tidying, which shortens only repeats and the starts of lines."""
    if len(source.text) > _LONGEST_SCANNED:
        return False
    if spec.lossless or len(source.text) <= spec.budget:
        return True
    lines = list(dict.fromkeys(source.plain.lines))
    step = len(lines) // _SAMPLED_LINES + 1
    ends = "\n".join(_START.sub("", line).strip() for line in lines[step // 2 :: step])
    return fits(ends, int(_LEEWAY * spec.budget / step), spec.encoding)
