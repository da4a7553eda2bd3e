"""The tools that the client sees: the server's, and the ones that the gateway answers itself."""

from collections.abc import Callable
from contextlib import suppress

from ..._calls.call import Call
from ..._compressor import Compressor
from ..._model.limits import SMALL_TOKENS
from ..._retrieve.definition import NAME, SECOND_NAME, free_name
from ..._runtime.switch import is_off
from . import lazy, marks
from .results import compress_result
from .wire import Json

Ask = Callable[[str, Json, float | None], Json]
"""Sends the server a method and its parameters, and waits for the reply, for so many seconds at most."""

_LISTING_SECONDS = 5
"""How long a result may be held up to learn about its tool, when the client has not listed the tools."""


class UpstreamError(Exception):
    """The server answered with a JSON-RPC error, which is the only argument."""


class Tools:
    def __init__(self, compressor: Compressor, ask: Ask, lazily: bool) -> None:
        self._compressor = compressor
        self._ask = ask
        self._lazy_names = (lazy.SEARCH, lazy.CALL) if lazily and not is_off() else ()
        self._known: list[Json] | None = None
        self._outdated = True

    def listing(self, params: Json) -> Json:
        """All the pages as one: only the whole list shows whether the name `retrieve` is free."""
        page, tools = self._fetch(params)
        ours = [self._compressor.retrieve_tool("mcp") | {"name": _retrieve_name(tools)}]
        if self._lazy_names:
            ours += lazy.definitions(_callable_by_proxy(tools))
            tools = [tool for tool in tools if self._stays_listed(tool)]
        return page | {"tools": tools + ours}

    def note_change(self) -> None:
        self._outdated = True

    def may_be_ours(self, call: Json) -> bool:
        return call.get("name") in (NAME, SECOND_NAME, *self._lazy_names)

    def answer(self, call: Json) -> Json | None:
        """The result of a call that `may_be_ours`, or None if it is for the server after all."""
        name, arguments = call["name"], call.get("arguments") or {}
        tools = self._fetch(_params_like(call))[1] if self._outdated else self._known or []
        if name == _retrieve_name(tools):
            text, failed = self._compressor._answer(arguments)
        elif name == lazy.SEARCH:
            text, failed = lazy.search(_callable_by_proxy(tools), str(arguments.get("query") or "")), False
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
        if "content" not in result:
            return result
        if self._known is None and len(line) > SMALL_TOKENS:
            self._try_to_list(call)
        tools = self._known or []
        tool = next((tool for tool in tools if tool["name"] == call["name"]), {"name": call["name"]})
        if self._passes_whole(tool):
            return result
        made, retrieve = Call(call["name"], call.get("arguments")), _retrieve_name(tools)

        def view(text: str) -> str:
            return self._compressor._view(text, made, retrieve).text

        return compress_result(result, line, view, keep_structured=marks.has_app(tool))

    def _passes_whole(self, tool: Json) -> bool:
        """Whether a program, and not a model, reads the tool's results."""
        rule = self._compressor.settings._rule_for(Call(tool["name"]))
        return is_off() or rule.mode == "verbatim" or marks.is_app_only(tool)

    def _stays_listed(self, tool: Json) -> bool:
        needed = self._passes_whole(tool) or marks.needs_the_client(tool)
        return needed and tool["name"] not in self._lazy_names

    def _try_to_list(self, call: Json) -> None:
        """A client that remembers the tools from an earlier run may call one without listing them."""
        with suppress(Exception):
            self._fetch(_params_like(call), _LISTING_SECONDS)
        self._known = self._known or []

    def _fetch(self, params: Json, seconds: float | None = None) -> tuple[Json, list[Json]]:
        tools: list[Json] = []
        cursors: set[str] = set()
        while True:
            reply = self._ask("tools/list", params, seconds)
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
            if not self._passes_whole(tool) and not marks.has_app(tool):
                tool.pop("outputSchema", None)
        self._known, self._outdated = tools, False
        return page, tools


def _retrieve_name(tools: list[Json]) -> str:
    return free_name({tool["name"] for tool in tools})


def _callable_by_proxy(tools: list[Json]) -> list[Json]:
    return [tool for tool in tools if not marks.needs_the_client(tool)]


def _params_like(call: Json) -> Json:
    """The parameters for a listing on behalf of a call, whose _meta says which protocol the client speaks."""
    meta = {key: value for key, value in (call.get("_meta") or {}).items() if key != "progressToken"}
    return {"_meta": meta} if meta else {}
