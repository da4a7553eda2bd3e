"""Printed tables become exact SQL tables, and SQL says so when an answer may be wrong."""

import json

import pytest

from support.layouts import LAYOUTS
from tuckaway._result.formats import recognise
from tuckaway._result.formats.printed import blocks, tabular
from tuckaway._result.records.shapes import Rows
from tuckaway._result.records.table import LINE
from tuckaway._text.source import Source
from tuckaway._text.values import as_text

COUNT = "select count(*) from items"
SUM = "select sum(n) from items"


@pytest.fixture
def ask(compressor):
    """The answer's rows, and the notice that came with them."""

    def ask(text, sql):
        reply = compressor.retrieve(compressor.compress(text).ref, sql=sql, strict=True)
        rows, _, notice = reply.partition("\n")[2].partition("[tuckaway: ")
        return rows.strip(), notice

    return ask


def csv(cells, header="id,n", above=(), below=()):
    return "\n".join([header, *above, *(f"u{at},{cell}" for at, cell in enumerate(cells)), *below])


def numbers(form="{}"):
    return [form.format(n) for n in range(200)]


@pytest.mark.parametrize(("seed", "size"), [(0, 120), (1, 400), (2, 30)])
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_cell_is_read_as_it_was_printed(name, seed, size):
    text, header, rows = LAYOUTS[name](seed, size)
    shape = recognise(Source(text))
    shape = shape if isinstance(shape, Rows) else tabular.parse_any(shape.source)
    columns = {name: cells for name, cells in shape.table.columns.items() if name != LINE}
    assert list(columns) == (header or [f"c{n + 1}" for n in range(len(rows[0]))])
    assert [[as_text(cell or "") for cell in row] for row in zip(*columns.values(), strict=True)] == rows
    assert (shape.caveats, set(shape.stray_lines) - shape.frame) == ([], set())


@pytest.mark.parametrize("name", ["docker_ps", "pandas", "psql", "mount", "sqlplus"])
def test_a_message_among_the_rows_is_named_and_not_counted(ask, name):
    lines = LAYOUTS[name]().text.split("\n")
    lines.insert(50, "lsof: WARNING: cannot stat() file system /run/user")
    count, notice = ask("\n".join(lines), COUNT)
    assert (count, "line 51" in notice) == ("120", True)


@pytest.mark.parametrize("name", ["ps", "uniq_counts", "cpuinfo"])
def test_output_that_was_cut_is_warned_of(ask, name):
    lines = LAYOUTS[name]().text.split("\n")
    lines[60:90] = ["... [30 lines truncated] ..."]
    assert "line 61 says that the output was cut" in ask("\n".join(lines), COUNT)[1]


@pytest.mark.parametrize(("first", "second"), [(10, 200), (200, 10)])
def test_tables_of_one_kind_of_thing_are_joined(ask, first, second):
    text = (
        f"{LAYOUTS['netstat'](0, first).text}Active UNIX sockets\n{LAYOUTS['unix_sockets'](0, second).text}"
    )
    answer, notice = ask(text, "select count(*), sum(Proto = 'unix'), max(_line) from items")
    assert (answer, "joins 2 tables" in notice) == (f"210|{second}|214", True)


def test_a_table_of_something_else_is_left_out(ask):
    functions = ["LINES  CALLS  FUNCTION", *(f"{n:5}  {n % 7:5}  f{n}" for n in range(200))]
    files = ["LINES  FUNCTIONS  FILE", *(f"{900 + n:5}  {n:9}  m{n}.py" for n in range(20))]
    answer, notice = ask("\n".join([*functions, "", *files]), "select sum(LINES) from items")
    assert (answer, "21 lines left out" in notice) == ("19900", True)


def test_a_block_about_the_whole_is_no_record(ask):
    blocks = [f"Path = f{n}\nSize = {n}\nMode = rw\nOwner = amber\n" for n in range(90)]
    assert ask("\n".join(["Path = all.zip\nType = zip\n", *blocks]), COUNT)[0] == "90"


def test_a_block_may_have_several_keys_on_a_line_and_text_between_them(ask):
    block = "File: f{0}\nSize: {0}\tBlocks: 8     Links: 1\nLicence: MIT\nAll rights kept\nOwner: amber\n"
    text = "".join(map(block.format, range(90)))
    answer = ask(text, "select sum(Size), sum(Blocks), sum(Licence like '%kept') from items")
    assert answer == ("4005|720|90", "")


@pytest.mark.parametrize(
    "text",
    [
        csv(numbers("{} kg")),
        csv(numbers("${}.00")),
        csv([*numbers("${}"), "-$5", "$5"]),
        csv(numbers("+{}")),
        csv(numbers("{:05}")),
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
    ids=range(14),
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
        (csv(numbers("${}")), "select sum(x) from (select trim(n) as x from items)", "holds text"),
        (
            csv([*numbers("{}ms"), "2s"]),
            "select id, n as took from items order by took desc limit 1",
            "took holds text",
        ),
        (csv(numbers("{}:30")), "select max(n) from items", "n holds text"),
        (csv(numbers("{} kg")), "select id, n from items order by 2 desc limit 1", "n holds text"),
        (csv(numbers("{}%")), "select count(*) from items where n > '80%'", "n holds text"),
        (csv(numbers("01/02/2{:03}")), "select min(n) from items", "n holds text"),
        (csv(f"{n * 100:,}".replace(",", ".") for n in range(200)), SUM, "may mark thousands"),
        (csv(numbers(), above=["a,1", "Subtotal,1"]), SUM, "'Subtotal' labels 1 row"),
        (csv(numbers("{},x"), "id,n,k", above=["a,1,x", "Fruit,,"]), COUNT, "1 row with one cell"),
        (csv(numbers("{},x"), "id,n,k", above=["a,1,x", "b,2"]), COUNT, "line 3: b,2"),
        ("".join(f'{{"n": {n}{"," * (n == 9)}}}\n' for n in range(200)), SUM, "line 10"),
    ],
    ids=range(13),
)
def test_an_answer_that_may_be_wrong_comes_with_its_cause(ask, text, sql, warning):
    notice = ask(text, sql)[1]
    assert "Warning" in notice
    assert warning in notice


def test_a_sound_query_on_text_has_no_warning(compressor):
    ref = compressor.compress(csv(f"2025-01-{n % 28 + 1:02}" for n in range(200))).ref
    reply = compressor.retrieve(ref, sql="select sum(id = 'u7'), max(n), sum(distinct length(id)) from items")
    assert reply == "sum(id = 'u7')|max(n)|sum(distinct length(id))\n1|2025-01-28|9\n"


def test_a_version_keeps_its_spelling(ask):
    assert ask(csv(numbers("1.{}"), "id,Version"), "select Version from items where id = 'u10'")[0] == "1.10"


@pytest.mark.parametrize(
    "text",
    [
        "import (\n" + "".join(f'\t"pkg{n}"\n' for n in range(90)) + ")\n",
        "".join(f"eth{n} has mtu 1500 UP\n    link/ether aa-{n} brd ff\n" for n in range(40)),
    ],
    ids=["source", "outline"],
)
def test_text_that_is_merely_regular_has_no_table(text):
    assert tabular.parse_any(Source(text)) is None


def test_a_serial_number_names_a_record_that_has_no_name(ask):
    log = [{"revision": 90 - n, "paths": [{"path": "a"}, {"path": "b"}]} for n in range(40)]
    assert ask(json.dumps(log), "select _in from paths limit 1")[0] == "90"


def test_rows_that_a_short_cell_shifts_to_the_left_are_rows(ask):
    rows = [
        f"-rw-r--r-- www-data www-data {n * 37:8} Tue, 2024-04-16 19:59:57 srv/{n}.jpg" for n in range(400)
    ]
    rows[:0] = [
        f"drwxr-xr-x root   root   {0:8} Tue, 2024-04-16 04:41:08 {name}" for name in ("srv", "srv/a")
    ]
    assert ask("\n".join(rows), COUNT) == ("402", "")


def test_pairs_of_codes_are_not_read_as_decimals(ask):
    devices = ["254,0", "1,3", "37412", "254,0"]
    rows = (f"python  {n:5}  {devices[n % 4]:>6}  /srv/{n}" for n in range(200))
    text = "\n".join(["COMMAND    FD  DEVICE  NAME", *rows])
    assert ask(text, f"{COUNT} where DEVICE = '254,0'")[0] == "100"


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("select id, n as price from items order by price desc limit 1", "u199|$199"),
        ("select sum(x) from (select n x from items)", "19900"),
        ("select max(coalesce(n, 0)) from items", "199"),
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


def test_types_under_a_drawn_header_are_not_a_header_of_their_own(ask):
    head = [
        "│ id   ┆ site ┆ n   │",
        "│ ---  ┆ ---  ┆ --- │",
        "│ str  ┆ str  ┆ i64 │",
        "╞══════╪══════╪═════╡",
    ]
    rows = [f"│ u{n:<3} ┆ Graz ┆ {n:<3} │" for n in range(200)]
    text = "\n".join(["┌──────┬──────┬─────┐", *head, *rows, "└──────┴──────┴─────┘"])
    assert ask(text, "select count(*), sum(n) from items") == ("200|19900", "")


def test_padding_inside_a_heading_does_not_turn_the_bars_into_columns(ask):
    rows = [f"{n:5} | 04.03.2024 14:18:18 | bin/{n}.dll" for n in range(200)]
    text = "\n".join(["    n | Date       Time     | Name", "------+---------------------+-----", *rows])
    assert ask(text, "select * from items limit 1") == ("3|0|04.03.2024 14:18:18|bin/0.dll", "")


def test_the_first_of_some_barred_rows_is_not_taken_for_their_header(ask):
    rows = [
        f"symbol_{n:<13}|{'':8}|{'WEAK' if n % 2 else 'GLOBAL':6}|FUNC    |{'':8}|    |UNDEF"
        for n in range(200)
    ]
    rows[0] = f"{'VERSION_1':20}|00000000|GLOBAL|OBJECT  |00000000|    |ABS"
    title = "Symbols from a.so:\n\nName                 Value    Class  Type     Size     Line Section\n"
    assert ask("\n".join([title, *rows]), COUNT)[0] == "200"


def test_unlabelled_subtotals_are_given_away_by_the_printed_total(ask):
    def row(name, n):
        return f"{name:20}  {n:6}  {3 * n:6}"

    groups = [
        [row(kind, sum(range(100))), *(row(f"{kind}/{n}.x", n) for n in range(100))] for kind in ("Go", "C")
    ]
    text = "\n".join(
        [f"{'Name':20}  {'n':>6}  {'bytes':>6}", *groups[0], *groups[1], "-" * 36, row("Total", 9900)]
    )
    assert "twice the printed total" in ask(text, SUM)[1]


def test_two_words_above_a_rule_do_not_make_entries_a_table(compressor):
    entries = [
        f"{'-' * 28}\nrevision 1.{n}\ndate: 2024/09/03;  author: al;\nTune quota {n} after a test"
        for n in range(300)
    ]
    assert compressor.compress("\n".join(["service limits", *entries]), "rlog a.conf").kind != "table"


def test_keys_at_the_end_of_records_do_not_make_rows_that_straddle_them():
    def group(n):
        head = f"Group {n}: (Blocks {n}-9)\n  Bitmap at {n} (+1)\n  7 free blocks"
        return f"{head}\n  Free blocks: {n}-9\n  Free inodes: 1-{n}\n  Flags: none"

    assert blocks.parse(Source("\n".join(map(group, range(100))))) is None
