import json
import os
import re
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from support import outputs
from tuckaway._cli import cli


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)


def test_compress_then_retrieve_in_a_locale_without_utf8(tmp_path):
    data = outputs.csv().replace("\n", "\r\n").encode()
    (tmp_path / "sales.csv").write_bytes(data)
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def tuckaway(*arguments):
        command = [sys.executable, "-m", "tuckaway", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, check=True)

    done = tuckaway("compress", tmp_path / "sales.csv")
    ref = re.search(r"% saved\), table, summary, ref (\w+)", done.stderr.decode())[1]
    assert "Zürich ×" in done.stdout.decode()
    assert tuckaway("retrieve", ref, "--raw").stdout == data
    assert tuckaway("retrieve", ref, "--sql", "select count(*) n from items").stdout == b"n\n900\n"


def test_json_output_has_the_views_fields(compressor):
    printed = json.loads(
        run("compress", "--json", "--budget", "500", "--query", "pool", stdin=outputs.log()).stdout
    )
    view = compressor.compress(outputs.log(), query="pool", budget=500)
    assert printed == {name: getattr(view, name) for name in printed}
    assert {"text", "ref", "kind", "fidelity", "tokens_before", "tokens_after"} <= set(printed)


@pytest.mark.parametrize("data", [b"", b"no newline", b"\x1b[31mred\x1b[0m\r\n", b"caf\xe9\n"])
def test_a_small_result_goes_through_byte_for_byte(data):
    assert run("compress", stdin=data).stdout_bytes == data


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["retrieve", "0" * 16], "rerun the call"),
        (["retrieve", "nonsense", "--raw"], "16 hex digits"),
        (["retrieve", "0" * 16, "--raw", "--grep", "a"], "Leave out"),
        (["compress", "missing.txt"], "No such file"),
        (["compress", "--budget", "1"], "x>=100"),
        (["cache", "clear", "0" * 16], "See tuckaway cache list"),
    ],
)
def test_errors_say_what_to_do(arguments, advice):
    result = run(*arguments)
    assert result.exit_code != 0
    assert advice in result.stderr


def test_stats_and_cache(compressor):
    assert "Nothing has been compressed" in run("stats").stdout
    view = compressor.compress(outputs.log(), "tail app.log")
    compressor.retrieve(view.ref, lines=1)
    assert re.search(rf"tail +1 +{view.tokens_before:,} .*% +1.00", run("stats").stdout)
    assert re.fullmatch(rf"{view.ref} .* tail app.log\n", run("cache").stdout)
    assert run("cache", "clear").stdout == "Removed 1 original.\n"
    assert json.loads(run("cache", "list", "--json").stdout) == []


def commands(group, path=()):
    yield path
    for name in group.list_commands(None) if isinstance(group, click.Group) else ():
        yield from commands(group.get_command(None, name), (*path, name))


@pytest.mark.parametrize("path", list(commands(cli)), ids=" ".join)
def test_every_help_has_an_example(path):
    assert re.search(r"Example.*tuckaway", run(*path, "--help").stdout, re.DOTALL)
