"""Carry messages both ways, and hand those about tools to worker threads, so that none holds up the rest."""

import logging
import secrets
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from signal import SIGTERM

from ..._compressor import Compressor
from ..._providers.content import field
from ..child import Child, output_of, signal_all, start
from .tools import Tools, UpstreamError
from .wire import Json, Outbox, lines_in, parse

_log = logging.getLogger("tuckaway")

_MOST_TASKS = 10_000
_PARTING_SECONDS = 3
"""Once the client has left, the time for each step: to answer it, to end unasked, and to end when asked."""


def relay(
    compressor: Compressor, command: Sequence[str], lazy: bool, env: Mapping[str, str] | None = None
) -> Child:
    """Serve on standard input and output until the server ends, and return its process."""
    server = start(command, stdin=subprocess.PIPE, env=env)
    _Relay(compressor, server, lazy).run()
    return server


class _Relay:
    def __init__(self, compressor: Compressor, server: Child, lazy: bool) -> None:
        assert server.stdin
        self._server = server
        self._to_server = Outbox(server.stdin)
        self._to_client = Outbox(open(1, "wb", closefd=False))  # noqa: SIM115
        self._tools = Tools(compressor, self._ask, lazy)
        self._calls: dict[object, Json] = {}
        """By a request's id, the tool call whose result will answer it."""
        self._tasks: dict[str, Json] = {}
        """By a task's id, the tool call that started it."""
        self._questions: dict[str | int, Future[Json]] = {}
        self._serving: list[Future[None]] = []
        self._ended = False
        self._lock = threading.Lock()
        # Two pools, because a request may wait on the server, and results must not queue behind it.
        self._requests, self._results = ThreadPoolExecutor(), ThreadPoolExecutor()

    def run(self) -> None:
        threading.Thread(target=self._read_client, daemon=True).start()
        for line in lines_in(output_of(self._server)):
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
        wait(self._serving, _PARTING_SECONDS)
        self._to_server.close()
        self._stop_server()

    def _stop_server(self) -> None:
        """Do as MCP asks of a client whose server outlasts its input. A tool that is awaited may finish."""
        while not self._server_ends():
            if not self._calls or self._to_client.has_no_reader():
                signal_all(self._server, SIGTERM)
                if not self._server_ends():
                    self._server.kill()

    def _server_ends(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._server.wait(_PARTING_SECONDS)
        return self._server.returncode is not None

    def _on_client_line(self, line: bytes) -> None:
        message = parse(line)
        method, params = message.get("method"), message.get("params", {})
        if not isinstance(params, dict):
            self._to_server.send(line)
        elif "id" in message and method == "tools/list":
            self._start_serving(self._tools.listing, message, line)
        elif "id" in message and method == "tools/call" and self._tools.may_be_ours(params):
            self._start_serving(self._tools.answer, message, line)
        else:
            self._follow(method, message.get("id"), params)
            self._to_server.send(line)

    def _follow(self, method: object, key: object, params: Json) -> None:
        """Keep track of which replies will hold a tool's result."""
        if method == "notifications/cancelled" and isinstance(params.get("requestId"), str | int):
            self._calls.pop(params["requestId"], None)
        elif key is not None and method == "tools/call":
            self._calls[key] = params
        elif method in ("tasks/result", "tasks/get") and (call := self._tasks.get(str(params.get("taskId")))):
            self._calls[key] = call

    def _start_serving(self, answer: Callable[[Json], Json | None], request: Json, line: bytes) -> None:
        self._serving = [work for work in self._serving if not work.done()]
        self._serving.append(self._requests.submit(self._serve, answer, request, line))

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

    def _ask(self, method: str, params: Json, seconds: float | None) -> Json:
        """Put a request of our own to the server, and wait for its reply."""
        key = f"tuckaway-{secrets.token_hex(8)}"
        question: Future[Json] = Future()
        with self._lock:
            if self._ended:
                raise ConnectionError("the server has ended")
            self._questions[key] = question
        self._to_server.send({"jsonrpc": "2.0", "id": key, "method": method, "params": params})
        return question.result(seconds)

    def _on_server_line(self, line: bytes) -> None:
        message = parse(line)
        if message.get("method") == "notifications/tools/list_changed":
            self._tools.note_change()
        # The server numbers its own requests, so only an id without a method answers one of ours.
        key = "" if "method" in message else message.get("id", "")
        with self._lock:
            question = self._questions.pop(key, None)
        if question:
            question.set_result(message)
        elif (call := self._calls.pop(key, None)) and "result" in message:
            self._results.submit(self._deliver, call, message, line)
        else:
            self._to_client.send(line)

    def _deliver(self, call: Json, reply: Json, line: bytes) -> None:
        result = reply["result"]
        try:
            result = self._compressed(call, result, line)
        except Exception as error:
            _log.warning("The result of %s passed through whole: %r", call.get("name"), error)
        self._to_client.send(line if result is reply["result"] else reply | {"result": result})

    def _compressed(self, call: Json, result: Json, line: bytes) -> Json:
        """A call may start a task. The result then answers tasks/result, or stands inside tasks/get."""
        task = field(result.get("task"), "taskId") or result.get("taskId")
        if task is None:
            return self._tools.compressed(call, result, line)
        self._tasks[str(task)] = call
        if len(self._tasks) > _MOST_TASKS:
            self._tasks.pop(next(iter(self._tasks)), None)
        if not isinstance(inner := result.get("result"), dict):
            return result
        compressed = self._tools.compressed(call, inner, line)
        return result if compressed is inner else result | {"result": compressed}
