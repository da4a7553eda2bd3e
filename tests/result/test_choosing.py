"""What is unwrapped, what is tidied, what stays verbatim, and when output loses lines."""

import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import outputs
from tuckaway import Compressor, Settings, TuckawayError
from tuckaway._calls.call import Call
from tuckaway._result.expand import expand
from tuckaway._result.pipeline import draft_view
from tuckaway._result.spec import spec_for
from tuckaway._text.source import Source

FRAMES = {
    "codex": ("Chunk ID: 7efcb5\nWall time: 0.2 seconds\nProcess exited with code 1\nOutput:\n", ""),
    "codex shell": ("Exit code: 0\nWall time: 1.2 seconds\nTotal output lines: 90\nOutput:\n", ""),
    "mini-swe-agent": ("<returncode>1</returncode>\n<output>\n", "\n</output>"),
    "gemini": ("<untrusted_context>\nOutput: ", "\nProcess Group PGID: 41\n</untrusted_context>"),
    "openhands": ("", "\n[The command completed with exit code 1.]\n[Current working directory: /w]"),
    "cline": (
        "[execute_command for 'x'] Result:\nOutput:\n",
        "\n<environment_details>\n</environment_details>",
    ),
    "opencode": ("<stdout>\n", "\n</stdout>\n<stderr>\n</stderr>"),
    "claude code": ("Exit code 1\n", "\n<system-reminder>\nMind the gap.\n</system-reminder>\n"),
}
every_frame = pytest.mark.parametrize(("before", "after"), FRAMES.values(), ids=FRAMES)
SOURCE = outputs.source(40)
HITS = "".join(
    f"src/services/{word}/handler.py:{n}:\tcall({n},  '{word}') \n"
    for word in outputs.WORDS[:4]
    for n in range(1, 12)
)
STACK = "".join(
    f"    called from the {word} stage, while it held the lock of the queue\n" for word in outputs.WORDS[:6]
)


def draft(text, tool="", retrieve="retrieve", **chosen):
    spec = spec_for(Settings(**chosen), "0" * 16, Call.parse(tool), "", None, retrieve)
    return draft_view(Source(text), spec)


@every_frame
def test_a_view_goes_back_inside_its_frame_and_retrieve_finds_its_table(compressor, before, after):
    view = compressor.compress(before + outputs.csv() + after, "export-sales --all")
    bare = compressor.compress(outputs.csv(), "export-sales --all")
    assert view.text.startswith(before + "[tuckaway: summary")
    assert view.text.endswith(after)
    assert view.kind == bare.kind
    count = "select count(*) n from items"
    assert compressor.retrieve(view.ref, sql=count, strict=True) == compressor.retrieve(bare.ref, sql=count)


@every_frame
def test_line_numbers_in_a_framed_view_are_those_of_the_original(compressor, before, after):
    text = before + outputs.pytest_run() + after
    view = compressor.compress(text, "pytest -v")
    shown = re.findall(r"^(\d+): (E .*)", view.text, re.MULTILINE)
    assert shown
    for number, line in shown:
        assert compressor.retrieve(view.ref, lines=number) == f"{number}: {line}\n"


@every_frame
@pytest.mark.parametrize("budget", [100, 150, 400])
def test_a_frame_counts_against_the_budget(compressor, before, after, budget):
    view = compressor.compress(before + outputs.log() + after, budget=budget)
    assert view.fault is None
    assert view.tokens_after <= budget
    assert ("untrusted" in before) == view.text.endswith("</untrusted_context>")


@pytest.mark.parametrize(
    ("before", "after"),
    [*FRAMES.values(), ("Found 20 servers:\n", ""), ("Result: ", ""), ("```json\n", "\n```\nThat is all.")],
)
def test_framed_json_is_lossless_and_expands_inside_its_frame(compressor, before, after):
    text = outputs.servers_json(20).strip()
    view = compressor.compress(before + text + after, "list_servers")
    expanded = expand(view.text)
    assert view.fidelity == "lossless"
    assert expanded.startswith(before)
    assert expanded.endswith(after)
    assert json.loads(expanded.removeprefix(before).removesuffix(after)) == json.loads(text)


@every_frame
def test_a_framed_file_is_untouched(compressor, before, after):
    text = before + SOURCE + after
    assert compressor.compress(text, "cat a.py", budget=100).text == text


def test_an_xml_document_is_not_a_frame(compressor):
    text = "<result>\n" + "".join(f'<row id="{n}" size="{n % 7}"/>\n' for n in range(2000)) + "</result>"
    assert compressor.compress(text, "curl localhost/rows").kind == "xml"


@pytest.mark.parametrize("content", [outputs.source(3), SOURCE, SOURCE + "TEXT\n<<TEXT1,\r\n"], ids=range(3))
def test_a_file_in_a_string_is_shown_unescaped(compressor, content):
    value = {"output": content, "metadata": {"exit_code": 0}}
    view = compressor.compress(json.dumps(value), "cat a.py")
    assert view.fidelity == "lossless"
    assert f"\n{content}\n" in view.text
    assert json.loads(expand(view.text)) == value


def test_a_summary_of_a_string_names_a_path_with_the_same_line_numbers(compressor):
    view = compressor.compress(json.dumps({"run": {"stdout": outputs.pytest_run()}, "code": 1}), "pytest -v")
    path = re.search(r"path=(\S+)", view.text)[1]
    number, line = re.search(r"^(\d+): (E .*)", view.text, re.MULTILINE).groups()
    assert compressor.retrieve(view.ref, path=path, lines=number) == f"{number}: {line}\n"
    assert '"code":1' in view.text
    with pytest.raises(TuckawayError, match="not lossless"):
        expand(view.text)


def test_json_lines_in_a_string_expand_to_the_same_string(compressor):
    value = {
        "stdout": "".join(json.dumps({"id": n, "state": "ready", "zone": "eu"}) + "\n" for n in range(60))
    }
    view = compressor.compress(json.dumps(value), "./list --all")
    assert view.fidelity == "lossless"
    assert json.loads(expand(view.text)) == value


def test_many_json_lines_in_a_string_are_summarised_as_records(compressor):
    rows = (json.dumps({"id": n, "state": "failed" if n == 777 else "ready"}) for n in range(6000))
    view = compressor.compress(json.dumps({"stdout": "\n".join(rows)}), "./list --all")
    assert "777|failed" in view.text


def test_a_json_file_with_one_long_string_is_still_that_file(compressor):
    text = json.dumps({"name": "prompt", "text": SOURCE}, indent=2)
    assert compressor.compress(text, "cat prompt.json").text == text


@pytest.mark.parametrize(
    "command",
    [
        "cat a.py && echo --- && pytest -v",
        "pytest -v; cat a.py",
        "head -n 40 {a,b}.py; pytest -v",
        "head -n 40 $(git diff --name-only); pytest -v",
        "sed -n '/def /,$p' notes.txt; pytest -v",
        "for f in $FILES; do cat $f; done; pytest -v",
        "tail -n 900 test.log; git diff",
        "tail -n 900 test.log; grep -A300 def a.py",
    ],
)
def test_source_beside_a_test_run_is_never_summarised(compressor, command):
    text = SOURCE + outputs.pytest_run()
    assert compressor.compress(text, command, budget=500).text == text


def test_hits_go_under_their_files_with_their_text_unaltered(compressor):
    view = compressor.compress(HITS, "rg -n call")
    assert view.text.startswith("src/services/amber/handler.py\n1:\tcall(1,  'amber') \n2:")
    assert view.fidelity == "lossless"
    assert expand(view.text) == HITS


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("".join(f"lib/widgets/forms/{word}{n}.js\n" for word in outputs.WORDS for n in (1, 2, 3)), "/\n  "),
        (
            "".join(f"ok  \texample.org/team/product/{w}\t0.{n}s\n" for w in outputs.WORDS for n in (1, 2)),
            "…/",
        ),
        ("start\n" + "waiting for the lock on the database\n" * 50, "[previous line repeated 49 more times]"),
        ("".join(f"[ci/build-linux] | {w} {n}\n" for w in outputs.WORDS for n in (1, 2)), "each start with"),
        (
            "".join(f"worker {w} stopped\n{STACK}" for w in outputs.WORDS[:3]),
            "[5 more lines, the same as after",
        ),
    ],
    ids=["folders", "root", "repeats", "labels", "stack"],
)
def test_what_lines_repeat_is_written_once(compressor, text, shown):
    view = compressor.compress(text, "./run all")
    assert view.fidelity == "lossless"
    assert shown in view.text
    assert expand(view.text) == text


def test_a_repeated_heading_stays_above_the_new_lines_under_it(compressor):
    text = "".join(f"round {n}\n{STACK}\nhost db-06\n  disk {n} is new\n" for n in range(3))
    view = compressor.compress(text, "./survey all")
    assert "more lines" in view.text
    assert expand(view.text) == text
    assert all(f"host db-06\n  disk {n} is new" in view.text for n in range(3))


@pytest.mark.parametrize(
    "layout", ["{file}:7:{line}\n", "File: {file}\nL7: {line}\n---\n", "{file}:\n  Line 7: {line}\n\n"]
)
def test_a_root_is_shortened_in_the_names_of_hits_and_not_in_their_text(compressor, layout):
    root = "/home/someone/projects/thing/"
    line = f"include {root}lib/common.mk  "
    text = "".join(layout.format(file=f"{root}{word}/rules.mk", line=line) for word in outputs.WORDS)
    view = compressor.compress(text, 'grep {"pattern": "include"}')
    assert "…/amber/rules.mk" in view.text
    assert view.text.count(line) == len(outputs.WORDS)
    assert expand(view.text) == text


def test_a_folder_that_an_editor_views_is_a_listing(compressor):
    text = "".join(f"/workspace/shop/{a}/{b}.py\n" for a in outputs.WORDS[:6] for b in outputs.WORDS[:6])
    view = compressor.compress(text, 'str_replace_editor {"command": "view", "path": "/workspace/shop"}')
    assert view.fidelity == "lossless"
    assert expand(view.text) == text


def test_redrawn_frames_go_under_a_notice(compressor):
    progress = "".join(f"\r\x1b[32mfetching {n}%\x1b[0m" for n in range(101))
    view = compressor.compress(f"start\n{progress}\ndone\n", "./fetch all")
    notice, shown = view.text.split("\n", 1)
    assert view.fidelity == "summary"
    assert f"ref={view.ref}" in notice
    assert shown == "start\nfetching 100%\ndone\n"
    assert "fetching 41%" in compressor.retrieve(view.ref, grep="41%")


LINES = [
    *(f"source/package/module.py{tail}" for tail in ("", ":", ":12:x = 1", "-13-y", ":7:a.py:8:z", ":bare")),
    *("/home/someone/projects/thing/lib/" + tail for tail in ("", "a.c", "b.c", "a.c:3:4: error")),
    *("tests/test_something.py::TestIt::" + tail for tail in ("", "test_a PASSED")),
    *("[a long label of a task] " + tail for tail in ("", "one", "src/a.py:1:x")),
    *("", "--", "12:x", "  indented", "a line that is long enough to be worth a remark", "…/x", "TEXT"),
    *("[previous line repeated 2 more times]", "[tuckaway: summary]", "Exit code 1", '{"a":<<TEXT}'),
    "[2 more lines, the same as after the first occurrence of the line above]",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(LINES), min_size=1, max_size=3), st.integers(1, 14)), min_size=3
    ),
    st.sampled_from(["rg -n x", "make all", "", "rg -n x; echo TEXT; cat a.py"]),
    st.sampled_from([("", ""), *FRAMES.values()]),
    st.booleans(),
)
def test_every_tidied_view_expands_to_its_text(runs, tool, frame, in_a_string):
    text = frame[0] + "\n".join(line for lines, times in runs for line in lines * times) + frame[1]
    if in_a_string:
        text = json.dumps({"output": text}, separators=(",", ":"), ensure_ascii=False)
    made = draft(text, tool, retrieve=None)
    assert made.reason
    if made.text is not None and "[tuckaway: lossless" not in made.text:
        assert expand(made.text) == text


def test_the_call_outweighs_the_content(compressor):
    rows = outputs.csv()[:30_000]
    assert compressor.compress(rows, "cat tables.inc").text == rows
    assert compressor.compress(outputs.source(300), "./generate --all").fidelity == "summary"


def test_a_makefile_is_kept_with_no_call(compressor):
    text = "".join(f"OBJ_{n} := a{n}.o\nlib{n}.a: $(OBJ_{n})\n\t$(AR) rcs $@ $^\n\n" for n in range(300))
    assert compressor.compress(text).text == text


@pytest.mark.parametrize("name", ["Makefile", "ci/Jenkinsfile", "CMakeLists.txt", "requirements-dev.txt"])
def test_a_file_whose_name_tells_of_source_is_kept_though_it_reads_as_a_table(compressor, name):
    rows = outputs.csv()[:30_000]
    assert compressor.compress(rows, f"cat {name}").text == rows
    assert compressor.compress(rows, "cat export.txt").fidelity == "summary"


def test_output_that_fits_keeps_its_lines_unless_a_rule_asks():
    text = "app@1.0.0\n" + "".join(
        f"├── {a}-{b}@1.{len(a)}.0\n" for a in outputs.WORDS for b in outputs.WORDS
    )
    assert Compressor().compress(text, "npm ls").text == text
    eager = Compressor(settings=Settings(rules=[{"tool": "npm ls*", "mode": "summary", "budget": 4000}]))
    assert eager.compress(outputs.servers_json(40), "npm ls --json").fidelity == "summary"


def test_a_table_with_no_header_over_the_budget_is_counted_by_value(compressor):
    link = "https://ci.example.org/shop/actions/runs/7100/job"
    rows = (f"unit {n}\t{'fail' if n == 9 else 'pass'}\t{n % 9}m\t{link}/{n}\n" for n in range(200))
    assert "pass ×199, fail ×1" in compressor.compress("".join(rows), "gh pr checks 5").text


def test_a_draft_says_whether_it_may_be_edited():
    made = [draft(SOURCE, "cat a.py"), draft(HITS, "rg -n call"), draft(outputs.log(), "docker logs web")]
    assert [one.editable for one in made] == [True, True, False]


def test_formats_load_from_entry_points_and_a_broken_one_warns(tmp_path):
    (tmp_path / "jobs_format.py").write_text(
        "def parse(text):\n"
        "    return [dict(zip(('job', 'state'), line.split('~'))) for line in text.splitlines()]\n"
        "def faulty(text):\n"
        "    raise KeyError(1)\n"
    )
    (info := tmp_path / "jobs_format-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: jobs-format\nVersion: 1\n")
    entries = "absent = nowhere:parse\nfaulty = jobs_format:faulty\njobs = jobs_format:parse\n"
    (info / "entry_points.txt").write_text(f"[tuckaway.formats]\n{entries}")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-m", "tuckaway", "compress"],
        input="".join(f"job{n}~{'failed' if n == 7 else 'done'}\n" for n in range(3000)),
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "job7|failed" in done.stdout
    assert all(f"The format {kind}" in done.stderr for kind in ("absent", "faulty"))


@pytest.mark.parametrize(
    "mark",
    ["…7648 tokens truncated…", "... [30 lines truncated] ...", "9000 characters elided", "[truncated]"],
)
def test_a_summary_says_that_the_client_had_cut_the_output(compressor, mark):
    lines = [f"src/m{n % 9}.py:{n}:    total = price * {n} + shipping_{n}" for n in range(2000)]
    assert "was cut" not in compressor.compress("\n".join(lines), tool="rg -n total").text
    lines.insert(700, mark)
    view = compressor.compress("\n".join(lines), tool="rg -n total")
    assert "line 701 says that the output was cut" in view.text
