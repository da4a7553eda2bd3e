"""A small corpus, and a loopback model that answers its questions honestly, in two providers' protocols.

The model knows no answers. It looks for a parcel's code in what it was shown, and calls `retrieve` once if
the code is not there.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

from click.testing import CliRunner

from tuckaway._cli import cli

PARCELS = (217, 640, 903)


def bench(*arguments):
    return CliRunner().invoke(cli, ["bench", *map(str, arguments)], catch_exceptions=False)


def bench_json(*arguments):
    result = bench(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def write_corpus(folder):
    """A log with three lookups, a needle and a signal, a JSON list and a conversation. Gives the answers."""
    random = Random(7)
    codes = [random.randrange(10**8, 10**9) for _ in range(1200)]
    lines = [f"2025-03-03 08:00:{n % 60:02} INFO sent parcel-{n} code={code}" for n, code in enumerate(codes)]
    lines[500] = f"2025-03-03 08:00:20 FATAL belt jammed under parcel-500 code={codes[500]}"
    log = "\n".join(lines) + "\n"
    run = [{"role": "user", "content": "Is the belt running?"}]
    for call in ("first", "second"):
        function = {"name": "logs", "arguments": "{}"}
        run.append(
            {"role": "assistant", "tool_calls": [{"id": call, "type": "function", "function": function}]}
        )
        run.append({"role": "tool", "tool_call_id": call, "content": log})
    questions = [
        {
            "id": f"q{n}",
            "case": "depot.log",
            "type": "needle" if n == 500 else "lookup",
            "question": f"What is the code of parcel-{n}?",
            "answer": str(codes[n]),
            "evidence": [f"parcel-{n}", str(codes[n])],
        }
        for n in (500, *PARCELS)
    ]
    kinds = {"depot.log": "log", "vans.json": "json", "run.json": "conversation"}
    files = {
        "depot.log": log,
        "vans.json": json.dumps([{"van": n, "depot": "north", "load": n * 7} for n in range(60)], indent=2),
        "run.json": json.dumps([*run, {"role": "assistant", "content": "No."}]),
        "manifest.json": json.dumps([{"path": path, "kind": kind} for path, kind in kinds.items()]),
        "questions.jsonl": "\n".join(map(json.dumps, questions)),
        "signals.jsonl": json.dumps({"case": "depot.log", "any_of": ["belt stuck", "belt jammed"]}),
    }
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return {question["id"]: question["answer"] for question in questions}


def find_code(parcel, text):
    found = re.search(rf"{parcel} code=(\d+)", text)
    return found and found[1]


def read(body):
    """The answer, or the arguments of a retrieve."""
    prompt = next(message["content"] for message in body["messages"] if message["role"] == "user")
    parcel = re.search(r"code of (\S+)\?", prompt)[1]
    if code := find_code(parcel, json.dumps(body["messages"])):
        return f"**{code}**."
    ref = re.search(r"ref=(\w+)", prompt)
    if ref and "tools" in body and body["messages"][-1]["content"] == prompt:
        return {"ref": ref[1], "grep": f"{parcel} "}
    return "I cannot tell."


def _openai(said):
    if isinstance(said, str):
        return {"choices": [{"message": {"role": "assistant", "content": said}}]}
    call = {"id": "c1", "type": "function", "function": {"name": "retrieve", "arguments": json.dumps(said)}}
    return {"choices": [{"message": {"role": "assistant", "content": None, "tool_calls": [call]}}]}


def _anthropic(said):
    if isinstance(said, str):
        return {"content": [{"type": "text", "text": said}]}
    return {"content": [{"type": "tool_use", "id": "c1", "name": "retrieve", "input": said}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        self.server.headers = self.headers
        said = self.server.reader(body)
        shape = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic}[self.path]
        status, reply = (said, {"error": "scripted"}) if isinstance(said, int) else (200, shape(said))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_reader(reader=read):
    """A server whose `reader` turns a request into an answer, a retrieve's arguments or an error status."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.reader, server.requests = reader, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
