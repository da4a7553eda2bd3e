"""A model API on loopback that records what it is sent."""

import json
import os
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.tool_results import TUCKAWAY
from tuckaway._adapters.proxy.bodies import CODECS


@dataclass
class Received:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(CODECS[self.headers.get("content-encoding", "identity")].decode(self.body))


class ModelApi(ThreadingHTTPServer):
    """Set `reply` to a function from a Received to (status, headers, chunks of the body)."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        self.reply = lambda request: as_json({})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Vendors(ModelApi):
    """Plays the vendors' own hosts, for programs that are given `environment`. It dials no one."""

    HOSTS = ("api.anthropic.com", "api.openai.com", "chatgpt.com", "*.chatgpt.com", "*.googleapis.com")

    def __init__(self, folder):
        super().__init__()
        authority, certificate, key = (str(folder / name) for name in ("ca.pem", "site.pem", "key.pem"))
        request = ["openssl", "req", "-x509", "-days", "2"]
        names = "subjectAltName=" + ",".join(f"DNS:{host}" for host in self.HOSTS)
        new_key = ["-newkey", "rsa:2048", "-nodes", "-keyout", key]
        signed = ["-key", key, "-CA", authority, "-CAkey", key, "-addext", "basicConstraints=CA:FALSE"]
        for options in (
            [*new_key, "-subj", "/CN=authority", "-out", authority],
            [*signed, "-subj", "/CN=site", "-addext", names, "-out", certificate],
        ):
            subprocess.run([*request, *options], check=True, capture_output=True)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        self.environment = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), self.url)
        self.environment |= dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), authority)


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            _Handler(tunnel, self.client_address, self.server)
            tunnel.unwrap()

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        while self.headers["transfer-encoding"] == "chunked" and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:size]
        request = Received(self.command, self.path, self.headers, body)
        self.server.received.append(request)
        status, headers, chunks = self.server.reply(request)
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


def as_json(value, status=200, headers=()):
    return status, [("content-type", "application/json"), *headers], [json.dumps(value).encode()]


def as_events(events):
    chunks = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events)
    return 200, [("content-type", "text/event-stream")], chunks


def anthropic_events(block):
    """The stream of a message that holds one text or tool_use block."""
    if block["type"] == "text":
        start, delta, stop = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}, "end_turn"
    else:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        start, stop = block | {"input": {}}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{block.get('id')}", "type": "message", "role": "assistant", "model": "mock"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


@contextmanager
def running_proxy(upstream, store, *options, token=""):
    """A real `tuckaway proxy`, with its address as `url`. Its log is in `log` once it has ended."""
    command = [*TUCKAWAY, "proxy", "--port", "0", "--upstream", upstream, "--store", str(store)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        [*command, *options], env=os.environ | {"TUCKAWAY_TOKEN": token}, **streams
    ) as process:
        try:
            process.url = process.stdout.readline().split()[-1]
            yield process
        finally:
            process.terminate()
            process.log = process.stdout.read()
