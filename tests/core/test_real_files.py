"""Files as people and Windows programs save them."""

import codecs

import pytest

from support import outputs

SAVINGS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "bom as text": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: text + "\n\n\n",
}


def body(view):
    return view.text.replace(view.ref, "REF")


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", ["json", "log", "test_run", "csv", "aligned", "grep", "xml", "yaml", "html"])
def test_the_view_is_that_of_the_clean_file(compressor, name, saving):
    clean = outputs.EVERY_KIND[name]()
    saved = SAVINGS[saving](clean)
    view = compressor.compress(saved)
    assert body(view) == body(compressor.compress(clean))
    assert compressor.original(view.ref) == (saved if isinstance(saved, bytes) else saved.encode())


def test_semicolons_and_decimal_commas(compressor):
    view = compressor.compress(outputs.csv(";").replace(".", ","))
    remark = "Decimal commas are shown as points.\n"
    assert remark in view.text
    assert body(view).replace(remark, "") == body(compressor.compress(outputs.csv()))


def test_values_that_may_be_thousands_or_decimals_stay_as_written(compressor):
    ref = compressor.compress("id;amount\n" + "".join(f"a{n};1,{n:03}\n" for n in range(999))).ref
    assert compressor.retrieve(ref, sql="select amount from items where id = 'a234'") == "amount\n1,234\n"


@pytest.mark.parametrize("title", ["Sales for March\n\n", "Sales for March,,,\n,,,\n"])
def test_a_title_row_is_not_the_header(compressor, title):
    view = compressor.compress(title + outputs.csv())
    assert all(part in view.text for part in ("line 1: Sales for March", "900 rows", "max 9999.5 (A333)"))


def test_text_in_a_legacy_encoding_names_the_cause(compressor):
    data = outputs.csv().encode("cp1252")
    view = compressor.compress(data)
    assert ("not valid UTF-8" in view.text, compressor.original(view.ref)) == (True, data)
