import io
import json
import subprocess
import sys

import pytest

from support.tool_results import TUCKAWAY, pods, ref_in, service_log
from tuckaway import expand
from tuckaway._adapters.hook import main

LOG = service_log(400)


def event(response, tool="Bash", **fields):
    call = {"tool_name": tool, "tool_input": {"command": "kubectl logs api"}, "tool_response": response}
    return json.dumps({"hook_event_name": "PostToolUse", "session_id": "s"} | call | fields)


def bash(stdout, **fields):
    return {"stdout": stdout, "stderr": "", "interrupted": False} | fields


@pytest.fixture(autouse=True)
def outside_any_session(monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.fixture
def hook(monkeypatch, capsys):
    def hook(payload):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.encode())))
        main()
        printed = capsys.readouterr().out
        return printed and json.loads(printed)["hookSpecificOutput"]["updatedToolOutput"]

    return hook


def test_bash_output_is_replaced_and_a_repeat_is_not_folded(hook, compressor):
    output = hook(event(bash(LOG, stderr="warning")))
    assert output == bash(output["stdout"], stderr="warning")
    assert "FATAL" in output["stdout"]
    assert compressor.original(ref_in(output["stdout"])) == LOG.encode()
    assert hook(event(bash(LOG, stderr="warning"))) == output


def test_output_that_claude_code_moved_to_a_file_is_read_whole(hook, compressor, tmp_path):
    whole, file = service_log(3_000), tmp_path / "output.txt"
    file.write_text(whole)
    output = hook(event(bash(whole[:30_000], persistedOutputPath=str(file), persistedOutputSize=len(whole))))
    assert output == bash(output["stdout"])
    assert compressor.original(ref_in(output["stdout"])) == whole.encode()


@pytest.mark.parametrize("response", [LOG, [{"type": "text", "text": LOG}]], ids=["structured", "blocks"])
def test_an_mcp_result_becomes_blocks(hook, compressor, response):
    (block,) = hook(event(response, "mcp__ops__logs"))
    assert block["type"] == "text"
    assert compressor.original(ref_in(block["text"])) == LOG.encode()


@pytest.mark.parametrize("agent", [{"agent_id": "a1", "agent_type": "plan"}, {"agent_type": "reviewer"}])
def test_a_subagent_or_a_named_agent_which_may_lack_retrieve_loses_nothing(hook, agent):
    output = hook(event(bash(json.dumps(pods(400))), **agent))
    assert json.loads(expand(output["stdout"])) == pods(400)
    assert hook(event(bash(LOG), **agent)) == ""


def test_the_original_stays_where_retrieve_looks_after_the_agent_changes_folder(
    hook, compressor, tmp_path, monkeypatch
):
    (inner := tmp_path / "vendored").mkdir()
    (inner / "tuckaway.toml").write_text('namespace = "theirs"')
    monkeypatch.chdir(inner)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    assert compressor.original(ref_in(hook(event(bash(LOG)))["stdout"])) == LOG.encode()


def test_powershell_output_is_replaced(hook):
    assert ref_in(hook(event(bash(LOG), "PowerShell"))["stdout"])


def moved_to_a_file(folder, whole, limit):
    (folder / "output.txt").write_text(whole)
    return bash(whole[:limit], persistedOutputPath=str(folder / "output.txt"))


def test_a_view_is_made_to_fit_a_lower_limit_on_output(hook, compressor, tmp_path):
    whole = json.dumps(pods(250))
    assert len(compressor.compress(whole).text) > 4_000
    assert len(hook(event(moved_to_a_file(tmp_path, whole, 4_000)))["stdout"]) <= 4_000


@pytest.mark.parametrize(
    ("limit", "read_back", "shown"), [(100_000, "", True), (30_000, "", False), (100_000, "100000", False)]
)
def test_a_long_view_is_sent_and_counted_only_if_claude_code_will_show_it(
    hook, compressor, tmp_path, monkeypatch, limit, read_back, shown
):
    monkeypatch.setenv("BASH_MAX_OUTPUT_LENGTH", read_back)
    whole = json.dumps(
        [{"name": f"{n**9:x}", "size": n**3, "owner": f"{n**7:x}"} for n in range(1_100)], indent=4
    )
    output = hook(event(moved_to_a_file(tmp_path, whole, limit), agent_type="reviewer"))
    assert bool(output) == shown
    assert (compressor.stats()["net_tokens_saved"] > 0) == shown
    assert not shown or len(output["stdout"]) > 30_000


@pytest.mark.parametrize(
    "command",
    [
        "tuckaway run --lossless -- kubectl logs api",
        "cd web && uv run tuckaway run -- sh -c 'kubectl logs api'",
        "'/opt/my env/python' -m tuckaway compress --budget 20000 api.log",
        r"& 'C:\env\tuckaway.exe' run -- kubectl logs api",
        "TUCKAWAY_OFF=1 kubectl logs api",
    ],
)
def test_output_that_the_user_chose_the_form_of_is_left_alone(hook, compressor, command):
    assert hook(event(bash(LOG), tool_input={"command": command})) == ""
    assert compressor.stats()["net_tokens_saved"] == 0


def test_the_off_switch_turns_the_hook_off(hook, monkeypatch, private_store):
    monkeypatch.setenv("TUCKAWAY_OFF", "1")
    assert hook(event(bash(LOG))) == ""
    assert not private_store.exists()


@pytest.mark.parametrize(
    "payload",
    [
        event({"file": {"content": LOG}}, "Read"),
        event(bash(LOG, isImage=True)),
        event(LOG, "mcp__gateway__retrieve", tool_input={"ref": "0123456789abcdef"}),
        event(LOG, "mcp__tuckaway__compress"),
        event(bash(LOG), hook_event_name="PostToolUseFailure"),
        event(bash(LOG, persistedOutputPath="/no/such/file")),
        event(LOG),
        "",
        "[]",
        '{"tool_name": ',
    ],
    ids=range(10),
)
def test_what_it_must_not_or_cannot_change_is_left_as_it_was(hook, payload):
    assert hook(payload) == ""


def test_a_typo_in_the_settings_warns_and_the_hook_goes_on(tmp_path):
    (tmp_path / "tuckaway.toml").write_text("budgte = 1")
    done = subprocess.run(
        [*TUCKAWAY, "hook"], input=event(bash(LOG)), capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0
    assert "updatedToolOutput" in done.stdout
    assert "budgte" in done.stderr
    assert "Traceback" not in done.stderr


def cold(command, given):
    """What a fresh process prints, and the modules that it loaded."""
    python = [sys.executable, "-X", "importtime", "-m", "tuckaway"]
    done = subprocess.run([*python, command], input=given, capture_output=True, text=True)
    return done.stdout, {line.split()[-1] for line in done.stderr.splitlines()}


def test_a_small_result_loads_nothing_heavy():
    printed, loaded = cold("hook", event(bash(service_log(20))))
    assert printed == ""
    assert "tuckaway._adapters.hook" in loaded
    assert not loaded & {"tiktoken", "tuckaway._text.tokens", "mcp", "pydantic", "click"}


@pytest.mark.parametrize(("command", "given"), [("hook", event(bash(LOG))), ("compress", LOG)], ids=[0, 1])
def test_one_large_result_loads_nothing_of_conversations_or_other_ways_in(command, given):
    printed, loaded = cold(command, given)
    assert ref_in(printed)
    assert "tuckaway._sender" in loaded
    unneeded = ("tuckaway._conversation", "tuckaway._providers", "tuckaway._adapters.", "mcp")
    assert {name for name in loaded if name.startswith(unneeded)} <= {"tuckaway._adapters.hook"}
