"""Tuckaway for LangChain agents.

agent = create_agent(model, tools, middleware=[TuckawayMiddleware()])
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, cast

from ._adapters.extras import needs_extra
from ._compressor import Compressor
from ._model.call import Call
from ._providers.content import rewrite_content, with_field
from ._retrieve.definition import DESCRIPTION, NAME, SCHEMA

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
    from langchain_core.messages import ToolMessage
    from langchain_core.tools import StructuredTool
    from langgraph.types import Command

__all__ = ["TuckawayMiddleware"]

_Result = ToolMessage | Command[Any]


class TuckawayMiddleware(AgentMiddleware):
    """Compresses each tool result, and gives the agent `retrieve`."""

    def __init__(self, compressor: Compressor | None = None) -> None:
        self._compressor = compressor or Compressor()
        self.tools = [
            StructuredTool(name=NAME, description=DESCRIPTION, args_schema=SCHEMA, func=self._retrieve)
        ]

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        return self._compress(request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        return await asyncio.to_thread(self._compress, request, await handler(request))

    def _retrieve(self, **arguments: Any) -> str:
        return self._compressor._answer(arguments)[0]

    def _compress(self, request: ToolCallRequest, result: _Result) -> _Result:
        # Such a result ends the run and goes to the caller, who has no `retrieve`.
        if request.tool and request.tool.return_direct:
            return result
        call = request.tool_call
        tool = Call(call["name"], call["args"])

        def shrink(message: Any) -> Any:
            if not isinstance(message, ToolMessage) or message.tool_call_id != call["id"]:
                return message
            content = rewrite_content(message.content, lambda text: self._compressor._view(text, tool).text)
            return with_field(message, "content", content)

        if not isinstance(result, Command):
            return cast(_Result, shrink(result))
        if not isinstance(result.update, dict) or not isinstance(result.update.get("messages"), list):
            return result
        return replace(
            result, update=result.update | {"messages": list(map(shrink, result.update["messages"]))}
        )
