"""Each framework's real agent loop, with its own test model, reads a view and then retrieves from it."""

import asyncio
import json
import subprocess
import sys
import threading

import agents
import pydantic_ai
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.types import Command
from pydantic_ai.messages import BinaryContent, ModelResponse, TextPart, ToolCallPart, ToolReturn
from pydantic_ai.models.function import FunctionModel

from support.tool_results import pods, ref_in, service_log
from tuckaway import Compressor
from tuckaway.langchain import TuckawayMiddleware
from tuckaway.openai_agents import with_tuckaway
from tuckaway.pydantic_ai import TuckawayCapability

LOG = service_log()


def read_log() -> str:
    """Read the log."""
    return LOG


def list_pods() -> list[dict]:
    """List the pods."""
    return pods()


class ToolCallingModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def in_langchain(compressor, function, calls, asynchronous=True):
    asks = [
        AIMessage("", tool_calls=[{"id": f"c{n}", "name": c[0], "args": c[1]}]) for n, c in enumerate(calls)
    ]
    model = ToolCallingModel(messages=iter([*asks, AIMessage("done")]))
    agent = create_agent(model, [function], middleware=[TuckawayMiddleware(compressor)])
    state = (
        asyncio.run(agent.ainvoke({"messages": "go"})) if asynchronous else agent.invoke({"messages": "go"})
    )
    return [message.content for message in state["messages"] if isinstance(message, ToolMessage)]


def in_sync_langchain(compressor, function, calls):
    return in_langchain(compressor, function, calls, asynchronous=False)


def in_pydantic_ai(compressor, function, calls):
    parts = iter([*(ToolCallPart(*call) for call in calls), TextPart("done")])
    model = FunctionModel(lambda messages, info: ModelResponse([next(parts)]))
    agent = pydantic_ai.Agent(model, tools=[function], capabilities=[TuckawayCapability(compressor)])
    messages = asyncio.run(agent.run("go")).all_messages()
    return [part.content for message in messages for part in message.parts if part.part_kind == "tool-return"]


def in_openai_agents(compressor, function, calls, build=lambda agent: agent, **config):
    steps = [[function_call(*call, call_id=f"c{n}")] for n, call in enumerate(calls)]
    model = ScriptedModel([*steps, [assistant_message("done")]])
    original = build(agents.Agent("ops", model=model, tools=[agents.function_tool(function)]))
    agent, config = with_tuckaway(original, compressor, agents.RunConfig(tracing_disabled=True, **config))
    asyncio.run(agents.Runner.run(agent, "go", run_config=config))
    assert len(original.tools) == 1
    return [item["output"] for item in model.calls[-1].input if item.get("type") == "function_call_output"]


every_framework = pytest.mark.parametrize(
    "run", [in_langchain, in_sync_langchain, in_pydantic_ai, in_openai_agents]
)


@every_framework
def test_the_model_reads_a_view_and_retrieves_from_it(compressor, run):
    ref = compressor.compress(LOG).ref
    calls = [("read_log", {}), ("retrieve", {"ref": ref, "lines": "1234"}), ("retrieve", {"ref": "nope"})]
    view, reply, error = run(compressor, read_log, calls)
    assert ref_in(view) == ref and "FATAL" in view and len(view) < len(LOG) / 5
    assert reply == compressor.retrieve(ref, lines="1234") and error == compressor.retrieve("nope")


@every_framework
def test_records_are_stored_as_json(compressor, run):
    (view,) = run(compressor, list_pods, [("list_pods", {})])
    assert json.loads(compressor.original(ref_in(view))) == pods()


@pytest.mark.parametrize("run", [in_langchain, in_pydantic_ai, in_openai_agents])
def test_compressing_and_retrieving_stay_off_the_event_loop(run):
    threads = []
    compressor = Compressor(on_event=lambda event: threads.append(threading.current_thread()))
    run(compressor, read_log, [("read_log", {}), ("retrieve", {"ref": Compressor().compress(LOG).ref})])
    assert len(threads) >= 2 and threading.current_thread() not in threads


def test_langchain_compresses_the_message_inside_a_command(compressor):
    def update(runtime: ToolRuntime) -> Command:
        """Update the state."""
        return Command(update={"messages": [ToolMessage(LOG, tool_call_id=runtime.tool_call_id)]})

    (view,) = in_langchain(compressor, update, [("update", {})])
    assert compressor.original(ref_in(view)) == LOG.encode()


def test_langchain_leaves_a_result_that_goes_straight_to_the_caller(compressor):
    assert in_langchain(compressor, tool(read_log, return_direct=True), [("read_log", {})]) == [LOG]


def test_pydantic_ai_keeps_images_and_small_values_as_they_are(compressor):
    image = BinaryContent(b"png", media_type="image/png")

    def report():
        return ToolReturn([LOG, image, {"ok": False}])

    ((view, *rest),) = in_pydantic_ai(compressor, report, [("report", {})])
    assert compressor.original(ref_in(view)) == LOG.encode() and rest == [image, {"ok": False}]


def test_openai_agents_folds_a_repeat_unless_the_users_filter_drops_the_first_copy(compressor):
    def last_turn_only(data):
        return agents.run_config.ModelInputData(data.model_data.input[-2:], None)

    twice = [("read_log", {})] * 2
    first, repeat = in_openai_agents(compressor, read_log, twice)
    assert "FATAL" in first and "FATAL" not in repeat
    assert in_openai_agents(compressor, read_log, twice, call_model_input_filter=last_turn_only) == [first]


@pytest.mark.parametrize(("hand", "summarised"), [(lambda agent: agent, True), (agents.handoff, False)])
def test_openai_agents_summarises_after_a_handoff_only_if_retrieve_came_along(compressor, hand, summarised):
    def triage(ops):
        front = ops.clone(name="front", handoffs=[hand(ops)])
        ops.handoffs = [front]
        return front

    _, result = in_openai_agents(compressor, read_log, [("transfer_to_ops", {}), ("read_log", {})], triage)
    assert (result != LOG) == summarised


def test_a_missing_framework_names_its_extra():
    code = "import sys; sys.modules['agents'] = None; import tuckaway.openai_agents"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[openai-agents]"' in done.stderr
