"""What the proxy adds to a small request, in front of a model API on loopback that answers at once."""

import json
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from time import perf_counter

from .inputs import history
from .versions import Home, Version

_REQUESTS = 60
_RESULT_BYTES = 200
_PATIENCE_SECONDS = 60
_REPLY = json.dumps({"choices": [{"message": {"role": "assistant", "content": "Done."}}]}).encode()


def seconds_added(version: Version) -> float:
    """The median through the proxy less the direct median, each on a connection that is kept alive."""
    body = json.dumps({"model": "any", "messages": history(1, _RESULT_BYTES)}).encode()
    with (
        _model_api() as api_port,
        version.at_home() as home,
        _proxy(home, api_port) as proxy_port,
        closing(HTTPConnection("127.0.0.1", api_port, _PATIENCE_SECONDS)) as direct,
        closing(HTTPConnection("127.0.0.1", proxy_port, _PATIENCE_SECONDS)) as proxied,
    ):

        def seconds(connection: HTTPConnection) -> float:
            start = perf_counter()
            connection.request("POST", "/v1/chat/completions", body, {"content-type": "application/json"})
            if (reply := connection.getresponse().read()) != _REPLY:
                raise home.failure(f"its proxy answered {reply[:200]!r}")
            return perf_counter() - start

        pairs = [(seconds(proxied), seconds(direct)) for _ in range(_REQUESTS)]
    return median(through for through, _ in pairs) - median(straight for _, straight in pairs)


class _Answer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
        self.wfile.write(head % len(_REPLY) + _REPLY)


@contextmanager
def _model_api() -> Iterator[int]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Answer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def _proxy(home: Home, api_port: int) -> Iterator[int]:
    command = home.command("proxy", "--port", "0", "--upstream", f"http://127.0.0.1:{api_port}")
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env=home.environment, cwd=home.folder, text=True
    ) as process:
        assert process.stderr
        try:
            line = ""
            for line in process.stderr:
                if listening := re.search(r"Listening on http://127\.0\.0\.1:(\d+)", line):
                    yield int(listening[1])
                    return
            raise home.failure(line)
        finally:
            process.terminate()
