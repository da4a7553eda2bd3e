"""Whatever happens to a history, the model can see what a view points to, and what it has read stays."""

import json

import pytest

from support.api_bodies import ANTHROPIC, CHAT, CONVERSE, GEMINI, RESPONSES, our_tool, post, thinking_turn
from support.tool_results import anthropic_turn, pods, ref_in, responses_turn, service_log
from tuckaway import Compressor

LOG, OTHER_LOG = service_log(), service_log(seed=2).replace("served", "queued")
RECORDS = json.dumps(pods(), indent=2)
DEPENDENCIES = {f"package-{n}": {"version": f"1.{n}.0", "optional": False} for n in range(90)}
PACKAGE = json.dumps({"name": "web", "dependencies": DEPENDENCIES}, indent=2)
SIGNED = ANTHROPIC._replace(turn=thinking_turn)
CLEARING = {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}}
THREAD = {"thread": {"type": "continue", "previous_message_id": "msg_1"}}
every_api = pytest.mark.parametrize(
    "api", [ANTHROPIC, SIGNED, CHAT, RESPONSES, GEMINI, CONVERSE], ids=lambda api: api.turn.__name__
)


def texts(compressor, api, history, **fields):
    return [text for _, text in post(compressor, api, history, **fields).texts]


def turn_by_turn(compressor, api, results, **fields):
    """A history of these results, and what was sent for them as it grew."""
    history = []
    for number, text in enumerate(results):
        history += api.turn(f"c{number}", text)
        sent = texts(compressor, api, history, **fields)
    return history, sent


def shows_content(text):
    return "FATAL" in text


@pytest.mark.parametrize(
    ("api", "compaction"),
    [
        (ANTHROPIC, {"role": "assistant", "content": [{"type": "compaction", "content": "so far"}]}),
        (RESPONSES, {"type": "compaction", "encrypted_content": "e"}),
    ],
)
def test_nothing_points_to_a_result_before_a_compaction(compressor, api, compaction):
    history, before = turn_by_turn(compressor, api, [LOG, LOG])
    history += [compaction, *api.turn("again", LOG), *api.turn("once more", LOG)]
    *hidden, again, once_more = texts(compressor, api, history)
    assert hidden == before and shows_content(again) and not shows_content(once_more)


def test_nothing_points_into_a_call_before_a_compaction(compressor):
    source = "".join(f"def handler_{n}(request):\n    return respond(request, {n})\n" for n in range(100))
    write = anthropic_turn("w", "ok", "write", json.dumps({"path": "a.py", "content": source}))
    compaction = {"role": "assistant", "content": [{"type": "compaction", "content": "so far"}]}
    read = anthropic_turn("r", source, "read", '{"path": "a.py"}')
    assert compressor.compress_messages([*write, compaction, *read])[-2:] == read


@pytest.mark.parametrize(
    ("api", "fields", "folds"),
    [
        (ANTHROPIC, CLEARING, False),
        (CONVERSE, {"additionalModelRequestFields": CLEARING}, False),
        (RESPONSES, {"truncation": "auto"}, False),
        (CHAT, {"transforms": ["middle-out"]}, False),
        (ANTHROPIC, {"context_management": {"edits": [{"type": "clear_thinking_20251015"}]}}, True),
        (RESPONSES, {"truncation": "disabled"}, True),
    ],
)
def test_nothing_points_to_a_result_that_the_provider_may_drop(compressor, api, fields, folds):
    _, (_, repeat) = turn_by_turn(compressor, api, [LOG, LOG], **fields)
    assert shows_content(repeat) != folds


def test_nothing_points_into_a_call_that_the_provider_may_clear(compressor):
    source = "".join(f"def handler_{n}(request):\n    return respond(request, {n})\n" for n in range(100))
    history = anthropic_turn("w", source, "write", json.dumps({"path": "a.py", "content": source}))
    assert "this call" in texts(compressor, ANTHROPIC, history)[0]
    assert texts(compressor, ANTHROPIC, history, **CLEARING) == [source]


def test_a_fold_is_resent_when_the_client_spells_the_arguments_anew(compressor):
    def conversation(arguments):
        return [*CHAT.turn("a", LOG, "logs", arguments), *CHAT.turn("b", LOG, "logs", arguments)]

    before = texts(compressor, CHAT, conversation('{"pod":"api","lines":900}'))
    assert "identical" in before[1]
    assert texts(Compressor(), CHAT, conversation('{"lines": 900, "pod": "api"}')) == before


def test_a_fold_is_not_resent_where_its_previous_call_has_a_parallel_twin(compressor):
    other, base, repeat = CHAT.turn("a", OTHER_LOG), CHAT.turn("b", LOG), CHAT.turn("c", LOG)
    assert "the previous call `logs {}` (ref" in texts(compressor, CHAT, other + base + repeat)[-1]
    both = other[0] | {"tool_calls": other[0]["tool_calls"] + base[0]["tool_calls"]}
    assert " that holds " in texts(compressor, CHAT, [both, other[1], base[1], *repeat])[-1]


def test_when_clearing_is_turned_on_a_fold_is_undone_unless_that_would_be_refused(compressor):
    history, before = turn_by_turn(compressor, SIGNED, [LOG, LOG, LOG])
    *earlier, newest = texts(compressor, SIGNED, history, **CLEARING)
    assert earlier == before[:2] and shows_content(newest)


@every_api
def test_an_original_that_was_cleared_is_stored_again(compressor, api):
    history, before = turn_by_turn(compressor, api, [LOG, RECORDS])
    compressor._store.clear()
    assert texts(compressor, api, history) == before
    assert [Compressor().original(ref_in(view)).decode() for view in before] == [LOG, RECORDS]


def test_what_was_sent_outlives_a_cleared_cache_and_then_a_restart(compressor):
    history, before = turn_by_turn(compressor, SIGNED, [LOG, RECORDS, "done"])
    compressor._store.clear()
    assert texts(compressor, SIGNED, history) == before
    assert texts(Compressor(), SIGNED, history) == before


@pytest.mark.parametrize("kind", ["function_call_output", "custom_tool_call_output"])
def test_a_result_for_a_program_is_left_alone_though_its_call_is_absent(compressor, kind):
    output = {
        "type": kind,
        "call_id": "a",
        "output": RECORDS,
        "caller": {"type": "program", "caller_id": "p"},
    }
    assert compressor.compress_messages([output]) == [output]


def test_a_result_in_a_thread_is_left_alone_if_a_program_may_have_asked_for_it(compressor):
    tools = [our_tool(), {"name": "logs", "allowed_callers": ["code_execution_20260120"]}]
    history = anthropic_turn("a", RECORDS)[1:]
    assert json.loads(post(compressor, ANTHROPIC, history, tools, **THREAD).body)["messages"] == history


@pytest.mark.parametrize("start", [0, 1], ids=["with its call", "without"])
def test_a_tool_with_an_output_schema_keeps_to_it(compressor, start):
    tools = [our_tool(), {"type": "function", "name": "pods", "output_schema": {"type": "array"}}]
    history = responses_turn("a", RECORDS, "pods")[start:] + responses_turn("b", LOG)[start:]
    sent = json.loads(post(compressor, RESPONSES, history, tools).body)["input"]
    records, log = (item["output"] for item in sent if "output" in item)
    assert records == RECORDS and ref_in(log)


@every_api
@pytest.mark.parametrize("offered_at_first", [True, False])
def test_what_was_read_stays_when_retrieve_comes_or_goes(compressor, api, offered_at_first):
    first, then = ([our_tool()], []) if offered_at_first else ([], [our_tool()])
    history, before = turn_by_turn(compressor, api, [LOG, RECORDS], tools=first)
    history += api.turn("new", OTHER_LOG)
    *earlier, new = texts(Compressor(), api, history, tools=then)
    assert earlier == before and ("summary" in new) != offered_at_first
    assert texts(Compressor(), api, history + api.turn("last", "ok"), tools=first)[:3] == [*before, new]


def test_a_request_without_tools_does_not_change_what_the_next_one_resends(compressor):
    """A client counts tokens or makes a title on the side, with the same history."""
    history, before = turn_by_turn(compressor, SIGNED, [LOG, RECORDS])
    texts(compressor, SIGNED, history, tools=[])
    assert texts(Compressor(), SIGNED, history + thinking_turn("next", "ok"))[:2] == before


def test_a_retry_without_retrieve_is_what_the_model_has_read(compressor):
    history = thinking_turn("a", LOG)
    texts(compressor, SIGNED, history)
    (answered,) = texts(compressor, SIGNED, history, tools=[])
    assert texts(Compressor(), SIGNED, history + thinking_turn("b", "ok"), tools=[])[0] == answered


def test_a_repeat_does_not_point_to_a_summary_once_retrieve_has_gone(compressor):
    history, _ = turn_by_turn(compressor, CHAT, [LOG])
    assert "req-1234 " in texts(compressor, CHAT, history + CHAT.turn("again", LOG), tools=[])[-1]


def test_a_history_that_we_never_sent_stays_whole_up_to_its_last_signed_thinking(compressor):
    history = thinking_turn("a", LOG) + thinking_turn("b", RECORDS) + thinking_turn("c", OTHER_LOG)
    sent = compressor.compress_messages(history)
    assert sent[:5] == history[:5] and ref_in(sent[5]["content"][0]["content"])
    # Clients drop old thinking, and the results must not change then either.
    bare = anthropic_turn("a", LOG) + anthropic_turn("b", RECORDS)
    assert Compressor().compress_messages(bare) == bare


@every_api
def test_recent_turns_stay_as_they_were_when_the_front_is_cut(api):
    history, before = turn_by_turn(Compressor(budget=500), api, [RECORDS, LOG, PACKAGE, LOG, "ok"])
    assert not shows_content(before[3])
    assert texts(Compressor(), api, history[2:]) == before[1:]


def test_a_fold_whose_base_was_cut_shows_its_content_and_comes_back_with_the_base(compressor):
    history, before = turn_by_turn(compressor, CHAT, [LOG, LOG, "ok"])
    assert shows_content(texts(compressor, CHAT, history[2:])[0])
    assert texts(compressor, CHAT, history) == before


def test_a_fold_whose_base_was_cut_shows_its_content_though_signed_thinking_follows(compressor):
    """The cut has already changed what that thinking was signed over."""
    history, _ = turn_by_turn(compressor, SIGNED, [LOG, LOG, "ok"])
    assert shows_content(texts(compressor, SIGNED, history[2:])[0])


def test_what_replaced_a_fold_after_a_cut_stays_when_signed_thinking_follows(compressor):
    history, _ = turn_by_turn(compressor, SIGNED, [LOG, LOG])
    (replaced,) = texts(compressor, SIGNED, history[2:])
    assert texts(compressor, SIGNED, history[2:] + thinking_turn("next", "ok"))[0] == replaced


@pytest.mark.parametrize("api", [CHAT, GEMINI], ids=["reused ids", "no ids"])
def test_a_fold_is_not_resent_in_a_conversation_where_its_words_mean_another_call(compressor, api):
    def conversation(middle):
        return [*api.turn("a", LOG), *middle, *api.turn("c", LOG)]

    first = texts(compressor, api, conversation(api.turn("b", "ok", "notes")))[-1]
    second = texts(compressor, api, conversation(api.turn("b", OTHER_LOG)))[-1]
    assert "identical" in first
    assert " that holds " not in first
    assert " that holds " in second


@pytest.mark.parametrize(("api", "fields"), [(SIGNED, THREAD), (RESPONSES, {"previous_response_id": "r"})])
def test_a_file_stays_verbatim_when_the_server_holds_its_call(compressor, api, fields):
    history = api.turn("a", PACKAGE, "bash", '{"command": "cat package.json"}')
    assert texts(compressor, api, history[1:], **fields) == [PACKAGE]
    assert texts(compressor, api, history) == [PACKAGE]


@pytest.mark.parametrize("text", [LOG, RECORDS], ids=["log", "records"])
def test_a_full_resend_repeats_what_a_thread_was_sent(compressor, text):
    history = thinking_turn("a", text, "bash", '{"command": "./status"}')
    (view,) = texts(compressor, SIGNED, history[1:], **THREAD)
    assert (
        ref_in(view) and texts(Compressor(budget=300), SIGNED, history + thinking_turn("b", "ok"))[0] == view
    )
