"""Search results."""

import re

import pytest

from support import outputs

NAMES = [f"{a}_{b}" for a in outputs.WORDS for b in outputs.WORDS]


def varied_line(n):
    return f'    {NAMES[n % 121]} = {NAMES[n * 7 % 113]}("{NAMES[n * 13 % 109]}") | {NAMES[n // 11 % 121]}'


def test_every_hit_shown_belongs_together_and_the_rest_are_counted(compressor):
    hits = [f"src/unit_{n // 6}.py:{n + 1}:{varied_line(n)}" for n in range(1200)]
    text, shown, files = compressor.compress("\n".join(hits)).text, [], []
    for line in text.split("\n"):
        if heading := re.fullmatch(r"in (\S+)(?: \(\d of 6 rows\))?:", line):
            files.append(heading[1])
        elif re.match(r" \d+\|", line):
            shown.append(f"{files[-1]}:{line[1:].replace('|', ':', 1)}")
    assert "1,200 matches in 200 files" in text
    assert set() < set(shown) <= set(hits)
    assert f"{len(shown)} of 1,200 rows" in text
    assert re.search(r"Not shown, by file: src/unit_\d+.py ×6", text)


def test_lines_of_context_are_not_counted_as_hits(compressor):
    text = "".join(f"a-1-b.py-{n}-at 10:30:45\na-1-b.py:{n + 1}:hit\n--\n" for n in range(1, 3000, 5))
    view = compressor.compress(text)
    assert "600 matches in 1 file and 600 lines of context" in view.text
    assert "at 10:30:45" not in view.text.partition("|true|")[2]


def test_context_fills_the_room_that_few_matches_leave(compressor):
    lines = (f"app.py{'-:'[n % 50 == 0]}{n + 1}{'-:'[n % 50 == 0]}{varied_line(n)}" for n in range(400))
    text = compressor.compress("\n".join(lines), "grep -n -A49 total app.py -H").text
    assert f"\n 351|true|{varied_line(350)}" in text
    assert f"\n 2|false|{varied_line(1)}" in text


@pytest.mark.parametrize(("heading", "hit"), [("---\nFile: {}", "L{}: "), ("\n{}:", "  Line {}: ")])
def test_an_agents_own_search_keeps_hits_under_their_files(compressor, heading, hit):
    lines = ["Found 1200 matches"]
    for name in NAMES[:100]:
        lines.append(heading.format(f"/home/dev/projects/shop/{name}.py"))
        lines += (f"{hit.format(n)}retry({name}, {n})" for n in range(1, 13))
    text = compressor.compress("\n".join(lines), "grep").text
    groups = re.findall(r"(?m)(\w+)\.py \(.*\n \d+\| retry\((\w+)", text)
    assert "1,200 matches in 100 files" in text
    assert groups
    assert [file for file, name in groups if file != name] == []


def test_a_rare_message_shows_among_repetitive_hits(compressor):
    lines = [f"logs/{NAMES[n % 7]}.log:{n}:request {n} served in time" for n in range(2000)]
    lines[1234] = "logs/amber.log:1234:request queue was dropped"
    text = compressor.compress("\n".join(lines), "grep -rn request logs").text
    assert "queue was dropped" in text


def test_a_count_for_each_file_is_not_one_match_in_each(compressor):
    text = "".join(f"include/part_{n}.h:{946 if n == 500 else n % 9}\n" for n in range(900))
    view = compressor.compress(text, "grep -rc define include")
    assert "matches" not in view.text
    assert "max 946 (include/part_500.h)" in view.text
    assert compressor.retrieve(view.ref, sql="select max(value) from items").endswith("\n946\n")


@pytest.mark.parametrize(
    "texts",
    [
        [f"10:{n % 60:02}:30 hit {n}" for n in range(900)],
        [f"{hour}:15:00 hit" for hour in range(10, 24)],
        [f"404:no page {n}" for n in range(900)],
        [f"{n:05}:amber" for n in range(900)],
        ["7:amber", "birch", "cedar", "dune"],
    ],
    ids=["one hour", "rising hours", "codes", "padded ids", "one of several"],
)
def test_a_texts_own_number_is_not_its_line(compressor, texts):
    ref = compressor.compress("".join(f"logs/a.log:{text}\n" for text in texts), "grep -r . logs").ref
    reply = compressor.retrieve(ref, sql="select line, text from hits limit 1")
    assert reply.splitlines()[1] == f"NULL|{texts[0]}"


def test_a_line_number_before_a_time_is_one(compressor):
    ref = compressor.compress("a.log:11:10:15:30 hit\na.log:12:10:15:31 hit\n", "grep -Hn hit a.log").ref
    assert compressor.retrieve(ref, sql="select max(line) n from hits") == "n\n12\n"
