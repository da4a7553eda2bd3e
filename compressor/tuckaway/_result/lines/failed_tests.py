"""The reports of failed tests: a title, and below it a cause and a place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._text.failures import PASSED, TROUBLE, severity_of
from ..._text.signals import any_of, lines_with
from .log import EXCEPTION
from .text import JUDGED_WIDTH

LIBRARY = any_of(r"node_modules|node:internal|site-packages|/rustc/|\.cargo/|at (?:jdk|sun|org\.junit)\.")
"""In a stack frame that is not the user's own."""

_TITLE = any_of(
    r"_{2,} (\w.*?) _{2,}$|\s*--- FAIL: (\S+)|---- (\S+) stdout ----|\s*● (?!Console)(.+)",
    r"\s*\d+\) (.+)|(?:FAIL|ERROR): (\w+ \([\w.]+\))",
)
_TITLE_HINTS = ("__ ", "--- fail", " stdout -", "●", ") ", "fail: ", "error: ")
_PUT_OFF = any_of(r"\s*# (?:\w+ )?(?:skipped|pending|disabled|not yet implemented)\b", ignore_case=True)
"""Some runners list tests that did not run as they list those that failed, with the reason as a comment."""
_PLACE = re.compile(r'[\w./\\-]++(?<=[a-z])(?::|", line )\d+')
_LONGEST_REPORT = 400
_MOST_REPORTS = 5_000


class FailedTest(NamedTuple):
    at: int
    test: str
    cause: str
    place: str
    telling: tuple[int, ...]
    """The indexes of the lines that give its name, cause and place."""
    cause_at: int
    end: int


def failed_tests_in(lines: list[str], lowered: str) -> Iterator[FailedTest]:
    """Only those whose report gives a cause. Some runners print a report twice, and it counts once."""
    titles = [
        (at, title)
        for at in lines_with(_TITLE_HINTS, lowered)
        if (title := _TITLE.match(lines[at], 0, JUDGED_WIDTH))
    ]
    seen: set[tuple[str, str, str]] = set()
    ends = [*(at for at, _ in titles[1:]), len(lines)]
    for (at, title), end in zip(titles if len(titles) <= _MOST_REPORTS else (), ends, strict=False):
        found = _report(lines, range(at, min(end, at + _LONGEST_REPORT)), title[title.lastindex or 0])
        if found and found[1:4] not in seen:
            seen.add(found[1:4])
            yield found


def _report(lines: list[str], extent: range, name: str) -> FailedTest | None:
    body: dict[int, str] = {}
    for index in extent[1:]:
        line = lines[index][:JUDGED_WIDTH]
        if not body and _PUT_OFF.match(line):
            return None
        if line.startswith(("=====", "##[")) or (len(body) < 3 and PASSED.search(line)):
            break
        if line.strip():
            body[index] = line
    # pytest marks the cause with E, and quotes source that may name any exception.
    marked = (index for index, line in body.items() if line.startswith("E  "))
    raised = (index for index, line in body.items() if EXCEPTION.match(line.replace(" [", ": ", 1)))
    worded = (
        index
        for index, line in list(body.items())[:3]
        if "expect" in line or severity_of(line) >= TROUBLE or _PLACE.search(line)
    )
    cause = next(marked, None) or next(raised, None) or next(worded, None)
    if cause is None:
        return None
    places = ((at, _PLACE.search(line)) for at, line in body.items() if not LIBRARY.search(line))
    place_at, place = next(((at, found[0]) for at, found in places if found and "." in found[0]), (cause, ""))
    # Nested suites put the rest of the name on the next lines, and end it with a colon.
    below = [index for index in extent[1:4] if index < cause and index in body]
    named = next(
        (
            below[: count + 1]
            for count, at in enumerate(below)
            if body[at].endswith(":") and at == extent[count + 1]
        ),
        [],
    )
    test = " ".join([name, *(body[index].strip().removesuffix(":") for index in named)])
    text = body[cause].removeprefix("E ").strip()
    return FailedTest(
        extent[0],
        test,
        text,
        place.replace('", line ', ":"),
        (extent[0], *named, place_at, cause),
        cause,
        max(body) + 1,
    )
