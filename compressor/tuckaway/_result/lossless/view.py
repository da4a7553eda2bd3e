"""The smallest notation for records that omits nothing."""

import re
from contextlib import suppress
from itertools import accumulate, chain

from ..._text.tokens import fits
from ..._text.values import dump
from ..carried import compact
from ..records.shapes import Nested, Records, Rows
from ..records.table import LINE
from ..spec import Draft, ViewSpec
from ..tidy.paths import with_short_links
from .encode import encode
from .notation import OPENING, STREAM
from .printed import table_text, words_of

_LEGEND = {
    r"\|\||\|$": "an empty cell omits its key",
    r"(?:^|\|)#(?:\||$)": "# only numbers the rows",
    r"^\(in\)\|": "(in) names the parent row by its first own cell",
    r"(?:^|\|)\(key\)": "a table with (key) is an object with those keys",
    r"[|=\[]@[\w.-]+:": "@t:k is row k of table t",
    r"^@[\w.-]+ = ": "@name is defined at the end",
}
"""Explanations, by the sign that a view needs them."""

_JSON_OPENING = re.compile(r'[\[{\s]+"')
_MOST_CHARACTERS_A_TOKEN = 7
_WORTH_A_ROOT = 0.08
"""The share of the tokens that shortened links must save, since a whole link is easier to copy."""
_FEWEST_SAVED = {"json": 0.03, "table": 0.1}
"""A table is easiest to read as it came, so changing its layout must save more."""


def lossless_view(shape: Records, spec: ViewSpec) -> Draft | None:
    """The smallest lossless view, if it saves something and either fits the budget or need not."""
    if shape.kind not in _FEWEST_SAVED or not (spec.lossless or _might_fit(shape, spec.budget)):
        return None
    forms = (
        [_minified(shape), _in_tables(shape, spec.ref)] if isinstance(shape, Nested) else [_printed(shape)]
    )
    longest = 1.5 * min(map(len, filter(None, forms)), default=0)
    longest = longest if spec.lossless else min(longest, _MOST_CHARACTERS_A_TOKEN * spec.budget)
    tokens, text = min(
        ((spec.count(text), text) for text in forms if 0 < len(text) <= longest), default=(0, "")
    )
    if isinstance(shape, Nested) and (rooted := _rooted(text)) != text:
        shorter = spec.count(rooted)
        tokens, text = (shorter, rooted) if shorter <= (1 - _WORTH_A_ROOT) * tokens else (tokens, text)
    if not text or (tokens > spec.budget and not spec.lossless):
        return None
    if fits(shape.source.raw, int(tokens / (1 - _FEWEST_SAVED[shape.kind])), spec.encoding):
        return None
    return Draft(shape.kind, "lossless", text, tokens, "its records take fewer tokens in another notation")


def _rooted(view: str) -> str:
    """A notice stays on the first line."""
    notice, end, body = view.partition("\n") if view.startswith(OPENING) else ("", "", view)
    return notice + end + with_short_links(body)


def _minified(shape: Nested) -> str:
    if shape.faithful:
        return "\n".join(map(dump, shape.value if shape.stream else [shape.value]))
    text = shape.source.text.strip()
    return compact(text) if _JSON_OPENING.match(text) and not (shape.stream or shape.stray_lines) else ""


def _in_tables(shape: Nested, ref: str) -> str:
    body = ""
    with suppress(RecursionError):  # tables within tables, a hundred deep
        body = encode(shape.value) if shape.faithful else ""
    return _with_notice(body, shape.stream, ref) if "\n" in body or "JSON." in body else ""


def _printed(shape: Records) -> str:
    """One table under its own header, with the lines above and below it as they were."""
    if not isinstance(shape, Rows) or LINE not in shape.table.columns:
        return ""
    columns = {name: list(map(str, cells)) for name, cells in shape.table.columns.items() if name != LINE}
    first, last = (int(shape.table.columns[LINE][row] or 0) - 1 for row in (0, -1))
    lines = shape.source.plain.text.split("\n")
    header = next((at for at in reversed(range(first)) if words_of(lines[at])), None)
    if header is None or words_of(lines[header]) != words_of("|".join(columns)):
        return ""
    table = table_text(columns) if last - first + 1 == shape.table.size else ""
    return table and "\n".join([*lines[:header], table, *lines[last + 1 :]]).lstrip("\n")


def _with_notice(body: str, stream: bool, ref: str) -> str:
    legend = "".join(
        f"; {meaning}" for mark, meaning in _LEGEND.items() if re.search(mark, body, re.MULTILINE)
    )
    return f"{OPENING}{STREAM * stream}, ref={ref}{legend}]\n{body}"


def _might_fit(shape: Records, budget: int) -> bool:
    """A quick lower bound. Every distinct value must be written once, unless it is a link made of others."""
    if len(shape.source.text) <= 3 * budget:
        return True
    if sum(table.size for table in shape.tables) > 2 * budget:
        return False
    columns = [cells for table in shape.tables for cells in table.columns.values()]
    values = set(chain.from_iterable(columns))
    costs = (len(cell) / 4 + 2 for cell in values if isinstance(cell, (str, bytes)) and cell[:4] != "http")
    return all(total <= budget for total in accumulate(costs, initial=3 * len(columns)))
