"""Summaries: one of records, one of lines, and a first page of a document. Each keeps to the budget."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .first_page import first_page
from .lines.line_shape import Lines
from .lines.log import json_log
from .records.shapes import Records
from .shape import Document, Shape
from .spec import Draft, ViewSpec
from .unwrap import cut_notice

_NOT_UTF8 = "[tuckaway: the text is not valid UTF-8, and \ufffd stands for the bad bytes]"
_ATTEMPTS = (1, 0.9, 0.66)


def summary_of(shape: Shape, spec: ViewSpec) -> Draft:
    """The packer counts line by line, which is nearly exact. This makes the budget a certainty."""
    summarise = _summariser(json_log(shape) or shape)
    warnings = "".join(f"\n{warning}" for warning in _warnings(shape) if warning)
    room = spec.budget - spec.count(warnings)
    for share in _ATTEMPTS:
        text = summarise(replace(spec, budget=int(room * share))) + warnings
        if (tokens := spec.count(text)) <= spec.budget:
            return Draft(shape.kind, "summary", text, tokens)
    text = replace(spec, within="").notice("a result too large for the budget, not shown", "offset=0")
    return Draft(shape.kind, "summary", text, spec.count(text))


def _summariser(shape: Shape) -> Callable[[ViewSpec], str]:
    # A short-lived process sees one shape, so each summariser is imported when it is first needed.
    if isinstance(shape, Records):
        from .records import summary

        return partial(summary.summarise, shape)
    if isinstance(shape, Lines):
        from .lines import line_summary

        return partial(line_summary.summarise, shape)
    return partial(first_page if isinstance(shape, Document) else _of_binary, shape)


def _of_binary(shape: Shape, spec: ViewSpec) -> str:
    opening = repr(shape.source.raw[:16])
    return replace(spec, within="").notice(f"binary data, not shown, which starts {opening}", "grep")


def _warnings(shape: Shape) -> list[str]:
    """What was already wrong with the result. A summary must not hide that."""
    if shape.kind == "binary":
        return []
    return [
        "" if shape.source.exact else _NOT_UTF8,
        "" if isinstance(shape, Document) else cut_notice(shape.source),
    ]
