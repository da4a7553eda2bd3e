"""The lines of a transcript that report something, with like lines grouped."""

import re
from collections import defaultdict
from itertools import chain

from ..._text.signals import FRAME, lines_with, skeleton
from .transcript import Transcript
from .verdicts import EXIT, FAILURE, PASS, PASS_OR_SKIP_HINTS, SKIP, SUMMARY, TROUBLE, TROUBLE_HINTS, WARNING

Group = list[int]
"""The indexes of lines that differ only in their numbers."""

_MORE_THAN_A_RESULT = re.compile(r"FAIL|[0-9] passed|\] [0-9]+ tests?\.")
_WIDTH = 320
_FIRST_GROUPS, _LAST_GROUPS = 5_000, 15_000


class Outcomes:
    def __init__(self, transcript: Transcript) -> None:
        self._lines = lines = transcript.lines
        self.diagnosed = {index for found in transcript.diagnostics for index in range(found.at, found.end)}
        self.passes: set[int] = set()
        self.skips: set[int] = set()
        self.exits: list[int] = []
        self.failures: list[Group] = []
        self.troubles: list[Group] = []
        self.warnings: list[Group] = []
        for index in lines_with(PASS_OR_SKIP_HINTS, transcript.lowered):
            line = _ends(lines[index])
            found = self.passes if PASS.search(line) else self.skips if SKIP.search(line) else None
            if found is not None and not _MORE_THAN_A_RESULT.search(line):
                found.add(index)
        settled = self.diagnosed | self.passes | self.skips
        alike: defaultdict[bytes, Group] = defaultdict(list)
        for index in lines_with(TROUBLE_HINTS, transcript.lowered):
            if index not in settled:
                alike[skeleton(lines[index][:_WIDTH]).translate(None, b" _=.")].append(index)
        groups = list(alike.values())
        for group in groups[:_FIRST_GROUPS] + groups[_FIRST_GROUPS:][-_LAST_GROUPS:]:
            self._classify(group)
        self.exits.sort()
        self.end = self.exits[-1] if self.exits else len(lines) - 1
        """Where the run ended. A CI job goes on to clean up after that."""
        closing = range(max(self.end - 40, 0), min(self.end + 5, len(lines)))
        likely = sorted({*closing, *chain(*self.failures, *self.troubles)})[-400:]
        self.summaries = [index for index in likely if SUMMARY.search(lines[index], 0, _WIDTH)]

    def _classify(self, group: Group) -> None:
        line = _ends(self._lines[group[0]])
        if EXIT.search(line):
            self.exits += group
        continues = line.startswith("E  ") and self._lines[group[0] - 1][:2].rstrip() == "E"
        if continues or FRAME.match(line) or ": note: " in line:
            return
        if FAILURE.search(line):
            self.failures.append(group)
        elif WARNING.search(line):
            self.warnings.append(group)
        elif TROUBLE.search(line):
            self.troubles.append(group)


def _ends(line: str) -> str:
    return line if len(line) < 2 * _WIDTH else f"{line[:_WIDTH]} {line[-_WIDTH:]}"
