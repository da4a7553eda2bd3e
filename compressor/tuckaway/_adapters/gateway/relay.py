"""Carry messages both ways, and hand those about tools to worker threads, so that none holds up the rest."""

import json
import logging
import secrets
import subprocess
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from ..._compressor import Compressor
from ..child import start
from .tools import Json, Tools, UpstreamError

_log = logging.getLogger("tuckaway")


def relay(compressor: Compressor, command: Sequence[str], lazy: bool) -> "subprocess.Popen[bytes]":
    """Serve on standard input and output until the server ends, and return its process."""
    server = start(command, stdin=subprocess.PIPE, stderr=None)
    _Relay(compressor, server, lazy).run()
    return server


class _Outbox:
    """Writes whole lines from any thread. Once the reader has gone there is nobody left to tell."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()

    def send(self, message: bytes | Json) -> None:
        line = message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"
        with self._lock, suppress(OSError, ValueError):
            self._pipe.write(line)
            self._pipe.flush()

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._pipe.close()


class _Relay:
    def __init__(self, compressor: Compressor, server: "subprocess.Popen[bytes]", lazy: bool) -> None:
        assert server.stdin and server.stdout
        self._from_server = server.stdout
        self._to_server = _Outbox(server.stdin)
        self._to_client = _Outbox(open(1, "wb", closefd=False))  # noqa: SIM115
        self._tools = Tools(compressor, self._ask, lazy)
        self._calls: dict[str | int, Json] = {}
        self._questions: dict[str | int, Future[Json]] = {}
        self._ended = False
        self._lock = threading.Lock()
        # Two pools, because a request may wait on the server, and results must not queue behind it.
        self._requests, self._results = ThreadPoolExecutor(), ThreadPoolExecutor()

    def run(self) -> None:
        threading.Thread(target=self._read_client, daemon=True).start()
        for line in self._from_server:
            self._on_server_line(line)
        with self._lock:
            self._ended = True
            for question in self._questions.values():
                question.cancel()
        self._requests.shutdown()
        self._results.shutdown()
        self._to_client.close()

    def _read_client(self) -> None:
        # Not sys.stdin: Python aborts at exit while a daemon thread holds that one's lock.
        # The pool refuses new work, with RuntimeError, once the server has ended.
        with open(0, "rb", closefd=False) as stdin, suppress(RuntimeError):
            for line in stdin:
                self._on_client_line(line)
        self._requests.shutdown()
        self._to_server.close()

    def _on_client_line(self, line: bytes) -> None:
        message = _parse(line)
        method, params = message.get("method"), message.get("params", {})
        if "id" not in message or not isinstance(params, dict):
            self._to_server.send(line)
        elif method == "tools/list":
            self._requests.submit(self._serve, self._tools.listing, message, line)
        elif method == "tools/call" and self._tools.may_be_ours(params):
            self._requests.submit(self._serve, self._tools.answer, message, line)
        else:
            if method == "tools/call":
                self._calls[message["id"]] = params
            self._to_server.send(line)

    def _serve(self, answer: Callable[[Json], Json | None], request: Json, line: bytes) -> None:
        """Answer a request here. Where `answer` gives None, the server has to."""
        params = request.get("params", {})
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        try:
            if result := answer(params):
                self._to_client.send(reply | {"result": result})
                return
            self._calls[request["id"]] = call = self._tools.unwrapped(params)
            self._to_server.send(line if call is params else request | {"params": call})
        except UpstreamError as error:
            self._to_client.send(reply | {"error": error.args[0]})
        except Exception as error:
            problem = f"tuckaway gateway could not answer {request['method']}: {error!r}"
            self._to_client.send(reply | {"error": {"code": -32603, "message": problem}})

    def _ask(self, method: str, params: Json) -> Json:
        """Put a request of our own to the server, and wait for its reply."""
        key = f"tuckaway-{secrets.token_hex(8)}"
        question: Future[Json] = Future()
        with self._lock:
            if self._ended:
                raise ConnectionError("the server has ended")
            self._questions[key] = question
        self._to_server.send({"jsonrpc": "2.0", "id": key, "method": method, "params": params})
        return question.result()

    def _on_server_line(self, line: bytes) -> None:
        message = _parse(line)
        if message.get("method") == "notifications/tools/list_changed":
            self._tools.forget()
        # The server numbers its own requests, so only an id without a method answers one of ours.
        key = "" if "method" in message else message.get("id", "")
        if question := self._questions.pop(key, None):
            question.set_result(message)
        elif (call := self._calls.pop(key, None)) and "result" in message:
            self._results.submit(self._deliver, call, message, line)
        else:
            self._to_client.send(line)

    def _deliver(self, call: Json, reply: Json, line: bytes) -> None:
        result = reply["result"]
        try:
            result = self._tools.compressed(call, result, line)
        except Exception as error:
            _log.warning("The result of %s passed through whole: %r", call.get("name"), error)
        self._to_client.send(line if result is reply["result"] else reply | {"result": result})


def _parse(line: bytes) -> Json:
    """A line that is not one JSON-RPC message reads as an empty one, and so passes through."""
    try:
        message: Any = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) and isinstance(message.get("id", ""), str | int) else {}
