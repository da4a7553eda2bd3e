"""Statistics by period, in a bounded number of counters."""

import json
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner

from support.tool_results import ref_in, responses_turn, result_in, service_log
from tuckaway import _stats
from tuckaway._calls.call import Call
from tuckaway._cli import cli
from tuckaway._text.tokens import count_tokens

ENCODING = "o200k_base"


def stats(*options):
    return CliRunner().invoke(cli, ["stats", *options])


@pytest.fixture
def ago(monkeypatch):
    """Sets the clock back."""
    return lambda **span: monkeypatch.setattr(_stats, "_now", lambda: datetime.now() - timedelta(**span))


@pytest.mark.parametrize(
    ("since", "tools"),
    [
        ("today", {"now"}),
        (" 3 Days ago", {"now", "recent"}),
        ("2w", {"now", "recent", "older"}),
        (f"{datetime.now() - timedelta(days=3):%Y-%m-%d}", {"now", "recent"}),
        ("1900-01-01T00:00Z", {"now", "recent", "older", "oldest"}),
    ],
)
def test_since_counts_only_its_period(compressor, ago, since, tools):
    for tool, hours in (("oldest", 2_400), ("older", 240), ("recent", 30), ("now", 0)):
        ago(hours=hours)
        compressor.compress("ok", tool=f"cd web && {tool} --all")
    assert set(json.loads(stats("--since", since, "--json").stdout)["tools"]) == tools


@pytest.mark.parametrize("since", ["", "03/04/2026", "5m"])
def test_an_unclear_time_says_what_to_give(since):
    assert "YYYY-MM-DD" in stats("--since", since).stderr


def test_counters_without_a_date_are_in_the_total_and_in_no_period(compressor):
    log = service_log()
    ref = compressor._store.put(log.encode())
    compressor._store.tally(
        {"tail\tresults": 2, "tail\ttokens_after": 50, f"tail\towed\t{ref}\t{len(log)}\tbefore": 2}
    )
    tail = compressor.stats()["tools"]["tail"]
    assert (tail["results"], tail["tokens_before"], tail["tokens_after"]) == (2, 2 * count_tokens(log), 50)
    assert "Nothing has been compressed in this period" in stats("--since", "9999d").stdout


def test_counters_stay_few_and_lose_nothing_when_nobody_asks_for_them(compressor, ago, monkeypatch):
    monkeypatch.setattr(_stats, "_MOST_DEBTS", 20)
    monkeypatch.setattr(_stats, "_MOST_NAMES", 3)
    monkeypatch.setattr(_stats, "_BYTES_A_WRITER_COUNTS", 1_000)
    monkeypatch.setattr(_stats.os, "urandom", bytes)  # every writer tidies
    texts = [f"job {day} finished on host {day * 7919} with status ok\n" * 3 for day in range(300)]
    for day, text in enumerate(texts):
        ago(days=5 * (len(texts) - day))
        compressor.compress(text, tool=f"script{day}")
    assert len(compressor._store.tallies()) < 250
    report = compressor.stats()
    assert report["results"] == len(texts) and 0 < report["estimated"] < len(texts)
    assert report["tokens_before"] == pytest.approx(sum(map(count_tokens, texts)), rel=0.05)


def test_a_result_that_is_put_away_is_credited_and_not_counted_again(compressor):
    view = compressor.compress(service_log(), tool="tail")
    _stats.record_put_away(compressor._store, [(Call.parse("tail"), view.tokens_after - 30)], ENCODING)
    report = compressor.stats()
    assert (report["results"], report["put_away"], report["tokens_after"]) == (1, 1, 30)
    assert report["tokens_before"] == view.tokens_before


def test_spending_is_shown_by_model_and_an_unknown_model_in_tokens(compressor):
    for _ in range(2):
        _stats.record_spending(compressor._store, "big", _stats.Spending(1, 900, 50, 300, 1.5, 0.5), ENCODING)
    _stats.record_spending(compressor._store, "local", _stats.Spending(1, 70, 5, 20), ENCODING)
    rows = [line.split() for line in stats("--since", "1h").stdout.splitlines()]
    assert ["big", "2", "1,800", "100", "600", "$3.00", "$1.00", "25.0%"] in rows
    assert ["local", "1", "70", "5", "20", "-", "-", "-"] in rows


def test_only_tools_that_were_called_are_listed_and_the_total_holds_the_rest(compressor):
    script = 'text(await tools.exec_command({cmd: "tail app.log"}))'
    sent = compressor.compress_messages(responses_turn("a", service_log(), "exec", script))
    compressor.retrieve(ref_in(result_in(sent[-1])), lines=1)
    compressor.retrieve("0" * 16)
    compressor.compress("ok")
    report = compressor.stats()
    assert {tool: figures["retrieves"] for tool, figures in report["tools"].items()} == {"tail": 1}
    assert (report["results"], report["retrieves"]) == (2, 2)
    assert "also holds 1 result that came with no call" in stats().stdout


def test_a_result_that_is_not_stored_is_counted_at_once(compressor):
    text = "job 7 finished on host 55433 with status ok"
    tokens = count_tokens(text)
    compressor.compress_messages(responses_turn("a", text))
    report = compressor.stats()
    assert (report["tokens_before"], report["tokens_after"], report["estimated"]) == (tokens, tokens, 0)
