"""Lines that the model can already see, whichever tool showed them."""

import difflib
import random

import pytest

from support.agent import code, expanded, history, numbered, results
from tuckaway import Compressor, expand

FILE = code(1)


def read(lines, first=1, path="app.py", **arguments):
    return "Read", {"file_path": path, "offset": first, **arguments}, numbered(lines, first)


def bash(command, text):
    return "Bash", {"command": command}, text


def grep(lines, word):
    hits = (f"{number}:{line}" for number, line in enumerate(lines, 1) if word in line)
    return bash(f"grep -n {word} app.py", "\n".join(hits))


def edit(old, new, text="Done.", **flags):
    return "Edit", {"file_path": "app.py", "old_string": old, "new_string": new}, text, flags


def diff(old, new):
    return "diff --git a/app.py b/app.py\n" + "\n".join(
        difflib.unified_diff(old, new, "a/app.py", "b/app.py", lineterm="", n=8)
    )


def last_view(compressor, *calls):
    return results(compressor.compress_messages(history(*calls)))[-1]


def test_a_pointer_names_the_file_the_lines_and_the_call(compressor):
    view = last_view(compressor, bash("cat app.py", "\n".join(FILE)), read(FILE[:40]))
    first, pointer, *_ = view.split("\n")
    assert first == f"     1→{FILE[0]}"
    assert pointer.startswith("[tuckaway: lines 2-")
    assert "of app.py continue as in the result of the earlier call `cat app.py`" in pointer


def test_hits_in_a_file_just_read_are_given_by_number_unless_it_has_changed(compressor):
    search = grep(FILE, "limit")
    numbers = [hit.partition(":")[0] for hit in search[2].split("\n")]
    pointer = f"22 more hits, as in the result of the earlier call `Read app.py`, on its lines {numbers[1]} "
    assert pointer in last_view(compressor, read(FILE), search)
    assert last_view(compressor, read(["import os", *FILE]), search) == search[2]


def test_a_write_by_the_shell_is_not_named_like_a_read(compressor):
    write = bash("cd /work && cat > app.py <<'EOF'\n" + "\n".join(FILE) + "\nEOF", "")
    assert "the earlier call `cat > app.py <<'EOF'`" in last_view(compressor, write, read(FILE))


def test_a_reread_shows_the_changed_line_in_its_place_and_says_how_far_the_rest_moved(compressor):
    changed = [*FILE[:50], "    import the_missing_module", *FILE[50:]]
    view = last_view(compressor, read(FILE), read(changed))
    assert "    51→    import the_missing_module" in view or "\n    import the_missing_module\n" in view
    assert (view.count("continue as in"), " there]" in view, len(view) < 1200) == (2, True, True)


def test_a_file_read_back_and_its_diff_point_to_what_the_agent_wrote(compressor):
    write = "Write", {"file_path": "app.py", "content": "\n".join(FILE)}, "Written."
    assert "the arguments of the earlier call `Write app.py`" in last_view(compressor, write, read(FILE))
    assert "added lines of app.py continue" in last_view(compressor, write, bash("git diff", diff([], FILE)))


def test_a_read_repeated_straight_after_a_fold_comes_whole_but_the_next_page_does_not(compressor):
    first = bash("cat app.py", "\n".join(FILE))
    assert last_view(compressor, first, read(FILE[:60]), read(FILE[:60])) == numbered(FILE[:60])
    assert "continue as in" in last_view(compressor, first, read(FILE[:60]), read(FILE[60:], 61))


@pytest.mark.parametrize(
    "failure", [edit("x", "y", "No such text.", is_error=True), edit("x", "y", "Error: not found")]
)
def test_a_read_after_a_failed_edit_comes_whole(compressor, failure):
    assert last_view(compressor, read(FILE), failure, bash("ls", "app.py"), read(FILE)) == numbered(FILE)
    assert "identical" in last_view(compressor, read(FILE), edit("x", "y"), read(FILE))


@pytest.mark.parametrize("form", ["{:6}→{}", "{}\t{}", "{:6}\t{}", "{}: {}", "{:05}| {}"])
def test_thinned_lines_are_the_files_own_and_their_numbers_come_back(compressor, form):
    text = numbered(FILE, form=form)
    view = last_view(compressor, ("Read", {"file_path": "app.py"}, text))
    lines = view.split("\n")
    assert (lines[2:10], lines[10]) == (FILE[1:9], form.format(10, FILE[9]).lstrip())
    assert expand(view) == text


def test_a_column_of_ids_is_not_taken_for_line_numbers(compressor):
    rows = numbered([f"note about {line.strip()}" for line in FILE], form="{}\t{}")
    assert last_view(compressor, bash("cat notes.txt", rows)) == rows


def random_run(seed):
    rng, lines = random.Random(seed), code(seed)
    committed = list(lines)
    for _ in range(14):
        start = rng.randrange(len(lines) - 20)
        end = rng.randrange(start + 5, len(lines))
        action = rng.randrange(8)
        if action == 0:
            new = code(rng.random(), 2)
            yield edit("\n".join(lines[start : start + 6]), "\n".join(new))
            lines[start : start + 6] = new
        elif action == 1:
            yield bash("git diff", diff(committed, lines))
        elif action == 2:
            yield bash(f"sed -n '{start + 1},{end}p' app.py", "\n".join(lines[start:end]))
        elif action == 3:
            yield bash("cat -n app.py", numbered(lines, form="{:6}\t{}"))
        elif action == 4:
            lines[start:start] = lines[end - 12 : end]  # the same lines in two places
        elif action == 5:
            yield grep(lines, "request")
        else:
            yield read(lines[start:end], start + 1)


@pytest.mark.parametrize("seed", range(30))
def test_every_fold_expands_from_the_request_that_it_stands_in(seed):
    messages = history(*random_run(seed))
    compressor = Compressor(lossless=seed % 2 == 0)
    sent = compressor.compress_messages(messages)
    assert sent != messages
    assert expanded(sent) == results(messages)
    cut = messages[:1] + messages[7:]
    assert expanded(compressor.compress_messages(cut)) == results(cut)


def test_files_of_one_name_are_told_apart_by_their_folders(compressor):
    view = last_view(compressor, read(FILE, path="api/app.py"), read(FILE[:60], path="web/app.py"))
    assert "the earlier call `Read api/app.py`" in view


def test_a_command_is_told_apart_from_a_later_one_that_contains_it(compressor):
    view = last_view(
        compressor,
        bash("cat app.py", "\n".join(FILE)),
        bash("cat app.py | wc -l", "120"),
        bash("head -60 app.py", "\n".join(FILE[:60])),
    )
    assert "the earlier call that was only `cat app.py`" in view


def test_a_remark_of_the_view_stays_with_the_line_that_it_is_about(compressor):
    text = "\n".join([*FILE[:30], *["waiting for the lock on the orders table"] * 40, *FILE[30:60]])
    view = last_view(
        compressor,
        bash("./a.sh", f"{text}\n{numbered(code(2))}"),
        bash("./b.sh", f"{numbered(code(3))}\n{text}"),
    )
    assert "continue" in view
    assert "waiting for the lock on the orders table\n[previous line repeated 39 more times]" in view


@pytest.mark.parametrize(("root", "folds"), [("checkout", True), ("other", False)])
def test_shortened_paths_fold_only_under_the_same_root(compressor, root, folds):
    def warnings(root, seed):
        known = [f"compiled /home/builder/projects/{root}/source/{line.strip()}" for line in FILE[:40]]
        return "\n".join([*code(seed, 4), *known])

    view = last_view(compressor, bash("./a.sh", warnings("checkout", 2)), bash("./b.sh", warnings(root, 3)))
    assert ("stands for" in view, "continue" in view) == (True, folds)


def test_a_pointer_never_hides_the_clients_tags(compressor):
    def framed(lines):
        return "<returncode>0</returncode>\n<output>\n" + "\n".join(lines) + "\n</output>"

    view = last_view(compressor, bash("head -60 app.py", framed(FILE[:60])), bash("cat app.py", framed(FILE)))
    assert (view.split("\n")[:3], "continue" in view) == (
        ["<returncode>0</returncode>", "<output>", FILE[0]],
        True,
    )


def test_a_script_is_not_named_after_a_file_that_it_writes_on_the_way(compressor):
    script = "set -e\ngit init work\nprintf hello > work/README.md\n./sync --json"
    view = last_view(compressor, bash(script, "\n".join(FILE)), bash("cat app.py", "\n".join(FILE[:60])))
    assert "`set -e git init work printf hello > work/README.md ./sync --json`" in view


def test_a_pointer_is_made_again_when_a_call_that_it_counted_is_cut_out(compressor):
    messages = history(*(bash("./status", "\n".join(code(seed))) for seed in (1, 2, 3, 2)))
    assert "2nd previous" in results(compressor.compress_messages(messages))[-1]
    trimmed = messages[:5] + messages[7:]
    assert expanded(compressor.compress_messages(trimmed)) == results(trimmed)


@pytest.mark.parametrize("later", [[], [bash("ls", "app.py")]])
def test_a_pointer_counts_a_call_whose_result_has_no_text(compressor, later):
    status = bash("./status", "\n".join(FILE))
    assert "the 2nd previous call" in last_view(compressor, status, bash("./status", []), *later, status)


def test_a_read_tool_written_as_a_command_has_its_line_numbers_thinned(compressor):
    view = compressor.conversation().compress(numbered(FILE), tool="Read app.py")
    assert ("every 10th line" in view.text, expand(view.text)) == (True, numbered(FILE))
