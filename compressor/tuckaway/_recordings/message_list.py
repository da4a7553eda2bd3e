"""A run that was saved as its messages, in the format of Anthropic's API or of Chat Completions."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from .._billing.prompt_cache import PromptCache
from .._billing.simulation import Block, SimulatedProvider
from .._calls.call import Call
from .._text.tokens import count_tokens
from .recording import Recording, Session, Thread, text_of

Message = dict[str, Any]

CLIENT = "agent"
"""What a report calls the maker of such a run."""


@dataclass(frozen=True)
class MessageList:
    name: str
    messages: list[Message]
    system: str = ""
    tools: str = ""
    """The definitions, as JSON."""
    model: str = ""
    agent: str = ""
    first_request: int = 0
    """The recorded size of the first request, which includes tools that were not saved."""
    copied_turns: int = 0
    """How many turns at the start belong to a run that this one continues."""

    @classmethod
    def of(cls, name: str, saved: object, facts: Mapping[str, Any]) -> "MessageList | None":
        """From a request's body or a bare list, and its entry in a manifest. None if it is neither."""
        body: Any = saved if isinstance(saved, dict) else {"messages": saved}
        messages = body.get("messages")
        if not isinstance(messages, list) or not all(isinstance(m, dict) and "role" in m for m in messages):
            return None
        if not any(message["role"] == "assistant" for message in messages):
            return None
        list(blocks_of(messages))  # a malformed message fails here, where the file can be named
        return cls(
            name,
            messages,
            system=text_of(body.get("system")),
            tools=json.dumps(body["tools"]) if body.get("tools") else "",
            model=text_of(body.get("model") or facts.get("model")),
            agent=str(facts.get("agent", "")),
            first_request=int((facts.get("usage") or {}).get("first_request", 0)),
        )

    @property
    def format(self) -> str:
        return "openai" if any(message["role"] == "tool" for message in self.messages) else "anthropic"

    @property
    def is_claude(self) -> bool:
        return "claude" in self.model if self.model else self.format == "anthropic"

    @property
    def prompt_cache(self) -> PromptCache:
        return PromptCache.of(self.model, anthropic=self.is_claude)

    @property
    def replies(self) -> list[int]:
        """The index of each reply of the model. The messages before it were its request."""
        return [at for at, message in enumerate(self.messages) if message["role"] == "assistant"]

    def provider(self, count: Callable[[str], int], added_tool: str = "") -> SimulatedProvider:
        """What bills this run's requests, with the definition of one more tool if that is given."""
        opening = sum(count(block.text) for block in blocks_of(self.messages[:1]))
        fixed = max(self.first_request - opening, count(self.system) + count(self.tools))
        return SimulatedProvider(self.prompt_cache, fixed + count(added_tool), count)


def read_recordings(run: MessageList, session: Session, deliver: Callable[[Recording], object]) -> None:
    """As a transcript of the run would read, with the usage that a provider would have reported."""
    thread, provider = Thread(session, deliver), run.provider(cache(count_tokens))
    thread.system, thread.estimated, thread.is_claude = run.system, True, run.is_claude
    history: list[Block] = []
    for message in run.messages:
        blocks = list(blocks_of([message]))
        if message["role"] == "assistant":
            turn = thread.begin_turn(run.model, None)
            turn.usage = provider.bill(tuple(history), blocks).usage
            turn.said = [block.text for block in blocks if block.kind == "text" and block.text]
            turn.signed = any(block.kind == "thinking" for block in blocks)
            for call_id, call in _calls_in(message):
                thread.call(call_id, call)
        else:
            for block in blocks:
                if block.kind == "result":
                    thread.output(block.id, block.text)
                elif message["role"] == "user":
                    thread.prompt(block.text)
        history += blocks
    thread.end_context()


def blocks_of(messages: Iterable[Message]) -> Iterator[Block]:
    for message in messages:
        content = message.get("content")
        if message["role"] in ("tool", "function"):
            yield Block("result", message.get("tool_call_id", ""), text_of(content))
        elif isinstance(content, list):
            yield from (_block(part) for part in content if part["type"] != "tool_use")
        else:
            yield Block("text", "", text_of(content))
        for call_id, call in _calls_in(message):
            # Providers do not show the model JSON's quotes and escapes.
            yield Block("call", call_id, "\n".join([call.tool, *_values(call.arguments or call.given or {})]))


def _block(part: Message) -> Block:
    if part["type"] == "tool_result":
        return Block("result", part["tool_use_id"], text_of(part.get("content")))
    if part["type"] in ("thinking", "redacted_thinking"):
        return Block("thinking", "", text_of(part.get("thinking")))
    return Block("text", "", text_of([part]))


def _calls_in(message: Message) -> Iterator[tuple[str, Call]]:
    content = message.get("content")
    for part in content if isinstance(content, list) else ():
        if part["type"] == "tool_use":
            yield part["id"], Call(part["name"], part["input"])
    for call in message.get("tool_calls") or ():
        body = call.get("function") or call["custom"]
        yield call.get("id", ""), Call(body["name"], body.get("arguments") or body.get("input"))


def _values(node: object) -> Iterator[str]:
    if isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _values(item)
    else:
        yield str(node)
