"""Which lines of the output of `a && b; c` came from which command.

A shell does not say, so a cut is made only where it is certain that no line of a file falls on the side
that may be shortened: at a label that the command echoes, after the most lines that a read can print, or
at a line that only a program prints.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._calls import touched
from .._calls.call import Call, is_set_up
from .._calls.output import Output, printed_by, searched_file
from .._calls.shell import Pipeline

_RUNNER_STARTS = re.compile(r"=+ test session starts =+$|> [\w@/.-]+@\d[\w.-]* \S+$| +Compiling \S+ v\d")
_RUNNER_ENDS = re.compile(r"[= ]*\d+ (?:passed|failed|error)\b.* in \d[\d.]*s\b|Ran \d+ tests? in \d")
_HIT = re.compile(r"[^\s:]+[:-]\d+[:-]|--$")
_REPEATING = {"for", "done"}


class Part(NamedTuple):
    start: int
    stop: int
    editable: bool


def parts_of(lines: Sequence[str], call: Call) -> list[Part]:
    """All the lines, in parts that alternate between a file's and a program's. Empty if there is one kind."""
    if len(call.steps) < 2 or any(pipeline[0].program in _REPEATING for pipeline in call.pipelines):
        return []
    parts: list[Part] = []
    for start, stop, steps in _between_labels(lines, call):
        for part in _within(lines, start, stop, steps):
            if parts and parts[-1].editable and part.editable:
                parts[-1] = parts[-1]._replace(stop=part.stop)
            elif part.start < part.stop:
                parts.append(part)
    return parts if len({part.editable for part in parts}) > 1 else []


def _between_labels(lines: Sequence[str], call: Call) -> Iterator[tuple[int, int, list[Pipeline]]]:
    """The stretches between echoed labels, each with its commands. A label is a stretch without any."""
    labels = list(map(_label, call.pipelines))
    start, steps = 0, list[Pipeline]()
    for label, pipeline in zip(labels, call.pipelines, strict=True):
        # A label that came more or less often than it is echoed may be a line of a file.
        places = [at for at, line in enumerate(lines) if line.rstrip() == label] if label else []
        if len(places) == labels.count(label) and (later := [at for at in places if at >= start]):
            yield start, later[0], steps
            yield later[0], later[0] + 1, []
            start, steps = later[0] + 1, []
        elif not is_set_up(pipeline):
            steps.append(pipeline)
    yield start, len(lines), steps


def _label(pipeline: Pipeline) -> str:
    echo = pipeline[0]
    if len(pipeline) > 1 or echo.program not in ("echo", "printf") or echo.writes:
        return ""
    return " ".join(word for word in echo.arguments if word != "-e").replace("\\n", "").rstrip()


def _within(lines: Sequence[str], start: int, stop: int, steps: list[Pipeline]) -> list[Part]:
    outputs = list(map(printed_by, steps))
    careful = [at for at, output in enumerate(outputs) if output >= Output.DIFF or searched_file(steps[at])]
    if not careful:
        return [Part(start, stop, editable=not steps)]
    first, last = start, stop
    if careful[0] > 0:
        first = start + _printed_before(lines[start:stop], outputs[: careful[0] + 1])
    if careful[-1] < len(steps) - 1:
        last = first + _end_of_files(lines[first:stop], steps[: careful[-1] + 1], outputs[-1])
    return [
        Part(start, first, editable=False),
        Part(first, last, editable=True),
        Part(last, stop, editable=False),
    ]


def _printed_before(lines: Sequence[str], outputs: list[Output]) -> int:
    """How many lines at the start are certain to be those of the commands before the first read."""
    if outputs[0] is Output.SEARCH:
        return next((at for at, line in enumerate(lines) if not _HIT.match(line)), 0)
    if outputs[-1] is Output.DIFF:
        return next((at for at, line in enumerate(lines) if line.startswith(("diff ", "--- "))), 0)
    return next((at + 1 for at, line in enumerate(lines) if _RUNNER_ENDS.match(line)), 0)


def _end_of_files(lines: Sequence[str], steps: list[Pipeline], following: Output) -> int:
    """A line at or after the last that `steps` printed."""
    ends = [len(lines)]
    counts = [count for step in steps if (count := touched.most_lines(step))]
    if len(counts) == len(steps):
        ends.append(sum(counts))
    if following is Output.SEARCH:
        ends += [at + 1 for at, line in enumerate(lines) if line and not _HIT.match(line)][-1:]
    else:
        ends += [at for at, line in enumerate(lines) if _RUNNER_STARTS.match(line)][-1:]
    return min(ends)
