"""`tuckaway report` on any agent's saved messages."""

import json

import pytest
from click.testing import CliRunner

from support.transcripts import noisy_log
from tuckaway._cli import cli


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(file, **body):
    messages = [{"role": "user", "content": "Why is it slow?"}]
    for output in (noisy_log(), "3 replicas"):
        call = {"id": "same", "type": "function", "function": {"name": "inspect", "arguments": "{}"}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": "same", "content": output})
    file.write_text(json.dumps({"messages": [*messages, {"role": "assistant", "content": "Disk."}], **body}))


def output_of(*arguments):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_the_report_and_the_benchmark_give_one_bill(tmp_path):
    save(tmp_path / "a.json", model="gpt-5.4")
    found = json.loads(output_of("report", tmp_path, "--json"))
    row = json.loads(output_of("bench", "runs", tmp_path, "--json"))["methods"]["Tuckaway"]
    assert found["requests"] == 3
    assert 1 - found["cost_after"] / found["cost_before"] == pytest.approx(row["bill_saved"], abs=0.001)


def test_the_agents_own_tools_are_in_the_bill(tmp_path):
    save(tmp_path / "a.json")
    save(tmp_path / "b.json", tools=[{"name": "inspect", "description": "Looks around. " * 500}])
    bare, with_tools = (json.loads(output_of("report", name, "--json")) for name in ("a.json", "b.json"))
    assert with_tools["billed_tokens_before"] > bare["billed_tokens_before"] + 3 * 1_500


def test_the_report_says_what_it_assumed_and_how_to_try_it(tmp_path):
    save(tmp_path / "a.json")
    text = output_of("report", tmp_path)
    assert "A list of messages has no usage" in text
    assert "compress_messages" in text


def test_other_json_is_passed_over_and_a_broken_file_is_named(tmp_path):
    save(tmp_path / "a.json")
    (tmp_path / "settings.json").write_text("{}")
    (tmp_path / "torn.json").write_text('{"messages": [')
    assert list(json.loads(output_of("report", tmp_path, "--json"))["unread_files"]) == [
        str(tmp_path / "torn.json")
    ]
