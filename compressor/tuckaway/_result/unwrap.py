"""Taking off what a client puts around a tool's output, so that the output itself can be recognised.

Only the content decides, so `retrieve` finds the payload that the view was made from. Whatever is taken
off goes back around the view.
"""

import re
from dataclasses import dataclass
from itertools import count

from .._runtime.cached import cached_property
from .._text.signals import line_of_cut
from .._text.source import Source, once_per_source
from .._text.values import Json, dump
from .formats import recognise
from .records.shapes import Nested

_REACH = 4_000
"""How many characters at either end may belong to a frame."""

_TAG = r"(?:[\w-]*[_-])?(?:output|stdout|context|contents?|result|response|file|error)(?:[_-][\w-]+)?"
_STATUS = (
    r"[\[(<]?(?:the )?(?:exit(?:ed with(?: exit)?)?[ _](?:code|status)|return ?code|wall time|cwd>"
    r"|(?:process|command) (?:(?:exited|running) with|completed|finished|executed)"
    r"|signal:|background pids:|process group pgid:|(?:error|stderr): \((?:none|empty)\)|shell cwd was reset"
    r"|current (?:working )?directory:|python interpreter:|open file:|end of file|bash-\$)"
)
"""How a line starts in which a client tells how a command ran."""
_OPENING_TAG = re.compile(
    rf"""\A (?P<fields> (?: <(?P<field>[\w-]+)> [^<]*+ </(?P=field)> \s*+ )*? )
         <(?P<tag>{_TAG}) (?:\ [^<>\n]*)? > \r?\n""",
    re.VERBOSE,
)
_CLOSING_TAG = re.compile(rf"(?:\r?\n)?</(?P<tag>{_TAG})>\s*\Z")
_LABEL = r"(?:(?:command )?output|stdout|observation|execution result of \S+|\[\w+ for .*\] result):"
_LABEL += r"(?: ?\r?\n| )(?:(?:total output lines|warning: truncated output).*\n+)*"
_PREAMBLE = re.compile(
    rf"(?:(?:command:|chunk id:|script \w+\n|{_STATUS})(?s:.*?)\n)??{_LABEL}|(?:{_STATUS}.{{0,80}}\n)+"
    r"|<(system[_-]\w+)>(?s:.*?)</\1>\n+",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    rf"\n(?:<(?P<tag>system[_-]\w+|\w+_(?:metadata|details))>(?s:.*)</(?P=tag)>|<stderr>\s*</stderr>"
    rf"|(?:{_STATUS}.{{0,200}}\n?)++)\s*\Z",
    re.IGNORECASE,
)
_TITLE = re.compile(r"""\A(?:.{0,200}\n){0,5}?(?:[^\n{\["]{1,200}: ?)??(?=\{\s*"|\[\s*[{\["])""")
_AFTER_JSON = re.compile(r"(?<=[}\]])\r?\n(?:(?![\s{}\[\]\"]).{0,200}(?<![}\]])(?:\n|\Z)|\r?\n){1,5}\Z")

_PREVIEW = re.compile(r"\s*<persisted-output>\s+Output too large.*?saved to: (?P<file>.+)")

_DEEPEST_STRING = 4
_MOST_MEMBERS = 40
"""JSON with more members than this beside a long string is data in its own right."""


@dataclass(frozen=True)
class Framed:
    """Text between other text: a preamble, tags, a title, or the output of neighbouring commands."""

    before: str
    body: str
    after: str
    exact: bool = True

    @cached_property
    def payload(self) -> Source:
        """The body, after a blank line for each line before it, so that its lines keep their numbers."""
        return Source("\n" * self.before.count("\n") + self.body, exact=self.exact)


@dataclass(frozen=True)
class Carried:
    """JSON that mainly carries one long string, such as a command's output or a file."""

    value: Json
    keys: tuple[str | int, ...]
    content: Source

    @property
    def path(self) -> str:
        """Where the string is, as `retrieve` spells it."""
        steps = (f".{key}" if str(key).isidentifier() else f"[{dump(key)}]" for key in self.keys)
        return "".join(steps).lstrip(".")

    def opening(self, marker: str) -> str:
        """The JSON on one line, with `<<MARKER` in place of the string, as in a here-document."""
        return dump(_replaced(self.value, self.keys, f"<<{marker}".encode()))


@once_per_source
def unwrap(source: Source) -> Framed | None:
    """The result without its frames, which may nest. None if it has none."""
    start, end = frame_in(source.raw)
    framed = _cut(source, start, end)
    return _titled(source, start, end) or (framed if end - start < len(source.raw) else None)


def payload_of(source: Source) -> Source:
    """What to recognise: the result without its frames, with its lines numbered as in the whole."""
    framed = unwrap(source)
    return framed.payload if framed else source


@once_per_source
def cut_notice(source: Source) -> str:
    """A line for any view of, or reply about, text that was cut before it came here. Empty for whole text."""
    if preview := _PREVIEW.match(source.text, 0, _REACH):
        return (
            f"[tuckaway: this text is only a preview, cut by the client. The whole is in {preview['file']}]"
        )
    line = line_of_cut(source.text)
    return f"[tuckaway: line {line} says that the output was cut, so counts may be too low]" if line else ""


def frame_in(text: str) -> tuple[int, int]:
    """Where the output starts and ends, inside a client's preamble, tags and trailer."""
    start, end = 0, len(text)
    while True:
        head, tail_start = text[start : min(start + _REACH, end)], max(end - _REACH, start)
        tail = text[tail_start:end]
        if trailer := _TRAILER.search(tail):
            end = tail_start + trailer.start()
        elif tags := _tags(head, tail):
            start, end = start + tags[0], max(tail_start + tags[1], start + tags[0])
        elif preamble := _PREAMBLE.match(head):
            start += preamble.end()
        else:
            return start, end


@once_per_source
def carried_by(source: Source) -> Carried | None:
    shape = recognise(source)
    if not (isinstance(shape, Nested) and shape.kind == "json" and shape.faithful) or shape.stream:
        return None
    found = _long_string(shape.value, len(source.text) // 3, _DEEPEST_STRING)
    if not found or 2 * len(dump(found[1])) < len(source.text.strip()):
        return None
    return Carried(shape.value, found[0], Source(found[1], exact=source.exact))


def unused_marker(word: str, *texts: str) -> str:
    """A word to end a here-document, which no line of it and nothing in its opening can be taken for."""
    markers = (f"{word}{number or ''}" for number in count())
    return next(m for m in markers if not any(f"<<{m}" in text or f"\n{m}" in f"\n{text}" for text in texts))


def _cut(source: Source, start: int, end: int) -> Framed:
    return Framed(source.raw[:start], source.raw[start:end], source.raw[end:], source.exact)


def _tags(head: str, tail: str) -> tuple[int, int] | None:
    """Where the opening tag ends in `head`, and the closing tag starts in `tail`."""
    opening = _OPENING_TAG.match(head)
    closing = opening and _CLOSING_TAG.search(tail)
    if not opening or not closing or opening["tag"].split("_")[0] != closing["tag"].split("_")[0]:
        return None
    is_xml = head[opening.end() :].lstrip().startswith("<")
    if is_xml and not opening["fields"] and "untrusted" not in opening["tag"]:
        return None
    return opening.end(), closing.start()


def _titled(source: Source, start: int, end: int) -> Framed | None:
    """JSON under a title, in a code fence, or above a closing remark."""
    title = _TITLE.match(source.raw[start : min(start + _REACH, end)])
    if not title:
        return None
    remark = _AFTER_JSON.search(source.raw, max(end - _REACH, start), end)
    stop = remark.start() if remark and remark[0].strip() else end
    around = len(title[0].strip()) + end - stop
    if not around or 4 * around > end - start:
        return None
    framed = _cut(source, start + title.end(), stop)
    if not framed.body.rstrip().endswith(("}", "]")):
        return None
    shape = recognise(framed.payload)
    return framed if isinstance(shape, Nested) and shape.kind == "json" and shape.whole else None


def _long_string(value: Json, length: int, depth: int) -> tuple[tuple[str | int, ...], str] | None:
    """The keys that lead to the longest string of at least `length`, and that string."""
    if type(value) is str:
        return ((), value) if len(value) >= length else None
    if type(value) not in (dict, list) or not depth or len(value) > _MOST_MEMBERS:
        return None
    members = value.items() if type(value) is dict else enumerate(value)
    inner = ((key, _long_string(member, length, depth - 1)) for key, member in members)
    strings = [((key, *found[0]), found[1]) for key, found in inner if found]
    return max(strings, key=lambda found: len(found[1]), default=None)


def _replaced(value: Json, keys: tuple[str | int, ...], new: Json) -> Json:
    if not keys:
        return new
    copy = value.copy()
    copy[keys[0]] = _replaced(value[keys[0]], keys[1:], new)
    return copy
