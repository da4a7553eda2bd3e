"""A lossless view decodes to the same data, spelled the same."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import outputs
from tuckaway import Compressor, TuckawayError, expand
from tuckaway._result.lossless.decode import decode
from tuckaway._result.lossless.encode import encode
from tuckaway._text.tokens import count_tokens
from tuckaway._text.values import dump, from_python

AWKWARD = [
    "",
    " ",
    "null",
    "0",
    "1.10",
    "true",
    "undefined",
    "a|b",
    "x\ny",
    '"',
    "\\",
    "${id}",
    "${@a}",
    "@a",
    "#",
]
AWKWARD += ["<table items>", "id=3", "JSON.stringify(", "[1]", "é\u2028", "table t: 1 rows, each {}", "%s"]


def exact(text):
    """Keeps the spelling of numbers, the order of keys and repeated keys."""
    tagged = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), lambda text: ("number", text))
    return json.loads(text, object_pairs_hook=lambda pairs: ("object", pairs), **tagged)


@pytest.fixture
def lossless():
    return Compressor(lossless=True)


def test_records_become_tables_and_come_back(lossless):
    view = lossless.compress(outputs.servers_json())
    assert view.fidelity == "lossless"
    assert exact(expand(view.text)) == exact(outputs.servers_json())
    assert view.tokens_after < 0.5 * count_tokens(json.dumps(outputs.servers(), separators=(",", ":")))


@pytest.mark.parametrize(
    "member",
    [
        "12345678901234567890123",
        "1.10",
        "1e400",
        "-0",
        "NaN",
        '{"k": 1, "k": 2}',
        '"\\ud83d"',
        '"\\ud83d\\ude00"',
    ],
)
def test_values_keep_their_spelling(compressor, member):
    text = "[\n" + ",\n".join(f'  {{"id": {n},   "value": {member}}}' for n in range(40)) + "\n]"
    view = compressor.compress(text)
    assert view.fidelity == "lossless"
    assert exact(expand(view.text)) == exact(text)


def test_absent_null_and_empty_stay_apart(lossless):
    rows = [
        {"id": n} | extra for n, extra in enumerate([{}, *({"v": v} for v in (None, "", "null", 0, "0"))] * 9)
    ]
    view = lossless.compress(json.dumps(rows, indent=2))
    assert "table items" in view.text
    assert json.loads(expand(view.text)) == rows


def test_json_lines_come_back_as_lines(lossless):
    rows = outputs.servers(40)["servers"]
    view = lossless.compress("\n".join(map(json.dumps, rows)))
    assert list(map(json.loads, expand(view.text).split("\n"))) == rows


@pytest.mark.parametrize("options", [{"indent": 2}, {"indent": 4}, {}, {"separators": (",", ":")}])
def test_json_in_a_string_comes_back_as_the_same_string(lossless, options):
    data = {"text": json.dumps(outputs.servers(30), **options)}
    view = lossless.compress(json.dumps(data))
    assert "table servers" in view.text
    assert json.loads(expand(view.text)) == data


SERVERS = outputs.servers(40)["servers"]
JSON_LINES = "".join(json.dumps(server) + "\n" for server in SERVERS)


@pytest.mark.parametrize(
    "text",
    [
        JSON_LINES,
        json.dumps(json.dumps(SERVERS)),
        json.dumps({"new": JSON_LINES, "old": JSON_LINES, "both": JSON_LINES}),
        json.dumps([{"body": json.dumps(server)} for server in SERVERS]),
        json.dumps({"text": json.dumps(SERVERS, indent="\t").replace("/", "\\/")}),
    ],
    ids=["lines", "encoded twice", "lines in a string", "a string for each", "another style"],
)
def test_records_cost_the_same_in_any_wrapping(lossless, text):
    view = lossless.compress(text)
    assert list(map(exact, expand(view.text).splitlines())) == list(map(exact, text.splitlines()))
    assert view.tokens_after < 1.1 * lossless.compress(json.dumps(SERVERS)).tokens_after


def test_a_deep_configuration_costs_no_more_than_minified(compressor):
    config = {f"option_{n}": n for n in range(60)}
    for word in outputs.WORDS[:8]:
        config = {word: config, "enabled": True}
    view = compressor.compress(json.dumps(config, indent=4))
    assert view.tokens_after <= count_tokens(json.dumps(config, separators=(",", ":")))
    assert json.loads(expand(view.text)) == config


def test_columns_that_agree_by_chance_are_not_tied():
    rows = [{"id": n, "backed_up": n % 2 == 0, "public": n % 2 == 0} for n in range(12)]
    assert "id|backed_up|public" in encode(from_python(rows))


def test_a_tree_stays_a_tree(lossless):
    def folder(name, depth):
        files = [{"name": f"{word}.py", "size": len(word)} for word in outputs.WORDS[:3]]
        inner = [folder(word, depth - 1) for word in outputs.WORDS[:2] if depth]
        return {"name": name, "size": 0, "children": [*inner, *files]}

    tree = [folder(name, 2) for name in ("src", "tests", "docs")]
    view = lossless.compress(json.dumps(tree, indent=2)).text
    assert "\nsrc|0\n  amber|0\n    amber|0\n      amber.py|5\n" in view
    assert view.count("\ntable ") == 1
    assert json.loads(expand(view)) == tree


def test_a_default_is_stated_in_words():
    rows = [{"id": n, "name": f"web-{n}", "port": 8443 if n == 4 else 443} for n in range(12)]
    assert "each {id,name,port}\nunless a row sets it: port=443\nid|name\n" in encode(from_python(rows))


def test_a_few_records_stay_in_a_row_that_has_no_name():
    rows = [{"ok": n % 2 == 0, "steps": [{"took": n, "of": 1}, {"took": 2 * n, "of": 2}]} for n in range(6)]
    assert 'false|[{"took":1,"of":1},{"took":2,"of":2}]' in encode(from_python(rows))


@pytest.mark.parametrize("groups", [[[0, 1], [0, 2], [3, 1], []], [[0], [1], [2]]])
def test_groups_of_records_share_one_table(groups):
    legs = [server | {"disks": [], "note": "by way of the coast " * 3} for server in SERVERS]
    value = from_python([[legs[n] for n in group] for group in groups])
    assert encode(value).startswith("[[@items:")
    assert decode(encode(value)) == value


def test_a_string_among_records_keeps_its_place():
    value = from_python([*SERVERS[:4], "as before", *SERVERS[4:9]])
    assert '\n"as before"\n' in encode(value)
    assert decode(encode(value)) == value


def test_the_start_that_links_share_is_written_once(lossless):
    data = {f"{word}_url": f"https://api.example.org/v3/teams/shop/stores/{word}" for word in outputs.WORDS}
    view = lossless.compress(json.dumps(data, indent=2)).text
    assert '"amber_url":"…/amber"' in view
    assert json.loads(expand(view)) == data


def test_tables_in_the_released_notation_expand():
    view = (
        "[tuckaway: lossless JSON, ref=00edb5ba856e1517]\n<table items>\n\n"
        'table items: 2 rows, each {"name":"${name}","port":${port ?? 443},"note":${note}}\n'
        'name|note\namber|"see ${@text}"\nbirch||port=80\n\n@text = "the manual"'
    )
    rows = [{"name": "amber", "port": 443, "note": "see the manual"}, {"name": "birch", "port": 80}]
    assert json.loads(expand(view)) == rows


def random_value(rng, depth):
    """Records that share keys and values, as real ones do, so that every device of the notation is used."""
    if depth == 0 or rng.random() < 0.45:
        shared = "A paragraph that many of the records repeat, word for word, in their long text.\n" * 3
        made = [f"https://example.org/things/{rng.randrange(9)}", shared + "own line " * rng.randrange(9, 30)]
        made.append(json.dumps({"k": rng.choice(AWKWARD), "n": [1]}, indent=rng.choice([None, None, 2])))
        return rng.choice([None, True, rng.randrange(30), 1.5, [], {}, *made, *rng.sample(AWKWARD, 6)])
    keys = rng.sample(["id", "name", "url", "a.b", *AWKWARD], rng.randrange(1, 6))
    makers = {key: rng.choice([0, 0, depth - 1]) for key in keys}
    pool = {
        key: [random_value(rng, deeper) for _ in range(rng.choice([1, 2, 5]))]
        for key, deeper in makers.items()
    }

    def record(n):
        own = {"id": n, "name": rng.choice([f"n{n}", str(n)]), "url": f"https://example.org/records/{n}/more"}
        order = keys if rng.random() < 0.95 else keys[::-1]
        return {
            k: own[k] if k in own and rng.random() < 0.97 else rng.choice(pool[k])
            for k in order
            if rng.random() < 0.95
        }

    records = [record(n) for n in range(10, 10 + rng.choice([1, 3, 4, 8, 27]))]
    for _ in range(rng.choice([0, 0, len(records) // 2])):  # a tree
        child = records.pop()
        rng.choice(records).setdefault("below", []).append(child)
    return rng.choice(
        [
            records,
            records,
            [records, records[:2], []],
            records[0],
            {rng.choice(AWKWARD) + str(n): r for n, r in enumerate(records)},
        ]
    )


def test_the_notation_round_trips():
    for seed in range(400):
        value = from_python(random_value(random.Random(seed), 3))
        assert dump(decode(encode(value))) == dump(value), seed


@settings(max_examples=150)
@given(
    st.lists(
        st.dictionaries(st.sampled_from("abc"), st.none() | st.integers() | st.text(max_size=40)), min_size=8
    )
)
def test_any_text_survives_in_a_cell(rows):
    value = from_python([row | {"padding": "x" * 30} for row in rows])
    assert dump(decode(encode(value))) == dump(value)


def test_expand_refuses_a_summary_and_a_damaged_view(compressor):
    with pytest.raises(TuckawayError, match="not lossless"):
        expand(compressor.compress(outputs.log()).text)
    view, rng = compressor.compress(outputs.servers_json(20)).text, random.Random(0)
    with pytest.raises(TuckawayError, match="not a whole lossless view"):
        expand(view[: len(view) // 2])
    for _ in range(500):
        at = rng.randrange(len(view))
        with suppress(TuckawayError):  # any other exception fails the test
            expand(view[:at] + rng.choice(["", *'|"{[@<$\n']) + view[at + rng.randrange(4) :])


def test_the_example_in_the_docs_expands():
    page = (Path(__file__).parents[3] / "docs" / "views.md").read_text(encoding="utf-8")
    servers = json.loads(expand(re.search(r"(\[tuckaway: lossless.*?)\n```", page, re.DOTALL)[1]))["servers"]
    assert [(server["port"], len(server["disks"])) for server in servers] == [(443, 1), (8443, 0), (443, 2)]
