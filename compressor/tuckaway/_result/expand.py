"""From any lossless view back to its data."""

import re

from .._model.errors import TuckawayError
from .._text.gutters import with_numbers
from .._text.values import dump
from .lossless.notation import OPENING
from .tidy import untidy
from .unwrap import frame_in

EXACT, TIDIED = "TEXT", "OUTPUT"
"""The markers of a here-document: one for a string as it was, and one for a string that was tidied."""
END_OF_TABLES = "\n[tuckaway: end of the JSON]"
"""Follows tables where other text, which is no client's frame, comes after them."""

_HERE_DOCUMENT = re.compile(
    rf"(?<=[:,\[])<<(?P<marker>(?P<word>{EXACT}|{TIDIED})\d*)(?P<rest>[,}}\]].*)\n"
    r"(?P<text>(?s:.*))\n(?P=marker)(?![^\r\n])"
)
_NOTICE = re.compile(r"^\[tuckaway\b(?!: end of)|(?<=: )\[tuckaway: ", re.MULTILINE)
_STARTS_AS_JSON = re.compile(r'\ufeff?(?:\{"|\[[{\["])')


def expand(view: str) -> str:
    """The text that a lossless view stands for.

    JSON comes back minified, and JSON Lines one to a line. Other output comes back with each line in full,
    without colour, redraws or padding. A preamble or tags stay around it.
    """
    view = with_numbers(view)
    start, end = frame_in(view)
    return view[:start] + _expanded(view[start:end]) + view[end:]


def expands_to(view: str, text: str) -> bool:
    """The proof of a tidied view. It fails where the output itself holds what looks like our notation."""
    try:
        return expand(view) == text
    except TuckawayError:
        return False


def _expanded(body: str) -> str:
    notice = _NOTICE.search(body) if "[tuckaway" in body else None
    here = _HERE_DOCUMENT.search(body)
    if here and not (notice and notice.start() < here.start()):
        string = expand(here["text"]) if here["word"] == TIDIED else here["text"]
        return body[: here.start()] + dump(string) + here["rest"] + body[here.end() :]
    if not notice:
        return _decoded(body) if _STARTS_AS_JSON.match(body) and "\n" not in body else untidy(body)
    if notice.start() and not body.startswith(OPENING, notice.start()):
        raise TuckawayError("This view is not lossless, so it cannot be expanded. Retrieve its ref instead.")
    tables, _, remark = body[notice.start() :].partition(END_OF_TABLES)
    return body[: notice.start()] + _decoded(tables) + remark


def _decoded(view: str) -> str:
    from .lossless import decode

    return decode.expand(view)
