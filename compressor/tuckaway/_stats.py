"""Savings by tool, kept as counters in the store.

Counting an original's tokens costs more than compressing it. So a compress only notes that a count is owed,
and `report` settles it. A counter's name is its fields joined by tabs, the tool's name first.
"""

import logging
from collections import Counter, defaultdict
from typing import Any

from tuckaway_cache import MissingOriginal, Store, StoreError

from ._model.call import Call
from ._result.view import View
from ._text.source import Source
from ._text.tokens import Encoding, count_tokens

logger = logging.getLogger("tuckaway")

_FIELDS = (
    "results",
    "shortened",
    "tokens_before",
    "tokens_after",
    "retrieves",
    "retrieve_tokens",
    "estimated",
)
_BYTES_PER_TOKEN = 4


def record_compress(store: Store, call: Call, view: View, size: int) -> None:
    verbatim = view.fidelity == "verbatim"
    amounts = {"results": 1, f"owed\t{view.ref}\t{size}\t{'both' if verbatim else 'before'}": 1}
    if not verbatim:
        amounts |= {"shortened": 1, "tokens_after": view.tokens_after}
    try:
        _add(store, call.program, amounts)
    except StoreError as error:
        logger.warning("Statistics were not recorded: %s", error)


def record_retrieve(store: Store, ref: str, reply: str, encoding: Encoding) -> str:
    """Charge a reply to the call that made the original, and return that call."""
    call = ""
    try:
        call = store.source(ref) or ""
        _add(
            store,
            Call.parse(call).program,
            {"retrieves": 1, "retrieve_tokens": count_tokens(reply, encoding)},
        )
    except StoreError as error:
        logger.warning("Statistics were not recorded: %s", error)
    return call


def report(store: Store, encoding: Encoding) -> dict[str, Any]:
    for name in store.tallies():
        if name.split("\t")[1:2] == ["owed"]:
            _settle(store, name, encoding)
    tools: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, amount in store.tallies().items():
        tool, _, field = name.partition("\t")
        tools[tool][field] += amount
    ranked = sorted(tools.items(), key=lambda entry: (-entry[1]["tokens_before"], entry[0]))
    return _figures(sum(tools.values(), Counter())) | {"tools": {tool: _figures(c) for tool, c in ranked}}


def _settle(store: Store, name: str, encoding: Encoding) -> None:
    tool, _, ref, size, sides = name.split("\t")
    try:
        tokens, estimated = count_tokens(Source.of(store.get(ref)).raw, encoding), 0
    except MissingOriginal:
        tokens, estimated = int(size) // _BYTES_PER_TOKEN, 1
    times = store.take(name)  # zero if another process settled it meanwhile
    after = tokens if sides == "both" else 0
    _add(
        store,
        tool,
        {"tokens_before": tokens * times, "tokens_after": after * times, "estimated": estimated * times},
    )


def _add(store: Store, tool: str, amounts: dict[str, int]) -> None:
    store.tally({f"{tool or '(unnamed)'}\t{field}": amount for field, amount in amounts.items()})


def _figures(counts: Counter[str]) -> dict[str, Any]:
    saved = counts["tokens_before"] - counts["tokens_after"] - counts["retrieve_tokens"]
    share = saved / counts["tokens_before"] if counts["tokens_before"] else 0.0
    return {field: counts[field] for field in _FIELDS} | {"net_tokens_saved": saved, "net_savings": share}
