import json

import pytest

ORDERS = [{"id": n, "state": "已退款" if n in (17, 40) else "sent", "note": f"box {n}"} for n in range(900)]


def grep(compressor, text, pattern):
    return compressor.retrieve(compressor.compress(text).ref, grep=pattern, strict=True)


def test_on_one_line_each_match_has_its_path_and_they_are_counted(compressor):
    assert grep(compressor, json.dumps({"orders": ORDERS}), "退款").splitlines() == [
        "[tuckaway: 2 of 3,601 values match]",
        'orders[17].state: "已退款"',
        'orders[40].state: "已退款"',
    ]


@pytest.mark.parametrize("key", ["plain", "two words", "a.b", "7", "", 'say "x"'])
def test_a_path_in_a_reply_leads_to_the_value(compressor, key):
    ref = compressor.compress(json.dumps([*ORDERS, {key: json.dumps({"deep": ["needle"]})}])).ref
    path = compressor.retrieve(ref, grep="needle").splitlines()[1].rpartition(": ")[0]
    assert compressor.retrieve(ref, path=path) == "needle"


@pytest.mark.parametrize(("separators", "pattern"), [((",", ":"), '"id":17$'), ((", ", ": "), '"id": 17$')])
def test_a_key_and_its_value_match_as_the_original_spells_them(compressor, separators, pattern):
    assert grep(compressor, json.dumps(ORDERS, separators=separators), pattern).endswith("[17].id: 17\n")


def test_a_pattern_that_spans_fields_gives_the_text_around_it(compressor):
    heading, line = grep(compressor, json.dumps(ORDERS), '"id": 5, "state"').splitlines()
    assert heading == "[tuckaway: 1 of 1 lines match, in 1 place]"
    assert '{"id": 5, "state": "sent", "note": "box 5"}' in line


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        (json.dumps("café 😀"), "café 😀"),
        (json.dumps(json.dumps("café")), "café"),
        (json.dumps('say "no"'), 'say "no"'),
        (json.dumps("first\nsecond"), r"\bsecond"),
        (r'"https:\/\/shop\/cart"', "shop/cart"),
        (ascii("café"), "café"),
        ("<p>Tom &amp; Jos&eacute;</p>", "Tom & José"),
        (json.dumps("café"), r"caf\\u00e9"),
    ],
)
def test_a_line_matches_with_its_escapes_or_without(compressor, line, pattern):
    assert grep(compressor, f"before\n{line}\nafter\n", pattern).splitlines()[1].startswith("2: ")


def test_an_escaped_line_break_shifts_no_line_number(compressor):
    assert grep(compressor, '"\\u000a"\n"\\u00e9"\n', "é").endswith('\n2: "é"\n')
