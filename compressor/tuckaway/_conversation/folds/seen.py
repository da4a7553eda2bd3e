"""What the model can see at one point of a request."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..._calls.output import number_marks
from ..._text.gutters import Lines, with_numbers
from ..sent import Step
from .names import Asked, Calls

RUN = 3
"""Texts are matched by runs of this many lines."""
LONG_LINE = 200
"""Characters. A longer line is also matched alone."""
MOST_RESULTS = 250
"""How far back known text is looked for. It bounds the work of a request, however long the run."""
_DISTINCT_CHARACTERS = 12
_LONGEST_PASSAGE = 1 << 18
_CACHED_PASSAGES = 2_048


class Earlier(NamedTuple):
    asked: Asked
    step: Step


class Passage(NamedTuple):
    """A text that stands in the request: a result as it was shown, or one argument of its call."""

    asked: Asked
    lines: Lines
    runs: dict[int, int]
    """Where each run of its lines starts, and each long line stands, by their keys."""
    argument: str | None = None
    """The argument's name, which is empty for free text. None for a result."""


class Seen:
    def __init__(self) -> None:
        self.calls = Calls()
        self.earlier: list[Earlier] = []
        self._indexed = 0
        self._passages: defaultdict[int, list[Passage]] = defaultdict(list)

    def add(self, step: Step) -> None:
        """The step of the result that `calls` met last."""
        self.calls.asked[-1].steps.append(step)
        self.earlier.append(Earlier(self.calls.asked[-1], step))

    def passages(self) -> Callable[[int], list[Passage]]:
        """Gives the passages that hold the run with a key, oldest first. Few requests need this index."""
        before, current = self.calls.asked[:-1], self.calls.asked[-1:]
        for asked in before[max(self._indexed, len(before) - MOST_RESULTS) :]:
            is_refused = any(step.result.failed for step in asked.steps)
            for passage in ([] if is_refused else arguments_of(asked)) + results_of(asked):
                for key in passage.runs:
                    self._passages[key].append(passage)
        self._indexed = len(before)
        own = [passage for asked in current for passage in arguments_of(asked) + results_of(asked)]
        return lambda key: self._passages.get(key, []) + [passage for passage in own if key in passage.runs]


def results_of(asked: Asked) -> list[Passage]:
    marks = number_marks(asked.call)
    shown = (step.text for step in asked.steps if not step.sent.since)
    return [Passage(asked, *_lines_and_runs(text, marks)) for text in shown if len(text) <= _LONGEST_PASSAGE]


def arguments_of(asked: Asked) -> list[Passage]:
    return [
        Passage(asked, *_lines_and_runs(text, ()), name)
        for name, text in _named_strings("", asked.call.arguments or asked.call.given)
        if text.count("\n") > RUN and len(text) <= _LONGEST_PASSAGE
    ]


def _named_strings(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, Mapping):
        for key, member in value.items():
            yield from _named_strings(str(key), member)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _named_strings(name, item)


def is_distinct(line: str) -> bool:
    """Whether a model could find its place by this line, as it cannot by `}` or `else:`."""
    return len(line.strip()) >= _DISTINCT_CHARACTERS


def runs_of(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The key and the index of each run that opens with a distinct line. A match is checked before use."""
    runs = zip(*(lines[skipped:] for skipped in range(RUN)), strict=False)
    return ((hash(run), index) for index, run in enumerate(runs) if is_distinct(run[0]))


def endings_of(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The key and the index of each long line, which is matched by how it ends."""
    return ((hash(line[-LONG_LINE:]), index) for index, line in enumerate(lines) if len(line) > LONG_LINE)


@lru_cache(_CACHED_PASSAGES)
def _lines_and_runs(text: str, marks: tuple[str, ...]) -> tuple[Lines, dict[int, int]]:
    """Cached, because every request brings the same texts again."""
    lines = Lines(with_numbers(text), marks)
    return lines, dict(runs_of(lines.raw)) | dict(runs_of(lines.contents)) | dict(endings_of(lines.raw))
