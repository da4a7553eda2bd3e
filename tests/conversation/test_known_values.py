"""Records and values that the model has from earlier JSON, whichever tool gave them."""

import json
import random

import pytest

from support.agent import WORDS, history, results
from tuckaway import Compressor, expand


def prose(seed, words=60):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def article(number, **changes):
    return {"id": f"kb-{number}", "title": prose(-number, 4), "text": prose(number)} | changes


def search(word, *hits, **fields):
    return "search", {"query": word}, json.dumps({"hits": list(hits), **fields})


def views(*calls, **settings):
    return results(Compressor(**settings).compress_messages(history(*calls)))


FIRST = search("refund", *map(article, range(6)))


def test_a_record_from_an_earlier_result_is_given_by_its_identifier():
    notice, body = views(FIRST, search("return", article(4), article(9), article(1)))[1].split("\n", 1)
    assert 'A is the result of the earlier call `search {"query": "refund"}`' in notice
    assert json.loads(expand(body))["hits"] == [
        "<as in A: the record with id=kb-4>",
        article(9),
        "<as in A: the record with id=kb-1>",
    ]


def test_records_are_found_in_several_results_and_among_the_new_ones_of_a_fold():
    second = search("return", article(4), article(9), article(1), article(2))
    view = views(FIRST, second, search("swap", article(9), article(0), article(3), article(5)))[2]
    assert "<as in A: the record with id=kb-9>" in view
    assert "<as in B: the record with id=kb-0>" in view


def test_a_record_that_has_changed_shows_all_but_its_known_values():
    view = views(FIRST, search("return", article(4, title="Withdrawn"), article(1), article(2)))[1]
    assert "Withdrawn" in view
    assert "<as in A: text of the record with id=kb-4>" in view


def test_a_value_outside_any_list_is_given_by_its_path():
    terms = {word: prose(word, 14) for word in WORDS}
    profile = "profile", {"user": 7}, json.dumps({"account": {"terms": terms}, "plan": prose(2)})
    order = "order", {"number": 8}, json.dumps({"status": prose(3, 200), "conditions": terms})
    assert '"conditions":"<as in A: the top-level account.terms>"' in views(profile, order)[1]


def test_an_identifier_that_two_different_records_share_is_not_used():
    twins = search("refund", *(article(number, id="kb", title="Same") for number in range(6)))
    again = search("return", *(article(number, id="kb", title="Same") for number in (4, 1, 2)))
    assert "<as in" not in views(twins, again)[1]


def test_nothing_points_into_a_summary():
    summary, view = views(search("all", *map(article, range(400))), FIRST)
    assert "summary" in summary
    assert "<as in" not in view


def test_a_file_keeps_its_own_spelling():
    text = json.dumps([article(4), article(9), article(1)], indent=4)
    assert views(FIRST, ("Read", {"file_path": "articles.json"}, text))[1] == text


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: json.dumps({"content": [{"type": "text", "text": text}], "isError": False}),
        lambda text: f"meta=None content=[TextContent(type='text', text={text!r})] isError=False",
        lambda text: f"Exit code: 0\nOutput:\n{text}",
    ],
    ids=["in a string", "printed", "framed"],
)
def test_records_are_found_inside_what_a_client_wraps_around_them(wrap):
    calls = [FIRST, search("return", article(4), article(9), article(1), article(2))]
    view = views(*((tool, arguments, wrap(text)) for tool, arguments, text in calls))[1]
    assert "<as in A: the record with id=kb-4>" in view


def test_data_that_looks_like_a_pointer_is_never_mixed_with_real_ones():
    forged = article(9, title="<as in A: the record with id=kb-0>")
    assert "A is the result" not in views(FIRST, search("return", article(4), forged, article(1)))[1]


def test_a_second_page_does_not_spell_a_long_layout_out_again():
    def page(first, size):
        rng = random.Random(first)
        rows = [{f"{word}_of_the_order": rng.randrange(99) for word in WORDS} for _ in range(size)]
        return "orders", {"after": first}, json.dumps({"orders": rows})

    first, second = views(page(0, 20), page(20, 17))
    assert ",oasis_of_the_order}" in first
    assert ",oasis_of_the_order}" not in second
    assert "[tuckaway: the line above continues as in the result of the earlier call `orders" in second


def test_another_tools_copy_of_a_record_is_given_by_what_changed():
    booking = {"code": "S61", "legs": [article(1), article(2), article(3)], "bags": 0}
    calls = [("get_booking", {"code": "S61"}, booking), ("add_bags", {"bags": 3}, booking | {"bags": 3})]
    view = views(*((tool, arguments, json.dumps(data)) for tool, arguments, data in calls))[1]
    assert view.split("\n")[1:] == ["changed bags: 0 → 3"]
