"""The gateway line by line, with servers that an SDK would not let us write."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.tool_results import TUCKAWAY, ref_in, service_log

ECHO = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)"
SCRIPTED = """
import json, sys
replies = json.load(open(sys.argv[1]))
for line in sys.stdin:
    request = json.loads(line)
    print(replies.pop(0).replace('"ID"', json.dumps(request["id"])), flush=True)
"""


def through_gateway(lines, *server):
    command = [*TUCKAWAY, "gateway", "--", sys.executable, "-c", *server]
    return subprocess.run(command, input=lines, capture_output=True, timeout=60)


def ask(tmp_path, method, params, *replies):
    """What the client gets for one request, from a server that gives `replies` in turn."""
    script = tmp_path / "replies.json"
    lines = [reply if isinstance(reply, str) else json.dumps({"id": "ID"} | reply) for reply in replies]
    script.write_text(json.dumps(lines))
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    return through_gateway(request.encode() + b"\n", SCRIPTED, script).stdout


def test_what_is_not_about_tools_passes_byte_for_byte():
    lines = (
        b'{"jsonrpc": "2.0",  "id": 1, "method": "future/thing", "params": {"x": 1.10}}\r\n'
        b'not json \xff\n\n[{"id": 2, "method": "ping"}]\n{"id": [3], "method": "tools/call"}\n'
        b'{"id": 4, "method": "tools/call", "params": {"name": "asked_by_the_server"}}\n'
    )
    done = through_gateway(lines, ECHO)
    assert done.stdout == lines
    assert done.stderr == b""
    assert done.returncode == 0


def test_pages_are_joined_so_that_retrieve_is_listed_once_under_a_free_name(tmp_path):
    first = {"tools": [{"name": "a", "future": 1}], "nextCursor": "2"}
    reply = ask(tmp_path, "tools/list", {}, {"result": first}, {"result": {"tools": [{"name": "retrieve"}]}})
    result = json.loads(reply)["result"]
    assert [tool["name"] for tool in result["tools"]] == ["a", "retrieve", "tuckaway_retrieve"]
    assert result["tools"][-1]["_meta"] == {"anthropic/alwaysLoad": True}
    assert result["tools"][0]["future"] == 1
    assert "nextCursor" not in result


def test_an_error_from_the_server_reaches_the_client(tmp_path):
    error = {"code": -32601, "message": "no tools here"}
    assert json.loads(ask(tmp_path, "tools/list", {}, {"error": error}))["error"] == error


def test_a_malformed_result_passes_as_it_came(tmp_path):
    reply = '{"id": "ID", "result":  {"content": 7, "structuredContent": {"a": 1.10}}}'
    assert ask(tmp_path, "tools/call", {"name": "f"}, reply) == reply.replace('"ID"', "1").encode() + b"\n"


def test_a_compressed_result_keeps_unknown_fields_and_the_spelling_of_numbers(tmp_path, compressor):
    rows = ",".join(f'{{"id":{n},"price":{n}.10}}' for n in range(3_000))
    reply = (
        f'{{"id": "ID", "result": {{"content": [], "future": 1, "structuredContent": {{"rows":[{rows}]}}}}}}'
    )
    result = json.loads(ask(tmp_path, "tools/call", {"name": "f"}, reply))["result"]
    assert result["future"] == 1
    assert b"2999.10" in compressor.original(ref_in(result["content"][0]["text"]))


def test_half_an_emoji_does_not_stop_compression(tmp_path):
    result = {"content": [{"type": "text", "text": service_log() + "cut \ud83d"}]}
    reply = json.loads(ask(tmp_path, "tools/call", {"name": "f"}, {"result": result}))
    assert ref_in(reply["result"]["content"][0]["text"])


def test_the_gateway_ends_with_the_server_and_shows_its_complaint():
    command = [*TUCKAWAY, "gateway", "--", "sh", "-c", "read line; echo no token >&2; exit 3"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as gateway:
        gateway.stdin.write(b'{"id": 1, "method": "tools/list"}\n')
        gateway.stdin.flush()
        assert gateway.wait(30) == 3
        assert "error" in json.loads(gateway.stdout.read())
        assert gateway.stderr.read() == b"no token\n"


def open_gateway(*options, **more):
    pipe = subprocess.PIPE
    return subprocess.Popen([*TUCKAWAY, "gateway", *options], stdin=pipe, stdout=pipe, bufsize=0, **more)


def exchange(gateway, method, **params):
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
    gateway.stdin.write(json.dumps(request).encode() + b"\n")
    return json.loads(gateway.stdout.readline())


def test_the_gateway_ends_when_a_crashed_server_leaves_a_helper_on_its_pipes(tmp_path):
    helper = "while [ ! -e done ]; do sleep 0.1; done"
    with open_gateway("sh", "-c", f"({helper}) & read line; exit 3", cwd=tmp_path) as gateway:
        try:
            assert "error" in exchange(gateway, "tools/list")
            assert gateway.wait(30) == 3
        finally:
            (tmp_path / "done").touch()


@pytest.mark.parametrize(
    ("server", "status"), [("import sys; sys.stdin.read()", 0), ("import time; time.sleep(300)", -15)]
)
def test_the_gateway_ends_when_the_client_leaves_during_an_unanswered_listing(server, status):
    assert through_gateway(b'{"id": 1, "method": "tools/list"}\n', server).returncode == status


def test_the_gateway_ends_when_nobody_is_left_to_read_a_running_tools_result():
    with open_gateway(sys.executable, "-c", "import time; time.sleep(60)") as gateway:
        gateway.stdin.write(b'{"id": 1, "method": "tools/call", "params": {"name": "slow"}}\n')
    assert gateway.returncode == -15


def test_a_slow_tool_is_answered_after_the_client_has_closed_only_its_input():
    server = 'import time; input(); time.sleep(5); print(\'{"id": 1, "result": {}}\')'
    done = through_gateway(b'{"id": 1, "method": "tools/call", "params": {"name": "slow"}}\n', server)
    assert (json.loads(done.stdout), done.returncode) == ({"id": 1, "result": {}}, 0)


@pytest.mark.parametrize("method", ["tasks/result", "tasks/get"])
def test_the_result_of_a_task_is_compressed_as_its_calls(tmp_path, compressor, method):
    result = {"content": [{"type": "text", "text": service_log()}]}
    started, finished = {"task": {"taskId": "t1"}}, result
    if method == "tasks/get":
        started, finished = {"taskId": "t1"}, {"taskId": "t1", "status": "completed", "result": result}
    replies = [{"tools": [{"name": "logs"}]}, started, finished]
    (tmp_path / "replies").write_text(json.dumps([json.dumps({"id": "ID", "result": r}) for r in replies]))
    with open_gateway(sys.executable, "-c", SCRIPTED, tmp_path / "replies") as gateway:
        exchange(gateway, "tools/list")
        assert exchange(gateway, "tools/call", name="logs", task={})["result"] == started
        got = exchange(gateway, method, taskId="t1")["result"]
    view = got.get("result", got)["content"][0]["text"]
    assert compressor.original(ref_in(view)).decode() == service_log()
    assert list(compressor.stats()["tools"]) == ["logs"]


@pytest.fixture
def remote():
    """An HTTP server that gives its `replies` in turn, each a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            listening = self.command == "GET" and "last-event-id" not in self.headers
            status, headers, body = (405, {}, "") if listening else server.replies.pop(0)
            server.seen += [] if listening else [(self.command, self.headers["mcp-session-id"])]
            self.send_response(status)
            for name, value in ({"content-type": "application/json"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST = do_DELETE = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/mcp?key=secret"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_remote_session_is_renewed_when_it_expires_and_closed_at_the_end(remote):
    hello = '{"id": "initialize",\r\n "result": {"protocolVersion": "2025-11-25"}}'
    events = {"content-type": "text/event-stream"}
    remote.replies = [
        (200, {"mcp-session-id": "old"}, hello),
        (404, {}, ""),
        (200, {"mcp-session-id": "new"}, hello),
        (202, {}, ""),
        (200, events, "id: 1\nretry: 10\ndata:\n\n"),
        (200, events, 'data: {"id": "ping",\ndata: "result": {}}\n\n'),
        (200, {}, ""),
    ]
    with open_gateway("--url", remote.url) as gateway:
        assert exchange(gateway, "initialize") == json.loads(hello)
        assert exchange(gateway, "ping") == {"id": "ping", "result": {}}
    posts = [("POST", session) for session in (None, "old", None, "new", "new")]
    assert (remote.seen, gateway.returncode) == ([*posts, ("GET", "new"), ("DELETE", "new")], 0)


def test_a_remote_failure_is_an_error_that_says_what_to_do(remote):
    failures = {
        "--header": (401, {}, '{"error": "invalid_token"}'),
        "give that as --url": (307, {"location": "/mcp/"}, ""),
        "the answer is not MCP": (200, {"content-type": "text/html"}, "<p>Welcome"),
        "closed before the answer": (200, {"content-type": "text/event-stream"}, ": hello\n\n"),
        "too fast": (429, {}, '{"id": null, "error": {"code": -32000, "message": "too fast"}}'),
        "HTTP 502": (502, {}, "down"),
    }
    remote.replies = list(failures.values())
    with open_gateway("--url", remote.url) as gateway:
        for advice in failures:
            reply = exchange(gateway, "ping")
            assert reply["id"] == "ping"
            assert advice in reply["error"]["message"]
            assert "secret" not in str(reply)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ([], "Give either"),
        (["--url", "localhost:8000"], "starts with http://"),
        (["--url", "http://127.0.0.1:1", "-H", "Bearer secret"], "'NAME: VALUE'"),
        (["-H", "A: b", "cat"], "needs --url"),
    ],
)
def test_a_mistaken_option_is_explained(options, advice):
    done = subprocess.run([*TUCKAWAY, "gateway", *options], input="", capture_output=True, text=True)
    assert done.returncode != 0
    assert advice in done.stderr
    assert "secret" not in done.stderr
