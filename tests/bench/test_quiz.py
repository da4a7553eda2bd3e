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
        (folder / arm / "sheets/001.txt").read_text().split("=== questions")
        for arm in ("plain", "default", "ageing")
    )
    assert plain[1] == default[1] == aged[1]
    assert len(plain[0]) > len(default[0]) > len(aged[0])
    ref = re.search(r"put away.*part0.*ref=(\w+)", aged[0])[1]
    assert files[0][0] in subprocess.check_output([folder / "ageing/retrieve", ref], text=True)

    def place(question):
        lines = files[int(re.search(r"result (\d+)", question)[1]) - 1]
        return lines, [line.strip() for line in lines].index(question.split("`")[1])

    (a, after), (_, number), (b, start) = map(place, plain[1].strip().split("\n"))
    right = [a[after + 1].strip(), str(number + 1), "\n".join(b[start : start + 3])]
    (folder / "plain/answers/001.json").write_text(json.dumps(right))
    (folder / "ageing/answers/001.json").write_text(json.dumps([right[0], str(number), f" {right[2]}"]))
    arms = json.loads(quiz("grade", folder, "--json"))
    assert {
        arm: [row[name] for name in ("content", "number", "edit", "retrieves")] for arm, row in arms.items()
    } == {"plain": [[1, 1], [1, 1], [1, 1], 0], "ageing": [[1, 1], [0, 1], [0, 1], 1]}
