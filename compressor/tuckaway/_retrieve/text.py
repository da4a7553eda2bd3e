"""Reading an original by line: ranges and grep."""

import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .._model.errors import TuckawayError
from .._model.limits import QUERY_SECONDS
from .._text.source import Source

_RANGE = re.compile(r"L?(\d{1,12})?\s*(?:(-|–|:|\.\.|to)\s*L?(\d{1,12})?)?")
_LONG_LINE = 600
_AROUND_MATCH = 160
_MOST_WINDOWS = 2_000


def numbered_lines(source: Source, wanted: str) -> Iterator[str]:
    lines = source.lines
    return (f"{index + 1}: {lines[index]}\n" for span in _spans(wanted, len(lines)) for index in span)


def grep(source: Source, pattern: str, context: int, wanted: str) -> tuple[str, Iterator[str]]:
    """A heading with the count, and the matching lines. A pattern that misses is tried ignoring case."""
    lines = source.lines
    spans = _spans(wanted, len(lines)) if wanted else [range(len(lines))]
    searched, deadline = sum(map(len, spans)), time.monotonic() + QUERY_SECONDS
    for flags, remark in (("(?m)", ""), ("(?mi)", ", ignoring case")):
        compiled = _compile(flags, pattern)
        hits = sorted({index for span in spans for index in _matching(lines, span, compiled, deadline)})
        if hits:
            heading = f"[tuckaway: {len(hits):,} of {searched:,} lines match{remark}]"
            return heading, _with_context(lines, hits, context, compiled)
    return "", iter([f"[tuckaway: no match in {searched:,} lines, even ignoring case]"])


def _spans(wanted: str, total: int) -> list[range]:
    spans = []
    for part in wanted.strip("[] ").split(","):
        found = _RANGE.fullmatch(part.strip())
        if not found or not (found[1] or found[3]):
            raise TuckawayError(f'Cannot read lines={wanted[:80]!r}. Write "120-160", "7" or "5-9,40-".')
        if found[1] is None:  # "-20" is the last twenty
            first, last = max(total - int(found[3]) + 1, 1), total
        else:
            first = max(int(found[1]), 1)
            last = int(found[3]) if found[3] else total if found[2] else first
        if first > min(last, total):
            raise TuckawayError(f"There are no lines {part.strip()}. The text has lines 1-{total}.")
        spans.append(range(first - 1, min(last, total)))
    return spans


def _compile(flags: str, pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    try:
        return re2.compile((flags + pattern).encode(errors="replace"), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace(flags, "")[:200]
        advice = "Escape ( [ * + ? to match them as text. RE2 has no lookaround or backreferences."
        raise TuckawayError(f"Bad regex: {reason}. {advice}") from None


def _matching(lines: list[str], span: range, compiled: Any, deadline: float) -> Iterator[int]:
    """Search a few thousand lines in each call, and look at the clock between calls."""
    for start in span[::2_000]:
        data = "\n".join(lines[start : min(start + 2_000, span.stop)]).encode()
        index, at = start, 0
        while True:
            if time.monotonic() > deadline:
                raise TuckawayError(f"grep took over {QUERY_SECONDS:g} s. Narrow the pattern, or add lines.")
            found = compiled.search(data, at)
            if not found:
                break
            index += data.count(b"\n", at, found.start())
            yield index
            at, index = data.find(b"\n", found.start()) + 1, index + 1
            if not at:
                break


def _with_context(lines: list[str], hits: list[int], context: int, compiled: Any) -> Iterator[str]:
    matching, done = set(hits), 0
    for hit in hits:
        first = max(hit - context, done)
        if context and done and first > done:
            yield "--\n"
        done = max(min(hit + context + 1, len(lines)), done)
        for index in range(first, done):
            line = lines[index]
            if len(line) <= _LONG_LINE:
                yield f"{index + 1}{':' if index in matching else '-'} {line}\n"
            elif index in matching:
                yield from (f"{index + 1}: {window}\n" for window in _windows(line, compiled))
            else:
                yield f"{index + 1}- {line[:_LONG_LINE]}…\n"


def _windows(line: str, compiled: Any) -> Iterator[str]:
    """The text around each match in a long line."""
    data, shown = line.encode(), 0
    matches = compiled.finditer(data)
    for found in islice(matches, _MOST_WINDOWS):
        if found.end() > shown or not shown:
            start = max(found.start() - _AROUND_MATCH, 0)
            shown = min(found.end(), found.start() + 2 * _LONG_LINE) + _AROUND_MATCH
            yield "…" * (start > 0) + data[start:shown].decode(errors="ignore") + "…" * (shown < len(data))
    if next(matches, None):
        yield f"[tuckaway: this line has more than {_MOST_WINDOWS:,} matches. Narrow the pattern.]"
