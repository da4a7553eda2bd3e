"""Reads a corpus: a folder with a manifest, or any folder of tool outputs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from tuckaway import TuckawayError
from tuckaway._config import FILE_NAME

from .cases import Case, Corpus, Message, Question, decode
from .questions import generate_questions
from .synthetic import built_in_suite

T = TypeVar("T")

_MANIFEST, _QUESTIONS, _SIGNALS = "manifest.json", "questions.jsonl", "signals.jsonl"


class _Entry(BaseModel):
    path: str
    kind: str = ""
    tool: str = ""


class _Signal(BaseModel):
    case: str
    any_of: tuple[str, ...] = Field(min_length=1)


@dataclass(frozen=True, kw_only=True)
class _FiledQuestion(Question):
    case: str


class _Message(BaseModel, extra="allow"):
    role: str
    content: str | list[dict[str, Any]] | None = None


def load_corpus(folder: Path | None, only: tuple[str, ...] = (), outputs: Sequence[Path] = ()) -> Corpus:
    """The corpus in `folder`, or the built-in suite, cut to the names that match a glob of `only`.

    `outputs` are the benchmark's own reports, which an earlier run may have left in the folder.
    """
    whole = _read_folder(folder) if folder else built_in_suite()
    ours = {file.resolve() for file in outputs}

    def is_wanted(name: str) -> bool:
        is_ours = folder and (folder / name).resolve() in ours
        return not is_ours and (not only or any(fnmatchcase(name, pattern) for pattern in only))

    cases = [case for case in whole.cases if is_wanted(case.name)]
    conversations = {name: run for name, run in whole.conversations.items() if is_wanted(name)}
    if not cases and not conversations:
        names = [case.name for case in whole.cases] + list(whole.conversations)
        if not (names and only):
            raise TuckawayError(f"{folder} holds no tool outputs. Save each one there as a file.")
        raise TuckawayError(f"No name matches {' or '.join(only)}. Names look like {names[0]}.")
    return replace(whole, cases=cases, conversations=conversations)


def save_corpus(folder: Path, cases: Sequence[Case]) -> None:
    folder.mkdir(parents=True)
    for case in cases:
        (folder / case.name).write_bytes(case.data)
    filed = (asdict(question) | {"case": case.name} for case in cases for question in case.questions)
    (folder / _QUESTIONS).write_text("\n".join(map(json.dumps, filed)), "utf-8")


def _read_folder(folder: Path) -> Corpus:
    questions, signals = defaultdict(list), defaultdict(list)
    ids = set()
    for question in _read_lines(folder / _QUESTIONS, _FiledQuestion):
        if question.id in ids:
            raise TuckawayError(
                f"Two questions in {folder / _QUESTIONS} have the id {question.id}. Rename one."
            )
        ids.add(question.id)
        questions[question.case].append(question)
    for signal in _read_lines(folder / _SIGNALS, _Signal):
        signals[signal.case].append(signal.any_of)
    entries = _entries(folder)
    if strays := (questions.keys() | signals.keys()) - {entry.path for entry in entries}:
        raise TuckawayError(
            f"A question or signal is about {min(strays)}, which is not in the corpus. "
            f"Give `case` as a path from {folder}, and list it in {_MANIFEST} if there is one."
        )

    corpus = Corpus(folder.resolve().name, [])
    for entry in entries:
        file = folder / entry.path
        if entry.kind == "conversation":
            corpus.conversations[entry.path] = _read_conversation(file)
            continue
        case = Case(entry.path, entry.kind, entry.tool, _read(file), signals=tuple(signals[entry.path]))
        asked = questions[entry.path] if questions or any(signals.values()) else generate_questions(case)
        corpus.cases.append(replace(case, questions=tuple(asked)))
    return corpus


def _entries(folder: Path) -> list[_Entry]:
    if (manifest := folder / _MANIFEST).exists():
        return _parse(_read_text(manifest), TypeAdapter(list[_Entry]), str(manifest))
    paths = (file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file())
    return [
        _Entry(path=path.as_posix())
        for path in paths
        if str(path) not in (_QUESTIONS, _SIGNALS, FILE_NAME)
        and not any(part.startswith(".") for part in path.parts)
    ]


def _read_conversation(file: Path) -> list[Message]:
    messages = _parse(_read_text(file), TypeAdapter(list[_Message]), str(file))
    if not messages or messages[-1].role != "assistant":  # a request is billed by its reply
        messages.append(_Message(role="assistant", content=""))
    return [message.model_dump(exclude_unset=True) for message in messages]


def _read_lines(file: Path, model: type[T]) -> Iterator[T]:
    adapter = TypeAdapter(model)
    for number, line in enumerate(_read_text(file).split("\n") if file.exists() else [], 1):
        if line.strip():
            yield _parse(line, adapter, f"{file}, line {number}")


def _parse(text: str, adapter: TypeAdapter[T], where: str) -> T:
    try:
        return adapter.validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        raise TuckawayError(f"Cannot read {where}. {cause}. See docs/benchmark.md for the layout.") from None


def _read_text(file: Path) -> str:
    return decode(_read(file))


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise TuckawayError(f"Cannot read {file}: {error.strerror}. Restore it or unlist it.") from None
