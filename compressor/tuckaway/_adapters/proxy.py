"""A reverse proxy for model APIs that rewrites requests and leaves responses alone.

Keys travel in headers and in Gemini's query string, so neither is ever logged or put in a message.
"""

import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

import httpx2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from .._compressor import Compressor
from .api_requests import compress_request, history_field

_log = logging.getLogger("tuckaway")

# These describe one connection, not the message.
_HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"),
}


def create_app(compressor: Compressor, upstream: str | None) -> Starlette:
    proxy = _Proxy(compressor, upstream)
    # A web page can point a name of its own at loopback, but it cannot forge the Host header.
    local_only = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return Starlette(routes=[Route("/{path:path}", proxy)], middleware=[local_only], lifespan=proxy.lifespan)


def vendor_for(request: Request) -> str:
    """The API that a request was written for. Each vendor's clients mark all of their requests."""
    headers = request.headers
    if "anthropic-version" in headers or "x-api-key" in headers or "anthropic-beta" in headers:
        return "https://api.anthropic.com"
    if (
        "x-goog-api-key" in headers
        or "key" in request.query_params
        or request.url.path.startswith("/v1beta/")
    ):
        return "https://generativelanguage.googleapis.com"
    return "https://api.openai.com"


class _Proxy:
    def __init__(self, compressor: Compressor, upstream: str | None) -> None:
        self._compressor = compressor
        self._upstream = upstream
        # A model may think for many minutes: how long to wait, and how many at once, is the client's call.
        self._client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=30), limits=httpx2.Limits(max_connections=None)
        )

    @asynccontextmanager
    async def lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        async with self._client:
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            outgoing = await self._outgoing(Request(scope, receive))
            reply = await self._client.send(outgoing, stream=True)
        except ClientDisconnect:
            return
        except httpx2.TransportError as error:
            await _unreachable(outgoing.url, error)(scope, receive, send)
            return
        try:
            response = StreamingResponse(reply.aiter_raw(), reply.status_code)
            response.raw_headers = _without(_HOP_BY_HOP, reply.headers.raw)
            await response(scope, receive, send)
        except httpx2.TransportError as error:
            # Returning with the response unfinished drops the connection, so the client sees the break too.
            _log.warning("The reply from %s broke off: %s", outgoing.url.host, type(error).__name__)
        finally:
            await reply.aclose()

    async def _outgoing(self, request: Request) -> httpx2.Request:
        body = await request.body()
        if request.method == "POST" and (name := history_field(request.url.path)):
            try:
                body = await run_in_threadpool(compress_request, self._compressor, body, name)
            except Exception as error:
                _log.warning("A request to %s went on unchanged: %s", request.url.path, type(error).__name__)
        base = httpx2.URL(self._upstream or vendor_for(request))
        target = base.raw_path.rstrip(b"/") + request.scope["raw_path"]
        if query := request.scope["query_string"]:
            target += b"?" + query
        headers = _without({*_HOP_BY_HOP, b"host", b"content-length", b"expect"}, request.headers.raw)
        # Built apart from the client, which would add headers and cookies of its own.
        return httpx2.Request(request.method, base.copy_with(raw_path=target), headers=headers, content=body)


def _without(names: set[bytes], headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in names]


def _unreachable(url: httpx2.URL, error: Exception) -> Response:
    """An error in the shape that all three vendors' SDKs show to the user."""
    message = (
        f"tuckaway proxy got no reply from {url.netloc.decode()} ({type(error).__name__}). "
        "Check the network and --upstream."
    )
    return JSONResponse({"type": "error", "error": {"type": "api_error", "message": message}}, 502)
