import json

import pytest

from support import outputs
from tuckaway import Compressor


@pytest.fixture
def chat(compressor):
    return compressor.conversation()


NAMES = [
    f"{a}_{b}"
    for a in ("read", "write", "lock", "drop", "scan", "copy")
    for b in ("row", "page", "key", "file", "log", "view")
]


def test_a_repeat_points_to_the_call_and_has_its_own_ref(chat, compressor):
    chat.compress(outputs.source(), "cat a.py")
    view = chat.compress(outputs.source(), "cat b.py")
    assert (view.fidelity, "`cat a.py`" in view.text, view.ref in view.text) == ("fold", True, True)
    assert compressor.original(view.ref) == outputs.source().encode()


def test_a_pointer_says_which_of_several_like_calls_it_means(chat):
    for text in (outputs.source(), outputs.source().replace("limit", "bound"), "ok"):
        chat.compress(text, "cat a.py")
    assert "3rd previous call `cat a.py`" in chat.compress(outputs.source(), "cat a.py").text


def test_nothing_folds_after_a_reset_or_in_another_conversation(chat, compressor):
    chat.compress(outputs.source())
    assert compressor.conversation().compress(outputs.source()).text == outputs.source()
    chat.reset()
    assert chat.compress(outputs.source()).text == outputs.source()


def test_a_rerun_ignores_timings_and_addresses_but_a_benchmark_does_not(chat):
    def run(seed, verdict="ok"):
        lines = [f"{name} uses <Pool at 0x7f{seed}{n:06x}> ({seed}.{n}s)" for n, name in enumerate(NAMES)]
        return "\n".join([*lines[:20], f"the check of the schema is {verdict}", *lines[20:]])

    for call in ("make check", "make bench"):
        chat.reset()
        chat.compress(run(1), call)
        text = chat.compress(run(2, "stale"), call).text
        assert "schema is stale" in text
        assert ("apart from timings and addresses" in text) == (call == "make check")
        assert ("(2.9s)" in text) == (call == "make bench")


def test_a_poll_shows_the_records_that_changed(chat):
    data = outputs.servers()
    chat.compress(json.dumps(data), "poll")
    changed, removed = data["servers"][300], data["servers"].pop(0)
    changed["status"] = "stopped"
    text = chat.compress(json.dumps(data), "poll").text
    assert f'changed servers[name="{changed["name"]}"].status: "running" → "stopped"' in text
    assert all(
        part in text
        for part in (f'removed servers[name="{removed["name"]}"]', "400 items, now 399", "in part")
    )


@pytest.mark.parametrize("more", [0, 3000])
def test_a_grown_log_shows_its_new_failure_with_a_true_number(chat, more):
    chat.compress(outputs.log(), "cat app.log")
    added = "2026-03-01 09:00:00,000 FATAL out of disk\n" + "2026-03-01 09:00:01,000 INFO tick\n" * more
    view = chat.compress(outputs.log() + added, "cat app.log")
    assert (view.fidelity, "2011: 2026-03-01 09:00:00,000 FATAL out of disk" in view.text) == ("fold", True)
    assert "Broken pipe" not in view.text


def test_a_file_read_never_folds_against_a_summary(chat):
    text = outputs.servers_json(150)
    assert chat.compress(text, "curl example.org", budget=300).fidelity == "summary"
    assert chat.compress(text, "cat servers.json").text == text


def test_a_new_query_gets_a_new_view(chat):
    chat.compress(outputs.servers_json(), "list")
    assert '"id":1234' in chat.compress(outputs.servers_json(), "list", query="1234").text


def test_without_retrieve_a_fold_leaves_nothing_out():
    chat = Compressor(lossless=True, budget=100).conversation()
    chat.compress(outputs.log(), "tail")
    added = [f"2026-03-01 09:00:00,000 INFO tick {n}" for n in range(300)]
    view = chat.compress(outputs.log() + "\n".join(added), "tail")
    assert (view.fidelity, all(line in view.text for line in added), "retrieve" in view.text) == (
        "fold",
        True,
        False,
    )


def test_a_reply_of_retrieve_is_known_even_without_its_call(compressor):
    reply = compressor.retrieve(compressor.compress(outputs.log()).ref, offset=0)
    history = [{"type": "function_call_output", "call_id": "call_1", "output": reply}]
    assert compressor.compress_messages(history) == history


def test_a_window_that_slid_shows_only_its_new_lines(chat):
    lines = outputs.log(3000).splitlines()
    chat.compress("\n".join(lines[:2500]), "tail")
    view = chat.compress("\n".join([*lines[20:2500], "all stopped"]), "tail")
    assert view.text.split("\n")[1:] == ["-1 to 20: these lines are gone", "+2481: all stopped"]


@pytest.mark.parametrize("name", outputs.EVERY_KIND)
def test_every_format_can_be_repeated_grown_and_edited(chat, compressor, name):
    lines = outputs.EVERY_KIND[name]().splitlines(keepends=True)
    half, whole = "".join(lines[: len(lines) // 2]), "".join(lines)
    views = [chat.compress(text, "run") for text in (half, whole, whole, whole.replace("e", "E", 1))]
    assert [view.fault for view in views] == [None] * 4
    assert all(view.tokens_after <= view.tokens_before for view in views)
    assert compressor.original(views[-1].ref).decode() == whole.replace("e", "E", 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("exited with code 0x00000000", "exited with code 0xc0000005"),
        ("flags 0x0000000000000000", "flags 0x0000000000000004"),
        ("request_timeout: 5s", "request_timeout: 1ms"),
        ("retry after 100ms", "retry after 900ms"),
    ],
)
def test_a_status_code_or_a_setting_is_not_taken_for_an_address_or_a_timing(chat, old, new):
    steps = "".join(f"the step {name} of the deployment is ready\n" for name in NAMES)
    chat.compress(steps + old, "./deploy --all")
    view = chat.compress(steps + new, "./deploy --all")
    assert (view.fidelity, new in view.text) == ("fold", True)
