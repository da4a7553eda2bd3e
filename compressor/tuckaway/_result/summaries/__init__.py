"""Summaries. Each shape has a module that offers candidates, and `pack` chooses among them."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from ..._text.signals import line_of_cut
from ..brief import Brief, Draft
from ..shapes.base import Document, Shape
from ..shapes.log import Log
from ..shapes.page import Page
from ..shapes.records import Hits, Paths, Records
from ..shapes.transcript import Transcript
from .document import describe_binary

Summariser = Callable[[Any, Brief], str]

# A short-lived process sees one shape, so each module is imported when it is first needed.
_MODULES = {
    Paths: "paths",
    Hits: "hits",
    Records: "records",
    Log: "log",
    Transcript: "transcript",
    Page: "page",
}
_NOT_UTF8 = "\n[tuckaway: the text is not valid UTF-8, and \ufffd stands for the bad bytes]"
_CUT = "\n[tuckaway: line {} says that something was cut from the output, so counts may be too low]"
_ATTEMPTS = (1, 0.9, 0.66)


def summary_of(shape: Shape, brief: Brief, summarise: Summariser | None = None) -> Draft:
    """The packer counts line by line, which is nearly exact. This makes the budget a certainty."""
    summarise = summarise or _summariser(shape)
    warning = "" if summarise is describe_binary else _warnings(shape)
    room = brief.budget - brief.count(warning)
    for share in _ATTEMPTS:
        text = summarise(shape, replace(brief, budget=int(room * share))) + warning
        if (tokens := brief.count(text)) <= brief.budget:
            return Draft(shape.kind, "summary", text, tokens)
    text = replace(brief, within="").notice("a result too large for the budget, not shown", "offset=0")
    return Draft(shape.kind, "summary", text, brief.count(text))


def _warnings(shape: Shape) -> str:
    """What was already wrong with the result. A summary must not hide that."""
    cut = None if isinstance(shape, Document) else line_of_cut(shape.source.text)
    return ("" if shape.source.exact else _NOT_UTF8) + (_CUT.format(cut) if cut else "")


def _summariser(shape: Shape) -> Summariser:
    name = next((name for kind, name in _MODULES.items() if isinstance(shape, kind)), None)
    return import_module(f"{__name__}.{name}").summarise if name else describe_binary
