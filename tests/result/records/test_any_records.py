"""Whatever the data, its summary is made without a fault, within its budget, and of values that it holds."""

import json
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tuckaway import Compressor

NAMES = st.sampled_from(
    ["id", "name", "status", "text", "ts", "error", "next", "children", "columns", "a.b", ""]
)
WORDS = [
    "",
    "ok",
    "failed",
    "a|b",
    '"q"',
    "two\nlines",
    "3.10",
    "n/a",
    "2026-03-01",
    "http://x/y",
    "word " * 60,
]
SCALARS = st.none() | st.booleans() | st.integers(-3, 9) | st.sampled_from([*WORDS, 1_798_675_200, 2.5])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=120, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.dictionaries(NAMES, VALUES, max_size=6) | VALUES, min_size=1, max_size=6),
    st.sampled_from([3, 40, 200]),
    st.sampled_from([200, 900]),
    st.sampled_from(["", "failed word"]),
)
def test_a_summary_has_no_fault_and_keeps_its_budget(kinds, size, budget, query):
    rows = [kinds[n * n % len(kinds)] for n in range(size)]
    rows = [{**row, "n": n * 7919 % 1009} if isinstance(row, dict) else row for n, row in enumerate(rows)]
    view = Compressor().compress(json.dumps(rows), "api", budget=budget, query=query)
    assert view.fault is None
    assert view.fidelity != "summary" or view.tokens_after <= budget


def test_each_cell_shown_is_that_of_its_row(compressor):
    rows = [
        {"name": f"n{n}", "note": WORDS[n % 9], "tag": WORDS[n * n % 7], "size": n**3} for n in range(900)
    ]
    lines = compressor.compress(json.dumps(rows)).text.split("\n")
    header = next(line for line in lines if line.startswith("_row|")).split("|")
    cell = r'("(?:[^"\\]|\\.)*"|[^|]*)\|' * (len(header) - 1) + "(.*)"
    shown = [re.fullmatch(cell, line).groups() for line in lines if re.match(r"\d+\|", line)]
    assert len(shown) > 2
    for number, *cells in shown:
        read = [json.loads(text) if text.startswith('"') else text for text in cells]
        assert read == [str(rows[int(number)][name]) for name in header[1:]]
