"""The proxy as a service: its token and its own routes. Every server here is on loopback."""

import http.client
import json
import signal
import socket
import subprocess
import time

import httpx2
import openai
import pytest
from click.testing import CliRunner
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.model_api import ModelApi, as_json, running_proxy
from support.tool_results import TUCKAWAY, chat_turn, pods, ref_in, result_in, service_log
from tuckaway import Compressor
from tuckaway._cli.proxy import proxy as proxy_command

TOKEN = "a-long-secret"
WITH_TOKEN = {"X-Tuckaway-Token": TOKEN}
LOG = service_log()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("service") / "store"


@pytest.fixture(scope="module")
def upstream():
    with ModelApi() as api:
        api.reply = lambda request: as_json({"id": "reply"})
        yield api


@pytest.fixture
def forwarded(upstream):
    upstream.received.clear()
    return upstream.received


@pytest.fixture(scope="module")
def url(upstream, store):
    with running_proxy(upstream.url, store, "--host", "127.0.0.1", token=f" {TOKEN}\r\n") as proxy:
        yield proxy.url
    assert "Traceback" not in proxy.log
    assert TOKEN not in proxy.log


@pytest.fixture(scope="module")
def open_url(upstream, store):
    with running_proxy(upstream.url, store) as proxy:
        yield proxy.url


@pytest.fixture(scope="module")
def service(url):
    with httpx2.Client(base_url=f"{url}/tuckaway", headers=WITH_TOKEN, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def compressor(store):
    return Compressor(store=store)


@pytest.fixture
def anyio_backend():
    return "asyncio"


def status_of(url, path, headers):
    """Posts to `path` exactly as it is spelled, which httpx would tidy."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("POST", path, json.dumps({"text": "private"}), headers)
    with connection.getresponse() as response:
        response.read()
    connection.close()
    return response.status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "[::]"])
@pytest.mark.parametrize("token", [None, " "])
def test_listening_beyond_loopback_needs_a_token(upstream, host, token, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    options = ["--upstream", upstream.url, "--host", host]
    result = CliRunner().invoke(proxy_command, options, env={"TUCKAWAY_TOKEN": token})
    assert "Set TUCKAWAY_TOKEN" in str(result.exception)


def test_health_needs_no_token(url, forwarded):
    assert httpx2.get(f"{url}/tuckaway/health", trust_env=False).json() == {"status": "ok"}
    assert forwarded == []


@pytest.mark.parametrize(
    "path",
    [
        *(
            "/v1/messages",
            "/",
            "/tuckaway/compress",
            "/tuckaway/retrieve",
            "/tuckaway/mcp",
            "/tuckaway/other",
        ),
        *("/tuckaway/health/../compress", "/tuckaway/health/../../v1/messages"),
    ],
)
@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"X-Tuckaway-Token": TOKEN[:-1]},
        {"X-Tuckaway-Token": "\xff"},
        {"Authorization": f"Bearer {TOKEN}"},
    ],
)
def test_every_other_route_is_refused_without_the_token(url, forwarded, path, headers):
    assert status_of(url, path, headers) == 401
    assert forwarded == []


def test_the_token_admits_an_sdk_under_any_host_name_and_goes_no_further(url, forwarded, compressor):
    headers = WITH_TOKEN | {"Host": "tuckaway.example"}
    gpt = openai.OpenAI(base_url=f"{url}/v1", api_key="made-up", default_headers=headers, max_retries=0)
    gpt.chat.completions.create(model="m", messages=chat_turn("c", LOG), tools=[compressor.retrieve_tool()])
    (request,) = forwarded
    assert ref_in(result_in(request.json["messages"][-1]))
    assert TOKEN not in str(request.headers)


def test_a_replica_that_is_told_to_stop_finishes_its_replies(store):
    with ModelApi() as api, running_proxy(api.url, store, token=TOKEN) as proxy:

        def stop_the_proxy_and_take_longer_than_a_local_one_waits(request):
            proxy.terminate()
            time.sleep(3)
            return as_json({"id": "late"})

        api.reply = stop_the_proxy_and_take_longer_than_a_local_one_waits
        reply = httpx2.post(f"{proxy.url}/v1/messages", headers=WITH_TOKEN, timeout=60, trust_env=False)
        assert proxy.wait(60) == -signal.SIGTERM
    assert reply.json() == {"id": "late"}


def test_with_the_store_down_compress_gives_the_text_whole_and_says_why(upstream, tmp_path):
    (tmp_path / "file").touch()
    with running_proxy(upstream.url, tmp_path / "file" / "store") as proxy:
        url = f"{proxy.url}/tuckaway/compress"
        view = httpx2.post(url, json={"text": LOG}, timeout=60, trust_env=False).json()
    assert (view["text"], view["ref"]) == (LOG, None)
    assert view["fault"]


def test_a_proxy_with_no_token_of_its_own_forwards_none_either(open_url, forwarded):
    status_of(open_url, "/v1/messages", WITH_TOKEN | {"Authorization": "AWS4-HMAC made-up"})
    assert TOKEN not in str(forwarded[0].headers)


@pytest.mark.parametrize(
    ("header", "status"),
    [({}, 200), ({"Host": "page.example"}, 421), ({"Origin": "http://page.example"}, 403)],
)
def test_with_no_token_the_tools_answer_this_machine_but_no_web_page(open_url, header, status):
    assert status_of(open_url, "/tuckaway/compress", header) == status


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/tuckaway/compress/", 200),
        ("/tuckaway/compress?x=1", 200),
        ("//tuckaway//compress", 200),
        ("/Tuckaway/Compress", 200),
        ("/%74uckaway%2Fcompress", 200),
        ("/v1/tuckaway/compress", 200),
        ("/v1/%2e%2e/./tuckaway/compress", 200),
        ("/tuckaway\\compress", 200),
        ("/tuckaway", 404),
        ("/tuckaway/", 404),
        ("/tuckaway/compres", 404),
        ("/tuckaway/compress%0A", 404),
        ("/tuckaway;v=1/other", 404),
        ("/v1/../tuckaway/other", 404),
        ("/tuckaway/v1/messages", 404),
        ("/tuckaway/../v1/messages", 404),
    ],
)
def test_no_spelling_of_our_own_routes_is_forwarded(url, forwarded, path, status):
    assert status_of(url, path, WITH_TOKEN) == status
    assert forwarded == []


@pytest.mark.parametrize("path", ["/v1/projects/tuckaway/locations/us/m:predict", "/tuckaway-team/v1/models"])
def test_a_path_that_only_holds_our_name_is_forwarded(url, forwarded, path):
    status_of(url, path, WITH_TOKEN)
    assert [request.path for request in forwarded] == [path]


def test_compress_replies_as_the_command_line_does(service, store):
    arguments = {"text": LOG, "tool": "docker logs api", "query": "req-777", "budget": 300}
    options = [f"--{name}={arguments[name]}" for name in ("tool", "query", "budget")]
    command = [*TUCKAWAY, "compress", "--json", f"--store={store}", *options]
    printed = subprocess.run(command, input=LOG, capture_output=True, text=True).stdout
    assert service.post("/compress", json=arguments).json() == json.loads(printed)


@pytest.mark.parametrize("data", [pods(), {"items": pods(), "owner": "Zoë"}], ids=["list", "object"])
def test_compress_takes_data_as_well_as_text(service, compressor, data):
    view = service.post("/compress", content=json.dumps({"text": data}, indent=2).encode("utf-8-sig")).json()
    assert view["tokens_after"] < view["tokens_before"]
    assert compressor.original(view["ref"]).decode() == json.dumps(
        data, separators=(",", ":"), ensure_ascii=False
    )


def test_numbers_in_data_keep_their_spelling(service):
    numbers = "[1.10,12345678901234567890123,1e400]"
    assert service.post("/compress", content=f'{{"text": {numbers}}}').json()["text"] == numbers


def test_half_a_surrogate_pair_comes_back_as_it_was_sent(service):
    assert service.post("/compress", content=r'{"text": "cut \ud83d"}').json()["text"] == "cut \ud83d"


def test_retrieve_replies_as_python_does(service, compressor):
    arguments = {"ref": compressor.compress(LOG).ref, "grep": "FATAL", "context": 1, "sql": None}
    expected = {"text": compressor.retrieve(**arguments), "is_error": False}
    assert service.post("/retrieve", json=arguments).json() == expected


def test_a_question_with_no_answer_gets_advice_for_the_model_unless_it_is_strict(service):
    reply = service.post("/retrieve", json={"ref": "0" * 16}).json()
    assert reply["is_error"]
    assert "rerun" in reply["text"]
    assert service.post("/retrieve", json={"ref": "0" * 16, "strict": True}).status_code == 400


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("/compress", b"{}", "text: Field required"),
        ("/compress", b'{"text": 7}', "text: "),
        ("/compress", b'{"text": null}', "text: "),
        ("/compress", rb'{"text": ["\ud83d"]}', "text: "),
        ("/compress", b'{"text": "a", "budget": 3}', "budget: "),
        ("/compress", b'{"text": "a", "budget": "many"}', "budget: "),
        ("/compress", b'{"text": "a", "tool": {}}', "tool: "),
        ("/compress", b'{"text": "", "path": "pyproject.toml"}', "path: "),
        ("/compress", rb'{"text": "a", "\ud83d": 1}', "Bad argument"),
        ("/compress", b"text=a", "not JSON"),
        ("/compress", b"", "not JSON"),
        ("/compress", b"[" * 100_000, "not JSON"),
        ("/compress", b'{"text": "\xff"}', "not UTF-8"),
        ("/compress", b'["a"]', "JSON object"),
        ("/retrieve", b'{"grep": "a"}', "ref: "),
        ("/retrieve", b'{"ref": "a", "offset": "far"}', "offset: "),
        ("/retrieve", b'{"ref": "a", "regex": "b"}', "regex: "),
        ("/retrieve", b'{"ref": "a", "strict": "no"}', "strict: "),
    ],
    ids=range(18),
)
def test_a_bad_body_gets_a_400_that_names_the_field(service, route, body, named):
    response = service.post(route, content=body)
    assert response.status_code == 400
    assert named in response.json()["error"]["message"]


def test_the_tools_take_only_a_post(service):
    assert service.get("/compress").status_code == 405


@pytest.mark.parametrize("route", ["/compress", "/retrieve", "/mcp"])
def test_a_body_over_32_mb_is_refused(service, route):
    assert service.post(route, content=iter([b" " * (1 << 20)] * 33)).status_code == 413


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_mcp_is_served_on_the_same_port_and_reads_no_file(url, mode):
    async with (
        httpx2.AsyncClient(headers=WITH_TOKEN, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/tuckaway/mcp", http_client=http), mode=mode) as client,
    ):
        compress, *_ = (await client.list_tools()).tools
        view = await client.call_tool("compress", {"text": LOG})
        found = await client.call_tool("retrieve", {"ref": ref_in(view.content[0].text), "search": "quota"})
        of_file = await client.call_tool("compress", {"path": "pyproject.toml"})
    assert "disk quota" in found.content[0].text
    assert "path" not in compress.input_schema["properties"]
    assert "reads no files" in of_file.content[0].text
