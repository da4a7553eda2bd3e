"""Tuckaway for LangChain agents.

agent = create_agent(model, tools, middleware=[TuckawayMiddleware()])
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar, cast

from ._adapters.frameworks import HeldViews, may_be_claude, needs_extra, reading_with
from ._calls.call import Call
from ._compressor import Compressor
from ._providers import chat
from ._providers.content import Path, field, listed, rewrite_content, with_field
from ._providers.reading import Reading, is_direct
from ._providers.responses import holds_claudes_blocks
from ._retrieve.definition import DESCRIPTION, NAME, SCHEMA, SECOND_NAME, free_name

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
    from langchain_core.tools import StructuredTool
    from langgraph.types import Command

__all__ = ["TuckawayMiddleware"]

_Result = ToolMessage | Command[Any]
_Response = TypeVar("_Response")

_MODEL_OPTIONS = ("context_management", "thinking", "truncation")
"""The fields of a chat model that it sends to its provider under the same name."""
_THINKING_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")


class TuckawayMiddleware(AgentMiddleware):
    """Compresses each tool result, folds repeats, and gives the agent `retrieve`."""

    def __init__(self, compressor: Compressor | None = None) -> None:
        self._compressor = compressor or Compressor()
        self._views = HeldViews(self._compressor)
        self._ours = {
            name: StructuredTool(name=name, description=DESCRIPTION, args_schema=SCHEMA, func=self._retrieve)
            for name in (NAME, SECOND_NAME)
        }
        # An agent's own tool of that name replaces this one. The second is then added to each request.
        self.tools = [self._ours[NAME]]

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], _Response]
    ) -> _Response:
        return handler(self._planned(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[_Response]]
    ) -> _Response:
        return await handler(await asyncio.to_thread(self._planned, request))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        return self._compress(request, handler(self._routed(request)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        return await asyncio.to_thread(self._compress, request, await handler(self._routed(request)))

    def _retrieve(self, **arguments: Any) -> str:
        return self._compressor._answer(arguments)[0]

    def _name_beside(self, tools: Iterable[Any]) -> str:
        return free_name({field(tool, "name") for tool in tools if field(tool, "description") != DESCRIPTION})

    def _routed(self, request: ToolCallRequest) -> ToolCallRequest:
        is_second = request.tool is None and request.tool_call["name"] == SECOND_NAME
        return request.override(tool=self._ours[SECOND_NAME]) if is_second else request

    def _planned(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        tools, name = request.tools, self._name_beside(request.tools)
        # Another middleware may have picked the tools, and the views still need their way back.
        if tools and all(field(tool, "name") != name for tool in tools):
            tools = [*tools, self._ours[name]]
        options = {option: field(request.model, option) for option in _MODEL_OPTIONS}
        reading = reading_with(
            field(request.model, "model_name") or field(request.model, "model"),
            {**options, **(field(request.model, "model_kwargs") or {}), **request.model_settings},
        )
        for index, message in enumerate(request.messages):
            _read(message, index, reading)
        return request.override(
            messages=self._views.for_request(request.messages, reading, name), tools=tools
        )

    def _compress(self, request: ToolCallRequest, result: _Result) -> _Result:
        call_id, call = request.tool_call["id"], Call(request.tool_call["name"], request.tool_call["args"])
        # Such a result ends the run and goes to the caller, who has no `retrieve`.
        if request.tool and request.tool.return_direct:
            return result
        if any(call_id in _calls_by_programs(message) for message in listed(request.state, "messages")):
            return result
        name = self._name_beside(listed(request.runtime, "tools"))

        def shrink(message: Any) -> Any:
            if not isinstance(message, ToolMessage) or message.tool_call_id != call_id:
                return message
            content = rewrite_content(
                message.content, lambda text: self._views.make(text, call, call_id, name)
            )
            return with_field(message, "content", content)

        if not isinstance(result, Command):
            return cast(_Result, shrink(result))
        if not isinstance(result.update, dict) or not isinstance(result.update.get("messages"), list):
            return result
        return replace(
            result, update=result.update | {"messages": list(map(shrink, result.update["messages"]))}
        )


def _read(message: BaseMessage, index: int, reading: Reading) -> None:
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        reading.result((index, "content"), message.content, message.tool_call_id, message.name, failed=failed)
        return
    reading.speaker(is_model=isinstance(message, AIMessage))
    if message.text:
        reading.other(message.text)
    if isinstance(message, HumanMessage):
        reading.prompt(message.text)
    provider = message.response_metadata.get("model_provider")
    for position, block in enumerate(listed(message, "content")):
        _read_block(block, (index, "content", position), provider, reading)
    chat.read_thinking(message.additional_kwargs, (index, "additional_kwargs"), reading)
    by_programs = _calls_by_programs(message)
    for call in listed(message, "tool_calls"):
        reading.call(call["id"], call["name"], call["args"], for_model=call["id"] not in by_programs)


def _calls_by_programs(message: Any) -> set[str]:
    """The ids of the calls that the model's own program made. Only their blocks say so."""
    blocks = (b for b in listed(message, "content") if not (is_direct(b) and is_direct(field(b, "extras"))))
    return {field(block, "call_id") or field(block, "id") for block in blocks}


def _read_block(block: Any, path: Path, provider: str | None, reading: Reading) -> None:
    """A block is in its provider's own form, or in LangChain's, which keeps the rest under another field."""
    block = field(block, "value") if field(block, "type") == "non_standard" else block
    kind = field(block, "type")
    signature, encrypted = _within(block, "signature"), _within(block, "encrypted_content")
    if kind == "redacted_thinking":
        signature = _within(block, "data")
    if kind == "compaction":
        reading.compaction()
    elif signature or encrypted:
        # A reasoning item is OpenAI's unless it shows otherwise, and Gemini signs its text and calls too.
        by_claude = may_be_claude(provider if signature else "openai", reading.model)
        if kind in _THINKING_BLOCKS and (by_claude or holds_claudes_blocks(encrypted)):
            reading.claude_thinking(path, block, signature or encrypted)
        else:
            reading.signed_thinking()


def _within(block: Any, name: str) -> str:
    places = (block, field(block, "extras"), field(block, "reasoning_content"))
    return next((str(field(place, name)) for place in places if field(place, name)), "")
