"""Opt-in tests with other people's programs, which are large and change often.

    npm install --prefix DIR @anthropic-ai/claude-code @openai/codex \\
        @modelcontextprotocol/server-filesystem @playwright/mcp
    TUCKAWAY_TEST_NPM=DIR pytest tests/adapters/test_real_programs.py -s

Each program gets a scratch HOME and an otherwise empty environment, and the model is a script on loopback.
"""

import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from support.model_api import ModelApi, anthropic_events, as_events, as_json, running_proxy
from support.tool_results import TUCKAWAY, UPSTREAM, pods, ref_in, service_log
from tuckaway._text.tokens import count_tokens

NPM = os.environ.get("TUCKAWAY_TEST_NPM")
pytestmark = pytest.mark.skipif(not NPM, reason="set TUCKAWAY_TEST_NPM to a folder with the npm packages")

LOG = service_log(3_000)


def program(name):
    return str(Path(NPM, "node_modules", ".bin", name).absolute())


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "server.log").write_text(LOG)
    (project / "short.log").write_text(service_log(400))
    return project


@pytest.fixture
def env(tmp_path, private_store):
    (tmp_path / "home").mkdir()
    path = f"{Path(shutil.which('node')).parent}:{os.defpath}"
    return {"HOME": str(tmp_path / "home"), "PATH": path, "TUCKAWAY_STORE": str(private_store)}


@pytest.fixture
def launch(project, env):
    def launch(*command, **more):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(command, cwd=project, env=env | more, **options)
        assert done.returncode == 0, done.stdout + done.stderr

    return launch


def text_of(content):
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content)


def ask_for_line(view):
    """The arguments that the view's notice asks for."""
    return dict(re.findall(r"\b(ref|path)=(\w+)", view)) | {"lines": "333"}


def claude_script(api, first_call):
    """Make `first_call`, then retrieve line 333 of its result. The returned list fills with what was read."""
    results = []

    def reply(request):
        if not request.body or "count_tokens" in request.path:
            return as_json({"input_tokens": 1})
        blocks = [b for m in request.json["messages"] if isinstance(m["content"], list) for b in m["content"]]
        seen = [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]
        results.extend(seen[len(results) :])
        block = {"type": "text", "text": "done"}
        if request.json.get("tools") and not seen:
            block = {"type": "tool_use", "id": "toolu_1", "name": first_call[0], "input": first_call[1]}
        elif len(seen) == 1 and "ref=" in seen[0]:
            ask = ask_for_line(seen[0])
            block = {"type": "tool_use", "id": "toolu_2", "name": "mcp__tuckaway__retrieve", "input": ask}
        return as_events(anthropic_events(block))

    api.reply = reply
    return results


def run_claude(launch, url, *options):
    launch(
        *(program("claude"), "-p", "go", "--permission-mode", "default", *options),
        ANTHROPIC_BASE_URL=url,
        ANTHROPIC_API_KEY="dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )


def assert_view_then_line(results):
    assert len(results) == 2, results
    view, reply = results
    assert "FATAL" in view
    assert len(view) < 5_000
    assert "req-333 " in reply


@pytest.mark.parametrize(
    "call",
    [
        ("Bash", {"command": "cat short.log"}),
        ("Bash", {"command": "cat server.log"}),
        ("Bash", {"command": shlex.join([*TUCKAWAY, "run", "--", "sh", "-c", "cat server.log; exit 1"])}),
        ("mcp__ops__tail_log", {}),
        ("mcp__gated__read_log", {}),
    ],
    ids=["inline", "moved to a file", "failing, under run", "MCP", "gateway and hook"],
)
def test_claude_code_reads_a_view_and_retrieves(launch, call):
    launch(*TUCKAWAY, "install", "claude-code")
    commands = {"ops": UPSTREAM, "gated": [*TUCKAWAY, "gateway", "--", *UPSTREAM]}
    servers = {name: {"command": c[0], "args": c[1:]} for name, c in commands.items() if name in call[0]}
    with ModelApi() as api:
        results = claude_script(api, call)
        config = json.dumps({"mcpServers": servers})
        run_claude(launch, api.url, "--allowedTools", call[0], "--mcp-config", config)
    assert_view_then_line(results)


def test_the_proxy_reaches_a_failing_command_in_claude_code(launch, private_store):
    # Given as wrap gives it. An installed server may still be starting when the first requests leave.
    config = json.dumps(
        {"mcpServers": {"tuckaway": {"command": TUCKAWAY[0], "args": [*TUCKAWAY[1:], "mcp"]}}}
    )
    with ModelApi() as api, running_proxy(api.url, private_store) as proxy:
        results = claude_script(api, ("Bash", {"command": "sed -n 130,270p short.log; exit 1"}))
        run_claude(
            launch, proxy.url, "--allowedTools", "Bash", "mcp__tuckaway__retrieve", "--mcp-config", config
        )
    assert "FATAL" in results[0]
    assert ref_in(results[0])
    assert "Exit code 1" in results[0]


def codex_script(api, first_script):
    """As `claude_script`. Codex's model calls tools by writing JavaScript."""
    results = []

    def reply(request):
        items = request.json["input"]
        results[:] = [
            text_of(item["output"]) for item in items if item.get("type") == "custom_tool_call_output"
        ]
        call = {"type": "custom_tool_call", "name": "exec", "call_id": f"call_{len(results)}"}
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if not results:
            item = call | {"input": first_script}
        elif len(results) == 1 and "ref=" in results[0]:
            ask = json.dumps(ask_for_line(results[0]))
            item = call | {"input": f"text(await tools.mcp__tuckaway__retrieve({ask}))"}
        start, end = ({"type": f"response.{at}", "response": {"id": "r"}} for at in ("created", "completed"))
        return as_events([start, {"type": "response.output_item.done", "item": item}, end])

    api.reply = reply
    return results


@pytest.mark.parametrize("way", ["run", "gateway"])
def test_codex_reads_a_view_and_retrieves(launch, env, private_store, way):
    private_store.mkdir(mode=0o700)
    config = Path(env["HOME"], ".codex", "config.toml")
    config.parent.mkdir()
    command = {"cmd": shlex.join([*TUCKAWAY, "run", "--", "cat", "server.log"]), "yield_time_ms": 30_000}
    scripts = {
        "run": f"text((await tools.exec_command({json.dumps(command)})).output)",
        "gateway": "text(await tools.mcp__gated__read_log({}))",
    }
    gateway = [*TUCKAWAY[1:], "gateway", "--store", str(private_store), "--", *UPSTREAM]
    with ModelApi() as api:
        results = codex_script(api, scripts[way])
        config.write_text(
            'model_provider = "mock"\n'
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{api.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n'
            f'[mcp_servers.gated]\ncommand = "{TUCKAWAY[0]}"\nargs = {json.dumps(gateway)}\nrequired = true\n'
        )
        launch(*TUCKAWAY, "install", "codex")
        sandbox = ["--sandbox", "workspace-write", "--add-dir", str(private_store)]
        launch(program("codex"), "exec", "--skip-git-repo-check", *sandbox, "go", MOCK_KEY="dummy")
    assert_view_then_line(results)


def connect(env, project, *command, mode="auto"):
    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=env, cwd=project)
    return Client(server, mode=mode)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_gateway_in_front_of_the_filesystem_server(env, project, mode):
    source = Path(__file__).read_text()
    (project / "source.py").write_text(source)
    for pod in pods(2_000):
        (project / pod["name"]).touch()

    async def session():
        server = [program("mcp-server-filesystem"), str(project)]
        async with connect(env, project, *TUCKAWAY, "gateway", "--", *server, mode=mode) as client:

            async def call(name, **arguments):
                (block,) = (await client.call_tool(name, arguments)).content
                return block.text

            view = await call("read_text_file", path=str(project / "server.log"))
            assert_view_then_line([view, await call("retrieve", ref=ref_in(view), lines="333")])
            assert await call("read_text_file", path=str(project / "source.py")) == source
            assert count_tokens(await call("directory_tree", path=str(project))) <= 4_000

    asyncio.run(session())


def test_lazy_tools_saves_most_of_a_large_servers_definition_tokens(env, project):
    server = [program("playwright-mcp"), "--caps=vision,pdf,devtools,network,storage,testing,config"]

    async def definitions(*command):
        async with connect(env, project, *command) as client:
            tools = (await client.list_tools()).tools
        # Only these three fields reach a model.
        shown = [
            {"name": t.name, "description": t.description, "input_schema": t.input_schema} for t in tools
        ]
        return len(tools), count_tokens(json.dumps(shown, separators=(",", ":"), ensure_ascii=False))

    tools, before = asyncio.run(definitions(*server))
    _, after = asyncio.run(definitions(*TUCKAWAY, "gateway", "--lazy-tools", "--", *server))
    print(f"\n{tools} tools: {before} definition tokens become {after}, {1 - after / before:.1%} fewer")
    assert tools >= 50
    assert after <= 0.15 * before
