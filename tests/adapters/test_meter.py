"""The dollars that the proxy says it saved."""

import json

import pytest

from support.tool_results import service_log
from tuckaway._adapters.api_requests import Rewritten
from tuckaway._adapters.proxy.meter import Meter
from tuckaway._billing.prices import rates
from tuckaway._calls.call import Call
from tuckaway._model.conversation import Result
from tuckaway._text.tokens import count_tokens

MODEL = "claude-sonnet-4-5"
PRICES = rates(MODEL)
LOG = Result(service_log(400), Call.parse("tail app.log"), "a")
SAVED = count_tokens(LOG.text) - count_tokens("view")


def metered(compressor, *requests):
    """Each request is its results with their sent texts, and the tokens of cache read and written."""
    meter = Meter(compressor)
    for texts, read, written in requests:
        reply = {"usage": {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}}
        meter.add(Rewritten(b"", MODEL, None, texts), json.dumps(reply).encode(), "identity")
    meter.close()
    return meter


def test_a_saving_is_worth_a_cache_write_once_and_a_read_from_then_on(compressor):
    meter = metered(compressor, ([(LOG, "view")], 9_000, 100), ([(LOG, "view")], 9_100, 100))
    assert meter.spending.cost_saved == pytest.approx(SAVED * (PRICES.cache_written + PRICES.cache_read))
    assert (meter.tokens_before - meter.tokens_after, meter.spending.input_tokens_saved) == (SAVED, 2 * SAVED)


def test_a_turn_spent_on_retrieve_is_charged_whole(compressor):
    reply = Result("a line", Call("retrieve", {"ref": LOG.ref}), "b")
    meter = metered(
        compressor, ([(LOG, "view")], 9_000, 100), ([(LOG, "view"), (reply, reply.text)], 9_100, 50)
    )
    turn = 9_100 * PRICES.cache_read + 50 * PRICES.cache_written
    assert meter.spending.cost_saved == pytest.approx(SAVED * PRICES.cache_written - turn)


def test_a_cache_that_ageing_broke_is_charged(compressor):
    meter = metered(compressor, ([(LOG, LOG.text)], 0, 50_000), ([(LOG, "view")], 0, 40_000))
    rewritten = 40_000 * (PRICES.cache_written - PRICES.cache_read)
    assert meter.spending.cost_saved == pytest.approx(SAVED * PRICES.cache_read - rewritten)
