"""A real `tuckaway proxy` between the vendors' SDKs and a mock API, all on loopback."""

import asyncio
import gzip
import json
import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import openai
import pytest

from support.model_api import ModelApi, anthropic_events, as_events, as_json, running_proxy
from support.tool_results import (
    anthropic_turn,
    chat_turn,
    gemini_turn,
    pods,
    ref_in,
    responses_turn,
    result_in,
    service_log,
)
from tuckaway import Compressor, TuckawayError, expand
from tuckaway._adapters.proxy.bodies import CODECS, usage_in
from tuckaway._adapters.proxy.chatgpt import Workspaces
from tuckaway._adapters.proxy.upstreams import Upstreams, vendor_for
from tuckaway._billing.usage import Usage
from tuckaway._cli.proxy import proxy as proxy_command

KEY = "sk-not-a-real-key"
LOG = service_log()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    store = tmp_path_factory.mktemp("proxy") / "store"
    with ModelApi() as api, running_proxy(api.url + "/base/", store) as proxy:
        yield api, proxy.url, Compressor(store=store)


@pytest.fixture
def api(running):
    running[0].reply = lambda request: as_json({"id": "reply"})
    return running[0]


@pytest.fixture
def url(running):
    return running[1]


@pytest.fixture
def compressor(running):
    return running[2]


@pytest.fixture(autouse=True)
def no_vendor_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def gpt(url):
    return openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)


@pytest.fixture
def claude(url):
    return anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0)


def assert_summarised(compressor, message):
    view = result_in(message)
    assert len(view) < len(LOG) / 5
    assert compressor.original(ref_in(view)) == LOG.encode()


def test_chat_completions(api, gpt, compressor):
    tools = [compressor.retrieve_tool("openai")]
    assert gpt.chat.completions.create(model="m", messages=chat_turn("c", LOG), tools=tools).id == "reply"
    request = api.received[-1]
    assert (request.path, request.headers["authorization"]) == ("/base/v1/chat/completions", f"Bearer {KEY}")
    assert request.json["tools"] == tools
    assert_summarised(compressor, request.json["messages"][-1])


def test_responses_with_the_history_kept_on_the_server(api, gpt, compressor):
    tools = [compressor.retrieve_tool("openai-responses")]
    gpt.responses.create(model="m", input=responses_turn("r", LOG)[1:], previous_response_id="p", tools=tools)
    assert_summarised(compressor, api.received[-1].json["input"][-1])


def test_anthropic_messages_and_their_token_count(api, claude, compressor):
    tools = [compressor.retrieve_tool("anthropic") | {"name": "mcp__tuckaway__retrieve"}]
    claude.messages.count_tokens(model="m", messages=anthropic_turn("a", LOG), tools=tools)
    claude.messages.create(model="m", max_tokens=9, messages=anthropic_turn("a", LOG), tools=tools)
    counted, sent = api.received[-2:]
    assert counted.json["messages"] == sent.json["messages"]
    assert_summarised(compressor, sent.json["messages"][-1])


def test_the_upstream_gets_the_headers_that_the_sdk_would_have_sent_it(api, claude):
    for client in (claude, claude.with_options(base_url=api.url)):
        client.messages.create(model="m", max_tokens=9, messages=[])
    proxied, direct = ({n.lower(): v for n, v in request.headers.items()} for request in api.received[-2:])
    assert KEY in str(proxied)
    assert proxied | {"connection": "keep-alive"} == direct


def test_gemini(api, url, compressor):
    path = f"/v1beta/models/gemini:streamGenerateContent?alt=sse&key={KEY}"
    httpx2.post(
        url + path,
        json={
            "contents": gemini_turn("g", LOG),
            "tools": [{"functionDeclarations": [compressor.retrieve_tool("gemini")]}],
        },
    )
    assert api.received[-1].path == "/base" + path
    assert_summarised(compressor, api.received[-1].json["contents"][-1])


@pytest.mark.parametrize("name", ["search", "retrieve"])
def test_without_our_retrieve_nothing_is_left_out(api, gpt, name):
    theirs = {"name": name, "parameters": {"type": "object", "properties": {"ref": {"type": "string"}}}}
    messages = chat_turn(name, json.dumps(pods(), indent=2))
    gpt.chat.completions.create(
        model="m", messages=messages, tools=[{"type": "function", "function": theirs}]
    )
    view = result_in(api.received[-1].json["messages"][-1])
    assert json.loads(expand(view)) == pods()
    assert len(view) < len(json.dumps(pods()))


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        (
            "POST",
            "/v1/chat/completions",
            json.dumps({"messages": chat_turn("s", "é 1.10")}, indent=3).encode(),
        ),
        ("POST", "/v1/responses", b'{"input" : "hello", "temperature": 1.0e0}'),
        ("POST", "/v1/messages", b'{"messages": [{"broken'),
        ("POST", "/v1/messages", b"[]"),
        ("POST", "/v1/batches", json.dumps({"messages": chat_turn("b", LOG)}).encode()),
        ("DELETE", "/v1/files/a%2Fb?x=1%202&x=", b""),
        ("GET", "//localhost:1/v1/models", b""),
    ],
    ids=range(7),
)
def test_a_request_that_needs_no_change_goes_to_the_upstream_byte_for_byte(api, url, method, path, body):
    httpx2.request(method, url + path, content=body, headers={"x-custom": "kept"})
    request = api.received[-1]
    assert request.method == method
    assert request.path == "/base" + path
    assert request.body == body
    assert request.headers["x-custom"] == "kept"


def test_an_event_arrives_before_the_upstream_has_written_the_next(api, claude):
    seen = threading.Event()

    def events():
        *head, stop = anthropic_events({"type": "text", "text": "hello"})
        yield from head
        if seen.wait(20):
            yield stop

    api.reply = lambda request: as_events(events())
    kinds = []
    for event in claude.messages.create(model="m", max_tokens=9, messages=[], stream=True):
        kinds.append(event.type)
        seen.set()
    assert kinds[-1] == "message_stop"


def test_an_error_keeps_its_status_headers_and_body(api, gpt):
    api.reply = lambda request: as_json({"error": {"message": "slow down"}}, 429, [("retry-after", "7")])
    with pytest.raises(openai.RateLimitError, match="slow down") as raised:
        gpt.chat.completions.create(model="m", messages=[])
    assert raised.value.response.headers["retry-after"] == "7"


def test_encoded_bodies_redirects_and_cookies_are_the_clients_business(api, url):
    headers = [
        ("location", "/next"),
        ("content-encoding", "gzip"),
        ("set-cookie", "a=1"),
        ("set-cookie", "b=2"),
    ]
    api.reply = lambda request: (307, headers, [gzip.compress(b"moved")])
    reply = httpx2.get(url)
    assert reply.status_code == 307
    assert reply.text == "moved"
    assert reply.headers.get_list("set-cookie") == ["a=1", "b=2"]
    httpx2.get(url)
    assert "cookie" not in api.received[-1].headers


def test_a_reply_that_breaks_off_does_not_look_complete(api, url):
    api.reply = lambda request: (200, [("transfer-encoding", "chunked")], [b"4\r\nhalf\r\n"])
    with pytest.raises(httpx2.RemoteProtocolError):
        httpx2.get(url)


def test_a_foreign_host_header_is_refused(api, url):
    before = len(api.received)
    assert httpx2.get(url, headers={"host": "rebound.example"}).status_code == 421
    assert len(api.received) == before


def test_a_dead_upstream_is_a_502_and_no_key_is_logged_or_stored(private_store, compressor):
    body = {
        "contents": gemini_turn("g", LOG),
        "tools": [{"functionDeclarations": [compressor.retrieve_tool("gemini")]}],
    }
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with running_proxy(f"http://127.0.0.1:{closed.getsockname()[1]}", private_store) as proxy:
            route = f"{proxy.url}/v1beta/models/m:generateContent?key={KEY}"
            reply = httpx2.post(route, json=body, headers={"authorization": KEY}, timeout=30)
            httpx2.post(route, content=b"broken")
    assert reply.status_code == 502
    assert "--upstream" in reply.json()["error"]["message"]
    files = [file.read_bytes() for file in private_store.rglob("*") if file.is_file()]
    assert files
    assert KEY.encode() not in b"".join([*files, proxy.log.encode(), reply.content])


@pytest.mark.parametrize(
    ("path", "query", "header", "address"),
    [
        ("/v1/models", "", "authorization", "api.openai.com/v1/models"),
        ("/v1/models", "", "anthropic-version", "api.anthropic.com/v1/models"),
        ("/v1/models", "", "x-goog-api-key", "generativelanguage.googleapis.com/v1/models"),
        ("/v1/models", "key=k", "accept", "generativelanguage.googleapis.com/v1/models"),
        (
            "/v1internal:countTokens",
            "",
            "authorization",
            "cloudcode-pa.googleapis.com/v1internal:countTokens",
        ),
        (
            "/v1/projects/p/locations/us-east5/m:rawPredict",
            "",
            "anthropic-version",
            "us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/m:rawPredict",
        ),
    ],
)
def test_a_key_is_bound_for_its_own_vendor_even_on_a_shared_route(path, query, header, address):
    assert vendor_for(path, query, {header: "x"}) == f"https://{address}"


@pytest.mark.parametrize(
    ("origin", "region", "host", "added"),
    [
        ("NO_CONSTRAINT", "NO_CONSTRAINT", "chatgpt.com", []),
        ("https://us.chatgpt.com", "us", "us.chatgpt.com", [(b"x-openai-account-routing-override", b"us")]),
    ],
)
def test_a_chatgpt_login_goes_to_its_workspaces_backend(origin, region, host, added):
    ours = {"id": "ours", "workspace_backend_origin": origin, "account_routing_override": region}
    replies = [httpx2.Response(200, json={"accounts": [{"id": "other"}, ours]})]
    client = httpx2.AsyncClient(transport=httpx2.MockTransport(lambda request: replies.pop()))
    workspaces = Workspaces(client, Upstreams().chatgpt)
    for path in ("/v1/responses", "/backend-api/codex/responses"):
        routed = asyncio.run(workspaces.route(path, {"chatgpt-account-id": "ours"}))
        assert routed == (f"https://{host}/backend-api/codex/responses", added)


def test_bedrocks_credentials_go_to_no_other_vendor():
    assert vendor_for("/model/m/converse", "", {"authorization": "Bearer x"}) is None


def test_a_websocket_is_told_to_use_http(api, url):
    before = len(api.received)
    reply = httpx2.get(f"{url}/v1/responses", headers={"connection": "Upgrade", "upgrade": "websocket"})
    assert (reply.status_code, len(api.received)) == (426, before)


@pytest.mark.parametrize("encoding", ["gzip", "zstd", "deflate"])
def test_an_encoded_body_is_shrunk_and_stays_encoded(api, url, compressor, encoding):
    codec, headers = CODECS[encoding], {"content-encoding": encoding}
    body = {"input": responses_turn(encoding, LOG), "tools": [compressor.retrieve_tool("openai-responses")]}
    httpx2.post(f"{url}/v1/responses", content=codec.encode(json.dumps(body).encode()), headers=headers)
    assert api.received[-1].headers["content-encoding"] == encoding
    assert_summarised(compressor, api.received[-1].json["input"][-1])
    for untouched in (codec.encode(b'{"input": "hello"}'), b"not encoded at all"):
        httpx2.post(f"{url}/v1/responses", content=untouched, headers=headers)
        assert api.received[-1].body == untouched


def test_gemini_with_a_google_login(api, url, compressor):
    tools = [{"functionDeclarations": [compressor.retrieve_tool("gemini")]}]
    body = {"model": "m", "request": {"contents": gemini_turn("login", LOG), "tools": tools}}
    httpx2.post(f"{url}/v1internal:streamGenerateContent?alt=sse", json=body)
    assert_summarised(compressor, api.received[-1].json["request"]["contents"][-1])


@pytest.mark.parametrize(
    "path",
    [
        "/v1/projects/p/locations/global/publishers/anthropic/models/claude@1:rawPredict",
        "/v1/projects/p/locations/global/publishers/anthropic/models/claude@1:streamRawPredict",
        "/model/us.anthropic.claude-v1%3A0/invoke",
        "/model/arn%3Aaws%3Abedrock%3Aprofile%2Fclaude/invoke-with-response-stream",
    ],
)
def test_claude_in_a_cloud(api, url, compressor, path):
    body = {"messages": anthropic_turn("cloud", LOG), "tools": [compressor.retrieve_tool("anthropic")]}
    httpx2.post(url + path, json=body, timeout=30)
    assert api.received[-1].path == "/base" + path
    assert_summarised(compressor, api.received[-1].json["messages"][-1])


def test_it_says_once_why_it_does_not_shrink(api, private_store, compressor):
    body = {"messages": anthropic_turn("why", LOG)}
    signed = json.dumps(body | {"tools": [compressor.retrieve_tool("anthropic")]}).encode()
    with running_proxy(api.url, private_store) as proxy:
        for _ in range(2):
            httpx2.post(f"{proxy.url}/v1/messages", json=body, timeout=30)
            httpx2.post(f"{proxy.url}/v2/talk", json=body)
            httpx2.post(f"{proxy.url}/v1/embeddings", json={"input": ["no results here"]})
            httpx2.post(
                f"{proxy.url}/model/m/invoke", content=signed, headers={"authorization": "AWS4-HMAC x"}
            )
    no_retrieve, unknown_route, is_signed = proxy.log.splitlines()
    assert "retrieve" in no_retrieve
    assert "/v2/talk" in unknown_route
    assert "Signed" in is_signed
    assert api.received[-1].body == signed
    assert api.received[-1].headers["host"] in proxy.url


@pytest.mark.parametrize("streamed", [False, True])
def test_a_threads_continuation_is_summarised_as_soon_as_the_client_has_its_reply(
    api, url, compressor, streamed
):
    call = {"type": "tool_use", "id": f"thread-{streamed}", "name": "logs", "input": {}}
    reply_id, continued = f"msg_{call['id']}", threading.Event()

    def reply(request):
        whole = json.dumps({"id": reply_id, "content": [call]}).encode()
        plain = 200, [("content-length", len(whole))], [whole]
        status, headers, chunks = as_events(anthropic_events(call)) if streamed else plain

        def left_open():
            yield from chunks
            continued.wait(20)

        return status, headers, left_open()

    api.reply = reply
    first = {"thread": {"type": "create"}, "messages": [], "tools": [compressor.retrieve_tool("anthropic")]}
    thread = {"type": "continue", "previous_message_id": reply_id}
    with httpx2.stream("POST", f"{url}/v1/messages", json=first, timeout=30) as response:
        lines = response.iter_lines()
        next(line for line in lines if not streamed or '"message_stop"' in line)
        api.reply = lambda request: as_json({})
        later = {"thread": thread, "messages": anthropic_turn(call["id"], LOG)[1:]}
        httpx2.post(f"{url}/v1/messages", json=later, timeout=30)
        continued.set()
    assert_summarised(compressor, api.received[-1].json["messages"][-1])


@pytest.fixture
def silent_api():
    """An upstream that takes a connection and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        yield listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_the_upstream_request_is_closed_when_the_client_leaves_before_the_first_byte(
    silent_api, private_store
):
    listener, upstream = silent_api
    with running_proxy(upstream, private_store) as proxy:
        with socket.create_connection(("127.0.0.1", httpx2.URL(proxy.url).port)) as client:
            client.sendall(b"POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2\r\n\r\n{}")
            connection, _ = listener.accept()
            connection.settimeout(30)
            assert connection.recv(4) == b"POST"
        with connection, connection.makefile("rb") as rest:
            assert b"/v1/messages" in rest.read()  # which returns only once the proxy has closed
    assert proxy.log == ""


def test_sigterm_ends_it_while_a_request_waits(silent_api, private_store):
    listener, upstream = silent_api
    with running_proxy(upstream, private_store) as proxy, ThreadPoolExecutor() as threads:
        threads.submit(httpx2.post, f"{proxy.url}/v1/messages", json={}, timeout=60)
        with listener.accept()[0]:
            proxy.terminate()
            assert proxy.wait(30) == -signal.SIGTERM
    assert "Traceback" not in proxy.log


@pytest.mark.parametrize(
    "events",
    [
        [
            {"message": {"usage": {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 1}}},
            {"usage": {"input_tokens": None, "output_tokens": 7}},
        ],
        [
            {"usage": None},
            {
                "usage": {
                    "prompt_tokens": 100,
                    "prompt_tokens_details": {"cached_tokens": 90},
                    "completion_tokens": 7,
                }
            },
        ],
        [
            {
                "response": {
                    "usage": {
                        "input_tokens": 100,
                        "input_tokens_details": {"cached_tokens": 90},
                        "output_tokens": 7,
                    }
                }
            }
        ],
        [
            {
                "response": {
                    "usageMetadata": {
                        "promptTokenCount": 100,
                        "cachedContentTokenCount": 90,
                        "candidatesTokenCount": 7,
                    }
                }
            }
        ],
        [
            {
                "interaction": {
                    "usage": {"total_input_tokens": 100, "total_cached_tokens": 90, "total_output_tokens": 7}
                }
            }
        ],
    ],
    ids=["Messages", "Chat", "Responses", "Gemini", "Gemini Interactions"],
)
def test_usage_is_read_from_a_stream_or_from_json(events):
    stream = "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events) + 'data: {"usage": bro'
    expected = Usage(uncached=10, cache_read=90, output=7)
    assert usage_in(gzip.compress(stream.encode()), "gzip") == expected
    assert usage_in(json.dumps(events).encode(), "identity") == expected


@pytest.mark.parametrize("upstream", ["", "localhost:1", "http://127.0.0.1:99999", "http://key@127.0.0.1:1"])
def test_a_bad_upstream_says_what_to_give(upstream):
    with pytest.raises(TuckawayError, match="must be a URL"):
        proxy_command.main(["--upstream", upstream])


def test_an_unusable_http_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://user:secret@127.0.0.1:1")
    with pytest.raises(TuckawayError, match="HTTPS_PROXY") as raised:
        proxy_command.main(["--port", "0", "--upstream", "http://127.0.0.1:1"])
    assert "secret" not in str(raised.value)


def test_a_busy_port_says_what_to_do(api):
    with pytest.raises(TuckawayError, match="another --host or --port"):
        proxy_command.main(["--upstream", f" {api.url} ", "--port", str(api.server_port)])
