"""What a compress gives back, and what a callback is told."""

from dataclasses import dataclass, field
from typing import Literal

from .._runtime.cached import cached_property
from .._text.tokens import Encoding, count_tokens

Fidelity = Literal["verbatim", "lossless", "summary", "fold"]


@dataclass(frozen=True)
class View:
    """What the model reads in place of a tool result."""

    text: str
    ref: str | None
    """The original's address in the store. None if it was not stored; then nothing is omitted."""
    kind: str
    fidelity: Fidelity
    fault: str | None = None
    """Why the result passed through whole, if something went wrong."""
    _original: str = field(default="", repr=False, compare=False)
    _encoding: Encoding = field(default="o200k_base", repr=False, compare=False)
    _counted: int | None = field(default=None, repr=False, compare=False)

    @cached_property
    def tokens_before(self) -> int:
        return count_tokens(self._original, self._encoding)

    @cached_property
    def tokens_after(self) -> int:
        if self._counted is not None:
            return self._counted
        if self.text == self._original:
            return self.tokens_before
        return count_tokens(self.text, self._encoding)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Event:
    """One compress or one retrieve."""

    action: Literal["compress", "retrieve"]
    tool: str
    """The call that produced the original."""
    ref: str | None
    text: str
    """What the model got."""
    seconds: float
    view: View | None = None
    error: str | None = None
