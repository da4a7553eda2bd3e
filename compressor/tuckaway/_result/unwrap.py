"""Taking off what a client puts around a tool's output, so that the output itself can be recognised.

Only the content decides, so `retrieve` finds the payload that the view was made from. Whatever is taken
off goes back around the view.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from .._runtime.cached import cached_property
from .._text.signals import line_of_cut
from .._text.source import Source, once_per_source
from .._text.values import Json, dump
from .carried import OPENS_AS_DATA, filled
from .carried import carried_by as carried_by
from .formats import recognise
from .records.shapes import Nested

_REACH = 4_000
"""How many characters at either end may belong to a frame."""
_LONGEST_MESSAGE = 40_000
"""The same for a message in tags, whose start is certain."""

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
    r"|<(system[_-]\w+)>(?s:.*?)</\1>\n+|output too large .*\n+preview \(first .*\n",
    re.IGNORECASE,
)
_TRAILER = re.compile(rf"\n(?:<stderr>\s*</stderr>|(?:{_STATUS}.{{0,200}}\n?)++)\s*\Z", re.IGNORECASE)
_MESSAGE_ENDS = re.compile(r"</(?P<tag>[a-zA-Z]+[_-][\w-]+|system|user|reminder)>\s*\Z")
_BRACKETED = re.compile(r"\n\[(?!tuckaway)[^\W\d_]+:?(?: [^\W\d_]+[,:]?){2}[^\0]*\]\s*\Z")
"""A sentence in brackets."""
_SENTENCE = re.compile(
    r"[\[<(*#>-]* ?(?:[^\W\d_]+[,.:!?'\]]?\w? ){2}[^\W\d_]|[^\W\d_]+(?: [^\W\d_]+)?[.!?]\Z|[^\0-\u2e7f]{6}"
)
_PRINTED_LINE = re.compile(r"\n[ \t]|\A.*\d\d:\d\d:\d\d")
"""An indented line, or a time in the first, which a program's paragraphs have and a person's seldom do."""
_LONGEST_ENDING = 1_500
_TITLES = (
    re.compile(r"""(?:.{0,1000}\n){0,5}?(?=\{\s*"|\[\s*[{\["])"""),
    re.compile(r"""(?:.{0,200}\n){0,5}?[^\n{\["]{1,200}: ?(?=\{\s*"|\[\s*[{\["])"""),
)
"""What may stand before JSON: whole lines, or else a label on its first line."""
_TITLED_SHARE = 4
"""Where more than one part in this many is around it, JSON under a title is an example in a text."""
_REMARK = re.compile(r"(?<=[}\])])\r?\n\s*(?<=\n)(?:[^\s{}\[\]\",)]|\[[^\W\d])")
"""The end of data, and a line that cannot go on with it."""
_MORE_RECORDS = re.compile(r'\n\{".*\}\s*\Z')
_PREVIEW = re.compile(r"(?m)<(?<=^<)persisted-output>\s+Output too large.*?saved to: (?P<file>.+)")


@dataclass(frozen=True)
class Framed:
    """Text between other text: a preamble, tags, a title, or a message that the client appended."""

    before: str
    body: str
    after: str
    exact: bool = True

    @cached_property
    def payload(self) -> Source:
        """The body, after a blank line for each line before it, so that its lines keep their numbers."""
        return Source("\n" * self.before.count("\n") + self.body, exact=self.exact)


class Data(NamedTuple):
    value: Json
    text_with: Callable[[Json], str]
    """The same wrapping around another value."""


@once_per_source
def unwrap(source: Source) -> Framed | None:
    """The result without its frames, which may nest. None if it has none."""
    start, end = frame_in(source.raw)
    framed = _cut(source, start, end) if end - start < len(source.raw) else None
    return _around_data(source, start, end) or framed


def unframed(source: Source) -> Source:
    """The result without its frames, with its lines numbered as in the whole."""
    framed = unwrap(source)
    return framed.payload if framed else source


def payload_of(source: Source) -> Source:
    """What `retrieve` parses: the unframed result, or the core of a wrapper that has no fields."""
    payload = unframed(source)
    carried = carried_by(payload)
    if not carried or isinstance(recognise(payload), Nested):
        return payload
    while carried:
        payload = unframed(carried.content)
        carried = carried_by(payload)
    return payload


def part_at(source: Source, path: str) -> tuple[Source, str]:
    """The innermost wrapped string that a path leads into, or else `source`, and the rest of the path."""
    carried = carried_by(unframed(source))
    if carried and re.match(rf"{re.escape(carried.path)}(?:[.\[]|$)", path):
        return part_at(carried.content, path[len(carried.path) :].lstrip("."))
    return source, path


def data_in(source: Source) -> Data | None:
    """The innermost JSON of a result. JSON Lines are a list."""
    framed = unwrap(source) or Framed("", source.raw, "")
    payload = unframed(source)
    if (carried := carried_by(payload)) and (inner := data_in(carried.content)):
        return Data(
            inner.value,
            lambda new: framed.before + filled(carried.wrapper, inner.text_with(new)) + framed.after,
        )
    shape = recognise(payload) if OPENS_AS_DATA.match(payload.raw) else None
    if not (isinstance(shape, Nested) and shape.kind == "json" and shape.faithful):
        return None
    return Data(
        shape.value,
        lambda new: framed.before + "\n".join(map(dump, new if shape.stream else [new])) + framed.after,
    )


@once_per_source
def cut_notice(source: Source) -> str:
    """A line for any view of, or reply about, text that was cut before it came here. Empty for whole text."""
    if preview := _PREVIEW.search(source.text, 0, _REACH):
        return (
            f"[tuckaway: this text is only a preview, cut by the client. The whole is in {preview['file']}]"
        )
    line = line_of_cut(source.text)
    return f"[tuckaway: line {line} says that the output was cut, so counts may be too low]" if line else ""


def closing_words(text: str) -> str:
    """The sentences that end a text. Though in no tags or brackets, they may be a user's message."""
    tail = text[-_LONGEST_ENDING:].rstrip()
    last_first = (paragraph.lstrip("\n") for paragraph in reversed(tail.split("\n\n")[1:]))
    paragraphs = list(takewhile(_is_written, last_first))
    _, has_lines, last_line = tail.rpartition("\n")
    return "\n\n".join(reversed(paragraphs)) or (last_line if has_lines and _is_written(last_line) else "")


def _is_written(paragraph: str) -> bool:
    return bool(_SENTENCE.match(paragraph)) and not _PRINTED_LINE.search(paragraph)


def frame_in(text: str) -> tuple[int, int]:
    """Where the output starts and ends, inside a client's preamble, tags and trailer."""
    start, end = 0, len(text)
    while True:
        head, tail_start = text[start : min(start + _REACH, end)], max(end - _REACH, start)
        tail = text[tail_start:end]
        if trailer := _TRAILER.search(tail):
            end = tail_start + trailer.start()
        elif message := _message_at(text, start, end):
            end = message
        elif tags := _tags(head, tail):
            start, end = start + tags[0], max(tail_start + tags[1], start + tags[0])
        elif preamble := _PREAMBLE.match(head):
            start += preamble.end()
        else:
            return start, end


def _message_at(text: str, start: int, end: int) -> int:
    """Where a message that the client appended starts, in tags or in brackets. Zero if there is none."""
    reach = max(end - _REACH, start)
    if closing := _MESSAGE_ENDS.search(text, max(end - 200, start), end):
        at = text.rfind(f"\n<{closing['tag']}", max(end - _LONGEST_MESSAGE, start), end)
        is_root = text.startswith("<", start) and "</" not in text[start:at]
        return at if at > start and not is_root and not re.fullmatch(_TAG, closing["tag"]) else 0
    at = text.rfind("\n[", reach, end)
    is_alone = at > start and "\n[" not in text[max(at - _REACH, start) : at] and text[start] != "["
    return at if is_alone and _BRACKETED.match(text, at, end) else 0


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


def _around_data(source: Source, start: int, end: int) -> Framed | None:
    """JSON or a printed object under a title, in a code fence, or above a remark."""
    head = source.raw[start : min(start + _REACH, end)]
    titles = (found[0] for title in _TITLES if (found := title.match(head)))
    title = "" if OPENS_AS_DATA.match(head) else next(titles, None)
    if title is None:
        return None
    last = _end_of_data(source.raw, start + len(title), end)
    around = len(title.strip()) + end - last
    if not around or (title and _TITLED_SHARE * around > end - start):
        return None
    framed = _cut(source, start + len(title), last)
    return framed if _is_json(framed.payload) or (not title and carried_by(framed.payload)) else None


def _end_of_data(text: str, start: int, end: int) -> int:
    if text[start].isalpha():  # an object is printed on one line
        line_end = text.find("\n", start, end)
        return line_end if line_end > max(end - _REACH, 0) and text[line_end:end].strip() else end
    remark = _REMARK.search(text, max(end - _REACH, start), end)
    return remark.start() if remark and not _MORE_RECORDS.search(text, remark.start(), end) else end


def _is_json(source: Source) -> bool:
    """Whether it is nothing but JSON, though that may have been cut."""
    shape = recognise(source)
    if not isinstance(shape, Nested) or shape.kind != "json":
        return False
    return shape.whole or bool(shape.caveats and not shape.stray_lines)
