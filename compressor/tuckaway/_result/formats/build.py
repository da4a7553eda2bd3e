"""The output of tests, builds and CI jobs."""

import re

from ..._text.signals import FRAME
from ..._text.source import Source
from ..shapes.patterns import LEVEL
from ..shapes.transcript import RUNNER_STAMP, Transcript
from ..shapes.verdicts import ACTIVITY, PASS, SUMMARY

_JOB_MARK = re.compile(r"##\[\w+\]|section_start:\d|\[Pipeline\] ")
_BUILD_TOOL_LEVEL = re.compile(r"\[(?:INFO|WARNING|ERROR|info|warn|error)\] ")
_EDGE = 25


def parse_job(source: Source) -> Transcript | None:
    """Build output in which every line has a time or a level, so that it would pass for a log."""
    plain = source.plain
    stamped = source.share(RUNNER_STAMP) >= 0.6
    if not stamped and plain.share(_BUILD_TOOL_LEVEL) < 0.5:
        return None
    if _JOB_MARK.search(source.text, 0, 20_000):
        return Transcript("build", source)
    tail = [RUNNER_STAMP.sub("", line[:240], 1) for line in plain.lines[-_EDGE:]]
    levelled = stamped and sum(map(bool, map(LEVEL.search, plain.sample))) > len(plain.sample) / 2
    return Transcript("build", source) if not levelled and any(map(SUMMARY.search, tail)) else None


def parse(source: Source) -> Transcript | None:
    plain = source.plain
    if plain.share(FRAME) >= 0.4:
        return Transcript("build", source)
    tail = [line[:240] for line in plain.lines[-_EDGE:]]
    probes = {*plain.sample, *tail, *(line[:240] for line in plain.lines[:_EDGE])}
    active = sum(bool(ACTIVITY.match(line) or PASS.search(line)) for line in probes if not _is_quoted(line))
    concluded = any(SUMMARY.search(line) and not _is_quoted(line) for line in tail)
    needed = 0.01 if concluded or plain is not source else 0.08
    return Transcript("build", source) if active >= max(needed * len(probes), 1 if concluded else 2) else None


def _is_quoted(line: str) -> bool:
    """Source code and its comments talk about passes and failures too."""
    return line.rstrip()[-1:] in "\"';,{" or line.lstrip().startswith(
        ("// ", "* ", "assert", "print", "echo")
    )
