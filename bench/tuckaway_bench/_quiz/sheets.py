"""A folder of sheets for each arm: a history cut at one point, and the questions about it."""

import json
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._providers.messages import read_history
from tuckaway._providers.reading import Reading
from tuckaway._recordings.message_list import MessageList, blocks_of
from tuckaway._retrieve.definition import DESCRIPTION
from tuckaway._text.tokens import count_tokens

from .._data.cases import Message
from .._scoring.scores import Figures
from .questions import KINDS, Question, is_right, questions_about

ARMS = ("plain", "default", "ageing")

_KEY, _STORE, _LOG = "key.json", "store", "retrieves.log"
_INSTRUCTIONS = """\
Each file in sheets/ is the history of an agent's run, with questions at its end. Read it as the agent would:
whole, and without searching it or counting by program. Read nothing outside this folder.

Write the answers to sheets/NAME.txt in answers/NAME.json, as a list of strings in the questions' order.
"""
_ABOUT_RETRIEVE = f"""
You have the tool `retrieve`, and each use costs a turn. {DESCRIPTION}

    ./retrieve REF --grep 'timeout' --context 2
    ./retrieve REF --lines 120-160
"""
_RETRIEVE = '#!/bin/sh\necho "$1" >> {log}\nexec {python} -m tuckaway retrieve --store {store} "$@"\n'


class _Point(NamedTuple):
    run: MessageList
    ends: list[int]
    """Where each request of the run ends, up to this one."""


def export(folder: Path, runs: Sequence[MessageList], points: int, longest: int, seed: int) -> int:
    """Write the sheets, and say how many each arm has. The answers go in a file beside the arms."""
    if folder.exists() and any(folder.iterdir()):
        raise TuckawayError(f"{folder} is not empty. Name a new folder, so that no answers are mixed.")
    rng, key = Random(seed), {}
    # Neighbouring sheets are from different runs, so that one reader can take several.
    in_turn = zip_longest(*(_points(run, longest, rng) for run in runs))
    chosen = list(islice((point for row in in_turn for point in row if point), points))
    if not chosen:
        raise TuckawayError(f"No run has a request of {longest // 2:,} to {longest:,} tokens. Set --longest.")
    for arm in ARMS:
        _prepare(folder.resolve(), arm)
    for number, point in enumerate(chosen, 1):
        name, reading = f"{number:03}", Reading()
        read_history(point.run.messages[: point.ends[-1]], reading)
        questions = questions_about(reading.conversation(None).results, rng)
        sheets = {arm: _sheet(_sent(point, arm, folder / _STORE / arm), questions) for arm in ARMS}
        for arm, sheet in sheets.items():
            (folder / arm / "sheets" / f"{name}.txt").write_text(sheet, "utf-8", errors="replace")
        key[name] = {"questions": questions, "tokens": {arm: count_tokens(sheets[arm]) for arm in ARMS}}
    (folder / _KEY).write_text(json.dumps(key), "utf-8")
    return len(key)


def grade(folder: Path) -> dict[str, Figures]:
    """The figures of each arm that has answers. A sheet with no file of answers is left out."""
    key, figures = _json_in(folder / _KEY), {}
    for arm in ARMS:
        files = [file for file in sorted((folder / arm / "answers").glob("*.json")) if file.stem in key]
        asked, right, wrong = Counter[str](), Counter[str](), []
        for file in files:
            answers = iter(_json_in(file))
            for question in map(Question._make, key[file.stem]["questions"]):
                answer = next(answers, "")
                asked[question.kind] += 1
                right[question.kind] += is_right(question, answer)
                if not is_right(question, answer):
                    wrong.append({"sheet": file.stem, **question._asdict(), "given": answer})
        if files:
            log = folder / _STORE / arm / _LOG
            figures[arm] = {
                "points": len(files),
                "tokens": sum(key[file.stem]["tokens"][arm] for file in files),
                **{str(kind): [right[kind], asked[kind]] for kind in KINDS},
                "retrieves": len(log.read_bytes().splitlines()) if log.exists() else 0,
                "wrong": wrong,
            }
    return figures


def _points(run: MessageList, longest: int, rng: Random) -> Iterator[_Point]:
    """In random order, the requests that are between half of `longest` and all of it."""
    sizes = [0, *accumulate(sum(count_tokens(p.text) for p in blocks_of([m])) for m in run.messages)]
    ends = [at for at, message in enumerate(run.messages) if message["role"] == "assistant"]
    fitting = [at for at, end in enumerate(ends) if longest // 2 <= sizes[end] <= longest]
    return (_Point(run, ends[: at + 1]) for at in rng.sample(fitting, len(fitting)))


def _sent(point: _Point, arm: str, store: Path) -> list[Message]:
    messages = point.run.messages
    if arm == "plain":
        return messages[: point.ends[-1]]
    compressor = Compressor(store=store, settings=Settings.load()._with(ageing=arm == "ageing"))
    # What is put away depends on the requests before.
    return [compressor.compress_messages(messages[:end]) for end in point.ends][-1]


def _sheet(messages: list[Message], questions: Sequence[Question]) -> str:
    pieces, results, calls = [], 0, dict[str, int]()
    for part in blocks_of(messages):
        results += part.kind == "result"
        call = calls.setdefault(part.id, len(calls) + 1) if part.id else 0
        headings = {"text": "message", "call": f"call {call}", "result": f"result {results}, of call {call}"}
        if part.text or part.kind == "result":
            pieces.append(f"=== {headings[part.kind]}\n{part.text}")
    asked = (f"{number}. {question.text}" for number, question in enumerate(questions, 1))
    return "\n".join([*pieces, "=== questions", *asked, ""])


def _prepare(folder: Path, arm: str) -> None:
    store = folder / _STORE / arm
    for made in (folder / arm / "sheets", folder / arm / "answers", store):
        made.mkdir(parents=True)
    offered = "" if arm == "plain" else _ABOUT_RETRIEVE
    (folder / arm / "README.txt").write_text(_INSTRUCTIONS + offered, "utf-8")
    if offered:
        paths = {"log": store / _LOG, "python": sys.executable, "store": store}
        script = folder / arm / "retrieve"
        script.write_text(
            _RETRIEVE.format_map({name: shlex.quote(str(path)) for name, path in paths.items()})
        )
        script.chmod(0o755)


def _json_in(file: Path) -> Figures:
    try:
        data: Figures = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise TuckawayError(f"Cannot read {file} as JSON: {error}") from None
    return data
