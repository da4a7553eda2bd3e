"""Output that is read in order: tests, builds, CI jobs and any text with no better shape."""

import re
from bisect import bisect
from dataclasses import dataclass
from typing import NamedTuple

from ..._model.cached import cached_property
from ..._text.signals import lines_with
from .base import Shape
from .table import Table

RUNNER_STAMP = re.compile(r"\ufeff?\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]?(?: |$)")

_SEVERITY = r"(?P<severity>(?:fatal )?error|warning)"
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(][^:(]*+)[:(](?P<line>\d+)(?:[:,]\d+)*\)?"
_DIAGNOSTIC = re.compile(
    rf"\s*(?:\[\w+\] |##\[\w+\]|\d+>)?{_PLACE} ?[:-]? +(?:{_SEVERITY}(?: (?P<code>[A-Z]+\d+))? ?: *"
    r"|(?P<lint>[A-Z]{1,4}\d{3,4}):? )(?P<message>.*)"
)
_HEADLINE = re.compile(
    rf"\s*(?:{_SEVERITY}(?:\[(?P<code>[\w-]+)\])?:|(?P<lint>[A-Z]{{1,4}}\d{{3,4}})) (?P<message>.*)"
)
_ARROW = re.compile(rf"\s*--> {_PLACE}")
_UNDER_FILE = re.compile(
    rf"\s+(?P<line>\d+):\d+\s+{_SEVERITY}\s+(?P<message>.*?\S)(?:  +(?P<code>[@\w/-]+))?$"
)
_TRAILING_CODE = re.compile(r"[\[(]([a-zA-Z-][\w=+/-]*)[\])]\s*$")
_WRAPPED_CODE = re.compile(r" \[[\w-]+\]\s*")
_LINT_CODE = re.compile(r":\d+:? [A-Z]{1,4}\d{3,4}\b")
_WIDTH = 600


class Diagnostic(NamedTuple):
    at: int
    file: str
    line: str
    severity: str
    code: str
    message: str
    end: int
    """The index after its last line: a message may wrap, or give its place on the next line."""


@dataclass(eq=False)
class Transcript(Shape):
    @cached_property
    def lines(self) -> list[str]:
        """The lines without colour, redraws or the time that a CI runner puts before each."""
        plain = self.source.plain
        if self.source.share(RUNNER_STAMP) < 0.6:
            return plain.lines
        return [line[stamp.end() :] if (stamp := RUNNER_STAMP.match(line)) else line for line in plain.lines]

    @cached_property
    def lowered(self) -> str:
        return "\n".join(self.lines).lower()

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """What compilers and linters say about a place in a file."""
        indexes = lines_with(("error", "warning", "--> "), self.lowered)
        if any(map(_LINT_CODE.search, self.source.plain.sample)):
            indexes = list(range(len(self.lines)))
        return [found for index in indexes if (found := self._diagnostic(index))]

    def _diagnostic(self, index: int) -> Diagnostic | None:
        line, arrow = self.lines[index][:_WIDTH], None
        if found := _DIAGNOSTIC.match(line):
            parts = found.groupdict()
        elif (arrow := _ARROW.match(line)) and (found := _HEADLINE.match(self.lines[index - 1][:_WIDTH])):
            parts, index = found.groupdict() | arrow.groupdict(), index - 1
        elif "  " in line[:4] and (found := _UNDER_FILE.match(line[:300])):
            above = bisect(self._unindented, index)
            parts = found.groupdict() | {"file": self.lines[self._unindented[above - 1]] if above else ""}
        else:
            return None
        if not re.search(r"[./\\]\w*[A-Za-z]", parts["file"]):
            return None
        code, end = parts["code"] or parts.get("lint"), index + 1 + bool(arrow)
        message = parts["message"]
        if not code:
            code, wrapped = self._trailing_code(index)
            message = " ".join(map(str.strip, [message, *self.lines[index + 1 : index + 1 + wrapped]]))
            end += wrapped
        return Diagnostic(
            index, parts["file"], parts["line"], parts["severity"] or "lint", code, message, end
        )

    @cached_property
    def _unindented(self) -> list[int]:
        return [index for index, line in enumerate(self.lines) if line[:1].strip()]

    def _trailing_code(self, index: int) -> tuple[str, int]:
        """The rule named at the end of the message, and over how many more lines the message was wrapped."""
        for offset, line in enumerate(self.lines[index : index + 8]):
            continues = line[:1].strip() or _WRAPPED_CODE.fullmatch(line)
            if offset and (not continues or _DIAGNOSTIC.match(line[:_WIDTH])):
                break
            if code := _TRAILING_CODE.search(line[-80:]):
                return code[1], offset
        return "", 0

    @cached_property
    def tables(self) -> list[Table]:
        rows = [(str(found.at + 1), *found[1:-1]) for found in self.diagnostics]
        return [Table.from_text("diagnostics", ("n", *Diagnostic._fields[1:-1]), rows)] if rows else []
