"""Tuckaway for pydantic-ai agents.

agent = Agent(model, tools=tools, capabilities=[TuckawayCapability()])
"""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from ._adapters.extras import needs_extra
from ._compressor import Compressor
from ._model.call import Call
from ._retrieve.definition import DESCRIPTION, NAME, SCHEMA

with needs_extra("pydantic-ai"):
    from pydantic_ai import FunctionToolset, RunContext, Tool, ToolDefinition
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import ToolCallPart, ToolReturn, ToolReturnPart, is_multi_modal_content

__all__ = ["TuckawayCapability"]


@dataclass
class TuckawayCapability(AbstractCapability[Any]):
    """Compresses each tool result, and gives the agent `retrieve`."""

    compressor: Compressor = field(default_factory=Compressor)

    def get_toolset(self) -> FunctionToolset[Any]:
        def retrieve(**arguments: Any) -> str:
            return self.compressor._answer(arguments)[0]

        return FunctionToolset([Tool.from_schema(retrieve, NAME, DESCRIPTION, SCHEMA)])

    async def after_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, result: Any
    ) -> Any:
        # The framework reads the results of its own kinds of tool, such as tool search.
        if call.tool_kind:
            return result
        return await asyncio.to_thread(self._compress, call, result)

    def _compress(self, call: ToolCallPart, result: Any) -> Any:
        if isinstance(result, ToolReturn):
            return replace(result, return_value=self._compress(call, result.return_value))
        if is_multi_modal_content(result):
            return result
        if isinstance(result, list) and any(map(is_multi_modal_content, result)):
            return [self._compress(call, item) for item in result]
        text = ToolReturnPart(call.tool_name, result).model_response_str()
        view = self.compressor._view(text, Call(call.tool_name, call.args_as_dict()))
        return result if view.text == text else view.text
