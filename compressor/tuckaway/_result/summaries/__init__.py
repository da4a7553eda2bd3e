"""Summaries, one module for each shape."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..brief import Brief, Draft
from ..shapes.base import Shape
from ..shapes.log import Log
from ..shapes.page import Page
from ..shapes.records import Envelope, Hits, Nested, Paths, Rows
from ..shapes.transcript import Transcript
from . import document, hits, log, page, paths, records, transcript

Summariser = Callable[[Any, Brief], str]

_SUMMARISERS: dict[type[Shape], Summariser] = {
    Nested: records.summarise,
    Envelope: records.summarise,
    Rows: records.summarise,
    Paths: paths.summarise,
    Hits: hits.summarise,
    Log: log.summarise,
    Transcript: transcript.summarise,
    Page: page.summarise,
    Shape: document.describe_binary,
}
_NOT_UTF8 = "\n[tuckaway: the text is not valid UTF-8, and \ufffd stands for the bad bytes]"


def summary_of(shape: Shape, brief: Brief, summarise: Summariser | None = None) -> Draft:
    """A sheet counts line by line, which is nearly exact. This makes the budget a certainty."""
    summarise = summarise or _SUMMARISERS[type(shape)]
    warning = "" if shape.source.exact or shape.kind == "binary" else _NOT_UTF8
    room = brief.budget - brief.count(warning)
    for attempt in (room, room * 9 // 10, room * 2 // 3):
        text = summarise(shape, replace(brief, budget=attempt)) + warning
        if (tokens := brief.count(text)) <= brief.budget:
            return Draft(shape.kind, "summary", text, tokens)
    text = replace(brief, within="").notice("a result too large for the budget, not shown", "offset=0")
    return Draft(shape.kind, "summary", text, brief.count(text))
