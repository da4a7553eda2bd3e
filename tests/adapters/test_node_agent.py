"""An agent in Node, with OpenAI's SDK, through two proxies that share Redis. One is killed on the way.

npm install --no-save --no-package-lock --prefix . openai
"""

import json
import os
import re
import shutil
import subprocess
import threading
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from support.model_api import ModelApi, as_json, running_proxy
from support.redis_server import running_redis
from tuckaway import Compressor

AGENT = Path(__file__).with_name("node_agent.cjs")
CONVERSATIONS = 100
KILL_AT_REQUEST = 250
TOKEN = "a-long-secret"
REF = re.compile(r"ref=([0-9a-f]{16})")


class Model:
    """Reads a log, a list that all conversations share, and the log again, then queries the first two."""

    def __init__(self, kill):
        self.histories = defaultdict(list)
        self._kill, self._requests, self._lock = kill, 0, threading.Lock()
        self._all_started = threading.Barrier(CONVERSATIONS)

    def __call__(self, request):
        messages = request.json["messages"]
        service = messages[0]["content"]
        with self._lock:
            self.histories[service].append(messages)
            self._requests += 1
            if self._requests == KILL_AT_REQUEST:
                self._kill()
        if len(messages) == 1:
            self._all_started.wait(120)
        message = {"role": "assistant", "content": "done"}
        if call := self._next_call(service, results_in(messages)):
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            message["tool_calls"] = [
                {"id": f"call_{len(messages)}", "type": "function", "function": function}
            ]
        return as_json({"choices": [{"message": message}]})

    def _next_call(self, service, results):
        read_log = ("read_log", {"service": service})
        match results:
            case [] | [_, _]:
                return read_log
            case [_]:
                return "list_orders", {}
            case [log, _, _]:
                return "retrieve", {"ref": REF.search(log)[1], "lines": "134-134"}
            case [_, orders, _, _]:
                return "retrieve", {"ref": REF.search(orders)[1], "path": "[77].customer"}
        return None


def results_in(messages):
    return [message["content"] for message in messages if message["role"] == "tool"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    find_sdk = ["node", "-e", "require.resolve('openai')"]
    if not shutil.which("node") or subprocess.run(find_sdk, cwd=AGENT.parent, capture_output=True).returncode:
        pytest.skip("Node, or its package openai, is not installed")
    with (
        running_redis(tmp_path_factory.mktemp("redis")) as redis,
        ModelApi() as api,
        running_proxy(api.url, redis.url, "--budget", "500", token=TOKEN) as doomed,
        running_proxy(api.url, redis.url, "--budget", "500", token=TOKEN) as survivor,
    ):
        api.reply = model = Model(doomed.kill)
        command = ["node", AGENT, str(CONVERSATIONS), doomed.url, survivor.url]
        environment = os.environ | {"TUCKAWAY_TOKEN": TOKEN}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        yield SimpleNamespace(
            **json.loads(done.stdout), histories=model.histories, url=survivor.url, store=redis.url
        )


def test_every_conversation_outlives_the_replica_and_gets_its_answers(run):
    assert run.failures > 0
    assert len(run.conversations) == CONVERSATIONS
    for messages in run.conversations:
        *_, line, customer = results_in(messages)
        assert f"INFO {messages[0]['content']} served request 133 in 43 ms" in line
        assert f"c-{77 * 7919}" in customer


def test_every_request_begins_with_the_one_before(run):
    assert len(run.histories) == CONVERSATIONS
    for histories in run.histories.values():
        for earlier, later in pairwise(sorted(histories, key=len)):
            assert later[: len(earlier)] == earlier


def test_every_ref_that_the_model_saw_resolves_to_what_the_tool_returned(run):
    compressor = Compressor(store=run.store)
    with httpx2.Client(base_url=run.url, headers={"X-Tuckaway-Token": TOKEN}, trust_env=False) as service:
        for messages in run.conversations:
            seen = results_in(run.histories[messages[0]["content"]][-1])
            for view, original in zip(seen[:3], results_in(messages)[:3], strict=True):
                ref = REF.search(view)[1]
                assert compressor.original(ref) == original.encode()
                assert not service.post("/tuckaway/retrieve", json={"ref": ref}).json()["is_error"]


def test_what_retrieve_returned_reaches_the_model_unchanged(run):
    for messages in run.conversations:
        assert results_in(run.histories[messages[0]["content"]][-1])[3:] == results_in(messages)[3:]
