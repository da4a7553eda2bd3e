"""Ageing while Claude thinks. The model here raises if a request would have been refused."""

import copy
import json
import random

import pytest

from support.api_bodies import ANTHROPIC, our_tool
from support.thinking_agent import FILES, Agent, reading, stubs_in, wait  # noqa: F401
from support.thinking_api import RefusalError, blocks_in, thoughts_in
from support.thinking_formats import FORMATS
from tuckaway import Compressor, Settings
from tuckaway._adapters.api_requests import rewrite_request

# ruff: noqa: F811

every_way_in = pytest.mark.parametrize("form", ["library", *FORMATS])
FIRST_BATCH = [True] * 4 + [False] * 2
"""Of six files, the last two were read too lately to go."""


@pytest.fixture
def agent():
    """It has read six files and answered, with the thoughts 0 to 6."""
    agent = Agent()
    agent.ask(reading())
    return agent


@pytest.mark.parametrize(
    "tamper",
    [
        lambda history: history[2]["content"][0].update(content="changed"),
        lambda history: history[3]["content"].pop(0),
        lambda history: history[-2]["content"].pop(0),
    ],
    ids=["a result before thinking", "a block in the middle", "the block behind an open call"],
)
def test_the_model_of_these_tests_refuses_what_claude_would(agent, tamper):
    history = copy.deepcopy(agent.claude.read[-1])
    tamper(history)
    with pytest.raises(RefusalError):
        agent.claude.answer(history)


@every_way_in
def test_after_a_break_old_results_go_with_all_thinking_after_the_first(form, wait):
    agent = Agent(form)
    agent.ask(reading())
    wait()
    sent = agent.ask(reading("g.md"))
    assert stubs_in(sent) == FIRST_BATCH
    assert thoughts_in(sent) == [0]


@every_way_in
def test_later_requests_leave_out_the_same_thinking_and_keep_what_is_newer(form, wait):
    agent = Agent(form)
    agent.ask(reading())
    wait()
    agent.ask(reading("g.md"))
    assert thoughts_in(agent.ask("Thanks.")) == [0, 7, 8]


@every_way_in
def test_calls_and_words_are_never_altered(form, wait):
    agent = Agent(form)
    agent.ask(reading())
    wait()
    sent = agent.ask("Thanks.")
    assert blocks_in(sent, "tool_use") == blocks_in(agent.history, "tool_use")
    assert blocks_in(sent, "text") == blocks_in(agent.history[:-1], "text")


@every_way_in
def test_nothing_goes_inside_a_tool_loop(form, wait):
    agent = Agent(form, history=[{"role": "user", "content": reading(FILES + " g.md h.md")}])
    while agent.step():
        wait()
    assert not any(stubs_in(agent.claude.read[-1]))


def test_a_prompt_that_comes_with_a_result_is_inside_the_loop(agent, wait):
    del agent.history[-1]
    agent.history[-1]["content"].append({"type": "text", "text": "Stop, and do this instead."})
    wait()
    assert not any(stubs_in(agent.sent()))


def test_the_callers_history_keeps_its_thinking(wait):
    agent = Agent("library")
    agent.ask(reading())
    wait()
    agent.ask("Thanks.")
    assert thoughts_in(agent.history) == list(range(8))


def test_a_warm_cache_is_kept_until_a_rewrite_pays(agent):
    batches = [any(stubs_in(agent.ask(f"Question {number}?"))) for number in range(25)]
    assert not batches[0]
    assert batches[-1]


def test_a_second_batch_keeps_the_thinking_before_its_own_first_result(agent, wait):
    wait()
    agent.ask("Thanks.")
    wait()
    agent.ask(reading("g.md h.md i.md j.md k.md"))
    wait()
    assert thoughts_in(agent.ask("Thanks.")) == [0]
    agent.ask("And now?")


def test_a_batch_holds_after_ageing_is_switched_off(agent, wait):
    wait()
    agent.ask(reading("g.md"))
    agent.ageing = False
    sent = agent.ask("Thanks.")
    assert stubs_in(sent) == [*FIRST_BATCH, False]
    assert thoughts_in(sent) == [0, 7, 8]


def test_a_process_without_ageing_follows_a_batch_that_another_made(wait):
    agent, long_lived = Agent("library"), Compressor()
    agent.ask(reading())
    long_lived.compress_messages(agent.history)
    wait()
    agent.ask(reading("g.md"))
    assert stubs_in(long_lived.compress_messages(agent.history)) == [*FIRST_BATCH, False]


def test_a_rewind_to_before_a_batch_undoes_it_and_both_branches_go_on(agent, wait):
    earlier = agent.fork(-1)
    wait()
    agent.ask(reading("g.md"))
    earlier.step()
    assert thoughts_in(earlier.claude.read[-1]) == list(range(6))
    earlier.ask(reading("h.md"))
    agent.ask(reading("i.md"))


def test_a_batch_in_one_branch_leaves_an_older_branch_alone(agent, wait):
    other = agent.fork()
    agent.ask("First try.")
    wait()
    assert any(stubs_in(other.ask("Second try.")))
    agent.ageing = False
    assert not any(stubs_in(agent.ask("Back again.")))


@pytest.mark.parametrize("ageing_at_first", [True, False])
def test_a_reply_that_is_generated_again_is_made_from_the_same_history(agent, wait, ageing_at_first):
    again, agent.ageing = agent.fork(), ageing_at_first
    first = agent.ask("Go on.")
    wait()
    assert again.ask("Go on.") == first
    agent.ask("From the first reply.")


def test_a_sub_agent_is_not_touched_by_its_parents_batch(agent, wait):
    helper = Agent(claude=agent.claude, history=[{"role": "user", "content": reading()}])
    for _ in range(6):
        helper.step()
    wait()
    agent.ask("Thanks.")
    helper.step()
    assert not any(stubs_in(agent.claude.read[-1]))


@every_way_in
def test_a_reply_that_was_only_thinking_leaves_no_empty_message(form, wait):
    agent = Agent(form)
    agent.ask(reading())
    del agent.history[-1]["content"][1:]
    wait()
    assert not any(stubs_in(agent.ask("You were cut off.")))  # without that reply, the loop would be open
    wait()
    assert thoughts_in(agent.ask("Thanks.")) == [0]


def test_a_request_that_keeps_the_cache_alive_counts_as_its_last_use(agent, wait):
    agent.fields = {"cache_control": {"type": "ephemeral"}}
    for _ in range(3):
        wait(240)
        agent.fork(-1).sent(max_tokens=0)
    wait(240)
    assert not any(stubs_in(agent.ask("Thanks.")))


def test_a_request_that_keeps_the_cache_alive_starts_no_batch(agent, wait):
    agent.history.append({"role": "user", "content": "."})
    wait()
    assert not any(stubs_in(agent.sent(max_tokens=0)))


def test_counting_tokens_does_not_renew_the_cache(agent, wait):
    wait()
    body = {"messages": agent.history, **ANTHROPIC.offer([our_tool()])}
    compressor = Compressor(settings=Settings(ageing=True))
    rewrite_request(compressor, "/v1/messages/count_tokens", json.dumps(body).encode())
    assert stubs_in(agent.ask("Thanks.")) == FIRST_BATCH


@pytest.mark.parametrize("seed", range(4))
def test_no_mix_of_branches_breaks_and_settings_is_refused(seed, wait):
    rng = random.Random(seed)
    agents = [Agent(rng.choice(["library", *FORMATS]))]
    agents[0].ask(reading())
    for _ in range(25):
        agent = rng.choice(agents)
        if rng.random() < 0.3:
            agents.append(agent := agent.fork(rng.randrange(1, len(agent.history) + 1)))
        agent.ageing = rng.random() < 0.8
        wait(rng.choice([0, 2 * 24 * 3600]))
        if (
            agent.history[-1]["role"] == "assistant"
            and agent.history[-1]["content"][-1]["type"] == "tool_use"
        ):
            del agent.history[-1]
        if agent.history[-1]["role"] == "user":
            while agent.step():
                pass
        else:
            agent.ask(reading(" ".join(rng.sample(FILES.split(), rng.randrange(3)))))
    assert any(any(stubs_in(messages)) for messages in agents[0].claude.read)
