"""Recorded runs as lists of messages, which every method can take."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

from tuckaway import TuckawayError
from tuckaway._recordings.finding import MANIFEST, RunFile, files_in
from tuckaway._recordings.message_list import MessageList
from tuckaway._recordings.recording import Recording
from tuckaway._recordings.transcripts import Transcripts

from .._data.cases import Message

_NOT_DATA = (".md", ".py")
_SIGNED_THINKING = {"type": "thinking", "thinking": "", "signature": "signed"}
"""Stands for a reply's thinking, which ageing must respect."""
_SAMPLE = 20
"""How many files are opened to tell what a folder holds."""


def holds_runs(folder: Path) -> bool:
    """Whether a folder is for `bench runs`, and not a corpus of single results."""
    try:
        found = files_in(folder)
        if any("kind" in (file.facts or ()) for file in found):  # only a corpus's manifest gives kinds
            return False
        sample = found[:: len(found) // _SAMPLE + 1]
        runs = [file for file in sample if any(islice(Runs().of(file), 1))]
    except TuckawayError:
        return False
    if any(file.is_transcript for file in runs):
        return True
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in _NOT_DATA)
    total = len(found) if (folder / MANIFEST).is_file() else len(list(files))
    return bool(runs) and 2 * len(runs) / len(sample) * len(found) > total


class Runs:
    """Reads one file at a time, and passes over what an earlier one held."""

    def __init__(self) -> None:
        self._transcripts = Transcripts([])
        self.passed_over: list[str] = []

    def of(self, file: RunFile) -> Iterator[MessageList]:
        if file.is_transcript:
            for number, recording in enumerate(self._transcripts.read(file.path), 1):
                yield _from_recording(file.name if number == 1 else f"{file.name}#{number}", recording)
            if str(file.path) in self._transcripts.unread:
                self.passed_over.append(file.name)
        elif run := file.message_list():
            yield run
        else:
            self.passed_over.append(file.name)


def _from_recording(name: str, recording: Recording) -> MessageList:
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
    first = recording.turns[0]
    return MessageList(
        name,
        messages,
        recording.system,
        model=first.model,
        agent=recording.session.client,
        first_request=first.usage.input if first.usage else 0,
        copied_turns=len(list(takewhile(lambda turn: turn.copied, recording.turns))),
    )
