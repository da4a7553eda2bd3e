"""`compress` and `retrieve` over plain HTTP and over MCP, for an agent in any language. None reads a file."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..._compressor import Compressor
from ..._model.errors import TuckawayError
from ..._retrieve.arguments import checked, validated
from ..._text.values import Parser, dump
from ..mcp_server.tools import CALLS_AT_ONCE, CompressOptions, create_server
from ..mcp_server.transports import http_app
from ..serving import MAX_REQUEST_BYTES, refusal

_VIEW_FIELDS = ("text", "ref", "kind", "fidelity", "fault", "tokens_before", "tokens_after")


class _CompressBody(CompressOptions):
    text: Any


def own_routes(compressor: Compressor) -> dict[str, ASGIApp]:
    threads = anyio.CapacityLimiter(CALLS_AT_ONCE)
    return {
        "compress": _JsonRoute(partial(_compress, compressor), threads),
        "retrieve": _JsonRoute(partial(_retrieve, compressor), threads),
        "mcp": http_app(create_server(compressor, folders=None)),
    }


def _compress(compressor: Compressor, body: str) -> dict[str, Any]:
    given = checked("compress", _CompressBody, _json_object(body))
    if not isinstance(given.text, str | dict | list):
        raise TuckawayError("Bad arguments (text: Input should be a string, an object or a list).")
    try:
        # Parsed once more, by the parser that keeps the spelling of numbers.
        text = given.text if isinstance(given.text, str) else dump(Parser().parse(body)["text"])
    except (TypeError, RecursionError) as error:
        raise TuckawayError(f"Bad arguments (text: {error}). Send its JSON as a string.") from None
    view = compressor.compress(text, given.tool or "", given.query, given.budget)
    return {name: getattr(view, name) for name in _VIEW_FIELDS}


def _retrieve(compressor: Compressor, body: str) -> dict[str, Any]:
    """As in Python, a question that cannot be answered gets a reply for the model, unless it is `strict`."""
    arguments = _json_object(body)
    if not isinstance(strict := arguments.pop("strict", False), bool):
        raise TuckawayError("Bad arguments (strict: Input should be true or false).")
    validated(arguments)
    text, is_error = compressor._answer(arguments)
    if is_error and strict:
        raise TuckawayError(text)
    return {"text": text, "is_error": is_error}


def _json_object(body: str) -> dict[str, Any]:
    try:
        arguments = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise TuckawayError(f"The body is not JSON: {error}") from None
    if not isinstance(arguments, dict):
        raise TuckawayError("The body must be a JSON object of arguments.")
    return arguments


class _JsonRoute:
    """Takes a POST of JSON, and answers with JSON from a worker thread."""

    def __init__(self, answer: Callable[[str], object], threads: anyio.CapacityLimiter) -> None:
        self._answer, self._threads = answer, threads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            response = await self._response(Request(scope, receive))
            await response(scope, receive, send)

    async def _response(self, request: Request) -> Response:
        if request.method != "POST":
            return refusal(405, "Send the arguments as JSON, with POST.", {"Allow": "POST"})
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                return refusal(413, f"The body is over the limit of {MAX_REQUEST_BYTES >> 20} MB.")
        try:
            text = body.decode("utf-8-sig")
            reply = await anyio.to_thread.run_sync(self._answer, text, limiter=self._threads)
        except TuckawayError as error:
            return refusal(400, str(error))
        except UnicodeDecodeError as error:
            return refusal(400, f"The body is not UTF-8: {error}")
        return Response(json.dumps(reply), media_type="application/json")
