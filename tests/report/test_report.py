import json
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from support.thinking_api import blocks_in, results_in
from support.transcripts import FIXED, FRAMING, REPLY, claude_code, codex, noisy_log, source_file, write
from tuckaway import Compressor, Settings
from tuckaway._cli import cli
from tuckaway._recordings.finding import RunFile
from tuckaway._recordings.transcripts import Transcripts
from tuckaway._report import survey
from tuckaway._retrieve.definition import tool_definition
from tuckaway._text.tokens import count_tokens

READ, WRITE, OUTPUT = 0.3e-6, 3.75e-6, 15e-6
"""The list prices of the transcripts' model."""
LOG = noisy_log()
STEPS = [("docker logs api", LOG), ("pwd", "/app"), ("whoami", "dev")]
DEFINITION = count_tokens(json.dumps(tool_definition("anthropic")))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(*arguments, status=0):
    result = CliRunner().invoke(cli, ["report", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def figures(tmp_path, *groups):
    return json.loads(report(write(tmp_path / "run.jsonl", *groups), "--json"))


def cost_of(outputs, fixed=FIXED):
    """The bill of a session with these results, request by request."""
    cost, size = fixed * WRITE + REPLY * OUTPUT, fixed
    for output in outputs:
        added = REPLY + FRAMING + count_tokens(output)
        cost, size = cost + size * READ + added * WRITE + REPLY * OUTPUT, size + added
    return cost


def test_the_costs_are_those_of_the_session_and_of_the_same_session_with_views(tmp_path):
    found = figures(tmp_path, claude_code(STEPS))
    outputs = [output for _, output in STEPS]
    views = [Compressor().compress(output, tool=command).text for command, output in STEPS]
    assert (found["runs"], found["requests"]) == (1, 4)
    assert found["tokens_before"] == sum(map(count_tokens, outputs))
    assert found["tokens_after"] == sum(map(count_tokens, views)) < found["tokens_before"] / 5
    assert found["cost_before"] == pytest.approx(cost_of(outputs), abs=1e-6)
    assert found["cost_after"] == pytest.approx(cost_of(views, FIXED + DEFINITION), rel=0.005)


def test_the_parts_add_up_and_show_an_expired_cache(tmp_path):
    found = figures(tmp_path, claude_code(STEPS, pauses=[2]))
    costs = {name: part["cost"] for name, part in found["parts"].items()}
    assert sum(costs.values()) == pytest.approx(found["cost_before"], abs=1e-5)
    rewritten = FIXED + REPLY + FRAMING + count_tokens(LOG)
    assert costs["Expired or missed caches"] == pytest.approx(rewritten * (WRITE - READ), abs=1e-6)
    assert costs["System prompt and tools"] == pytest.approx(FIXED * (WRITE + 3 * READ), abs=1e-6)
    assert costs["The model's output"] == pytest.approx(4 * REPLY * OUTPUT)
    assert min(costs.values()) >= 0


def test_a_call_that_uses_what_a_view_left_out_pays_for_a_retrieve(tmp_path):
    seeing = figures(tmp_path, claude_code([STEPS[0], ("jobs show job_number_unheard_of", "ok")]))
    blind = figures(tmp_path, claude_code([STEPS[0], ("jobs show job_number_777", "ok")]))
    assert (seeing["retrieves"], blind["retrieves"]) == (0, 1)
    assert blind["cost_after"] > seeing["cost_after"] + FIXED * READ


def test_sub_agents_and_copies_belong_to_their_run(tmp_path):
    alone = figures(tmp_path, claude_code(STEPS))
    write(tmp_path / "run/subagents/agent-1.jsonl", claude_code(STEPS, "h", isSidechain=True, sessionId="s"))
    write(tmp_path / "copy.jsonl", claude_code(STEPS))
    found = json.loads(report(tmp_path, "--json"))
    assert found["runs"] == 1
    assert found["cost_before"] == pytest.approx(2 * alone["cost_before"], abs=1e-5)


def test_an_unknown_model_is_reported_in_tokens(tmp_path):
    found = figures(tmp_path, codex(STEPS, model="our-own-model"))
    assert (found["cost_before"], found["cost_after"]) == (None, None)
    assert found["unpriced_tokens"] == {"our-own-model": found["billed_tokens_before"]}
    assert found["billed_tokens_after"] < found["billed_tokens_before"] / 2
    text = report(tmp_path / "run.jsonl", "--html", "page.html")
    assert "$" not in text and "No price is known for our-own-model" in text


def test_transcripts_without_usage_still_give_tool_tokens(tmp_path):
    found = figures(tmp_path, [record for record in codex(STEPS) if record["type"] != "event_msg"])
    assert (found["requests_without_usage"], found["cost_before"]) == (4, None)
    assert found["tokens_after"] < found["tokens_before"]
    assert "record no usage" in report(tmp_path / "run.jsonl", "--html", "page.html")


def test_usage_that_a_gateway_made_up_gives_no_verdict(tmp_path):
    records = claude_code(STEPS)
    for record in records:
        record["message"]["usage"] = {"input_tokens": 1, "output_tokens": 1}
    text = report(write(tmp_path / "run.jsonl", records))
    assert "too little to be true" in text and "not worth" not in text and "Where it went" not in text


def test_it_says_when_there_is_nothing_to_gain(tmp_path):
    text = report(write(tmp_path / "a.jsonl", claude_code(STEPS[1:])))
    assert "would have saved nothing" in text and "This is a replay" in text
    assert "tuckaway wrap codex" in report(write(tmp_path / "b.jsonl", codex(STEPS)))


def test_the_users_settings_apply(tmp_path):
    (tmp_path / "tuckaway.toml").write_text('[[rules]]\ntool = "docker*"\nmode = "verbatim"\n')
    found = figures(tmp_path, claude_code(STEPS))
    assert found["tokens_after"] == found["tokens_before"]


def test_nothing_is_written(tmp_path, private_store):
    file = write(tmp_path / "run.jsonl", claude_code(STEPS))
    before = file.read_bytes()
    report(file)
    assert "is a transcript" in report(file, "--html", file, status=1)
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == before


def test_a_transcripts_text_stays_text(tmp_path):
    hostile = '</td><script>alert(1)</script><img src=x onerror="alert(2)">\ud83d'
    priced = claude_code(STEPS, prompt=f"See {hostile}", cwd=hostile)
    write(tmp_path / "a.jsonl", priced, claude_code(STEPS, "t", model=f"\x1b[2J{hostile}"))
    assert "\x1b" not in report(tmp_path, "--html", "page.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed((tmp_path / "page.html").read_text("utf-8"))
    assert "svg" in tags and not {"script", "img"} & set(tags)
    assert f"See {hostile[:-1]}?" in texts


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00", None])
def test_a_placeholder_for_a_time_changes_no_figure(tmp_path, time):
    records = claude_code(STEPS)
    dated = figures(tmp_path, records)
    records[1]["timestamp"] = time
    assert figures(tmp_path, records)["cost_before"] == dated["cost_before"]
    assert ", 2026-05-0" in report("run.jsonl", "--html", "page.html")


def test_another_kind_of_file_is_named(tmp_path):
    assert "notes.jsonl: it has no record of" in report(write(tmp_path / "notes.jsonl", [{"a": 1}]), status=1)


def test_several_processes_give_the_same_bills(tmp_path):
    steps = [(f"cat {n}.py", source_file(n, 20)) for n in range(3)]
    files = [write(tmp_path / f"{name}.jsonl", claude_code(steps, name)) for name in "ab"]
    alone, shared = (
        list(survey._bills(Transcripts(map(RunFile, files)), Settings(), workers)) for workers in (1, 2)
    )
    assert [bill.arms for bill in shared] == [bill.arms for bill in alone] != []


READS = [(f"cat part{n}.py", source_file(n + 1, 200)) for n in range(40)]


def test_ageing_costs_what_the_benchmark_bills_for_the_same_requests(tmp_path):
    found = figures(
        tmp_path,
        claude_code(READS[:8] + [(f"touch {n}", "ok") for n in range(40)], model="claude-sonnet-5-5"),
    )
    billed = CliRunner().invoke(cli, ["bench", "runs", "run.jsonl", "--json"]).output
    row = json.loads(billed)["methods"]["Tuckaway with ageing"]
    assert found["ageing"]["rewrites"] == row["rewrites_per_run"] > 0
    saved = 1 - found["ageing"]["cost_after"] / found["cost_before"]
    # The benchmark bills neither the definition of `retrieve` nor the framing around each result.
    assert 0.85 * row["bill_saved"] < saved < row["bill_saved"]


def thinking_at(turns, signature="c2ln"):
    records = claude_code(READS)
    for turn in turns:
        thought = {"type": "thinking", "thinking": "Hm.", "signature": signature}
        records[1 + 3 * turn]["message"]["content"] = [thought]
    return records


@pytest.mark.parametrize("signature", ["c2ln", ""])
def test_signed_thinking_at_every_turn_of_one_tool_loop_rules_ageing_out(tmp_path, signature):
    found = figures(tmp_path, thinking_at(range(len(READS)), signature))
    assert (found["ageing"]["cost_after"], found["ageing"]["rewrites"]) == (found["cost_after"], 0)
    assert found["results_before_signed_thinking"] == 39


def test_ageing_at_a_prompt_saves_what_it_would_have_live_and_says_that_it_drops_reasoning(tmp_path):
    records, history = thinking_at(range(len(READS))), []
    later = claude_code([], "later", prompt="Thanks.", sessionId="s")
    later[-1]["message"]["usage"] = records[-1]["message"]["usage"]
    live = Compressor(settings=Settings(ageing=True))
    for record in records + later:
        history.append({key: record["message"][key] for key in ("role", "content")})
        if record["type"] == "user":
            sent = live.compress_messages(history)
    texts = results_in(sent)
    found = figures(tmp_path, records, later)["ageing"]
    assert found["tokens_after"] == sum(map(count_tokens, texts))
    assert found["thinking_dropped"] == len(READS) - len(blocks_in(sent, "thinking")) > 0
    assert "We could not measure" in " ".join(report("run.jsonl").split())


def test_the_off_switch_does_not_apply_to_a_replay(tmp_path, monkeypatch):
    monkeypatch.setenv("TUCKAWAY_OFF", "1")
    found = figures(tmp_path, claude_code(STEPS))
    assert found["tokens_after"] < found["tokens_before"] / 2


def test_the_benchmark_also_lets_signed_thinking_rule_ageing_out(tmp_path):
    def rewrites(turns):
        file = write(tmp_path / "run.jsonl", thinking_at(turns))
        done = CliRunner().invoke(cli, ["bench", "runs", str(file), "--json"], catch_exceptions=False)
        return json.loads(done.stdout)["methods"]["Tuckaway with ageing"]["rewrites_per_run"]

    assert rewrites([]) > rewrites(range(len(READS))) == 0
