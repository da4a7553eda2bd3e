"""Blind question sheets, for a reader that no API reaches: a person, or an agent with a shell.

One folder holds one arm of a trial. It never holds an answer or evidence, so grading needs the cases again.
"""

import hashlib
import json
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._retrieve.definition import DESCRIPTION, SCHEMA
from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, decode
from .._scoring.answers import Attempt, summarise_arms
from .._scoring.scores import Figures

_RECORD, _STORE, _LOG = ".trial/record.json", ".trial/store", ".trial/retrieves.jsonl"

_INSTRUCTIONS = """\
{task}
Read nothing but this file and the sheets.

Write your answers in files of any name in answers/, one line each, with the question's id first:

    ID: ANSWER
"""
_ABOUT_RETRIEVE = """
If a sheet does not show what a question needs, and only then, use the retrieve command. Each call is
logged against the question whose id you give, so never use one question's call to answer another.

    ./retrieve ID --grep 'timeout' --context 2
    ./retrieve ID --sql 'select count(*) from lines'

On a sheet with several results, add the --ref of one. {description}
{options}
"""

Shorten = Callable[[Compressor, Case], tuple[str, str | None]]
"""What a sheet shows of a case and, if that is one result, its ref."""


class Form(NamedTuple):
    task: str
    """What the reader is told first."""
    layout: str
    """A sheet, with places for its `questions`, its `tool` and what is `shown`."""


class _Sheet(BaseModel):
    sha256: str
    tokens: int
    ref: str | None
    questions: list[str]


class _Record(BaseModel):
    arm: str
    budget: int
    can_retrieve: bool
    sheets: dict[str, _Sheet] = {}


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise TuckawayError(
            f"{folder} is not empty. Name a new folder, so that no answers are lost or mixed."
        )


def write_sheets(
    folder: Path, form: Form, cases: Sequence[Case], arm: str, settings: Settings, shorten: Shorten | None
) -> None:
    """Without `shorten`, the sheets show the cases whole."""
    require_empty(folder)
    for name in ("sheets", "answers", ".trial"):
        (folder / name).mkdir(parents=True)
    # The reader's retrieve runs elsewhere, without the user's settings, and must find the originals.
    compressor = Compressor(store=folder / _STORE, settings=settings._with(namespace=Settings().namespace))
    record = _Record(arm=arm, budget=settings.budget, can_retrieve=bool(shorten) and not settings.lossless)
    for number, case in enumerate(cases, 1):
        shown, ref = shorten(compressor, case) if shorten else (case.text, None)
        questions = "".join(f"{question.id}: {question.question}\n" for question in case.questions)
        sheet = form.layout.format(questions=questions, tool=case.tool, shown=shown)
        name = re.sub(r"\W", "_", case.name)[-80:]
        (folder / "sheets" / f"{number:03}-{name}.txt").write_bytes(sheet.encode(errors="replace"))
        record.sheets[case.name] = _sheet_of(case, count_tokens(shown), ref)
    (folder / _RECORD).write_text(record.model_dump_json(), "utf-8")
    offer = _offer_retrieve(folder) if record.can_retrieve else ""
    (folder / "README.txt").write_text(_INSTRUCTIONS.format(task=form.task) + offer, "utf-8")


def logged_retrieve(folder: Path, question: str, arguments: Mapping[str, Any]) -> str:
    """Retrieve from an original behind a question. A call that fails is charged like any other."""
    record = _read_record(folder)
    sheet = next((sheet for sheet in record.sheets.values() if question in sheet.questions), None)
    if sheet is None:
        raise TuckawayError(f"No question has the id {question}. Copy it from its sheet.")
    if not record.can_retrieve:
        raise TuckawayError(
            "These sheets leave nothing out, so they have no retrieve. Answer from the sheet."
        )
    call = {"ref": sheet.ref, **arguments}
    reply, failed = Compressor(record.budget, folder / _STORE, settings=Settings())._answer(call)
    tokens = count_tokens(json.dumps(call, ensure_ascii=False)) + count_tokens(reply)
    with (folder / _LOG).open("a") as log:
        log.write(json.dumps({"id": question, "call": call, "failed": failed, "tokens": tokens}) + "\n")
    return reply


def grade_sheets(folders: Sequence[Path], cases: Sequence[Case]) -> Figures:
    """Sheets with no answer at all are left out. On any other sheet, a missing answer is wrong."""
    arms: dict[str, list[Attempt]] = {}
    left_out: dict[str, str] = {}
    for folder in folders:
        record = _read_record(folder)
        if record.arm in arms:
            raise TuckawayError(f"Two folders hold the {record.arm} arm. Grade them one at a time.")
        answers, calls = _read_answers(folder, record), _read_log(folder)
        attempts = arms[record.arm] = []
        for name, sheet in record.sheets.items():
            if answers.keys().isdisjoint(sheet.questions):
                left_out |= dict.fromkeys(sheet.questions, "its sheet has no answers")
                continue
            case = _find_case(cases, name, sheet)
            attempts += [
                Attempt(case, q, answers.get(q.id, ""), sheet.tokens, len(calls[q.id]), sum(calls[q.id]))
                for q in case.questions
            ]
    return {"reader": "the sheets' reader", **summarise_arms(arms), "left_out": left_out}


def answer_files(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, (folder / "answers").glob("[!.]*")))


def _sheet_of(case: Case, tokens: int, ref: str | None) -> _Sheet:
    questions = [question.id for question in case.questions]
    return _Sheet(sha256=hashlib.sha256(case.data).hexdigest(), tokens=tokens, ref=ref, questions=questions)


def _offer_retrieve(folder: Path) -> str:
    """Write the command, and describe it in the words that a model gets for the tool."""
    command = f'exec {shlex.quote(sys.executable)} -m tuckaway bench retrieve "$(dirname "$0")" "$@"'
    (folder / "retrieve").write_text(f"#!/bin/sh\n{command}\n", "utf-8")
    (folder / "retrieve").chmod(0o755)
    options = (
        f"    --{name}  {about.get('description', '')}" for name, about in SCHEMA["properties"].items()
    )
    return _ABOUT_RETRIEVE.format(description=DESCRIPTION, options="\n".join(map(str.rstrip, options)))


def _find_case(cases: Sequence[Case], name: str, sheet: _Sheet) -> Case:
    for case in cases:
        if case.name == name and _sheet_of(case, sheet.tokens, sheet.ref) == sheet:
            return case
    raise TuckawayError(
        f"{name} is missing or has changed. Give the --corpus that the sheets were made from."
    )


def _read_record(folder: Path) -> _Record:
    try:
        return _Record.model_validate_json((folder / _RECORD).read_bytes())
    except (OSError, ValidationError):
        raise TuckawayError(f"{folder} holds no sheets. Name a folder that `bench export` wrote.") from None


def _read_answers(folder: Path, record: _Record) -> dict[str, str]:
    ids = "|".join(re.escape(question) for sheet in record.sheets.values() for question in sheet.questions)
    answer_line = re.compile(rf"[-*\s]*({ids})\s*[:\t](.*)")
    answers = {}
    for file in answer_files(folder):
        for number, line in enumerate(decode(file.read_bytes()).split("\n"), 1):
            if match := answer_line.fullmatch(line):
                answers[match[1]] = match[2].strip()
            elif line.strip():
                raise TuckawayError(f"{file}, line {number}: expected `ID: ANSWER`, with an id from a sheet.")
    if not answers:
        raise TuckawayError(
            f"There are no answers in {folder / 'answers'}. README.txt says how to write them."
        )
    return answers


def _read_log(folder: Path) -> dict[str, list[int]]:
    """The tokens of each retrieve, by question."""
    calls = defaultdict(list)
    log = folder / _LOG
    for entry in map(json.loads, log.read_text().splitlines() if log.exists() else []):
        calls[entry["id"]].append(entry["tokens"])
    return calls
