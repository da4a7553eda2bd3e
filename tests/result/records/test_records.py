"""Views of JSON, tables, XML and YAML."""

import json

import pytest

from support import outputs
from support.views import line_with


def test_the_one_failing_row_and_the_largest_value_are_named(compressor):
    rows = outputs.servers()["servers"]
    view = compressor.compress(outputs.servers_json())
    assert (view.kind, view.fidelity) == ("json", "summary")
    assert line_with(view, "running ×399", "crashed ×1", rows[266]["name"])
    assert line_with(view, "max 91000", rows[100]["name"])
    assert line_with(view, "next_page=abc")
    assert "https://" not in view.text


def test_a_long_list_of_names_gives_its_total_and_its_odd_member(compressor):
    hosts = [f"host-{n}.example.org" for n in range(5000)]
    hosts[2345] = "primary-db.internal"
    view = compressor.compress(json.dumps(hosts))
    assert line_with(view, " of 5,000 rows")
    assert "primary-db.internal" in view.text


def test_failing_rows_that_are_left_out_are_counted(compressor):
    rows = [
        {"id": f"job-{n}", "status": "failed" if n % 20 == 1 else "done", "n": n * 7} for n in range(2000)
    ]
    view = compressor.compress(json.dumps(rows))
    assert line_with(view, "failed ×100")
    assert 0 < view.text.count("|failed") < 100


def test_a_lone_child_is_not_put_under_the_first_record(compressor):
    data = outputs.servers()
    data["servers"][9]["alerts"] = [{"severity": "critical"}]
    assert "servers[0]" not in compressor.compress(json.dumps(data)).text


@pytest.mark.parametrize(
    ("make", "sql", "expected"),
    [
        (outputs.servers_json, "select count(*) from disks where mount = '/data'", "133"),
        (outputs.access_log, "select path from entries where status = 503", "/checkout"),
        (outputs.csv, "select `order` from items order by amount desc limit 1", "A333"),
        (lambda: outputs.csv("\t"), "select count(*) from items where state = 'paid'", "899"),
        (outputs.pods, "select RESTARTS from items where READY = '0/1'", "31 (2m ago)"),
        (outputs.long_listing, "select dir, name from files order by size desc limit 1", "data|file 99.txt"),
        (outputs.paths, "select count(*) from files where name = 'views.py'", "242"),
        (outputs.junit, "select name from testcase where failure.message is not null", "case_123"),
        (outputs.yaml_list, "select metadata.name from items where status.phase = 'Failed'", "amber-77"),
        (outputs.tree, "select _in from items where name = 'amber_birch_dune'", "amber > amber_birch"),
        (outputs.grep, "select count(distinct file) from hits", "60"),
        (outputs.html, "select Price from table1 where Plan = 'Pro'", "12"),
        (outputs.snapshot, "select ref, url from elements where name = 'order-250'", "l250|/orders/250"),
        (outputs.diagnostics, "select file from diagnostics where code = 'name-defined'", "src/kelp.py"),
        (outputs.log, "select count(*) from fields where duration = '9120ms'", "1"),
    ],
)
def test_every_format_with_records_has_tables(compressor, make, sql, expected):
    ref = compressor.compress(make()).ref
    assert compressor.retrieve(ref, sql=sql, strict=True).splitlines()[1:] == [expected]


def test_an_object_used_as_a_map_is_a_table(compressor):
    pools = {f"pool.{n}": {"queued": n % 5, "rejected": 40 * (n == 99)} for n in range(900)}
    view = compressor.compress(json.dumps({"pools": pools}))
    assert line_with(view, "40 ×1 (pool.99)")
    assert compressor.retrieve(view.ref, sql="select key from pools where rejected") == "key\npool.99\n"


def test_a_time_series_names_its_peak(compressor):
    series = [{"host": f"h{s}", "points": [[t, str(t * s % 17)] for t in range(300)]} for s in range(9)]
    series[4]["points"][50][1] = "88.5"
    assert line_with(compressor.compress(json.dumps(series)), "max 88.5 (h4")


def test_json_lines_and_json_in_a_string_are_read(compressor):
    rows = outputs.servers()["servers"]
    for text in ("\n".join(map(json.dumps, rows)), json.dumps({"content": [{"text": json.dumps(rows)}]})):
        view = compressor.compress(text)
        assert view.kind == "json"
        assert line_with(view, "crashed ×1", rows[266]["name"])


def test_json_that_is_cut_off_says_so(compressor):
    view = compressor.compress(outputs.servers_json()[:-9000] + "\n... [truncated]")
    assert "cut off" in view.text
    assert "crashed ×1" in view.text


def test_text_around_json_is_shown(compressor):
    view = compressor.compress(
        "HTTP/1.1 206 Partial Content\n\n" + outputs.servers_json() + "\nwarning: slow\n"
    )
    assert view.kind == "json"
    assert "206 Partial" in view.text
    assert "warning: slow" in view.text


def test_an_envelope_shows_the_text_that_it_carries(compressor):
    view = compressor.compress(outputs.envelope())
    assert all(part in view.text for part in ("assert 3 == 4", '"exit_code":1', "path=stdout"))
    assert compressor.retrieve(view.ref, path="stdout", lines="2") == "2: collected 600 items\n"


def test_a_psql_table_is_read(compressor):
    header, *rows = outputs.sales()
    lines = [" | ".join(header), "------+------+------+------", *(" " + " | ".join(row) for row in rows)]
    view = compressor.compress("\n".join([*lines, "(900 rows)"]))
    assert line_with(view, "failed ×1 (A500)")
    assert line_with(view, "(900 rows)")


@pytest.mark.parametrize("query", ["What zone is 1234 in?", "1234"])
def test_a_record_that_matches_the_query_shows_whole(compressor, query):
    view = compressor.compress(outputs.servers_json(), query=query)
    server = outputs.servers()["servers"][234]
    assert line_with(view, "|1234|", server["name"], server["zone"])
    assert f"url={server['url']}" in view.text


def test_a_query_works_without_spaces(compressor):
    rows = [{"id": n, "title": f"普通任务{n}", "score": n * 31 % 977} for n in range(2000)]
    rows[1500]["title"] = "修复数据库连接超时"
    view = compressor.compress(json.dumps(rows), query="哪个任务是关于数据库的")
    assert line_with(view, "|1500|", "修复数据库连接超时")


def test_columns_that_agree_until_late_each_show_their_outlier(compressor):
    rows = [
        {"id": f"n{n * 7919:x}", "retries": 9 * (n == 1500), "drops": 4 * (n == 1900)} for n in range(2000)
    ]
    view = compressor.compress(json.dumps(rows))
    assert line_with(view, "retries", "9 ×1")
    assert line_with(view, "drops", "4 ×1")


def test_a_rare_value_among_many_common_ones_shows(compressor):
    regions = [f"{outer} {inner}" for outer in outputs.WORDS[:4] for inner in outputs.WORDS]
    rows = [
        {"id": f"n{n * 7919:x}", "region": "nowhere" if n == 999 else regions[n % 44]} for n in range(3000)
    ]
    assert "nowhere" in compressor.compress(json.dumps(rows)).text


def test_failures_show_among_many_different_statuses(compressor):
    states = [f"Exited (0) {n} hours ago" if n % 7 == 0 else f"Up {n} hours" for n in range(600)]
    states[92], states[219] = "Exited (137) 2 hours ago", "Up 3 hours (unhealthy)"
    rows = (f"{n * 7919:<15x}{state:30}web_{n}" for n, state in enumerate(states))
    view = compressor.compress("\n".join([f"{'CONTAINER ID':15}{'STATUS':30}NAMES", *rows]))
    assert line_with(view, "(137)", "web_92")
    assert line_with(view, "unhealthy", "web_219")
    assert "in 2 rows it reads as trouble" in view.text


def test_links_show_where_they_are_the_data(compressor):
    links = [f"https://example.org/page/{n}" for n in range(900)]
    links[220] = "http://staging.internal/admin"
    view = compressor.compress(
        f"<urlset>{''.join(f'<url><loc>{link}</loc></url>' for link in links)}</urlset>"
    )
    assert links[0] in view.text
    assert links[220] in view.text


def test_a_history_of_commits_is_a_table(compressor):
    assert compressor.compress(outputs.commits(20)).fidelity == "verbatim"
    ref = compressor.compress(outputs.commits()).ref
    assert (
        compressor.retrieve(ref, sql="select _line from commits where subject like 'Revert%'")
        == "_line\n1201\n"
    )


def test_a_boolean_can_be_tested_as_the_view_spells_it(compressor):
    ref = compressor.compress('[{"a": {"paid": true}, "t": "true"}, {"a": {"paid": false}, "t": "x"}]').ref
    for test in ("a.paid = 'true'", "a.paid = true", "a.paid != 'false'", "t = 'true'"):
        assert compressor.retrieve(ref, sql=f"select _row from items where {test}") == "_row\n0\n"


@pytest.mark.parametrize(
    ("usual", "odd"),
    [("10.20.{0}.{0}", "192.168.1.77"), ("{1}-{0}.pdf", "notes-7.pem"), ("{1}@corp.test", "al@corp.biz")],
)
def test_a_value_that_starts_or_ends_unlike_the_rest_is_shown(compressor, usual, odd):
    values = [usual.format(n, "".join(chr(97 + int(digit)) for digit in str(n))) for n in range(3000)]
    values[1234] = odd
    assert odd in compressor.compress(json.dumps([{"value": value} for value in values])).text


def test_the_odd_row_of_a_wide_table_is_found_in_any_column(compressor):
    rows = [
        {"name": f"clip{n}", **{f"m{k}": n * (k + 7) % 101 for k in range(20)}, "rate": 44100}
        for n in range(300)
    ]
    rows[133]["rate"] = 22050
    assert line_with(compressor.compress(json.dumps(rows)), "clip133", "22050")


def test_json_lines_with_empty_messages_are_records(compressor):
    rows = [
        {"level": "info", "msg": "", "path": f"/shop/{n}", "status": 200, "size": n % 97} for n in range(900)
    ]
    rows[0], rows[500]["status"] = {"level": "info", "msg": "Starting"}, 502
    assert line_with(compressor.compress("\n".join(map(json.dumps, rows))), "502 ×1 (/shop/500)")


@pytest.mark.parametrize(
    ("usual", "most"), [("{}:{:02}:07", "13:15:13"), ("{}{:02} (4m ago)", "9,001 (1m ago)")]
)
def test_the_longest_time_and_the_largest_annotated_number_are_shown(compressor, usual, most):
    rows = [{"name": f"job{n}", "total": usual.format(n % 3 + 1, n % 60)} for n in range(2000)]
    rows[1234]["total"] = most
    assert f"job1234|{most}" in compressor.compress(json.dumps(rows)).text


def test_the_outliers_row_is_shown_unclipped(compressor):
    rows = [{"cost": 100 + n % 7, "place": f"{'src/' * 20}step_{n}{'/lib' * 20}"} for n in range(900)]
    rows[456]["cost"] = 90_000
    assert line_with(compressor.compress(json.dumps(rows)), "90000", rows[456]["place"])


def test_each_of_several_rare_values_names_its_row(compressor):
    rows = [{"name": f"package{n}", "licence": "MIT"} for n in range(2000)]
    for n, licence in enumerate(["ISC", "0BSD", "CC0", "Zlib", "MPL", "PSF", "GPL"], 1):
        rows[n * 100]["licence"] = licence
    assert line_with(compressor.compress(json.dumps(rows)), "MPL ×1 (package500)", "GPL ×1 (package700)")


def test_numbers_joined_by_a_colon_are_not_taken_for_times(compressor):
    rows = [{"name": f"web{n}", "ports": "8080:80"} for n in range(2000)]
    rows[700]["ports"] = "2222:22"
    assert line_with(compressor.compress(json.dumps(rows)), "8080:80 ×1999", "2222:22 ×1 (web700)")


def test_where_most_rows_fail_each_kind_of_failure_shows(compressor):
    rules = dict.fromkeys((300, 301, 302), "undefined-name")
    rows = [
        {"severity": "error", "rule": rules.get(n, f"rule-{outputs.WORDS[n % 11]}"), "message": f"at {n}"}
        for n in range(900)
    ]
    assert "undefined-name|at 300" in compressor.compress(json.dumps(rows), "check").text


def test_the_reason_for_a_failed_event_shows(compressor):
    events = [{"Action": ("run", "output", "pass")[n % 3], "Output": f"ok {n}"} for n in range(900)]
    events[400:400] = [
        {"Action": "build-output", "Output": "a_test.go:31:14: undefined: newScale"},
        {"Action": "build-fail"},
    ]
    view = compressor.compress("\n".join(map(json.dumps, events)), "go test -json")
    assert "undefined: newScale" in view.text


def test_a_failing_row_comes_with_the_message_of_its_failing_child(compressor):
    def job(n):
        state, message = ("failed", "disk quota is used up") if n == 77 else ("done", f"wrote part {n}")
        steps = [{"name": "fetch", "state": "done"}, {"name": "write", "state": state, "message": message}]
        return {"name": f"job-{n}", "state": state, "steps": steps}

    text = compressor.compress(json.dumps([job(n) for n in range(900)]), "list_jobs").text
    assert "job-77|failed\n    in steps: name=write, state=failed, message=disk quota is used up" in text


def test_a_table_without_a_header_counts_its_states_and_names_the_bad_ones(compressor):
    states = {0: "fail", 61: "cancel", 540: "cancel"}
    text = "".join(f"unit-{n}\t{states.get(n, 'pass')}\t{n % 9}m{n % 60}s\n" for n in range(900))
    view = compressor.compress(text, "gh pr checks")
    assert line_with(view, "pass ×897", "cancel ×2 (unit-61, unit-540)")
    assert "unit-0|fail" in view.text


def test_a_skipped_case_does_not_look_like_a_pass(compressor):
    cases = "".join(
        f'<testcase name="case_{n}" time="{n % 89}.5">{"<skipped/>" * (n % 100 == 0)}</testcase>\n'
        for n in range(3000)
    )
    lines = compressor.compress(f"<testsuite>\n{cases}</testsuite>").text.splitlines()
    assert next(line for line in lines if line.startswith("0|case_0|")).endswith("true")


def test_no_range_is_claimed_for_versions_or_codes(compressor):
    rows = [{"name": f"host{n}", "python": f"3.{n % 14}", "zip": f"{n * 37 % 9973:05}"} for n in range(2000)]
    assert "max" not in compressor.compress(json.dumps(rows)).text


def test_a_column_that_is_empty_in_every_shown_row_is_left_out(compressor):
    rows = [{"name": f"n{n}", "size": n % 97, "tag": "x" if 5 < n % 97 < 90 else None} for n in range(2038)]
    lines = compressor.compress(json.dumps(rows)).text.split("\n")
    assert "_row|name|size" in lines


def test_the_errors_of_an_envelope_show_beside_its_table(compressor):
    errors = [{"message": "Field 'cost' is hidden", "path": "orders"}, {"message": "Rate limit is near"}]
    page = {"orders": [{"id": n, "total": n * 31 % 977} for n in range(2000)], "errors": errors}
    assert line_with(compressor.compress(json.dumps(page)), "errors[1]:", "Rate limit is near")
