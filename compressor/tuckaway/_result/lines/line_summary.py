"""The summary of lines."""

from collections.abc import Iterator

from ..._text.source import Source
from ..ranking import weights
from ..ranking.candidate import Candidate
from ..spec import ViewSpec
from . import log_summary, page_summary, transcript_summary
from .excerpt import Excerpt
from .log import Log
from .page import Page
from .transcript import Transcript

_FEW_LINES = 12


def summarise(text: Log | Page | Transcript, spec: ViewSpec) -> str:
    if isinstance(text, Log):
        return log_summary.summarise(text, spec, "fields" if text.kind == "log" else "items")
    if isinstance(text, Page):
        return page_summary.summarise(text, spec)
    return transcript_summary.summarise(text, spec)


def stray_candidates(source: Source, stray: list[int], spec: ViewSpec) -> Iterator[Candidate]:
    """Of the lines of `source` that belong to no record, such as titles, totals and warnings."""
    lines = source.plain.lines
    worded = [index for index in stray if index < len(lines) and any(map(str.isalnum, lines[index]))]
    alone = [""] * (max(worded, default=0) + 1)
    for index in worded:
        alone[index] = lines[index]
    text = Transcript("text", Source("\n".join(alone)))
    if len(worded) > _FEW_LINES:
        return transcript_summary.candidates(text, spec)
    excerpt = Excerpt(text, spec)
    return (Candidate([[excerpt.line(index)]], weights.OVERVIEW) for index in worded)
