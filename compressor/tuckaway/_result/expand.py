"""From any lossless view back to its data."""

import re

from .._model.errors import TuckawayError
from .._text.gutters import with_numbers
from .._text.values import Parser
from .carried import PLACE, filled
from .lossless import printed
from .lossless.notation import OPENING
from .lossless.strings import stringify
from .tidy import untidy
from .unwrap import frame_in

EXACT, TIDIED, DATA = "TEXT", "OUTPUT", "JSON"
"""The markers of a here-document: for a string as it was, a tidied one, and one that held JSON."""
END_OF_TABLES = "\n[tuckaway: end of the JSON]"
"""Follows tables where other text, which is no client's frame, comes after them."""

_HERE_DOCUMENT = re.compile(
    rf"""(?<=[:,\['"(])<<(?P<marker>(?P<word>{EXACT}|{TIDIED}|{DATA})\d*)(?=[,}}\]'")\\\n]).*\n"""
    r"(?P<text>(?s:.*))\n(?P=marker)(?: \((?P<style>[\w, ]+)\))?(?![^\r\n])"
)
_NOTICE = re.compile(r"^\[tuckaway\b(?!: end of)|(?<=: )\[tuckaway: ", re.MULTILINE)


def expand(view: str) -> str:
    """The text that a lossless view stands for.

    JSON comes back minified, JSON Lines one to a line, and a printed table as an array of objects. Other
    output comes back with each line in full, without colour or padding. A preamble or tags stay around it.
    """
    try:
        return _expanded(with_numbers(view))
    except TuckawayError:
        raise
    except (ValueError, LookupError, TypeError, StopIteration, RecursionError) as error:
        remedy = "Pass a view's text unchanged."
        raise TuckawayError(f"This is not a whole lossless view ({error!r}). {remedy}") from None


def _expanded(view: str) -> str:
    start, end = frame_in(view)
    notice = _NOTICE.search(view) if "[tuckaway" in view else None
    here = _HERE_DOCUMENT.search(view) if "<<" in view else None
    if here and not (notice and notice.start() < here.start()):
        line = view.rfind("\n", 0, here.start()) + 1
        wrapper = re.sub(rf"<<{here['marker']}(?!\d)", PLACE, view[line : here.start("text") - 1])
        return view[:line] + filled(wrapper, _string(here)) + view[here.end() :]
    if not notice:
        return view[:start] + untidy(view[start:])
    if view.startswith(printed.OPENING, notice.start()):
        return printed.as_json(view)
    if not view.startswith(OPENING, notice.start()):
        raise TuckawayError("This view is not lossless, so it cannot be expanded. Retrieve its ref instead.")
    from .lossless.decode import json_of

    before, rest = view[: notice.start()], view[notice.start() :]
    tables, has_end, after = rest.partition(END_OF_TABLES)
    if not has_end:
        tables, after = view[notice.start() : end], view[end:]
    return before + json_of(tables) + after


def _string(here: re.Match[str]) -> str:
    if here["word"] == EXACT:
        return here["text"]
    text = _expanded(here["text"])
    if not here["style"]:
        return text
    values = list(map(Parser().parse, text.split("\n")))
    return stringify(values if "lines" in here["style"] else values[0], here["style"])
