"""The gateway between the SDK's real client and a real server, in both protocol eras."""

import json
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from support.tool_results import TUCKAWAY, UPSTREAM, pods, ref_in, service_log
from tuckaway import Compressor

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    (folder / "tuckaway.toml").write_text('[[rules]]\ntool = "export_*"\nmode = "verbatim"\n')
    return folder


@pytest.fixture
def stored(folder):
    return lambda block: Compressor(store=folder / "store").original(ref_in(block.text)).decode()


def connect(folder, *command, mode="auto", env=None):
    async def give_name(context, params):
        return ElicitResult(action="accept", content={"name": "Ada"})

    arguments = [*TUCKAWAY[1:], "gateway", "--store", str(folder / "store"), *command]
    gateway = StdioServerParameters(command=TUCKAWAY[0], args=arguments, cwd=folder, env=env)
    return Client(gateway, mode=mode, elicitation_callback=give_name)


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen([*UPSTREAM, "--http"], stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


@pytest.fixture(scope="module", params=["auto stdio", "legacy stdio", "auto http", "legacy http"])
async def client(request, folder, url):
    mode, transport = request.param.split()
    server = ["--url", url] if transport == "http" else ["--", *UPSTREAM]
    async with connect(folder, *server, mode=mode) as client:
        assert (client.protocol_version >= "2026") == (mode == "auto")
        yield client


@pytest.fixture(scope="module")
async def lazy(folder):
    async with connect(folder, "--lazy-tools", "--", *UPSTREAM, "--marked") as client:
        yield client


async def test_a_large_result_arrives_as_a_view_that_retrieve_can_question(client):
    result = await client.call_tool("read_log")
    (view,) = result.content
    assert "FATAL" in view.text
    assert len(view.text) < len(service_log()) / 5
    assert result.structured_content is None

    reply = await client.call_tool("retrieve", {"ref": ref_in(view.text), "lines": "1234"})
    assert "req-1234 " in reply.content[0].text
    assert not reply.is_error


async def test_a_repeat_is_not_folded_since_another_agent_may_be_asking(client):
    assert (await client.call_tool("read_log")).content == (await client.call_tool("read_log")).content


async def test_rows_in_both_content_and_structured_content_become_one_view(client, stored):
    result = await client.call_tool("list_pods")
    (view,) = result.content
    assert json.loads(stored(view)) == pods()
    assert result.structured_content is None


async def test_rows_only_in_structured_content_are_not_lost(client, stored):
    result = await client.call_tool("count_pods")
    note, view = result.content
    assert note.text == "Found 600 pods."
    assert json.loads(stored(view)) == {"pods": pods()}
    assert result.structured_content is None


async def test_a_small_result_keeps_both_of_its_forms(client):
    result = await client.call_tool("add", {"a": 1, "b": 2})
    assert (result.content[0].text, result.structured_content) == ("3", {"result": 3})


async def test_a_verbatim_rule_keeps_the_schema_and_the_structured_result(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools["export_pods"].output_schema
    assert not tools["list_pods"].output_schema
    assert (await client.call_tool("export_pods")).structured_content == {"result": pods()}


async def test_text_image_text_keeps_its_order_and_its_error_flag(client, stored):
    result = await client.call_tool("crash_report")
    view, image, last = result.content
    assert result.is_error
    assert (stored(view), image.data, last.text) == (service_log(), "aGk=", "bye")


async def test_a_bad_retrieve_is_an_error_for_the_model(client):
    reply = await client.call_tool("retrieve", {"ref": "0123456789abcdef"})
    assert reply.is_error
    assert "0123456789abcdef" in reply.content[0].text


async def test_resources_and_elicitation_pass_through(client):
    assert (await client.read_resource("log://today")).contents[0].text == service_log()
    assert (await client.call_tool("greet")).content[0].text == "Hello, Ada"


async def test_progress_and_cancellation_pass_through(client, tmp_path):
    marker = tmp_path / "cancelled"
    with anyio.fail_after(20):
        with anyio.CancelScope() as scope:

            async def cancel(*_):
                scope.cancel()

            await client.call_tool("wait", {"marker": str(marker)}, progress_callback=cancel)
        while not marker.exists():
            await anyio.sleep(0.02)
    assert scope.cancelled_caught


async def test_a_server_with_its_own_retrieve_keeps_it(folder):
    async with connect(folder, "--", *UPSTREAM, "--own-retrieve") as client:
        view = (await client.call_tool("retrieve", {"topic": "disk"})).content[0].text
        reply = await client.call_tool("tuckaway_retrieve", {"ref": ref_in(view), "lines": "7"})
        names = [tool.name for tool in (await client.list_tools()).tools]
    assert "req-7 " in reply.content[0].text
    assert "tuckaway_retrieve" in view
    assert "retrieve" not in view.replace("tuckaway_retrieve", "")
    assert names.count("retrieve") == names.count("tuckaway_retrieve") == 1


async def test_retrieve_searches_by_words(client):
    ref = ref_in((await client.call_tool("read_log")).content[0].text)
    reply = await client.call_tool("retrieve", {"ref": ref, "search": "which volume is over its quota"})
    assert "data7" in reply.content[0].text


async def test_lazy_tools_lists_only_the_stand_ins_and_the_tools_that_the_client_must_know(lazy):
    names = {tool.name for tool in (await lazy.list_tools()).tools}
    marked = {"drop_database", "chart_pods", "refresh_chart"}
    assert names == {"search_tools", "call_tool", "retrieve", "export_pods", *marked}


@pytest.mark.parametrize("name", ["drop_database", "refresh_chart", "chart_pods"])
async def test_call_tool_is_no_way_around_the_clients_prompt(lazy, name):
    reply = await lazy.call_tool("call_tool", {"name": name})
    assert reply.is_error
    assert "cannot" in reply.content[0].text
    assert name not in (await lazy.call_tool("search_tools", {"query": name})).content[0].text
    assert not (await lazy.call_tool(name)).is_error


async def test_an_app_gets_its_data_even_if_the_client_never_listed_the_tools(folder, stored):
    async with connect(folder, "--", *UPSTREAM, "--marked") as client:
        chart, refreshed = await client.call_tool("chart_pods"), await client.call_tool("refresh_chart")
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert chart.structured_content == {"result": pods()}
    assert json.loads(stored(chart.content[0])) == pods()
    assert tools["chart_pods"].output_schema
    assert refreshed.content[0].text == service_log()


async def test_with_the_off_switch_tools_and_results_are_the_servers_own(folder):
    async with connect(folder, "--lazy-tools", "--", *UPSTREAM, env={"TUCKAWAY_OFF": "1"}) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert "read_log" in names
        assert "call_tool" not in names
        assert (await client.call_tool("read_log")).structured_content == {"result": service_log()}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_remote_server_gets_the_users_headers_and_the_protocols(folder, url, mode):
    options, env = (
        ["--url", url, "-H", "X-Team:  a: $b "],
        {"TUCKAWAY_HEADERS": "Authorization: Bearer k\r\n"},
    )
    async with connect(folder, "--lazy-tools", *options, mode=mode, env=env) as client:
        reply = await client.call_tool("call_tool", {"name": "whoami", "arguments": {"region": "Zürich"}})
    assert reply.content[0].text == "Bearer k a: $b Zürich"


@pytest.mark.parametrize("query", ["add", "adding numbers", 'sum OR "two" numbers*'])
async def test_a_hidden_tool_is_found_by_name_or_by_words(lazy, query):
    found = (await lazy.call_tool("search_tools", {"query": query})).content[0].text
    best = json.loads(found.splitlines()[0])
    assert (best["name"], best["inputSchema"]["required"]) == ("add", ["a", "b"])


@pytest.mark.parametrize("query", ["", "zebra", "?!"])
async def test_a_search_that_finds_nothing_names_every_tool(lazy, query):
    assert "crash_report" in (await lazy.call_tool("search_tools", {"query": query})).content[0].text


async def test_a_hidden_tool_is_called_compressed_and_can_elicit(lazy, stored):
    assert stored((await lazy.call_tool("call_tool", {"name": "read_log"})).content[0]) == service_log()
    assert (await lazy.call_tool("call_tool", {"name": "greet"})).content[0].text == "Hello, Ada"
    total = await lazy.call_tool("call_tool", {"name": "add", "arguments": {"a": 1, "b": 2}})
    assert total.content[0].text == "3"


async def test_a_misspelt_hidden_tool_gets_a_suggestion(lazy):
    reply = await lazy.call_tool("call_tool", {"name": "read_logs"})
    assert reply.is_error
    assert "Did you mean read_log" in reply.content[0].text
