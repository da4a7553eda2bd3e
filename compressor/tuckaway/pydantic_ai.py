"""Tuckaway for pydantic-ai agents.

agent = Agent(model, tools=tools, capabilities=[TuckawayCapability()])
"""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ._adapters.frameworks import HeldViews, may_be_claude, needs_extra, reading_with
from ._calls.call import Call
from ._compressor import Compressor
from ._providers.content import Path, Rewrite, text_in, unless_same
from ._providers.reading import Reading
from ._providers.responses import holds_claudes_blocks
from ._retrieve.definition import DESCRIPTION, NAME, SCHEMA, SECOND_NAME, free_name
from ._runtime.cached import cached_property

with needs_extra("pydantic-ai"):
    from pydantic_ai import FunctionToolset, RunContext, Tool, ToolDefinition
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        CompactionPart,
        ModelResponse,
        ThinkingPart,
        ToolCallPart,
        ToolReturn,
        ToolReturnPart,
        UserPromptPart,
        is_multi_modal_content,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

__all__ = ["TuckawayCapability"]


@dataclass
class TuckawayCapability(AbstractCapability[Any]):
    """Compresses each tool result, folds repeats, and gives the agent `retrieve`."""

    compressor: Compressor = field(default_factory=Compressor)

    @cached_property
    def _views(self) -> HeldViews:
        return HeldViews(self.compressor)

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        def retrieve(**arguments: Any) -> str:
            return self.compressor._answer(arguments)[0]

        tools = [Tool.from_schema(retrieve, name, DESCRIPTION, SCHEMA) for name in (NAME, SECOND_NAME)]
        return _WithRetrieve(toolset, FunctionToolset(tools))

    async def after_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, result: Any
    ) -> Any:
        # The framework reads the results of its own kinds of tool, such as tool search.
        if call.tool_kind or not _model_made(call, ctx):
            return result
        name = _our_name(ctx.tools.values()) or NAME
        asked = Call(call.tool_name, call.args_as_dict())
        return await asyncio.to_thread(
            _rewrite_value, result, lambda text: self._views.make(text, asked, call.tool_call_id, name)
        )

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # This hook comes after history processors, so a fold points only at what they have kept.
        return await asyncio.to_thread(self._planned, request_context)

    def _planned(self, request: ModelRequestContext) -> ModelRequestContext:
        settings = {**(request.model.settings or {}), **(request.model_settings or {})}
        reading = reading_with(
            request.model.model_name,
            {
                name.removeprefix("anthropic_").removeprefix("openai_"): value
                for name, value in settings.items()
            },
        )
        for index, message in enumerate(request.messages):
            reading.speaker(is_model=isinstance(message, ModelResponse))
            for position, part in enumerate(message.parts):
                _read(part, (index, "parts", position), reading)
        name = _our_name(request.model_request_parameters.function_tools)
        return replace(request, messages=self._views.for_request(request.messages, reading, name))


@dataclass
class _WithRetrieve(WrapperToolset[Any]):
    """The agent's tools and ours. Only here are all of their names known, an MCP server's included."""

    ours: FunctionToolset[Any]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        theirs = await super().get_tools(ctx)
        name = free_name(theirs)
        return {**theirs, name: (await self.ours.get_tools(ctx))[name]}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        owner = self.ours if tool.toolset is self.ours else self.wrapped
        return await owner.call_tool(name, tool_args, ctx, tool)


def _model_made(call: ToolCallPart, ctx: RunContext[Any]) -> bool:
    """False if a program, such as a sandbox that runs the model's code, made it and will use the result."""
    replies = (message for message in reversed(ctx.messages) if isinstance(message, ModelResponse))
    return any(made.tool_call_id == call.tool_call_id for reply in replies for made in reply.tool_calls)


def _our_name(tools: Iterable[ToolDefinition]) -> str | None:
    ours = (tool for tool in tools if tool.name.endswith(NAME) and tool.description == DESCRIPTION)
    return next((tool.name for tool in ours), None)


def _read(part: Any, path: Path, reading: Reading) -> None:
    if isinstance(part, ToolReturnPart) and not part.tool_kind:
        reading.result(
            (*path, "content"),
            part.content,
            part.tool_call_id,
            part.tool_name,
            failed=part.outcome != "success",
            shape=_rewrite_value,
        )
    elif isinstance(part, ToolCallPart):
        reading.call(part.tool_call_id, part.tool_name, part.args)
    elif isinstance(part, ThinkingPart) and part.signature:
        _read_thinking(part, path, reading)
    else:
        reading.other(getattr(part, "content", ""))
        if isinstance(part, CompactionPart):
            reading.compaction()
        elif isinstance(part, UserPromptPart):
            reading.prompt(text_in(part.content))


def _read_thinking(part: ThinkingPart, path: Path, reading: Reading) -> None:
    signature = part.signature or ""
    if may_be_claude(part.provider_name, reading.model) or holds_claudes_blocks(signature):
        reading.claude_thinking(path, part.content, signature)
    else:
        reading.other(part.content)
        reading.signed_thinking()


def _rewrite_value(value: Any, rewrite: Rewrite) -> Any:
    """Rewrite what a tool returned. Media, and a value that needs no change, keep their type."""
    if isinstance(value, ToolReturn):
        return replace(value, return_value=_rewrite_value(value.return_value, rewrite))
    if is_multi_modal_content(value):
        return value
    if isinstance(value, list) and any(map(is_multi_modal_content, value)):
        return unless_same(value, [_rewrite_value(item, rewrite) for item in value])
    text = ToolReturnPart("", value).model_response_str()
    view = rewrite(text)
    return value if view == text else view
