import json

import pytest

from support import outputs
from tuckaway import Compressor, TuckawayError

FILLER = "Thanks for writing. We have looked at the account and will reply soon."


def search(compressor, text, words):
    return compressor.retrieve(compressor.compress(text).ref, search=words, strict=True).splitlines()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("My manager approved 25% off the renewal.", "approved discount on renewals"),
        ("客户要求退款，因为包裹损坏了。", "包裹损坏 退款"),
        ("Клиент просит ВОЗВРАТ денег.", "возврат"),
        ("ग्राहक को धनवापसी चाहिए", "धनवापसी"),
        ("荷物が届いていません", "荷物 届いて"),
    ],
)
def test_the_best_record_comes_first_and_whole(compressor, body, words):
    comments = [{"id": n, "author": {"name": "ada"}, "body": FILLER} for n in range(90)]
    comments[61]["body"] += f" {body}"
    path, _, record = search(compressor, json.dumps({"comments": comments}), words)[1].partition(": ")
    assert path == "comments[61]"
    assert json.loads(record) == comments[61]


def test_a_rare_word_outweighs_a_common_one(compressor):
    notes = [{"text": "refund asked"} for _ in range(50)] + [{"text": "chargeback opened"}]
    assert search(compressor, json.dumps(notes), "refund chargeback")[1].startswith("[50]: ")


def test_prose_comes_in_paragraphs_with_their_lines(compressor):
    text = f"Terms\n\n{FILLER}\n\n\nThe warranty ends\nafter two years.\n\nAsk us if in doubt."
    assert search(compressor, text, "warranty")[1:] == [
        "lines 6-7: The warranty ends",
        "after two years.",
    ]


def test_an_entry_of_a_log_comes_with_its_trace(compressor):
    assert "Billing.step0" in search(compressor, outputs.log(), "broken pipe")[2]


def test_a_row_of_a_table_names_its_columns(compressor):
    text = "id,note\n" + "".join(f"{n},{'lost parcel' if n == 7 else 'fine'}\n" for n in range(900))
    assert 'id="7" note="lost parcel"' in search(compressor, text, "parcel")[1]


def test_a_text_too_long_for_a_reply_is_searched_in_parts(compressor):
    text = json.dumps([{"id": 1, "page": f"{FILLER} " * 900 + "The fee is waived. " + FILLER}])
    _, found = search(compressor, text, "fee waived")
    assert found.startswith("[0].page, part: ")
    assert "The fee is waived." in found


def test_a_reply_is_cut_between_records():
    records = [{"id": n, "text": "invoice " + FILLER * 8} for n in range(9)]
    _, *shown, cut = search(Compressor(budget=400), json.dumps(records), "invoice")
    assert [json.loads(line.partition(": ")[2]) for line in shown if line] == records[:2]
    assert "offset=" in cut


def test_a_miss_says_what_was_searched(compressor):
    assert search(compressor, json.dumps([{"a": "b"}] * 3), "zebra") == [
        "[tuckaway: none of 3 records holds any of those words]"
    ]


def test_a_search_without_words_points_to_grep(compressor):
    with pytest.raises(TuckawayError, match="use grep"):
        search(compressor, FILLER, "the ?!")
