"""Which conversations pass whole, and what is counted for each."""

import json

import pytest
from click.testing import CliRunner

from support.tool_results import chat_turn, service_log
from tuckaway import Compressor, Settings
from tuckaway._cli import cli
from tuckaway._holdout import groups
from tuckaway._providers.messages import rewrite_history
from tuckaway._text.tokens import count_tokens

LOG = service_log(60)


def with_share(share, store=None):
    return Compressor(store=store, settings=Settings(holdout=share, budget=300))


def history_of(name, turns=1):
    calls = [chat_turn(f"{name}-{turn}", service_log(60, seed=turn)) for turn in range(turns)]
    return [{"role": "user", "content": "Why is the disk full?"}, *(m for call in calls for m in call)]


def is_whole(compressor, history):
    return compressor.compress_messages(history) == history


def test_about_that_share_passes_whole_though_every_prompt_is_the_same():
    compressor = with_share(0.25)
    held_out = sum(is_whole(compressor, history_of(name)) for name in range(120))
    assert 18 <= held_out <= 42
    assert compressor.stats()["holdout"]["conversations"] == {"control": held_out, "tuckaway": 120 - held_out}


def test_processes_that_share_nothing_choose_alike(tmp_path):
    one, other = with_share(0.5, tmp_path / "one"), with_share(0.5, tmp_path / "other")
    choices = [is_whole(one, history_of(name)) for name in range(12)]
    assert choices == [is_whole(other, history_of(name)) for name in range(12)]
    assert set(choices) == {True, False}


@pytest.mark.parametrize(("first", "later"), [(1, 0), (1, 1e-9), (1e-9, 1), (0, 1)])
def test_neither_a_new_share_nor_a_trimmed_front_moves_a_conversation(location, first, later):
    history = history_of("a", turns=6)
    held_out = is_whole(with_share(first, location), history[:3])
    for end in range(5, len(history) + 1, 2):
        assert is_whole(with_share(later, location), history[max(end - 4, 0) : end]) == held_out
    assert held_out == (first == 1)
    assert len(groups.totals(with_share(0, location)._store)) == (1 if first else 0)


def test_conversations_with_the_same_first_result_keep_their_own_groups():
    def history(prompt):
        return [{"role": "user", "content": prompt}, *chat_turn("call_1", LOG)]

    assert not is_whole(with_share(1e-9), history("first"))
    assert is_whole(with_share(1), history("second"))
    assert not is_whole(with_share(1), history("first"))


def test_requests_calls_and_tokens_are_counted_once_for_each_conversation():
    compressor, history = with_share(1), history_of("a", turns=2)
    for end in (3, 3, 5):
        compressor.compress_messages(history[:end])
    first, second = (count_tokens(history[at]["content"]) for at in (2, 4))
    [used] = groups.totals(compressor._store).values()
    assert used == {"requests": 2, "tool_calls": 2, "result_tokens": 2 * first + second}


def test_stats_shows_the_providers_usage_and_says_when_there_are_too_few():
    compressor = with_share(1)

    def billed(request):
        outgoing = compressor._outgoing(request)
        groups.record_usage(compressor._store, request, tokens=2_000, dollars=0.25)
        return outgoing

    rewrite_history(history_of("a"), billed, "retrieve")
    lines = [" ".join(line.split()) for line in CliRunner().invoke(cli, ["stats"]).stdout.splitlines()]
    assert "Conversations: 1 in the control group, 0 with Tuckaway." in lines
    assert "billed tokens 2,000.0 - - - too few to tell" in lines
    assert "dollars $0.2500 - - - too few to tell" in lines


def test_stats_finds_the_saving_of_real_traffic_and_no_change_in_its_requests():
    compressor = with_share(0.5)
    for name in range(90):
        compressor.compress_messages(history_of(name))
    measures = json.loads(CliRunner().invoke(cli, ["stats", "--json"]).stdout)["holdout"]["measures"]
    assert measures["result_tokens"]["verdict"] == "less"
    assert measures["requests"]["verdict"] == "no clear difference"
    assert "+0.0% to +0.0%" in CliRunner().invoke(cli, ["stats"]).stdout


def test_a_session_in_the_control_group_passes_whole_and_its_refs_work():
    compressor = with_share(1)
    session = compressor.conversation()
    views = [session.compress(LOG, "tail app.log") for _ in range(2)]
    assert [view.text for view in views] == [LOG, LOG]
    assert compressor.original(views[0].ref) == LOG.encode()


def test_without_a_holdout_nothing_is_compared(compressor):
    compressor.compress_messages(history_of("a"))
    assert "holdout" not in compressor.stats()


def test_only_the_latest_conversations_are_kept(monkeypatch, days_pass):
    monkeypatch.setattr(groups, "_MOST_CONVERSATIONS", 3)
    monkeypatch.setattr(groups, "_TIDY_ONE_IN", 1)
    compressor = with_share(1)
    for name in range(6):
        days_pass(1)
        compressor.compress_messages(history_of(name))
    assert len(groups.totals(compressor._store)) == 3


def test_sessions_that_begin_alike_are_drawn_apart():
    compressor = with_share(0.5)
    assert {compressor.conversation().compress(LOG, "ls").text == LOG for _ in range(30)} == {True, False}


def test_a_conversation_outside_the_trial_does_not_join_one_that_shares_its_results():
    def history(prompt):
        return [{"role": "user", "content": prompt}, *chat_turn("call_1", LOG), *chat_turn("call_2", "ok")]

    assert is_whole(with_share(1), history("first"))
    assert not is_whole(with_share(0), history("second")[:3])
    assert not is_whole(with_share(0), history("second"))
