"""Tuckaway for the OpenAI Agents SDK.

agent, config = with_tuckaway(agent)
result = await Runner.run(agent, "Why did the deploy fail?", run_config=config)
"""

import ast
import asyncio
import inspect
import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ._adapters.extras import needs_extra
from ._compressor import Compressor
from ._retrieve.definition import DESCRIPTION, NAME, SCHEMA

with needs_extra("openai-agents"):
    from agents import Agent, FunctionTool, RunConfig
    from agents.run_config import CallModelData, ModelInputData

__all__ = ["with_tuckaway"]


def with_tuckaway(
    agent: Agent[Any], compressor: Compressor | None = None, run_config: RunConfig | None = None
) -> tuple[Agent[Any], RunConfig]:
    """A copy of `agent` that has `retrieve`, and a copy of `run_config` that compresses tool results.

    The model reads views, with repeats folded. The run's own history keeps the originals.
    """
    compressor = compressor or Compressor()
    config = run_config or RunConfig()

    async def answer(_context: object, arguments: str) -> str:
        try:
            parsed = dict(json.loads(arguments))
        except (ValueError, TypeError):
            return f"The arguments of {NAME} must be one JSON object."
        return (await asyncio.to_thread(compressor._answer, parsed))[0]

    retrieve = FunctionTool(NAME, DESCRIPTION, SCHEMA, answer, strict_json_schema=False)

    async def compress(data: CallModelData[Any]) -> ModelInputData:
        # The user's filter goes first: a fold must point at something that is still there.
        filtered = config.call_model_input_filter(data) if config.call_model_input_filter else data.model_data
        model_data = await filtered if inspect.isawaitable(filtered) else filtered
        lossless = None if any(tool is retrieve for tool in data.agent.tools) else True
        items = await asyncio.to_thread(_compress, compressor, model_data.input, lossless)
        return replace(model_data, input=items)

    return _with_tool(agent, retrieve, {}), replace(config, call_model_input_filter=compress)


def _with_tool(agent: Agent[Any], tool: FunctionTool, copies: dict[int, Agent[Any]]) -> Agent[Any]:
    """Copy an agent and those it hands off to, who inherit its views. Handoffs may form a cycle."""
    if id(agent) not in copies:
        copies[id(agent)] = copy = agent.clone(tools=[*agent.tools, tool])
        copy.handoffs = [
            _with_tool(to, tool, copies) if isinstance(to, Agent) else to for to in agent.handoffs
        ]
    return copies[id(agent)]


def _compress(compressor: Compressor, items: list[Any], lossless: bool | None) -> list[Any]:
    """The SDK sends a tool's dict or list as Python's repr. As JSON it gets tables and SQL."""
    readable = [item | {"output": _as_json(item["output"])} if _is_repr(item) else item for item in items]
    views = compressor.compress_messages(readable, lossless)
    return [item if view is read else view for item, read, view in zip(items, readable, views, strict=True)]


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
