import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import outputs
from tuckaway import Compressor
from tuckaway._conversation.folds.records import changed_records, with_changed_records
from tuckaway._text.values import dump


@pytest.fixture
def chat(compressor):
    return compressor.conversation()


FATAL = "2026-03-01 09:00:00,000 FATAL out of disk\n"
NAMES = [
    f"{a}_{b}"
    for a in ("read", "write", "lock", "drop", "scan", "copy")
    for b in ("row", "page", "key", "file", "log", "view")
]


def test_a_repeat_points_to_the_call_and_has_its_own_ref(chat, compressor):
    chat.compress(outputs.source(), "cat a.py")
    view = chat.compress(outputs.source(), "cat b.py")
    assert view.fidelity == "fold"
    assert view.text == (
        "[tuckaway: identical to the result of the earlier call `cat a.py`. "
        f"In full: retrieve with ref={view.ref}]"
    )
    assert compressor.original(view.ref) == outputs.source().encode()


def status(state):
    return f"the service is {state}\n" + "".join(f"the step {name} is {state}\n" for name in NAMES)


def test_one_of_several_like_calls_is_named_by_a_quote_and_not_by_a_count(chat):
    for state in ("starting", "healthy", "draining", "stopped"):
        chat.compress(status(state), "./status")
    view = chat.compress(status("healthy"), "./status")
    assert "the earlier call `./status` that holds `the service is healthy`." in view.text


def test_a_call_that_nothing_tells_from_a_later_one_is_not_pointed_to(chat):
    chat.compress(status("healthy"), "./status")
    chat.compress(f"[tuckaway]\n{status('healthy')}{status('watched')}", "./status")
    assert "identical" not in chat.compress(status("healthy"), "./status").text


def test_a_call_is_not_said_to_be_the_only_one_once_older_calls_are_forgotten(chat):
    chat.compress(status("starting"), "./status")
    for number in range(200):
        chat.compress("ok", f"touch {number}")
    chat.compress(status("healthy"), "./status")
    assert "the previous call `./status`." in chat.compress(status("healthy"), "./status").text


@pytest.mark.parametrize(
    "call",
    ["curl -H 'Authorization: Bearer MADE-UP-{}' localhost/status", 'status {{"api_key": "MADE-UP-{}"}}'],
)
def test_a_pointer_neither_names_nor_quotes_a_credential(chat, call):
    states = ["healthy", "draining", "healthy", "stopped", "healthy"]
    views = [chat.compress(status(state), call.format(f"12345678{at}")) for at, state in enumerate(states)]
    assert views[2].fidelity == "fold"
    assert not [view.text for view in views if "MADE-UP" in view.text]


def test_nothing_folds_after_a_reset_or_in_another_conversation(chat, compressor):
    chat.compress(outputs.source())
    assert compressor.conversation().compress(outputs.source()).text == outputs.source()
    chat.reset()
    assert chat.compress(outputs.source()).text == outputs.source()


def test_a_poll_shows_the_records_that_changed(chat):
    data = outputs.servers()
    chat.compress(json.dumps(data), "poll")
    changed, removed = data["servers"][300], data["servers"].pop(0)
    changed["status"] = "stopped"
    text = chat.compress(json.dumps(data), "poll").text
    assert f'changed servers[name="{changed["name"]}"].status: "running" → "stopped"' in text
    assert f'removed servers[name="{removed["name"]}"]' in text
    assert "400 items, now 399" in text
    assert "which was shown only in part" in text


def test_a_poll_says_when_the_keys_of_an_object_change_places(chat):
    ranking = {"podium": {"ada": 3, "bo": 2}, "players": NAMES * 3}
    chat.compress(json.dumps(ranking), "poll")
    view = chat.compress(json.dumps(ranking | {"podium": {"bo": 2, "ada": 3}}), "poll")
    assert view.text.split("\n")[1:] == ["podium is now in this order: .bo .ada"]


def test_an_item_with_no_identifier_is_not_given_by_a_place_that_must_be_counted_to(chat):
    readings = [[number * 37 % 101, number % 2] for number in range(90)]
    chat.compress(json.dumps({"readings": readings}), "poll")
    readings[57][1] = 5
    assert "[57]" not in chat.compress(json.dumps({"readings": readings}), "poll").text


@given(st.data())
def test_the_changes_between_any_two_values_lead_from_one_to_the_other(data):
    keys = st.sampled_from(["id", "name", "a.b", "", "0", "é", 'x"]', "the result"])
    scalars = st.sampled_from([None, True, b"1", b"1.0", "1", "a → b", "c: d", "e]"])
    values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8)
    records = st.lists(st.fixed_dictionaries({"id": scalars, "name": values}), max_size=4)
    old, new = (data.draw(st.dictionaries(keys, values | records)) for _ in range(2))
    assert dump(with_changed_records(old, changed_records(old, new, 10**6))) == dump(new)


def test_a_grown_log_shows_only_its_new_lines(chat):
    chat.compress(outputs.log(), "cat app.log")
    view = chat.compress(outputs.log() + FATAL, "cat app.log")
    assert view.text.split("\n")[1:] == [f"+2011: {FATAL.strip()}"]


def test_a_log_that_grew_by_more_than_fits_shows_its_new_failure(chat):
    chat.compress(outputs.log(), "cat app.log")
    added = FATAL + "2026-03-01 09:00:01,000 INFO tick\n" * 3000
    assert f"2011: {FATAL}" in chat.compress(outputs.log() + added, "cat app.log").text


def test_a_file_read_never_folds_against_a_summary(chat):
    text = outputs.servers_json(150)
    assert chat.compress(text, "curl example.org", budget=300).fidelity == "summary"
    assert chat.compress(text, "cat servers.json").text == text


def test_a_new_query_gets_a_new_view(chat):
    first = chat.compress(outputs.servers_json(), "list")
    assert "1234" not in first.text
    assert "1234" in chat.compress(outputs.servers_json(), "list", query="1234").text


def test_without_retrieve_a_fold_leaves_nothing_out():
    chat = Compressor(lossless=True, budget=100).conversation()
    chat.compress(outputs.log(), "tail")
    added = [f"2026-03-01 09:00:00,000 INFO tick {n}" for n in range(300)]
    view = chat.compress(outputs.log() + "\n".join(added), "tail")
    assert view.fidelity == "fold"
    assert all(line in view.text for line in added)
    assert "retrieve" not in view.text


def test_a_reply_of_retrieve_is_known_even_without_its_call(compressor):
    reply = compressor.retrieve(compressor.compress(outputs.log()).ref, offset=0)
    history = [{"type": "function_call_output", "call_id": "call_1", "output": reply}]
    assert compressor.compress_messages(history) == history


def test_a_window_that_slid_shows_only_its_new_lines(chat):
    lines = outputs.log(3000).splitlines()
    chat.compress("\n".join(lines[:2500]), "tail")
    view = chat.compress("\n".join([*lines[20:2500], "all stopped"]), "tail")
    assert view.text.split("\n")[1:] == [
        f"-1: {lines[0]}",
        "-2 to 19: these lines are gone",
        f"-20: {lines[19]}",
        "+2481: all stopped",
    ]


def test_a_changed_line_that_has_twins_comes_with_the_line_that_shows_which_it_is(chat):
    def pods(broken):
        return "".join(f"pod {name}\n  {'failed' if name == broken else 'ok'}\n" for name in NAMES)

    chat.compress(pods(None), "./pods")
    view = chat.compress(pods("lock_key"), "./pods")
    assert view.text.split("\n")[1:] == [" 29: pod lock_key", "-30:   ok", "+30:   failed"]


def test_a_file_is_not_said_to_be_identical_to_output_that_lost_its_padding(chat):
    text = "".join(f"\x1b[32m{name}\x1b[0m is ready{' ' * 40}\n" for name in NAMES)
    assert chat.compress(text, "./report").fidelity == "lossless"
    assert "identical" not in chat.compress(text, "cat report.md").text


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
        ("session_lifetime: 9s", "session_lifetime: 0s"),
        ("<Pool at 0x7f1000001234>", "<Pool at 0x7f2000001234>"),
        ("36 passed in 0.31s", "36 passed in 0.35s"),
    ],
)
def test_a_rerun_shows_every_line_that_changed_however_little(chat, old, new):
    steps = "".join(f"the step {name} of the deployment is ready\n" for name in NAMES)
    chat.compress(steps + old, "./deploy --all")
    view = chat.compress(steps + new, "./deploy --all")
    assert view.fidelity == "fold"
    assert new in view.text
