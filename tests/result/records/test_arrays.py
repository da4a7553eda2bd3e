"""The tables that SQL finds in nested data, however a service spells its lists."""

import json

import pytest

ROWS = [[n, ("eu", "us")[n % 2], 3] for n in range(100)]
NAMES = ["day", "region", "signups"]


def answer(compressor, text, sql):
    return compressor.retrieve(compressor.compress(text).ref, sql=sql, strict=True).splitlines()[1]


def page(first):
    return [{"id": n, "state": "open"} for n in range(first, first + 60)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(page(0)) + json.dumps(page(60)),
        f"{json.dumps(page(0), indent=2)}\n{json.dumps(page(60), indent=2)}\n[]\n",
        json.dumps([page(0), page(60)]),
        json.dumps({"total": 120, "items": page(0)}) + json.dumps({"total": 120, "items": page(60)}),
        json.dumps([f"a{n}" for n in range(60)]) + json.dumps([f"b{n}" for n in range(60)]),
        f"{page(0)}\n{page(60)}",
    ],
    ids=["back to back", "indented", "in an array", "in envelopes", "of names", "of Python"],
)
def test_pages_are_one_table(compressor, text):
    assert answer(compressor, text, "select count(*) from items") == "120"


@pytest.mark.parametrize("rows", [ROWS, [{"id": n, "items": page(0)[:3]} for n in range(100)]])
def test_json_lines_of_rows_are_not_pages(compressor, rows):
    assert answer(compressor, "\n".join(map(json.dumps, rows)), "select count(*) from items") == "100"


def test_a_field_that_is_one_record_or_many_is_one_table(compressor):
    rows = [{"id": n, "item": ({"p": 2}, [{"p": 2}, {"p": 2}], None)[n % 3]} for n in range(90)]
    assert (
        answer(compressor, json.dumps(rows), "select sum(p), count(distinct _parent) from item") == "180|60"
    )


@pytest.mark.parametrize(
    "data",
    [
        {"columns": NAMES, "rows": ROWS},
        {"rows": ROWS, "meta": [{"name": name, "type": "x"} for name in NAMES]},
        {"manifest": {"schema": {"columns": [{"name": name} for name in NAMES]}}, "result": {"rows": ROWS}},
        {"series": [{"columns": NAMES, "rows": ROWS[:50]}, {"columns": NAMES, "rows": ROWS[50:]}]},
        {"rows": [NAMES, *ROWS]},
    ],
    ids=["names", "described", "far apart", "in each parent", "first row"],
)
def test_columns_named_apart_from_their_rows_have_those_names(compressor, data):
    sql = "select count(*), sum(signups) from rows where region != 'us'"
    assert answer(compressor, json.dumps(data), sql) == "50|150"


def test_a_list_that_only_has_the_right_length_names_no_columns(compressor):
    assert answer(compressor, json.dumps({"tags": NAMES, "rows": ROWS}), "select sum(c2) from rows") == "300"


def test_arrays_of_one_length_that_stand_side_by_side_are_columns(compressor):
    metrics = [
        {"id": name, "times": list(range(60)), "values": [size] * 60} for name, size in (("a", 1), ("b", 2))
    ]
    sql = "select count(*), sum([values]) from entries where _in = 'b' and times >= 50"
    assert answer(compressor, json.dumps({"metrics": metrics}), sql) == "10|20"
