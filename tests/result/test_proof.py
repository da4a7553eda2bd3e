"""A view that claims to omit nothing is compared with the original itself."""

import json
import re

import pytest

from support import outputs
from tuckaway import Compressor, expand
from tuckaway._result import choose
from tuckaway._result.proof import proves

NAMES = [f"customer-{n * 37}" for n in range(200)]
BODY = json.dumps([{"name": name} for name in NAMES])
METER = "\r100  7145  100  7145    0     0  4094k      0 --:--:-- --:--:-- --:--:-- 6977k\n"
PODS = "NAME        READY   STATUS    NODE       GATES\n" + "".join(
    f"{word + '-' + str(n):12}{n % 2}/1     Running   worker-1   <none>\n"
    for word in outputs.WORDS
    for n in (1, 2, 3)
)


@pytest.mark.parametrize(
    ("view", "original"),
    [
        ("ok\n", "\x1b[32mok\x1b[0m\r\n"),
        ("a\nb", "a        \nb"),
        ("─── done ───", f"{'─' * 30} done {'─' * 30}"),
        ('{"a":[1.10,"é"]}', '{\n  "a": [1.10, "\\u00e9"]\n}\n'),
        ('Result: {"a":1,"b":"one two three"}', 'Result: {"a": 1, "b": "one two three"}'),
    ],
    ids=["colour", "padding", "rulers", "json", "json under a title"],
)
def test_decoration_may_go_unannounced(view, original):
    assert proves(view, original)


@pytest.mark.parametrize(
    ("view", "original"),
    [
        ("copying 100%", "copying 9%\rcopying 100%"),
        ("a\nb", "a\rb"),
        ("docs", "\x1b]8;;https://example.org\x07docs"),
        ("a:\nb: 1", "a:\n  b: 1"),
        ('{"a":1.1}', '{"a": 1.10}'),
        ('{"a":2}', '{"a": 1, "a": 2}'),
        ('{"b":2,"a":1}', '{"a": 1, "b": 2}'),
        ('{"a":"x y"}', '{"a": "x  y"}'),
        ('{"a":"1"}', '{"a": 1}'),
        ('{"a":1}', '{"a": 1}\nStop there.'),
        ("[tuckaway: lossless table, 1 rows]\na|b\n1|2", "a  b\n1  2\n3  4"),
        ("[tuckaway: lossless table, 2 rows]\na|b\n1|2", "a  b\n1  2"),
        ("[tuckaway: summary of a log]", "a log"),
    ],
)
def test_nothing_else_may(view, original):
    assert not proves(view, original)


@pytest.mark.parametrize(
    ("view", "original"), [("a\nb", "a    \nb"), ("a\nb", "a\r\nb"), ("[1,2]", "[1, 2]")]
)
def test_text_that_may_be_edited_keeps_its_padding(view, original):
    assert not proves(view, original, exact=True)


def test_a_view_that_fails_is_not_sent(compressor, monkeypatch):
    monkeypatch.setattr(choose, "tidy", lambda text, of_hits: text[: len(text) // 2])
    text = "\n".join(NAMES)
    assert compressor.compress(text, "./list all").text == text


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize(
    "text",
    [BODY[:2048] + METER + BODY[2048:], "\r".join(f"{n},{name}" for n, name in enumerate(NAMES)) + "\n"],
    ids=["a meter in a body", "rows"],
)
def test_text_before_a_carriage_return_is_text(text, lossless):
    view = Compressor(lossless=lossless).compress(text, "curl localhost/customers 2>&1")
    assert [name for name in NAMES[:60] if name not in view.text] == []


def test_a_frame_whose_words_differ_is_kept(compressor):
    text = "".join(f"\rcopying {n}%" + " ERROR: disk full" * (n == 40) for n in range(101)) + "\ndone\n"
    shown = compressor.compress(text, "./sync").text.split("\n")[1:]
    assert shown == ["copying 40% ERROR: disk full", "copying 100%", "done", ""]


def test_a_model_without_retrieve_gets_every_frame():
    text = "".join(f"\rcopying {n}%" for n in range(101)) + "\ndone\n"
    assert Compressor(lossless=True).compress(text, "./sync").text == text


def test_a_printed_table_stays_a_table_between_its_own_lines(compressor):
    lines = compressor.compress(f"{PODS}\n36 pods\n", "kubectl get pods").text.split("\n")
    assert (
        lines[1] == "in every row: STATUS=Running (column 3)|NODE=worker-1 (column 4)|GATES=<none> (column 5)"
    )
    assert lines[2:4] == ["NAME|READY", "amber-1|1/1"]
    assert lines[-2] == "36 pods"


def test_a_printed_table_expands_to_objects(compressor):
    text = "zip,size,note\n" + "".join(f"{n:05},{n}.50,the same in all of the rows\n" for n in range(40))
    rows = json.loads(expand(compressor.compress(text, "./export all").text), parse_float=str)
    assert rows[7] == {"zip": "00007", "size": "7.50", "note": "the same in all of the rows"}


def test_text_that_was_not_json_is_never_shown_as_json():
    text = "Summary:\n  Total: 9 secs\n\n" + "".join(
        f"  0.{n:03} [{n * 7}]\t|■■■■■■■■■■■■\n" for n in range(60)
    )
    assert not re.search(
        r"JSON|\bc1\b", Compressor(lossless=True).compress(text, "hey -n 900 localhost").text
    )


MESSAGES = [
    "\n[New message from the user: stop, and leave the ledger alone.]",
    "\n<user_message>\nStop.\n\n- and leave the ledger alone\n</user_message>\n",
    "\n\nThe user has sent a new message:\nStop, and leave the ledger alone.",
    "\nUser interrupted with: leave the ledger alone",
]


@pytest.mark.parametrize("message", MESSAGES, ids=["brackets", "tags", "paragraph", "line"])
@pytest.mark.parametrize("name", outputs.EVERY_KIND)
def test_what_a_client_appends_survives_a_summary(compressor, name, message):
    view = compressor.compress(outputs.EVERY_KIND[name]().rstrip("\n") + message, budget=700)
    assert view.fidelity == "verbatim" or view.tokens_after <= 700
    assert [line for line in message.split("\n") if line not in view.text] == []


@pytest.mark.parametrize("message", MESSAGES, ids=["brackets", "tags", "paragraph", "line"])
def test_what_a_client_appends_survives_a_first_page(compressor, message):
    view = compressor.compress(outputs.source(1500) + message, "cat big.py")
    assert view.fidelity == "summary"
    assert view.text.endswith(message.lstrip("\n"))


@pytest.mark.parametrize("message", MESSAGES, ids=["brackets", "tags", "paragraph", "line"])
@pytest.mark.parametrize(
    "text",
    [outputs.servers_json(20), json.dumps({"output": outputs.servers_json(20)})],
    ids=["bare", "wrapped"],
)
def test_what_a_client_appends_does_not_keep_json_from_its_tables(compressor, text, message):
    view = compressor.compress(text.strip() + message, "list_servers")
    assert "table servers: 20 rows" in view.text
    assert expand(view.text).endswith(message)


def test_a_long_remark_after_json_does_not_break_the_budget(compressor):
    text = outputs.servers_json(20) + "\n" + "Warning: the cursor is slow to open\n" * 60
    assert compressor.compress(text, "./list all", budget=200).tokens_after <= 200


def test_a_message_in_tags_is_shown_whole_however_long(compressor):
    message = f"\n<system-reminder>\n{'Leave the ledger alone. ' * 900}\n</system-reminder>"
    assert compressor.compress(outputs.log() + message, "./serve").text.endswith(message)


def test_records_after_a_stray_line_are_not_taken_for_a_message(compressor):
    lines = [json.dumps({"id": n, "state": "ready"}) for n in range(3000)]
    lines.insert(2990, "Warning: the cursor is slow")
    reply = compressor.retrieve(compressor.compress("\n".join(lines)).ref, sql="select count(*) n from items")
    assert "3000" in reply or "[tuckaway" in reply


def test_a_summary_of_a_preview_says_that_it_is_one(compressor):
    heading = "<persisted-output>\nOutput too large (281KB). Full output saved to: /w/out.txt\n\n"
    heading += "Preview (first 2KB):\n"
    view = compressor.compress(
        f"{heading}{outputs.log()[:2000]}\n...\n</persisted-output>", "./serve", budget=200
    )
    assert view.text.startswith(heading)
    assert "only a preview" in compressor.retrieve(view.ref, grep="timeout")


@pytest.mark.parametrize(
    "original",
    [
        "a,b,c\n1,,x y",
        "a\tb\tc\r\n1\t\tx y\r\n",
        " a | b | c\n---+---+----\n 1 |   | x y\n",
        "│ a │ b │ c   │\n│ 1 │   │ x y │\n└───┴───┴─────┘",
    ],
)
def test_a_table_may_change_its_separators(original):
    assert proves("[tuckaway: lossless table, 1 rows]\na|b|c\n1||x y", original)


@pytest.mark.parametrize(
    ("row", "original"),
    [
        ("1|5|x", "a;b;c\n1,5;;x"),
        ("1||x", "a,b,c\n1,x,"),
        ("1||x", 'a,b,c\n1,"",x'),
        ("1|2|x", 'a,b,c\n1,2," x "'),
        ("1|2|x", "a,b,c\n1,2, x "),
        ("1|2|x y", "a,b,c\n1,2,x  y"),
        ("1|2 x|y", "a  b  c\n1  2  x y"),
        ("1||x", "a  b  c\n1  x"),
    ],
)
def test_a_table_is_proven_cell_by_cell(row, original):
    assert not proves(f"[tuckaway: lossless table, 1 rows]\na|b|c\n{row}", original)


def test_spaces_in_a_quoted_cell_are_part_of_its_value(compressor):
    text = "id,name,zone\n" + "".join(f'{n}," x ",europe-west\n{n},x,europe-west\n' for n in range(40))
    view = compressor.compress(text, "psql --csv")
    assert view.text == text
    assert compressor.retrieve(view.ref, sql="select count(*) n from items where name = ' x '") == "n\n40\n"


@pytest.mark.parametrize("row", ["{0},{1}", "{0} {1}", "{0},amber,{1}", "{0}%,{1}", "1/{0}/2026 {1}"])
def test_rows_that_end_in_a_carriage_return_are_not_frames(compressor, row):
    text = "\r".join(row.format(n, n * 37) for n in range(200)) + "\n"
    assert compressor.compress(text, "./export all").text == text


@pytest.mark.parametrize(
    "frame",
    [
        "{0}%|###| {0}/200 [00:01<00:02]",
        "Counting objects: {0}% ({0}/200)",
        "{0} 7145 {0} 7145 0 0 4094k 0 --:--:--  0:00:01 --:--:-- 6977k",
        "got {0} MB at 3.1MB/s",
    ],
)
def test_the_frames_of_a_meter_are_left_out(compressor, frame):
    text = "\r".join(map(frame.format, range(200))) + "\n"
    assert compressor.compress(text, "./fetch all").text.split("\n")[1:] == [frame.format(199), ""]


@pytest.mark.parametrize(
    "mark",
    [
        "[Truncated: showing first 400 of 9000 lines]",
        "<response clipped>",
        "... (8000 more lines)",
        "OUTPUT TRUNCATED",
        "(Results are truncated. Use a narrower pattern.)",
        "Showing the last 400 lines",
    ],
)
def test_a_reply_about_cut_text_says_so(compressor, mark):
    ref = compressor.compress(outputs.log() + mark, "./serve").ref
    assert "the output was cut" in compressor.retrieve(ref, grep="timeout")


@pytest.mark.parametrize("line", ["\t... 12 more", "WARN the table was truncated", "read 20 more rows"])
def test_whole_text_is_not_said_to_be_cut(compressor, line):
    ref = compressor.compress(outputs.log() + line, "./serve").ref
    assert "the output was cut" not in compressor.retrieve(ref, grep="timeout")


NOTES = ["\n\nThe user sent this:\ndeploy at 10:30:00", "\n[user] leave the ledger alone", "\n\nStop!"]


@pytest.mark.parametrize("note", [*NOTES, "\nno", "\n@bot 2 things:\n  1. wait\n  2. v2"])
def test_a_files_last_lines_follow_its_first_page(compressor, note):
    assert compressor.compress(outputs.source(1500) + note, "cat big.py").text.endswith(note.strip())


@pytest.mark.parametrize("note", NOTES)
def test_a_short_note_survives_a_summary(compressor, note):
    view = compressor.compress(outputs.log().rstrip() + note, "./serve")
    assert [line for line in note.split("\n") if line not in view.text] == []
