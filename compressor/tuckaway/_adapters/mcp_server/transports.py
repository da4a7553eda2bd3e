"""Serving over stdio and over streamable HTTP."""

import secrets
import signal
import socket
from ipaddress import ip_address
from typing import Any

import anyio
import uvicorn
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ..._model.errors import TuckawayError

_MAX_REQUEST_BYTES = 32 << 20


def serve_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    # Otherwise Ctrl-C would wait for the thread that is reading stdin. The store is safe to kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(serve)


def listen(host: str, port: int, token: str) -> socket.socket:
    """A listening socket, which is on loopback unless there is a token to guard it."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not token and not ip_address(address[0]).is_loopback:
            raise TuckawayError(
                f"Other machines can reach {host}, so the server needs a bearer token. Set TUCKAWAY_TOKEN "
                "to a long secret, such as the output of `openssl rand -hex 32`."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise TuckawayError(
            f"Cannot listen on {host}:{port}: {error}. Try another --host or --port."
        ) from None


def url_of(listener: socket.socket) -> str:
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}/mcp"


def serve_http(server: Server[Any], listener: socket.socket, token: str) -> None:
    # With no token, a web page could reach loopback under a name of its own. With one, any name will do.
    hosts = [f"{_host_of(listener)}:*", "localhost:*"]
    security = TransportSecuritySettings(
        enable_dns_rebinding_protection=not token,
        allowed_hosts=hosts,
        allowed_origins=[f"http://{host}" for host in hosts],
    )
    # No sessions, so that any replica can take any request. No event stream, whose size clients limit.
    manager = StreamableHTTPSessionManager(
        server,
        stateless=True,
        json_response=True,
        max_request_body_size=_MAX_REQUEST_BYTES,
        security_settings=security,
    )
    app: ASGIApp = Starlette(routes=[Route("/mcp", manager.asgi_app)], lifespan=lambda _: manager.run())
    if token:
        app = _guarded(app, token)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=10)
    uvicorn.Server(config).run([listener])


def _host_of(listener: socket.socket) -> str:
    host: str = listener.getsockname()[0]
    return f"[{host}]" if listener.family == socket.AF_INET6 else host


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    """The SDK's own check wants an OAuth issuer, and would send clients looking for it."""
    refusal = PlainTextResponse(
        "Send the header 'Authorization: Bearer TOKEN', with the server's TUCKAWAY_TOKEN.",
        status_code=401,
        headers={"WWW-Authenticate": 'Bearer realm="tuckaway"'},
    )

    def is_authorised(scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        is_ours = secrets.compare_digest(given.strip().encode("latin-1"), token.encode())
        return scheme.lower() == "bearer" and is_ours

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        await (app if scope["type"] == "lifespan" or is_authorised(scope) else refusal)(scope, receive, send)

    return guard
