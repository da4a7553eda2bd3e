"""Two HTTP servers that share one Redis. `scripts/stress` runs more rounds."""

import os

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.mcp_server import http_servers, log, ref_in, text_of
from support.redis_server import running_redis
from tuckaway_cache import Store

pytestmark = pytest.mark.anyio
CLIENTS = 50
ROUNDS = 20 if os.environ.get("STRESS") else 1


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with running_redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="module")
def replicas(redis):
    with http_servers(2, "--store", redis.url, "--budget", "500") as urls:
        yield urls


async def test_fifty_clients_compress_on_one_replica_and_retrieve_on_the_other(redis, replicas):
    store = Store(redis.url)
    exact = []

    async def work(number):
        here, there = replicas if number % 2 else reversed(replicas)
        mode = "auto" if number % 4 < 2 else "legacy"
        async with (
            httpx2.AsyncClient(timeout=120, verify=False, trust_env=False) as http,  # Loading CAs is slow.
            Client(streamable_http_client(here, http_client=http), mode=mode) as writer,
            Client(streamable_http_client(there, http_client=http), mode=mode) as reader,
        ):
            for turn in range(ROUNDS):
                text = log(f"client-{number}-{turn}", lines=300)
                ref = ref_in(await writer.call_tool("compress", {"text": text}))
                line = text_of(await reader.call_tool("retrieve", {"ref": ref, "lines": "200-200"}))
                exact.append(text.splitlines()[199] in line and store.get(ref) == text.encode())

    async with anyio.create_task_group() as tasks:
        for number in range(CLIENTS):
            tasks.start_soon(work, number)
    print(f"{sum(exact):,} of {CLIENTS * ROUNDS:,} exact")
    assert sum(exact) == CLIENTS * ROUNDS

    async with Client(replicas[0]) as first, Client(replicas[1]) as second:
        assert text_of(await first.call_tool("stats")) == text_of(await second.call_tool("stats"))


async def test_results_pass_through_whole_while_redis_is_down_and_shrink_once_it_is_back(redis, replicas):
    async with Client(replicas[0]) as first, Client(replicas[1]) as second:
        earlier = {"ref": ref_in(await first.call_tool("compress", {"text": log("earlier")})), "lines": "1-1"}

        redis.stop()
        whole = await first.call_tool("compress", {"text": log("during")})
        failures = [await second.call_tool("retrieve", earlier), await second.call_tool("stats")]
        redis.start()

        assert text_of(whole) == log("during")
        assert not whole.is_error
        assert all(failure.is_error for failure in failures)
        for explanation in (whole.content[1].text, *map(text_of, failures)):
            assert "Check that it is running" in explanation
            assert "s3cret" not in explanation

        later = {"ref": ref_in(await first.call_tool("compress", {"text": log("later")})), "lines": "1-1"}
        assert "INFO later" in text_of(await second.call_tool("retrieve", later))
        assert "INFO earlier" in text_of(await second.call_tool("retrieve", earlier))
