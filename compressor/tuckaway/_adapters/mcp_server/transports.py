"""Serving over stdio and over streamable HTTP."""

import signal
import socket
from typing import Any

import anyio
import uvicorn
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import serving

_GRACE_SECONDS = 10
_NEEDS_TOKEN = serving.refusal(
    401,
    "Send the header 'Authorization: Bearer TOKEN', with the server's TUCKAWAY_TOKEN.",
    {"WWW-Authenticate": 'Bearer realm="tuckaway"'},
)


def serve_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    # Otherwise Ctrl-C would wait for the thread that is reading stdin. The store is safe to kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(serve)


def http_app(server: Server[Any]) -> ASGIApp:
    """Answers at any path, and anyone: the caller routes and guards it."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # No sessions, so that any replica can take any request. No event stream, whose size clients limit.
        manager = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, max_request_body_size=serving.MAX_REQUEST_BYTES
        )
        async with manager.run():
            await manager.asgi_app(scope, receive, send)

    return app


def serve_http(server: Server[Any], listener: socket.socket, token: str) -> None:
    mcp = http_app(server)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        await (_refusal(Request(scope), token) or mcp)(scope, receive, send)

    uvicorn.Server(serving.server_config(guarded, _GRACE_SECONDS)).run([listener])


def _refusal(request: Request, token: str) -> ASGIApp | None:
    """The SDK's own check of a token wants an OAuth issuer, and would send clients looking for it."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if token and not (scheme.lower() == "bearer" and serving.is_token(given, token)):
        return _NEEDS_TOKEN
    if not token and (foreign := serving.unless_local(request.headers)):
        return foreign
    return None if request.scope["path"].rstrip("/") == "/mcp" else serving.refusal(404, "MCP is at /mcp.")
