"""Views of logs, and of test, build and CI output."""

import json
import re

import pytest

from support import outputs


def stamped(messages):
    return "".join(f"2026-03-01T08:{n // 60 % 60:02}:{n % 60:02} {text}\n" for n, text in enumerate(messages))


def test_both_fatal_lines_show_and_the_error_once_with_its_count(compressor):
    messages = ["ERROR db: connection refused"] * 150
    messages[40:40] = ["FATAL disk 1 is full"]
    messages[90:90] = ["FATAL disk 2 is full"]
    text = compressor.compress(stamped(messages)).text
    assert all(part in text for part in ("disk 1 is full", "disk 2 is full", "refused  [×150"))
    assert text.count("connection refused") == 2  # the other is the log's last entry


def test_a_log_without_errors_shows_its_patterns(compressor):
    view = compressor.compress(stamped(f"INFO job {n} {('started', 'finished')[n % 2]}" for n in range(800)))
    assert all(part in view.text for part in ("started  [×400", "finished  [×400", "INFO ×800"))


@pytest.mark.parametrize("count", [50, 700, 2000])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_log_is_a_log_at_any_length(compressor, count, ending):
    assert compressor.compress(outputs.log(count).replace("\n", ending)).kind == "log"


def test_syslog_is_not_grep_output(compressor):
    text = "".join(f"Mar 3 08:15:{n % 60:02} db1 pg[{n}]: checkpoint\n" for n in range(300))
    assert compressor.compress(text).kind == "log"


def test_a_trace_stays_with_its_entry_and_the_slow_request_shows(compressor):
    view = compressor.compress(outputs.log())
    assert "order 1000\n1002: java.io.IOException: Broken pipe" in view.text
    assert all(
        part in view.text
        for part in ("duration 5ms to 9120ms", "\n667: ", "2,000 entries", "first at 2026-03-01")
    )
    assert "step8" in compressor.retrieve(view.ref, sql="select text from entries where level = 'ERROR'")


@pytest.mark.parametrize("prefix", ["2026-03-01 08:00:00 ", ""])
def test_a_rare_line_survives_in_any_language(compressor, prefix):
    lines = [f"{prefix}用户{n}登录成功" for n in range(3000)]
    lines[1700] = f"{prefix}磁盘3已损坏"
    text = compressor.compress("\n".join(lines)).text
    assert "磁盘3已损坏" in text
    assert "\\u" not in text
    assert "\ufffd" not in text


def test_a_rare_word_is_not_taken_for_a_variable(compressor):
    messages = [f"INFO session opened for user {outputs.WORDS[n % 11]} on the main node" for n in range(900)]
    messages[500] = "INFO session denied for user amber on the main node"
    text = compressor.compress(stamped(messages)).text
    assert "session denied" in text
    assert "2 patterns" in text


def test_a_rare_status_code_is_counted(compressor):
    text = compressor.compress(stamped(f"GET /a status={500 if n == 77 else 200}" for n in range(900))).text
    assert "status 200 ×899, 500 ×1" in text
    assert "\n78: " in text


def test_json_mixed_with_text_keeps_numeric_levels_apart(compressor):
    entries = (
        {"level": 50 if n == 333 else 30, "time": 1772352000000 + n, "msg": "done"} for n in range(600)
    )
    view = compressor.compress(
        "".join(f"{json.dumps(entry)}\nplain text {entry['time']}\n" for entry in entries)
    )
    assert view.kind == "log"
    assert "ERROR ×1" in view.text
    assert '667: {"level": 50' in view.text


def test_times_out_of_order_are_pointed_out(compressor):
    assert "not in time order" in compressor.compress(outputs.log(900) + outputs.log(300)).text
    assert "not in time order" not in compressor.compress(outputs.log(900)).text


def test_a_failed_test_run_shows_the_failure_and_counts_the_passes(compressor):
    view = compressor.compress(outputs.pytest_run())
    wanted = ("test_error_case_70 FAILED", "assert 3 == 4", "1 failed, 599 passed", "599 lines report a pass")
    assert view.kind == "build"
    assert all(part in view.text for part in wanted)
    assert "\x1b" not in view.text


def test_no_verdict_is_invented_for_a_run_that_was_cut_short(compressor):
    text = compressor.compress("\n".join(outputs.pytest_run().split("\n")[:400])).text
    assert "test_error_case_70 FAILED" in text
    assert "passed" not in text


def test_a_failure_after_huge_lines_shows(compressor):
    text = "Compiling app v1\n" * 30 + ("x" * 300_000 + "\n") * 5 + "error: linker exited with status 1\n"
    assert "linker exited with status 1" in compressor.compress(text).text


def test_tests_that_differ_only_in_a_number_are_each_named(compressor):
    lines = [f"test t{n} ... {'FAILED' if n % 300 == 5 else 'ok'}" for n in range(900)]
    text = compressor.compress("\n".join(lines)).text
    assert all(f"test t{n} ... FAILED" in text for n in (5, 305, 605))


def test_a_ci_job_loses_its_times_and_redraws_and_keeps_its_failing_step(compressor):
    lines = ["##[group]Run make all", *(f"10%\r55%\rfetched part {n}" for n in range(900))]
    lines += [
        "fatal: repository not found",
        "##[error]Process completed with exit code 2.",
        *["cleanup"] * 90,
    ]
    view = compressor.compress("".join(f"2026-03-01T08:00:00.1234567Z {line}\n" for line in lines))
    assert all(
        part in view.text for part in ("Run make all", "902: fatal: repository not found", "exit code 2")
    )
    assert not any(part in view.text for part in ("2026-03-01", "10%"))


def test_diagnostics_are_counted_by_code_and_file(compressor):
    text = compressor.compress(outputs.diagnostics()).text
    assert all(
        part in text for part in ("no-untyped-def ×399", "src/amber.py ×134", '"basestring" is not defined')
    )


def test_a_stack_dump_is_not_taken_for_source(compressor):
    frames = "".join(f"\tat shop.{word}.call({word}.java:{n})\n" for n in range(90) for word in outputs.WORDS)
    view = compressor.compress(f'Exception in thread "main" java.lang.StackOverflowError\n{frames}')
    assert view.fidelity == "summary"
    assert "StackOverflowError" in view.text


def test_the_line_that_matches_the_query_shows(compressor):
    line = outputs.log().split("\n")[1500]
    assert line in compressor.compress(outputs.log(), query=f"what happened to {line.split()[5]}?").text


def test_a_pass_is_counted_whatever_the_tests_name(compressor):
    names = ["test_a[3 failed]", "test_b[" + "x" * 900 + "]", "test_maps_FAILED[an ERROR here]"] * 100
    text = (
        "".join(f"tests/test_{n}.py::{name} PASSED\n" for n, name in enumerate(names)) + "300 passed in 1s\n"
    )
    assert "300 lines report a pass" in compressor.compress(text).text


def test_entries_that_differ_only_below_their_first_line_stay_apart(compressor):
    notes = [f"INFO job done\n    result: {'quota reached' if n == 300 else 'stored'}" for n in range(600)]
    assert "quota reached" in compressor.compress(stamped(notes)).text


def test_a_traceback_keeps_an_exception_of_any_name(compressor):
    messages = ["INFO tick"] * 600
    messages[300] = (
        'ERROR failed\nTraceback (most recent call last):\n  File "a.py", line 1\n    run()\ndb.DiskFull: x'
    )
    text = compressor.compress(stamped(messages)).text
    assert "600 entries" in text
    assert "\n305: db.DiskFull: x" in text


def test_the_one_metric_that_differs_shows(compressor):
    text = "".join(f'up{{instance="host-{n}",job="probe"}} {int(n != 217)}\n' for n in range(600))
    assert 'host-217",job="probe"} 0' in compressor.compress(text).text


def test_a_line_with_an_odd_status_letter_shows(compressor):
    names = [f"{a}/{b}_{c}.py" for a in outputs.WORDS for b in outputs.WORDS for c in outputs.WORDS]
    text = compressor.compress(
        "".join(f"{'UU' if n == 700 else ' M'} {name}\n" for n, name in enumerate(names))
    ).text
    assert any("UU" in line and names[700] in line for line in text.split("\n"))


def test_go_test_output_is_not_a_table(compressor):
    text = "".join(f"=== RUN   TestCase{n}\n--- PASS: TestCase{n} (0.00s)\n" for n in range(600))
    assert compressor.compress(text).kind == "build"


def test_a_lone_error_keeps_its_explanation_among_warnings(compressor):
    warnings = "".join(
        f"A.java:{n}: warning: [rawtypes] found raw type\n  List x;\n  ^\n" for n in range(300)
    )
    text = compressor.compress(
        f"{warnings}A.java:9: error: cannot find symbol\n  symbol: variable total\n"
    ).text
    assert "symbol: variable total" in text
    assert "1 error line" in text


def test_a_wrapped_diagnostic_keeps_its_code_its_sentence_and_its_source(compressor):
    errors = "".join(
        f"app/m{n}.py:{n}: error: Module has no attribute\n"
        f'"size"\n [attr-defined]\n    total_{n} = shapes.size\n              ^~~~~~~~~~~\n'
        for n in range(400)
    )
    text = compressor.compress(f"{errors}Found 400 errors in 400 files (checked 400 source files)\n").text
    assert "By code (1): attr-defined ×400." in text
    assert 'attribute\n2: "size"\n3:  [attr-defined]  [×400 with this message, last on line 1996]' in text
    assert text.count("shapes.size") == 1


def test_each_of_a_few_errors_keeps_its_explanation(compressor):
    progress = "".join(f"Compiling module_{n} v1.{n}.0\n" for n in range(2000))
    errors = "".join(
        f"{word}.java:9: error: {word} cannot be resolved\n  {word} is the missing symbol\n"
        for word in outputs.WORDS[:8]
    )
    text = compressor.compress(f"{progress}{errors}8 errors\nBUILD FAILED\n").text
    assert text.count("cannot be resolved") == text.count("is the missing symbol") == 8


def test_source_behind_a_line_number_stays_with_its_error(compressor):
    errors = "".join(
        f"error[E0308]: mismatched types\n --> src/m{n}.rs:{n}:5\n  |\n{n} | foo(x)\n  | ^^^ not u8\n\n"
        for n in range(1, 400)
    )
    text = compressor.compress(f"{errors}error: could not compile app due to 399 previous errors\n").text
    assert text.count("mismatched types") == text.count("foo(x)") == text.count("not u8") == 1


def test_a_rare_line_comes_with_the_first_line_of_its_record(compressor):
    records = [
        f"# file: share/doc{n}.txt\n# owner: root\nuser::rw-\ngroup::r--\nother::---\n" for n in range(400)
    ]
    records[141] = records[141].replace("other::---", "other::rw-")
    view = compressor.compress("\n".join(records), tool="getfacl -R share")
    assert "847: # file: share/doc141.txt\n851: other::rw-" in view.text


def test_a_test_that_was_put_off_is_not_counted_as_failed(compressor):
    put_off = [
        f"  {n}) Cart adds {n}\n     # Temporarily skipped\n     # ./spec/cart.rb:{n}\n" for n in range(1, 9)
    ]
    failed = "  1) Cart sums\n     Failure/Error: expect(total).to eq(3)\n     # ./spec/cart.rb:40\n"
    text = "\n".join(["Pending:\n", *put_off, "Failures:\n", failed, "672 examples, 1 failure, 8 pending"])
    reply = compressor.retrieve(compressor.compress(text).ref, sql="select test from failures")
    assert reply.split("\n")[1:-1] == ["Cart sums"]


def test_a_place_spelled_in_words_is_a_diagnostic(compressor):
    lines = [f"src/m{n % 20}.js: line {n}, col 21, Missing semicolon." for n in range(600)]
    lines[300] = "src/m0.js: line 300, col 7, eval can be harmful."
    view = compressor.compress("\n".join(lines), tool="jshint src")
    assert lines[300] in view.text
    assert "Missing semicolon. ×599" in view.text


def test_a_pass_is_known_by_ok_before_its_time(compressor):
    lines = [f"{n}/900 unit:adds_{n}   {'SKIP' if n % 100 == 0 else 'OK  '}   0.01s" for n in range(900)]
    assert "891 lines report a pass, and 9 a skip" in compressor.compress("\n".join(lines), "meson test").text


def test_json_lines_that_open_with_a_time_are_a_log_and_a_letter_is_a_level(compressor):
    rows = [
        {"t": f"2026-03-01T08:{n // 60:02}:{n % 60:02}Z", "s": "I", "msg": f"served {n}"} for n in range(900)
    ]
    rows[500] |= {"s": "W", "msg": "cache is nearly full"}
    view = compressor.compress("\n".join(map(json.dumps, rows)))
    assert "Levels: I ×899, W ×1" in view.text
    assert "cache is nearly full" in view.text


def test_a_bare_label_comes_with_its_value(compressor):
    examples = [f"Trying:\n    total({n})\nExpecting:\n    {n}.5\nok" for n in range(600)]
    examples[300] = "Failed example:\n    total(2.675)\nExpected:\n    2.68\nGot:\n    2.67"
    view = compressor.compress(
        "\n".join([*examples, "599 passed and 1 failed."]), "python -m doctest -v a.py"
    )
    assert "1503: Expected:\n1504:     2.68\n1505: Got:\n1506:     2.67" in view.text


def test_a_line_of_a_short_record_comes_with_the_whole_record(compressor):
    keys = [f"pub   key/{n:04}AF 2024-03-06 [expires]\n      {n:08}\nuid   user{n}\n" for n in range(600)]
    keys[300] = keys[300].replace("expires", "revoked")
    view = compressor.compress("\n".join(keys), "gpg --list-keys")
    assert "[revoked]\n1202:       00000300\n1203: uid   user300" in view.text


def test_a_place_drawn_under_a_marked_headline_is_a_diagnostic(compressor):
    report = "  {} lint({}): {}\n   ,-[src/m{}.js:3:8]\n 3 | var a;\n   `----\n"
    reports = [report.format("!", "no-var", "Unexpected var", n) for n in range(400)]
    reports[200] = report.format("x", "no-eval", "eval can be harmful", 200)
    view = compressor.compress("\n".join(reports), "oxlint")
    assert "eval can be harmful\n1002:    ,-[src/m200.js:3:8]" in view.text
    assert "src/m200.js" in compressor.retrieve(
        view.ref, sql="select file from diagnostics where severity = 'error'"
    )


def test_the_slowest_of_many_named_steps_and_a_lone_zero_show(compressor):
    names = ["_".join(["test", *(chr(97 + int(digit)) for digit in str(n))]) for n in range(900)]
    timed = [f"  {name}:  .: (0.0000{n % 70 + 20})" for n, name in enumerate(names)]
    timed[456] = f"  {names[456]}:  .: (1.301647)"
    assert timed[456] in compressor.compress("\n".join(timed), "ruby test.rb").text
    loaded = stamped(f"INFO loaded {0 if n == 456 else 50 + n * 37 % 3000} rows" for n in range(900))
    assert "loaded 0 rows" in compressor.compress(loaded).text


def test_a_line_of_spaces_is_not_shown(compressor):
    lines = [*(f"PASS test_{n}" for n in range(2000)), "2000 passed", "      ", "done"]
    assert compressor.compress("\n".join(lines), "ward").text.count("2001: 2000 passed\n2003: done") == 1


def test_the_statuses_within_a_pattern_are_listed(compressor):
    answered = (f"  --> GET /products/{n} {404 if n % 5 == 4 else 200} {n % 30}ms" for n in range(1000))
    text = "\n".join(f"  <-- GET /products/{n}\n{line}" for n, line in enumerate(answered))
    assert "last on line 2000; 200 ×800, 404 ×200" in compressor.compress(text, "node app.js").text


def test_a_failure_that_speaks_of_something_pending_is_still_a_failure(compressor):
    report = "  1) Order is paid\n     Expected pending to equal paid\n     # ./spec/order.rb:40\n"
    text = f"Failures:\n\n{report}\n9 examples, 1 failure\n\nFAILED"
    reply = compressor.retrieve(compressor.compress(text).ref, sql="select test from failures")
    assert reply.split("\n")[1:-1] == ["Order is paid"]


@pytest.mark.parametrize("frame", ["copying {n}%", "copying {word}/{other}.dat"])
def test_an_error_that_progress_drew_over_shows(compressor, frame):
    frames = [frame.format(n=n, word=outputs.WORDS[n % 11], other="x" * (n % 97)) for n in range(2000)]
    frames[900] = "ERROR: cannot write x.db"
    text = "Compiling app v1\n" * 2000 + "\r".join(frames) + "\ndone\n"
    assert "ERROR: cannot write x.db" in compressor.compress(text, "./sync").text


def test_a_deep_line_shows_under_every_heading_above_it(compressor):
    def branch(n):
        leaf = "ERROR: disk is full" if n == 250 else "fine"
        return (
            "".join(f"{' ' * depth}level{depth} of {n}\n" for depth in range(6)) + f"      state is {leaf}\n"
        )

    text = compressor.compress("".join(map(branch, range(400))), "./tree").text
    assert re.findall(r"level(\d) of 250", text) == list("012345")


def test_an_odd_line_among_many_below_one_entry_shows(compressor):
    pushed = [f"   ok  topic/{n} -> topic/{n}" for n in range(200)]
    pushed[120] = " ! [held back] release -> release (protected branch)"
    messages = [*["INFO tick"] * 600, "\n".join(["INFO pushing", *pushed]), "INFO tick"]
    assert re.search(r"INFO pushing\n(.*\n)*?.*held back", compressor.compress(stamped(messages)).text)


def test_a_traceback_shows_the_innermost_frame_of_the_users_own(compressor):
    frames = ["/app/main.py", "/app/csv.py", *["/usr/lib/python3.12/re/_parser.py"] * 9]
    trace = "".join(f'  File "{file}", line {n}, in f\n    call_{n}()\n' for n, file in enumerate(frames, 1))
    text = "Compiling app v1\n" * 2000 + f"Traceback (most recent call last):\n{trace}re.error: bad name\n"
    assert re.search(r'/app/csv.py", line 2, in f\n.*call_2', compressor.compress(text, "./run").text)


def test_no_range_is_claimed_for_values_in_several_units(compressor):
    text = stamped(f"INFO query took {'9s' if n == 400 else f'{10 + n % 80}ms'}" for n in range(900))
    view = compressor.compress(text, "docker logs db")
    assert "took 9s  [9s stands out]" in view.text
    assert " to " not in view.text


def test_a_log_whose_lines_start_with_a_dash_and_a_time_is_no_list(compressor):
    view = compressor.compress(
        "".join(f"- {1772352000 + n} node-{n % 9} cache was flushed\n" for n in range(900))
    )
    assert view.kind == "log"
    assert view.fidelity == "summary"


def test_numbered_verdicts_are_no_table(compressor):
    lines = [f"{'not ' * (n == 212)}ok {n} - {outputs.WORDS[n % 11]} adds {n}" for n in range(1, 900)]
    view = compressor.compress("\n".join(lines), "prove -v")
    assert view.kind == "build"
    assert lines[211] in view.text


def test_a_numbered_line_shows_under_its_heading(compressor):
    steps = [f"{n:5} PASS{' again' * (n % 4)}" for n in range(1, 1500)]
    lines = ["Shard north", *steps, "Shard south", *steps[:699], "  700 error: lost its lock", *steps[700:]]
    text = compressor.compress("\n".join([*lines, "1 failed"]), "./build").text
    assert re.search(r"Shard south\n(.*\n)*?.* 700 error: lost its lock", text)
