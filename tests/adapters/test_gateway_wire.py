"""The gateway line by line, with servers that an SDK would not let us write."""

import json
import subprocess
import sys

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
    assert (done.stdout, done.stderr, done.returncode) == (lines, b"", 0)


def test_pages_are_joined_so_that_retrieve_is_listed_once_under_a_free_name(tmp_path):
    first = {"tools": [{"name": "a", "future": 1}], "nextCursor": "2"}
    reply = ask(tmp_path, "tools/list", {}, {"result": first}, {"result": {"tools": [{"name": "retrieve"}]}})
    result = json.loads(reply)["result"]
    assert [tool["name"] for tool in result["tools"]] == ["a", "retrieve", "tuckaway_retrieve"]
    assert result["tools"][-1]["_meta"] == {"anthropic/alwaysLoad": True}
    assert result["tools"][0]["future"] == 1 and "nextCursor" not in result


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
        assert "error" in json.loads(gateway.stdout.read()) and gateway.stderr.read() == b"no token\n"
