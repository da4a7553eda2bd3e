"""What a summary chooses: one scorer, one packer, one vocabulary of failure and one shape of log."""

import json
import re

import pytest

from support import outputs
from tuckaway import Compressor, Settings
from tuckaway._text.failures import CALM, FAILURE, TROUBLE, severities, severity_of_state

NAMES = [f"{a}_{b}" for a in outputs.WORDS for b in outputs.WORDS]


def stamped(messages):
    return "".join(f"2026-03-01 08:{n // 60 % 60:02}:{n % 60:02} {text}\n" for n, text in enumerate(messages))


def shown(view):
    """The lines of the original that a view shows, by their numbers."""
    return {int(number): text for number, text in re.findall(r"(?m)^(\d+): (.*)", view.text)}


@pytest.mark.parametrize(
    "line",
    ["0 errors, 0 warnings", "failures: 0", "finished without errors", "error=null", "see error-handling.md"],
)
def test_good_news_does_not_alarm(line):
    assert severities([line]) == {}


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("Segmentation fault", FAILURE),
        ("thread 'main' panicked at src/a.rs", FAILURE),
        ("sh: gcc: command not found", FAILURE),
        ("connection refused", TROUBLE),
        ("worker exited with status 137", TROUBLE),
    ],
)
def test_bad_news_alarms(line, severity):
    assert severities([line]) == {0: severity}


def test_a_state_is_judged_by_whole_words():
    assert [severity_of_state(state) for state in ("downloaded", "OOMKilled", "503")] == [
        CALM,
        FAILURE,
        FAILURE,
    ]


def test_a_runners_verdict_beats_the_words_in_a_tests_name(compressor):
    passes = "".join(f"✔ reports error {name} as failed ({n % 9}.5ms)\n" for n, name in enumerate(NAMES * 4))
    view = compressor.compress(f"{passes}ℹ pass {4 * len(NAMES)}\nℹ fail 0\n", "node --test")
    assert f"{4 * len(NAMES):,} lines report a pass" in view.text
    assert "read as failures" not in view.text
    assert view.text.count("✔") <= 3


@pytest.mark.parametrize("budget", [400, 900, 4000])
def test_a_line_stands_under_its_own_heading_or_is_left_out(compressor, budget):
    lines = []
    for file in range(40):
        lines += ["", f"/app/{NAMES[file]}.js"]
        lines += [f"  {n + 1}:1  warning  Missing semicolon  semi" for n in range(20)]
        lines += [f"  30:5  error  '{NAMES[file]}' is not defined  no-undef"] * (file % 9 == 4)
    view = compressor.compress("\n".join(lines), "eslint app", budget=budget)
    numbers = shown(view)
    headings = {
        max(at for at in range(n) if lines[at].startswith("/")) + 1 for n in numbers if lines[n - 1][0] == " "
    }
    assert headings == {n for n, text in numbers.items() if text.startswith("/")} != set()
    assert budget < 900 or view.text.count("is not defined") == 4


def test_an_error_in_a_loop_shows_under_its_own_host(compressor):
    batches = [[f"INFO synced batch {n}" for n in range(90)] for _ in range(8)]
    batches[5][40] = "ERROR replica slot is missing"
    text = "".join(f"===== db-{host}\n{stamped(batch)}" for host, batch in enumerate(batches))
    assert re.search(r"===== db-5\n\d+: .*replica slot is missing", compressor.compress(text, "./sync").text)


def test_a_word_that_looks_hexadecimal_is_not_a_variable(compressor):
    text = stamped(f"replica {n} {'dead' if n == 700 else 'added'}" for n in range(1500))
    assert "replica 700 dead" in compressor.compress(text, "docker logs db").text


def test_a_pattern_gives_its_range_its_extreme_and_its_few_names(compressor):
    text = stamped(
        f"INFO probe Ipv{6 if n % 3 else 4} took {8000 if n == 555 else 20 + n % 60} ms" for n in range(900)
    )
    view = compressor.compress(text, "docker logs probe")
    assert all(part in view.text for part in ("Ipv6 ×600, Ipv4 ×300", "took 20 to 8000 ms"))
    assert "8000 is the highest in 900 such lines" in shown(view)[556]


def test_routine_entries_beside_an_error_are_not_its_context(compressor):
    text = stamped(
        ("ERROR worker in state 6", "INFO found child", "INFO init done")[n % 3] for n in range(900)
    )
    assert compressor.compress(text, "docker logs web").text.count("found child") == 1


def test_failed_tests_are_counted_by_cause(compressor):
    causes = ["name"] * 40 + ["beta", "eta"]
    text = "=== FAILURES ===\n" + "".join(
        f"____ test_load[{n}] ____\n\n    def test_load():\n"
        + "        prepare(the, rows, of, this, test)\n" * 12
        + f">       load(row)\nE       KeyError: '{key}'\n\ntest_k.py:{n + 1}: KeyError\n"
        for n, key in enumerate(causes)
    )
    view = compressor.compress(f"{text}42 failed in 0.1s\n", "pytest -q")
    assert "KeyError: 'name' ×40, KeyError: 'beta' ×1, KeyError: 'eta' ×1" in view.text
    assert re.search(r"test_load\[41\] _+\n(.*\n)*.*KeyError: 'eta'\n.*test_k.py:42", view.text)
    answer = compressor.retrieve(
        view.ref, sql="select test, place from failures where cause like '%''eta''%'"
    )
    assert "test_load[41]|test_k.py:42" in answer


def test_each_lint_code_has_a_place_and_quoted_source_takes_no_room(compressor):
    codes = [f"X{100 + n}" for n in range(38)]
    text = "".join(
        f"{code} Rule {NAMES[rank]} is broken\n --> app/m{n % 3}.py:{n + 1}:1\n"
        "  |\n9 |  raise error('failed')\n  |\n\n"
        for rank, code in enumerate(codes)
        for n in range(40 - rank)
    )
    view = compressor.compress(f"{text}Found 817 errors.\n", "ruff check")
    assert all(re.search(rf"(?m)^\d+: {code} .*\n\d+:  --> app/", view.text) for code in codes)
    assert "X100 ×40" in view.text
    assert "raise error" not in view.text


def test_a_compilers_note_never_shows_without_its_error(compressor):
    text = "".join(
        f"a.c:{n}: error: no match for {name}\na.c:{n}: note: candidate is {name} here\n"
        for n, name in enumerate(NAMES * 3, 1)
    )
    numbers = shown(compressor.compress(text, "make"))
    assert numbers
    assert all(n - 1 in numbers for n, line in numbers.items() if ": note:" in line)


def test_a_linter_without_severities_is_counted_by_kind_of_message(compressor):
    lines = [f"src/{name}.py:{n + 1}:1: '{name}' imported but unused" for n, name in enumerate(NAMES * 4)]
    lines[300] = "src/cart.py:397:17: undefined name 'total'"
    text = compressor.compress("\n".join(lines), "pyflakes src").text
    assert f"* imported but unused ×{len(lines) - 1}" in text
    assert lines[300] in text


def test_a_verdict_that_comes_last_keeps_the_lines_above_it(compressor):
    def report(n):
        story = f"a.lua:{n}: size is {n}0\nNot the same.\nPassed in:\nfalse\nExpected:\ntrue\n[  FAILED  ]"
        return f"[ RUN      ] case {n}\n{story if n % 400 == 99 else '[       OK ]'} case {n}\n"

    text = compressor.compress("".join(map(report, range(900))), "busted").text
    assert "size is 4990" in text
    assert text.count("Passed in:") == 3


def test_the_next_key_is_not_a_numbers_unit(compressor):
    text = stamped(f"INFO stored bytes={500 + n} seconds=0.{n % 90:02}" for n in range(900))
    assert "bytes 500 to 1399;" in compressor.compress(text, "docker logs ftp").text


def test_a_number_with_separators_is_one_number(compressor):
    text = stamped(f"INFO copied {1_939_332 if n == 400 else 1000 + 7 * n:,} bytes" for n in range(900))
    assert "1,939,332 is the highest" in compressor.compress(text, "docker logs copy").text


def test_a_failure_deep_in_an_indented_report_shows_under_its_headings(compressor):
    steps = "    Given a customer\n    When they order\n    Then the total is right\n"
    failure = "      ASSERT FAILED: expected 2040, got 1683\n"
    text = "".join(f"  Scenario: Invoice {n}\n{steps}{failure * (n == 231)}\n" for n in range(400))
    view = compressor.compress(f"Feature: Totals\n{text}", "behave")
    assert re.search(r"Invoice 231\n\d+: +Then the total is right\n\d+: +ASSERT FAILED", view.text)


def test_a_message_below_its_place_comes_with_that_place(compressor):
    def report(n):
        message = "Error: Symbol has no type" if n == 247 else "Warning: Unused variable [-Wunused]"
        return f"k{n}.f90:10:20:\n\n   10 |   a = b\n      |       1\n{message}\n"

    view = compressor.compress("".join(map(report, range(400))), "make")
    assert re.search(r"k247.f90:10:20:\n.*a = b\n.* 1\n.*Symbol has no type", view.text)
    assert "[-Wunused]  [×399 like this" in view.text


def test_the_commonest_error_and_each_different_one_show(compressor):
    odd = [f"ERROR {' '.join(NAMES[4 * n : 4 * n + 4])}" for n in range(25)]
    variants = [f"ERROR login refused for {name}s by {name}s" for name in NAMES[:30]]
    lines = ["ERROR login refused for root by root" if n % 3 else f"INFO tick {n}" for n in range(1650)]
    lines[10::30] = odd + variants
    text = compressor.compress(stamped(lines), "docker logs auth").text
    assert all(line in text for line in ("refused for root by root", *odd))


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_progress_keeps_its_last_line(compressor, ending):
    text = ending.join(f"Loaded: points({731 * n}k {n % 400}.1k/s) paths(0k 0.00k/s)" for n in range(1, 901))
    view = compressor.compress(text, "docker logs importer")
    assert view.tokens_after < 500
    assert "points(657900k" in view.text


def test_unrecognised_text_is_ranked_by_rarity(compressor):
    lines = [f"{a}.{b}" for a in NAMES[:40] for b in NAMES[:40]]
    lines[800] = "the spare key lies under the mat"
    assert lines[800] in compressor.compress("\n".join(lines), "./list").text


def test_unused_budget_goes_to_a_long_cause(compressor):
    messages = ["INFO tick"] * 900
    messages[450] = "ERROR rejected: " + " ".join(NAMES[:110])
    assert messages[450] in compressor.compress(stamped(messages), "docker logs app").text


def json_lines_log():
    levels = ("error" if n % 200 == 7 else "info" for n in range(600))
    entries = ({"time": "2026-03-01T08:00:00Z", "level": level, "msg": f"was {level}"} for level in levels)
    return "\n".join(map(json.dumps, entries))


def access_log():
    return "".join(
        f'10.0.0.1 - - [01/Mar/2026:08:00:00 +0000] "GET /a/{n} HTTP/1.1" {503 if n % 200 == 7 else 200} 9\n'
        for n in range(600)
    )


def plain_log():
    return stamped("ERROR no route" if n % 200 == 7 else f"INFO sent {n}" for n in range(600))


@pytest.mark.parametrize("make", [plain_log, json_lines_log, access_log])
def test_every_log_answers_the_same_query(compressor, make):
    ref = compressor.compress(make(), "docker logs web").ref
    sql = "select count(time), count(distinct pattern), min(n) from entries where upper(level) = 'ERROR'"
    assert "3|1|8" in compressor.retrieve(ref, sql=sql)


@pytest.mark.parametrize(
    ("make", "keep"),
    [
        (plain_log, "sent 333$"),
        (access_log, "/a/333 "),
        (outputs.pytest_run, "case_333 "),
        (outputs.servers_json, "-333"),
    ],
)
def test_a_rules_keep_pattern_is_shown(make, keep):
    plain = Compressor().compress(make(), "fetch").text
    kept = (
        Compressor(settings=Settings(rules=[{"tool": "fetch", "keep": keep}])).compress(make(), "fetch").text
    )
    assert not re.search("333(?![0-9a-f])", plain)
    assert "333" in kept.partition("\n")[2]


def test_a_calls_own_search_ranks_what_it_returns(compressor):
    text = stamped(f"INFO request {7919 * n} served" for n in range(2000))
    assert "request 9502800 " not in compressor.compress(text, "search_logs").text
    assert "request 9502800 " in compressor.compress(text, 'search_logs {"query": "9502800"}').text


def test_a_first_page_keeps_what_a_client_appended():
    note = "[A message from the user: stop.]\n\nLeave the billing module alone."
    compressor = Compressor(settings=Settings(verbatim_ceiling=2000))
    text = compressor.compress(f"{outputs.source(400)}\n{note}", "cat shop.py").text
    assert "[A message from the user: stop.]" in text
    assert "Leave the billing module alone." in text
