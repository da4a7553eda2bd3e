"""`wrap`, events, statistics, settings and the public surface."""

import asyncio
import importlib
import inspect
import json
import subprocess
import sys
import threading

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuckaway
from support import outputs
from support.tool_results import chat_turn
from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._text.tokens import count_by_line, count_tokens, fits


class Listing(pydantic.BaseModel):
    servers: list[dict]


@pytest.mark.parametrize(
    "result",
    [
        outputs.servers_json(),
        outputs.servers_json().encode(),
        outputs.servers(),
        [outputs.servers()],
        Listing(**outputs.servers()),
    ],
    ids=["text", "bytes", "dict", "list", "model"],
)
def test_wrapped_tools_return_the_view(compressor, result):
    async def later():
        return result

    texts = compressor.wrap(lambda: result)(), asyncio.run(compressor.wrap(later)())
    assert all(text.startswith("[tuckaway") and "crashed ×1" in text for text in texts)


@pytest.mark.parametrize("value", [outputs.servers(), [outputs.servers()], Listing(**outputs.servers())])
def test_compress_takes_data_as_its_json(compressor, value):
    view = compressor.compress(value)
    assert view.fidelity == "summary"
    assert compressor.original(view.ref) == pydantic.TypeAdapter(type(value)).dump_json(value)


@pytest.mark.parametrize("value", [None, 5, object()])
def test_compress_says_what_it_takes(compressor, value):
    with pytest.raises(TypeError, match="a dict, a list or a pydantic model"):
        compressor.compress(value)


def test_the_async_calls_give_the_same_answers_from_another_thread():
    threads, history = set(), chat_turn("a", outputs.log())
    compressor = Compressor(on_event=lambda event: threads.add(threading.current_thread()))

    async def calls():
        view = await compressor.acompress(outputs.log(), "tail", budget=300)
        return (
            view,
            await compressor.aretrieve(view.ref, lines=1),
            await compressor.acompress_messages(history),
        )

    view, reply, sent = asyncio.run(calls())
    assert threading.current_thread() not in threads
    assert view == compressor.compress(outputs.log(), "tail", budget=300)
    assert reply == compressor.retrieve(view.ref, lines=1)
    assert sent == compressor.compress_messages(history) != history


def test_a_wrapped_tool_keeps_its_description_and_its_exceptions(compressor):
    @compressor.wrap
    def read_file(path: str) -> bytes:
        """Read a file."""
        if path != "package.json":
            raise FileNotFoundError(path)
        return outputs.servers_json(60).encode()

    assert (read_file.__doc__, str(inspect.signature(read_file))) == ("Read a file.", "(path: str) -> str")
    assert read_file("package.json") == outputs.servers_json(60)
    with pytest.raises(FileNotFoundError):
        read_file("other")


def test_one_event_for_each_compress_and_retrieve_even_if_the_callback_raises():
    events = []
    compressor = Compressor(on_event=lambda event: events.append(event) or 1 / 0)
    view = compressor.compress(outputs.log(), "tail app.log")
    reply = compressor.retrieve(view.ref, lines=1)
    expected = [("compress", "tail app.log", view.text), ("retrieve", "tail app.log", reply)]
    assert [(event.action, event.tool, event.text) for event in events] == expected


def test_savings_are_weighted_by_size_and_net_of_retrieves(compressor):
    small, large = (
        compressor.compress(outputs.log(100), "tail"),
        compressor.compress(outputs.source(400), "cat"),
    )
    reply = compressor.retrieve(small.ref, lines="1-5")
    saved = small.tokens_before - small.tokens_after - count_tokens(reply)
    for stats in (compressor.stats(), Compressor().stats()):
        assert stats["net_savings"] == saved / (small.tokens_before + large.tokens_before)
        assert (stats["tools"]["tail"]["retrieves"], stats["tools"]["cat"]["net_tokens_saved"]) == (1, 0)


def test_rules_come_from_the_settings_file(tmp_path, monkeypatch):
    rules = '[[rules]]\ntool = "audit*"\nmode = "verbatim"\n[[rules]]\ntool = "git log*"\nbudget = 150\n'
    (tmp_path / "tuckaway.toml").write_text(f"budget = 900\n{rules}", "utf-8-sig", newline="\r\n")
    monkeypatch.chdir(tmp_path)
    compressor = Compressor()
    assert (compressor.settings.budget, Compressor(budget=500).settings.budget) == (900, 500)
    assert compressor.compress(outputs.log(), "audit_log {}").fidelity == "verbatim"
    assert compressor.compress(outputs.log(), "git log -5").tokens_after <= 150


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bugdet = 1", "bugdet: unknown key; use one of budget"),
        ("budget = 3", "budget: .*100"),
        ("a b", "line 1"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(TuckawayError, match=message):
        Settings.load(tmp_path / "bad.toml")


@pytest.mark.parametrize("encoding", ["o200k_base", "cl100k_base"])
def test_a_views_count_is_in_the_chosen_encoding(encoding):
    text = outputs.log() + outputs.servers_json() + "it's l'été… <|endoftext|>\n/x" * 999 + outputs.source()
    exact = count_tokens(text, encoding)
    assert Compressor(settings=Settings(tokenizer=encoding)).compress(text).tokens_before == exact
    assert fits(text, exact, encoding)
    assert not fits(text, exact - 1, encoding)


def test_heavy_dependencies_load_only_when_used():
    program = (
        "import json, sys, tuckaway; tuckaway.Compressor().compress('ok'); print(json.dumps([*sys.modules]))"
    )
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", program])))
    assert loaded.isdisjoint({"tiktoken", "mcp", "click", "yaml", "selectolax", "re2", "redis"})


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("tuckaway", "Compressor Event Settings TuckawayError View expand register_format"),
        ("tuckaway.langchain", "TuckawayMiddleware"),
        ("tuckaway.pydantic_ai", "TuckawayCapability"),
        ("tuckaway.openai_agents", "with_tuckaway"),
        ("tuckaway_cache", "Entry MissingOriginal Store StoreError"),
    ],
)
def test_exports_are_pinned(module, names):
    loaded = importlib.import_module(module)
    assert loaded.__all__ == names.split()
    assert all(getattr(loaded, name) for name in loaded.__all__)


def test_the_compressors_methods_are_pinned():
    public = [name for name in vars(tuckaway.Compressor) if name[0] != "_"]
    assert sorted(public) == [
        *("acompress", "acompress_messages", "aretrieve", "compress", "compress_messages", "conversation"),
        *("forget", "original", "retrieve", "retrieve_tool", "stats", "wrap"),
    ]


@settings(max_examples=400)
@given(st.text("a1 \t\n\n\r/.é\x0c\u2028", max_size=30), st.sampled_from(["o200k_base", "cl100k_base"]))
def test_counts_by_line_are_exact(text, encoding):
    assert count_by_line(text, encoding, {}) == count_tokens(text, encoding)
