"""Output that is read in order: tests, builds, CI jobs and any text with no better shape."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from ..._runtime.cached import cached_property
from ..._text.failures import CALM, FAILURE, FATAL, PASSED, SKIPPED, VERDICT_HINTS, WARNING, severity_of
from ..._text.signals import FRAME, lines_with
from ..records.table import Table
from .diagnostics import ASIDE, Diagnostic, diagnostics_in, scopes_of
from .failed_tests import FailedTest, failed_tests_in
from .line_shape import Block, Lines, paragraphs, sections
from .patterns import Pattern
from .verdicts import EXIT, JOB_STEP, SUMMARY, banners_in

RUNNER_STAMP = re.compile(r"\ufeff?\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]?(?: |$)")
STAMPED = 0.6
"""The share of lines that a CI runner must have stamped."""
COLUMNS = {"diagnostics": ("n", *Diagnostic._fields[1:6]), "failures": ("n", *FailedTest._fields[1:4])}
"""Of the tables that SQL offers."""

_FAILED_FIRST = re.compile(
    r"\W*(?:FAIL|ERROR|not ok(?!.*# TODO))|.*(?:\s(?:FAILED|ERROR)(?: +\[ *\d+%\])?$|\] \d+ tests?\.)"
)
"""A verdict of failure or a total, in the place where runners put one. The test's name may say anything."""
_CLOSING_LINES = 40
_LONGEST_TRACE = 400

_Report = TypeVar("_Report", Diagnostic, FailedTest)


@dataclass(eq=False)
class Transcript(Lines):
    @cached_property
    def lines(self) -> list[str]:
        """The lines without colour, redraws or the time that a CI runner puts before each."""
        lines = self.source.without_redraws.lines
        if self.source.share(RUNNER_STAMP) < STAMPED:
            return lines
        return [line[stamp.end() :] if (stamp := RUNNER_STAMP.match(line)) else line for line in lines]

    @cached_property
    def _lowered(self) -> str:
        return "\n".join(self.lines).lower()

    @cached_property
    def printed_diagnostics(self) -> list[Diagnostic]:
        return diagnostics_in(self.lines, self._lowered, self.source.plain.sample)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return _once_each(self.printed_diagnostics)

    @cached_property
    def _printed_tests(self) -> list[FailedTest]:
        return list(failed_tests_in(self.lines, self._lowered))

    @cached_property
    def failed_tests(self) -> list[FailedTest]:
        return _once_each(self._printed_tests)

    @cached_property
    def _tracebacks(self) -> list[Block]:
        """Those of Python, each headed by the exception that ends it."""
        found = []
        for start in lines_with(["traceback (most"], self._lowered):
            margin = self.lines[start].lower().index("traceback (most")
            below = range(start + 1, min(start + _LONGEST_TRACE, len(self.lines)))
            if end := next((at for at in below if self.lines[at][margin : margin + 1].strip()), 0):
                found.append(Block(start, end + 1, [end], range(start + 1, end)))
        return found

    @cached_property
    def layers(self) -> list[list[Block]]:
        steps = [at for at in lines_with([JOB_STEP.lower()], self._lowered) if self.lines[at][0] == "#"]
        banners = sorted({*steps, *banners_in(self.lines)})  # a step ends the section before it
        return [
            sections(steps, len(self.lines)),
            sections(banners, len(self.lines)),
            [] if self.kind == "build" else paragraphs(self.lines),
            [test.block for test in self._printed_tests],
            list(scopes_of(self.lines, self.printed_diagnostics)),
            [diagnostic.block for diagnostic in self.printed_diagnostics],
            self._tracebacks,
        ]

    @cached_property
    def verdicts(self) -> tuple[list[int], list[int]]:
        """The lines that report one test's pass, and those that report a skip."""
        passes, skips = list[int](), list[int]()
        for index in lines_with(VERDICT_HINTS, self._lowered):
            line = self.judged(index)
            found = passes if PASSED.search(line) else skips if SKIPPED.search(line) else None
            if found is not None and not _FAILED_FIRST.match(line):
                found.append(index)
        return passes, skips

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Failed tests by their cause, diagnostics by their message, and the other lines by their words."""
        return [*_by_cause(self.failed_tests), *_by_message(self.diagnostics), *self.other_lines]

    @cached_property
    def other_lines(self) -> list[Pattern]:
        """The patterns of the lines that are not told as a verdict, a diagnostic, a trace or a cause."""
        patterns = self.patterns_of(self._untold())
        raised = {trace.end - 1 for trace in self._tracebacks}
        reported = self._marked(test.block[:2] for test in self._printed_tests)
        for pattern in patterns:
            first = pattern.members[0]
            line = self.judged(first)
            if first in raised:
                pattern.severity = FAILURE
            # A test's report quotes source, in which a word of trouble is only a word.
            elif (reported[first] and pattern.severity < FAILURE) or FRAME.match(line):
                pattern.severity, pattern.is_context = CALM, True
        return patterns

    def _untold(self) -> list[int]:
        told = self._marked(diagnostic.block[:2] for diagnostic in self.printed_diagnostics)
        for index in chain(*self.verdicts, (test.cause_at for test in self._printed_tests)):
            told[index] = True
        traced = self._marked((trace.start, trace.end - 1) for trace in self._tracebacks)
        others = [at for at, line in enumerate(self.lines) if not (told[at] or traced[at]) and line.strip()]
        files = {diagnostic.file for diagnostic in self.diagnostics}  # as headings
        return [
            at for at in others if not (files and (self.lines[at] in files or ASIDE.match(self.lines[at])))
        ]

    def _marked(self, extents: Iterable[tuple[int, int]]) -> bytearray:
        """For each line, whether it lies in one of some extents."""
        marks = bytearray(len(self.lines))
        for start, end in extents:
            marks[start:end] = b"\1" * (end - start)
        return marks

    @cached_property
    def exits(self) -> list[int]:
        """The lines that give an exit status."""
        likely = lines_with(("exit", "##[error]"), self._lowered)
        return [index for index in likely if EXIT.search(self.judged(index))]

    @cached_property
    def last(self) -> int:
        """The index of the run's last line. A CI job goes on to clean up after that."""
        return max((at for at in self.exits if self.lines[at].startswith("##[")), default=len(self.lines) - 1)

    @cached_property
    def end(self) -> int | None:
        return self.last if self.exits or self.totals else None

    @cached_property
    def totals(self) -> list[int]:
        """The lines that sum the run up."""
        closing = range(max(self.last - _CLOSING_LINES, 0), self.last + 1)
        alarming = (pattern.members[-1] for pattern in self.other_lines if pattern.severity)
        return [index for index in sorted({*closing, *alarming}) if SUMMARY.search(self.judged(index))]

    @cached_property
    def tables(self) -> list[Table]:
        diagnostics = [(str(one.block.start + 1), *one[1:6]) for one in self.diagnostics]
        failures = [(str(one.block.start + 1), *one[1:4]) for one in self.failed_tests]
        tables = (
            Table.from_text("diagnostics", COLUMNS["diagnostics"], diagnostics),
            Table.from_text("failures", COLUMNS["failures"], failures),
        )
        return [table for table in tables if table.size]


def _once_each(reports: Iterable[_Report]) -> list[_Report]:
    """Many tools print their errors again at the end. The first printing stands for both."""
    firsts: dict[tuple[str, ...], _Report] = {}
    for report in reports:
        firsts.setdefault(tuple(field for field in report if isinstance(field, str)), report)
    return list(firsts.values())


def _by_cause(tests: list[FailedTest]) -> Iterator[Pattern]:
    causes: defaultdict[str, list[int]] = defaultdict(list)
    for test in tests:
        causes[test.cause].append(test.cause_at)
    for cause, members in causes.items():
        yield Pattern(members, likeness="with this cause", family=cause.partition(":")[0], severity=FATAL)


def _by_message(diagnostics: list[Diagnostic]) -> Iterator[Pattern]:
    messages: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    for diagnostic in diagnostics:
        messages[diagnostic.severity, diagnostic.kind, diagnostic.message].append(diagnostic.block.start)
    for (word, kind, _), members in messages.items():
        severity = FAILURE if "error" in word else max(severity_of(kind), WARNING)
        yield Pattern(members, likeness="with this message", family=(word, kind), severity=severity)
