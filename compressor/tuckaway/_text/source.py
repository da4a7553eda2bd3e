"""A tool result as text and as lines."""

import codecs
import re
from collections.abc import Callable
from functools import wraps
from itertools import pairwise
from typing import Any, TypeVar

from .._runtime.cached import cached_property

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[()][0-~]|[=>78M])")
"""Colours and moves of the cursor. An escape that carries text, such as a link's address, is none."""
_CARET_COLOURS = re.compile(r"\^\[\[[\d;]*m")
"""How some CI services print a colour."""
_LINE_NUMBER = re.compile(r" *(\d{1,9})(?:\t|→|[:|] ?|$)")
_NUL_SEPARATED = re.compile(r"(?=.*?[^\0]{2})(?:[^\0-\x08\n]++\0?+)++")
"""Names that end in NUL where others end in a line break, as `find -print0` writes them."""
_WORD = re.compile(r"(?<!\w)[^\W\d][\w.-]*")
"""A name keeps its digits, as `part-12.csv` does. A unit that is joined to its figure is no word."""
_PROGRESS = re.compile(
    r"(?<![^ (\[])(?:[\d.]+ ?%|[\d.]+ ?[a-zA-Z]*(?: ?/ ?| of )[\d.]+[a-zA-Z]*),?(?![^ )\]|:])"
    r"|[a-zA-Z]/s\b|(?: +[\d-]+:[\d-]{2}:[\d-]{2}){3}"
)
"""What a meter shows: a percentage or a fraction as a word of its own, a rate, or curl's three times."""
_SAMPLE_LINES = 90
_SAMPLE_PLACES = sorted(step * 0.618_034 % 1 for step in range(_SAMPLE_LINES))
_SAMPLE_WIDTH = 240


class Source:
    """Text with one kind of line end. Line numbers everywhere count the `\\n` of the original."""

    def __init__(self, text: str, *, exact: bool = True) -> None:
        self.raw = text
        # A lone carriage return ends a line only if it is the only kind of line end there is.
        self.text = text.replace("\r\n" if "\n" in text else "\r", "\n") if "\r" in text else text
        if exact and "\0" in text and _NUL_SEPARATED.fullmatch(text):
            self.text = text.replace("\0", "\n")
        self.exact = exact
        """False if some bytes were not text and are shown as U+FFFD."""
        self._derived: dict[object, Any] = {}

    @classmethod
    def of(cls, result: str | bytes) -> "Source":
        if isinstance(result, str) and result.isascii():
            return cls(result)  # as it would decode, without a copy
        data = to_bytes(result)
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
        return cls(text, exact="\ufffd" not in text or text.count("\ufffd") == data.count("\ufffd".encode()))

    @property
    def is_binary(self) -> bool:
        return self.text.count("\0", 0, 8_000) > 2

    @cached_property
    def lines(self) -> list[str]:
        """The lines up to the last that is not blank."""
        lines = self.text.split("\n")
        while lines and not lines[-1].strip():
            lines.pop()
        return lines

    @cached_property
    def plain(self) -> "Source":
        """The same lines without colour. Every other character stays, also before a carriage return."""
        text = without_colour(self.text)
        return self if text == self.text else Source(text, exact=self.exact)

    @cached_property
    def without_redraws(self) -> "Source":
        """The plain lines, less each frame that a later one on its line repeats with other figures.

        This omits text, so only a summary may show it. It is `plain` itself where no frame is left out.
        """
        plain = self.plain
        if "\r" not in plain.text:
            return plain
        text = "\n".join(_distinct_frames(line) if "\r" in line else line for line in plain.text.split("\n"))
        return plain if text == plain.text else Source(text, exact=self.exact)

    @cached_property
    def sample(self) -> list[str]:
        """The starts of some lines that are not blank, spread over the text: enough to recognise it."""
        lines = self.lines
        if len(lines) > _SAMPLE_LINES:  # at uneven steps, which no repeating layout can fall between
            lines = [lines[int(len(lines) * place)] for place in _SAMPLE_PLACES]
        return [line[:_SAMPLE_WIDTH] for line in lines if line and not line.isspace()]

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the lines look numbered. A guess, for recognition: only the call can say that they are."""
        numbers = [int(found[1]) for line in self.lines[:40] if (found := _LINE_NUMBER.match(line))]
        steps = sum(later == earlier + 1 for earlier, later in pairwise(numbers))
        return steps >= 0.7 * len(self.lines[:40]) and self.share(_LINE_NUMBER) > 0.85

    def without_number(self, line: str) -> str:
        found = _LINE_NUMBER.match(line) if self.is_numbered else None
        return line[found.end() :] if found else line

    def share(self, pattern: re.Pattern[str]) -> float:
        """The share of lines that start with `pattern`, estimated from the sample."""
        return sum(map(bool, map(pattern.match, self.sample))) / (len(self.sample) or 1)


_Value = TypeVar("_Value")


def once_per_source(derive: Callable[[Source], _Value]) -> Callable[[Source], _Value]:
    """Keep a function's answer on the source, which is drafted more than once in a conversation."""

    @wraps(derive)
    def remembering(source: Source) -> _Value:
        if derive not in source._derived:
            source._derived[derive] = derive(source)
        value: _Value = source._derived[derive]
        return value

    return remembering


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text) if "\x1b" in text else text


def without_colour(text: str) -> str:
    """For output only. In a file, `^[[0m` is text."""
    return without_escapes(_CARET_COLOURS.sub("", text) if "^[[" in text else text)


def _distinct_frames(line: str) -> str:
    """Of a meter's frames that have the same words, the last. Anything else may be a row, and stays."""
    frames = [frame for frame in line.split("\r") if frame.strip()]
    last = {
        tuple(_WORD.findall(frame)) if _PROGRESS.search(frame) else index: index
        for index, frame in enumerate(frames)
    }
    return line if len(last) == len(frames) else "\r".join(frames[index] for index in sorted(last.values()))


def to_bytes(result: str | bytes) -> bytes:
    """What the store keeps for a result."""
    return result.encode(errors="surrogatepass") if isinstance(result, str) else bytes(result)
