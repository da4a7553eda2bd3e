import json
import re
import subprocess

from click.testing import CliRunner

from support.agent import code, history, numbered
from tuckaway_bench._cli import bench


def quiz(*arguments):
    done = CliRunner().invoke(bench, ["quiz", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def test_every_arm_gets_the_same_questions_and_only_exact_answers_count(tmp_path):
    files = [code(number, 30) for number in range(8)]
    reads = [("Read", {"file_path": f"part{at}.py"}, numbered(lines)) for at, lines in enumerate(files)]
    chatter = [("Bash", {"command": f"touch {number}"}, "ok") for number in range(60)]
    (tmp_path / "run.json").write_text(json.dumps(history(*reads, *chatter)))
    folder = tmp_path / "quiz"
    quiz("export", tmp_path / "run.json", folder, "--points", 1)

    plain, default, aged = (
        (folder / arm / "sheets/001-point1.txt").read_text().split("=== questions")
        for arm in ("plain", "default", "ageing")
    )
    assert plain[1] == default[1] == aged[1]
    assert len(plain[0]) > len(default[0]) > len(aged[0])
    ref = re.search(r"put away.*part0.*ref=(\w+)", aged[0])[1]
    command = [folder / "ageing/retrieve", "point1#1", "--ref", ref]
    assert files[0][0] in subprocess.check_output(command, text=True)

    def place(question):
        lines = files[int(re.search(r"result (\d+)", question)[1]) - 1]
        return lines, [line.strip() for line in lines].index(question.split("`")[1])

    (a, after), (_, number), (b, start) = map(place, plain[1].strip().split("\n"))
    content, old_text = a[after + 1].strip(), "\n".join(b[start : start + 3])
    given = {
        "plain": [content, number + 1, json.dumps(old_text)],
        "ageing": [content, number, json.dumps(f" {old_text}")],
    }
    for arm, answers in given.items():
        lines = [f"point1#{at}: {answer}\n" for at, answer in enumerate(answers, 1)]
        (folder / arm / "answers/mine.txt").write_text("".join(lines))
    arms = json.loads(quiz("grade", folder, "--json"))["arms"]
    assert list(arms) == ["plain", "ageing"]
    assert arms["plain"]["accuracy"]["count"] == 3
    assert [wrong["id"] for wrong in arms["ageing"]["wrong"]] == ["point1#2", "point1#3"]
    assert arms["ageing"]["retrieved_for"] == {"point1#1": 1}
    assert re.search(r"\| ageing +\| +1 of 1 \| 0 of 1 \| 0 of 1 \|", quiz("grade", folder))
