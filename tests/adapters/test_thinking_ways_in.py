"""Real SDKs and frameworks against a Claude that checks its thinking: ageing, and Anthropic's threads."""

import asyncio
import json

import agents
import anthropic
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from support.api_bodies import ANTHROPIC, history_sent, our_tool, post
from support.model_api import ModelApi, as_json, running_proxy
from support.thinking_agent import read_file, reading, stubs_in, wait  # noqa: F401
from support.thinking_api import ThinkingClaude, results_in, thoughts_in
from support.thinking_formats import FORMATS
from support.tool_results import anthropic_turn, ref_in, service_log
from tuckaway import Compressor, Settings
from tuckaway.langchain import TuckawayMiddleware
from tuckaway.openai_agents import with_tuckaway
from tuckaway.pydantic_ai import TuckawayCapability

# ruff: noqa: F811

LOG = service_log()
MODEL = "claude-opus-5-6"


@pytest.fixture
def api():
    with ModelApi() as api:
        api.reply = api.claude = ThinkingClaude()
        yield api


class LangChainClaude(GenericFakeChatModel):
    claude: ThinkingClaude

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *arguments, **options):
        blocks = self.claude.answer(list(map(as_claudes, messages)))
        calls = [{"id": b["id"], "name": b["name"], "args": b["input"]} for b in blocks if "input" in b]
        reply = AIMessage(blocks, tool_calls=calls, response_metadata={"model_provider": "anthropic"})
        return ChatResult(generations=[ChatGeneration(message=reply)])


def as_claudes(message):
    if isinstance(message, ToolMessage):
        result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.content}
        return {"role": "user", "content": [result]}
    return {"role": "assistant" if isinstance(message, AIMessage) else "user", "content": message.content}


def ask_langchain(api, compressor, history, prompt):
    model = LangChainClaude(messages=iter(()), claude=api.claude)
    agent = create_agent(model, [read_file], middleware=[TuckawayMiddleware(compressor)])
    return agent.invoke({"messages": [*history, {"role": "user", "content": prompt}]})["messages"]


def ask_pydantic_ai(api, compressor, history, prompt):
    model = AnthropicModel(MODEL, provider=AnthropicProvider(api_key="made-up", base_url=api.url))
    agent = pydantic_ai.Agent(model, tools=[read_file], capabilities=[TuckawayCapability(compressor)])
    return asyncio.run(agent.run(prompt, message_history=history)).all_messages()


def ask_openai_agents(api, compressor, history, prompt):
    """Through a gateway that carries Claude's thinking in reasoning items, under a name of its own."""

    def gateway(request):
        blocks = api.claude.answer(FORMATS["responses"].messages(request.json["input"]))
        items = FORMATS["responses"].carry({"role": "assistant", "content": blocks})
        output = [item | {"id": f"item_{len(api.claude.replies)}_{n}"} for n, item in enumerate(items)]
        return as_json({"id": "reply", "object": "response", "status": "completed", "output": output})

    api.reply = gateway
    model = agents.OpenAIResponsesModel("best", openai.AsyncOpenAI(api_key="made-up", base_url=api.url))
    agent = agents.Agent("reader", model=model, tools=[agents.function_tool(read_file)])
    agent, config = with_tuckaway(agent, compressor, agents.RunConfig(tracing_disabled=True))
    items = [*history, {"role": "user", "content": prompt}]
    return asyncio.run(agents.Runner.run(agent, items, run_config=config)).to_input_list()


@pytest.mark.parametrize("ask", [ask_langchain, ask_pydantic_ai, ask_openai_agents])
def test_a_framework_ages_at_a_prompt_and_keeps_to_it_with_ageing_off(api, ask, wait):
    history = []
    for prompt, ageing in [(reading(), True), (reading("g.md"), True), ("Thanks.", False)]:
        history = ask(api, Compressor(settings=Settings(ageing=ageing)), history, prompt)
        wait()
    assert stubs_in(api.claude.read[-1]) == [True] * 4 + [False] * 3
    assert thoughts_in(api.claude.read[-1]) == [0, 7, 8]


def run_tools(url, prompt, *, stream=False, with_retrieve=True):
    """The SDK's own loop, which uses a thread."""

    def read_file(path: str) -> str:
        """Read a file."""
        return (
            LOG
            if path.endswith(".log")
            else json.dumps({"path": path, "settings": list(range(900))}, indent=1)
        )

    tools = [anthropic.beta_tool(read_file), *[Compressor().retrieve_tool("anthropic")] * with_retrieve]
    client = anthropic.Anthropic(api_key="made-up", base_url=url)
    messages = [{"role": "user", "content": prompt}]
    runner = client.beta.messages.tool_runner(
        model=MODEL, max_tokens=1_000, tools=tools, messages=messages, stream=stream
    )
    runner.until_done()


@pytest.mark.parametrize("stream", [False, True])
def test_the_tool_runners_results_are_summarised_all_along_its_thread(api, private_store, compressor, stream):
    with running_proxy(api.url, private_store) as proxy:
        run_tools(proxy.url, reading("a.log b.json"), stream=stream)
    assert [request.json["thread"]["type"] for request in api.received] == ["create", "continue", "continue"]
    summary, _ = results_in(api.claude.read[-1])
    assert len(summary) < len(LOG) / 10
    assert compressor.original(ref_in(summary)).decode() == LOG
    assert "does not offer" not in proxy.log


def test_a_thread_that_was_not_offered_retrieve_gets_no_summary(api, private_store):
    with running_proxy(api.url, private_store) as proxy:
        run_tools(proxy.url, reading("a.log"), with_retrieve=False)
    assert "retrieve" not in results_in(api.claude.read[-1])[0]


def start_thread(compressor, reply_id, call, tools=None):
    created = post(
        compressor, ANTHROPIC, [{"role": "user", "content": "Go."}], tools, thread={"type": "create"}
    )
    created.note_reply(json.dumps({"id": reply_id, "content": [call]}).encode())


def continued(compressor, reply_id, messages):
    return post(
        compressor, ANTHROPIC, messages, [], thread={"type": "continue", "previous_message_id": reply_id}
    )


ASK, ANSWER = anthropic_turn("a", LOG)
CALL = ASK["content"][-1]


def result_sent(compressor, reply_id, before=()):
    return results_in(history_sent(ANTHROPIC, continued(compressor, reply_id, [*before, ANSWER])))[0]


def test_a_thread_is_known_to_another_compressor_on_the_store():
    start_thread(Compressor(), "known", CALL)
    continued(Compressor(), "known", [{"role": "user", "content": "More."}]).note_reply(b'{"id": "next"}')
    assert "retrieve" in result_sent(Compressor(), "next")


def test_a_thread_that_began_elsewhere_gets_no_summary(compressor):
    start_thread(compressor, "known", CALL)
    assert "retrieve" not in result_sent(compressor, "unknown")


def test_a_thread_from_which_retrieve_was_withdrawn_gets_no_summary(compressor):
    start_thread(compressor, "known", CALL)
    removal = {"role": "system", "content": [{"type": "tool_removal", "tool": {"name": "retrieve"}}]}
    continued(compressor, "known", [removal]).note_reply(b'{"id": "withdrawn"}')
    assert "retrieve" not in result_sent(compressor, "withdrawn")


def test_a_rule_for_a_tool_holds_in_a_thread():
    compressor = Compressor(settings=Settings(rules=[{"tool": CALL["name"], "mode": "verbatim"}]))
    start_thread(compressor, "ruled", CALL)
    assert result_sent(compressor, "ruled") == LOG


def test_what_the_models_own_program_called_for_stays_exact_in_a_thread(compressor):
    tool = {"name": CALL["name"], "parameters": {}, "allowed_callers": ["code_execution"]}
    start_thread(compressor, "program", CALL | {"caller": {"type": "code_execution"}}, [tool, our_tool()])
    assert result_sent(compressor, "program") == LOG


def test_a_thread_has_the_opening_of_its_whole_history(compressor):
    start_thread(compressor, "opened", CALL)
    whole = post(compressor, ANTHROPIC, [{"role": "user", "content": "Go."}, ASK, ANSWER])
    assert continued(compressor, "opened", [ANSWER]).conversation.opening == whole.conversation.opening != ""


@pytest.mark.parametrize("reply", [b"", b"[]", b'{"type": "error"}', b"data: {broken"])
def test_a_reply_that_cannot_be_read_leaves_its_thread_unknown(compressor, reply):
    post(compressor, ANTHROPIC, [], thread={"type": "create"}).note_reply(reply)
    assert "retrieve" not in result_sent(compressor, "unread")
