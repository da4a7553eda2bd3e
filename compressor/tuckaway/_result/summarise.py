"""Summaries. Each shape has a module that offers candidates, and `pack` chooses among them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from .._text.signals import line_of_cut
from .first_page import describe_binary
from .lines.log import Log, json_log
from .lines.page import Page
from .lines.transcript import Transcript
from .records.shapes import Records
from .shape import Document, Shape
from .spec import Draft, ViewSpec

Summariser = Callable[[Any, ViewSpec], str]

# A short-lived process sees one shape, so each module is imported when it is first needed.
_MODULES = {
    Records: "records.summary",
    Log: "lines.line_summary",
    Transcript: "lines.line_summary",
    Page: "lines.line_summary",
}
_NOT_UTF8 = "\n[tuckaway: the text is not valid UTF-8, and \ufffd stands for the bad bytes]"
_CUT = "\n[tuckaway: line {} says that something was cut from the output, so counts may be too low]"
_ATTEMPTS = (1, 0.9, 0.66)


def summary_of(shape: Shape, spec: ViewSpec, summarise: Summariser | None = None) -> Draft:
    """The packer counts line by line, which is nearly exact. This makes the budget a certainty."""
    if not summarise and (log := json_log(shape)):
        from .lines.log_summary import summarise as summarise_log

        shape, summarise = log, partial(summarise_log, table="items")
    summarise = summarise or _summariser(shape)
    warning = "" if summarise is describe_binary else _warnings(shape)
    room = spec.budget - spec.count(warning)
    for share in _ATTEMPTS:
        text = summarise(shape, replace(spec, budget=int(room * share))) + warning
        if (tokens := spec.count(text)) <= spec.budget:
            return Draft(shape.kind, "summary", text, tokens)
    text = replace(spec, within="").notice("a result too large for the budget, not shown", "offset=0")
    return Draft(shape.kind, "summary", text, spec.count(text))


def _warnings(shape: Shape) -> str:
    """What was already wrong with the result. A summary must not hide that."""
    cut = None if isinstance(shape, Document) else line_of_cut(shape.source.text)
    return ("" if shape.source.exact else _NOT_UTF8) + (_CUT.format(cut) if cut else "")


def _summariser(shape: Shape) -> Summariser:
    name = next((name for kind, name in _MODULES.items() if isinstance(shape, kind)), None)
    return import_module(f"{__package__}.{name}").summarise if name else describe_binary
