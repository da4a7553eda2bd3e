"""What the benchmark runs on."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from tuckaway._text.tokens import count_tokens

from .._scoring.evidence import Shown

Message = dict[str, Any]
QuestionType = Literal["needle", "lookup", "text", "overview", "count", "content", "number", "edit"]
"""The last three are about a history: a line's content, its number, and the old text of an edit."""


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


@dataclass(frozen=True)
class Question:
    id: str
    type: QuestionType
    question: str
    answer: str | int
    evidence: tuple[str, ...] = ()
    """Strings of the original that a reader must see, all of them, to answer. A count has none."""


@dataclass(frozen=True)
class Case:
    """One tool result."""

    name: str
    kind: str
    """What the report groups by. If empty, it is the kind that Tuckaway recognises."""
    tool: str
    data: bytes
    questions: tuple[Question, ...] = ()
    signals: tuple[tuple[str, ...], ...] = ()
    """The facts that explain a failed job. Any one spelling of a signal is enough."""

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.text)

    @cached_property
    def shown(self) -> Shown:
        return Shown(self.text)


@dataclass(frozen=True)
class Corpus:
    name: str
    cases: list[Case]
    conversations: dict[str, list[Message]] = field(default_factory=dict)
    """Agent runs in OpenAI's chat format, by name."""
    synthetic: bool = False
