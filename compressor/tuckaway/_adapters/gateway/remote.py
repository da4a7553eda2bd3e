"""A Streamable HTTP server, made to look like a stdio one. The relay starts this module as its server.

As in the relay, messages are carried as text, so that unknown fields and the spelling of numbers survive.
"""

import asyncio
import json
import os
import signal
import sys
from contextlib import suppress

import httpx2

from .http_headers import request_headers, stateless_version
from .wire import Json, parse

TARGET = "TUCKAWAY_GATEWAY_TARGET"
"""The variable that holds the URL and the headers. Every user of the machine can read a command line."""

_CONNECT_SECONDS = 30
_GOODBYE_SECONDS = 2
_RECONNECT_SECONDS = 1.0
_INITIALIZED = b'{"jsonrpc": "2.0", "method": "notifications/initialized"}'


class _Refused(Exception):
    """The server gave no answer in JSON-RPC. The argument says what it did instead."""


class _SessionExpired(_Refused):
    pass


class _Remote:
    def __init__(self, http: httpx2.AsyncClient, url: str) -> None:
        self._http, self._url = http, url
        self._session: dict[str, str] = {}
        """The headers that `initialize` settled. The stateless protocol has none."""
        self._handshake = b""
        self._renewal = asyncio.Lock()
        self._schemas: dict[str, Json] = {}
        self._in_flight: dict[object, tuple[Json, asyncio.Task[None]]] = {}
        self._listener: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            if line.strip():
                await self._take(line)
        for request, task in list(self._in_flight.values()):
            if request["method"] != "subscriptions/listen":  # which never ends
                await asyncio.wait([task])
        if "mcp-session-id" in self._session:
            with suppress(httpx2.HTTPError):
                await self._http.delete(self._url, headers=self._session, timeout=_GOODBYE_SECONDS)

    async def _take(self, line: bytes) -> None:
        message = parse(line)
        method = message.get("method")
        if method == "initialize":
            self._handshake = line
        if method == "notifications/cancelled" and not self._session:
            # The stateless protocol cancels a request by hanging up on it.
            if cancelled := self._in_flight.get(message.get("params", {}).get("requestId")):
                cancelled[1].cancel()
        elif method and "id" in message and method != "initialize":
            task = asyncio.create_task(self._carry(message, line))
            self._in_flight[message["id"]] = message, task
            task.add_done_callback(lambda _: self._in_flight.pop(message["id"], None))
        else:
            await self._carry(message, line)  # what follows depends on it, so it must arrive first

    async def _carry(self, message: Json, line: bytes) -> None:
        """Send one message. A request always gets a reply, if only an error."""
        session = self._session
        try:
            try:
                reply = await self._post(message, line)
            except _SessionExpired:
                await self._renew(session)
                reply = await self._post(message, line)
        except (_Refused, httpx2.HTTPError, ValueError) as error:
            host = httpx2.URL(self._url).host
            cause = str(error) or type(error).__name__
            problem = f"tuckaway gateway: the request to {host} failed: {cause}"
            print(problem, file=sys.stderr)
            reply = _error_reply(message, {"code": -32603, "message": problem})
        if reply and _is_request(message):
            _emit(reply)

    async def _renew(self, expired: dict[str, str]) -> None:
        """Shake hands again on the client's behalf: over stdio it cannot be told that its session is gone."""
        async with self._renewal:
            if self._session is expired:
                for line in (self._handshake, _INITIALIZED):
                    await self._post(parse(line), line)

    async def _post(self, message: Json, line: bytes) -> bytes | None:
        method = message.get("method")
        session = {} if method == "initialize" or stateless_version(message) else self._session
        headers = session | request_headers(message, self._schemas)
        async with self._http.stream("POST", self._url, content=line, headers=headers) as response:
            if response.status_code == 404 and "mcp-session-id" in session:
                raise _SessionExpired("the server has ended the session")
            if not response.is_success:
                return _refusal(message, response, await response.aread())
            if not _is_request(message):
                if method == "notifications/initialized":
                    self._start_listening()
                return None
            if session_id := response.headers.get("mcp-session-id"):
                session = session | {"mcp-session-id": session_id}
            reply = await self._reply_in(response, session)
        if method in ("initialize", "tools/list") and (result := parse(reply).get("result")):
            if method == "initialize":
                self._session = session | {"mcp-protocol-version": str(result.get("protocolVersion"))}
            self._schemas |= {tool["name"]: tool.get("inputSchema") for tool in result.get("tools", [])}
        return reply

    async def _reply_in(self, response: httpx2.Response, session: dict[str, str]) -> bytes:
        kind = response.headers.get("content-type", "").lower()
        if kind.startswith("application/json") and parse(body := await response.aread()):
            return body
        if not kind.startswith("text/event-stream"):
            raise _Refused(
                "the answer is not MCP. Check that --url names the server's endpoint, such as /mcp"
            )
        stream = _Stream()
        reply = await stream.read(response)
        # A server may close a stream early, and send the rest when asked for what follows the last event.
        while not reply and stream.last_id:
            await asyncio.sleep(stream.pause)
            reply = await self._get(stream, session)
        if not reply:
            raise _Refused("the connection closed before the answer came")
        return reply

    async def _get(self, stream: "_Stream", session: dict[str, str]) -> bytes | None:
        resume = {"last-event-id": stream.last_id} if stream.last_id else {}
        headers = session | resume | {"accept": "text/event-stream"}
        async with self._http.stream("GET", self._url, headers=headers) as response:
            if not response.is_success:
                raise _Refused(f"HTTP {response.status_code} when its answer was asked for again")
            return await stream.read(response)

    def _start_listening(self) -> None:
        if self._listener:
            self._listener.cancel()
        self._listener = asyncio.create_task(self._listen())

    async def _listen(self) -> None:
        """Carry what the server sends unasked, if it offers a stream for that."""
        stream = _Stream()
        with suppress(_Refused, httpx2.SSEError):
            while True:
                with suppress(httpx2.NetworkError, httpx2.TimeoutException, httpx2.ProtocolError):
                    await self._get(stream, self._session)
                await asyncio.sleep(stream.pause)


class _Stream:
    """A stream of events, which may run over several connections."""

    def __init__(self) -> None:
        self.last_id = ""
        self.pause = _RECONNECT_SECONDS

    async def read(self, response: httpx2.Response) -> bytes | None:
        """Pass on the server's own messages, up to a reply. None if the connection ends first."""
        with suppress(httpx2.ReadError, httpx2.RemoteProtocolError):
            async for event in httpx2.EventSource(response, max_event_size=None):
                self.last_id = event.id or self.last_id
                self.pause = event.retry / 1000 if event.retry else self.pause
                message = parse(data := event.data.encode())
                if "method" in message:
                    _emit(data)
                elif message:
                    return data
        return None


def _is_request(message: Json) -> bool:
    return "method" in message and "id" in message


def _refusal(request: Json, response: httpx2.Response, body: bytes) -> bytes:
    """The server's own error under the request's id, which a server that refuses early does not know."""
    status = f"HTTP {response.status_code} {response.reason_phrase}"
    if response.status_code in (401, 403):
        raise _Refused(f"{status}. Check its credentials, as in --header 'Authorization: Bearer TOKEN'")
    with suppress(ValueError, KeyError, TypeError):
        error = json.loads(body)["error"]
        if isinstance(error["code"], int):
            return _error_reply(request, error)
    if response.has_redirect_location:  # not followed, since the headers may hold secrets
        raise _Refused(f"{status}. If you trust {response.headers['location']}, give that as --url")
    raise _Refused(status)


def _error_reply(request: Json, error: Json) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "error": error}).encode()


def _emit(message: bytes) -> None:
    # In JSON a raw line break can only be white space.
    sys.stdout.buffer.write(b" ".join(message.splitlines()) + b"\n")
    sys.stdout.buffer.flush()


async def _main() -> None:
    target = json.loads(os.environ[TARGET])
    headers = [(name, value.encode()) for name, value in target["headers"]]
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)  # a tool takes as long as it takes
    async with httpx2.AsyncClient(headers=headers, timeout=timeout) as http:
        await _Remote(http, target["url"]).serve()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the thread that reads the input
    asyncio.run(_main())
