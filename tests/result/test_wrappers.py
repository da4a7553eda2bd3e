"""What SDKs wrap around a result comes off, at any depth and size, and `retrieve` reaches the same data."""

import ast
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import outputs
from tuckaway import Compressor, expand
from tuckaway._result.carried import carried_by, filled
from tuckaway._result.unwrap import data_in
from tuckaway._text.source import Source


def towns(count):
    return [{"id": n, "city": f"Köln's {n * 31 % 97}", "open": n % 3 == 0} for n in range(count)]


def mcp(rows, **more):
    return {"content": [{"type": "text", "text": json.dumps(rows, indent=2)}], **more, "isError": False}


def printed(text, more=""):
    return (
        f"meta=None content=[TextContent(type='text', text={text!r}, annotations=None)]{more} isError=False"
    )


def blocks(rows):
    return [{"type": "text", "text": json.dumps(row, indent=2)} for row in rows]


def printed_blocks(rows):
    content = ", ".join(f"TextContent(type='text', text={block['text']!r})" for block in blocks(rows))
    return f"meta=None content=[{content}] structuredContent={{'result': {rows!r}}} isError=False"


def minified(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


WRAPPERS = {
    "json in json": lambda rows: minified(mcp(rows)),
    "three deep": lambda rows: minified({"body": json.dumps({"output": json.dumps(mcp(rows))})}),
    "a structured copy": lambda rows: minified(mcp(rows, structuredContent={"result": rows})),
    "a copy of the string": lambda rows: minified(mcp(rows, result=json.dumps(rows, indent=2))),
    "printed": lambda rows: printed(json.dumps(rows, indent=2)),
    "printed with a copy": lambda rows: printed(
        json.dumps(rows), f" structuredContent={{'result': {rows!r}}}"
    ),
    "printed around json": lambda rows: printed(json.dumps(mcp(rows, structuredContent=rows), indent=2)),
    "a constructor": lambda rows: f"ToolMessage(content={json.dumps(rows, indent=4)!r}, name='towns')",
    "a block for each": lambda rows: minified(
        {"content": blocks(rows), "structuredContent": {"result": rows}}
    ),
    "printed blocks": printed_blocks,
    "a dict": lambda rows: repr(mcp(rows)),
    "above a message": lambda rows: printed(json.dumps(rows, indent=2)) + "\n\nPlease skip Bonn.",
}
every_wrapper = pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)


@every_wrapper
def test_wrapped_records_cost_little_more_than_bare_ones(compressor, wrap):
    bare = compressor.compress(json.dumps(towns(40)), "list_towns")
    assert compressor.compress(wrap(towns(40)), "list_towns").tokens_after < bare.tokens_after + 110


@every_wrapper
def test_a_wrapped_result_expands_to_its_very_text(compressor, wrap):
    view = compressor.compress(wrap(towns(40)), "list_towns")
    assert view.fidelity == "lossless"
    assert expand(view.text) == wrap(towns(40))


@every_wrapper
def test_a_summary_of_wrapped_records_names_the_path_to_them(compressor, wrap):
    view = compressor.compress(wrap(towns(3000)), "list_towns")
    path = re.search(r"path=(\S+)", view.text)[1]
    assert view.tokens_after <= compressor.settings.budget
    assert compressor.retrieve(view.ref, path=path, sql="select count(*) n from items") == "n\n3000\n"
    assert compressor.retrieve(view.ref, path=f"{path}[2999].id").strip() == "2999"


def test_the_data_of_a_printed_object_needs_no_path(compressor):
    ref = compressor.compress(WRAPPERS["printed around json"](towns(3000)), "list_towns").ref
    assert compressor.retrieve(ref, sql="select count(*) n from items") == "n\n3000\n"


@every_wrapper
def test_other_data_goes_back_into_the_same_wrapping(wrap):
    data = data_in(Source(wrap(towns(9))))
    assert data_in(Source(data.text_with(data.value[:8]))).value == data.value[:8]


def test_a_structured_copy_that_differs_is_shown(compressor):
    other = [row | {"city": "Bonn"} if row["id"] == 17 else row for row in towns(40)]
    value = mcp(towns(40), structuredContent={"result": other})
    view = compressor.compress(json.dumps(value), "list_towns")
    assert "Bonn" in view.text
    assert json.loads(expand(view.text)) == value


@pytest.mark.parametrize("length", range(3000, 3012))
def test_a_wrapper_that_was_cut_anywhere_comes_off(compressor, length):
    view = compressor.compress(WRAPPERS["printed around json"](towns(90))[:length], "list_towns")
    assert view.fidelity == "lossless"
    assert '{"id":7,"city":' in view.text


def test_a_file_in_a_printed_object_can_be_copied(compressor):
    source = outputs.source(30)
    assert source in compressor.compress(printed(source), 'read_file {"path": "a.py"}').text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", f"PROMPT={json.dumps(outputs.source(30))}\n"),
        ("prompts.py", f"{ {'prompt': outputs.source(30)}!r}\n"),
        ("policy.json", json.dumps({"name": "towns", "policy": json.dumps(towns(40))}, indent=2)),
    ],
    ids=["env", "python", "json"],
)
def test_a_file_that_looks_like_a_wrapper_is_untouched(compressor, name, text):
    assert compressor.compress(text, f"cat {name}").text == text


AWKWARD = st.lists(
    st.sampled_from([*"'\"\\\n\t/é\xa0\x1b😀 ", "<<TEXT", "\nTEXT\n", "\\n", "word"]), min_size=40
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(AWKWARD.map("".join))
def test_any_string_is_read_out_of_a_printed_object_and_written_back(string):
    carried = carried_by(Source(repr({"a": string})))
    assert carried.content.raw == string
    assert ast.literal_eval(filled(carried.wrapper, string)) == {"a": string}


def test_a_string_that_no_style_writes_back_stays_a_string():
    value = {"text": json.dumps(towns(40), separators=(" , ", " : "))}
    assert json.loads(expand(Compressor(lossless=True).compress(json.dumps(value)).text)) == value
