import json
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from support.mock_reader import bench, bench_json
from tuckaway._text.tokens import count_tokens
from tuckaway_bench._data.corpus import load_corpus


def test_a_run_reports_tokens_evidence_and_conversations_beside_the_baselines(corpus):
    report = bench_json("run", "--corpus", corpus, "--query")
    sizes = [count_tokens((corpus / name).read_text()) for name in ("depot.log", "vans.json")]
    assert report["tokens_before"] == sum(sizes) > 5 * report["tokens_after"]
    assert report["evidence"]["needle"]["share"] == report["evidence"]["with_query"]["share"] == 1
    scripted = report["conversations"]["methods"]
    assert scripted["Tuckaway"]["tool_tokens_saved"] > scripted["Tuckaway"]["bill_saved"] > 0.5
    assert scripted["Tuckaway"]["rewrites_per_run"] == 0
    assert 0 < scripted["Last 200 lines"]["tool_tokens_saved"] < scripted["Tuckaway"]["tool_tokens_saved"]
    assert report["rivals"]["No compression"]["tokens_after"] == sum(sizes)
    assert report["rivals"]["Last 200 lines"]["evidence"]["needle"]["share"] == 0


def test_a_conversation_that_ends_in_a_result_is_billed_for_sending_it(corpus):
    (corpus / "run.json").write_text(json.dumps(json.loads((corpus / "run.json").read_text())[:-1]))
    options = ("--only", "run.json", "--min-conversation-savings", "90%")
    assert bench_json("run", "--corpus", corpus, *options)["conversations"]["turns"] == 3


def test_the_built_in_suite_is_labelled_and_seeded():
    assert "synthetic" in bench("run").stdout.splitlines()[0]
    assert load_corpus(None) == load_corpus(None)


def test_a_run_uses_the_users_settings_but_not_their_store(corpus, private_store, tmp_path, monkeypatch):
    (tmp_path / "tuckaway.toml").write_text('budget = 500\n[[rules]]\ntool = "*"\nmode = "verbatim"')
    monkeypatch.setenv("TUCKAWAY_CONFIG", str(tmp_path / "tuckaway.toml"))
    report = bench_json("run", "--corpus", corpus, "--only", "*.log")
    assert report["budget"] == 500
    assert report["savings"] == 0
    assert report["files"] == 1
    assert report["settings_file"] == str(tmp_path / "tuckaway.toml")
    assert not private_store.exists()


def test_settings_beside_the_captures_are_not_taken_for_one(tmp_path):
    (tmp_path / "tuckaway.toml").write_text("budget = 500")
    (tmp_path / "ls.txt").write_text("a\nb\n")
    assert [case.name for case in load_corpus(tmp_path).cases] == ["ls.txt"]


@pytest.mark.parametrize(
    ("threshold", "status", "message"),
    [
        (("--min-savings", "0.1"), 0, ""),
        (("--min-savings", "10"), 0, ""),
        (("--min-savings", " 99.9% "), 1, "is below 99.90%"),
        (("--max-mean-tokens", "5"), 1, "is above 5"),
        (("--min-recall", "0.5"), 1, "did not measure signal recall"),
        (("--min-accuracy", "0.5"), 1, "did not measure"),
        (("--min-savings", "most"), 2, "like 0.9 or 90%"),
    ],
)
def test_a_missed_threshold_fails_the_command(corpus, threshold, status, message):
    result = bench("run", "--corpus", corpus, "--only", "vans.json", *threshold)
    assert result.exit_code == status
    assert message in result.stderr


def test_a_plain_folder_is_grouped_by_recognised_kind_with_needles_apart_from_lookups(corpus, tmp_path):
    (folder := tmp_path / "captures").mkdir()
    for name, saved_as in (("depot.log", "one.txt"), ("vans.json", "two.txt")):
        (folder / saved_as).write_bytes((corpus / name).read_bytes())
    (folder / ".DS_Store").write_bytes(b"\0")
    report = bench_json("run", "--corpus", folder)
    assert (report["files"], list(report["kinds"])) == (2, ["json", "log"])
    assert report["evidence"]["needle"]["share"] == 1
    assert report["evidence"]["lookup"]["of"] == 4
    assert report["rivals"]["Head and tail"]["evidence"]["needle"]["share"] == 0


def test_a_folder_of_runs_is_pointed_to_the_command_for_runs(corpus, tmp_path):
    (folder := tmp_path / "runs").mkdir()
    (folder / "run.json").write_bytes((corpus / "run.json").read_bytes())
    assert "tuckaway bench runs" in bench("run", "--corpus", folder).stderr
    assert bench("run", "--corpus", corpus).stderr == ""


def test_empty_and_binary_files_are_scored_like_any_other(tmp_path):
    (tmp_path / "empty").write_bytes(b"")
    (tmp_path / "image.png").write_bytes(bytes(range(256)) * 40)
    report = bench_json("run", "--corpus", tmp_path)
    assert [case["name"] for case in report["cases"]] == ["empty", "image.png"]


def test_a_file_from_powershell_counts_as_its_text(corpus, tmp_path):
    for encoding in ("utf-8", "utf-16"):
        (tmp_path / encoding).mkdir()
        (tmp_path / encoding / "vans.json").write_text((corpus / "vans.json").read_text(), encoding)
    clean, wide = (load_corpus(tmp_path / encoding).cases[0] for encoding in ("utf-8", "utf-16"))
    assert (wide.tokens, wide.questions) == (clean.tokens, clean.questions)


def test_a_corpus_saved_on_windows_reads_the_same(corpus):
    clean = load_corpus(corpus)
    for name in ("manifest.json", "questions.jsonl", "signals.jsonl"):
        text = (corpus / name).read_text() + "\n\n"
        (corpus / name).write_text(text, "utf-8-sig", newline="\r\n")
    assert load_corpus(corpus) == clean


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("manifest.json", "[{", "manifest.json. Invalid JSON"),
        ("manifest.json", '[{"kind": "log"}]', "path: Field required"),
        ("manifest.json", "[]", "about depot.log, which is not in the corpus"),
        (
            "manifest.json",
            '[{"path": "depot.log", "kind": "log"}, {"path": "x", "kind": "log"}]',
            "No such file",
        ),
        ("questions.jsonl", '\n{"id": "q"}', "questions.jsonl, line 2"),
        ("run.json", '{"role": "user"}', "run.json"),
    ],
)
def test_a_broken_corpus_names_the_cause(corpus, name, text, message):
    (corpus / name).write_text(text)
    result = bench("run", "--corpus", corpus)
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_page_that_could_not_be_written_is_refused_before_the_run(tmp_path):
    assert "There is no folder" in bench("run", "--html", tmp_path / "missing/page.html").stderr


def test_tool_output_stays_text_in_the_page(tmp_path):
    markup = '</pre><script>alert(1)</script><img src="x"> &amp;'
    folder = tmp_path / "<b>outputs"
    folder.mkdir()
    (folder / "<i>.txt").write_text(markup)
    bench("run", "--corpus", folder, "--html", tmp_path / "page.html", "--svg", tmp_path / "plot.svg")
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed((tmp_path / "page.html").read_text("utf-8"))
    assert "svg" in tags
    assert not {"script", "img", "b", "i", "link"} & set(tags)
    assert texts.count(markup) == 2
    assert {"Tuckaway", "Head and tail"} < set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def install_peer(tmp_path, source):
    """An environment whose `tooltrim` module is `source`."""
    python = tmp_path / "peers/tooltrim/bin/python"
    python.parent.mkdir(parents=True)
    python.with_name("tooltrim.py").write_text(source)
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{python.parent}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return tmp_path / "peers"


PEER = """
import os, types
assert os.environ["HEADROOM_OFFLINE"] == "1" and "OPENAI_API_KEY" not in os.environ
print("noise on stdout")
class ToolCompressor:
    def __init__(self, max_tokens): pass
    def compress(self, text, query): return types.SimpleNamespace(text=text if query else "")
"""


def test_a_peer_runs_offline_in_its_own_environment_and_gets_the_query(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    report = bench_json("run", "--corpus", corpus, "--query", "--peers", install_peer(tmp_path, PEER))
    evidence = report["rivals"]["tooltrim"]["evidence"]
    assert (evidence["all"]["share"], evidence["with_query"]["share"]) == (0, 1)


def test_a_missing_or_broken_peer_is_reported(corpus, tmp_path):
    assert "scripts/setup-peers" in bench("run", "--corpus", corpus, "--peers", tmp_path).stderr
    result = bench("run", "--corpus", corpus, "--peers", install_peer(tmp_path, "import absent"))
    assert "tooltrim stopped: ModuleNotFoundError" in result.stderr


@pytest.mark.parametrize("command", ["run", "export", "retrieve", "grade", "speed"])
def test_every_help_has_an_example(command):
    assert f"tuckaway bench {command} " in bench(command, "--help").stdout.partition("Example")[2]
