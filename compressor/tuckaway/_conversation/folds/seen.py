"""What the model can see at one point of a request, and what to call it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product, takewhile
from typing import NamedTuple

from ..._calls.call import Call
from ..._calls.touched import same_file
from ..._model.conversation import Result
from ..._text.clip import clip_middle
from ..._text.gutters import Lines, with_numbers
from ..sent import Sent
from .lines import steady

RUN = 3
"""Texts are matched by runs of this many lines."""
RECENT_RESULTS = 30
"""How far back a rerun, a failed edit or a folded read is looked for."""
_DISTINCT_CHARACTERS = 12
_MOST_RESULTS = 250
"""How far back a stretch is looked for. It bounds the work of a request, however long the run."""
_LONGEST_PASSAGE = 1 << 18
_CACHED_PASSAGES = 2_048
_RECENTLY_SPLIT = 8
_LONGEST_LABEL = 80
_CHANGE_OF_FOLDER = re.compile(r"\Acd \S+ *(?:&&|;) *")
_SEARCHES = re.compile(r"grep|search|^(?:rg|ag|ack)$", re.IGNORECASE)


class Earlier(NamedTuple):
    result: Result
    sent: Sent

    @property
    def shown(self) -> str:
        return self.result.text if self.sent.text is None else self.sent.text


class Passage(NamedTuple):
    """A text that stands in the request: a result as it was shown, or one argument of its call."""

    owner: Earlier
    lines: Lines
    is_argument: bool

    @property
    def fingerprint(self) -> str:
        return self.owner.result.call.fingerprint if self.is_argument else self.owner.sent.fingerprint


class Seen:
    def __init__(self) -> None:
        self.earlier: list[Earlier] = []
        self.by_length: defaultdict[int, list[Earlier]] = defaultdict(list)
        self._indexed = 0
        self._passages: dict[int, tuple[Passage, dict[int, int]]] = {}
        self._labelled = 0
        self._by_label: defaultdict[str, list[Result]] = defaultdict(list)

    def add(self, result: Result, sent: Sent) -> None:
        self.earlier.append(Earlier(result, sent))
        self.by_length[len(result.text)].append(self.earlier[-1])

    def prepare(self, result: Result) -> None:
        """Index all that stands before `result`, its own call included. Most requests never need this."""
        for earlier in self.earlier[max(self._indexed, len(self.earlier) - _MOST_RESULTS) :]:
            self._index_call(earlier)
            if not earlier.sent.since:
                self._index(earlier, earlier.shown, is_argument=False)
        self._indexed = len(self.earlier)
        self._index_call(Earlier(result, Sent(None, None, "verbatim")))

    def find(self, key: int) -> tuple[Passage, int] | None:
        """The latest passage that holds the run with this key, and where."""
        found = self._passages.get(key)
        return found and (found[0], found[1][key])

    def reads_since(self, turn: int) -> Iterator[Passage]:
        """The reads of single files that are still shown, from the latest back."""
        for earlier in takewhile(lambda earlier: earlier.result.turn >= turn, reversed(self.earlier)):
            shown = earlier.shown
            if (
                len(earlier.result.call.reads) == 1
                and earlier.sent.complete
                and len(shown) <= _LONGEST_PASSAGE
            ):
                yield Passage(earlier, _indexed(shown, False)[0], is_argument=False)

    def name(self, base: Result, current: Result) -> str:
        """A call as the model saw it. The same call may have been made often."""
        if _same_call(base, current):
            return "this call"
        for earlier in self.earlier[self._labelled :]:
            for result in (*earlier.result.textless, earlier.result):
                alike = self._by_label[label_of(result.call)]
                if not alike or not _same_call(alike[-1], result):
                    alike.append(result)
        self._labelled = len(self.earlier)
        label = label_of(base.call)
        alike = [other for other in self._by_label[label] if not _same_call(other, current)]
        alike += [other for other in current.textless if label_of(other.call) == label]
        if any(_are_namesakes(base.call, other.call) for other in (*alike, current)):
            label = label_of(base.call, whole_paths=True)
            alike = [other for other in alike if label_of(other.call, whole_paths=True) == label]
        back = next(back for back, other in enumerate(reversed(alike), 1) if _same_call(other, base))
        which = "earlier" if len(alike) == 1 else "previous" if back == 1 else f"{_ordinal(back)} previous"
        if not label:
            return f"the {which} call"
        # `make` must not be taken for a later `make && ./run`.
        is_part = base.call.command and any(
            label != other and label in other and calls[-1].turn >= base.turn
            for other, calls in self._by_label.items()
            if calls
        )
        return f"the {which} call {'that was only ' if is_part else ''}`{label}`"

    def _index_call(self, earlier: Earlier) -> None:
        for text in earlier.result.call.strings:
            if text.count("\n") > RUN and not earlier.result.failed:
                self._index(earlier, text, is_argument=True)

    def _index(self, owner: Earlier, text: str, *, is_argument: bool) -> None:
        if len(text) <= _LONGEST_PASSAGE:
            lines, places = _indexed(text, is_search(owner.result.call))
            self._passages.update(dict.fromkeys(places, (Passage(owner, lines, is_argument), places)))


def is_distinct(line: str) -> bool:
    """Whether a model could find its place by this line, as it cannot by `}` or `else:`."""
    return len(line.strip()) >= _DISTINCT_CHARACTERS


def is_search(call: Call) -> bool:
    programs = (command.program for pipeline in call.pipelines for command in pipeline)
    return any(map(_SEARCHES.search, (call.tool, *programs)))


def runs_of(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The key and the index of each run that opens with a distinct line. A match is checked before use."""
    runs = zip(*(lines[skipped:] for skipped in range(RUN)), strict=False)
    return ((hash(run), index) for index, run in enumerate(runs) if is_distinct(run[0]))


def label_of(call: Call, *, whole_paths: bool = False) -> str:
    """A command, or a tool and its file, in few words."""
    paths, command = _paths(call), _CHANGE_OF_FOLDER.sub("", call.command)
    opening = command.partition("\n")[0]
    if call.writes and paths[0] in opening:
        label = opening  # what follows is the text that it writes
    elif paths and (not command or (call.writes and len(call.steps) <= 1)):
        label = " ".join((call.program, *(paths if whole_paths else map(file_name, paths))))
    else:
        label = command or call.text
    return clip_middle(" ".join(label[: 20 * _LONGEST_LABEL].split()), _LONGEST_LABEL)


def _paths(call: Call) -> list[str]:
    return list(dict.fromkeys(call.reads or call.writes))


def _are_namesakes(one: Call, other: Call) -> bool:
    """Whether two calls are about different files of one name."""
    pairs = product(_paths(one), _paths(other))
    return any(file_name(a) == file_name(b) and not same_file(a, b) for a, b in pairs)


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


@lru_cache(_RECENTLY_SPLIT)
def split(text: str, searched: bool) -> tuple[Lines, list[str]]:
    """A text's lines, and the same without timings. A text is folded, and indexed soon after."""
    lines = Lines(text, searched)
    return lines, steady(lines.raw)


@lru_cache(_CACHED_PASSAGES)
def _indexed(text: str, searched: bool) -> tuple[Lines, dict[int, int]]:
    """Cached, because every request brings the same texts again."""
    lines, steady_lines = split(with_numbers(text, searched), searched)
    return lines, dict(runs_of(steady_lines)) | dict(runs_of(lines.contents))


def _same_call(one: Result, other: Result) -> bool:
    """A result of several text blocks is several results."""
    return one is other or (
        bool(one.id)
        and (one.id, one.turn, one.call.fingerprint) == (other.id, other.turn, other.call.fingerprint)
    )


def _ordinal(number: int) -> str:
    endings = {} if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
