import json
import re

import pytest

from support import outputs
from tuckaway import Compressor, TuckawayError
from tuckaway._text.tokens import count_tokens


@pytest.fixture
def servers(compressor):
    return compressor.compress(outputs.servers_json(), "list_servers").ref


@pytest.fixture
def log(compressor):
    return compressor.compress(outputs.log()).ref


def pages(compressor, ref, **request):
    offset = 0
    while offset is not None:
        reply = compressor.retrieve(ref, offset=offset, strict=True, **request)
        assert count_tokens(reply) <= compressor.settings.budget
        cut = re.search(r"\n\[tuckaway: cut here.*offset=(\d+)\]$", reply)
        assert not cut or int(cut[1]) > offset
        offset = cut and int(cut[1])
        yield reply[: cut.start()] if cut else reply


@pytest.mark.parametrize(
    ("wanted", "numbers"),
    [
        ("3-5", [3, 4, 5]),
        (7, [7]),
        (" 3 – 4 ", [3, 4]),
        ("1,9-10", [1, 9, 10]),
        ("-2", [2009, 2010]),
        ("2010-", [2010]),
    ],
)
def test_lines(compressor, log, wanted, numbers):
    lines = outputs.log().split("\n")
    assert compressor.retrieve(log, lines=wanted) == "".join(f"{n}: {lines[n - 1]}\n" for n in numbers)


def test_grep_counts_and_gives_context(compressor, log):
    heading, *lines = compressor.retrieve(log, grep="broken PIPE", context=1).splitlines()
    assert heading == "[tuckaway: 1 of 2,010 lines match, ignoring case]"
    assert [line[:5] for line in lines] == ["1001-", "1002:", "1003-"]


def test_a_miss_says_how_much_was_searched(compressor, log, servers):
    assert "no match in 2,010 lines" in compressor.retrieve(log, grep="zebra")
    assert "out of 400 rows of servers" in compressor.retrieve(
        servers, sql="select * from servers where id = 1"
    )


def test_a_match_at_the_end_of_a_huge_line(compressor):
    ref = compressor.compress("x" * 5_000_000 + " the needle é").ref
    assert compressor.retrieve(ref, grep="needle").endswith("xxx the needle é\n")


@pytest.mark.parametrize(
    "text", [outputs.log(300).replace("\n", "\r\n"), "语" * 3000, " " * 50_000], ids=range(3)
)
def test_pages_add_up_to_the_original(text):
    compressor = Compressor(budget=300)
    assert "".join(pages(compressor, compressor.compress(text).ref)) == text


def test_every_page_of_a_query_has_the_header(servers):
    replies = [
        page.splitlines()
        for page in pages(Compressor(budget=300), servers, sql="select id, zone from servers")
    ]
    assert {reply[0] for reply in replies} == {"id|zone"}
    assert [int(row[:4]) for reply in replies for row in reply[1:]] == list(range(1000, 1400))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("servers[3].owner.login", "dune"),
        ("$.servers[-1].id", "1399"),
        ("servers.3.id", "1003"),
        ("servers[0:2].zone", '["east","west"]'),
        ('["servers"][2].disks[*].mount', '["/","/data"]'),
    ],
)
def test_path(compressor, servers, path, expected):
    assert compressor.retrieve(servers, path=path) == expected


def test_path_reaches_into_a_top_level_array_a_dotted_key_and_a_string(compressor):
    ref = compressor.compress(json.dumps([{"a.b": json.dumps({"n": 1.5})}])).ref
    assert [compressor.retrieve(ref, path=path) for path in ("items[0].a.b.n", '[0]["a.b"].n')] == [
        "1.5",
        "1.5",
    ]


def test_a_second_query_does_not_parse_again(compressor, servers, monkeypatch):
    compressor.retrieve(servers, sql="select 1 from servers", strict=True)
    monkeypatch.setattr("tuckaway._retrieve.retriever.recognise", None)
    assert compressor.retrieve(servers, sql="select count(*) n from disks", strict=True) == "n\n399\n"


@pytest.mark.parametrize(
    ("request_", "advice"),
    [
        ({"grep": "retry("}, "Bad regex.*Escape"),
        ({"path": "servers[0].nope"}, "has the keys id, name"),
        ({"path": "servers[999]"}, "has 400 items"),
        ({"lines": "soon"}, 'Write "120-160"'),
        ({"lines": "999999"}, "has lines 1-"),
        ({"offset": 10**9}, "past the end"),
        ({"sql": "select 1", "grep": "a"}, "without grep"),
    ],
)
def test_a_wrong_request_says_what_to_do(compressor, servers, request_, advice):
    with pytest.raises(TuckawayError, match=advice) as raised:
        compressor.retrieve(servers, **request_, strict=True)
    assert compressor.retrieve(servers, **request_) == str(raised.value)


def test_a_ref_that_is_gone_names_its_call(compressor, servers):
    compressor.retrieve(servers, lines=1)
    compressor._store.clear()
    assert re.search("evicted.*rerun.*list_servers", compressor.retrieve(servers, lines=1))
    assert "unknown" in compressor.retrieve("0" * 16)


@pytest.mark.parametrize(
    "tool",
    [
        "retrieve",
        'mcp__x__retrieve {"ref": "a"}',
        "tuckaway retrieve 1",
        "exec await tools.mcp__tuckaway__retrieve({})",
    ],
)
def test_a_reply_that_passes_back_through_is_unchanged(compressor, log, tool):
    reply = compressor.retrieve(log, lines="1-100")
    assert compressor.compress(reply, tool, budget=200).text == reply


def test_another_tool_named_retrieve_is_compressed(compressor):
    assert compressor.compress(outputs.log(), 'retrieve {"question": "why"}').fidelity == "summary"


@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic", "gemini", "mcp"])
def test_the_definition_is_small(compressor, provider):
    assert count_tokens(json.dumps(compressor.retrieve_tool(provider))) <= 250


def test_a_models_loose_arguments_are_accepted_or_explained(compressor, log):
    assert compressor._answer({"ref": f" ref={log.upper()} ", "lines": 2, "grep": None})[0].startswith("2: ")
    reply, failed = compressor._answer({"ref": log, "pattern": "x"})
    assert failed
    assert "retrieve takes ref, sql, grep" in reply


@pytest.mark.parametrize(
    ("arguments", "reply"),
    [
        ({"pattern": "x"}, "Bad arguments (pattern"),
        ({"self": 1}, "Bad arguments (self"),
        ({"context": None, "lines": 1}, "1:"),
        ({"ref": None}, "Bad arguments (ref"),
    ],
)
def test_whatever_a_model_passes_it_gets_a_message(compressor, log, arguments, reply):
    assert compressor.retrieve(**{"ref": log} | arguments).startswith(reply)


@pytest.mark.parametrize(
    "request_",
    [{}, {"grep": "zebra"}, {"search": "zebra"}, {"lines": 900}, {"sql": "select count(*) from lines"}],
)
def test_every_reply_about_text_that_the_client_cut_says_so(compressor, request_):
    saved = "Output too large (281KB). Full output saved to: out.txt"
    preview = f"{saved}\n\nPreview (first 2KB):\n{outputs.log(20)}..."
    ref = compressor.compress(f"<persisted-output>\n{preview}\n</persisted-output>").ref
    assert re.search(r"\[tuckaway: [^\n]*(preview|cut)", compressor.retrieve(ref, **request_))


def test_grep_searches_text_that_a_carriage_return_drew_over(compressor):
    ref = compressor.compress("".join(f"\rcopying {n}%" for n in range(101)) + "\ndone\n").ref
    assert "copying 40%" in compressor.retrieve(ref, grep="copying 40")
