"""The questions that are written for a user's own captures."""

import json
import re

import pytest

from tuckaway_bench._data.cases import Case
from tuckaway_bench._data.generated import prose
from tuckaway_bench._data.questions import generate_questions

NAMES = ("job", "bytes", "state", "tries")
ROWS = [(f"job-{n}", 100 + n, ("done", "idle")[n % 2], 1) for n in range(40)]
ROWS[17], ROWS[23] = ("job-17", 117, "stuck", 1), ("job-23", 9000, "idle", 1)
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


BOXED = "| {:8} | {:>6} | {:6} | {:5} |"
LAYOUTS = {
    "json": json.dumps({"jobs": RECORDS}),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "csv": lines("{},{},{},{}\r", [NAMES, *ROWS]),
    "aligned": lines("{:8} {:>6} {:6} {:>5} note", [NAMES, *ROWS]),
    "boxed": lines(BOXED, [NAMES, ("text", "int", "text", "int")]) + "+---+\n" + lines(BOXED, ROWS),
    "pairs": lines("job={} bytes={} state={} tries={}", ROWS),
    "blocks": lines("job = {}\nbytes = {}\nstate = {}\ntries = {}\n", ROWS),
}


def asked(text, type):
    return [q for q in generate_questions(Case("capture", "", "", text.encode())) if q.type == type]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_are_asked_for_the_odd_one_out_the_largest_a_field_and_their_number(layout):
    text = LAYOUTS[layout]
    assert [q.evidence for q in asked(text, "needle")] == [("job-17", "stuck"), ("job-23", "9000")]
    assert asked(text, "count")[0].answer == 40
    for lookup in asked(text, "lookup") or [None]:
        [row] = [row for row in ROWS if row[0] == lookup.evidence[0]]
        assert lookup.answer in map(str, row)


def test_a_listing_with_no_header_is_asked_for_its_largest_path():
    text = lines("{1}\t./out/{0}", ROWS)
    assert [q.answer for q in asked(text, "needle")] == ["./out/job-23; 9000"]


def test_a_table_with_shifted_cells_is_not_taken_for_records():
    text = lines("{:8} {:>6} {:6} {:>5} a note", [NAMES, *ROWS, ("job-40", "", "idle", 1)])
    assert not any("record" in q.question for q in asked(text, "lookup") + asked(text, "count"))


def test_a_log_is_asked_what_failed_once_what_was_slowest_what_fills_it_and_how_it_ends():
    log = [f"08:{n:02} served a page of item-{n} in {n}ms" for n in range(50)]
    log[10:10] = ["08:10 ERROR upstream was reset"] * 5
    log[30] = "08:25 \x1b[31mFATAL\x1b[0m the journal is full"
    log[40] = "08:35 served a page of item-35 in 1.5s"
    text = "\n".join([*log, "08:59 shutting down"])
    assert [q.answer for q in asked(text, "needle")] == ["FATAL the journal is full", "1.5s"]
    assert [q.answer for q in asked(text, "overview")] == ["served a page of", "shutting down"]
    assert [(q.question.split()[4], q.answer) for q in asked(text, "count")] == [("ERROR,", 5)]


def test_a_sentence_of_prose_is_not_asked_about_as_a_failure():
    text = lines("    Keep {0} beside its twin", ROWS) + "\n    so that the two cannot drift apart"
    assert asked(text, "needle") == []


HITS = [{"id": f"doc-{n}", "text": prose(n, 12)} for n in range(8)]


def test_records_with_long_texts_are_asked_for_words_from_deep_inside_them():
    texts = {hit["id"]: hit["text"] for hit in HITS}
    questions = asked(json.dumps(HITS), "text")
    assert len(questions) == 3
    for question in questions:
        key, before = re.search(r'whose id is (\S+), what follows "(.*)"', question.question).groups()
        assert f"{before} {question.answer}" in texts[key]
        assert texts[key].index(question.answer) >= len(texts[key]) // 2


def test_a_text_with_no_spaces_is_asked_about_too():
    hits = [
        {"id": f"doc-{n}", "text": "".join(map(chr, range(0x4E00 + 300 * n, 0x4F00 + 300 * n)))}
        for n in range(6)
    ]
    assert len(asked(json.dumps(hits), "text")) == 3


def test_short_fields_are_not_taken_for_texts():
    assert asked(LAYOUTS["json"], "text") == []
