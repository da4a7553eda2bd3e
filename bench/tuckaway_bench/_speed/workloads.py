"""The work that is timed, by `tuckaway bench speed` and by pytest-benchmark alike.

A workload prepares itself, and yields its steps in order. Other versions of Tuckaway run this module, and so
does Headroom. So it imports Tuckaway late, and uses only what every release has made public.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import perf_counter
from typing import Any, Literal, NamedTuple

from .._data.generated import generate, history
from .._methods.worker import arguments_to_run, headroom_result

_MEGABYTE = 1_000_000
_COLD_BYTES = 100_000
_COLD_RUNS = 4
_PROXY_REQUESTS = 60
_WARM_UP_BYTES = 50_000
_RESULT_BYTES = 12_000
_NO_TIMEOUT = 3_600
_REPLY = json.dumps({"choices": [{"message": {"role": "assistant", "content": "Done."}}]}).encode()


class Given(NamedTuple):
    files: list[tuple[str, str, str]]
    """The text, the tool and the kind of each file of the corpus."""
    scale: float = 1
    """Of the large inputs."""
    by_headroom: bool = False


class Step(NamedTuple):
    """Of several steps with one name, the best counts."""

    name: str
    unit: Literal["s", "ms", "MB"]
    """MB is the process's peak memory once the step is done."""
    work: Callable[[], object]


def _files(name: str, given: Given, kind: str = "", counted: bool = False) -> Iterator[Step]:
    files = [(text, tool) for text, tool, its_kind in given.files if kind in ("", its_kind)]
    compressor = None if given.by_headroom else _compressor()

    def compress(text: str, tool: str = "") -> object:
        if given.by_headroom:
            return headroom_result(text)  # which always counts
        view = _view(compressor, text, tool)
        return counted and view.tokens_before - view.tokens_after

    for warm_up in ("log", "json"):
        compress(generate(warm_up, _WARM_UP_BYTES))
    if files:
        size = sum(len(text.encode(errors="replace")) for text, _ in files) / _MEGABYTE
        yield Step(f"{name}, {size:.1f} MB", "s", lambda: [compress(*file) for file in files])


def _cold_compress(given: Given) -> Iterator[Step]:
    """A new process for new content, on a store that exists: what a hook pays at every large result."""
    for seed in range(_COLD_RUNS):
        log = generate("log", _COLD_BYTES, seed)
        ours = partial(_python, ["-m", "tuckaway", "compress"], log, "ref=")
        theirs = partial(_python, arguments_to_run(headroom_result), json.dumps([log]))
        yield Step("Cold compress of 100 KB", "ms", theirs if given.by_headroom else ours)


def _cold_hook(given: Given) -> Iterator[Step]:
    def hook(output: str, expected: str = "") -> Callable[[], None]:
        call = {"tool_name": "Bash", "tool_input": {"command": "docker logs shop"}}
        event = call | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}
        return partial(_python, ["-m", "tuckaway", "hook"], json.dumps(event), expected)

    for seed in range(_COLD_RUNS):
        yield Step("Cold hook on 100 KB", "ms", hook(generate("log", _COLD_BYTES, seed), "ref="))
        yield Step("Cold hook on a small result", "ms", hook("ok\n"))
        yield Step("Python's own start, included above", "ms", partial(_python, ["-c", "pass"], ""))


def _first_compress(given: Given) -> Iterator[Step]:
    log = generate("log", _COLD_BYTES)
    yield Step("Memory after the first compress", "MB", partial(_view, _compressor(), log))


def _proxy(given: Given) -> Iterator[Step]:
    """In front of a model API on loopback that answers at once, on connections that are kept alive."""
    body = json.dumps({"model": "any", "messages": history(1, 200)})

    def request(connection: HTTPConnection) -> None:
        connection.request("POST", "/v1/chat/completions", body.encode())
        if (reply := connection.getresponse().read()) != _REPLY:
            sys.exit(f"its proxy answered {reply[:200]!r}")

    with ExitStack() as stack:
        api = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _ModelApi))
        threading.Thread(target=api.serve_forever, daemon=True).start()
        stack.callback(api.shutdown)
        upstream = f"127.0.0.1:{api.server_port}"
        command = [sys.executable, "-m", "tuckaway", "proxy", "--port=0", f"--upstream=http://{upstream}"]
        proxy = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(proxy.terminate)
        banner = next((line for line in proxy.stderr or () if line.startswith("Listening on")), "")
        address = banner.strip().partition("//")[2] or sys.exit("its proxy did not start")
        through, direct = (stack.enter_context(closing(HTTPConnection(to))) for to in (address, upstream))
        for _ in range(_PROXY_REQUESTS):
            yield Step("A small request through the proxy", "ms", partial(request, through))
            yield Step("The same request, direct", "ms", partial(request, direct))


def _history(given: Given) -> Iterator[Step]:
    results, compress = round(1_000 * given.scale), _compressor().compress_messages
    messages, size = history(results + 2, _RESULT_BYTES), results * _RESULT_BYTES / _MEGABYTE
    yield Step(f"First request with {results:,} results, {size:g} MB", "s", partial(compress, messages[:-4]))
    yield Step("The next request, with one more", "ms", partial(compress, messages[:-2]))
    yield Step("The next, in a new compressor", "ms", partial(_compressor().compress_messages, messages))


def _sql(given: Given) -> Iterator[Step]:
    """In a compressor that did not parse the original."""
    size = 5 * given.scale
    ref, retrieve = _view(_compressor(), generate("json", int(size * _MEGABYTE))).ref, _compressor().retrieve
    for which, column in (("First", "state"), ("Second", "priority")):
        query = partial(retrieve, ref, sql=f"select {column}, count(*) from items group by 1", strict=True)
        yield Step(f"{which} SQL query on {size:g} MB", "ms", query)


def _large(verb: str, unit: Literal["s", "MB"], megabytes: int, kind: str, given: Given) -> Iterator[Step]:
    size = megabytes * given.scale
    text = generate(kind.lower(), int(size * _MEGABYTE))
    yield Step(f"{verb} {size:g} MB of {kind}", unit, partial(_view, _compressor(), text))


PARTS: dict[str, list[Callable[[Given], Iterator[Step]]]] = {
    "files": [
        partial(_files, "Compress every file"),
        partial(_files, "Compress the logs", kind="log"),
        partial(_files, "Compress every file and count its tokens", counted=True),
    ],
    "cold": [_cold_compress, _cold_hook, _first_compress],
    "proxy": [_proxy],
    "history": [_history],
    "sql": [_sql],
    "large": [partial(_large, "Compress", "s", 10, kind) for kind in ("JSON", "log", "CSV", "YAML")],
    "memory": [partial(_large, "Peak memory for", "MB", 50, kind) for kind in ("JSON", "CSV")],
}
FOR_HEADROOM = [*PARTS["files"], _cold_compress]


def measure(part: str, number: int, given: list[Any]) -> list[tuple[str, str, float]]:
    """The name, the unit and the value of each step of one workload. It needs a process to itself."""
    import resource  # which Windows lacks

    taken = []
    for name, unit, work in PARTS[part][number](Given(*given)):
        start = perf_counter()
        work()
        seconds = perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        taken.append((name, str(unit), {"s": seconds, "ms": seconds * 1_000, "MB": peak / _MEGABYTE}[unit]))
    return taken


def _compressor() -> Any:
    from tuckaway import Compressor, Settings

    return Compressor(settings=Settings(timeout=_NO_TIMEOUT))


def _view(compressor: Any, text: str, tool: str = "") -> Any:
    view = compressor.compress(text, tool=tool)
    if view.fault:  # giving up is quick, and must not pass for speed
        sys.exit(view.fault)
    return view


def _python(arguments: list[str], stdin: str, expected: str = "") -> None:
    """The output must hold `expected`, to show that the work was done."""
    done = subprocess.run([sys.executable, *arguments], input=stdin.encode(), capture_output=True)
    if done.returncode or expected.encode() not in done.stdout:
        sys.exit(done.stderr.decode(errors="replace") or f"`{' '.join(arguments)}` printed no view")


class _ModelApi(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
        self.wfile.write(head % len(_REPLY) + _REPLY)
