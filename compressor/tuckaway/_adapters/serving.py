"""What the proxy and the MCP server share over HTTP: where they listen, and whom they let in.

With a token, a server admits whoever sends it. With none, it listens on loopback alone.
"""

import logging
import os
import secrets
import socket
from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from .._model.errors import TuckawayError

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 32 << 20
"""Of a call to one of our tools. A request for a model may be as large as its upstream allows."""

_IDLE_SECONDS = 600
"""Longer than clients keep a connection, so that none sends a request on one that we are closing."""


def own_token() -> str:
    return os.environ.get("TUCKAWAY_TOKEN", "").strip()


def is_token(header: str, token: str) -> bool:
    """Compared in constant time, so that the time of a refusal tells nothing of the token."""
    return secrets.compare_digest(header.strip().encode("latin-1"), os.fsencode(token))


def unless_local(headers: Mapping[str, str], *, any_page: bool = False) -> JSONResponse | None:
    """The refusal of a request from a foreign web page, which a server with no token has to fear.

    A page can point a name of its own at loopback, but it cannot forge the Host or the Origin.
    """
    if not _is_local("//" + headers.get("host", "")):
        return refusal(421, "Without TUCKAWAY_TOKEN, Tuckaway answers only as 127.0.0.1 or localhost.")
    if "origin" in headers and not any_page and not _is_local(headers["origin"]):
        return refusal(403, "Without TUCKAWAY_TOKEN, Tuckaway's tools answer no other site's web page.")
    return None


def _is_local(url: str) -> bool:
    try:
        name = urlsplit(url).hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def listen(host: str, port: int, token: str) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host.strip(" []"), port, type=socket.SOCK_STREAM)[0]
        if not token and not ip_address(address[0]).is_loopback:
            raise TuckawayError(
                f"Other machines can reach {host}, so the server needs a token. Set TUCKAWAY_TOKEN "
                "to a long secret, such as the output of `openssl rand -hex 32`."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise TuckawayError(
            f"Cannot listen on {host}:{port}: {error}. Try another --host or --port."
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"


def server_config(app: ASGIApp, grace_seconds: int) -> uvicorn.Config:
    """`grace_seconds` is how long replies under way may go on after a signal to stop."""
    # uvicorn warns of each WebSocket that we decline and each reply that we cut short on purpose.
    logging.getLogger("uvicorn.error").addFilter(lambda record: bool(record.exc_info))
    return uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # it would hold the keys that Gemini takes in the query string
        server_header=False,
        date_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=grace_seconds,
    )


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """An error in the shape that all three vendors' SDKs show to the user."""
    error = {"type": "api_error", "message": message.encode(errors="backslashreplace").decode()}
    return JSONResponse({"type": "error", "error": error}, status, headers)
