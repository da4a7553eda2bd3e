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
    assert output == bash(output["stdout"], stderr="warning") and "FATAL" in output["stdout"]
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
    assert block["type"] == "text" and compressor.original(ref_in(block["text"])) == LOG.encode()


def test_a_subagent_which_may_lack_retrieve_loses_nothing(hook):
    output = hook(event(bash(json.dumps(pods(400))), agent_id="a1"))
    assert json.loads(expand(output["stdout"])) == pods(400)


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


def test_broken_settings_do_not_break_the_agent(tmp_path):
    (tmp_path / "tuckaway.toml").write_text("budgte = 1")
    done = subprocess.run(
        [*TUCKAWAY, "hook"], input=event(bash(LOG)), capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert "budgte" in done.stderr and "Traceback" not in done.stderr


def test_a_small_result_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tuckaway", "hook"]
    done = subprocess.run(command, input=event(bash(service_log(20))), capture_output=True, text=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert done.stdout == "" and "tuckaway._adapters.hook" in loaded
    assert not loaded & {"tiktoken", "tuckaway._text.tokens", "mcp", "pydantic", "click"}
