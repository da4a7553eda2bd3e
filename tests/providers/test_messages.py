import copy
import json
from types import SimpleNamespace

import pytest
from anthropic.types import ThinkingBlock, ToolUseBlock
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseFunctionToolCallOutputItem

from support.tool_results import (
    anthropic_turn,
    chat_turn,
    gemini_turn,
    legacy_turn,
    pods,
    ref_in,
    responses_turn,
    result_in,
    service_log,
)
from tuckaway import Compressor, expand

LOG = service_log()
every_format = pytest.mark.parametrize(
    "turn", [chat_turn, legacy_turn, responses_turn, anthropic_turn, gemini_turn]
)


def calls_seen(messages):
    events = []
    Compressor(on_event=events.append).compress_messages(messages)
    return [event.tool for event in events]


@every_format
def test_only_the_text_of_a_result_changes(compressor, turn):
    messages = [{"role": "user", "content": LOG}, *turn("c1", LOG)]
    untouched = copy.deepcopy(messages)

    compressed = compressor.compress_messages(messages)

    view = result_in(compressed[-1])
    assert len(view) < len(LOG) / 5 and "FATAL" in view
    assert compressor.original(ref_in(view)) == LOG.encode()
    assert compressed == [messages[0], *turn("c1", view)]
    assert messages == untouched


@every_format
def test_a_result_is_judged_with_its_call(turn):
    (call,) = calls_seen(turn("c1", LOG, "fetch", '{"service": "billing"}'))
    assert call.startswith("fetch") and "billing" in call


@every_format
@pytest.mark.parametrize("name", ["retrieve", "mcp__x__retrieve"])
def test_a_reply_of_retrieve_is_left_alone(compressor, turn, name):
    messages = turn("c1", LOG, name, '{"ref": "0123456789abcdef"}')
    assert compressor.compress_messages(messages) == messages


@every_format
def test_a_repeat_becomes_a_pointer_to_the_call_the_model_saw(compressor, turn):
    compressed = compressor.compress_messages(turn("c1", LOG, "tail_api") + turn("c2", LOG, "tail_api"))
    first, repeat = result_in(compressed[1]), result_in(compressed[3])
    assert "FATAL" in first and "FATAL" not in repeat
    assert "tail_api" in repeat and ref_in(repeat) == ref_in(first)


@every_format
def test_a_repeat_whose_first_copy_was_compacted_away_shows_the_content(compressor, turn):
    history = turn("c1", LOG) + turn("c2", LOG)
    compressor.compress_messages(history)
    assert "FATAL" in result_in(compressor.compress_messages(history[2:])[-1])


@every_format
def test_earlier_turns_are_resent_identically_across_a_restart_with_new_settings(turn):
    history, sent, compressor = [], [], Compressor(budget=1_000)
    for n in range(20):
        if n == 10:
            compressor = Compressor(budget=300)
        history += turn(f"c{n}", json.dumps(pods(60, seed=n)) if n % 2 else service_log(200 + 10 * n))
        compressed = compressor.compress_messages(history)
        assert compressed[: len(sent)] == sent
        sent = compressed
    assert len(str(sent)) < len(str(history)) / 2


@every_format
def test_a_history_that_already_holds_views_keeps_them(compressor, turn):
    once = compressor.compress_messages(turn("c1", LOG) + turn("c2", json.dumps(pods())) + turn("c3", LOG))
    assert compressor.compress_messages(once) == once


def test_lossless_leaves_nothing_out(compressor):
    compressed = compressor.compress_messages(chat_turn("c1", json.dumps(pods())), lossless=True)
    assert json.loads(expand(result_in(compressed[-1]))) == pods()


def test_parallel_results_are_joined_to_their_calls_by_id(compressor):
    (ask_log, log), (ask_page, page) = (
        chat_turn("a", LOG),
        chat_turn("b", service_log(seed=2), "retrieve", '{"ref": "0123456789abcdef"}'),
    )
    ask = ask_log | {"tool_calls": ask_log["tool_calls"] + ask_page["tool_calls"]}
    _, sent_page, sent_log = compressor.compress_messages([ask, page, log])
    assert sent_page == page
    assert compressor.original(ref_in(sent_log["content"])) == LOG.encode()


def test_parallel_gemini_calls_of_one_name_are_joined_in_order():
    first = gemini_turn("", LOG, arguments='{"pod": "one"}')
    second = gemini_turn("", service_log(seed=2), arguments='{"pod": "two"}')
    both = [a | {"parts": a["parts"] + b["parts"]} for a, b in zip(first, second, strict=True)]
    one, two = calls_seen(both)
    assert "one" in one and "two" in two


def test_text_image_text_keeps_its_order_error_flag_and_cache_breakpoint(compressor):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aGk="}}
    blocks = [{"type": "text", "text": LOG, "cache_control": {"type": "ephemeral"}}, image]
    messages = anthropic_turn("c1", [*blocks, {"type": "text", "text": "exit 1"}])
    messages[1]["content"][0]["is_error"] = True

    result = compressor.compress_messages(messages)[1]["content"][0]

    view, *rest = result["content"]
    assert result["is_error"] and rest == [image, {"type": "text", "text": "exit 1"}]
    assert view["cache_control"] == {"type": "ephemeral"} and len(view["text"]) < len(LOG) / 5


def test_a_view_is_the_same_when_content_flips_between_a_string_and_blocks(compressor):
    as_string = compressor.compress_messages(anthropic_turn("c1", LOG))
    as_blocks = Compressor(budget=100).compress_messages(
        anthropic_turn("c1", [{"type": "text", "text": LOG}])
    )
    assert result_in(as_blocks[1])[0]["text"] == result_in(as_string[1])


def test_a_list_sent_as_one_block_an_item_becomes_one_view(compressor):
    blocks = [{"type": "text", "text": json.dumps(pod)} for pod in pods()]
    blocks[-1]["cache_control"] = {"type": "ephemeral"}
    (view,) = result_in(compressor.compress_messages(anthropic_turn("c1", blocks))[1])
    assert json.loads(compressor.original(ref_in(view["text"]))) == pods()
    assert view["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("response", "holder", "kept"),
    [
        ({"pods": pods(), "total": 600}, "output", {}),
        ({"result": pods()}, "result", {}),
        ({"error": {"trace": LOG}, "code": 500}, "error", {}),
        ({"stdout": LOG, "exit_code": 1}, "stdout", {"exit_code": 1}),
    ],
)
def test_a_gemini_response_stays_an_object(compressor, response, holder, kept):
    message = {"role": "user", "parts": [{"function_response": {"name": "f", "response": response}}]}
    sent = compressor.compress_messages([message])[0]["parts"][0]["function_response"]["response"]
    assert compressor.original(ref_in(sent.pop(holder)))
    assert sent == kept


def test_every_kind_of_responses_output_is_compressed(compressor):
    outcome = {"type": "exit", "exit_code": 1}
    logs = [service_log(seed=seed) for seed in range(3)]
    items = [
        {
            "type": "custom_tool_call_output",
            "call_id": "a",
            "output": [{"type": "input_text", "text": logs[0]}],
        },
        {"type": "local_shell_call_output", "id": "b", "output": logs[1]},
        {"type": "shell_call_output", "call_id": "c", "output": [{"stderr": logs[2], "outcome": outcome}]},
    ]
    custom, local, shell = compressor.compress_messages(items)
    views = [custom["output"][0]["text"], local["output"], shell["output"][0]["stderr"]]
    assert [compressor.original(ref_in(view)).decode() for view in views] == logs
    assert shell["output"][0]["outcome"] == outcome


def test_reasoning_and_what_a_provider_or_a_program_reads_are_never_altered(compressor):
    by_program = responses_turn("p", LOG)
    by_program[0]["caller"] = {"type": "program", "caller_id": "x"}
    blocks = [
        {"type": "thinking", "thinking": LOG, "signature": "sig"},
        {"type": "mcp_tool_result", "tool_use_id": "m", "content": [{"type": "text", "text": LOG}]},
    ]
    messages = [
        {"role": "assistant", "content": blocks},
        {"type": "reasoning", "encrypted_content": LOG, "summary": []},
        {"type": "mcp_call", "id": "m", "output": LOG},
        {"type": "shell_call", "call_id": "s", "environment": {"type": "container_reference"}},
        {"type": "shell_call_output", "call_id": "s", "output": [{"stdout": LOG, "stderr": ""}]},
        *by_program,
    ]
    assert compressor.compress_messages(messages) == messages


def test_sdk_objects_may_stand_among_the_dicts():
    chat = chat_turn("a", LOG, "from_chat")
    call, output = responses_turn("b", service_log(seed=2), "from_responses")
    use, result = anthropic_turn("c", service_log(seed=3), "from_anthropic")
    thinking = ThinkingBlock(type="thinking", thinking="hm", signature="sig")
    messages = [
        {"role": "assistant", "content": [thinking, ToolUseBlock(**use["content"][0])]},
        result,
        ResponseFunctionToolCall(**call),
        ResponseFunctionToolCallOutputItem(id="o", status="completed", **output),
        ChatCompletionMessage(**chat[0]),
        chat[1],
    ]
    assert [call.split()[0] for call in calls_seen(messages)] == [
        "from_anthropic",
        "from_responses",
        "from_chat",
    ]
    compressed = Compressor().compress_messages(messages)
    assert compressed[::2] == messages[::2]
    assert ref_in(compressed[3].output) and messages[3].output == output["output"]


def test_odd_and_empty_messages_pass_through(compressor):
    messages = [
        "a bare Gemini prompt",
        {"role": "tool", "tool_call_id": "a", "content": None},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "b"}, "text"]},
        {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}}}]},
        {"type": "shell_call_output", "call_id": "c"},
        {},
    ]
    assert compressor.compress_messages(messages) == messages


@pytest.mark.parametrize("wrong", ["hello", {"messages": []}, None])
def test_something_other_than_a_list_of_messages_is_refused(compressor, wrong):
    with pytest.raises(ValueError, match="list of messages"):
        compressor.compress_messages(wrong)


def test_parallel_calls_with_one_id_are_answered_in_order(compressor):
    config = json.dumps({f"svc{n}": {"port": 8000 + n, "host": f"h{n}"} for n in range(300)}, indent=2)
    asked = [("read_file", '{"path": "config.json"}'), ("bash", '{"command": "kubectl get pods"}')]
    calls = [{"id": "0", "type": "function", "function": {"name": n, "arguments": a}} for n, a in asked]
    answers = [{"role": "tool", "tool_call_id": "0", "content": text} for text in (config, "none")]
    messages = [{"role": "assistant", "tool_calls": calls}, *answers]
    assert compressor.compress_messages(messages) == messages


def test_a_message_may_be_any_object_and_arguments_may_have_any_keys(compressor):
    use = {"type": "tool_use", "id": "a", "name": "logs", "input": {"since": {1: "h", "b": 2}}}
    result = SimpleNamespace(type="tool_result", tool_use_id="a", content=service_log())
    sent = compressor.compress_messages(
        [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    )
    assert (sent[1]["content"][0].content[:18], result.content) == ("[tuckaway: summary", service_log())
