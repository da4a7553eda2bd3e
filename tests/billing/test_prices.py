import subprocess
import sys

import genai_prices
import pytest

from tuckaway._billing.prices import Usage, dollars

REPORTED = [
    {"input_tokens": 10.0, "cache_read_input_tokens": "90", "output_tokens": 7},
    {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7},
    {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 90}, "output_tokens": 7},
    {"input_tokens": 100, "cached_input_tokens": 90, "output_tokens": 7, "reasoning_output_tokens": 3},
    {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 90}, "completion_tokens": 7},
    {"prompt_tokens": 100, "cache_read_input_tokens": 90, "completion_tokens": 7},
    {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 90,
        "candidatesTokenCount": 4,
        "thoughtsTokenCount": 3,
    },
    {"inputTokens": 10, "cacheReadInputTokens": 90, "outputTokens": 7, "cacheWriteInputTokens": None},
]


@pytest.mark.parametrize("reported", REPORTED)
def test_every_providers_usage_reads_the_same(reported):
    assert Usage.of(reported) == Usage(uncached=10, cache_read=90, output=7)


def test_a_write_for_an_hour_is_counted_once():
    reported = {"cache_creation_input_tokens": 50, "cache_creation": {"ephemeral_1h_input_tokens": 20}}
    assert Usage.of(reported) == Usage(cache_written=30, cache_written_1h=20)


@pytest.mark.parametrize("read", [1_000, 400_000])
@pytest.mark.parametrize("model", ["claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-2.5-pro"])
def test_dollars_are_the_librarys(model, read):
    usage = Usage(10, read, 300, 200, 70)
    theirs = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=read,
        cache_write_tokens=500,
        cache_write_1h_tokens=200,
        output_tokens=70,
    )
    assert dollars(usage, model) == pytest.approx(float(genai_prices.calc_price(theirs, model).total_price))


@pytest.mark.parametrize(
    "model",
    ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic/claude-sonnet-4.5", "models/gemini-2.5-pro"],
)
def test_a_resellers_name_has_a_price(model):
    assert dollars(Usage(uncached=1_000), model) > 0


@pytest.mark.parametrize("model", ["", "<synthetic>", "our-own-model"])
def test_an_unknown_model_has_none(model):
    assert dollars(Usage(uncached=1_000), model) is None


def test_the_price_list_loads_only_when_asked():
    program = "import sys, tuckaway._billing.prices; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
