"""A summary keeps the text that a tool was called for, and what the next call needs."""

import json
import random
import re

import pytest

from support import outputs
from support.views import line_with

CURSOR = "".join(random.Random(1).choices("abcdefABCDEF0123456789", k=420))
CHARGES = [{"id": f"ch_{n}", "amount": n * 7919 % 9973} for n in range(1500)]


def passage(seed, words):
    return " ".join(random.Random(seed).choices(outputs.WORDS, k=words)).capitalize() + "."


def hits(count, words):
    return [{"id": f"doc-{n}", "score": 0.99 - n / 1000, "text": passage(n, words)} for n in range(count)]


def test_hits_just_over_the_budget_stay_whole_from_the_top(compressor):
    found = hits(10, 330)
    view = compressor.compress(json.dumps(found), "search_docs")
    assert view.fidelity == "summary"
    assert [hit["id"] for hit in found[:6] if hit["text"] not in view.text] == []


def test_every_one_of_a_few_hits_is_named(compressor):
    view = compressor.compress(json.dumps(hits(10, 1000)), "search_docs")
    assert set(re.findall(r"doc-\d+", view.text)) == {f"doc-{n}" for n in range(10)}


def test_rows_that_find_no_room_are_counted_and_named(compressor):
    view = compressor.compress(json.dumps(hits(150, 50)), "list_comments")
    shown = len(re.findall(r"(?m)^\d+\|doc-", view.text))
    assert shown > 20
    assert f"{shown} of 150 rows" in view.text
    assert line_with(view, "Not shown, by id: doc-")


def test_prose_in_a_script_without_spaces_stays_whole(compressor):
    letters = "数据库连接超时修复任务普通发货退款客户订单"
    mails = [{"id": n, "words": "".join(random.Random(n).choices(letters, k=500))} for n in range(14)]
    assert mails[3]["words"] in compressor.compress(json.dumps(mails), "list_mails").text


def test_reports_held_as_fields_stay_whole(compressor):
    reports = {name: passage(name, 600) for name in outputs.WORDS[:7]}
    view = compressor.compress(json.dumps(reports), "run_agents")
    assert sum(report in view.text for report in reports.values()) >= 3
    assert [name for name in reports if f"{name}=" not in view.text] == []


def test_a_few_wide_records_show_every_field_while_there_is_room(compressor):
    pick = random.Random(2).random
    rows = [{"name": f"unit{n}", **{f"m{k}": round(pick(), 6) for k in range(60)}} for n in range(20)]
    view = compressor.compress(json.dumps(rows), "describe_units")
    assert [value for value in rows[0].values() if str(value) not in view.text] == []


def test_what_the_call_searched_for_is_shown_whole(compressor):
    found = hits(300, 50)
    found[211]["text"] += " The refund goes to the original card."
    view = compressor.compress(json.dumps(found), 'search_help {"query": "refund card"}')
    assert found[211]["text"] in view.text


@pytest.mark.parametrize(
    "page",
    [
        {"data": CHARGES, "next_cursor": CURSOR},
        {"data": CHARGES, "resumeFrom": CURSOR},
        {"data": CHARGES, "meta": {**{f"f{n}": n for n in range(30)}, "paging": {"next": {"after": CURSOR}}}},
        {
            "data": CHARGES,
            "links": [{"rel": "self", "href": "/c"}, {"rel": "next", "href": f"/c?at={CURSOR}"}],
        },
        [{"data": CHARGES[:700], "nextToken": "a" * 300}, {"data": CHARGES[700:], "nextToken": CURSOR}],
        {"edges": [{"node": row, "cursor": f"{row['id']}{CURSOR}"} for row in CHARGES[:200]]},
    ],
    ids=["field", "unknown name", "deep", "links", "pages", "last row"],
)
def test_a_cursor_is_never_clipped(compressor, page):
    assert CURSOR in compressor.compress(json.dumps(page), "list_charges").text


def test_a_hit_keeps_its_link(compressor):
    found = [{**hit, "url": f"https://example.org/{'part/' * 25}{hit['id']}"} for hit in hits(10, 400)]
    view = compressor.compress(json.dumps(found), "web_search")
    assert [hit["id"] for hit in found if hit["url"] not in view.text] == []


def test_a_list_of_passages_stays_whole_from_the_top(compressor):
    passages = [passage(n, 250) for n in range(20)]
    view = compressor.compress(json.dumps(passages), "fetch_chunks")
    assert [text for text in passages[:5] if text not in view.text] == []


def test_reports_that_are_each_too_long_share_the_room(compressor):
    reports = [{"agent": name, "report": passage(name, 4000)} for name in outputs.WORDS[:3]]
    view = compressor.compress(json.dumps(reports), "run_agents")
    assert [report["agent"] for report in reports if report["report"][:1200] not in view.text] == []


def test_a_schema_just_over_the_budget_shows_its_first_tables_whole(compressor):
    def columns(table):
        return {
            f"{word}_{table}{n}": ("text", "int")[n * table % 3 > 0]
            for n, word in enumerate(outputs.WORDS * 2)
        }

    view = compressor.compress(json.dumps({f"table_{n}": columns(n) for n in range(45)}), "get_schema")
    assert "in table_9:\n" + "\n".join(f" {name}|{kind}" for name, kind in columns(9).items()) in view.text
    assert "table_44" in view.text


def test_where_dates_are_ambiguous_the_failures_at_both_ends_show(compressor):
    rows = [
        {
            "at": f"03/01/2026 08:{n // 60:02}:{n % 60:02}",
            "level": "error" if n > 700 and n % 5 == 0 else "info",
        }
        for n in range(2000)
    ]
    view = compressor.compress(json.dumps(rows[::-1]), "query_logs").text
    assert rows[705]["at"] in view
    assert rows[1995]["at"] in view
