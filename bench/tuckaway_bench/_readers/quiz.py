"""Sheets that show a recorded run up to some point: plain, by default, and with ageing.

The plain histories and the answers are saved as a corpus, beside the arms and out of their readers' sight.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._providers.messages import read_history
from tuckaway._providers.reading import Reading
from tuckaway._recordings.message_list import MessageList, blocks_of
from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, Message, Question
from .._data.corpus import load_corpus, save_corpus
from .._data.questions.about_history import about_history
from .._scoring.scores import Figures
from .sheets import Form, answer_files, grade_sheets, require_empty, write_sheets

ARMS = ("plain", "default", "ageing")

_KEY = "key"
_FORM = Form(
    "Each file in sheets/ is the history of an agent's run, with questions at its end. Read it as the agent\n"
    "would: whole, and without searching it or counting by program.\n"
    "Give the answer alone. Write the old text of an edit as a JSON string, in quotes.",
    "{shown}\n=== questions\n{questions}",
)


class _Point(NamedTuple):
    run: MessageList
    ends: list[int]
    """Where each request of the run ends, up to this one."""


def export_quiz(folder: Path, runs: Sequence[MessageList], count: int, longest: int, seed: int) -> int:
    """Write the sheets, and say how many each arm has."""
    require_empty(folder)
    random = Random(seed)
    # Neighbouring sheets are from different runs, so that one reader can take several.
    in_turn = filter(None, chain.from_iterable(zip_longest(*(_points(run, longest, random) for run in runs))))
    points = {f"point{number}": point for number, point in enumerate(islice(in_turn, count), 1)}
    cases = [case for name, point in points.items() if (case := _case(name, point, random)).questions]
    if not cases:
        sizes = f"{longest // 2:,} to {longest:,} tokens"
        raise TuckawayError(f"No run has a request of {sizes} with results to ask about. Set --longest.")

    def as_sent(compressor: Compressor, case: Case) -> tuple[str, None]:
        run, ends = points[case.name]
        for end in ends:  # what is put away depends on the requests before
            sent = compressor.compress_messages(run.messages[:end])
        return _as_text(sent), None

    save_corpus(folder / _KEY, cases)
    for arm in ARMS:
        settings = Settings.load()._with(ageing=arm == "ageing")
        write_sheets(folder / arm, _FORM, cases, arm, settings, None if arm == "plain" else as_sent)
    return len(cases)


def grade_quiz(folder: Path) -> Figures:
    if not (answered := [folder / arm for arm in ARMS if answer_files(folder / arm)]):
        raise TuckawayError(f"No arm of {folder} has answers yet. Each arm's README.txt says where they go.")
    return grade_sheets(answered, load_corpus(folder / _KEY).cases)


def _points(run: MessageList, longest: int, random: Random) -> Iterator[_Point]:
    """In random order, the requests that are between half of `longest` and all of it."""
    sizes = [0, *accumulate(sum(count_tokens(p.text) for p in blocks_of([m])) for m in run.messages)]
    fitting = [at for at, end in enumerate(run.replies) if longest // 2 <= sizes[end] <= longest]
    return (_Point(run, run.replies[: at + 1]) for at in random.sample(fitting, len(fitting)))


def _case(name: str, point: _Point, random: Random) -> Case:
    history, reading = point.run.messages[: point.ends[-1]], Reading()
    read_history(history, reading)
    asked = about_history(reading.conversation(None).results, random)
    questions = tuple(Question(f"{name}#{number}", *question) for number, question in enumerate(asked, 1))
    return Case(name, "", "", _as_text(history).encode(errors="replace"), questions)


def _as_text(messages: list[Message]) -> str:
    pieces, results, calls = [], 0, dict[str, int]()
    for part in blocks_of(messages):
        results += part.kind == "result"
        call = calls.setdefault(part.id, len(calls) + 1) if part.id else 0
        headings = {"text": "message", "call": f"call {call}", "result": f"result {results}, of call {call}"}
        if part.text or part.kind == "result":
            pieces.append(f"=== {headings[part.kind]}\n{part.text}")
    return "\n".join(pieces)
