"""Savings by tool and spending by model, kept as counters in the store.

A counter's name is its parts joined by tabs: a tool or model, a field, and the start of its period. One
without a period is older than any. Two habits keep recording cheap and the counters few:

- Counting an original's tokens costs more than compressing it, so a compress only notes a debt. `report`
  settles them all, and a writer does so when too many have gathered. An original that is not stored is
  counted at once if the tokenizer is loaded, and otherwise estimated.
- Hours are merged into days as they grow old, days into months, and rare names into one.
"""

import logging
import operator
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from tuckaway_cache import MissingOriginal, Store, StoreError

from ._calls.call import Call
from ._holdout.comparison import compare
from ._holdout.groups import totals
from ._result.view import View
from ._text.source import Source
from ._text.tokens import Encoding, count_tokens, is_loaded

logger = logging.getLogger("tuckaway")

_TOOL_FIELDS = (
    *("results", "shortened", "put_away", "tokens_before", "tokens_after"),
    *("retrieves", "retrieve_tokens", "estimated"),
)
_MODEL_TOKENS = ("requests", "input_tokens", "output_tokens", "input_tokens_saved")
_MODEL_DOLLARS = ("cost", "cost_saved")
_UNITS_PER_DOLLAR = 10**9

_MOST_DEBTS = 2_000
_MOST_NAMES = 200
_BYTES_A_WRITER_COUNTS = 2 << 20
"""An agent is waiting for the writer, so past this it estimates."""
_USUAL_BYTES_PER_TOKEN = 4
_OTHER, _UNNAMED = "(other)", "(unnamed)"
_HOURS_KEPT, _DAYS_KEPT, _MONTHS_KEPT = timedelta(days=2), timedelta(days=62), timedelta(days=400)


class Spending(NamedTuple):
    """What requests to a model used, by the provider's account, and how much more they would have."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    input_tokens_saved: int = 0
    cost: float = 0
    """Dollars. Zero for a model with no known price."""
    cost_saved: float = 0

    def plus(self, other: "Spending") -> "Spending":
        return Spending._make(map(operator.add, self, other))


class _Key(NamedTuple):
    name: str
    field: str
    period: int
    """Its start, in seconds since the epoch."""

    def __str__(self) -> str:
        return f"{self.name}\t{self.field}\t{self.period}" if self.period else f"{self.name}\t{self.field}"


class _Debt(NamedTuple):
    counter: str
    tool: str
    ref: str
    size: int
    sent_whole: bool
    period: int


def record_results(store: Store, sent: Iterable[tuple[Call, View, int]], encoding: Encoding) -> None:
    """Count new results, each given as its call, its view and the bytes of its original. One write."""
    amounts: Counter[str] = Counter()
    for call, view, size in sent:
        tool, whole = call.program or _UNNAMED, view.fidelity == "verbatim"
        figures = (
            {"results": 1} if whole else {"results": 1, "shortened": 1, "tokens_after": view.tokens_after}
        )
        if view.ref:
            sides = "both" if whole else "before"
            amounts[f"{tool}\tdebt\t{view.ref}\t{size}\t{sides}\t{_period_of(_now())}"] += 1
        else:
            exact = is_loaded(encoding) and size <= _BYTES_A_WRITER_COUNTS
            tokens = view.tokens_before if exact else size // _USUAL_BYTES_PER_TOKEN
            figures = {"tokens_before": tokens, "tokens_after": tokens, "estimated": int(not exact)} | figures
        amounts.update(_dated(tool, figures))
    _write(store, amounts, encoding)


def record_put_away(store: Store, savings: Iterable[tuple[Call, int]], encoding: Encoding) -> None:
    """Credit results that were counted before, each with the tokens by which it has now shrunk."""
    amounts: Counter[str] = Counter()
    for call, tokens in savings:
        amounts.update(_dated(call.program, {"put_away": 1, "tokens_after": -tokens}))
    _write(store, amounts, encoding)


def record_retrieve(store: Store, program: str, reply: str, encoding: Encoding) -> None:
    """Charge a reply to the program that made the original."""
    _write(
        store, _dated(program, {"retrieves": 1, "retrieve_tokens": count_tokens(reply, encoding)}), encoding
    )


def record_spending(store: Store, model: str, spending: Spending, encoding: Encoding) -> None:
    amounts = {field: getattr(spending, field) for field in _MODEL_TOKENS}
    amounts |= {field: round(getattr(spending, field) * _UNITS_PER_DOLLAR) for field in _MODEL_DOLLARS}
    _write(store, _dated(" ".join(model.split()), amounts), encoding)


def report(store: Store, encoding: Encoding, since: datetime | None = None) -> dict[str, Any]:
    """The figures of all time, or from the start of the period that holds `since`."""
    _settle(store, _read(store)[1], encoding, allowance=None)
    # Figures with no date may be of any age, so no period claims them.
    start = max(_period_of(since), 1) if since else 0
    tools: defaultdict[str, Counter[str]] = defaultdict(Counter)
    models: defaultdict[str, Counter[str]] = defaultdict(Counter)
    total: Counter[str] = Counter()
    counts = _read(store)[0]
    for key, amount in counts.items():
        if key.period >= start:
            (tools if key.field in _TOOL_FIELDS else models)[key.name][key.field] += amount
            total[key.field] += amount
    # A result with no call, or a retrieve of an unknown ref, is in the total alone.
    called = {key.name for key in counts if key.field == "results"} - {_UNNAMED}
    by_tool = {tool: _savings(c) for tool, c in _ranked(tools, "tokens_before") if tool in called}
    figures = _savings(total) | {"tools": by_tool}
    if drawn := totals(store, since=start):
        figures["holdout"] = compare(drawn)
    if models:
        figures["api"] = _spent(total) | {"models": {m: _spent(c) for m, c in _ranked(models, "cost")}}
    if since:
        counted_from = datetime.fromtimestamp(start) if start > 1 else _now() - _MONTHS_KEPT
        figures["since"] = counted_from.astimezone().isoformat(timespec="minutes")
    return figures


def _ranked(counts: Mapping[str, Counter[str]], field: str) -> list[tuple[str, Counter[str]]]:
    return sorted(counts.items(), key=lambda entry: (-entry[1][field], entry[0]))


def _savings(counts: Counter[str]) -> dict[str, Any]:
    saved = counts["tokens_before"] - counts["tokens_after"] - counts["retrieve_tokens"]
    share = saved / counts["tokens_before"] if counts["tokens_before"] else 0.0
    figures = {field: counts[field] for field in _TOOL_FIELDS}
    return figures | {"net_tokens_saved": saved, "net_savings": share}


def _spent(counts: Counter[str]) -> dict[str, Any]:
    dollars = {field: counts[field] / _UNITS_PER_DOLLAR for field in _MODEL_DOLLARS}
    return {field: counts[field] for field in _MODEL_TOKENS} | dollars


def _now() -> datetime:
    return datetime.now()


def _period_of(moment: datetime) -> int:
    """The start of the local hour, day or month under which `moment` is filed by now. Zero if too old."""
    start = datetime.fromtimestamp(moment.timestamp()).replace(minute=0, second=0, microsecond=0)
    age = _now() - start
    if age > _MONTHS_KEPT:
        return 0
    if age > _HOURS_KEPT:
        start = start.replace(hour=0)
    if age > _DAYS_KEPT:
        start = start.replace(day=1)
    return int(start.timestamp())


def _dated(name: str, amounts: Mapping[str, int]) -> dict[str, int]:
    period = _period_of(_now())
    return {str(_Key(name or _UNNAMED, field, period)): amount for field, amount in amounts.items()}


def _read(store: Store) -> tuple[dict[_Key, int], list[_Debt]]:
    counts, debts = {}, []
    for counter, amount in store.tallies().items():
        match counter.split("\t"):
            case [tool, "debt" | "owed", ref, size, sides, *period]:  # "owed" has no period
                debts.append(_Debt(counter, tool, ref, int(size), sides == "both", sum(map(int, period))))
            case [name, field, *period]:
                counts[_Key(name, field, sum(map(int, period)))] = amount
    return counts, debts


def _write(store: Store, amounts: Mapping[str, int], encoding: Encoding) -> None:
    if not amounts:
        return
    try:
        store.tally(amounts)
        # Writers are many short processes with no count in common, so chance picks the one that tidies:
        # about once for every 256 counters written.
        if os.urandom(1)[0] < len(amounts):
            _tidy(store, encoding)
    except StoreError as error:
        logger.warning("Statistics were not recorded: %s", error)


def _tidy(store: Store, encoding: Encoding) -> None:
    counts, debts = _read(store)
    if len(debts) > _MOST_DEBTS:
        _settle(store, debts, encoding, allowance=_BYTES_A_WRITER_COUNTS)
    uses: Counter[str] = Counter()
    for key, amount in counts.items():
        uses[key.name] += amount if key.field in ("results", "requests") else 0
    common = {name for name, _ in uses.most_common(_MOST_NAMES)}
    periods = {at: _period_of(datetime.fromtimestamp(at)) for at in {key.period for key in counts} if at}
    merged: Counter[str] = Counter()
    for key in counts:
        home = _Key(key.name if key.name in common else _OTHER, key.field, periods.get(key.period, 0))
        if home != key:
            merged[str(home)] += store.take(str(key))
    if merged:
        store.tally(merged)


def _settle(store: Store, debts: Sequence[_Debt], encoding: Encoding, allowance: int | None) -> None:
    """Count the tokens of originals, up to `allowance` bytes of them, and estimate the rest at their rate."""
    counted: dict[str, int] = {}
    bytes_counted = 0
    # Refs are hashes, so their order gives a fair sample.
    for ref, size in sorted({(debt.ref, debt.size) for debt in debts}):
        if allowance is None or bytes_counted + size <= allowance:
            try:
                counted[ref] = count_tokens(Source.of(store.get(ref, as_use=False)).raw, encoding)
            except MissingOriginal:
                continue
            bytes_counted += size
    rate = sum(counted.values()) / bytes_counted if bytes_counted else 1 / _USUAL_BYTES_PER_TOKEN
    amounts: Counter[str] = Counter()
    for debt in debts:
        times = store.take(debt.counter)  # zero if another process settled it meanwhile
        tokens = times * counted.get(debt.ref, int(debt.size * rate))
        amounts[str(_Key(debt.tool, "tokens_before", debt.period))] += tokens
        if debt.sent_whole:
            amounts[str(_Key(debt.tool, "tokens_after", debt.period))] += tokens
        if debt.ref not in counted:
            amounts[str(_Key(debt.tool, "estimated", debt.period))] += times
    if amounts:
        store.tally(amounts)
