"""Each framework's real agent loop, with its own test model, reads a view and then retrieves from it."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import AsyncExitStack

import agents
import pydantic_ai
import pytest
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from click.testing import CliRunner
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, wrap_model_call
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.types import Command
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.messages import (
    BinaryContent,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturn,
)
from pydantic_ai.models.function import FunctionModel

from support.tool_results import pods, ref_in, service_log
from tuckaway import Compressor, Settings
from tuckaway._cli import cli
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


class Seen(list):
    """The results as the model last read them, with the tools on offer and the agent's own state."""

    def __init__(self, results, tools, state):
        super().__init__(results)
        self.tools, self.state = sorted(tools), state


class ToolCallingModel(GenericFakeChatModel):
    offered: list = []  # noqa: RUF012
    read: list = []  # noqa: RUF012
    truncation: str | None = None

    def bind_tools(self, tools, **options):
        self.offered = [tool.name for tool in tools]
        return self

    def _generate(self, messages, *arguments, **options):
        self.read = messages
        return super()._generate(messages, *arguments, **options)


def as_list(functions):
    return functions if isinstance(functions, list) else [functions]


def in_langchain(compressor, functions, calls, asynchronous=True, before=(), content="", **model_options):
    def results(messages):
        return [message.content for message in messages if isinstance(message, ToolMessage)]

    asks = [
        AIMessage(content, tool_calls=[{"id": f"c{n}", "name": c[0], "args": c[1]}])
        for n, c in enumerate(calls)
    ]
    model = ToolCallingModel(messages=iter([*asks, AIMessage("done")]), **model_options)
    agent = create_agent(model, as_list(functions), middleware=[*before, TuckawayMiddleware(compressor)])
    state = (
        asyncio.run(agent.ainvoke({"messages": "go"})) if asynchronous else agent.invoke({"messages": "go"})
    )
    return Seen(results(model.read), model.offered, results(state["messages"]))


def in_sync_langchain(compressor, functions, calls):
    return in_langchain(compressor, functions, calls, asynchronous=False)


def in_pydantic_ai(compressor, functions, calls, after=(), opening=(), **options):
    def results(messages):
        return [
            part.content for message in messages for part in message.parts if part.part_kind == "tool-return"
        ]

    def reply(messages, info):
        requests.append((results(messages), [tool.name for tool in info.function_tools]))
        return ModelResponse([*opening, next(parts)])

    parts, requests = iter([*(ToolCallPart(*call) for call in calls), TextPart("done")]), []
    capabilities = [TuckawayCapability(compressor), *after]
    agent = pydantic_ai.Agent(
        FunctionModel(reply), tools=as_list(functions), capabilities=capabilities, **options
    )
    state = results(asyncio.run(agent.run("go")).all_messages())
    return Seen(*requests[-1], state)


def in_openai_agents(compressor, functions, calls, build=lambda agent: agent, **config):
    def results(items):
        return [item["output"] for item in items if item.get("type") == "function_call_output"]

    steps = [[function_call(*call, call_id=f"c{n}")] for n, call in enumerate(calls)]
    model = ScriptedModel([*steps, [assistant_message("done")]])
    tools = [agents.function_tool(function) for function in as_list(functions)]
    original = build(agents.Agent("ops", model=model, tools=list(tools)))
    own_tools = list(original.tools)
    agent, config = with_tuckaway(original, compressor, agents.RunConfig(tracing_disabled=True, **config))

    async def run():
        async with AsyncExitStack() as servers:
            for server in agent.mcp_servers:
                await servers.enter_async_context(server)
            return await agents.Runner.run(agent, "go", run_config=config, max_turns=50)

    state = results(asyncio.run(run()).to_input_list())
    assert original.tools == own_tools
    return Seen(results(model.calls[-1].input), [tool.name for tool in model.calls[-1].tools], state)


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


TWICE = [("read_log", {})] * 2
holding_views = pytest.mark.parametrize("run", [in_langchain, in_pydantic_ai])


@every_framework
def test_a_repeat_is_folded_and_each_result_is_counted_once(run):
    events = []
    first, repeat = run(Compressor(on_event=events.append), read_log, TWICE)
    assert "FATAL" in first and "FATAL" not in repeat and ref_in(repeat) == ref_in(first)
    assert [event.text for event in events] == [first, repeat]


@every_framework
def test_a_file_that_is_read_again_is_folded(compressor, run):
    source = "".join(f"def handler_{n}(request):\n    return respond(request, {n})\n" for n in range(100))

    def read_file(path: str) -> str:
        """Read a file."""
        return source

    first, repeat = run(compressor, read_file, [("read_file", {"path": "a.py"})] * 2)
    assert first == source and "a.py" in repeat and len(repeat) < len(source) / 10


@holding_views
def test_the_state_holds_views_that_stand_alone(compressor, run):
    seen = run(compressor, read_log, TWICE)
    assert seen.state == [seen[0], seen[0]]


def clear_cache() -> str:
    """Empty the store, as the user may at any time."""
    assert CliRunner().invoke(cli, ["cache", "clear", "--all"]).exit_code == 0
    return "cleared"


@every_framework
def test_an_original_that_was_cleared_is_stored_again(compressor, run):
    first, repeat, _ = run(compressor, [read_log, clear_cache], [*TWICE, ("clear_cache", {})])
    assert "FATAL" not in repeat and Compressor().original(ref_in(first)) == LOG.encode()


@holding_views
def test_a_view_whose_original_is_not_in_memory_either_is_sent_as_it_is(compressor, run, monkeypatch):
    def forget() -> str:
        """Evict the log."""
        return str(compressor._store.delete(compressor.compress(LOG).ref))

    monkeypatch.setattr("tuckaway._adapters.frameworks._CHARACTERS_IN_MEMORY", len(LOG) - 1)
    seen = run(compressor, [read_log, forget], [*TWICE, ("forget", {})])
    assert seen == seen.state and seen[2] == "True" and "FATAL" in seen[0]


@every_framework
def test_old_results_are_put_away_with_ageing(run):
    def read_file(path: str) -> str:
        """Read a file."""
        return "".join(
            f"def {path[:-3]}_{n}(request):\n    return {path[:-3]}(request, {n})\n" for n in range(300)
        )

    calls = [("read_file", {"path": f"part{n}.py"}) for n in range(45)]
    compressor = Compressor(settings=Settings(ageing=True))
    seen = run(compressor, read_file, calls)
    assert len(seen[0]) < 1_000 and seen[-1] == read_file("part44.py")
    assert compressor.original(ref_in(seen[0])).decode() == seen.state[0] == read_file("part0.py")


def test_a_repeat_shows_its_content_when_the_first_copy_was_trimmed(compressor):
    trim = wrap_model_call(lambda request, handler: handler(request.override(messages=request.messages[-2:])))
    (langchain,) = in_langchain(compressor, read_log, TWICE, asynchronous=False, before=[trim])
    keep_last = ProcessHistory(lambda messages: [messages[0], *messages[1:][-2:]])
    (pydantic,) = in_pydantic_ai(compressor, read_log, TWICE, after=[keep_last])
    assert "FATAL" in langchain and "FATAL" in pydantic


@pytest.mark.parametrize(
    ("run", "options"),
    [
        (in_langchain, {"truncation": "auto"}),
        (in_langchain, {"content": [{"type": "compaction", "content": "so far"}]}),
        (in_pydantic_ai, {"model_settings": {"openai_truncation": "auto"}}),
        (
            in_pydantic_ai,
            {
                "model_settings": {
                    "anthropic_context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}
                }
            },
        ),
        (in_openai_agents, {"model_settings": agents.ModelSettings(truncation="auto")}),
    ],
)
def test_nothing_is_folded_against_what_the_provider_may_drop(compressor, run, options):
    assert "FATAL" in run(compressor, read_log, TWICE, **options)[-1]


@pytest.mark.parametrize(
    ("run", "options"),
    [
        (in_langchain, {"content": [{"type": "thinking", "thinking": "hm", "signature": "s"}]}),
        (in_pydantic_ai, {"opening": [ThinkingPart("hm", signature="s", provider_name="anthropic")]}),
    ],
)
def test_signed_thinking_is_noticed(compressor, run, options):
    conversations, send = [], compressor._outgoing
    compressor._outgoing = lambda conversation: conversations.append(conversation) or send(conversation)
    first, _ = run(compressor, read_log, TWICE, **options)
    assert [result.thinking_follows for result in conversations[-1].results] == [True, False]
    assert conversations[-1].binds_thinking and "summary" in first


def test_a_fold_carries_nothing_past_a_middleware_that_redacts(compressor):
    logs = iter([LOG, LOG.replace("served req-901 in", "served req-901@example.com in")])

    def tail() -> str:
        """Read the log."""
        return next(logs)

    redact = PIIMiddleware("email", apply_to_tool_results=True)
    assert "example.com" not in str(in_langchain(compressor, tail, [("tail", {})] * 2, before=[redact]))


def retrieve(query: str) -> str:
    """Search the agent's own documents."""
    return LOG


@every_framework
def test_an_agent_keeps_its_own_retrieve_and_ours_takes_another_name(compressor, run):
    ref = compressor.compress(LOG).ref
    calls = [("retrieve", {"query": "disk"}), ("tuckaway_retrieve", {"ref": ref, "lines": "1234"})]
    seen = run(compressor, retrieve, calls)
    assert seen.tools == ["retrieve", "tuckaway_retrieve"]
    assert f"call tuckaway_retrieve with ref={ref}" in seen[0] and seen.state[0] in (seen[0], LOG)
    assert seen[1] == compressor.retrieve(ref, lines="1234")


@every_framework
def test_ours_is_called_retrieve_when_that_is_free(compressor, run):
    assert run(compressor, read_log, []).tools == ["read_log", "retrieve"]


@pytest.mark.parametrize(("theirs", "ours"), [("retrieve", "tuckaway_retrieve"), ("search", "retrieve")])
def test_openai_agents_makes_room_for_an_mcp_servers_retrieve(compressor, theirs, ours):
    code = f"import mcp.server as m; s = m.MCPServer('kb'); s.tool({theirs!r})(lambda query: query); s.run()"
    server = MCPServerStdio(
        {"command": sys.executable, "args": ["-c", code]}, client_session_timeout_seconds=120
    )
    seen = in_openai_agents(compressor, read_log, TWICE[:1], lambda agent: agent.clone(mcp_servers=[server]))
    assert seen.tools == sorted(["read_log", theirs, ours]) and f"call {ours} with" in seen[0]


def test_openai_agents_keeps_a_tool_to_its_output_schema(compressor):
    def with_schema(agent):
        agent.tools[0].output_json_schema = {"type": "object"}
        return agent

    def status() -> str:
        """The pods, as JSON."""
        return json.dumps({"pods": pods()})

    (sent,) = in_openai_agents(compressor, status, [("status", {})], with_schema)
    assert json.loads(sent) == {"pods": pods()}


@pytest.mark.parametrize(
    "block",
    [
        {"type": "tool_use", "id": "c0", "caller": {"type": "code_execution_20260120"}},
        {"type": "function_call", "id": "fc", "call_id": "c0", "caller": {"type": "program"}},
        {"type": "tool_call", "id": "c0", "extras": {"caller": {"type": "code_execution_20260120"}}},
    ],
    ids=["anthropic", "openai", "standard"],
)
def test_langchain_leaves_a_result_that_goes_to_the_models_program(compressor, block):
    seen = in_langchain(compressor, read_log, TWICE, content=[block | {"name": "read_log", "args": {}}])
    assert seen[0] == seen.state[0] == LOG and "FATAL" in seen[1] and ref_in(seen[1])


def test_pydantic_ai_leaves_a_result_that_goes_to_a_program(compressor):
    async def count_pods(ctx: pydantic_ai.RunContext) -> bool:
        """Call another tool, as a sandbox for the model's code does."""
        return await ctx.tool_manager.handle_call(ToolCallPart("list_pods", {})) == pods()

    assert in_pydantic_ai(compressor, [list_pods, count_pods], [("count_pods", {})]) == [True]


def test_langchain_compresses_the_message_inside_a_command(compressor):
    def update(runtime: ToolRuntime) -> Command:
        """Update the state."""
        return Command(update={"messages": [ToolMessage(LOG, tool_call_id=runtime.tool_call_id)]})

    (view,) = in_langchain(compressor, update, [("update", {})])
    assert compressor.original(ref_in(view)) == LOG.encode()


def test_langchain_leaves_a_result_that_goes_straight_to_the_caller(compressor):
    assert in_langchain(compressor, tool(read_log, return_direct=True), [("read_log", {})]).state == [LOG]


def test_pydantic_ai_keeps_images_and_small_values_as_they_are(compressor):
    image = BinaryContent(b"png", media_type="image/png")

    def report():
        return ToolReturn([LOG, image, {"ok": False}])

    ((view, *rest),) = in_pydantic_ai(compressor, report, [("report", {})])
    assert compressor.original(ref_in(view)) == LOG.encode() and rest == [image, {"ok": False}]


def test_openai_agents_folds_a_repeat_unless_the_users_filter_drops_the_first_copy(compressor):
    def last_turn_only(data):
        return agents.run_config.ModelInputData(data.model_data.input[-2:], None)

    first, repeat = in_openai_agents(compressor, read_log, TWICE)
    assert "FATAL" in first and "FATAL" not in repeat
    assert in_openai_agents(compressor, read_log, TWICE, call_model_input_filter=last_turn_only) == [first]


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
