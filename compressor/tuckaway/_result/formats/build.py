"""The output of tests, builds and CI jobs."""

import re

from ..._text.failures import PASSED
from ..._text.signals import FRAME, any_of
from ..._text.source import Source
from ..lines.diagnostics import DIAGNOSTIC
from ..lines.levels import LEVEL
from ..lines.transcript import RUNNER_STAMP, STAMPED, Transcript
from ..lines.verdicts import SUMMARY

_JOB_MARK = re.compile(r"##\[\w+\]|section_start:\d|\[Pipeline\] ")
_NUMBERED_VERDICT = re.compile(r"(?:not )?ok \d+(?: |$)")
_BUILD_TOOL_LEVEL = re.compile(r"\[(?:INFO|WARNING|ERROR|info|warn|error)\] ")
_ACTIVITY = any_of(
    r"\s*(?:Collecting|Downloading|Downloaded|Installing|Uninstalling|Requirement already|Fetching) ",
    r"\s*(?:Compiling|Building|Linking|Unpacking|Setting up|[Cc]opying|Restored|Done building|Get:\d+) ",
    r"\s*(?:Project \"|Target \w+:)|(?:gcc|g\+\+|cc|clang) -|> Task |Step \d+/\d+",
    r"npm (?:ERR!|WARN|warn|error) |make(?:\[\d+\])?: |\[ *\d+(?:%|/\d+)\] |#\d+ (?:\[|DONE|CACHED|\d+\.)",
    r"Traceback \(most|(?:error|warning)(?:\[\w+\])?: |E {3}|\s*(?:--- )?FAIL|\s*[✗✕✖●] |=== RUN ",
    DIAGNOSTIC.pattern,
    r"\s+\d+:\d+ +(?:error|warning|[✖⚠]) |\s*--> \S+:\d|={3,} \w.* ={3,}$|\S+ [.sFEx]+ +\[ *\d+%\]",
)
"""The start of a line that only a running tool prints."""
_EDGE = 25
"""So many lines at each end are read as well as the sample."""
_WIDTH = 240
_MARKS_WITHIN = 20_000
_MOSTLY_FRAMES = 0.4
_ACTIVE = 0.08
"""The share of lines that must be a running tool's."""
_ACTIVE_IF_CONCLUDED = 0.01


def parse_job(source: Source) -> Transcript | None:
    """A build in which every line has a time, a level or a verdict, and would pass for a log or a table."""
    plain = source.plain
    if plain.share(_NUMBERED_VERDICT) >= STAMPED:
        return Transcript("build", source)
    stamped = source.share(RUNNER_STAMP) >= STAMPED
    if not stamped and plain.share(_BUILD_TOOL_LEVEL) < 0.5:
        return None
    if _JOB_MARK.search(source.text, 0, _MARKS_WITHIN):
        return Transcript("build", source)
    tail = [RUNNER_STAMP.sub("", line[:_WIDTH], 1) for line in plain.lines[-_EDGE:]]
    levelled = stamped and sum(map(bool, map(LEVEL.search, plain.sample))) > len(plain.sample) / 2
    return Transcript("build", source) if not levelled and any(map(SUMMARY.search, tail)) else None


def parse(source: Source) -> Transcript | None:
    plain = source.plain
    if plain.share(FRAME) >= _MOSTLY_FRAMES:
        return Transcript("build", source)
    tail = [line[:_WIDTH] for line in plain.lines[-_EDGE:]]
    probes = {*plain.sample, *tail, *(line[:_WIDTH] for line in plain.lines[:_EDGE])}
    active = sum(
        bool(_ACTIVITY.match(line) or PASSED.search(line)) for line in probes if not _is_quoted(line)
    )
    concluded = any(SUMMARY.search(line) and not _is_quoted(line) for line in tail)
    needed = _ACTIVE_IF_CONCLUDED if concluded or plain is not source else _ACTIVE
    return Transcript("build", source) if active >= max(needed * len(probes), 1 if concluded else 2) else None


def _is_quoted(line: str) -> bool:
    """Source code and its comments talk about passes and failures too."""
    return line.rstrip()[-1:] in "\"';,{" or line.lstrip().startswith(
        ("// ", "* ", "assert", "print", "echo")
    )
