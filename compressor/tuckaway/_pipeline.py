"""From a result to the draft of its view. No input or output happens here or below."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ._calls import asks_for_yaml, files_read
from ._folds import Earlier, fold_changes, fold_repeat
from ._formats import recognise
from ._json import dump
from ._limits import SMALL_TOKENS
from ._lossless.view import lossless_view
from ._shapes.base import Document, Shape
from ._shapes.log import Log
from ._shapes.page import Page
from ._shapes.records import Envelope, Hits, Nested, Paths, Records, Rows
from ._shapes.transcript import Transcript
from ._source import Source
from ._tokens import fits
from ._views import document, hits, log, page, paths, records, transcript
from ._views.sheet import Brief, Draft, longest_start

_SUMMARISERS: dict[type[Shape], Callable[[Any, Brief], str]] = {
    Nested: records.summarise,
    Envelope: records.summarise,
    Rows: records.summarise,
    Paths: paths.summarise,
    Hits: hits.summarise,
    Log: log.summarise,
    Transcript: transcript.summarise,
    Page: page.summarise,
}
_SOURCE_FILE = re.compile(
    r"\.(?:py|pyi|[cm]?[jt]sx?|go|rs|c|h|[ch]pp|cc|cs|java|kt|rb|php|swift|sh|sql|md|rst|toml|ini|cfg|conf|ya?ml|tf)$"
)
_WORTH_SUMMARISING = 500
"""Below this many tokens, a summary saves too little to be worth a retrieve."""


def draft_view(source: Source, brief: Brief, earlier: Sequence[Earlier] = ()) -> Draft:
    shape = recognise(source)
    if fits(source.raw, SMALL_TOKENS, brief.encoding):
        return Draft(shape.kind)
    editable = _is_editable(shape, brief.call)
    if repeat := fold_repeat(shape, brief, earlier, editable):
        return repeat
    fresh = _fresh(shape, brief, editable)
    return fold_changes(shape, brief, earlier, editable, fresh, _view_of_part) or fresh


def _fresh(shape: Shape, brief: Brief, editable: bool) -> Draft:
    text, whole = shape.source.raw, Draft(shape.kind)
    if editable:
        if brief.lossless or fits(text, brief.ceiling, brief.encoding):
            return whole
        return _bounded(
            shape, replace(brief, budget=min(brief.ceiling, 3 * brief.budget)), document.first_page
        )
    if (
        isinstance(shape, Envelope)
        and not brief.lossless
        and not brief.within
        and (opened := _opened(shape, brief))
    ):
        return opened
    small = fits(text, brief.budget, brief.encoding)
    if isinstance(shape, Records) and (lossless := lossless_view(shape, brief)):
        return lossless
    if brief.lossless:
        return whole
    if shape.kind == "binary":
        return _bounded(shape, brief, document.describe_binary)
    # What fits is kept whole, unless it is the kind of text that is mostly noise.
    noisy = shape.kind in ("log", "build", "html", "snapshot", "search")
    if small and (not noisy or fits(text, _WORTH_SUMMARISING, brief.encoding)):
        return whole
    summary = _bounded(shape, brief, _SUMMARISERS[type(shape)])
    # Search hits that fit are all shown, so their summary need not save as much.
    worthwhile = (summary.tokens or 0) * (1.15 if shape.kind == "search" else 1.5)
    return whole if small and fits(text, int(worthwhile), brief.encoding) else summary


def _bounded(shape: Shape, brief: Brief, summarise: Callable[[Any, Brief], str]) -> Draft:
    """Sheets count line by line, which is nearly exact. This makes the budget a certainty."""
    warning = (
        "" if shape.source.exact else "\n[tuckaway: the text is not valid UTF-8; � stands for the bad bytes]"
    )
    room = brief.budget - (brief.count(warning) if warning else 0)
    for attempt in (room, room * 9 // 10, room * 2 // 3):
        text = summarise(shape, replace(brief, budget=attempt)) + warning
        if (tokens := brief.count(text)) <= brief.budget:
            return Draft(shape.kind, "summary", text, tokens)
    text = longest_start(
        replace(brief, within="").notice(f"{shape.kind}, none of it shown", "offset=0"),
        brief.budget,
        brief.encoding,
    )
    return Draft(shape.kind, "summary", text, brief.count(text))


def _opened(envelope: Envelope, brief: Brief) -> Draft | None:
    """The view of the text that an envelope carries, under the envelope's other fields."""
    content = recognise(envelope.content)
    editable = _is_editable(content, brief.call)
    if editable and fits(envelope.source.raw, brief.ceiling, brief.encoding):
        return Draft(envelope.kind)
    rest = dump(envelope.rest)
    rest = longest_start(rest, brief.budget // 4, brief.encoding) + "…" * (
        not fits(rest, brief.budget // 4, brief.encoding)
    )
    heading = f"\nThe JSON around that text: {rest}"
    cost = brief.count(heading) + 2
    inner = replace(brief, within=envelope.path, budget=brief.budget - cost, ceiling=brief.ceiling // 2)
    draft = _fresh(content, inner, editable)
    if draft.text is None or envelope.stray_lines:
        return None
    text = draft.text + heading.replace("(shown below)", "(shown above)")
    tokens = brief.count(text)
    return (
        Draft(envelope.kind, "summary", text, tokens)
        if tokens <= (brief.ceiling if editable else brief.budget)
        else None
    )


def _view_of_part(shape: Shape, brief: Brief) -> str:
    return _bounded(shape, brief, _SUMMARISERS[type(shape)]).text or ""


def _is_editable(shape: Shape, call: str) -> bool:
    """Whether an agent may go on to edit or quote this text."""
    if isinstance(shape, Document):
        return True
    files = files_read(call)
    if isinstance(shape, Envelope) or shape.kind == "binary":
        return bool(files) and len(shape.source.lines) > 1 and files[0].endswith(".json")
    if shape.kind == "json":  # one long line is a program's output, wherever it was saved
        return bool(files) and len(shape.source.lines) > 1 and isinstance(shape, Nested) and not shape.stream
    if shape.kind in ("yaml", "xml") and not files:
        return not asks_for_yaml(call) and not _is_report(shape)
    if shape.kind in ("yaml", "xml", "html", "text"):
        return bool(files)
    return any(map(_SOURCE_FILE.search, files)) and shape.kind != "search"


def _is_report(shape: Shape) -> bool:
    """Whether YAML or XML is a program's long list of records, and not a configuration."""
    if shape.kind == "xml":
        return "<!--" not in shape.source.text and any(table.size >= 20 for table in shape.tables)
    lists = (table for table in shape.tables if table.path.endswith("[]") and table.path.count(".") <= 1)
    return any(t.size >= 8 and 2 * len(dump(t.records)) > len(dump(shape.tables[0].records)) for t in lists)
