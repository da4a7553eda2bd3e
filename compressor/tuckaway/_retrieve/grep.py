"""Finding the lines, or the values of nested data, that match a pattern.

A view shows `é` where the original may spell `\\u00e9` or `&eacute;`, and a model looks for what it saw. So a
line matches if it does in either spelling.
"""

import html
import json
import re
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from .._model.errors import TuckawayError
from .._model.limits import QUERY_SECONDS
from .._text.values import Json, dump
from .._text.wording import counted
from .line_ranges import spans_of
from .path import values_in

LONG_LINE = 600
_AROUND_MATCH = 160
_MOST_WINDOWS = 2_000
_LINES_AT_ONCE = 2_000
"""The clock is read between searches of this many lines."""
_ESCAPE = re.compile(
    r"(?P<units>(?:\\+u[0-9a-fA-F]{4})+)|\\+(?P<code>x[0-9a-f]{2}|U00[01][0-9a-f]{5})"
    r"""|\\+(?P<plain>["'/nt])|(?P<entity>&#?\w{2,8};)"""
)
_BEGUN: dict[type, str] = {list: "[…", dict: "{…"}
_LINE_BREAK = "⏎"
_PLAIN = {"n": _LINE_BREAK, "t": "\t"}


class _Search(NamedTuple):
    pattern: Any
    remark: str
    deadline: float


def grep(
    lines: Sequence[str], pattern: str, context: int, wanted: str, data: Json
) -> tuple[str, Iterator[str]]:
    """A heading with the count, and the matches. A pattern that misses is tried ignoring case.

    `data` is what the lines spell, if that is nested data on one line, where a line number would say nothing.
    """
    spans = spans_of(wanted, len(lines)) if wanted else [range(len(lines))]
    searched, deadline = sum(map(len, spans)), time.monotonic() + QUERY_SECONDS
    for flags, remark in (("(?m)", ""), ("(?mi)", ", ignoring case")):
        search = _Search(_compile(flags, pattern), remark, deadline)
        hits = _hits(lines, spans, search)
        if data is not None and (by_path := _in_values(data, lines, hits, search)):
            return by_path
        if hits:
            remarks = remark + _remarks(lines, hits, search)
            heading = f"[tuckaway: {len(hits):,} of {searched:,} lines match{remarks}]"
            return heading, _with_context(lines, hits, context, search.pattern)
    return "", iter([f"[tuckaway: no match in {counted(searched, 'line')}, even ignoring case]"])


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


def _hits(lines: Sequence[str], spans: Sequence[range], search: _Search) -> dict[int, str]:
    """By index and in order, the lines that match, each in a spelling that does."""
    hits: dict[int, str] = {}
    for span in spans:
        for start in span[::_LINES_AT_ONCE]:
            text = "\n".join(lines[start : min(start + _LINES_AT_ONCE, span.stop)])
            for spelling in dict.fromkeys((_ESCAPE.sub(_unescaped, text), text)):
                hits |= {start + index: line for index, line in _matching(spelling, search)}
    return dict(sorted(hits.items()))


def _matching(text: str, search: _Search) -> Iterator[tuple[int, str]]:
    data, index, at = text.encode(errors="replace"), 0, 0
    while at <= len(data):
        if time.monotonic() > search.deadline:
            raise TuckawayError(f"grep took over {QUERY_SECONDS:g} s. Narrow the pattern, or add lines.")
        if not (found := search.pattern.search(data, at)):
            return
        index += data.count(b"\n", at, found.start())
        start, end = data.rfind(b"\n", 0, found.start()) + 1, data.find(b"\n", found.start())
        at = len(data) + 1 if end < 0 else end + 1
        yield index, data[start : at - 1].decode()
        index += 1


def _unescaped(escape: re.Match[str]) -> str:
    if escape["plain"]:
        return _PLAIN.get(escape["plain"], escape["plain"])
    if escape["code"]:
        text = chr(min(int(escape["code"][1:], 16), 0x10FFFF))
    elif escape["units"]:
        text = json.loads('"' + re.sub(r"\\+", r"\\", escape["units"]) + '"')
    else:
        text = html.unescape(escape["entity"])
    return text.replace("\n", _LINE_BREAK)


def _remarks(lines: Sequence[str], hits: dict[int, str], search: _Search) -> str:
    remarks = ""
    if any(len(line) > LONG_LINE for line in hits.values()):
        places = _places(hits, search)
        remarks += f", in {counted(places, 'place')}" if places <= _MOST_WINDOWS else ""
    if any(line != lines[index] for index, line in hits.items()):
        remarks += ". Where only that matches, a line is shown with its escapes resolved"
    return remarks


def _places(hits: dict[int, str], search: _Search) -> int:
    """How often the pattern matches, counted no further than is ever shown."""
    matches = search.pattern.finditer("\n".join(hits.values()).encode())
    return sum(1 for _ in islice(matches, _MOST_WINDOWS + 1))


def _in_values(
    data: Json, lines: Sequence[str], hits: dict[int, str], search: _Search
) -> tuple[str, Iterator[str]] | None:
    """Each value that matches together with its key, under its path.

    None if the pattern matches more often than that in the text, as one that spans two fields does.
    """
    colon = ": " if '": ' in max(lines, key=len)[:LONG_LINE] else ":"
    members = [_member(key, value, colon) for _, key, value in values_in(data)]
    matching = _hits(members, [range(len(members))], search)
    if not matching or _places(matching, search) < _places(hits, search):
        return None

    def shown() -> Iterator[str]:
        for index, (path, _, value) in enumerate(values_in(data)):
            if index in matching:
                text = _member(None, value, colon)
                parts = [text] if len(text) <= LONG_LINE else list(_windows(matching[index], search.pattern))
                yield from (f"{path}: {part}\n" for part in parts)

    return f"[tuckaway: {len(matching):,} of {len(members):,} values match{search.remark}]", shown()


def _member(key: str | None, value: Json, colon: str) -> str:
    """As JSON spells it. An array or object that is not empty is only begun, since its values come next."""
    text = _BEGUN[type(value)] if value and type(value) in _BEGUN else dump(value)
    return text if key is None else f"{dump(key)}{colon}{text}"


def _with_context(lines: Sequence[str], hits: dict[int, str], context: int, pattern: Any) -> Iterator[str]:
    done = 0
    for hit in hits:
        first = max(hit - context, done)
        if context and done and first > done:
            yield "--\n"
        done = max(min(hit + context + 1, len(lines)), done)
        for index in range(first, done):
            line = hits.get(index, lines[index])
            if len(line) <= LONG_LINE:
                yield f"{index + 1}{':' if index in hits else '-'} {line}\n"
            elif index in hits:
                yield from (f"{index + 1}: {window}\n" for window in _windows(line, pattern))
            else:
                yield f"{index + 1}- {line[:LONG_LINE]}…\n"


def _windows(line: str, pattern: Any) -> Iterator[str]:
    """The text around each match in a long line."""
    data, shown = line.encode(), 0
    matches = pattern.finditer(data)
    for found in islice(matches, _MOST_WINDOWS):
        if found.end() > shown or not shown:
            start = max(found.start() - _AROUND_MATCH, 0)
            shown = min(found.end(), found.start() + 2 * LONG_LINE) + _AROUND_MATCH
            yield "…" * (start > 0) + data[start:shown].decode(errors="ignore") + "…" * (shown < len(data))
    if next(matches, None):
        yield f"[tuckaway: this line has more than {_MOST_WINDOWS:,} matches. Narrow the pattern.]"
