"""Real server processes, over stdio and HTTP, in both protocol eras."""

import json
import os
import signal
import socket
import subprocess

import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from support.mcp_server import COMMAND, http_servers, log, ref_in, text_of
from tuckaway._cli.mcp import mcp

pytestmark = pytest.mark.anyio
each_era = pytest.mark.parametrize(("mode", "year"), [("auto", "2026"), ("legacy", "2025")])
TOKEN = "a-long-secret"


def stdio(folder):
    return StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=dict(os.environ), cwd=folder)


@pytest.fixture(scope="module")
def open_url(tmp_path_factory):
    with http_servers(1, "--store", str(tmp_path_factory.mktemp("open"))) as [url]:
        yield url


@pytest.fixture(scope="module")
def guarded_url(tmp_path_factory):
    with http_servers(1, "--store", str(tmp_path_factory.mktemp("guarded")), token=f" {TOKEN}\r\n") as [url]:
        yield url


async def round_trip(client, arguments):
    view = await client.call_tool("compress", arguments)
    return text_of(await client.call_tool("retrieve", {"ref": ref_in(view), "lines": "778-778"}))


@each_era
async def test_stdio_serves_files_of_the_working_folder(project, compressor, mode, year):
    (project / "api.log").write_text(log())
    (project / "odd.json").write_text(json.dumps([{"id": n, "name": "\ud800"} for n in range(300)]))
    async with Client(stdio(project), mode=mode) as client:
        assert client.protocol_version.startswith(year)
        assert "request 777 in" in await round_trip(client, {"path": "api.log"})
        assert "\\ud800" in text_of(await client.call_tool("compress", {"path": "odd.json"}))


def test_ctrl_c_ends_a_server_that_is_waiting_on_stdin():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT


@each_era
async def test_http_compresses_and_retrieves(open_url, mode, year):
    async with Client(open_url, mode=mode) as client:
        assert client.protocol_version.startswith(year)
        assert "request 777 in" in await round_trip(client, {"text": log()})


async def test_http_takes_more_than_the_sdks_default_of_4_mb(open_url):
    async with Client(open_url) as client:
        assert "request 777 in" in await round_trip(client, {"text": log("api" * 100, lines=14_000)})


@pytest.mark.parametrize(
    ("header", "status"), [({"Host": "page.example"}, 421), ({"Origin": "http://page.example"}, 403)]
)
def test_a_web_page_cannot_use_a_server_that_has_no_token(open_url, header, status):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert httpx2.post(open_url, json=ping, headers=header, trust_env=False).status_code == status


@each_era
async def test_the_token_admits_a_client_under_any_host_name(guarded_url, mode, year):
    headers = {"Authorization": f"bearer {TOKEN}", "Host": "tuckaway.example"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(guarded_url, http_client=http), mode=mode) as client,
    ):
        assert "request 777 in" in await round_trip(client, {"text": log()})


@pytest.mark.parametrize("given", [None, "Bearer", "Bearer wrong", f"Basic {TOKEN}", TOKEN, b"Bearer \xff"])
def test_a_request_without_the_token_is_refused(guarded_url, given):
    headers = {"Authorization": given} if given else {}
    response = httpx2.post(guarded_url, json={}, headers=headers, trust_env=False)
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "[::]"])
@pytest.mark.parametrize("token", [None, " "])
def test_listening_beyond_loopback_needs_a_token(host, token, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    result = CliRunner().invoke(mcp, ["--http", "--host", host], env={"TUCKAWAY_TOKEN": token})
    assert "Set TUCKAWAY_TOKEN" in str(result.exception)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(mcp, ["--http", "--port", str(taken.getsockname()[1])])
    assert "Try another --host or --port" in str(result.exception)


def test_a_port_without_http_is_a_usage_error():
    result = CliRunner().invoke(mcp, ["--port", "8000"])
    assert result.exit_code == 2
    assert "need --http" in result.output
