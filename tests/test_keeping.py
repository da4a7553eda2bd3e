"""The store keeps only what a ref that was handed out needs, and not for ever."""

import json
import re

import pytest
from click.testing import CliRunner

from support.stored import everything_in
from support.tool_results import anthropic_turn, ref_in, result_in, service_log
from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._calls.call import Call
from tuckaway._cli import cli
from tuckaway._originals import name_of

LOG = service_log() + "2026-03-01 11:00:00 ERROR bad token hunter2\n"
SOURCE = "".join(
    f"def step_{n}(order):\n    return price(order, rate={n * 37 % 101})\n\n" for n in range(400)
)


@pytest.fixture(autouse=True)
def default_store(location, monkeypatch):
    monkeypatch.setenv("TUCKAWAY_STORE", location)


def shell(call_id, command, text, signed=False):
    turn = anthropic_turn(call_id, text, "Bash", json.dumps({"command": command}))
    if signed:
        turn[0]["content"].insert(0, {"type": "thinking", "thinking": "Next.", "signature": call_id})
    return turn


def played(history, **settings):
    """The last request of an agent that sends its history after each turn."""
    compressor = Compressor(settings=Settings(**settings))
    return [compressor.compress_messages(history[:end]) for end in range(2, len(history) + 1, 2)][-1]


def with_ageing():
    history = shell("a", "cat steps.py", SOURCE + "KEY = 'hunter2'\n")
    return history + [message for n in range(25) for message in shell(f"t{n}", f"touch f{n}", "ok")]


def test_nothing_is_kept_of_what_passes_unchanged(location):
    write = anthropic_turn("c", "Written.", "Write", '{"file_path": ".env", "content": "PW=hunter2"}')
    history = (
        shell("a", "cat .env", "KEY=hunter2\n") + shell("b", "curl -u me:hunter2 localhost", "ok") + write
    )
    assert played(history) == history
    assert "hunter2" not in everything_in(location)


def test_a_wrapped_tools_small_result_is_counted_but_not_kept(compressor, location):
    assert compressor.wrap(lambda: "KEY=hunter2")() == "KEY=hunter2"
    assert compressor.stats()["results"] == 1
    assert "hunter2" not in everything_in(location)


def test_a_caller_of_compress_gets_a_ref_that_works_even_for_a_small_result(compressor):
    assert compressor.original(compressor.compress("one").ref) == b"one"
    assert compressor.original(compressor.conversation().compress("two").ref) == b"two"


def test_with_tuckaway_off_no_text_is_written(compressor, location, monkeypatch):
    monkeypatch.setenv("TUCKAWAY_OFF", "1")
    played(shell("a", "docker logs api", LOG))
    assert compressor.compress(LOG).ref is None
    assert compressor.conversation().compress(LOG).ref is None
    assert "hunter2" not in everything_in(location)


def test_a_command_that_turns_tuckaway_off_has_no_text_written(compressor, location):
    assert compressor.compress(LOG, "TUCKAWAY_OFF=1 docker logs api").ref is None
    assert "hunter2" not in everything_in(location)


def test_turning_tuckaway_off_changes_nothing_that_was_sent(monkeypatch):
    history = shell("a", "docker logs api", LOG)
    sent = played(history)
    monkeypatch.setenv("TUCKAWAY_OFF", "1")
    assert played(history) == sent != history


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (Call.parse("kubectl get pods"), "kubectl get pods"),
        (Call.parse("cd web && TOKEN=hunter2 docker logs api --token hunter2"), "docker logs api …"),
        (Call.parse("curl -H 'Authorization: Bearer hunter2' localhost"), "curl …"),
        (Call.parse("psql postgres://me:hunter2@db/shop"), "psql …"),
        (Call.parse("echo hunter2 | tee .env"), "echo .env …"),
        (Call.parse("cat > .env <<'END'\nhunter2\nEND"), "cat .env …"),
        (Call("Write", {"file_path": ".env", "content": "hunter2"}), "Write .env"),
        (Call("Read", {"file_path": "src/app.py"}), "Read src/app.py"),
        (Call("list_orders", {"api_key": "hunter2"}), "list_orders"),
        (Call(), ""),
    ],
)
@pytest.mark.parametrize("location", ["disk"], indirect=True)
def test_only_a_calls_name_is_kept(compressor, call, name):
    assert name_of(call) == name
    assert compressor._store.source(compressor._view(LOG, call).ref) in (name, None)


def test_ageing_stores_a_result_at_the_moment_it_puts_it_away(compressor, location):
    history = with_ageing()
    played(history[:4], ageing=True)
    assert "hunter2" not in everything_in(location)
    stub = result_in(played(history, ageing=True)[1])
    assert compressor.original(ref_in(stub)).decode() == result_in(history[1])


def test_clearing_a_ref_removes_it_its_call_and_the_folds_that_quote_it(location):
    rows = [{"id": n, "state": "ready", "owner": f"team-{n % 7}"} for n in range(300)]
    first = json.dumps([*rows, {"id": 300, "state": "ready", "owner": "hunter2"}], indent=1)
    second = json.dumps([*rows, {"id": 300, "state": "ready", "owner": "nobody"}], indent=1)
    history = shell("a", "jobs-of-acme list", first) + shell("b", "jobs-of-acme list", second)
    base, fold = map(result_in, played(history, budget=300)[1::2])
    assert "hunter2" in fold
    assert CliRunner().invoke(cli, ["cache", "clear", ref_in(base)]).stdout == "Removed 1 original.\n"
    assert "hunter2" not in everything_in(location)
    assert Compressor()._store.source(ref_in(base)) is None
    assert Compressor().original(ref_in(fold)).decode() == second


def test_forgetting_reaches_a_fold_that_was_given_to_a_caller(compressor, location):
    session = compressor.conversation()
    base = session.compress(LOG, "docker logs api")
    assert "hunter2" in session.compress(LOG.replace("hunter2", "masked"), "docker logs api").text
    compressor.forget(base.ref)
    assert "hunter2" not in everything_in(location)


def test_forgetting_one_original_leaves_the_others_and_their_views(compressor):
    history = shell("a", "docker logs db", service_log(seed=2))
    sent = played(history, budget=200)
    assert compressor.forget(f" REF={compressor.compress(LOG).ref.upper()}\n")
    assert played(history) == sent


@pytest.mark.parametrize("ref", ["0" * 16, "", "a", "nonsense"])
def test_forgetting_an_unknown_ref_removes_nothing(compressor, location, ref):
    played(shell("a", "docker logs api", LOG))
    assert not compressor.forget(ref)
    assert "tuckaway: summary" in everything_in(location)


def test_a_running_server_stops_answering_for_what_another_process_forgot(compressor):
    ref = compressor.compress(LOG).ref
    assert "hunter2" in compressor.retrieve(ref, grep="token")
    Compressor().forget(ref)
    assert "hunter2" not in compressor.retrieve(ref, grep="token")


@pytest.mark.parametrize("ending", ["forgotten", "expired"])
@pytest.mark.parametrize("kind", ["signed", "aged"])
def test_a_history_that_comes_back_is_resent_as_it_was_and_stored_again(location, days_pass, ending, kind):
    calls = [("docker logs api", LOG), ("cat steps.py", SOURCE), ("docker logs api", LOG), ("pwd", "/srv")]
    signed = [message for n, call in enumerate(calls) for message in shell(f"c{n}", *call, signed=True)]
    history = signed if kind == "signed" else with_ageing()
    sent = played(history, ageing=kind == "aged")
    ref = ref_in(result_in(sent[1]))
    Compressor().forget(ref) if ending == "forgotten" else days_pass(31)
    with pytest.raises(TuckawayError, match="rerun"):
        Compressor().original(ref)
    assert "hunter2" not in everything_in(location)
    assert f"ref={ref}" not in everything_in(location)

    assert Compressor().compress_messages(history) == sent
    assert Compressor().original(ref).decode() == result_in(history[1])
    assert Compressor(budget=150).compress_messages(history) == sent


def test_a_result_that_was_read_whole_stays_whole_after_expiry(days_pass, monkeypatch):
    history = shell("a", "docker logs api", LOG)
    played(history, rules=[{"tool": "docker*", "mode": "verbatim"}])
    days_pass(31)
    assert played(history) == history


@pytest.mark.parametrize("use", ["retrieve", "history"])
def test_use_puts_off_expiry_of_the_original_its_call_and_its_view(compressor, days_pass, use):
    history = shell("a", "docker logs api", LOG)
    ref = ref_in(result_in(compressor.compress_messages(history)[1]))
    for _ in range(3):
        days_pass(20)
        compressor.retrieve(ref, lines=1) if use == "retrieve" else compressor.compress_messages(history)
    shown = json.loads(CliRunner().invoke(cli, ["show", ref, "--json"]).stdout)
    assert (shown["call"], shown["fidelity"]) == ("docker logs api", "summary")


def test_a_view_that_a_long_running_process_resends_from_memory_does_not_expire(days_pass):
    compressor, history = Compressor(budget=200), shell("a", "docker logs api", LOG)
    for _ in range(3):
        sent = compressor.compress_messages(history)
        days_pass(20)
    assert Compressor(budget=900).compress_messages(history) == sent


def test_listing_and_statistics_are_not_use(compressor, days_pass):
    compressor.compress(LOG)
    days_pass(20)
    compressor.stats()
    assert compressor._store.entries()
    days_pass(11)
    assert compressor._store.entries() == []


@pytest.mark.parametrize(("keep_days", "kept"), [(0, 1), (1, 0), (5_000, 1)])
def test_keep_days_sets_the_period_and_zero_means_never(days_pass, keep_days, kept):
    compressor = Compressor(settings=Settings(keep_days=keep_days))
    compressor.compress(LOG)
    days_pass(3_000)
    assert len(compressor._store.entries()) == kept


def test_thinking_is_left_out_after_an_erased_view_that_can_no_longer_be_made_the_same(days_pass):
    history = [{"role": "user", "content": "Why?"}, *shell("a", "docker logs api", LOG, signed=True)]
    Compressor(budget=150).compress_messages(history)
    history += [*shell("b", "pwd", "/srv", signed=True), {"role": "assistant", "content": "A bad token."}]
    days_pass(31)
    history += [{"role": "user", "content": "Go on."}]
    resumed = Compressor().compress_messages(history)
    later = Compressor().compress_messages(history + shell("c", "pwd", "/srv", signed=True))
    assert later[: len(resumed)] == resumed
    assert re.findall('"signature": "(.)"', json.dumps(later)) == ["a", "c"]
