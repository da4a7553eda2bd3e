"""Choosing a lossless view, and proving it before it is used."""

import logging
import re
from contextlib import suppress
from itertools import chain

from ..._text.tokens import fits
from ..._text.values import Json, dump, minify
from ..records.shapes import Nested, Records, Rows
from ..records.table import LINE
from ..spec import Draft, ViewSpec
from .decode import decode
from .encode import encode
from .notation import OPENING, STREAM

logger = logging.getLogger("tuckaway")

_LEGEND = {
    r" \?\? ": "${c ?? v} is v unless the row has c=",
    r"\|\||\|$": "an empty cell omits its key",
    r"(?:^|\|)#(?:\||$)": "# only numbers the rows",
    r"^\(in\)\|": "(in) names the parent row by its first own cell",
    r"(?:^|\|)\(key\)": "a table with (key) is an object with those keys",
    r"[|=]@[\w.-]+:": "@t:k is row k of table t",
    r"^@[\w.-]+ = ": "@name is defined at the end",
}
"""Explanations, by the sign that a view needs them."""

_FEWEST_SAVED = {"json": 0.03, "table": 0.25}
"""A table is easiest to read as it came, so changing its layout must save more."""


def lossless_view(shape: Records, spec: ViewSpec) -> Draft | None:
    """The smallest lossless view, if it saves something and either fits the budget or need not."""
    if (
        shape.kind not in _FEWEST_SAVED
        or not shape.source.exact
        or not (spec.lossless or _might_fit(shape, spec.budget))
    ):
        return None
    value, stream = _data_of(shape), isinstance(shape, Nested) and shape.stream
    body = ""
    with suppress(RecursionError):  # tables within tables, a hundred deep
        body = "" if value is None else encode(value)
    candidates = [
        _minified(shape),
        _with_notice(body, stream, spec.ref) if "\n" in body or "JSON." in body else "",
    ]
    limit = 4 * len(shape.source.raw) if spec.lossless else spec.budget
    longest = min(1.5 * min(map(len, filter(None, candidates)), default=0), 8 * limit)
    for tokens, text in sorted((spec.count(text), text) for text in candidates if 0 < len(text) <= longest):
        if tokens > limit or fits(
            shape.source.raw, int(tokens / (1 - _FEWEST_SAVED[shape.kind])), spec.encoding
        ):
            break
        if text is candidates[0] or _is_proven(body, value):
            return Draft(shape.kind, "lossless", text, tokens)
    return None


def _minified(shape: Records) -> str:
    if not isinstance(shape, Nested) or not shape.whole:
        return ""
    if shape.faithful:
        return "\n".join(map(dump, shape.value if shape.stream else [shape.value]))
    return "" if shape.stream else minify(shape.source.text)


def _data_of(shape: Records) -> Json:
    if isinstance(shape, Nested):
        return shape.value if shape.faithful else None
    if not isinstance(shape, Rows) or shape.remarks:
        return None
    columns = {name: cells for name, cells in shape.table.columns.items() if name != LINE}
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    stray = [shape.source.plain.lines[index] for index in shape.stray_lines]
    return {"other lines": stray, "rows": rows} if stray else rows


def _with_notice(body: str, stream: bool, ref: str) -> str:
    legend = "".join(
        f"; {meaning}" for mark, meaning in _LEGEND.items() if re.search(mark, body, re.MULTILINE)
    )
    return f"{OPENING}{STREAM * stream}, ref={ref}{legend}]\n{body}"


def _is_proven(body: str, value: Json) -> bool:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if dump(decode(body)) == dump(value):
            return True
    logger.warning("A lossless view did not decode to its data, and was discarded.")
    return False


def _might_fit(shape: Records, budget: int) -> bool:
    """A quick lower bound. Every distinct value must be written once, unless it is a link made of others."""
    if len(shape.source.text) <= 3 * budget:
        return True
    if sum(table.size for table in shape.tables) > 2 * budget:
        return False
    columns = [cells for table in shape.tables for cells in table.columns.values()]
    values = [
        cell
        for cell in set(chain.from_iterable(columns))
        if isinstance(cell, str | bytes) and cell[:4] != "http"
    ]
    return sum(map(len, values)) / 4 + 2 * len(values) + 3 * len(columns) <= budget
