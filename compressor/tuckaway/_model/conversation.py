"""A request with the provider taken out: what the planner needs to know about a history."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tuckaway_cache import Store

from .._calls.call import Call
from .._runtime.cached import cached_property


@dataclass
class Result:
    """One text that a tool returned. A result of several text blocks is several of these, with one id."""

    text: str
    call: Call
    id: str = ""
    """The provider's id for the call. Some formats have none."""
    turn: int = 0
    """How many turns the model had taken when this came. Results of parallel calls share a turn."""
    failed: bool = False
    """Whether the client marked it as an error."""
    visible: bool = True
    """False before a compaction: it is still sent, but the model no longer reads it."""
    thinking_follows: bool = False
    """Whether signed thinking follows it, which proves that the model has read it in some form."""
    other_characters: int = 0
    """The length of all else since the result before: prompts, replies and calls. It prices a rewrite."""
    textless: "Sequence[Result]" = ()
    """The results since the one before that held no text, such as an image. A pointer counts their calls."""
    expired: bool = False
    """Whether the provider's cache had expired before the request that first carried it. For a replay."""
    held: str | None = None
    """The summary that the caller keeps for it. Others may have screened that, so no other part is shown."""
    query: str = ""
    budget: int | None = None
    given_bytes: bytes | None = None
    """What `text` was decoded from, if the result came as bytes."""
    drafts: dict[Any, Any] = field(default_factory=dict, repr=False, compare=False)
    """The views already made of it, so that planning again repeats no work."""

    @property
    def data(self) -> bytes:
        """What the store keeps."""
        return self.text.encode(errors="surrogatepass") if self.given_bytes is None else self.given_bytes

    @cached_property
    def ref(self) -> str:
        return Store.address(self.data)


@dataclass(frozen=True)
class Conversation:
    results: Sequence[Result]
    turns: int = 0
    """How many turns the model has taken. A result of an earlier turn than this has been answered."""
    retrieve: str | None = "retrieve"
    """The name under which the model can call `retrieve`. None if it cannot, and then nothing is omitted."""
    binds_thinking: bool = False
    """Whether the provider refuses a request in which a result before signed thinking has changed."""
    forgetful: bool = False
    """Whether the provider may clear or cut old results without telling us. Nothing is pointed to then."""
    append_only: bool = False
    """Whether the caller keeps the views itself, so that only the newest result can be given one."""
    cache_expired: bool = False
    """Whether this request is known to find the provider's prompt cache empty."""
    cache_seconds: float = 3_600
    """How long after a request the provider's prompt cache has surely expired."""
    cache_write: float = 1.25
    """The price of writing a token to that cache, with an uncached input token as 1."""
