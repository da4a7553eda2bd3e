"""Choosing a lossless view, and proving it before it is used."""

import logging
import re
from itertools import chain

from .._shapes.records import Nested, Records, Rows
from .._shapes.table import LINE
from .._tokens import fits
from .._values import Json, dump, minify
from .._views.sheet import Brief, Draft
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


def lossless_view(shape: Records, brief: Brief) -> Draft | None:
    """The smallest lossless view, if it saves something and either fits the budget or need not."""
    if (
        shape.kind not in _FEWEST_SAVED
        or not shape.source.exact
        or not (brief.lossless or _might_fit(shape, brief.budget))
    ):
        return None
    value, stream = _data_of(shape), isinstance(shape, Nested) and shape.stream
    texts = []
    if isinstance(shape, Nested) and shape.whole and (shape.faithful or not stream):
        texts.append(
            "\n".join(map(dump, value if stream else [value]))
            if shape.faithful
            else minify(shape.source.text)
        )
    if value is not None and (tabled := _tabled(value, stream, brief)):
        texts.append(tabled)
    limit = brief.budget if not brief.lossless else len(shape.source.raw) * 4
    shortest = min(map(len, texts), default=0)
    sized = [(brief.count(text), text) for text in texts if len(text) <= min(1.5 * shortest, 12 * limit)]
    tokens, text = min(sized, default=(limit + 1, ""))
    if tokens > limit or fits(
        shape.source.raw, int(tokens / (1 - _FEWEST_SAVED[shape.kind])), brief.encoding
    ):
        return None
    return Draft(shape.kind, "lossless", text, tokens)


def _data_of(shape: Records) -> Json:
    if isinstance(shape, Nested):
        return shape.value if shape.faithful else None
    if not isinstance(shape, Rows) or shape.remarks:
        return None
    columns = {name: cells for name, cells in shape.table.columns.items() if name != LINE}
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    stray = [shape.source.plain.lines[index] for index in shape.stray_lines]
    return {"other lines": stray, "rows": rows} if stray else rows


def _tabled(value: Json, stream: bool, brief: Brief) -> str | None:
    try:
        body = encode(value)
        if "\n" not in body or (not brief.lossless and len(body) > 6 * brief.budget):
            return None
        if dump(decode(body)) != dump(value):
            raise ValueError("it decodes to other data")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        logger.warning("A lossless view was discarded: %r", error)
        return None
    legend = "".join(
        f"; {meaning}" for mark, meaning in _LEGEND.items() if re.search(mark, body, re.MULTILINE)
    )
    return f"{OPENING}{STREAM * stream}, ref={brief.ref}{legend}]\n{body}"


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
