"""The reports of failed tests: a title, and below it a cause and a place."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from ..._runtime import deadline
from ..._text.failures import PASSED, TROUBLE, severity_of
from ..._text.signals import any_of, lines_with
from .line_shape import JUDGED_WIDTH, Block
from .traces import EXCEPTION, LIBRARY

_TITLE = any_of(
    r"_{2,} (\w.*?) _{2,}$|\s*--- FAIL: (\S+)|---- (\S+) stdout ----|\s*● (?!Console)(.+)",
    r"\s*\d+\) (.+)|(?:FAIL|ERROR): (\w+ \([\w.]+\))",
)
_TITLE_HINTS = ("__ ", "--- fail", " stdout -", "●", ") ", "fail: ", "error: ")
_PUT_OFF = any_of(r"\s*# (?:\w+ )?(?:skipped|pending|disabled|not yet implemented)\b", ignore_case=True)
"""Some runners list tests that did not run as they list those that failed, with the reason as a comment."""
_PLACE = re.compile(r'[\w./\\-]++(?<=[a-z])(?::|", line )\d+')
_LONGEST_REPORT = 400
_OPENING_LINES = 3
_DEEPEST_SUITE = 3


class FailedTest(NamedTuple):
    block: Block
    """Its head gives its name, place and cause."""
    test: str
    cause: str
    place: str
    cause_at: int


def failed_tests_in(lines: list[str], lowered: str) -> Iterator[FailedTest]:
    """Only those whose report gives a cause."""
    titles = [
        (at, title)
        for at in lines_with(_TITLE_HINTS, lowered)
        if (title := _TITLE.match(lines[at], 0, JUDGED_WIDTH))
    ]
    ends = [*(at for at, _ in titles[1:]), len(lines)]
    for (at, title), end in zip(titles, ends, strict=False):
        deadline.check()
        if found := _report(lines, range(at, min(end, at + _LONGEST_REPORT)), title[title.lastindex or 0]):
            yield found


def _report(lines: list[str], extent: range, name: str) -> FailedTest | None:
    body = _body(lines, extent)
    cause = _cause(body)
    if cause is None or _PUT_OFF.match(body[min(body)]):
        return None
    places = ((at, _PLACE.search(line)) for at, line in body.items() if not LIBRARY.search(line))
    place_at, place = next(((at, found[0]) for at, found in places if found and "." in found[0]), (cause, ""))
    # Nested suites put the rest of the name on the next lines, and end it with a colon.
    below = list(takewhile(body.__contains__, range(extent[1], min(cause, extent[1] + _DEEPEST_SUITE))))
    named = next((below[: depth + 1] for depth, at in enumerate(below) if body[at].endswith(":")), [])
    test = " ".join([name, *(body[index].strip().removesuffix(":") for index in named)])
    block = Block(extent[0], max(body) + 1, (extent[0], *named, place_at, cause))
    return FailedTest(
        block, test, body[cause].removeprefix("E ").strip(), place.replace('", line ', ":"), cause
    )


def _body(lines: list[str], extent: range) -> dict[int, str]:
    """The lines below a title that are not blank, up to the next section."""
    body: dict[int, str] = {}
    for index in extent[1:]:
        line = lines[index][:JUDGED_WIDTH]
        if line.startswith(("=====", "##[")) or (len(body) < _OPENING_LINES and PASSED.search(line)):
            break
        if line.strip():
            body[index] = line
    return body


def _cause(body: dict[int, str]) -> int | None:
    # pytest marks the cause with E, and quotes source that may name any exception.
    marked = (index for index, line in body.items() if line.startswith("E  "))
    raised = (index for index, line in body.items() if EXCEPTION.match(line.replace(" [", ": ", 1)))
    worded = (
        index
        for index, line in islice(body.items(), _OPENING_LINES)
        if "expect" in line or severity_of(line) >= TROUBLE or _PLACE.search(line)
    )
    return next(chain(marked, raised, worded), None)
