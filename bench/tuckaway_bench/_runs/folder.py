"""Recorded runs as lists of messages, which every method can take."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from tuckaway import TuckawayError
from tuckaway._recordings.finding import RunFile, files_in
from tuckaway._recordings.message_list import MessageList
from tuckaway._recordings.recording import Recording
from tuckaway._recordings.transcripts import Transcripts

from .._data.cases import Message

_SIGNED_THINKING = {"type": "thinking", "thinking": "", "signature": "signed"}
"""Stands for a reply's thinking, which ageing must respect."""


def starts_with_a_run(folder: Path) -> bool:
    with suppress(TuckawayError):
        return any(run for file in files_in(folder)[:1] for run in Runs().of(file))
    return False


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
