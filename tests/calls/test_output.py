"""What a call says of its own output."""

import pytest

from tuckaway._calls.call import Call
from tuckaway._calls.output import Output, counts_matches, number_marks, output_of
from tuckaway._text.gutters import Lines, thinned, with_numbers


@pytest.mark.parametrize(
    ("call", "output"),
    [
        ("cd web && nl -ba a.ts | sed -n 1,40p", Output.FILE),
        ("awk 'NR>=10 && NR<=90' lib/a.rb", Output.FILE),
        ("find . -name '*.go' -exec cat {} +", Output.FILE),
        ("git -C app show HEAD:Makefile", Output.FILE),
        ("curl -s https://example.org/raw/setup.py", Output.FILE),
        ('Edit {"file_path": "a.py", "old_string": "a"}', Output.FILE),
        ('run_command {"CommandLine": "cat a.py", "Cwd": "/w"}', Output.FILE),
        ('Bash {"command": "cat a.py", "path": "/w"}', Output.FILE),
        ('exec {"command": "cat", "args": ["a.py"]}', Output.FILE),
        ('shell {"script": "cat a.py"}', Output.FILE),
        ('text_editor {"command": "view", "file_path": "a.py"}', Output.FILE),
        ('read_file {"files": [{"path": "a.py"}]}', Output.FILE),
        ('read_many_files {"include": ["src/**/*.ts"]}', Output.FILE),
        ('read_resource {"uri": "file:///w/a.py"}', Output.FILE),
        ('read_directory {"path": "src"}', Output.UNKNOWN),
        ("unzip -p sources.jar Main.java", Output.UNKNOWN),
        ("git --no-pager diff main", Output.DIFF),
        ("grep -A40 'def run' a.py", Output.SEARCH),
        ("python -c 'print(open(\"a.py\").read())'", Output.UNKNOWN),
        ('read_query {"query": "select * from t"}', Output.UNKNOWN),
        ("list_servers", Output.UNKNOWN),
        ("cat a.json | jq .items", Output.PROGRAM),
        ("git diff --stat", Output.PROGRAM),
        ("readelf -s lib.so", Output.PROGRAM),
        ("./test_fees", Output.PROGRAM),
        ("cat > a.py <<EOF\nx\nEOF\npython a.py", Output.PROGRAM),
    ],
)
def test_a_call_says_what_it_prints(call, output):
    assert output_of(Call.parse(call)) is output


@pytest.mark.parametrize(
    ("call", "line", "number"),
    [
        ("nl -ba a.py | sed -n 7,9p", "     {}\tx = 1", 7),
        ("cd app && cat -n a.py", "     {}\tx = 1", 7),
        ("grep -n -A2 x a.py", "{}:x = 1", 7),
        ('Read {"file_path": "a.py"}', "     {}→x = 1", 7),
        ('Read {"file_path": "ids.tsv"}', "     {}→1\tamber", 7),
        ('read_file {"path": "ids.tsv"}', "{}\tamber", None),
        ('read_file {"path": "jobs"}', "0{}:00:01 rotate", None),
        ("cat jobs.log", "0{}:00:01 rotate", None),
        ("grep rotate jobs.log", "0{}:00:01 rotate", None),
        ("grep -n x a.py; ./jobs", "0{}:00:01 rotate", None),
        ('search_orders {"query": "late"}', "{}: late by a day", None),
        ("", "     {}\tx = 1", None),
    ],
)
def test_a_leading_number_is_a_lines_only_where_the_call_says_so(call, line, number):
    text = "\n".join(map(line.format, (7, 8, 9)))
    assert Lines(text, number_marks(Call.parse(call))).number(0) == number


@pytest.mark.parametrize(
    ("call", "line"), [("grep -n -A40 def a.py", "{}:    x = 1"), ("Read a.py", "{}: x = 1")]
)
def test_thinned_numbers_come_back_without_the_call(call, line):
    text = "\n".join(map(line.format, range(1, 41)))
    view = thinned(text, number_marks(Call.parse(call)))
    assert view.count(": ") < 10
    assert with_numbers(view) == text


@pytest.mark.parametrize(
    "call",
    [
        "grep -rc x src",
        "rg --count x",
        "git grep -c x",
        "find . | xargs grep -c x",
        'Grep {"output_mode": "count"}',
    ],
)
def test_a_search_that_counts_prints_no_hits(call):
    assert counts_matches(Call.parse(call))
    assert output_of(Call.parse(call)) is Output.PROGRAM


@pytest.mark.parametrize("call", ["grep -C3 x a.py", "rg --color=never x", "grep x a.py | cut -c 1-80"])
def test_other_options_do_not_count(call):
    assert not counts_matches(Call.parse(call))
