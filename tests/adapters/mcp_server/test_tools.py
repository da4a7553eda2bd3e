"""The tools, as the SDK's client sees them."""

import json
import threading

import anyio
import pytest
from mcp import Client

from support.mcp_server import log, ref_in, text_of
from tuckaway import Compressor
from tuckaway._adapters.mcp_server.files import AllowedFolders
from tuckaway._adapters.mcp_server.tools import create_server
from tuckaway._text.tokens import count_tokens
from tuckaway_cache import Store

pytestmark = pytest.mark.anyio


def connect(compressor, project):
    return Client(create_server(compressor, AllowedFolders([project])))


@pytest.fixture
async def client(compressor, project):
    async with connect(compressor, project) as client:
        yield client


async def test_the_tools_are_read_only_plain_text_and_retrieve_is_always_loaded(client, compressor, project):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert list(tools) == ["compress", "retrieve", "stats"]
    assert all(tool.output_schema is None and tool.annotations.read_only_hint for tool in tools.values())
    assert tools["retrieve"].meta["anthropic/alwaysLoad"] is True
    assert tools["retrieve"].input_schema == compressor.retrieve_tool("mcp")["inputSchema"]
    assert str(project) in tools["compress"].description


async def test_retrieve_only_neither_lists_nor_answers_the_others(compressor, project):
    async with Client(create_server(compressor, AllowedFolders([project]), retrieve_only=True)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["retrieve"]
        assert (await client.call_tool("compress", {"text": "a"})).is_error


async def test_text_gets_the_same_view_as_from_python(client, compressor):
    arguments = {"text": log(), "tool": "docker logs api", "query": "request 777", "budget": 500}
    result = await client.call_tool("compress", arguments)
    assert text_of(result) == compressor.compress(**arguments).text
    assert result.structured_content is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_file_is_shortened_and_kept_byte_for_byte(client, compressor, project, encoding):
    data = log().replace("\n", "\r\n").encode(encoding)
    (project / "api.log").write_bytes(data)
    result = await client.call_tool("compress", {"path": "api.log", "text": "", "query": None})
    assert count_tokens(text_of(result)) <= compressor.settings.budget
    assert compressor.original(ref_in(result)) == data


async def test_a_data_file_is_shortened_and_answers_sql(client, project):
    items = [{"id": n, "state": "open" if n % 4 else "closed", "title": f"Bug {n * 37}"} for n in range(900)]
    (project / "issues.json").write_text(json.dumps({"items": items}))
    view = await client.call_tool("compress", {"path": "issues.json"})
    sql = "select count(*) from items where state = 'closed'"
    answer = await client.call_tool("retrieve", {"ref": ref_in(view), "sql": sql})
    assert count_tokens(text_of(view)) <= 4_000
    assert not answer.is_error
    assert "225" in text_of(answer)


async def test_stats_count_what_the_server_did(client, compressor):
    before = json.loads(text_of(await client.call_tool("stats")))
    await client.call_tool("compress", {"text": log(), "tool": "docker logs api"})
    after = json.loads(text_of(await client.call_tool("stats")))
    assert before != after == compressor.stats()


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("compress", {}, "exactly one of `path` and `text`"),
        ("compress", {"text": "a", "path": "b"}, "exactly one of `path` and `text`"),
        ("compress", {"text": ["a"]}, "text: Input should be a valid string"),
        ("compress", {"text": "a", "budget": 3}, "budget: Input should be greater than"),
        ("compress", {"file": "a.log"}, "compress takes tool, query, budget, path, text"),
        ("compress", {"path": "/etc/passwd"}, "outside the folders"),
        ("retrieve", {}, "ref"),
        ("retrieve", {"ref": "0" * 16}, "rerun"),
        ("expand", {}, "Use compress, retrieve, stats"),
    ],
)
async def test_a_bad_call_is_an_error_that_says_what_to_do(client, name, arguments, advice):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    assert advice in text_of(result)


async def test_text_that_comes_back_whole_is_not_stored(client, private_store):
    await client.call_tool("compress", {"text": "password=hunter2"})
    assert Store(private_store).entries() == []


async def test_empty_text_comes_back_empty(client):
    result = await client.call_tool("compress", {"text": ""})
    assert text_of(result) == ""
    assert not result.is_error


async def test_a_slow_compress_does_not_hold_up_other_calls(project):
    started, release = threading.Event(), threading.Event()
    was_released = []

    def stall(event):
        started.set()
        was_released.append(release.wait(20))

    async with connect(Compressor(on_event=stall), project) as client, anyio.create_task_group() as tasks:
        tasks.start_soon(client.call_tool, "compress", {"text": log()})
        await anyio.to_thread.run_sync(started.wait)
        await client.call_tool("stats")
        release.set()
    assert was_released == [True]
