"""Files as people and Windows programs save them."""

import codecs
import re
from collections import Counter

import pytest

from support import outputs

SAVINGS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "bom as text": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: text + "\n\n\n",
}


def body(view):
    return Counter(view.text.replace(view.ref, "REF").split("\n"))


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", ["json", "log", "test_run", "csv", "aligned", "grep", "xml", "yaml", "html"])
def test_the_view_is_that_of_the_clean_file(compressor, name, saving):
    clean = outputs.EVERY_KIND[name]()
    saved = SAVINGS[saving](clean)
    view = compressor.compress(saved)
    # A view that fills its budget has room for a row more or less, as its ref takes more or fewer tokens.
    assert (body(view) - body(compressor.compress(clean))).total() <= 3
    assert (body(compressor.compress(clean)) - body(view)).total() <= 3
    assert compressor.original(view.ref) == (saved if isinstance(saved, bytes) else saved.encode())


def test_semicolons_and_decimal_commas(compressor):
    view = compressor.compress(outputs.csv(";").replace(".", ","))
    query = "select count(*), sum(amount), sum(amount > 100.5) from items"
    assert "max 9999,5 (A333)" in view.text
    assert compressor.retrieve(view.ref, sql=query) == compressor.retrieve(
        compressor.compress(outputs.csv()).ref, sql=query
    )


def test_values_that_may_be_thousands_or_decimals_stay_as_written(compressor):
    view = compressor.compress("id;amount\n" + "".join(f"a{n};1,{n:03}\n" for n in range(999)))
    assert "amount is text, since its commas could mark thousands or decimals" in view.text
    assert (
        compressor.retrieve(view.ref, sql="select amount from items where id = 'a234'") == "amount\n1,234\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        outputs.csv().replace("9999.5", '"9,999.5"'),
        outputs.csv(";").replace(".", ",").replace("9999", "9.999"),
        outputs.csv(";").replace(".", ",").replace("9999", "9 999"),
        outputs.csv() + "A900,Oslo,paid,n/a\n",
        outputs.csv() + "Total,,,412345.5\n",
    ],
    ids=["thousands", "points", "spaces", "missing", "total"],
)
def test_a_spreadsheets_numbers_compare_as_numbers(compressor, text):
    view = compressor.compress(text)
    assert re.search(r"max 9.?999.5 \(A333\)", view.text)
    assert compressor.retrieve(view.ref, sql="select max(amount) n from items").startswith("n\n9999.5\n")


@pytest.mark.parametrize("title", ["Sales for March\n\n", "Sales for March,,,\n,,,\n"])
def test_a_title_row_is_not_the_header(compressor, title):
    view = compressor.compress(title + outputs.csv())
    assert "1: Sales for March" in view.text
    assert "900 rows" in view.text
    assert "max 9999.5 (A333)" in view.text


def test_text_in_a_legacy_encoding_names_the_cause(compressor):
    data = outputs.csv().encode("cp1252")
    view = compressor.compress(data)
    assert "not valid UTF-8" in view.text
    assert compressor.original(view.ref) == data
