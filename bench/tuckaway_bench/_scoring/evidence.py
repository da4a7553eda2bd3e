"""Whether an output still holds what a question needs. This is an upper bound on answering it.

Evidence counts only where a reader could tie it together: each string as a whole value, and all of them on
one line, or on one line and the headings that it stands under. `2` in `e2e` or `2.5` is not the value 2,
and a `2` in another row says nothing about this one.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from .._data.json_text import unescape

_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_WORD_START, _WORD_END = r"(?<![A-Za-z0-9_])", r"(?![A-Za-z0-9_])"
# A number is also not whole inside a decimal, an address, a date or a name such as pod-2.
_NUMBER_START, _NUMBER_END = r"(?<![A-Za-z0-9][.-])", r"(?![.-]\d)"
_NUMBERED_LINE = re.compile(r"\s*\d+[:-]")
_LINE_NUMBER = re.compile(r"^\d+: ")
_ADJACENT_LINES = 3


class Shown:
    """A text as a reader would take it in: as it stands, or with its colours and JSON escapes resolved."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_substrings(self, evidence: Sequence[str]) -> bool:
        """Whether each string occurs anywhere, which is the most lenient reading."""
        return all(any(_on_one_row(string) in reading for reading in self._readings) for string in evidence)

    def has_evidence(self, evidence: Sequence[str], original: "Shown") -> bool:
        """Whether the strings stand together as whole values, as far as they did in `original`."""
        values = [original._as_whole_value(string) for string in evidence]
        if self._has_row(values):
            return True
        if not self.has_substrings(evidence):
            return False
        if original._has_row(values, with_headings=False):
            return False
        # An entry that took several lines may do so here: adjacent lines, or a stretch kept as it was.
        return any(
            len(stretch) <= _ADJACENT_LINES or _squeeze("".join(stretch)) in original._squeezed
            for stretch in self._stretches(values)
        )

    def has_signal(self, spellings: Sequence[str]) -> bool:
        plain = _ANSI.sub("", self._text)
        return any(spelling in plain for spelling in spellings)

    @cached_property
    def _readings(self) -> set[str]:
        rows = (_on_one_row(unescape(line)) if "\\" in line else line for line in self._text.split("\n"))
        return {self._text, _ANSI.sub("", self._text), "\n".join(rows)}

    @cached_property
    def _squeezed(self) -> str:
        return "\n".join(map(_squeeze, self._readings))

    def _as_whole_value(self, string: str) -> re.Pattern[str]:
        """Long evidence is cut mid-word, so an end must be whole only if it is whole in this text."""
        start = _WORD_START + (_NUMBER_START if string[:1].isdigit() else "") if string[:1].isalnum() else ""
        end = _WORD_END + (_NUMBER_END if string[-1:].isdigit() else "") if string[-1:].isalnum() else ""
        literal = re.escape(_on_one_row(string))
        # Looking behind from the string's end lets the search skip ahead to the string itself.
        whole_start = f"(?<={start}{literal})"
        for ends in (whole_start + end, whole_start, end):
            pattern = re.compile(literal + ends)
            if any(map(pattern.search, self._readings)):
                return pattern
        return re.compile(literal)

    def _has_row(self, values: Sequence[re.Pattern[str]], with_headings: bool = True) -> bool:
        for reading in self._readings:
            lines = reading.split("\n")
            found = [_line_numbers(value, reading) for value in values]
            for number in set().union(*found) if all(found) else ():
                row = {number, *(_headings(lines, number) if with_headings else ())}
                if all(row & numbers for numbers in found):
                    return True
        return False

    def _stretches(self, values: Sequence[re.Pattern[str]]) -> Iterator[list[str]]:
        """The shortest run of lines that holds every value, for each line where one can end."""
        for reading in self._readings:
            lines = reading.split("\n")
            latest: dict[re.Pattern[str], int] = {}
            places = [(number, value) for value in values for number in _line_numbers(value, reading)]
            for number, value in sorted(places, key=lambda place: place[0]):
                latest[value] = number
                if len(latest) == len(set(values)):
                    yield lines[min(latest.values()) : number + 1]


def _on_one_row(text: str) -> str:
    """A line break that the output shows escaped does not end its row."""
    return text.replace("\n", "\v")


def _line_numbers(value: re.Pattern[str], text: str) -> set[int]:
    numbers, number, position = set(), 0, 0
    for match in value.finditer(text):
        number += text.count("\n", position, match.start())
        position = match.start()
        numbers.add(number)
    return numbers


def _headings(lines: list[str], number: int) -> Iterator[int]:
    """The less indented lines above, line numbers aside, and what heads a run of numbered lines."""
    if _NUMBERED_LINE.match(lines[number]):
        yield from _less_indented(lines, number, partial(_LINE_NUMBER.sub, ""))
        while number and _NUMBERED_LINE.match(lines[number]):
            number -= 1
        if not _NUMBERED_LINE.match(lines[number]):
            yield number
    yield from _less_indented(lines, number)


def _less_indented(lines: list[str], number: int, read: Callable[[str], str] = str) -> Iterator[int]:
    depth = _indent(read(lines[number]))
    while depth and number:
        number -= 1
        line = read(lines[number])
        if line.strip() and _indent(line) < depth:
            depth = _indent(line)
            yield number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _squeeze(text: str) -> str:
    return "".join(text.split())
