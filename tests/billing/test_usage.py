import pytest

from tuckaway._billing.usage import Usage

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
    {
        "total_input_tokens": 100,
        "total_cached_tokens": 90,
        "total_output_tokens": 4,
        "total_thought_tokens": 3,
    },
    {"inputTokens": 10, "cacheReadInputTokens": 90, "outputTokens": 7, "cacheWriteInputTokens": None},
]


@pytest.mark.parametrize("reported", REPORTED)
def test_every_providers_usage_reads_the_same(reported):
    assert Usage.of(reported) == Usage(uncached=10, cache_read=90, output=7)


def test_a_write_for_an_hour_is_counted_once():
    reported = {"cache_creation_input_tokens": 50, "cache_creation": {"ephemeral_1h_input_tokens": 20}}
    assert Usage.of(reported) == Usage(cache_written=30, cache_written_long=20)


def test_a_write_for_twelve_hours_is_told_from_one_for_half_an_hour():
    lifetimes = {"ttl_12h_tokens": 20, "ttl_30m_tokens": 30}
    details = {"cache_write_tokens": 50, "cache_write_tokens_details": lifetimes}
    usage = Usage.of({"input_tokens": 60, "input_tokens_details": details})
    assert usage == Usage(uncached=10, cache_written=30, cache_written_long=20)


def test_a_compaction_is_billed_but_is_no_part_of_the_requests_size():
    answer = {"input_tokens": 2_000, "output_tokens": 100}
    compaction = {"type": "compaction", "input_tokens": 180_000, "output_tokens": 3_000}
    usage = Usage.of(answer | {"iterations": [compaction, answer | {"type": "message"}]})
    assert usage.input == 2_000
    assert usage.billed_input == 182_000
    assert usage.billed_output == 3_100
