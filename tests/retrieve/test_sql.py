"""SQL gives the right answer, in the data's own spelling, or says why it may not have."""

import datetime as dt
import json

import pytest

from support import outputs
from support.sql_inputs import COUNT, SUM, csv, numbers
from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._retrieve import sql


@pytest.fixture
def servers(compressor):
    return compressor.compress(outputs.servers_json(), "list_servers").ref


def records(cells):
    return json.dumps([{"id": at, "n": cell} for at, cell in enumerate(cells)])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select count(*) from servers where owner.login = 'amber'", "100"),
        ("select count(*) from servers s where s.owner.login = 'amber'", "100"),
        ("select count(*) from servers s where s.\"owner.login\" = 'amber'", "100"),
        ("select 'owner.login \"x\"' /* it's */ from servers -- \"\n limit 1", 'owner.login "x"'),
        ("select s.id from disks d join servers s on s._row = d._parent limit 1", "1001"),
        ("select regexp_extract(url, '/(\\d+)$') from servers where status regexp '^cr'", "1266"),
        ("select count(*) from lines, servers where n = 1", "400"),
        ("select count(*) from (select * from (servers)) join (select 1), disks", "159600"),
        ("with s as (select * from main.servers) select count(distinct zone) > 1 from s", "1"),
        ("select sum(value) from json_each('[1,2]')", "3"),
        ("select count(*) from sqlite_master where sql like '%owner.login%'", "1"),
    ],
)
def test_tables_and_columns_are_named_as_in_the_view(compressor, servers, query, expected):
    assert compressor.retrieve(servers, sql=query, strict=True).splitlines()[1:] == [expected]


def test_sql_alters_no_value(compressor):
    text = (
        '[{"n": 12345678901234567890123, "v": "1.10", "s": "9", "p": 2.50}, {"v": "007", "s": "10", "p": 3}]'
    )
    reply = compressor.retrieve(compressor.compress(text).ref, sql="select n, v, s, p from items order by s")
    assert reply == "n|v|s|p\n12345678901234567890123|1.10|9|2.50\nNULL|007|10|3\n"


@pytest.mark.parametrize("spell", [csv, records])
@pytest.mark.parametrize(
    ("cells", "query", "answer"),
    [
        ("3.1 3.10 3.9", "select count(*) from items where n = '3.10'", "20"),
        ("3.1 3.10 3.9", "select count(distinct n) from items", "3"),
        ("3.1 3.9", "select count(*) from items where n in ('3.10')", "0"),
        ("3.10 3.11", "select count(*) from items where n = '3.1'", "0"),
        ("3.10 3.11", "select min(n) from items", "3.10"),
        ("3.10 3.11", "select group_concat(distinct n) from items", "3.10,3.11"),
        ("00501 10001", "select min(n) from items", "00501"),
        ("00501 10001", "select count(*) from items where n > 600", "20"),
        ("00501 10001", "select count(*) from items where n = '501'", "0"),
        ("+4420 +4915", "select min(n), sum(n > 4500) from items", "+4420|20"),
        ("1e-05 2e-05", "select max(n) from items", "2e-05"),
        ("$5 $7", "select sum(case n when '$5' then 1 end) from items", "20"),
        ("5.00 7.00", "select n / 2 from items limit 1", "2.5"),
        ("9.50 10.25", "select count(*) from items where n >= '10'", "20"),
        ("9.50 10.25", "select count(*) from items having max(n) > 11", ""),
        ("9% 85% 100%", "select count(*) from items where n > '80%'", "40"),
        ("$9 $85", "select distinct n from items", "$9\n$85"),
        ("$40 $85", "select count(*) n from items where items.id is not null", "40"),
        ("4 n/a", "select count(n) from items", "20"),
        ("4 n/a", "select count(*) from items where n = 'n/a'", "20"),
    ],
)
def test_a_reply_holds_no_value_that_the_data_does_not(compressor, spell, cells, query, answer):
    reply = compressor.retrieve(compressor.compress(spell(cells.split() * 20)).ref, sql=query, strict=True)
    rows = [row for row in reply.splitlines()[1:] if not row.startswith("[tuckaway")]
    assert "\n".join(rows) == answer


TOKYO, BOSTON = "2026-03-01T10:00:00+09:00", "2026-03-01T05:00:00-05:00"
GIT = ["Mon Mar 2 09:00:00 2026 +0100", "Fri Apr 3 09:00:00 2026 +0200", "Wed Feb 4 09:00:00 2026 +0100"]


@pytest.mark.parametrize(
    ("cells", "query", "answer"),
    [
        ([TOKYO, BOSTON], "select n from items order by n desc limit 1", BOSTON),
        ([TOKYO, BOSTON], "select min(n), max(n) from items", f"{TOKYO}|{BOSTON}"),
        ([TOKYO, BOSTON], "select id from items where n > '2026-03-01T09:00:00Z'", "1"),
        ([TOKYO, BOSTON], "select id from items where n = '2026-03-01 01:00'", "0"),
        ([TOKYO, BOSTON], "select count(*) from items where n like '2026-03-01T10%'", "1"),
        ([TOKYO, BOSTON], "select id from items where n < datetime('2026-03-01', '+2 hours')", "0"),
        ([TOKYO, TOKYO], "select count(*) from items where n >= '2026-03-01 09:30'", "2"),
        (["2026-03-01T09:00:00", ""], "select count(*) from items where n > '2026-03-01 10:00'", "0"),
        (["2026-03-01T09:00:00", ""], "select id from items where n = ''", "1"),
        (GIT, "select id from items order by n", "2\n0\n1"),
        (GIT, "select count(*) from items where n >= '2026-03'", "2"),
        (GIT, "select strftime('%m', n) from items", "03\n04\n02"),
    ],
)
def test_times_compare_as_instants(ask, cells, query, answer):
    assert ask(records(cells), query) == (answer, "")


@pytest.mark.parametrize("test", ["n", "n = true", "n = 1", "n = 'true'", "n != 'False'"])
@pytest.mark.parametrize(
    "text", [records([False, True, None] * 9), csv(["False", "True", ""] * 9)], ids=["json", "csv"]
)
def test_a_boolean_is_tested_with_or_without_quotes(ask, text, test):
    assert ask(text, f"{COUNT} where {test} and n is not null and n != ''") == ("9", "")


@pytest.mark.parametrize("test", ["n is null", "n = ''"])
def test_a_blank_in_a_printed_table_is_null_or_empty(ask, test):
    assert ask(csv(["amber", "", "birch"] * 9), f"{COUNT} where {test}") == ("9", "")


@pytest.mark.parametrize(
    ("statistic", "answer"),
    [
        ("median(n)", "2.5"),
        ("percentile(n, 0), percentile(n, 100)", "1|10"),
        ("percentile(n, 75)", "4.75"),
        ("round(stddev(n), 3)", "4.082"),
        ("median(n) filter (where n > 99)", "NULL"),
        ("stddev(n) filter (where n = 1)", "NULL"),
    ],
)
def test_statistics(ask, statistic, answer):
    assert ask(records([10, 1, None, 3, 2]), f"select {statistic} from items") == (answer, "")


@pytest.mark.parametrize("name", ['"{}".items', "{}.items", "`{}`.ITEMS"])
def test_a_query_can_join_another_original(compressor, ask, name):
    plans = compressor.compress(json.dumps([{"id": n, "plan": {"name": "ab"[n % 2]}} for n in range(9)])).ref
    query = f"select sum(o.n) from items o join {name.format(plans)} u using (id) where plan.name = 'b'"
    assert ask(records(range(9)), query) == ("16", "")


def test_a_join_brings_the_warnings_and_the_columns_of_the_other_original(compressor, servers):
    other = compressor.compress(csv(numbers(), above=["a,1", "no row"])).ref
    assert f"In {other}: Warning: 1 line left out" in compressor.retrieve(
        servers, sql=f'select max(n) from "{other}".items'
    )
    assert f'Tables of "{other}"' in compressor.retrieve(servers, sql=f'select x from "{other}".items')


def test_a_join_stays_within_its_namespace(tmp_path):
    ours, theirs = (
        Compressor(store=tmp_path, settings=Settings(namespace=name)) for name in ("ours", "theirs")
    )
    own, other = ours.compress(csv(numbers())).ref, theirs.compress(csv(numbers("1{}"))).ref
    with pytest.raises(TuckawayError, match="unknown"):
        ours.retrieve(own, sql=f'select * from "{other}".items', strict=True)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ('select "nmae" from servers', r"no such column: nmae.*servers\(_row, id, name"),
        ("select * from machines", r"no such table.*servers\(.*disks\("),
        ("select 1 from lines where text regexp '('", "bad regex"),
        ("select percentile(id, 0.95) from servers", r"percentile\(x, 95\)"),
        ("select id) from (servers order by 9, '", "SQL error"),
    ],
)
def test_a_wrong_query_says_what_to_do(compressor, servers, query, advice):
    with pytest.raises(TuckawayError, match=advice):
        compressor.retrieve(servers, sql=query, strict=True)


@pytest.mark.parametrize(
    "query",
    [
        "attach '{file}' as other",
        "vacuum into '{file}'",
        "delete from servers",
        "pragma temp_store_directory = '/'",
        "select load_extension('{file}')",
        "select 1; drop table servers",
        "select length(zeroblob(900000000) || 'x')",
        "with r(s) as (select hex(randomblob(9e6)) union all select s from r) select * from r order by 1",
    ],
)
def test_sql_is_confined(compressor, servers, tmp_path, query):
    with pytest.raises(TuckawayError):
        compressor.retrieve(servers, sql=query.format(file=tmp_path / "out.db"), strict=True)
    assert not (tmp_path / "out.db").exists()
    assert compressor.retrieve(servers, sql="select count(*) n from servers") == "n\n400\n"


def test_an_endless_query_is_stopped(compressor, servers, monkeypatch):
    monkeypatch.setattr(sql, "QUERY_SECONDS", 0.5)
    endless = "with recursive r(n) as (select 1 union all select n + 1 from r) select count(*) from r"
    assert "ran over" in compressor.retrieve(servers, sql=endless)


@pytest.mark.parametrize(
    "text",
    [
        csv(numbers("{} kg")),
        csv([*numbers("${}"), "-$5", "$5"]),
        csv(["１２", *numbers()[1:], "−12"]),
        csv([*numbers(), "n/a", ""]),
        csv(numbers(), above=[",kg"]),
        csv(numbers(), below=["Total,19900"]),
        "".join(f'{{"n": {n}}},\n' for n in range(200)),
        json.dumps([{"n": n} for n in [*range(200), "", float("nan")]]),
        "<all>" + "".join(f"<items><id>a</id><n>{n}</n></items>" for n in [*range(200), ""]) + "</all>",
        repr([{"n": n, "ok": None} for n in range(200)]),
        "\n".join(["ID\xa0\xa0\xa0\xa0\xa0\xa0N", *(f"u{n:<4} {n:3}" for n in range(200))]),
    ],
    ids=range(11),
)
def test_numbers_as_people_write_them_add_up(ask, text):
    assert ask(text, "select sum(n), max(n), sum(n > 99), sum(n = 7) from items")[0] == "19900|199|100|1"


def test_thousands_are_told_by_the_small_values_that_lack_them(ask):
    assert ask(csv(f'"{n * 100:,}"' for n in range(200)), SUM) == ("1990000", "")


@pytest.mark.parametrize(
    ("text", "sql", "warning"),
    [
        (csv([*numbers("{}ms"), "2s"]), SUM, "n holds text"),
        (csv([*numbers(), "about 7"]), "select max(n) from items", "'about 7'"),
        (csv(numbers("${}")), "select sum(x) from (select n || '!' as x from items)", "holds text"),
        (csv(numbers("${}")), "select max(n * 2) from items where n like '$1%'", "n holds text"),
        (csv(numbers("3.{}")), "select max(n) from items", "both 3.1 and 3.10"),
        (
            csv([*numbers("{}ms"), "2s"]),
            "select id, n as took from items order by took desc limit 1",
            "n holds text",
        ),
        (csv(numbers("1798675{:03}")), f"{COUNT} where n > '2026-12-31'", "do not compare with a date"),
        (csv(numbers("01/02/2{:03}")), f"{COUNT} where n > '2026-12-31'", "n holds text"),
        (csv(numbers("{}:30")), "select max(n) from items", "n holds text"),
        (csv(numbers("01/02/2{:03}")), "select min(n) from items", "n holds text"),
        (csv(f"{n * 100:,}".replace(",", ".") for n in range(200)), SUM, "may mark thousands"),
        (csv(numbers(), above=["a,1", "Subtotal,1"]), SUM, "labelled as a total counted as a row (line 3"),
        (csv(numbers("{},x"), "id,n,k", above=["a,1,x", "Fruit,,"]), COUNT, "1 line with one cell"),
        (csv(numbers("{},x"), "id,n,k", above=["a,1,x", "b,2"]), COUNT, "line 3: b,2"),
        ("".join(f'{{"n": {n}{"," * (n == 9)}}}\n' for n in range(200)), SUM, "line 10"),
    ],
    ids=range(15),
)
def test_an_answer_that_may_be_wrong_comes_with_its_cause(ask, text, sql, warning):
    notice = ask(text, sql)[1]
    assert "Warning" in notice
    assert warning in notice


EPOCHS, DAYS = ["1798675200", "1798675201"], ["2026-03-01", "2026-03-02"]
VERSIONS, MEMORY = ["3.9", "3.11", "3.12"], ["5Mi", "50Mi", "500Mi"]


@pytest.mark.parametrize(
    ("cells", "clause", "advice"),
    [
        (["1/5/2026"], "where date(n) > '2020-01-01'", "date('1/5/2026') gave NULL"),
        (EPOCHS, "where date(n) = '2026-12-31'", "date(x, 'unixepoch')"),
        (DAYS, "where n > date('now', '-1 week')", "'-1 week') gave NULL"),
        (EPOCHS, "where n > date('2020-01-01')", "datetime(n, 'unixepoch')"),
        (EPOCHS, "where datetime('now', '-1 day') < n", "datetime(n, 'unixepoch')"),
        (EPOCHS, "where n = current_date", "datetime(n, 'unixepoch')"),
        (EPOCHS, "where n > '2026-03'", "plain number"),
        (DAYS, "where n > 1798675200", "unixepoch(n)"),
        (DAYS, "where n > unixepoch('2026-03-01')", "unixepoch(n)"),
        (DAYS, "where n > unixepoch() - 3600", "unixepoch(n)"),
        (DAYS, "where n > strftime('%s', 'now') - 3600", "unixepoch(n)"),
        (DAYS, "where n > date('now') - 7", "'-7 days'"),
        (DAYS, "where strftime('%Y', n) = 2026", "cast(strftime"),
        (VERSIONS, "where n >= '3.10'", "as versions 3.9 and 3.10"),
        (VERSIONS, "where n >= 3.10", "as versions 3.9 and 3.10"),
        (VERSIONS, "where n > '3.9'", "as versions 3.11 and 3.9"),
        (["3.8.1", "3.9.2"], "where n < '3.10'", "n holds text"),
        (["v3.9", "v3.11"], "where n >= 'v3.10'", "n holds text"),
        (DAYS, "where n > '03/01/2026'", "YYYY-MM-DD"),
        (MEMORY, "where n > '1Gi'", "plain number of Mi"),
        (MEMORY, "where n between '6Mi' and '1Gi'", "plain number of Mi"),
        (MEMORY, "having max(n) < '60Mi'", "n holds text"),
        (["5", "5000"], "where '1k' < n", "plain number"),
        (["4.0K", "1.2M", "512"], "having max(n) != ''", "convert each form"),
        (["2d", "5h", "7m"], "where n > '3h'", "convert each form"),
    ],
)
def test_a_comparison_that_misleads_says_what_to_write(ask, cells, clause, advice):
    assert advice in ask(records(cells * 20), f"select count(*), min(n) from items {clause}")[1]


@pytest.mark.parametrize(
    ("cells", "test", "count"),
    [
        (["2026-03-01 10:00:00+00", "2026-03-02 10:00:00+00", ""], "date(n) = '2026-03-01'", "20"),
        (["2026-03-01T10:00:00.000+0100"], "strftime('%H', n) = '09'", "20"),
        (["2026/03/01", "2026/03/02"], "julianday(n) - julianday('2026-03-01') = 1", "20"),
        (DAYS, "cast(strftime('%d', n) as integer) = 2", "20"),
        (DAYS, "strftime('%s', n) - strftime('%s', '2026-03-01') > 60", "20"),
        (DAYS, "strftime('%s', n) > strftime('%s', '2026-03-01')", "20"),
        (DAYS, "1 having max(n) > '2026-03-01'", "40"),
        (EPOCHS, "datetime(n, 'unixepoch') > date('2020-01-01') and id >= 0", "40"),
        (EPOCHS, "n > strftime('%s', '2020-01-01')", "40"),
        (VERSIONS, r"n like '3.%' and cast(regexp_extract(n, '[.](\d+)') as integer) >= 10", "40"),
        (["9.25", "9.75"], "n > 9.5 and n > '9.50'", "20"),
        (["10:00:00", "11:00:00"], "n > '10:30'", "20"),
    ],
)
def test_a_sound_comparison_is_right_and_has_no_warning(ask, cells, test, count):
    assert ask(records(cells * 20), f"{COUNT} where {test}") == (count, "")


@pytest.mark.parametrize(
    ("cells", "answer"), [(["0.10"] * 1900, "190.0|0.10"), (["1000000.10", "-1000000.00"] * 50, "5.0|0.05")]
)
def test_decimals_add_up_exactly(ask, cells, answer):
    assert ask(csv(cells), "select sum(n), avg(n) from items") == (answer, "")


def test_durations_sort_and_add_up(ask):
    rows = [(n, dt.timedelta(hours=n)) for n in range(49)]
    assert ask(repr(rows), "select max(c1), avg(c1) from items")[0] == "172800|86400.0"


def test_a_sound_query_on_text_has_no_warning(compressor):
    ref = compressor.compress(csv(f"2025-01-{n % 28 + 1:02}" for n in range(200))).ref
    reply = compressor.retrieve(ref, sql="select sum(id = 'u7'), max(n), sum(distinct length(id)) from items")
    assert reply == "sum(id = 'u7')|max(n)|sum(distinct length(id))\n1|2025-01-28|9\n"


def test_a_version_keeps_its_spelling(ask):
    assert ask(csv(numbers("1.{}"), "id,Version"), "select Version from items where id = 'u10'")[0] == "1.10"


def test_a_serial_number_names_a_record_that_has_no_name(ask):
    log = [{"revision": 90 - n, "paths": [{"path": "a"}, {"path": "b"}]} for n in range(40)]
    assert ask(json.dumps(log), "select _in from paths limit 1")[0] == "90"


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("select id, n as price from items order by price desc limit 1", "u199|$199"),
        ("select sum(x) from (select n x from items)", "19900"),
        ("select max(coalesce(n, 0)) from items", "199"),
        ("select id, n from items order by 2 desc limit 1", "u199|$199"),
        ("select sum(n * 2) from items where id like 'u%'", "39800"),
        ("select max(case when id like 'u%' then n end) from items", "199"),
        ("select count(*) from items where n not between 1 and 50", "150"),
        ("select count(*) from items where n > (select avg(n) from items)", "100"),
        ("select count(*) from items where (select avg(n) from items) < n", "100"),
        (
            "select sum(case when n like '$1%' then 1 end), sum(n = '$7'), max(length(n)) from items",
            "111|1|4",
        ),
        ("select sum(cast(substr(n, 2) as int)) from items where n <> '$0'", "19900"),
    ],
)
def test_a_column_with_a_unit_is_a_number_however_the_query_is_spelled(ask, sql, answer):
    assert ask(csv(numbers("${}")), sql)[0] == answer


def test_a_column_is_not_given_the_unit_of_its_namesake_in_another_table(ask):
    disks = [{"id": n, "size": f"{n} GB"} for n in range(3)]
    files = [{"id": n, "size": size} for n, size in enumerate(["900 MB", "2 GB", "5 KB"])]
    text = json.dumps({"disks": disks, "files": files})
    assert "size holds text" in ask(text, "select sum(f.size) from disks d join files f using (id)")[1]
