"""The three tools, whatever the transport.

Messages are built from the protocol's own field names, which both major versions of the SDK accept.
"""

import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, cast

import anyio
from mcp import types
from mcp.server import Server
from pydantic import BaseModel, ConfigDict, Field

from ..._calls.call import Call
from ..._compressor import Compressor
from ..._model.errors import TuckawayError
from ..._model.limits import MIN_BUDGET
from ..._retrieve.arguments import checked
from ..._retrieve.definition import NAME as RETRIEVE
from .files import AllowedFolders

CALLS_AT_ONCE = 32
_READ_ONLY = {"readOnlyHint": True, "openWorldHint": False}

# Written out, since pydantic's schema would cost the model twice the tokens on every request.
_PATH = {"path": {"type": "string", "description": "File to read; or give text"}}
_TEXT_AND_OPTIONS = {
    "text": {"type": "string"},
    "tool": {"type": "string", "description": "Command or call that produced it"},
    "query": {"type": "string", "description": "What you are looking for"},
    "budget": {"type": "integer", "description": "Most tokens to return", "minimum": MIN_BUDGET},
}


class CompressOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tool: str | None = None
    query: str | None = None
    budget: int | None = Field(default=None, ge=MIN_BUDGET)


class _CompressArguments(CompressOptions):
    path: str | None = None
    text: str | None = None


def create_server(
    compressor: Compressor, folders: AllowedFolders | None, *, retrieve_only: bool = False
) -> Server[Any]:
    """With None for `folders`, the server reads no file."""
    tools = _Tools(compressor, folders, retrieve_only)
    # A limiter of our own leaves anyio's shared threads free for stdio.
    threads = anyio.CapacityLimiter(CALLS_AT_ONCE)

    async def list_tools() -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": tools.definitions()})

    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(
            tools.call, name, arguments, limiter=threads, abandon_on_cancel=True
        )

    if version("mcp").startswith("1."):
        # Some agent frameworks hold the SDK at version 1, which takes its handlers through decorators.
        older: Any = Server("tuckaway", version=version("tuckaway"))
        older.list_tools()(list_tools)
        older.call_tool(validate_input=False)(call_tool)
        return cast("Server[Any]", older)
    return Server(
        "tuckaway",
        version=version("tuckaway"),
        on_list_tools=lambda context, params: list_tools(),
        on_call_tool=lambda context, params: call_tool(params.name, params.arguments or {}),
    )


class _Tools:
    def __init__(self, compressor: Compressor, folders: AllowedFolders | None, retrieve_only: bool) -> None:
        self._compressor = compressor
        self._folders = folders
        self._handlers: dict[str, Callable[[dict[str, Any]], types.CallToolResult]] = {
            "compress": self._compress,
            RETRIEVE: self._retrieve,
            "stats": self._stats,
        }
        if retrieve_only:
            self._handlers = {RETRIEVE: self._retrieve}

    def definitions(self) -> list[dict[str, Any]]:
        files = f" Prefer path to text. Files may be under: {self._folders}" if self._folders else ""
        properties = (_PATH if self._folders else {}) | _TEXT_AND_OPTIONS
        compress = {
            "name": "compress",
            "description": "Read a large log, JSON, table or other output as a short view. The original is "
            f"kept for {RETRIEVE}.{files}",
            "inputSchema": {"type": "object", "properties": properties, "additionalProperties": False},
            "annotations": _READ_ONLY,
        }
        stats = {
            "name": "stats",
            "description": "Tokens saved so far, net of retrieves, in total and by tool.",
            "inputSchema": {"type": "object", "properties": {}},
            "annotations": _READ_ONLY,
        }
        tools = (compress, self._compressor.retrieve_tool("mcp"), stats)
        return [tool for tool in tools if tool["name"] in self._handlers]

    def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        if name not in self._handlers:
            return _reply(f"There is no tool {name!r}. Use {', '.join(self._handlers)}.", is_error=True)
        try:
            return self._handlers[name](arguments)
        except TuckawayError as error:
            return _reply(str(error), is_error=True)

    def _compress(self, arguments: dict[str, Any]) -> types.CallToolResult:
        given = checked("compress", _CompressArguments, arguments)
        # Models that must fill in every argument send "" for the one that they do not mean.
        if given.path and not given.text:
            if not self._folders:
                raise TuckawayError("This server reads no files. Give the content as `text`.")
            content: str | bytes = self._folders.read(given.path)
            call = Call("compress", {"path": given.path}).text
        elif given.text is not None and not given.path:
            content, call = given.text, "compress"
        else:
            raise TuckawayError("Give exactly one of `path` and `text`.")
        made_by = Call.parse(given.tool or call)
        view = self._compressor._view(content, made_by, query=given.query, budget=given.budget)
        if view.fault:
            return _reply(view.text, f"[tuckaway] {view.fault}")
        return _reply(view.text)

    def _retrieve(self, arguments: dict[str, Any]) -> types.CallToolResult:
        text, is_error = self._compressor._answer(arguments)
        return _reply(text, is_error=is_error)

    def _stats(self, arguments: dict[str, Any]) -> types.CallToolResult:
        return _reply(json.dumps(self._compressor.stats(), ensure_ascii=False, separators=(",", ":")))


def _reply(*texts: str, is_error: bool = False) -> types.CallToolResult:
    # A lone surrogate, which a JSON original can hold, would stop the SDK from sending the reply.
    sendable = (text.encode(errors="backslashreplace").decode() for text in texts)
    content = [{"type": "text", "text": text} for text in sendable]
    return types.CallToolResult.model_validate({"content": content, "isError": is_error})
