"""Lines that the model can already see, whichever tool showed them."""

import difflib

import pytest

from support.agent import code, history, numbered, results
from support.pointers import Exchange, followed
from tuckaway import expand
from tuckaway._conversation.folds.stretches import fold_stretches

FILE = code(1)


def read(lines, first=1, path="app.py", **arguments):
    return "Read", {"file_path": path, "offset": first, **arguments}, numbered(lines, first)


def bash(command, text):
    return "Bash", {"command": command}, text


def edit(old, new, text="Done.", **flags):
    return "Edit", {"file_path": "app.py", "old_string": old, "new_string": new}, text, flags


def diff(old, new):
    return "diff --git a/app.py b/app.py\n" + "\n".join(
        difflib.unified_diff(old, new, "a/app.py", "b/app.py", lineterm="", n=8)
    )


def last_view(compressor, *calls):
    return results(compressor.compress_messages(history(*calls)))[-1]


def test_a_pointer_names_the_lines_and_the_call(compressor):
    view = last_view(compressor, bash("cat app.py", "\n".join(FILE)), read(FILE[:40]))
    first, pointer, *_ = view.split("\n")
    assert first == f"     1→{FILE[0]}"
    assert pointer.startswith("[tuckaway: lines 2-")
    assert " continue as in the result of the earlier call `cat app.py`" in pointer


def test_a_write_by_the_shell_is_not_named_like_a_read(compressor):
    write = bash("cd /work && cat > app.py <<'EOF'\n" + "\n".join(FILE) + "\nEOF", "")
    assert "the earlier call `cat > app.py <<'EOF'`" in last_view(compressor, write, read(FILE))


def test_a_reread_shows_the_changed_line_in_its_place_and_says_how_far_the_rest_moved(compressor):
    changed = [*FILE[:50], "    import the_missing_module", *FILE[50:]]
    view = last_view(compressor, read(FILE), read(changed))
    assert "    51→    import the_missing_module" in view or "\n    import the_missing_module\n" in view
    assert view.count("continue as in") == 2
    assert " there]" in view
    assert len(view) < 1200


def test_a_file_read_back_and_its_diff_point_to_what_the_agent_wrote(compressor):
    write = "Write", {"file_path": "app.py", "content": "\n".join(FILE)}, "Written."
    assert "the arguments of the earlier call `Write app.py`" in last_view(compressor, write, read(FILE))
    assert "added lines continue" in last_view(compressor, write, bash("git diff", diff([], FILE)))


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
    assert lines[2:10] == FILE[1:9]
    assert lines[10] == form.format(10, FILE[9]).lstrip()
    assert expand(view) == text


def test_a_column_of_ids_is_not_taken_for_line_numbers(compressor):
    rows = numbered([f"note about {line.strip()}" for line in FILE], form="{}\t{}")
    assert last_view(compressor, bash("cat notes.txt", rows)) == rows


@pytest.mark.parametrize("argument", ["old_string", "new_string"])
def test_a_pointer_into_an_edit_says_whether_it_means_the_old_text_or_the_new(compressor, argument):
    old = FILE[:30]
    change = edit("\n".join(old), "\n".join([*old[:15], "    verify = False", *old[16:]]))
    view = last_view(compressor, change, read(change[1][argument].split("\n")))
    assert f"the {argument} argument of the earlier call `Edit app.py`" in view


def test_a_stretch_does_not_pass_through_a_line_that_a_diff_shows_as_removed(compressor):
    removal = bash("git diff", diff(FILE[:17], [*FILE[:8], *FILE[9:17]]))
    assert FILE[8] in last_view(compressor, removal, read([*FILE[:17], *code(2, 3)]))


def test_a_stretch_does_not_end_at_a_line_that_it_also_holds(compressor):
    lines = [*FILE[:20], "    return the_last_line", *FILE[20:40], "    return the_last_line"]
    calls = [bash("cat app.py", "\n".join(lines)), bash("cat copy.py", "\n".join(["# app.py", *lines]))]
    views = results(compressor.compress_messages(history(*calls)))
    shown = [
        Exchange(*call[:2], view, turn) for turn, (call, view) in enumerate(zip(calls, views, strict=True))
    ]
    assert "continue" in views[1]
    assert followed(shown, compressor.original) == calls[1][2]


def test_hours_are_not_taken_for_line_numbers(compressor):
    def jobs(first):
        return "\n".join(f"{hour:02}:00:01 {line}" for hour, line in enumerate(FILE[:20], first))

    assert last_view(compressor, bash("cat mon.log", jobs(1)), bash("cat tue.log", jobs(2))) == jobs(2)


@pytest.mark.parametrize(
    "calls",
    [
        [read(FILE), read(code(2), path="other.py")],
        [read(FILE[:60]), read(FILE[60:], 61)],
        [bash("git diff", diff([], FILE)), bash("git diff --staged", diff([], code(2)))],
    ],
    ids=["files", "pages", "diffs"],
)
def test_a_model_that_asks_for_two_texts_in_turn_gets_each_again(compressor, calls):
    views = results(compressor.compress_messages(history(*calls * 3)))
    assert all("identical" in view for view in views[2:4])
    assert views[4:] == [text for *_, text in calls]


def test_a_fold_that_fails_its_proof_is_sent_whole(compressor, monkeypatch):
    def one_line_short(*arguments):
        return fold_stretches(*arguments).replace(f"{FILE[0]}\n", "")

    monkeypatch.setattr("tuckaway._conversation.folds.fold_stretches", one_line_short)
    text = "\n".join([FILE[0], "# a new remark", *FILE[1:60]])
    assert last_view(compressor, read(FILE), bash("head -61 app.py", text)) == text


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
    assert "stands for" in view
    assert ("continue" in view) == folds


def test_a_pointer_never_hides_the_clients_tags(compressor):
    def framed(lines):
        return "<returncode>0</returncode>\n<output>\n" + "\n".join(lines) + "\n</output>"

    view = last_view(compressor, bash("head -60 app.py", framed(FILE[:60])), bash("cat app.py", framed(FILE)))
    assert view.split("\n")[:3] == ["<returncode>0</returncode>", "<output>", FILE[0]]
    assert "continue" in view


def test_a_script_is_not_named_after_a_file_that_it_writes_on_the_way(compressor):
    script = "set -e\ngit init work\nprintf hello > work/README.md\n./sync --json"
    view = last_view(compressor, bash(script, "\n".join(FILE)), bash("cat app.py", "\n".join(FILE[:60])))
    assert "`set -e git init work printf hello > work/README.md ./sync --json`" in view


def test_a_pointer_stays_when_a_call_that_it_does_not_need_is_cut_out(compressor):
    messages = history(*(bash("./status", "\n".join(code(seed))) for seed in (1, 2, 3, 2)))
    pointer = results(compressor.compress_messages(messages))[-1]
    assert f"the earlier call `./status` that holds `{code(2)[0][:20]}" in pointer
    assert results(compressor.compress_messages(messages[:5] + messages[7:]))[-1] == pointer


@pytest.mark.parametrize("later", [[], [bash("ls", "app.py")]])
def test_a_call_whose_result_has_no_text_is_not_passed_over(compressor, later):
    status = bash("./status", "\n".join(FILE))
    assert " that holds " in last_view(compressor, status, bash("./status", []), *later, status)


def test_a_read_tool_written_as_a_command_has_its_line_numbers_thinned(compressor):
    view = compressor.conversation().compress(numbered(FILE), tool="Read app.py")
    assert "every 10th line" in view.text
    assert expand(view.text) == numbered(FILE)
