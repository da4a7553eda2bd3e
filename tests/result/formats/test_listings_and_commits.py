"""Lists of files, and `git log`."""

import pytest

from support import outputs
from support.views import line_with


def answer(compressor, text, sql):
    return compressor.retrieve(compressor.compress(text).ref, sql=sql, strict=True).splitlines()[1:]


def test_a_links_name_is_apart_from_its_target(compressor):
    text = (
        "lrwxrwxrwx 1 root root 21 Mar  1 10:00 awk -> /etc/alternatives/awk\n"
        "-rw-r--r-- 1 root root 77 Mar  1 10:00 a -> b.txt\n"
    )
    rows = answer(compressor, text, "select name, target from files")
    assert rows == ["awk|/etc/alternatives/awk", "a -> b.txt|NULL"]


def test_paths_read_as_folders_with_their_unusual_names(compressor):
    view = compressor.compress(outputs.paths())
    assert "727 paths in 243 folders" in view.text
    assert line_with(view, "app/dune: rotate_keys.sh")
    assert line_with(view, "views.py ×242")


@pytest.mark.parametrize(
    "layout",
    [
        "commit {sha}\nAuthor: Ada\nDate:   {date}\n\n    Fix {n}\n\n    Author: of a poem\n",
        "Commit: {sha}\nAuthor: Ada\nDate: {date}\nMessage: Fix {n}\n\nAuthor: of a poem\n\n",
        "Commit: '{sha}'\nAuthor: <git.Actor \"Ada\">\nDate: {date}\n"
        "Message: 'Fix {n}\\n\\nAuthor: of a poem\\n'\n",
    ],
    ids=["git", "server", "server with repr"],
)
def test_a_history_is_commits_whoever_prints_it(compressor, layout):
    commits = (layout.format(sha=f"{n:040x}", date="2026-03-01 08:00:00+00:00", n=n) for n in range(300))
    text = "Commit history:\n" + "\n".join(commits)
    assert answer(compressor, text, "select count(*) from commits")[0] == "300"
    sql = "select sha, author, body from commits where subject = 'Fix 171'"
    assert answer(compressor, text, sql)[0] == f"{171:040x}|Ada|Author: of a poem"


def test_one_large_folder_lists_its_first_names_and_counts_the_rest(compressor):
    text = "".join(
        f"-rw-r--r-- 1 dev dev {n:6} Mar  1 10:00 quarterly-report-{n * 7919:x}.pdf\n" for n in range(900)
    )
    line = next(
        line for line in compressor.compress(text, "ls -l").text.split("\n") if line.startswith("  .: ")
    )
    assert line.endswith(f"+{900 - line.count('.pdf')} more")


@pytest.mark.parametrize(
    "date", ["Mar  1 10:00:01 2026", "Mar  1  2025", " 1 mars 10:00", "2026-03-01 10:00:01.000000000 +0100"]
)
def test_no_part_of_a_date_is_taken_for_the_name(compressor, date):
    text = "".join(f"-rw-r--r-- 1 bob staff 1.{n}K {date} 2024 plan {n}\n" for n in range(9))
    assert answer(compressor, text, "select name from files limit 1")[0] == "2024 plan 0"


def test_a_word_of_a_groups_name_is_not_a_size(compressor):
    text = "".join(f"-rw-r--r-- 1 bob domain users {1000 + n} Mar  1 10:00 f{n}\n" for n in range(600))
    assert "size=users" not in compressor.compress(text, "ls -l").text
