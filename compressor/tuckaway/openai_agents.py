"""Tuckaway for the OpenAI Agents SDK.

agent, config = with_tuckaway(agent)
result = await Runner.run(agent, "Why did the deploy fail?", run_config=config)
"""

import ast
import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ._adapters.frameworks import needs_extra, reading_with
from ._compressor import Compressor
from ._providers.messages import read_history
from ._providers.reading import Reading
from ._retrieve.definition import DESCRIPTION, NAME, SCHEMA, SECOND_NAME, free_name

with needs_extra("openai-agents"):
    from agents import Agent, AgentBase, FunctionTool, RunConfig, RunContextWrapper
    from agents.run_config import CallModelData, ModelInputData

__all__ = ["with_tuckaway"]


def with_tuckaway(
    agent: Agent[Any], compressor: Compressor | None = None, run_config: RunConfig | None = None
) -> tuple[Agent[Any], RunConfig]:
    """A copy of `agent` that has `retrieve`, and a copy of `run_config` that compresses tool results.

    The model reads views, with repeats folded. The run's own history keeps the originals.
    """
    compressor = compressor or Compressor()
    config, team = run_config or RunConfig(), _team_of(agent)

    async def answer(_context: object, arguments: str) -> str:
        try:
            parsed = dict(json.loads(arguments))
        except (ValueError, TypeError):
            return "The arguments must be one JSON object."
        return (await asyncio.to_thread(compressor._answer, parsed))[0]

    retrieve = _Retrieve(answer, team)

    async def compress(data: CallModelData[Any]) -> ModelInputData:
        # The user's filter goes first: a fold must point at something that is still there.
        filtered = config.call_model_input_filter(data) if config.call_model_input_filter else data.model_data
        model_data = await filtered if inspect.isawaitable(filtered) else filtered
        name = None if compressor.settings.lossless else retrieve.name_for(data.agent)
        reading = _reading_for(data.agent, config)
        items = await asyncio.to_thread(_compress, compressor, model_data.input, reading, name)
        return replace(model_data, input=items)

    copies = {id(member): member.clone(tools=[*member.tools, *retrieve.tools]) for member in team}
    for copy in copies.values():
        copy.handoffs = [copies.get(id(to), to) for to in copy.handoffs]
    return copies[id(agent)], replace(config, call_model_input_filter=compress)


class _Retrieve:
    """Our tool, under one name that is free in all the agents: they read each other's views."""

    def __init__(self, answer: Callable[[Any, str], Awaitable[str]], team: list[Agent[Any]]) -> None:
        self._name = free_name({tool.name for member in team for tool in member.tools})
        self._unlisted = {member.name for member in team if member.mcp_servers and self._name == NAME}
        # An MCP server's names are known only in a run. Both tools are added then, and one is enabled.
        self.tools = [
            FunctionTool(
                name,
                DESCRIPTION,
                SCHEMA,
                answer,
                strict_json_schema=False,
                is_enabled=partial(self._has_name, name),
            )
            for name in ((NAME, SECOND_NAME) if self._unlisted else (self._name,))
        ]

    def name_for(self, agent: Agent[Any]) -> str | None:
        return self._name if any(tool is self.tools[0] for tool in agent.tools) else None

    async def _has_name(self, name: str, context: RunContextWrapper[Any], agent: AgentBase[Any]) -> bool:
        if agent.name in self._unlisted:
            if any(tool.name == NAME for tool in await agent.get_mcp_tools(context)):
                self._name = SECOND_NAME
            self._unlisted.discard(agent.name)
        return name == self._name


def _team_of(agent: Agent[Any]) -> list[Agent[Any]]:
    """An agent and those it hands off to, who inherit its views. Handoffs may form a cycle."""
    team = [agent]
    for member in team:
        for to in member.handoffs:
            if isinstance(to, Agent) and not any(to is known for known in team):
                team.append(to)
    return team


def _reading_for(agent: Agent[Any], config: RunConfig) -> Reading:
    settings = agent.model_settings.resolve(config.model_settings)
    functions = (tool for tool in agent.tools if isinstance(tool, FunctionTool))
    tools = [{"name": tool.name, "output_schema": tool.output_json_schema} for tool in functions]
    options = {"truncation": settings.truncation, "tools": tools, **(settings.extra_args or {})}
    model = config.model or agent.model
    return reading_with(getattr(model, "model", model), options)


def _compress(compressor: Compressor, items: list[Any], reading: Reading, retrieve: str | None) -> list[Any]:
    """The SDK sends a tool's dict or list as Python's repr. As JSON it gets tables and SQL."""
    readable = [item | {"output": _as_json(item["output"])} if _is_repr(item) else item for item in items]
    read_history(readable, reading)
    sent = reading.written(readable, compressor._outgoing(reading.conversation(retrieve)))
    given = {id(read): item for read, item in zip(readable, items, strict=True)}
    return [given.get(id(item), item) for item in sent]  # a result that got no view keeps its repr


def _is_repr(item: dict[str, Any]) -> bool:
    output = item.get("output") if item.get("type") == "function_call_output" else None
    return isinstance(output, str) and output.startswith(("{'", "['", "[{'"))


@lru_cache(maxsize=256)
def _as_json(text: str) -> str:
    try:
        value = ast.literal_eval(text)
        return json.dumps(value, ensure_ascii=False) if repr(value) == text else text
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text
