"""What each provider's request says about its conversation, and the routes at which it is found."""

import json
import re
from http import HTTPStatus

import pytest
from anthropic.types.beta import BetaCompactionBlock

from support.api_bodies import (
    ANTHROPIC,
    CHAT,
    CONVERSE,
    GEMINI,
    RESPONSES,
    THINKING,
    bedrock_turn,
    history_sent,
    our_tool,
    post,
    thinking_turn,
)
from support.tool_results import (
    anthropic_turn,
    chat_turn,
    gemini_turn,
    pods,
    ref_in,
    responses_turn,
    result_in,
    service_log,
)
from tuckaway import Compressor
from tuckaway._adapters.api_requests import rewrite_request
from tuckaway._providers.requests import is_model_route, read_request

LOG = service_log()
every_api = pytest.mark.parametrize(
    "api", [ANTHROPIC, CHAT, RESPONSES, GEMINI, CONVERSE], ids=lambda api: api.turn.__name__
)


def read(api, history, **fields):
    reading = read_request(api.path, {api.history: history, **fields}).reading
    return reading.conversation(reading.tools.retrieve)


@every_api
def test_turns_calls_and_the_length_of_what_stands_between_results(api):
    prompt = {"role": "user", "content": "p" * 5_000}
    written = json.dumps({"content": "w" * 2_000})
    conversation = read(api, [prompt, *api.turn("a", "one"), *api.turn("b", "two", "write", written)])
    first, second = conversation.results
    assert (first.text, first.turn, second.text, second.turn, conversation.turns) == ("one", 1, "two", 2, 2)
    assert second.call.tool == "write" and second.call.strings == ("w" * 2_000,)
    assert [added.characters for added in conversation.additions] == pytest.approx([5_000, 0, 2_000], abs=50)
    assert [added.positions for added in conversation.additions] == [1, 2, 2]
    assert not any(
        result.failed or result.thinking_follows or not result.visible for result in (first, second)
    )


def test_parallel_responses_calls_share_a_turn_with_their_reasoning():
    (ask_a, a), (ask_b, b) = responses_turn("a", "one"), responses_turn("b", "two")
    reply = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "ok"}]}
    conversation = read(RESPONSES, [{"type": "reasoning", "summary": []}, reply, ask_a, ask_b, a, b, reply])
    assert [result.turn for result in conversation.results] == [1, 1] and conversation.turns == 2


def test_an_image_is_not_priced_by_its_base64():
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 2_000_000}}
    (opening,) = read(ANTHROPIC, [{"role": "user", "content": [image]}]).additions
    assert 1_000 < opening.characters < 10_000


def test_content_that_cannot_be_measured_passes_through(compressor):
    endless = {"type": "custom"}
    endless["again"] = endless
    messages = [{"role": "user", "content": [endless, object(), b"bytes", HTTPStatus.OK]}]
    assert compressor.compress_messages(messages)[0] is messages[0]


@every_api
def test_a_pointer_names_retrieve_as_the_model_knows_it(compressor, api):
    sent = post(compressor, api, api.turn("a", LOG) + api.turn("b", LOG), tools=[our_tool("files_retrieve")])
    assert set(re.findall(r"\w*retrieve", sent.texts[1][1])) == {"files_retrieve"}


def in_message(block, name="content"):
    return {"role": "user", name: [block]}


@pytest.mark.parametrize(
    "message",
    [
        in_message({"type": "tool_result", "tool_use_id": "a", "content": "no", "is_error": True}),
        in_message({"type": "tool_result", "tool_use_id": "a", "content": "no", "status": "failed"}),
        in_message({"toolResult": {"toolUseId": "a", "content": [{"text": "no"}], "status": "error"}}),
        in_message({"functionResponse": {"name": "f", "response": {"error": "no"}}}, "parts"),
        {"type": "function_result", "call_id": "a", "result": "no", "is_error": True},
        {"type": "apply_patch_call_output", "call_id": "a", "output": "no", "status": "failed"},
        {"type": "shell_call_output", "output": [{"stderr": "no", "outcome": {"exit_code": 2}}]},
        {"type": "shell_call_output", "output": [{"stdout": "no", "outcome": {"type": "timeout"}}]},
    ],
)
def test_a_result_that_the_client_marked_as_an_error(message):
    assert [(result.text, result.failed) for result in read(ANTHROPIC, [message]).results] == [("no", True)]


SIGNED = {"text": "hm", "signature": "s"}


@pytest.mark.parametrize(
    ("api", "thought", "binds_thinking"),
    [
        (ANTHROPIC, {"role": "assistant", "content": [THINKING]}, True),
        (ANTHROPIC, {"role": "assistant", "content": [{"type": "redacted_thinking", "data": "d"}]}, True),
        (CONVERSE, {"role": "assistant", "content": [{"reasoningContent": {"reasoningText": SIGNED}}]}, True),
        (CHAT, {"role": "assistant", "thinking_blocks": [THINKING]}, True),
        (
            CHAT,
            {"role": "assistant", "reasoning_details": [{"data": "d", "format": "openai-responses"}]},
            False,
        ),
        (
            CHAT,
            {"role": "assistant", "reasoning_details": [SIGNED | {"format": "anthropic-claude-v1"}]},
            True,
        ),
        (RESPONSES, {"type": "reasoning", "encrypted_content": "e"}, False),
        (RESPONSES, {"type": "reasoning", "encrypted_content": json.dumps([THINKING])}, True),
        (RESPONSES, {"type": "reasoning", "encrypted_content": f"wrapped;{json.dumps([THINKING])}"}, True),
        (RESPONSES, {"type": "reasoning", "provider_data": {"thinking_blocks": [THINKING]}}, True),
        (
            RESPONSES,
            {"type": "reasoning", "encrypted_content": "e", "provider_data": {"model": "claude"}},
            True,
        ),
        (GEMINI, {"role": "model", "parts": [{"text": "hm", "thoughtSignature": "s"}]}, False),
    ],
)
def test_signed_thinking_pins_what_came_before_it(api, thought, binds_thinking):
    conversation = read(api, [*api.turn("a", "one"), thought, *api.turn("b", "two")])
    assert [result.thinking_follows for result in conversation.results] == [True, False]
    assert conversation.binds_thinking == binds_thinking


def test_an_opaque_reasoning_item_binds_if_the_request_names_claude():
    history = [*responses_turn("a", "one"), {"type": "reasoning", "encrypted_content": "e"}]
    assert read(RESPONSES, history, model="anthropic/claude-opus-5-6").binds_thinking


def test_a_prompt_keeps_its_key_when_the_client_spells_it_another_way():
    history = [*anthropic_turn("a", "one"), {"role": "assistant", "content": "Done."}]
    as_text = read(ANTHROPIC, [*history, {"role": "user", "content": "go"}])
    as_blocks = read(ANTHROPIC, [*history, *marked(), {"role": "system", "content": "A reminder."}])
    assert as_text.new_prompt == as_blocks.new_prompt != ""


@pytest.mark.parametrize(
    ("more", "seconds"), [([], 0), ([{"cachePoint": {"type": "default", "ttl": "1h"}}], 3_600)]
)
def test_only_a_breakpoint_asks_for_the_dearer_cache(more, seconds):
    history = [*bedrock_turn("a", "one"), {"role": "user", "content": more}]
    assert read(CONVERSE, history).asked_cache_seconds == seconds


def test_a_history_that_the_provider_holds_has_no_opening():
    assert read(RESPONSES, responses_turn("a", "one")).opening
    assert not read(RESPONSES, responses_turn("a", "one"), previous_response_id="r").opening


def test_a_request_that_lets_thinking_be_dropped_is_not_sealed():
    thinking = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
    conversation = read(ANTHROPIC, thinking_turn("a", "one") + thinking_turn("b", "two"), thinking=thinking)
    assert conversation.results[0].thinking_follows and not conversation.binds_thinking


@pytest.mark.parametrize(
    ("fields", "visible"),
    [({"content": "so far"}, False), ({"encrypted_content": "e"}, False), ({"content": None}, True)],
)
def test_only_a_compaction_that_succeeded_hides_results(fields, visible):
    compaction = {"role": "assistant", "content": [BetaCompactionBlock(type="compaction", **fields)]}
    history = [*anthropic_turn("a", "one"), compaction, *anthropic_turn("b", "two")]
    assert [result.visible for result in read(ANTHROPIC, history).results] == [visible, True]


def test_a_result_whose_call_was_compacted_away_is_not_pointed_to():
    call, output = responses_turn("a", "one")
    (result,) = read(RESPONSES, [call, {"type": "compaction", "encrypted_content": "e"}, output]).results
    assert result.call.tool == "logs" and not result.visible


def marked(**marker):
    return [in_message({"type": "text", "text": "go", "cache_control": {"type": "ephemeral", **marker}})]


@pytest.mark.parametrize(
    ("api", "more", "fields", "seconds"),
    [
        (ANTHROPIC, marked(), {}, 300),
        (ANTHROPIC, marked(ttl="1h") + marked(), {}, 3_600),
        (ANTHROPIC, marked(), {"system": marked(ttl="1h")[0]["content"]}, 300),
        (ANTHROPIC, [], {"cache_control": {"type": "ephemeral"}}, 300),
        (ANTHROPIC, [], {}, 3_600),
        (CONVERSE, [in_message({"cachePoint": {"type": "default"}})], {}, 300),
        (CHAT, marked(), {}, 300),
        (RESPONSES, [], {}, 86_400),
        (RESPONSES, [], {"prompt_cache_retention": "in_memory"}, 3_600),
    ],
)
def test_how_long_the_prompt_cache_can_live(api, more, fields, seconds):
    assert read(api, api.turn("a", "one") + more, **fields).cache_seconds == seconds


@pytest.mark.parametrize(
    ("api", "path", "model"),
    [
        (ANTHROPIC, "/v1/projects/p/locations/l/publishers/anthropic/models/claude@1:rawPredict", "claude@1"),
        (ANTHROPIC, "/v1/projects/p/locations/l/publishers/anthropic/models/c:streamRawPredict", "c"),
        (CHAT, "/v1/projects/p/locations/l/publishers/mistralai/models/large:rawPredict", "large"),
        (ANTHROPIC, "/model/us.anthropic.claude-v1:0/invoke", "us.anthropic.claude-v1:0"),
        (
            ANTHROPIC,
            "/model/arn:aws:bedrock:r:1:profile/p/invoke-with-response-stream",
            "arn:aws:bedrock:r:1:profile/p",
        ),
        (CONVERSE, "/model/amazon.nova/invoke", "amazon.nova"),
        (CONVERSE, "/model/m/converse", "m"),
        (CONVERSE, "/model/m/converse-stream", "m"),
        (GEMINI, "/v1beta/models/gemini-3:streamGenerateContent", "gemini-3"),
        (RESPONSES, "/backend-api/codex/responses", ""),
    ],
)
def test_a_result_is_shrunk_at_each_route(compressor, api, path, model):
    sent = post(compressor, api._replace(path=path), api.turn("a", LOG))
    ((result, view),) = sent.texts
    assert is_model_route(path)
    assert sent.model == model
    assert sent.hindrance is None
    assert not sent.counting
    assert compressor.original(ref_in(view)).decode() == result.text == LOG
    assert json.loads(sent.body) == {api.history: api.turn("a", view), **api.offer([our_tool()])}


@pytest.mark.parametrize(
    ("api", "path", "wrap", "counting"),
    [
        (GEMINI, "/v1internal:streamGenerateContent", lambda inner: {"model": "m", "request": inner}, False),
        (GEMINI, "/v1internal:countTokens", lambda inner: {"request": inner}, True),
        (GEMINI, "/v1beta/models/m:countTokens", lambda inner: {"generateContentRequest": inner}, True),
        (CONVERSE, "/model/m/count-tokens", lambda inner: {"input": {"converse": inner}}, True),
    ],
)
def test_a_request_inside_another(compressor, api, path, wrap, counting):
    def body(text):
        return wrap({api.history: api.turn("a", text), **api.offer([our_tool()])})

    sent = rewrite_request(compressor, path, json.dumps(body(LOG)).encode())
    ((_, view),) = sent.texts
    assert "summary" in view and json.loads(sent.body) == body(view) and sent.counting == counting


def test_converse_results_in_a_message_list(compressor):
    image = {"image": {"format": "png", "source": {"bytes": b"png"}}}
    messages = bedrock_turn("a", LOG)
    messages[1]["content"][0]["toolResult"]["content"] += [image, {"json": {"ok": 1}}, {"json": pods()}]
    log, *kept, records = compressor.compress_messages(messages)[1]["content"][0]["toolResult"]["content"]
    assert compressor.original(ref_in(log["text"])) == LOG.encode()
    assert kept == [image, {"json": {"ok": 1}}]
    assert list(records) == ["text"] and json.loads(compressor.original(ref_in(records["text"]))) == pods()


@every_api
@pytest.mark.parametrize("name", ["retrieve", "mcp__files__retrieve", "mcp_files_retrieve", "files_retrieve"])
def test_retrieve_is_found_under_any_clients_prefix(compressor, api, name):
    history = api.turn("a", LOG) + api.turn("b", service_log(seed=2), name, '{"ref": "0123456789abcdef"}')
    theirs = {"name": "kb_retrieve", "parameters": {"properties": {"ref": {"type": "string"}}}}
    sent = post(compressor, api, history, tools=[our_tool(name), theirs])
    (_, view), (reply, sent_reply) = sent.texts
    assert sent.retrieve == name and f"call {name} with" in view and sent_reply == reply.text


def change(kind, **tool):
    return {"role": "system", "content": [{"type": f"tool_{kind}", "tool": tool}]}


DEFERRED = our_tool() | {"defer_loading": True}
ADDED = change("addition", type="tool_reference", name="retrieve")
REMOVED = change("removal", type="tool_reference", name="retrieve")
DEFINED = change("addition", type="tool_definition", definition=our_tool("files_retrieve"))
COMPACTED = {
    "role": "assistant",
    "content": [{"type": "compaction", "content": "so far", "tool_changes": DEFINED["content"]}],
}
NAMESPACE = {"type": "namespace", "name": "mcp__tuckaway", "tools": [our_tool()]}


@pytest.mark.parametrize(
    ("api", "tools", "before", "name"),
    [
        (ANTHROPIC, [], [DEFINED], "files_retrieve"),
        (ANTHROPIC, [], [COMPACTED], "files_retrieve"),
        (ANTHROPIC, [], [ADDED], None),
        (ANTHROPIC, [DEFERRED], [], None),
        (ANTHROPIC, [DEFERRED], [ADDED], "retrieve"),
        (ANTHROPIC, [DEFERRED, {"name": "ToolSearch"}], [], "retrieve"),
        (ANTHROPIC, [our_tool()], [REMOVED], None),
        (ANTHROPIC, [our_tool()], [REMOVED, ADDED], "retrieve"),
        (
            RESPONSES,
            [],
            [{"type": "additional_tools", "role": "developer", "tools": [NAMESPACE]}],
            "retrieve",
        ),
        (RESPONSES, [], [{"type": "tool_search_output", "tools": [DEFERRED]}], "retrieve"),
    ],
)
def test_the_history_can_add_or_withdraw_retrieve(compressor, api, tools, before, name):
    sent = post(compressor, api, before + api.turn("a", LOG), tools=tools)
    assert sent.retrieve == name and ("summary" in sent.texts[0][1]) == bool(name)
    assert sent.hindrance == (None if name else "no retrieve")


def test_a_message_list_can_rename_or_withdraw_retrieve(compressor):
    renamed = compressor.compress_messages([DEFINED, *anthropic_turn("a", LOG)])
    withdrawn = compressor.compress_messages([REMOVED, *anthropic_turn("b", LOG)])
    assert "call files_retrieve with" in result_in(renamed[-1]) and "summary" not in result_in(withdrawn[-1])


@pytest.mark.parametrize(
    ("tools", "name"), [([{"type": "custom", "name": "exec"}], "x__retrieve"), ([], None)]
)
def test_a_name_that_the_caller_vouches_for_needs_a_request_with_tools(compressor, tools, name):
    body = json.dumps({"input": responses_turn("a", LOG), "tools": tools}).encode()
    assert rewrite_request(compressor, "/v1/responses", body, "x__retrieve").retrieve == name


def test_a_user_who_chose_lossless_is_not_hindered():
    sent = post(Compressor(lossless=True), CHAT, chat_turn("a", LOG), tools=[])
    assert sent.hindrance is None and "req-1234 " in result_in(history_sent(CHAT, sent)[-1])


@pytest.mark.parametrize(
    ("body", "hindrance"),
    [
        (json.dumps({"contents": gemini_turn("a", LOG)}).encode(), "unknown route"),
        (b'{"input": ["a text to embed"]}', None),
        (b'{"messages": [{"type": {}}]}', None),
        (b"\xff not JSON", None),
    ],
)
def test_an_unknown_route_is_left_alone_and_named_if_it_has_results(compressor, body, hindrance):
    sent = rewrite_request(compressor, "/api/other", body)
    assert sent.body is body and sent.hindrance == hindrance


@pytest.mark.parametrize("history", ["hello", [], chat_turn("a", "small")])
def test_a_request_with_nothing_to_shrink_keeps_its_bytes(compressor, history):
    body = json.dumps({"input": history}, indent=3).encode()
    assert rewrite_request(compressor, "/v1/responses", body).body is body
