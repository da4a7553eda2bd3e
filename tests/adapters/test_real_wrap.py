"""Opt-in tests of `tuckaway wrap` with the real clients, each run once plain and once wrapped.

    npm install --prefix DIR @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    TUCKAWAY_TEST_NPM=DIR pytest tests/adapters/test_real_wrap.py

A client gets a scratch HOME, an otherwise empty environment and made-up credentials. Its HTTPS proxy is a
mock on loopback that plays the vendor, so the plain run is one with no base URL.
"""

import base64
import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support.model_api import ModelApi, Vendors, anthropic_events, as_events, as_json
from support.tool_results import TUCKAWAY, UPSTREAM, service_log

NPM = os.environ.get("TUCKAWAY_TEST_NPM")
pytestmark = pytest.mark.skipif(not NPM, reason="set TUCKAWAY_TEST_NPM to a folder with the npm packages")

SOURCE = "".join(f"def step_{n}(value):\n    return value * {n} + {n * 7}\n\n\n" for n in range(120))
OLD, NEW = "value * 60 + 420", "value * 60 - 1"
SHOW_LOG = "cat service.log"


class Desk:
    """A scratch home and project, and a mock of the vendors."""

    def __init__(self, folder, store, api):
        self.home, self.project, self.api = folder / "home", folder / "project", api
        self.home.mkdir()
        self.write(self.project / "service.log", service_log(300))
        path = [Path(NPM, "node_modules", ".bin").absolute(), Path(shutil.which("node")).parent, os.defpath]
        self.env = {"HOME": str(self.home), "PATH": ":".join(map(str, path)), "TUCKAWAY_STORE": str(store)}
        self.env |= api.environment

    def write(self, file, content):
        file = self.home / file
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return file

    def run(self, *command):
        self.write(self.project / "steps.py", SOURCE)
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 300}
        done = subprocess.run(command, cwd=self.project, env=self.env, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def compare(self, model, *command):
        """The plain and the wrapped run's turns, having checked that the wrapped one did its job."""
        runs = []
        for prefix in ([], [*TUCKAWAY, "wrap"]):
            self.api.reply = script = model(self.project)
            printed = self.run(*prefix, *command).stderr
            assert NEW in (self.project / "steps.py").read_text(), script.results
            runs.append(script)
        plain, wrapped = runs
        read, _, reread, log, line = wrapped.results
        assert OLD in read
        assert NEW in reread
        assert len(reread) < len(plain.results[2]) / 2
        assert "FATAL" in log
        assert len(log) < len(plain.results[3]) / 4
        assert "req-133 " in line
        assert re.search(r"tuckaway: \d requests. Tool results: .*% saved", printed), printed
        assert "does not offer" not in printed
        for name in (
            "host",
            "authorization",
            "x-api-key",
            "x-goog-api-key",
            "x-openai-account-routing-override",
        ):
            assert wrapped.turns[0].headers[name] == plain.turns[0].headers[name]
        assert wrapped.turns[0].path == plain.turns[0].path
        return plain.turns, wrapped.turns


@pytest.fixture
def desk(tmp_path, private_store):
    with Vendors(tmp_path) as api:
        yield Desk(tmp_path, private_store, api)


class Model:
    """Reads, edits and rereads a file, prints a log, and retrieves a line of it if it was shortened."""

    def __init__(self, project):
        self.file, self.turns, self.results = str(project / "steps.py"), [], []

    def next_call(self, request, results):
        self.turns.append(request)
        self.results, calls = results, self.calls()
        if len(results) < len(calls):
            return calls[len(results)]
        if len(results) == len(calls) and "ref=" in results[-1]:
            return self.retrieve(dict(re.findall(r"\b(ref|path)=(\w+)", results[-1])) | {"grep": "req-133 "})
        return None


def text_of(content):
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content)


class Claude(Model):
    def calls(self):
        read, edit = {"file_path": self.file}, {"file_path": self.file, "old_string": OLD, "new_string": NEW}
        return [("Read", read), ("Edit", edit), ("Read", read), ("Bash", {"command": SHOW_LOG})]

    def retrieve(self, arguments):
        return "mcp__tuckaway__retrieve", arguments

    def __call__(self, request):
        if not request.path.endswith("/v1/messages?beta=true"):
            return as_json({}, 404)
        block = {"type": "text", "text": "done"}
        blocks = [b for m in request.json["messages"] if isinstance(m["content"], list) for b in m["content"]]
        results = [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]
        if request.json.get("tools") and (call := self.next_call(request, results)):
            block = {"type": "tool_use", "id": f"toolu_{len(results)}", "name": call[0], "input": call[1]}
        return as_events(anthropic_events(block))


class Codex(Model):
    """Its model calls tools by writing JavaScript."""

    def calls(self):
        hunk = f"@@\n-    return {OLD}\n+    return {NEW}"
        patch = f"*** Begin Patch\n*** Update File: steps.py\n{hunk}\n*** End Patch"
        read, log = (f"text(await tools.exec_command({{cmd: {c!r}}}))" for c in ("cat steps.py", SHOW_LOG))
        return [read, f"text(await tools.apply_patch({json.dumps(patch)}))", read, log]

    def retrieve(self, arguments):
        return f"text(await tools.mcp__tuckaway__retrieve({json.dumps(arguments)}))"

    def __call__(self, request):
        if request.path.endswith("/accounts/check"):
            routing = {
                "workspace_backend_origin": "https://us.chatgpt.com",
                "account_routing_override": "us",
            }
            return as_json({"accounts": [{"id": "account", "plan_type": "pro"} | routing]})
        if request.method != "POST" or not request.path.endswith("/responses"):
            return as_json({}, 426 if request.headers["upgrade"] else 404)
        items = request.json["input"]
        results = [text_of(item["output"]) for item in items if item.get("type") == "custom_tool_call_output"]
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if script := self.next_call(request, results):
            item = {
                "type": "custom_tool_call",
                "name": "exec",
                "call_id": f"c{len(results)}",
                "input": script,
            }
        start, end = ({"type": f"response.{at}", "response": {"id": "r"}} for at in ("created", "completed"))
        return as_events([start, {"type": "response.output_item.done", "item": item}, end])


class Gemini(Model):
    def calls(self):
        read = {"file_path": self.file}
        edit = read | {"old_string": OLD, "new_string": NEW, "instruction": "Mend step 60"}
        log = {"command": SHOW_LOG}
        return [("read_file", read), ("replace", edit), ("read_file", read), ("run_shell_command", log)]

    def retrieve(self, arguments):
        return "mcp_tuckaway_retrieve", arguments

    def __call__(self, request):
        if "loadCodeAssist" in request.path:
            return as_json({"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "project"})
        if "streamGenerateContent" not in request.path:
            return as_json({"expires_in": 3600, "scope": "all", "totalTokens": 1})
        body = request.json.get("request", request.json)
        parts = [part for turn in body["contents"] for part in turn["parts"] if "functionResponse" in part]
        results = ["".join(map(str, part["functionResponse"]["response"].values())) for part in parts]
        call = self.next_call(request, results)
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
        reply = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
        event = json.dumps({"response": reply} if "request" in request.json else reply)
        return 200, [("content-type", "text/event-stream")], [f"data: {event}\n\n".encode()]


CLAUDE = ["claude", "-p", "go", "--permission-mode", "default", "--allowedTools", "Edit", "Bash"]
CODEX = ["codex", "exec", "--skip-git-repo-check", "-c", "sandbox_mode=danger-full-access", "go"]
GEMINI = ["gemini", "-m", "gemini-2.5-pro", "--allowed-tools", "replace,run_shell_command", "-p", "go"]


@pytest.mark.parametrize("login", ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"])
def test_claude_code_sends_what_it_would_have_and_one_tool_more(desk, login):
    desk.env |= {login: "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    servers = json.dumps({"mcpServers": {"ops": {"command": UPSTREAM[0], "args": UPSTREAM[1:]}}})
    plain, wrapped = desk.compare(Claude, *CLAUDE, "--mcp-config", servers)
    before, after = plain[0].json, wrapped[0].json
    assert "ToolSearch" in [tool["name"] for tool in before["tools"]]
    tools = {tool["name"]: tool for tool in after["tools"]}
    assert "defer_loading" not in tools.pop("mcp__tuckaway__retrieve")
    assert tools == {tool["name"]: tool for tool in before["tools"]}
    assert after["model"] == before["model"]
    assert after.keys() == before.keys() - {"diagnostics"}  # a beta that it gives up behind any base URL


def test_claude_code_with_the_hook_installed_and_a_base_url_in_its_settings(desk):
    desk.env |= {"ANTHROPIC_API_KEY": "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    desk.env["NO_PROXY"] = "127.0.0.1"
    with ModelApi() as gateway:
        settings = desk.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": gateway.url + "/team"}})
        desk.run(*TUCKAWAY, "install", "claude-code")
        installed = settings.read_bytes()
        gateway.reply = model = Claude(desk.project)
        desk.run(*TUCKAWAY, "wrap", *CLAUDE)
    *_, reread, log, line = model.results
    assert len(reread) < len(SOURCE) / 2
    assert log.count("[tuckaway:") == 1
    assert "req-133 " in line
    ours = [tool["name"] for tool in model.turns[0].json["tools"] if "tuckaway" in tool["name"]]
    assert ours == ["mcp__tuckaway__retrieve"]
    assert model.turns[0].path.startswith("/team/v1/")
    assert settings.read_bytes() == installed


class ClaudeWithALongLog(Claude):
    def calls(self):
        return [("Bash", {"command": SHOW_LOG})]


@pytest.mark.parametrize("installed", [False, True])
def test_claude_codes_model_gets_one_view_of_a_log_that_would_have_been_cut(desk, installed):
    desk.env |= {"ANTHROPIC_API_KEY": "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    desk.write(desk.project / "service.log", service_log(3_000))
    if installed:
        desk.run(*TUCKAWAY, "install", "claude-code")
    desk.api.reply = model = ClaudeWithALongLog(desk.project)
    desk.run(*TUCKAWAY, "wrap", *CLAUDE)
    log, line = model.results
    assert "FATAL" in log
    assert log.count("[tuckaway:") == 1
    assert "req-133 " in line
    assert ("tuckaway" in (desk.home / ".claude.json").read_text()) == installed
    assert (desk.home / ".claude/settings.json").exists() == installed


@pytest.mark.parametrize("login", ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"])
def test_claude_code_keeps_its_window_and_sends_no_checksum(desk, login):
    desk.env |= {login: "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    desk.api.reply = model = ClaudeWithALongLog(desk.project)
    outcome = json.loads(desk.run(*TUCKAWAY, "wrap", *CLAUDE, "--output-format", "json").stdout)
    assert outcome["modelUsage"][model.turns[0].json["model"]]["contextWindow"] == 1_000_000
    assert b"cch=" not in model.turns[0].body


def chatgpt_login():
    claims = {"https://api.openai.com/auth": {"chatgpt_plan_type": "pro", "chatgpt_account_id": "account"}}
    token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"
    tokens = {"id_token": token, "access_token": token, "refresh_token": "made-up", "account_id": "account"}
    return {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()}


@pytest.mark.parametrize("host", ["api.openai.com", "us.chatgpt.com"])
def test_codex_reaches_the_host_of_its_login(desk, host):
    desk.write(".codex/auth.json", chatgpt_login() if "chatgpt" in host else {"OPENAI_API_KEY": "made-up"})
    plain, wrapped = desk.compare(Codex, *CODEX)
    assert wrapped[-1].headers["host"] == host
    assert wrapped[-1].headers["content-encoding"] == plain[-1].headers["content-encoding"]
    assert wrapped[0].json.keys() == plain[0].json.keys()


def test_codex_with_the_server_installed_and_a_provider_of_its_own(desk):
    provider = 'name = "team"\nbase_url = "https://api.openai.com/team/v1"\nwire_api = "responses"\n'
    config = desk.write(".codex/config.toml", f'model_provider = "team"\n[model_providers.team]\n{provider}')
    desk.run(*TUCKAWAY, "install", "codex")
    _, wrapped = desk.compare(Codex, *CODEX)
    assert wrapped[0].path == "/team/v1/responses"
    assert "127.0.0.1" not in config.read_text()


@pytest.mark.parametrize("host", ["generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com"])
def test_gemini_reaches_the_host_of_its_login(desk, host):
    desk.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    settings = {"privacy": {"usageStatisticsEnabled": False}}
    if host.startswith("cloudcode"):
        settings["security"] = {"auth": {"selectedType": "oauth-personal"}}
        desk.write(".gemini/oauth_creds.json", {"access_token": "made-up", "expiry_date": 4e12})
    else:
        desk.env["GEMINI_API_KEY"] = "made-up"
    file = desk.write(".gemini/settings.json", settings)
    desk.write(".gemini/GEMINI.md", "The user's own instructions.")
    _, wrapped = desk.compare(Gemini, *GEMINI)
    assert wrapped[-1].headers["host"] == host
    assert b"The user's own instructions." in wrapped[0].body
    assert json.loads(file.read_text()) == settings
    assert not list(desk.home.rglob("*tuckaway*"))
    assert len(list(desk.home.glob(".gemini/tmp/*/chats/session-*"))) == 2
