import json
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from support.transcripts import claude_code, codex, noisy_log, source_file, write
from tuckaway._cli import cli
from tuckaway._text.tokens import count_tokens

STEPS = [("docker logs api", noisy_log()), ("pwd", "/app")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


def save(file, steps, anthropic=False):
    messages = [{"role": "user", "content": "Go"}]
    for number, (command, output) in enumerate(steps):
        if anthropic:
            call = {"type": "tool_use", "id": f"c{number}", "name": "bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": output}
            messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        else:
            function = {"name": "bash", "arguments": json.dumps({"command": command})}
            call = {"id": f"c{number}", "type": "function", "function": function}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": output})
    file.write_text(
        json.dumps({"system": "", "messages": [*messages, {"role": "assistant", "content": "Done"}]})
    )


def bench(*arguments, status=0):
    result = CliRunner().invoke(cli, ["bench", "runs", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def rows(*arguments):
    return json.loads(bench(*arguments, "--json"))["methods"]


@pytest.mark.parametrize("anthropic", [False, True])
def test_a_turn_pays_for_the_cached_prefix_what_is_new_and_its_reply(folder, anthropic):
    save(folder / "a.json", [("ls", "a b c")], anthropic)
    (folder / "manifest.json").write_text('[{"path": "a.json", "usage": {"first_request": 1001}}]')
    call, result = count_tokens("bash\nls"), count_tokens("a b c")
    expected = [1.25 * 1001 + 5 * call, 0.05 * 1001 + 1.25 * (call + result) + 5]
    assert rows(folder)["No compression"]["cost_by_turn"] == [round(cost) for cost in expected]


def test_masking_pays_for_its_rewrites_and_its_blind_turns(folder):
    steps = [(f"cat {n}.py", source_file(n, 30)) for n in range(1, 14)]
    save(folder / "a.json", [*steps, ("grep -r step_1_25 .", "none")])
    found = rows(folder)
    masking, ours = found["Masking after 10 turns"], found["Tuckaway"]
    assert (masking["rewrites_per_run"], masking["blind_turns"]) == (4, 1 / 15)
    assert masking["bill_saved"] < 0 < masking["tool_tokens_saved"]
    assert (ours["rewrites_per_run"], ours["blind_turns"]) == (0, 0)


def test_transcripts_are_runs_too(folder):
    write(folder / "a.jsonl", claude_code(STEPS))
    write(folder / "deep/b.jsonl", codex(STEPS))
    (folder / "settings.json").write_text("{}")
    report = json.loads(bench(folder, "--json"))
    assert report["runs"] == 2
    assert report["turns"] == 6
    assert report["passed_over"] == ["settings.json"]
    assert report["methods"]["Tuckaway"]["worst_run"] > 0.5
    assert 0.8 < report["methods"]["Last 200 lines"]["tool_tokens_saved"] < 0.9


def test_the_users_settings_apply_and_thresholds_guard_the_figures(folder, tmp_path):
    save(folder / "a.json", STEPS)
    bench(folder, "--min-bill-saved", "50%", "--min-worst-run", "0", "--max-rewrites", "0")
    (tmp_path / "tuckaway.toml").write_text('[[rules]]\ntool = "docker*"\nmode = "verbatim"\n')
    assert "--min-savings: 0.00% is below 50.00%" in bench(folder, "--min-savings", "0.5", status=1)
    assert "failed for Tuckaway with ageing" in bench(folder, "--ageing", "--min-savings", "50", status=1)


def test_a_peer_runs_in_its_own_interpreter_and_its_row_can_be_reused(folder, tmp_path):
    package = tmp_path / "peers/distil-llm/distil/adapters"
    package.mkdir(parents=True)
    (package / "anthropic.py").touch()
    (package / "openai.py").write_text(
        "def compress_chat_completions(messages, persist):\n"
        "    return [m | {'content': ''} if m['role'] == 'tool' else m for m in messages], None\n"
    )
    python = tmp_path / "peers/distil-llm/bin/python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{package.parents[1]}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    save(folder / "a.json", STEPS)
    (tmp_path / "saved.json").write_text(bench(folder, "--peers", "peers", "--json"))
    assert rows(folder, "--reuse", "saved.json")["distil-llm"]["tool_tokens_saved"] == 1
    save(folder / "b.json", STEPS[1:])
    assert "measured on other runs" in bench(folder, "--reuse", "saved.json", status=1)


def test_the_plot_has_a_line_for_each_method_and_names_stay_text(folder, tmp_path):
    save(folder / "<b>.json", STEPS)
    bench(folder, "--svg", "cost.svg", "--html", "page.html")
    assert len(ElementTree.parse(tmp_path / "cost.svg").findall("{*}polyline")) == 5
    assert "<td>&lt;b&gt;.json</td>" in (tmp_path / "page.html").read_text()


def test_a_file_that_is_not_a_run_is_named(folder):
    assert "Found no run" in bench(folder, status=1)
    (folder / "a.json").write_text('{"messages": [{"role": "assistant", "content": [{}]}]}')
    assert "a.json as messages" in bench(folder, status=1)


def test_a_cache_read_costs_what_the_runs_model_charges(folder):
    save(folder / "a.json", STEPS)
    (folder / "manifest.json").write_text('[{"path": "a.json", "model": "claude-opus-4-6"}]')
    assert "A cache read costs 0.1 of an input token" in bench(folder)


def test_tuckaway_pays_for_the_definition_of_its_tool(folder):
    save(folder / "a.json", STEPS[1:])
    found = rows(folder)
    assert found["Tuckaway"]["bill_saved"] < found["Last 200 lines"]["bill_saved"] == 0
