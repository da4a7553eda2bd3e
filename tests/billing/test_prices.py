import subprocess
import sys

import genai_prices
import pytest

from tuckaway._billing.prices import rates
from tuckaway._billing.usage import Usage


def dollars(usage, model):
    return rates(model, usage.input).of(usage)


@pytest.mark.parametrize("read", [1_000, 400_000])
@pytest.mark.parametrize("model", ["claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-2.5-pro"])
def test_dollars_are_the_librarys(model, read):
    usage = Usage(10, read, 500, 0, 70)
    theirs = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=read,
        cache_write_tokens=500,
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
    assert rates(model) is None


def test_the_price_list_loads_only_when_asked():
    program = "import sys, tuckaway._billing.prices; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "gpt-5.4"])
def test_a_long_lived_write_costs_twice_the_input(model):
    assert dollars(Usage(cache_written_long=100), model) == pytest.approx(dollars(Usage(uncached=200), model))


def test_fast_mode_costs_double():
    fast = Usage.of({"input_tokens": 100, "output_tokens": 10, "speed": "fast"})
    assert dollars(fast, "claude-opus-4-6") == pytest.approx(
        dollars(Usage(200, output=20), "claude-opus-4-6")
    )


def test_a_compaction_costs_what_its_tokens_do():
    usage = Usage(uncached=2_000, compactions=(Usage(uncached=100_000),))
    assert dollars(usage, "claude-opus-4-6") == pytest.approx(dollars(Usage(102_000), "claude-opus-4-6"))
