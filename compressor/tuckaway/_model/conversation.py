"""A request with the provider taken out: what the planner needs to know about a history."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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
    textless: "Sequence[Result]" = ()
    """The results since the one before that held no text, such as an image. A pointer counts their calls."""
    continues: bool = False
    """Whether it is a further text block of the result before it."""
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


@dataclass
class Addition:
    """What one request added to the one before it, apart from results: a reply, and the client's messages."""

    characters: int = 0
    thinking: int = 0
    """The characters of Claude's signed thinking in the reply. They are not among `characters`."""
    positions: int = 0
    """The number of content blocks, results included."""
    prompt: str = ""
    """If that request ended in a new prompt, outside any loop of tool calls: a key for this place."""
    cache_expired: bool = False
    """For a replay: whether that request found the provider's prompt cache empty."""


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
    asked_cache_seconds: float = 0
    """The lifetime that the request asks of that cache, if any. It sets the price of a write."""
    model: str = ""
    anthropic: bool = False
    """Whether the prompt cache is Anthropic's."""
    additions: Sequence[Addition] = ()
    """That of the first request, then one for each turn. A result's `turn` is the index of its own."""
    opening: str = ""
    """A hash of the first prompt and the first call. Empty if the request does not show those."""
    counting: bool = False
    """Whether the request only counts tokens, and so does not touch the prompt cache."""
    wants_reply: bool = True
    """False if it only counts tokens, or only keeps the prompt cache alive."""
    agreed_batch: Collection[str] | None = None
    """The keys of the results to put away now, if an earlier copy of this request has decided that."""

    @property
    def prompts(self) -> dict[str, int]:
        """By the key of each prompt, the turns before it."""
        return {added.prompt: turn for turn, added in enumerate(self.additions) if added.prompt}

    @property
    def new_prompt(self) -> str:
        """The key of the prompt that this request ends in. Empty inside a loop of tool calls."""
        return self.additions[-1].prompt if self.additions else ""


class Outgoing(NamedTuple):
    """What is sent for a conversation."""

    texts: list[str]
    """One for each result."""
    without_thinking: Collection[int] = ()
    """The indexes of the additions whose thinking is left out."""
