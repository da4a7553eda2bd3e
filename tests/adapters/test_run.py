import signal
import subprocess

import pytest

from support.tool_results import TUCKAWAY, ref_in, service_log


def run(*command, **options):
    return subprocess.run([*TUCKAWAY, "run", *command], capture_output=True, timeout=60, **options)


def test_a_failing_command_gives_a_view_and_keeps_its_status(compressor):
    log = service_log().encode()
    done = run("--", "sh", "-c", "cat; exit 3", input=log)
    assert done.returncode == 3 and b"FATAL" in done.stdout and len(done.stdout) < len(log) / 5
    assert compressor.original(ref_in(done.stdout.decode())) == log


def test_small_output_is_exact_with_stderr_merged_in_order():
    done = run("sh", "-c", r"echo one; echo two >&2; printf 'three\r\n\377'")
    assert (done.stdout, done.stderr, done.returncode) == (b"one\ntwo\nthree\r\n\xff", b"", 0)


def test_the_command_line_is_the_tool_that_rules_match(tmp_path):
    (tmp_path / "tuckaway.toml").write_text('[[rules]]\ntool = "cat my*"\nmode = "verbatim"\n')
    (tmp_path / "my.log").write_text(service_log())
    assert run("--", "cat", "my.log", cwd=tmp_path).stdout.decode() == service_log()


@pytest.mark.parametrize("name", ["TERM", "KILL"])
def test_death_by_a_signal_is_passed_on(name):
    done = run("--", "sh", "-c", f"echo last words; kill -{name} $$")
    assert (done.stdout, done.returncode) == (b"last words\n", -signal.Signals[f"SIG{name}"])


def test_a_signal_reaches_the_command_and_its_output_is_still_shown():
    done = run("--", "sh", "-c", "echo so far; sleep 0.5; kill -TERM $PPID; exec sleep 30")
    assert (done.stdout, done.returncode) == (b"so far\n", -signal.SIGTERM)


def test_a_command_that_cannot_start_exits_as_in_a_shell(tmp_path):
    missing = run("--", "ls | wc")
    assert missing.returncode == 127 and b"sh -c" in missing.stderr
    assert run("--", str(tmp_path)).returncode == 126


def test_output_is_whole_when_the_store_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    done = run("--store", str(tmp_path / "file" / "store"), "--", "cat", input=service_log().encode())
    assert (done.stdout.decode(), done.returncode) == (service_log(), 0)
    assert done.stderr and b"Traceback" not in done.stderr
