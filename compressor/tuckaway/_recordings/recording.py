"""A transcript with the client taken out, and the means to build one from records as they are read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from .._billing.usage import Usage
from .._calls.call import Call

_DROPPED = 0.75
"""A request this much smaller than the one before has lost history: it was rewound, cleared or compacted."""
_MOST_CHARACTERS = 8_000_000
"""More than any context window holds, so history was dropped without a record. It bounds memory too."""
_TITLE_CHARACTERS = 100
_YEARS = range(2020, 2200)
"""A time outside these is a placeholder, such as the year 1 or 1970."""


class Asked(NamedTuple):
    id: str
    call: Call


class Output(NamedTuple):
    id: str
    call: Call
    text: str
    failed: bool = False


@dataclass
class Turn:
    """One request, and the model's reply to it."""

    outputs: list[Output] = field(default_factory=list)
    """The tool results that this request was the first to carry."""
    prompts: list[str] = field(default_factory=list)
    """All else that the client added to it."""
    said: list[str] = field(default_factory=list)
    calls: list[Asked] = field(default_factory=list)
    id: str = ""
    """The same in each copy of the turn. Empty if the transcript gives no way to tell."""
    model: str = ""
    time: datetime | None = None
    usage: Usage | None = None
    signed: bool = False
    """Whether the reply has thinking whose signature covers the history, which then must not change."""
    copied: bool = False
    """Whether an earlier transcript had it. A resumed or forked session was not billed for it again."""

    @property
    def prompted(self) -> bool:
        """Whether the request ended in a new prompt, and so was outside any loop of tool calls."""
        return bool(self.prompts) and not self.outputs

    @property
    def positions(self) -> int:
        """The content blocks that the request and its reply added to the history."""
        return len(self.outputs) + len(self.prompts) + self.signed + len(self.said) + len(self.calls)

    @property
    def reply_texts(self) -> list[str]:
        return [*self.said, *(text for _, call in self.calls for text in call.strings)]

    @property
    def reply_characters(self) -> int:
        return sum(map(len, self.reply_texts))


@dataclass
class Session:
    """What a user would call a run. Its sub-agents and compactions belong to it."""

    client: str
    id: str
    folder: str = ""
    title: str = ""


@dataclass
class Recording:
    """Turns that share one growing context: of one agent, from one compaction to the next."""

    session: Session
    system: str
    turns: list[Turn]
    estimated: bool = False
    """Whether the usage is our estimate, because the run was saved without it."""
    is_claude: bool = False


class Thread:
    """Collects one agent's records, and hands each finished recording to `deliver`."""

    def __init__(self, session: Session, deliver: Callable[[Recording], object]) -> None:
        self.session, self.system = session, ""
        self.estimated = self.is_claude = False
        self._deliver = deliver
        self._turns: list[Turn] = []
        self._next = Turn()
        self._unanswered: dict[str, Call] = {}
        self._answered: set[str] = set()
        self._characters = 0

    @property
    def last(self) -> Turn | None:
        return self._turns[-1] if self._turns else None

    @property
    def awaits_reply(self) -> bool:
        """Whether the client has added anything since the last turn began."""
        return bool(self._next.outputs or self._next.prompts)

    def prompt(self, text: str) -> None:
        self._next.prompts.append(text)
        # Clients put their own words in tags, or under a heading that names a file.
        if not self.session.title and not text.lstrip().startswith(("<", "# AGENTS.md")):
            cut = "…" if len(text) > _TITLE_CHARACTERS else ""
            self.session.title = " ".join(text[:_TITLE_CHARACTERS].split()) + cut

    def output(self, call_id: str, text: str, failed: bool = False) -> None:
        # A transcript can repeat a record. A list of messages cannot, but it may use an id again.
        if self.estimated or call_id not in self._answered:
            self._answered.add(call_id)
            self._next.outputs.append(Output(call_id, self._unanswered.pop(call_id, Call()), text, failed))
            self._characters += len(text)

    def knows(self, call_id: str) -> bool:
        return call_id in self._unanswered or call_id in self._answered

    def call(self, call_id: str, call: Call) -> None:
        if self.estimated or not self.knows(call_id):
            self._unanswered[call_id] = call
            self._turns[-1].calls.append(Asked(call_id, call))

    def begin_turn(self, model: str, timestamp: object) -> Turn:
        self._cut_if_history_was_dropped()
        turn, self._next = self._next, Turn()
        turn.model, turn.time = model, _time_of(timestamp)
        self._turns.append(turn)
        return turn

    def end_context(self) -> None:
        """At a compaction, or at the end of the file. Results that no request carried cost nothing."""
        self._cut_if_history_was_dropped()
        self._finish(len(self._turns))
        self._next = Turn()

    def _cut_if_history_was_dropped(self) -> None:
        """Nobody can say which results survived, so none is counted on: savings err on the low side."""
        sizes = [turn.usage.input for turn in self._turns[-2:] if turn.usage]
        if (len(sizes) == 2 and sizes[1] < _DROPPED * sizes[0]) or self._characters > _MOST_CHARACTERS:
            self._finish(len(self._turns) - 1)

    def _finish(self, count: int) -> None:
        finished, self._turns, self._characters = self._turns[:count], self._turns[count:], 0
        if finished:
            is_claude = self.is_claude or "claude" in finished[-1].model
            self._deliver(Recording(self.session, self.system, finished, self.estimated, is_claude))


def text_of(content: Any) -> str:
    """A string, or the text among a list of blocks."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (block.get("text") for block in content if isinstance(block, Mapping))
    return "\n".join(text for text in texts if isinstance(text, str))


def usage_of(reported: object) -> Usage | None:
    usage = Usage.of(reported) if isinstance(reported, Mapping) else Usage()
    return usage if usage.billed else None


def _time_of(timestamp: object) -> datetime | None:
    try:
        time = datetime.fromisoformat(str(timestamp))
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC) if time.year in _YEARS else None
