import pytest

from tuckaway._billing.prompt_cache import PromptCache

HISTORY = list(range(50))


def edited(position):
    return [*HISTORY[:position], "stub", *HISTORY[position + 1 :], "next"]


@pytest.mark.parametrize(
    ("model", "read"), [("claude-opus-4-6", 0.1), ("claude-sonnet-5-5", 0.05), ("our-own", 0.05), ("", 0.05)]
)
def test_a_read_costs_what_the_model_charges(model, read):
    assert PromptCache.of(model, anthropic=True).read == pytest.approx(read)


@pytest.mark.parametrize(("seconds", "write"), [(300, 1.25), (3_600, 2)])
def test_a_write_costs_more_for_an_hour(seconds, write):
    assert PromptCache.of("claude-opus-4-6", anthropic=True, seconds=seconds).write == pytest.approx(write)


def test_a_history_that_only_grows_is_read_from_the_cache():
    assert PromptCache(anthropic=True).kept(HISTORY, [*HISTORY, "next"]) == 50


@pytest.mark.parametrize(("anthropic", "position", "kept"), [(True, 30, 30), (True, 29, 0), (False, 29, 29)])
def test_an_edit_over_twenty_positions_back_loses_all_of_anthropics_messages(anthropic, position, kept):
    assert PromptCache(anthropic=anthropic).kept(HISTORY, edited(position)) == kept
