"""Blind question sheets, for a reader that no API reaches: a person, or an agent with a shell.

A folder of sheets never holds an answer or evidence, so grading needs the corpus again.
"""

import hashlib
import json
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from tuckaway import Settings, TuckawayError
from tuckaway._retrieve.definition import DESCRIPTION, SCHEMA
from tuckaway._text.tokens import count_tokens

from .._data.cases import Case, decode
from .._methods.methods import default_compressor
from .._scoring.answers import ANSWER_STYLE, Arm, Attempt, summarise_arms
from .._scoring.scores import Figures

_RECORD, _STORE, _LOG = ".trial/record.json", ".trial/store", ".trial/retrieves.jsonl"

_INSTRUCTIONS = f"""\
Each file in sheets/ holds some questions and the tool result that they are about.
Read nothing but this file and the sheets.

Write your answers in files of any name in answers/, one line each, with the question's id first:

    ID: ANSWER

{ANSWER_STYLE}
"""
_ABOUT_RETRIEVE = """
If a sheet does not show what a question needs, and only then, use the retrieve command. Each call is
logged against the question whose id you give, so never use one question's call to answer another.

    ./retrieve ID --grep 'timeout' --context 2
    ./retrieve ID --sql 'select count(*) from lines'

The id stands for the ref. {description}
{options}
"""


class _Sheet(BaseModel):
    sha256: str
    tokens: int
    ref: str | None
    """None if the reader has no `retrieve`."""
    questions: list[str]


class _Record(BaseModel):
    arm: Arm
    budget: int | None
    sheets: dict[str, _Sheet]


def export_sheets(
    folder: Path, cases: Sequence[Case], arm: Arm, budget: int | None, lossless: bool | None
) -> int:
    """Write a sheet for each case that has questions, and say how many there are."""
    cases = [case for case in cases if case.questions]
    if not cases:
        raise TuckawayError("This corpus has no questions to put on a sheet.")
    if folder.exists() and any(folder.iterdir()):
        raise TuckawayError(
            f"{folder} is not empty. Name a new folder, so that no answers are lost or mixed."
        )
    # The reader's retrieve runs elsewhere, without the user's settings, and must find the originals.
    settings = Settings.load()._with(namespace=Settings().namespace)
    compressor = default_compressor(folder / _STORE, budget, lossless, settings)
    for name in ("sheets", "answers", ".trial"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    record = _Record(arm=arm, budget=compressor.settings.budget, sheets={})
    can_retrieve = arm == "view" and not compressor.settings.lossless
    for number, case in enumerate(cases, 1):
        view = compressor.compress(case.data, tool=case.tool) if arm == "view" else None
        shown = view.text if view else case.text
        questions = "".join(f"{question.id}: {question.question}\n" for question in case.questions)
        sheet = (
            f"Questions\n{questions}\nTool call: {case.tool}\nIts result is the rest of this file.\n\n{shown}"
        )
        name = re.sub(r"\W", "_", case.name)[-80:]
        (folder / "sheets" / f"{number:03}-{name}.txt").write_bytes(sheet.encode(errors="replace"))
        record.sheets[case.name] = _Sheet(
            sha256=hashlib.sha256(case.data).hexdigest(),
            tokens=count_tokens(shown),
            ref=view.ref if view and can_retrieve else None,
            questions=[question.id for question in case.questions],
        )
    (folder / _RECORD).write_text(record.model_dump_json(), "utf-8")
    (folder / "README.txt").write_text(
        _INSTRUCTIONS + (_offer_retrieve(folder) if can_retrieve else ""), "utf-8"
    )
    return len(cases)


def logged_retrieve(folder: Path, question: str, arguments: Mapping[str, Any]) -> str:
    """Retrieve from the original behind a question. A call that fails is charged like any other."""
    record = _read_record(folder)
    sheet = next((sheet for sheet in record.sheets.values() if question.strip() in sheet.questions), None)
    if sheet is None:
        raise TuckawayError(f"No question has the id {question}. Copy it from the top of its sheet.")
    if sheet.ref is None:
        raise TuckawayError(
            "These sheets leave nothing out, so they have no retrieve. Answer from the sheet."
        )
    call = {"ref": sheet.ref, **arguments}
    reply, failed = default_compressor(folder / _STORE, record.budget)._answer(call)
    tokens = count_tokens(json.dumps(call, ensure_ascii=False)) + count_tokens(reply)
    with (folder / _LOG).open("a") as log:
        log.write(
            json.dumps({"id": question.strip(), "call": call, "failed": failed, "tokens": tokens}) + "\n"
        )
    return reply


def grade_sheets(folders: Sequence[Path], cases: Sequence[Case]) -> Figures:
    """Sheets with no answer at all are left out. On any other sheet, a missing answer is wrong."""
    arms: dict[Arm, list[Attempt]] = {}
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


def _offer_retrieve(folder: Path) -> str:
    """Write the command, and describe it in the words that a model gets for the tool."""
    command = f'exec {shlex.quote(sys.executable)} -m tuckaway bench retrieve "$(dirname "$0")" "$@"'
    (folder / "retrieve").write_text(f"#!/bin/sh\n{command}\n", "utf-8")
    (folder / "retrieve").chmod(0o755)
    options = [
        f"    --{name}  {about.get('description', '')}".rstrip()
        for name, about in SCHEMA["properties"].items()
        if name != "ref"
    ]
    return _ABOUT_RETRIEVE.format(description=DESCRIPTION, options="\n".join(options))


def _find_case(cases: Sequence[Case], name: str, sheet: _Sheet) -> Case:
    for case in cases:
        same_questions = [question.id for question in case.questions] == sheet.questions
        if case.name == name and same_questions and hashlib.sha256(case.data).hexdigest() == sheet.sha256:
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
    for file in sorted(filter(Path.is_file, (folder / "answers").glob("[!.]*"))):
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
