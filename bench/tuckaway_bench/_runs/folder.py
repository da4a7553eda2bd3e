"""Reading runs: files of messages, with or without a manifest, and coding agents' own transcripts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from tuckaway import TuckawayError
from tuckaway._recordings.finding import Transcripts, is_transcript
from tuckaway._recordings.recording import Recording

from .._data.cases import Message
from .parts import parts_of

_MANIFEST = "manifest.json"
_NOT_DATA = (".md", ".py")
_SIGNED_THINKING = {"type": "thinking", "thinking": "", "signature": "signed"}
"""Stands for a reply's thinking, which keeps ageing from what came before it."""
_SAMPLE = 20
"""How many files are opened to tell what a folder holds."""


@dataclass(frozen=True)
class Run:
    name: str
    agent: str
    system: str
    messages: list[Message]
    first_request: int = 0
    """The recorded size of the first request. It includes the tools, which no file holds."""
    copied_turns: int = 0
    """How many turns at the start belong to a run that this one continues."""

    @property
    def format(self) -> str:
        return "openai" if any(message["role"] == "tool" for message in self.messages) else "anthropic"


@dataclass(frozen=True)
class Source:
    file: Path
    name: str
    facts: dict[str, Any] | None = None
    """The file's entry in a manifest."""


def sources_in(path: Path) -> list[Source]:
    """The files that a manifest lists. With no manifest, all that may be runs."""
    if path.is_file():
        return [Source(path, path.name)]
    if not (manifest := path / _MANIFEST).is_file():
        files = (file for file in sorted(path.rglob("*")) if file.suffix == ".json" or is_transcript(file))
        return [Source(file, file.relative_to(path).as_posix()) for file in files if file.is_file()]
    try:
        return [Source(path / entry["path"], entry["path"], entry) for entry in _json_in(manifest)]
    except (LookupError, TypeError):
        raise TuckawayError(f'{manifest} must be a list of entries like {{"path": "run.json"}}.') from None


def holds_runs(folder: Path) -> bool:
    """Whether a folder is for `bench runs`, and not a corpus of single results."""
    try:
        sources = sources_in(folder)
        if any("kind" in (source.facts or ()) for source in sources):  # only a corpus's manifest gives kinds
            return False
        sample = sources[:: len(sources) // _SAMPLE + 1]
        if any(
            is_transcript(source.file) and any(islice(Transcripts([source.file]), 1)) for source in sample
        ):
            return True
        runs = sum(source.file.suffix == ".json" and bool(_history_in(source.file)) for source in sample)
    except TuckawayError:
        return False
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in _NOT_DATA)
    total = len(sources) if (folder / _MANIFEST).is_file() else sum(1 for _ in files)
    return bool(runs) and 2 * runs / len(sample) * len(sources) > total


class Runs:
    """Reads one source at a time, and passes over what an earlier one held."""

    def __init__(self) -> None:
        self.transcripts = Transcripts([])
        self.passed_over: list[str] = []

    def of(self, source: Source) -> Iterator[Run]:
        if is_transcript(source.file):
            for number, recording in enumerate(self.transcripts.read(source.file), 1):
                yield _from_recording(source.name if number == 1 else f"{source.name}#{number}", recording)
            if str(source.file) in self.transcripts.unread:
                self.passed_over.append(source.name)
        elif history := _history_in(source.file):
            yield _from_history(source, history)
        elif source.facts:
            raise TuckawayError(
                f'{source.file} is not a run. It needs "messages", with a reply of the model.'
            )
        else:
            self.passed_over.append(source.name)


def _history_in(file: Path) -> dict[str, Any] | None:
    """A request's body, or a bare list of messages."""
    data = _json_in(file)
    history = data if isinstance(data, dict) else {"messages": data}
    messages = history.get("messages")
    if not isinstance(messages, list) or not all(isinstance(m, dict) and "role" in m for m in messages):
        return None
    return history if any(message["role"] == "assistant" for message in messages) else None


def _from_history(source: Source, history: dict[str, Any]) -> Run:
    facts, messages = source.facts or {}, history["messages"]
    try:
        list(parts_of(messages))
        system = "\n".join(
            part.text for part in parts_of([{"role": "system", "content": history.get("system")}])
        )
        first_request = int((facts.get("usage") or {}).get("first_request", 0))
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise TuckawayError(
            f"Cannot read {source.file} as messages of Anthropic's API or Chat Completions: {error!r}."
        ) from None
    return Run(source.name, str(facts.get("agent", "")), system, messages, first_request)


def _from_recording(name: str, recording: Recording) -> Run:
    messages: list[Message] = []
    for turn in recording.turns:
        given: Sequence[Message] = [
            *(
                {"type": "tool_result", "tool_use_id": out.id, "content": out.text, "is_error": out.failed}
                for out in turn.outputs
            ),
            *({"type": "text", "text": text} for text in turn.prompts),
        ]
        reply: Sequence[Message] = [
            *([_SIGNED_THINKING] if turn.signed else []),
            *({"type": "text", "text": text} for text in turn.said),
            *(
                {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.arguments or call.given}
                for call_id, call in turn.calls
            ),
        ]
        messages += [{"role": "user", "content": given}, {"role": "assistant", "content": reply}]
    first = recording.turns[0].usage
    copied = len(list(takewhile(lambda turn: turn.copied, recording.turns)))
    return Run(
        name, recording.session.client, recording.system, messages, first.input if first else 0, copied
    )


def _json_in(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise TuckawayError(f"Cannot read {file} as JSON: {error}") from None
