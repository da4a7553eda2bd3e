"""The tools that the client sees: the server's, and the ones that the gateway answers itself."""

from collections.abc import Callable
from typing import Any

from ..._compressor import Compressor
from ..._model.call import Call
from ..._retrieve.definition import NAME
from . import lazy
from .results import compress_result

Json = dict[str, Any]

_SPARE_NAME = f"tuckaway_{NAME}"


class UpstreamError(Exception):
    """The server answered with a JSON-RPC error, which is the only argument."""


class Tools:
    def __init__(self, compressor: Compressor, ask: Callable[[str, Json], Json], lazily: bool) -> None:
        self._compressor = compressor
        self._ask = ask
        self._lazy_names = (lazy.SEARCH, lazy.CALL) if lazily else ()
        self._known: list[Json] | None = None

    def listing(self, params: Json) -> Json:
        """All the pages as one: only the whole list shows whether the name `retrieve` is free."""
        page, tools = self._fetch(params)
        ours = [self._compressor.retrieve_tool("mcp") | {"name": _retrieve_name(tools)}]
        if self._lazy_names:
            ours += lazy.definitions(tools)
            tools = [tool for tool in tools if self._opts_out(tool) and tool["name"] not in self._lazy_names]
        return page | {"tools": tools + ours}

    def forget(self) -> None:
        self._known = None

    def may_be_ours(self, call: Json) -> bool:
        return call.get("name") in (NAME, _SPARE_NAME, *self._lazy_names)

    def answer(self, call: Json) -> Json | None:
        """The result of a call that `may_be_ours`, or None if it is for the server after all."""
        name, arguments = call["name"], call.get("arguments") or {}
        # A stateless client may call without listing. Its _meta says which protocol it speaks.
        meta = {key: value for key, value in call.get("_meta", {}).items() if key != "progressToken"}
        tools = self._known or self._fetch({"_meta": meta} if meta else {})[1]
        if name == _retrieve_name(tools):
            text, failed = self._compressor._answer(arguments)
        elif name == lazy.SEARCH:
            text, failed = lazy.search(tools, str(arguments.get("query") or "")), False
        elif name == lazy.CALL and (problem := lazy.problem_with(tools, arguments)):
            text, failed = problem, True
        else:
            return None
        # The stateless protocol requires resultType, and older clients ignore it.
        return {"content": [{"type": "text", "text": text}], "isError": failed, "resultType": "complete"}

    def unwrapped(self, call: Json) -> Json:
        """The call as the server must get it."""
        if call["name"] != lazy.CALL:
            return call
        inner = call["arguments"]
        return call | {"name": inner["name"], "arguments": inner.get("arguments") or {}}

    def compressed(self, call: Json, result: Json, line: bytes) -> Json:
        if self._opts_out(call) or "content" not in result:
            return result
        made = Call(call["name"], call.get("arguments"))
        return compress_result(result, line, lambda text: self._compressor._view(text, made).text)

    def _opts_out(self, tool: Json) -> bool:
        return self._compressor.settings._rule_for(Call(tool["name"])).mode == "verbatim"

    def _fetch(self, params: Json) -> tuple[Json, list[Json]]:
        tools: list[Json] = []
        cursors: set[str] = set()
        while True:
            reply = self._ask("tools/list", params)
            if "error" in reply:
                raise UpstreamError(reply["error"])
            page = reply["result"]
            tools += page["tools"]
            cursor = page.pop("nextCursor", None)
            if not cursor or cursor in cursors:
                break
            cursors.add(cursor)
            params = params | {"cursor": cursor}
        for tool in tools:
            # Clients reject a result that has a schema and no structuredContent, and a view has none.
            if not self._opts_out(tool):
                tool.pop("outputSchema", None)
        self._known = tools
        return page, tools


def _retrieve_name(tools: list[Json]) -> str:
    return _SPARE_NAME if any(tool["name"] == NAME for tool in tools) else NAME
