import subprocess

import pytest

from support.mock_reader import PARCELS, bench, bench_json, find_code


@pytest.fixture
def trial(corpus, tmp_path):
    folder = tmp_path / "a reader's trial"
    assert bench("export", folder, "--corpus", corpus, "--budget", 300).exit_code == 0
    return folder


def test_the_view_arm_holds_no_answer_that_the_view_does_not_show(trial, answers):
    everything = b"".join(file.read_bytes() for file in trial.rglob("*") if file.is_file())
    assert b"q217: What is the code of parcel-217?" in everything
    assert not any(answers[f"q{parcel}"].encode() in everything for parcel in PARCELS)


def test_a_reader_with_only_a_shell_is_graded_and_charged(trial, corpus):
    [sheet] = (trial / "sheets").iterdir()
    command = [trial / "retrieve", "q217", "--grep", "parcel-217 "]
    reply = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = [
        f"q500: {find_code('parcel-500', sheet.read_text('utf-8'))}",
        f" - q217 :  {find_code('parcel-217', reply)} ",
        "q640: 12345",
    ]
    (trial / "answers/mine.txt").write_text("\n".join(lines) + "\n\n", "utf-8-sig", newline="\r\n")
    view = bench_json("grade", trial, "--corpus", corpus)["arms"]["view"]
    assert view["accuracy"]["interval"] == pytest.approx([0.15, 0.85], abs=0.001)
    assert view["retrieves_per_question"] == view["right_without_retrieve"]["share"] == 0.25
    assert [(wrong["id"], wrong["given"]) for wrong in view["wrong"]] == [("q640", "12345"), ("q903", "")]
    assert 0.9 < view["net_savings"] < view["net_savings_per_question"]


def test_two_arms_are_graded_together_and_the_original_has_no_retrieve(trial, corpus, answers, tmp_path):
    original = tmp_path / "original"
    bench("export", original, "--corpus", corpus, "--arm", "original")
    assert next((original / "sheets").iterdir()).read_bytes().endswith((corpus / "depot.log").read_bytes())
    assert "no retrieve" in bench("retrieve", original, "q217", "--grep", "x").stderr
    (original / "answers/all").write_text("".join(f"{name}: {code}\n" for name, code in answers.items()))
    (trial / "answers/one").write_text(f"q500: {answers['q500']}")
    assert "The arms agree on 25.0%" in bench("grade", trial, original, "--corpus", corpus).stdout


def test_sheets_that_nobody_started_are_left_out_and_said_to_be(tmp_path):
    bench("export", tmp_path / "trial", "--only", "log/*", "--only", "listing/*")
    (tmp_path / "trial/answers/one").write_text("log/incident.log#0: vol-7f3a")
    graded = bench_json("grade", tmp_path / "trial")
    assert graded["arms"]["view"]["accuracy_by_type"]["needle"] == {"count": 1, "of": 1, "share": 1}
    assert {question.split("#")[0] for question in graded["left_out"]} == {"listing/exploration.txt"}


def test_mistakes_say_what_to_do(trial, corpus):
    assert "Name a new folder" in bench("export", trial, "--corpus", corpus).stderr
    assert "Copy it from its sheet" in bench("retrieve", trial, "q1").stderr
    assert "holds no sheets" in bench("grade", corpus).stderr
    assert "There are no answers" in bench("grade", trial, "--corpus", corpus).stderr
    (trial / "answers/one").write_text("q500: 1\nq5000: 2")
    assert "one, line 2: expected `ID: ANSWER`" in bench("grade", trial, "--corpus", corpus).stderr
    (trial / "answers/one").write_text("q500: 1")
    assert "Give the --corpus" in bench("grade", trial).stderr
