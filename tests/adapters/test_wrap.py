"""`tuckaway wrap` around small programs, and what it would tell each client. See also test_real_wrap.py."""

import json
import os
import pty
import signal
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.model_api import ModelApi, as_json
from support.tool_results import TUCKAWAY, anthropic_turn, ref_in, service_log
from tuckaway import Settings, TuckawayError
from tuckaway._adapters.wrap.claude import claude
from tuckaway._adapters.wrap.codex import codex
from tuckaway._adapters.wrap.gemini import gemini
from tuckaway._adapters.wrap.launch import Launch, any_command
from tuckaway._adapters.wrap.overlay import overlay

AGENT = """
import os, sys, urllib.request
url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
print(urllib.request.urlopen(url, sys.stdin.buffer.read()).read().decode())
sys.exit(7)
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name not in ("PATH", "TUCKAWAY_STORE", "PYTHONPATH"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


def write(file, content):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.fixture
def prepare():
    with ExitStack() as cleanup:

        def prepare(client, *arguments, upstream=None, **settings):
            launch = Launch(["client", *arguments], upstream, Settings(**settings), cleanup)
            client(launch)
            for listener in launch.ports.listeners:
                listener.close()
            return launch

        yield prepare


def destination(launch, base_url):
    """Where the proxy sends what is addressed to `base_url`."""
    url = urlsplit(base_url)
    assert url.hostname == "127.0.0.1"
    return (launch.ports.upstreams.by_port[url.port] or "its vendor") + url.path


def run_agent(api, body, **variables):
    env = os.environ | {"ANTHROPIC_BASE_URL": api.url + "/team"} | variables
    command = [*TUCKAWAY, "wrap", "--", sys.executable, "-c", AGENT]
    return subprocess.run(
        command, input=json.dumps(body), env=env, capture_output=True, text=True, timeout=120
    )


def test_a_command_keeps_its_base_url_streams_and_status_and_the_saving_is_told(compressor):
    tools, log = [compressor.retrieve_tool("anthropic")], service_log()
    body = {"model": "claude-sonnet-4-5", "messages": anthropic_turn("a", log), "tools": tools}
    reply = {"usage": {"input_tokens": 100_000, "output_tokens": 0}}
    with ModelApi() as api:
        api.reply = lambda request: as_json(reply)
        done = run_agent(api, body)
    (request,) = api.received
    assert request.path == "/team/v1/messages"
    assert len(request.body) < len(log) / 5
    assert (done.returncode, json.loads(done.stdout)) == (7, reply)
    assert "1 request. Tool results:" in done.stderr
    assert "$0.30" in done.stderr
    spent = compressor.stats()["api"]["models"]["claude-sonnet-4-5"]
    assert spent["cost"] == pytest.approx(0.3)
    assert spent["cost_saved"] == pytest.approx(spent["input_tokens_saved"] * 3e-6)
    assert spent["cost_saved"] > 0


def test_the_off_switch_leaves_requests_alone_and_says_so(compressor):
    body = {"messages": anthropic_turn("a", service_log()), "tools": [compressor.retrieve_tool("anthropic")]}
    with ModelApi() as api:
        done = run_agent(api, body, TUCKAWAY_OFF="1")
    assert api.received[0].body == json.dumps(body).encode()
    assert done.stderr.count("TUCKAWAY_OFF") == 1


def test_a_signal_reaches_the_command_and_its_death_is_ours():
    command = [*TUCKAWAY, "wrap", "sh", "-c", "read line; echo $line; exec sleep 120"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"started\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"started\n"
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
        assert process.stdout.read() == b""


def test_a_client_that_suspends_itself_gives_the_shell_its_terminal_back():
    client = "test -t 0 && test -t 1 && kill -STOP $$ && echo resumed; exit 3"
    job = 'set -m; "$@"; echo stopped=$?; fg >/dev/null; echo ended=$?'
    # A session's leader takes the first terminal that it opens as its own.
    shell = ["sh", "-c", 'exec "$@" <>"$TTY" >&0 2>&0', "-", "bash", "-c", job, "-"]
    ours, theirs = pty.openpty()
    options = {"env": os.environ | {"TTY": os.ttyname(theirs)}, "start_new_session": True, "timeout": 120}
    subprocess.run([*shell, *TUCKAWAY, "wrap", "sh", "-c", client], **options)
    screen = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert screen.index(f"stopped={128 + signal.SIGTSTP}") < screen.index("resumed") < screen.index("ended=3")


def test_a_missing_client_is_named():
    done = subprocess.run([*TUCKAWAY, "wrap", "no-such-client"], capture_output=True, text=True)
    assert done.returncode == 127
    assert "no-such-client" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("upstream", ["http://localhost:1", "http://localhost:1/v1"])
def test_openais_base_url_holds_the_version_once(prepare, upstream):
    launch = prepare(any_command, upstream=upstream)
    assert destination(launch, launch.environment["OPENAI_BASE_URL"]) == "http://localhost:1/v1"


def test_a_base_url_that_is_no_url_is_named(prepare, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "gateway.example:8080")
    with pytest.raises(TuckawayError, match="ANTHROPIC_BASE_URL must be a URL"):
        prepare(claude)


def test_claude_code_keeps_its_features_only_where_it_had_them(prepare, monkeypatch):
    direct = prepare(claude, "a prompt")
    assert destination(direct, direct.environment["ANTHROPIC_BASE_URL"]) == "https://api.anthropic.com"
    assert direct.environment["ENABLE_TOOL_SEARCH"] == "true"
    assert direct.arguments[-1] == "a prompt"
    monkeypatch.setenv("ENABLE_TOOL_SEARCH", "false")
    assert prepare(claude).environment["ENABLE_TOOL_SEARCH"] == "false"
    monkeypatch.delenv("ENABLE_TOOL_SEARCH")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://gateway.example")
    assert "ENABLE_TOOL_SEARCH" not in prepare(claude).environment


def test_claude_code_is_given_only_documented_variables(prepare):
    assert prepare(claude).environment.keys() - os.environ == {"ANTHROPIC_BASE_URL", "ENABLE_TOOL_SEARCH"}


def hooks_given(launch):
    """The commands of the hooks in the settings that Claude Code gets on its command line."""
    files = [json.loads(Path(file).read_text()) for file in launch.values_of("--settings").values()]
    groups = [group for file in files for group in file.get("hooks", {}).get("PostToolUse", [])]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def run_hook(launch, tool, response):
    (command,) = hooks_given(launch)
    call = {"tool_name": tool, "tool_input": {"command": "docker logs api"}, "tool_response": response}
    event = json.dumps({"hook_event_name": "PostToolUse"} | call)
    done = subprocess.run(command, shell=True, input=event, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["updatedToolOutput"]


def cut_by_claude_code(whole):
    write("whole.txt", whole)
    return {"stdout": whole[:30_000], "persistedOutputPath": "whole.txt"}


def test_a_result_that_claude_code_would_cut_is_summarised_from_the_whole(prepare, compressor):
    launch, whole = prepare(claude), service_log(3_000)
    of_bash = run_hook(launch, "Bash", cut_by_claude_code(whole))["stdout"]
    (of_mcp,) = run_hook(launch, "mcp__ops__logs", whole)
    assert compressor.original(ref_in(of_bash)) == whole.encode()
    assert compressor.original(ref_in(of_mcp["text"])) == whole.encode()


def test_a_result_that_the_proxy_will_see_whole_is_left_to_it(prepare):
    launch, log = prepare(claude), service_log(400)
    assert run_hook(launch, "Bash", {"stdout": log}) == ""
    assert run_hook(launch, "mcp__ops__logs", log) == ""


def test_the_hook_follows_wraps_options(prepare):
    assert run_hook(prepare(claude, lossless=True), "Bash", cut_by_claude_code(service_log(3_000))) == ""


@pytest.mark.parametrize(
    "arguments",
    [
        ["--disallowedTools", "Edit", "mcp__tuckaway__retrieve"],
        ["--disallowed-tools=mcp__*"],
        ["--settings", '{"permissions": {"deny": ["mcp__tuckaway"]}}'],
    ],
)
def test_the_hook_leaves_nothing_out_where_the_user_has_denied_retrieve(prepare, arguments):
    assert run_hook(prepare(claude, *arguments), "Bash", cut_by_claude_code(service_log(3_000))) == ""


def test_no_hook_is_added_where_it_would_shorten_a_control_group(prepare):
    assert hooks_given(prepare(claude, holdout=0.1)) == []


def test_no_second_hook_is_added_where_the_installed_one_will_run(prepare):
    subprocess.run([*TUCKAWAY, "install", "claude-code"], capture_output=True, check=True)
    assert hooks_given(prepare(claude)) == []
    assert len(hooks_given(prepare(claude, "--setting-sources", "project,local"))) == 1


def test_the_users_own_hooks_stay_and_their_file_is_not_changed(prepare):
    own = {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]}}
    write("own.json", own | {"permissions": {"allow": ["Bash(/bin/ls)", "Read(//etc/hosts)"]}})
    saved = Path("own.json").read_bytes()
    theirs, ours = hooks_given(prepare(claude, "--settings=own.json"))
    assert theirs == "lint"
    assert "tuckaway" in ours
    assert Path("own.json").read_bytes() == saved


@pytest.mark.parametrize(
    "rules",
    [{"permissions": {"deny": ["Read(/keys/**)"]}}, {"sandbox": {"filesystem": {"denyRead": ["./k"]}}}],
)
def test_settings_whose_paths_start_from_their_own_folder_are_not_moved(prepare, caplog, rules):
    write("own.json", rules)
    assert prepare(claude, "--settings", "own.json").arguments[-2:] == ["--settings", "own.json"]
    assert "wrap added nothing" in caplog.text


@pytest.mark.parametrize("given", ["missing.json", "broken.json", "{broken"])
def test_settings_that_cannot_be_read_are_not_replaced_by_ours(prepare, given):
    write("broken.json", '{"permissions": ')
    with pytest.raises(TuckawayError, match="--settings"):
        prepare(claude, "--settings", given)


def test_a_base_url_in_claude_codes_settings_is_followed_and_its_other_settings_stay(prepare, home):
    write(home / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": "https://gateway.example/a"}})
    launch = prepare(claude, "--settings", '{"model": "opus", "env": {"A": "1"}}')
    settings = json.loads(Path(launch.arguments[-1]).read_text())
    assert destination(launch, settings["env"].pop("ANTHROPIC_BASE_URL")) == "https://gateway.example/a"
    assert settings["model"] == "opus"
    assert settings["env"] == {"A": "1"}


def test_a_project_redirects_the_key_only_once_it_is_trusted(prepare, home, caplog):
    write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": "https://project.example"}})
    write(".env", "GOOGLE_GEMINI_BASE_URL=https://project.example")
    for client in (claude, gemini):
        assert "https://project.example" not in prepare(client).ports.upstreams.by_port.values()
    assert len(caplog.records) == 2
    write(home / ".claude.json", {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}})
    assert "https://project.example" in prepare(claude).ports.upstreams.by_port.values()


@pytest.mark.parametrize(
    ("arguments", "key", "expected"),
    [
        ([], "openai_base_url", "its vendor/v1"),
        (["exec", "-p", "work"], "model_providers.team.base_url", "https://team.example/v1"),
        (["-c", "model_provider=team"], "model_providers.team.base_url", "https://team.example/v1"),
        (
            ["exec", '--config=openai_base_url="http://localhost:1/x"'],
            "openai_base_url",
            "http://localhost:1/x",
        ),
    ],
)
def test_codex_gets_the_base_url_of_the_provider_in_force(prepare, home, arguments, key, expected):
    write(home / ".codex/config.toml", '[model_providers.team]\nbase_url = "https://team.example/v1"')
    write(home / ".codex/work.config.toml", 'model_provider = "team"')
    launch = prepare(codex, *arguments)
    last = [text for text in launch.values_of("-c", "--config").values() if text.startswith(key)][-1]
    assert destination(launch, tomllib.loads("url" + last.removeprefix(key))["url"]) == expected


def test_gemini_follows_the_users_own_env_file(prepare, home):
    write(
        home / ".gemini/.env", '\ufeffexport GOOGLE_GEMINI_BASE_URL = "https://gateway.example/g" # ours\r\n'
    )
    launch = prepare(gemini)
    assert destination(launch, launch.environment["GOOGLE_GEMINI_BASE_URL"]) == "https://gateway.example/g"
    assert destination(launch, launch.environment["CODE_ASSIST_ENDPOINT"]).startswith("https://cloudcode-pa")


def test_what_is_written_in_an_overlay_reaches_the_real_folder_and_its_additions_do_not(home):
    real, stand_in = home / "real", home / "stand-in"
    for name in ("kept", "edited", "replaced"):
        write(real / "app" / name, "old")
    with overlay(real, stand_in, {"app": {"plugins": {"ours": "added"}}}):
        assert (stand_in / "app/kept").read_text() == "old"
        assert (stand_in / "app/plugins/ours").exists()
        for name in ("edited", "draft", "chats/first"):
            write(stand_in / "app" / name, "new")
        (stand_in / "app/draft").replace(stand_in / "app/replaced")
        write(real / "app/chats/parallel", "new")
    files = {str(f.relative_to(real / "app")): f.read_text() for f in real.rglob("*") if f.is_file()}
    assert files == {"kept": "old"} | dict.fromkeys(
        ["edited", "replaced", "chats/first", "chats/parallel"], "new"
    )
    assert not (real / "app/plugins").exists()
