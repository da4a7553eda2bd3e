"""Output that is read in order: tests, builds, CI jobs and any text with no better shape."""

import re
from dataclasses import dataclass
from itertools import chain, starmap

from ..._runtime.cached import cached_property
from ..._text.failures import CALM, FAILURE, PASSED, SKIPPED, VERDICT_HINTS, severities
from ..._text.signals import FRAME, lines_with
from ..records.table import Table
from .diagnostics import NOTE, Diagnostic, diagnostics_in, quoted_end
from .failed_tests import FailedTest, failed_tests_in
from .patterns import Pattern, mine
from .text import Text
from .verdicts import EXIT, SUMMARY

RUNNER_STAMP = re.compile(r"\ufeff?\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]?(?: |$)")
STAMPED = 0.6
"""The share of lines that a CI runner must have stamped."""

_FAILED_FIRST = re.compile(
    r"\W*(?:FAIL|ERROR|not ok(?!.*# TODO))|.*(?:\s(?:FAILED|ERROR)(?: +\[ *\d+%\])?$|\] \d+ tests?\.)"
)
"""A verdict of failure or a total, in the place where runners put one. The test's name may say anything."""
_CLOSING_LINES = 40
_LONGEST_TRACE = 400


@dataclass(eq=False)
class Transcript(Text):
    @cached_property
    def lines(self) -> list[str]:
        """The lines without colour, redraws or the time that a CI runner puts before each."""
        plain = self.source.plain
        if self.source.share(RUNNER_STAMP) < STAMPED:
            return plain.lines
        return [line[stamp.end() :] if (stamp := RUNNER_STAMP.match(line)) else line for line in plain.lines]

    @cached_property
    def lowered(self) -> str:
        return "\n".join(self.lines).lower()

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return list(diagnostics_in(self.lines, self.lowered, self.source.plain.sample))

    @cached_property
    def failed_tests(self) -> list[FailedTest]:
        return list(failed_tests_in(self.lines, self.lowered))

    @cached_property
    def ends(self) -> dict[int, int]:
        found = self.diagnostics
        limits = [*(diagnostic.at for diagnostic in found[1:]), len(self.lines)]
        return {
            one.at: quoted_end(self.lines, one.end, limit) for one, limit in zip(found, limits, strict=False)
        }

    @cached_property
    def verdicts(self) -> tuple[list[int], list[int]]:
        """The lines that report one test's pass, and those that report a skip."""
        passes, skips = list[int](), list[int]()
        for index in lines_with(VERDICT_HINTS, self.lowered):
            line = self.judged(index)
            found = passes if PASSED.search(line) else skips if SKIPPED.search(line) else None
            if found is not None and not _FAILED_FIRST.match(line):
                found.append(index)
        return passes, skips

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Of the lines that are not told some other way: as a verdict, a diagnostic, a trace or a cause."""
        extents = [*self.ends.items(), *((start, end) for end, start in self.tracebacks.items())]
        settled = set(
            chain(*self.verdicts, *starmap(range, extents), (test.cause_at for test in self.failed_tests))
        )
        reported = set(chain.from_iterable(range(test.at, test.end) for test in self.failed_tests))
        headings = {diagnostic.file for diagnostic in self.diagnostics}
        indexes = [
            at
            for at, line in enumerate(self.lines)
            if line.strip() and line not in headings and at not in settled
        ]
        patterns = mine([self.lines[index] for index in indexes], indexes)
        firsts = [self.judged(pattern.members[0]) for pattern in patterns]
        for place, severity in severities(firsts).items():
            patterns[place].severity = severity
        for pattern, line in zip(patterns, firsts, strict=True):
            first = pattern.members[0]
            if first in self.tracebacks:
                pattern.severity = FAILURE
            # A test's report quotes source, in which a word of trouble is only a word.
            elif (first in reported and pattern.severity < FAILURE) or FRAME.match(line) or NOTE.match(line):
                pattern.severity, pattern.is_context = CALM, True
        return patterns

    @cached_property
    def tracebacks(self) -> dict[int, int]:
        found = {}
        for start in lines_with(["traceback (most"], self.lowered):
            margin = self.lines[start].lower().index("traceback (most")
            below = range(start + 1, min(start + _LONGEST_TRACE, len(self.lines)))
            if end := next((at for at in below if self.lines[at][margin : margin + 1].strip()), 0):
                found[end] = start
        return found

    @cached_property
    def exits(self) -> list[int]:
        """The lines that give an exit status."""
        likely = lines_with(("exit", "##[error]"), self.lowered)
        return [index for index in likely if EXIT.search(self.judged(index))]

    @cached_property
    def end(self) -> int:
        """The index of the run's last line. A CI job goes on to clean up after that."""
        marked = [index for index in self.exits if self.lines[index].startswith("##[")]
        return marked[-1] if marked else len(self.lines) - 1

    @cached_property
    def totals(self) -> list[int]:
        """The lines that sum the run up."""
        closing = range(max(self.end - _CLOSING_LINES, 0), self.end + 1)
        alarming = (pattern.members[-1] for pattern in self.patterns if pattern.severity)
        return [index for index in sorted({*closing, *alarming}) if SUMMARY.search(self.judged(index))]

    @cached_property
    def tables(self) -> list[Table]:
        diagnostics = [(str(one.at + 1), *one[1:6]) for one in self.diagnostics]
        failures = [(str(one.at + 1), *one[1:4]) for one in self.failed_tests]
        tables = (
            Table.from_text("diagnostics", ("n", *Diagnostic._fields[1:6]), diagnostics),
            Table.from_text("failures", ("n", *FailedTest._fields[1:4]), failures),
        )
        return [table for table in tables if table.size]
