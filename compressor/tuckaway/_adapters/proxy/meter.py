"""What requests cost, by the provider's account, and what they would have cost whole.

The saving is an estimate that errs low. Tokens that were not sent are priced as their neighbours were billed:
a new result's as fresh input, an old one's as a read of the cache. Against that stand the definition of
`retrieve`, its replies, each turn that was spent on it, and each cache that ageing broke.

Counting and pricing are slow, so a thread does them after the reply has gone.
"""

import json
import logging
import threading
from collections import Counter, OrderedDict
from queue import SimpleQueue
from typing import NamedTuple

from ... import _stats
from ..._billing.bill import BilledRequest, Change
from ..._billing.prices import Rates, rates
from ..._billing.usage import Usage
from ..._compressor import Compressor
from ..._holdout.groups import record_usage
from ..._model.conversation import Result
from ..._retrieve.definition import tool_definition
from ..._stats import Spending
from ..._text.tokens import count_tokens
from ..api_requests import Rewritten
from .bodies import usage_in

logger = logging.getLogger("tuckaway")

_DEFINITION = json.dumps(tool_definition("anthropic"))
_RESULTS_REMEMBERED = 50_000
_GATHER_SECONDS = 0.2
"""Requests that come in a burst share one write to the store."""


class _Size(NamedTuple):
    """A result's tokens. A reply of `retrieve` has none before, since a plain run would not hold it."""

    before: int
    sent: int
    sent_hash: int


class _Difference(NamedTuple):
    """How a request differs from the plain one, in tokens."""

    saved_on_old: int
    saved_on_new: int
    sent_new: int
    broke_cache: bool
    only_retrieves: bool


class Meter:
    def __init__(self, compressor: Compressor) -> None:
        self.spending = Spending()
        """Of the requests whose usage was reported."""
        self.requests = self.tokens_before = self.tokens_after = 0
        """Each result is in these tokens once, as it was last sent."""
        self._store, self._encoding = compressor._store, compressor.settings.tokenizer
        self._sizes: OrderedDict[tuple[str, str], _Size] = OrderedDict()
        self._exchanges: SimpleQueue[tuple[Rewritten, bytes, str] | None] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, name="tuckaway-meter", daemon=True)
        self._thread.start()

    def warm_up(self) -> None:
        """Load the vocabulary and the prices now. At first use they slow the requests of that second."""
        count_tokens(_DEFINITION, self._encoding)
        rates("")

    def add(self, request: Rewritten, reply: bytes, reply_encoding: str) -> None:
        self._exchanges.put((request._replace(body=b""), reply, reply_encoding))

    def close(self) -> None:
        """Finish with all that was added."""
        self._closing.set()
        self._exchanges.put(None)
        self._thread.join()

    def _work(self) -> None:
        batch: list[tuple[Rewritten, bytes, str] | None] = []
        while None not in batch:
            batch = [self._exchanges.get()]
            self._closing.wait(_GATHER_SECONDS)
            batch += [self._exchanges.get() for _ in range(self._exchanges.qsize())]
            try:
                self._record([exchange for exchange in batch if exchange])
            except Exception as error:
                logger.warning("Usage was not recorded: %s", type(error).__name__)

    def _record(self, exchanges: list[tuple[Rewritten, bytes, str]]) -> None:
        by_model: dict[str, Spending] = {}
        for request, reply, encoding in exchanges:
            self.requests += 1
            difference = self._difference(request)
            if usage := usage_in(reply, encoding):
                spent = _spending(usage, rates(request.model, usage.input), difference)
                by_model[request.model] = by_model.get(request.model, Spending()).plus(spent)
                self.spending = self.spending.plus(spent)
                record_usage(self._store, request.conversation, tokens=usage.billed, dollars=spent.cost)
        for model, spent in by_model.items():
            _stats.record_spending(self._store, model, spent, self._encoding)

    def _difference(self, request: Rewritten) -> _Difference:
        tokens = Counter(saved_on_old=-count_tokens(_DEFINITION, self._encoding) if request.retrieve else 0)
        broke_cache, new_calls = False, []
        for result, text in request.texts:
            earlier, size = self._sizes_of(result, text)
            tokens["saved_on_old" if earlier else "saved_on_new"] += size.before - size.sent
            if earlier:
                broke_cache |= earlier != size
            else:
                tokens["sent_new"] += size.sent
                new_calls.append(result.call)
        only_retrieves = bool(new_calls) and all(call.is_retrieve for call in new_calls)
        return _Difference(
            tokens["saved_on_old"], tokens["saved_on_new"], tokens["sent_new"], broke_cache, only_retrieves
        )

    def _sizes_of(self, result: Result, text: str) -> tuple[_Size | None, _Size]:
        """A result's size in the last request that held it, and in this one."""
        key = (result.id or str(result.turn), result.ref)
        size = earlier = self._sizes.pop(key, None)
        if size is None or size.sent_hash != hash(text):
            sent = count_tokens(text, self._encoding)
            before = sent if text == result.text else count_tokens(result.text, self._encoding)
            size = _Size(0 if result.call.is_retrieve else before, sent, hash(text))
            self.tokens_before += 0 if earlier else size.before
            self.tokens_after += sent - (earlier.sent if earlier else 0)
        self._sizes[key] = size
        if len(self._sizes) > _RESULTS_REMEMBERED:
            self._sizes.popitem(last=False)
        return earlier, size


def _spending(usage: Usage, prices: Rates | None, difference: _Difference) -> Spending:
    cost = prices.of(usage) if prices else 0
    used = (1, usage.billed_input, usage.billed_output)
    if difference.only_retrieves:  # a plain run would not have made this request
        return Spending(*used, -usage.billed_input, cost, -cost)
    saved = difference.saved_on_old + difference.saved_on_new
    return Spending(*used, saved, cost, _cost_whole(usage, prices, difference) - cost if prices else 0)


def _cost_whole(usage: Usage, prices: Rates, difference: _Difference) -> float:
    old, new = difference.saved_on_old, difference.saved_on_new
    if difference.broke_cache:  # a plain run would have found all but the new results in the cache
        usage = usage.with_cached(usage.input - difference.sent_new)
    if usage.input - usage.cache_read < difference.sent_new:
        old, new = old + new, 0  # in a resumed run, results that are new to us came from the cache
    return BilledRequest(usage, prices, old=usage.cache_read).cost(Change(old=old, new=new))
