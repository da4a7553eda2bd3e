"""What a walk over a history has found so far, in no provider's terms."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from .._calls.call import Call
from .._model.conversation import Addition, Conversation, Outgoing, Result
from .content import Path, Rewrite, digest, field, rewrite_content, with_value_at, without_value_at
from .opening import Opening
from .sizes import length_of, thinking_length
from .tools import Tools

HOUR = 3_600
DAY = 24 * HOUR
_SHORT_CACHE = 300
"""The life of a cache breakpoint that gives no `ttl`."""
_SHORT_ARGUMENTS = 2_000
"""Longer ones, such as a file being written, are not worth the memory that keeping them would take."""
_WHAT_A_REPLY_SAYS = ("content", "parts", "tool_calls", "function_call")
"""Its fields, in one format or another. The APIs refuse a reply that has none."""

Shape = Callable[[Any, Rewrite], Any]
"""Applies a rewrite to each text in a result's content, always in the same order."""


class _Asked(NamedTuple):
    call: Call
    for_model: bool = True
    compactions: int = 0
    """How many compactions came before it."""


class _Place(NamedTuple):
    """Where one result's content stands, and which of the conversation's texts it holds."""

    path: Path
    content: Any
    shape: Shape
    texts: slice


class Reading:
    """Told of a history's pieces in order, it gives the `Conversation`, and puts the views in place."""

    def __init__(self, retrieve: str | None = None) -> None:
        self.tools = Tools(retrieve)
        self.forgetful = False
        """Whether the request lets the provider clear or cut old results."""
        self.drops_thinking = False
        """Whether the request has thinking discarded, in place of an error, when what precedes it changes."""
        self.longest_cache = DAY
        """The longest that the provider keeps a prompt. A breakpoint's own lifetime goes before this."""
        self.opening = Opening()
        self.model = ""
        self.anthropic = False
        """Whether the history is in a format of Anthropic's, or holds Claude's thinking."""
        self._breakpoint_seconds = 0
        self._additions = [Addition()]
        self._thoughts: list[tuple[int, Path]] = []
        """Where Claude's thinking stands, with the index of the addition that holds it."""
        self._results: list[Result] = []
        self._places: list[_Place] = []
        self._textless: tuple[Result, ...] = ()
        self._by_id: dict[str, _Asked] = {}
        # Some servers give parallel calls one id. They are answered in order.
        self._same_id: defaultdict[str, deque[_Asked]] = defaultdict(deque)
        # Gemini and the legacy function role have no ids: calls of one name are answered in order.
        self._by_name: defaultdict[str, deque[_Asked]] = defaultdict(deque)
        self._model_speaks = self._has_called = False
        self._awaits_words = False
        """Whether the model has said nothing since a result. Thinking does not count: it may be left out."""
        self._turns = self._pinned = self._hidden = self._compactions = 0

    def speaker(self, *, is_model: bool) -> None:
        """Who the next piece is from. All that the model says in a row is one turn."""
        if is_model and not self._model_speaks:
            self._turns += 1
            self._additions.append(Addition())
            self._has_called = False
            self._by_name.clear()
            self._same_id.clear()
        self._model_speaks = is_model

    def other(self, piece: Any) -> None:
        """Anything that the model reads, other than a result."""
        length = length_of(piece)
        self._awaits_words &= not (self._model_speaks and length)
        self._additions[-1].characters += length
        self._additions[-1].positions += 1

    def prompt(self, text: str) -> None:
        """The text of a message from the user, which `other` is told of too."""
        added = self._additions[-1]
        self.opening.note_prompt(text)
        if not (self._has_called or self._awaits_words):
            # The key rests on little, so that it outlasts a client that trims the history or its thinking.
            last = self._results[-1] if self._results else Result("", Call())
            place = added.prompt or f"{last.id}\0{last.ref}\0{self._turns - last.turn}"
            added.prompt = digest(f"{place}\0{text}")

    def call(self, call_id: str | None, name: str | None, arguments: Any, *, for_model: bool = True) -> None:
        """`for_model` is false if a program will parse the result, or the provider made it."""
        if hasattr(arguments, "model_dump"):
            arguments = arguments.model_dump(exclude_none=True)
        asked = _Asked(_call_to(name, arguments), for_model, self._compactions)
        self.opening.note_call(call_id, asked.call)
        if call_id:
            self._by_id[call_id] = asked
            self._same_id[call_id].append(asked)
        if name:
            self._by_name[name].append(asked)
        self._has_called = True
        self.other(arguments)

    def result(
        self,
        path: Path,
        content: Any,
        call_id: str | None,
        name: str | None = None,
        *,
        failed: bool = False,
        shape: Shape = rewrite_content,
    ) -> None:
        self._model_speaks, self._awaits_words = False, True
        self._additions[-1].prompt = ""
        call_id = call_id or ""
        waiting = self._same_id.get(call_id)
        asked = waiting.popleft() if waiting else self._by_id.get(call_id) or self._asked_by_name(name)
        if not asked.for_model or self.tools.must_stay_exact(asked.call, content):
            self.other(content)
            return
        self._additions[-1].positions += 1
        # A fold may name the call or point into its arguments, so the call has to be in sight too.
        visible = asked.compactions == self._compactions

        def collect(text: str) -> str:
            textless, self._textless = self._textless, ()
            result = Result(text, asked.call, call_id, self._turns, failed, visible, textless=textless)
            result.continues = len(self._results) > start
            self._results.append(result)
            return text

        start = len(self._results)
        shape(content, collect)
        if len(self._results) == start:
            self._textless += (Result("", asked.call, call_id, self._turns),)
        self._places.append(_Place(path, content, shape, slice(start, len(self._results))))

    def signed_thinking(self) -> None:
        """Thinking of any model, which shows that it has read the results so far."""
        self._pinned = len(self._results)

    def claude_thinking(self, path: Path, text: Any, signature: str | bytes) -> None:
        """Signed thinking that is valid only while all that comes before it is unchanged."""
        self.signed_thinking()
        self.anthropic = True
        self._additions[-1].thinking += thinking_length(text, signature)
        self._additions[-1].positions += 1
        self.goes_with_thinking(path)

    def goes_with_thinking(self, path: Path) -> None:
        """What is left out if this turn's thinking is. Within one list, paths must come in order."""
        self._thoughts.append((self._turns, path))

    def compaction(self) -> None:
        """From here on, the model reads a summary in place of all that came before."""
        self._hidden = len(self._results)
        self._compactions += 1

    def cache_breakpoint(self, marker: Any) -> None:
        if marker:
            seconds = _SHORT_CACHE if field(marker, "ttl") in (None, "5m") else HOUR
            self._breakpoint_seconds = max(self._breakpoint_seconds, seconds)

    def conversation(self, retrieve: str | None) -> Conversation:
        for result in self._results[: self._pinned]:
            result.thinking_follows = True
        for result in self._results[: self._hidden]:
            result.visible = False
        return Conversation(
            self._results,
            self._turns,
            retrieve,
            binds_thinking=bool(self._thoughts) and not self.drops_thinking,
            forgetful=self.forgetful,
            cache_seconds=self._breakpoint_seconds or self.longest_cache,
            asked_cache_seconds=self._breakpoint_seconds,
            model=self.model,
            anthropic=self.anthropic or is_claude(self.model),
            additions=self._additions,
            opening=self.opening.key,
        )

    def written(self, history: Sequence[Any], outgoing: Outgoing) -> list[Any]:
        """The history as it is sent. A message that does not change is the same object."""
        messages, texts = list(history), outgoing.texts
        originals = [result.text for result in self._results]
        for place in self._places:
            if texts[place.texts] != originals[place.texts]:
                content = place.shape(place.content, _in_turn(texts[place.texts]))
                index = cast(int, place.path[0])
                messages[index] = with_value_at(messages[index], place.path[1:], content)
        emptied = set()
        for turn, path in reversed(self._thoughts):  # taking a block out moves those after it
            if turn in outgoing.without_thinking:
                index = cast(int, path[0])
                messages[index] = without_value_at(messages[index], path[1:])
                if not any(field(messages[index], name) for name in _WHAT_A_REPLY_SAYS):
                    emptied.add(index)
        return [message for index, message in enumerate(messages) if index not in emptied]

    def _asked_by_name(self, name: str | None) -> _Asked:
        if name and self._by_name[name]:
            return self._by_name[name].popleft()
        # With the history kept on the server the call is absent, and the result may still name its tool.
        return _Asked(_call_to(name, None), compactions=self._compactions)


def is_direct(piece: Any) -> bool:
    """False for a call that the model's own program made, and for its result, which that program parses."""
    return field(field(piece, "caller"), "type") in (None, "direct")


def is_claude(model: str) -> bool:
    return any(word in model.lower() for word in ("claude", "anthropic"))


def _call_to(name: str | None, arguments: Any) -> Call:
    if not name:
        return Call()
    is_short_text = isinstance(arguments, str) and 0 < len(arguments) <= _SHORT_ARGUMENTS
    return _known_call(name, arguments) if is_short_text else Call(name, arguments or {})


@lru_cache(maxsize=4_096)
def _known_call(name: str, arguments: str) -> Call:
    """Each request repeats all earlier calls, and a `Call` remembers what it has parsed."""
    return Call(name, arguments)


def _in_turn(texts: Sequence[str]) -> Rewrite:
    remaining = iter(texts)
    return lambda _original: next(remaining)
