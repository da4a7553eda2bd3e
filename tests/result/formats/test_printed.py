"""Printed tables become exact SQL tables, and SQL says so when an answer may be wrong."""

import pytest

from support.layouts import LAYOUTS
from support.outputs import WORDS
from support.sql_inputs import COUNT, SUM, csv, numbers
from tuckaway._result.formats import recognise
from tuckaway._result.formats.printed import blocks, tabular
from tuckaway._result.records.shapes import Rows
from tuckaway._result.records.table import LINE
from tuckaway._text.source import Source
from tuckaway._text.values import as_text


@pytest.mark.parametrize(("seed", "size"), [(0, 120), (1, 400), (2, 30)])
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_cell_is_read_as_it_was_printed(name, seed, size):
    text, header, rows = LAYOUTS[name](seed, size)
    shape = recognise(Source(text))
    shape = shape if isinstance(shape, Rows) else tabular.parse_any(shape.source)
    columns = {name: cells for name, cells in shape.table.columns.items() if name != LINE}
    assert list(columns) == (header or [f"c{n + 1}" for n in range(len(rows[0]))])
    assert [[as_text(cell or "") for cell in row] for row in zip(*columns.values(), strict=True)] == rows
    assert shape.caveats == []


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_count_is_right_or_the_reply_names_the_line_that_it_doubts(ask, name):
    lines = LAYOUTS[name]().text.rstrip().split("\n")
    lines.insert(50, "Connection to the server was reset, trying again")
    count, notice = ask("\n".join(lines), COUNT)
    assert count == "120" or "line 51" in notice


@pytest.mark.parametrize(
    ("name", "quoted"), [("coverage", "TOTAL"), ("netstat", "Active"), ("psql", "120 rows")]
)
def test_titles_and_totals_are_quoted_in_the_reply(ask, name, quoted):
    assert quoted in ask(LAYOUTS[name]().text, COUNT)[1]


@pytest.mark.parametrize("dashes", ["-", "--"])
def test_a_row_of_dashes_is_a_row(ask, dashes):
    assert ask(csv(numbers(), above=["a,1", f"{dashes},{dashes}"]), COUNT) == ("202", "")


@pytest.mark.parametrize("row", ["| -- | -- |", ",,"])
def test_a_row_that_could_be_drawing_is_named(ask, row):
    form = "| u{0} | {0} |" if "|" in row else "u{0},{0},x"
    lines = ["| id | n |\n|---|---|" if "|" in row else "id,n,k", *numbers(form)]
    lines.insert(90, row)
    assert row in ask("\n".join(lines), COUNT)[1]


def test_a_first_line_that_may_be_a_row_is_named_as_the_header(ask):
    text = "\n".join(f"{first},{second}" for first, second in zip(WORDS, reversed(WORDS), strict=True))
    assert "taken for the header" in ask(text, COUNT)[1]


def test_rows_whose_cells_outgrow_their_columns_are_cut_by_their_words(ask):
    rows = [f"{'root':6} {n:3} {7**n % 10**9:4} {'S':4} sh -c job{n}" for n in range(200)]
    text = "\n".join([f"{'USER':6} PID  VSZ STAT COMMAND", *rows])
    assert ask(text, "select sum(PID), count(distinct COMMAND) from items where STAT = 'S'") == (
        "19900|200",
        "",
    )


def test_text_that_wraps_in_its_column_continues_its_row(ask):
    rows = (f"job{n:<4}  {n:4}  retry after the\n{'':15}window has closed" for n in range(90))
    count, notice = ask(
        "\n".join(["JOB         N  REMARK", *rows]), f"{COUNT} where REMARK like '%the window%'"
    )
    assert count == "90"
    assert "90 lines read as continuing the row above" in notice


REPORTS = {
    "plan": "QUERY PLAN\n"
    + "".join(f"|  {'|  ' * (n % 3)}|--SCAN t{n} USING INDEX i{n}\n" for n in range(30)),
    "load test": "".join(
        f"  {word:.<20}: avg={n}ms    min=1ms    max={9 * n}ms\n" for n, word in enumerate(WORDS)
    ),
    "nested object": "".join(
        f"{word}:\n  Type:   disk\n  Ready:  True\n  Size:   {n}\n" for n, word in enumerate(WORDS)
    ),
    "labels": "".join(f"{word.title() + ' size:':24} {n}\n" for n, word in enumerate(WORDS)),
    "tree": "".join(f"{'│   ' * (n % 3)}├── {word}  {n}\n" for n, word in enumerate(WORDS * 3)),
}


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_or_a_tree_is_no_table(name):
    assert recognise(Source(REPORTS[name])).kind != "table"


@pytest.mark.parametrize("name", ["docker_ps", "pandas", "psql", "mount", "sqlplus"])
def test_a_message_among_the_rows_is_named_and_not_counted(ask, name):
    lines = LAYOUTS[name]().text.split("\n")
    lines.insert(50, "lsof: WARNING: cannot stat() file system /run/user")
    count, notice = ask("\n".join(lines), COUNT)
    assert count == "120"
    assert "line 51" in notice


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
    assert answer == f"210|{second}|214"
    assert "a further table, whose rows are included" in notice


def test_a_table_of_something_else_is_left_out(ask):
    functions = ["LINES  CALLS  FUNCTION", *(f"{n:5}  {n % 7:5}  f{n}" for n in range(200))]
    files = ["LINES  FUNCTIONS  FILE", *(f"{900 + n:5}  {n:9}  m{n}.py" for n in range(20))]
    answer, notice = ask("\n".join([*functions, "", *files]), "select sum(LINES) from items")
    assert answer == "19900"
    assert "21 lines left out" in notice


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
        "import (\n" + "".join(f'\t"pkg{n}"\n' for n in range(90)) + ")\n",
        "".join(f"eth{n} has mtu 1500 UP\n    link/ether aa-{n} brd ff\n" for n in range(40)),
    ],
    ids=["source", "outline"],
)
def test_text_that_is_merely_regular_has_no_table(text):
    assert tabular.parse_any(Source(text)) is None


def test_rows_that_a_short_cell_shifts_to_the_left_are_rows(ask):
    rows = [
        f"-rw-r--r-- www-data www-data {n * 37:8} Tue, 2024-04-16 19:59:57 srv/{n}.jpg" for n in range(400)
    ]
    rows[:0] = [
        f"drwxr-xr-x root   root   {0:8} Tue, 2024-04-16 04:41:08 {name}" for name in ("srv", "srv/a")
    ]
    assert ask("\n".join(rows), COUNT)[0] == "402"


def test_pairs_of_codes_are_not_read_as_decimals(ask):
    devices = ["254,0", "1,3", "37412", "254,0"]
    rows = (f"python  {n:5}  {devices[n % 4]:>6}  /srv/{n}" for n in range(200))
    text = "\n".join(["COMMAND    FD  DEVICE  NAME", *rows])
    assert ask(text, f"{COUNT} where DEVICE = '254,0'")[0] == "100"


def test_types_under_a_drawn_header_are_not_a_header_of_their_own(ask):
    head = [
        "│ id   ┆ site ┆ n   │",
        "│ ---  ┆ ---  ┆ --- │",
        "│ str  ┆ str  ┆ i64 │",
        "╞══════╪══════╪═════╡",
    ]
    rows = [f"│ u{n:<3} ┆ Graz ┆ {n:<3} │" for n in range(200)]
    text = "\n".join(["┌──────┬──────┬─────┐", *head, *rows, "└──────┴──────┴─────┘"])
    assert ask(text, "select count(*), sum(n) from items")[0] == "200|19900"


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


def test_the_printed_total_stands_beside_a_sum_that_counts_subtotals(ask):
    def row(name, n):
        return f"{name:20}  {n:6}  {3 * n:6}"

    groups = [
        [row(kind, sum(range(100))), *(row(f"{kind}/{n}.x", n) for n in range(100))] for kind in ("Go", "C")
    ]
    text = "\n".join(
        [f"{'Name':20}  {'n':>6}  {'bytes':>6}", *groups[0], *groups[1], "-" * 36, row("Total", 9900)]
    )
    assert "Total 9900" in ask(text, SUM)[1]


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

    assert blocks.parse("\n".join(map(group, range(100))).split("\n")) is None
