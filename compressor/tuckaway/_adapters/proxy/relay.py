"""One request, from the client to the upstream and back. A bare ASGI app, since an agent waits on it."""

import asyncio
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from ..._compressor import Compressor
from ..._model.errors import TuckawayError
from ..._providers.requests import is_model_route
from ..api_requests import Rewritten, rewrite_request
from ..serving import refusal
from .bodies import CODECS
from .chatgpt import ACCOUNT, Workspaces
from .gate import TOKEN_HEADER
from .meter import Meter
from .upstreams import Upstreams, is_signed, vendor_for

logger = logging.getLogger("tuckaway")

# These describe one connection, not the message.
_HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"),
}
_NOT_FORWARDED = {*_HOP_BY_HOP, b"host", b"content-length", b"expect", TOKEN_HEADER.encode()}
_CONNECT_SECONDS = 30
_KEEP_ALIVE_SECONDS = 60
"""Longer than most tools take, so that the next turn needs no new TLS handshake."""
_LONGEST_METERED_REPLY = 64 << 20
_STREAM_END = re.compile(rb'"type": ?"message_stop".*\n')
_STREAM_END_BYTES = 1_000
"""How far back it is looked for, since it may begin in an earlier chunk."""
_MOST_NOTICES = 100
_THINKING_LEFT_OUT = (
    "To put old results away, ageing dropped some of Claude's earlier reasoning. We could not measure the "
    "effect of that on answers. Without --ageing, no more is dropped."
)
_NOTICES = {
    "no retrieve": "A request does not offer Tuckaway's retrieve tool, so nothing in it is summarised, only "
    "folded or rewritten without loss. To save more, give the agent the MCP server `tuckaway mcp`.",
    "unknown route": "Requests to {path} hold tool results, but pass unchanged: it is an unknown route.",
}


class _Refused(Exception):
    """The request cannot be forwarded. The arguments are a status and the reason."""


class Relay:
    """`retrieve` is the name of our tool in a client that has it but does not declare it."""

    def __init__(
        self, compressor: Compressor, upstreams: Upstreams, meter: Meter, retrieve: str | None
    ) -> None:
        self._compressor, self._upstreams = compressor, upstreams
        self._meter, self._retrieve = meter, retrieve
        self._said: set[str] = set()
        self._client = _upstream_client()
        self._workspaces = Workspaces(self._client, upstreams.chatgpt)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            await self._while_connected(scope, await Request(scope, receive).body(), receive, send)

    async def _while_connected(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """A model goes on writing, at the user's cost, until its request is closed."""
        # With the body read, the only message left is that the client has gone or has its whole reply.
        leaving = asyncio.ensure_future(receive())
        answering = asyncio.ensure_future(self._answer(scope, body, send))
        with suppress(asyncio.CancelledError):  # the server is stopping, and would log that as a crash
            await asyncio.wait([leaving, answering], return_when=asyncio.FIRST_COMPLETED)
        leaving.cancel()
        answering.cancel()
        await asyncio.wait([answering])
        try:
            if not answering.cancelled():
                answering.result()
        except _Refused as refused:
            status, reason = refused.args
            await refusal(status, f"tuckaway proxy {reason}")(scope, receive, send)

    async def _answer(self, scope: Scope, body: bytes, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        if not path.startswith("/"):
            raise _Refused(400, "is a base URL, not an HTTP proxy.")
        if headers.get("upgrade", "").lower() == "websocket":
            # On this status alone, Codex turns to HTTP at once.
            raise _Refused(426, "does not carry WebSockets. Use HTTP.")
        address, added = await self._route(scope["server"][1], path, query, headers)
        if address is None:
            raise _Refused(400, "cannot tell where this request belongs. Give --upstream.")
        url = httpx2.URL(f"{address}?{query}" if query else address)
        dropped, request = set(_NOT_FORWARDED), None
        if is_signed(query, headers):
            self._say_once("Signed requests pass unchanged, since a change would break the signature.")
            dropped.remove(b"host")  # the signature covers it too
        elif scope["method"] == "POST" and body:
            body, request = await asyncio.to_thread(self._rewritten, url.path, headers, body)
        passed = _without(dropped, scope["headers"]) + added
        if request:
            passed = [
                (name, _readable(v, request) if name == b"accept-encoding" else v) for name, v in passed
            ]
        # Built apart from the client, which would add headers and cookies of its own.
        outgoing = httpx2.Request(scope["method"], url, headers=passed, content=body)
        await self._forward(outgoing, request, send)

    async def _route(
        self, port: int, path: str, query: str, headers: Mapping[str, str]
    ) -> tuple[str | None, list[tuple[bytes, bytes]]]:
        """The URL for a request, less its query, and any headers that its upstream needs."""
        if upstream := self._upstreams.by_port[port]:
            return upstream + path, []
        if ACCOUNT in headers:
            return await self._workspaces.route(path, headers)
        return vendor_for(path, query, headers), []

    def _rewritten(
        self, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[bytes, Rewritten | None]:
        """The body to send, and what was done to it if the request is one that a model bills."""
        encoding = _encoding_in(headers)
        try:
            if encoding not in CODECS:
                self._say_once(f"Requests that are encoded as {encoding} pass unchanged.")
                return body, None
            plain = CODECS[encoding].decode(body)
            request = rewrite_request(self._compressor, path, plain, self._retrieve)
        except Exception as error:
            if is_model_route(path):
                self._say_once(f"A request to {path} went on unchanged: {type(error).__name__}")
            return body, None
        if request.hindrance:
            self._say_once(_NOTICES[request.hindrance].format(path=path))
        if request.thinking_left_out:
            self._say_once(_THINKING_LEFT_OUT)
        if request.body is not plain:
            body = CODECS[encoding].encode(request.body)
        return body, request if is_model_route(path) and not request.counting else None

    async def _forward(self, outgoing: httpx2.Request, request: Rewritten | None, send: Send) -> None:
        host = outgoing.url.netloc.decode()
        try:
            reply = await self._client.send(outgoing, stream=True)
        except httpx2.TransportError as error:
            advice = "Check the network and --upstream."
            raise _Refused(502, f"got no reply from {host} ({type(error).__name__}). {advice}") from None
        copy = bytearray()
        note = request.note_reply if request and reply.is_success else None
        try:
            headers = _without(_HOP_BY_HOP, reply.headers.raw)
            await send({"type": "http.response.start", "status": reply.status_code, "headers": headers})
            async for chunk in reply.aiter_raw():
                if request and len(copy) < _LONGEST_METERED_REPLY:
                    copy += chunk
                # Once the client has this chunk, it may continue the thread, and on another replica.
                if note and _ends_with(chunk, copy, reply.headers):
                    await asyncio.to_thread(note, bytes(copy))
                    note = None
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            if note:
                await asyncio.to_thread(note, bytes(copy))
            await send({"type": "http.response.body"})
        except httpx2.TransportError as error:
            # Returning with the response unfinished drops the connection, so the client sees the break too.
            logger.warning("The reply from %s broke off: %s", host, type(error).__name__)
        finally:
            if request and reply.is_success:
                self._meter.add(request, bytes(copy), _encoding_in(reply.headers))
            await reply.aclose()

    def _say_once(self, notice: str) -> None:
        if notice not in self._said and len(self._said) < _MOST_NOTICES:
            self._said.add(notice)
            logger.warning("%s", notice)


def _upstream_client() -> httpx2.AsyncClient:
    # A model may think for many minutes: how long to wait, and how many at once, is the client's call.
    limits = httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS)
    try:
        return httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS), limits=limits)
    except ImportError:
        raise TuckawayError(
            "The environment names a SOCKS proxy. To use it, run: pip install socksio"
        ) from None
    except (ValueError, OSError, httpx2.InvalidURL) as error:  # its text may hold the proxy's password
        variables = "HTTPS_PROXY, ALL_PROXY, NO_PROXY or SSL_CERT_FILE"
        raise TuckawayError(f"Cannot use the value of {variables} ({type(error).__name__}).") from None


def _ends_with(chunk: bytes, so_far: bytearray, headers: Mapping[str, str]) -> bool:
    """Whether a client can tell from this chunk that a reply of Anthropic's is complete."""
    if headers.get("content-type", "").startswith("text/event-stream"):
        return bool(_STREAM_END.search(so_far[-len(chunk) - _STREAM_END_BYTES :]))
    return str(len(so_far)) == headers.get("content-length")


def _encoding_in(headers: Mapping[str, str]) -> str:
    return headers.get("content-encoding", "").strip().lower() or "identity"


def _readable(accepted: bytes, request: Rewritten) -> bytes:
    """The encodings that the client accepts, less Brotli, in which we could not read the usage."""
    if request.note_reply:  # its end must be seen as it passes
        return b"identity"
    others = [name for name in accepted.split(b",") if name.partition(b";")[0].strip() != b"br"]
    return b",".join(others).strip() or b"identity"


def _without(names: set[bytes], headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in names]
