import os
import pty
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest

from support.tool_results import TUCKAWAY, ref_in, service_log
from tuckaway._adapters.spool import collect
from tuckaway._model.limits import MAX_BYTES
from tuckaway_cache import Store


def run(*command, **options):
    return subprocess.run([*TUCKAWAY, "run", *command], capture_output=True, timeout=60, **options)


def test_a_failing_command_gives_a_view_and_keeps_its_status(compressor):
    log = service_log().encode()
    done = run("--", "sh", "-c", "cat; exit 3", input=log)
    assert done.returncode == 3
    assert b"FATAL" in done.stdout
    assert len(done.stdout) < len(log) / 5
    assert compressor.original(ref_in(done.stdout.decode())) == log


def test_small_output_is_exact_with_stderr_merged_in_order():
    done = run("sh", "-c", r"echo one; echo two >&2; printf 'three\r\n\377'")
    assert done.stdout == b"one\ntwo\nthree\r\n\xff"
    assert done.stderr == b""
    assert done.returncode == 0


def test_small_output_loads_no_tokenizer():
    command = [sys.executable, "-X", "importtime", "-m", "tuckaway", "run", "cat"]
    done = subprocess.run(command, input=service_log(30), capture_output=True, text=True)
    assert done.stdout == service_log(30)
    assert "tuckaway._compressor" in done.stderr
    assert " tiktoken" not in done.stderr


@pytest.mark.parametrize("lines", [1, 200])
def test_output_that_passes_whole_is_not_stored(tmp_path, private_store, lines):
    source = "".join(f"def key_{n}():\n    return 'secret-{n}'\n" for n in range(lines))
    (tmp_path / "keys.py").write_text(source)
    assert run("cat", "keys.py", cwd=tmp_path).stdout.decode() == source
    assert Store(private_store).entries() == []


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


def test_a_signal_that_comes_while_the_command_is_starting_reaches_it():
    program = (
        "import os, subprocess; from tuckaway._adapters import child\n"
        "def popen(*arguments, start=subprocess.Popen, **options):\n"
        "    started = start(*arguments, **options); os.kill(os.getpid(), 15); return started\n"
        "subprocess.Popen = popen; print(child.start(['sleep', '30']).wait())"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).stdout == b"-15\n"


def test_a_command_that_cannot_start_exits_as_in_a_shell(tmp_path):
    missing = run("--", "ls | wc")
    assert missing.returncode == 127
    assert b"sh -c" in missing.stderr
    assert run("--", str(tmp_path)).returncode == 126


def test_output_is_whole_when_the_store_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    done = run("--store", str(tmp_path / "file" / "store"), "--", "cat", input=service_log().encode())
    assert (done.stdout.decode(), done.returncode) == (service_log(), 0)
    assert done.stderr
    assert b"Traceback" not in done.stderr


def eventually(condition):
    for _ in range(1_200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_background_child_neither_holds_up_the_view_nor_dies_when_it_next_writes(tmp_path):
    server = "while [ ! -e go ]; do sleep 0.1; done; echo late; sleep 0.1; echo later; touch survived"
    try:
        done = run("sh", "-c", f"({server}) & echo started; exit 4", cwd=tmp_path)
    finally:
        (tmp_path / "go").touch()
    assert (done.stdout, done.returncode) == (b"started\n", 4)
    assert eventually((tmp_path / "survived").exists)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"])
def test_a_signal_ends_every_part_of_a_pipeline(tmp_path, name):
    number, script = signal.Signals[name], "ulimit -c 0; echo so far; sleep 300 | sleep 301"
    with subprocess.Popen(
        [*TUCKAWAY, "run", "sh", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as runner:
        parts = psutil.Process(runner.pid).children
        assert eventually(lambda: [part.name() for part in parts(recursive=True)].count("sleep") == 2)
        started = parts(recursive=True)
        runner.send_signal(number)
        assert (runner.communicate(timeout=60)[0], runner.returncode) == (b"so far\n", -number)
    assert eventually(lambda: all(map(has_ended, started)))


def test_ctrl_c_in_a_terminal_reaches_the_command_once(tmp_path):
    program = (
        "import pathlib, signal, time; got = []; signal.signal(2, lambda *_: got.append(2))\n"
        "pathlib.Path('ready').touch()\nwhile not got: time.sleep(0.01)\ntime.sleep(1); print(len(got))"
    )

    def take_the_terminal():
        os.login_tty(0)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    keyboard, terminal = pty.openpty()
    command = [*TUCKAWAY, "run", sys.executable, "-c", program]
    with subprocess.Popen(command, stdin=terminal, cwd=tmp_path, preexec_fn=take_the_terminal) as runner:
        assert eventually((tmp_path / "ready").exists)
        os.write(keyboard, b"\x03")
        assert runner.wait(60) == 0
    assert os.read(keyboard, 100).removeprefix(b"^C") == b"1\r\n"


def test_output_over_the_limit_keeps_its_ends_and_its_status_and_says_what_is_missing(tmp_path):
    script = f"echo first; yes a line of output | head -c {MAX_BYTES + 5_000_000}; echo; echo last; exit 7"
    done = run("sh", "-c", script, env=os.environ | {"TMPDIR": str(tmp_path)})
    notice, view = done.stdout.decode().split("\n", 1)
    assert done.returncode == 7
    assert f"wrote {MAX_BYTES + 5_000_012:,} bytes, over the limit of 256" in notice
    assert "first" in view
    assert "last" in view
    assert len(view) < 20_000
    kept = re.search(r"are in (.*)\]", notice)[1]
    assert os.path.getsize(kept) == MAX_BYTES
    os.unlink(kept)


def test_long_output_comes_back_whole_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    chunks = [b"%d\n" % n * 100_000 for n in range(150)]
    assert collect(chunks) == (b"".join(chunks), None)
    assert list(tmp_path.iterdir()) == []


def test_output_over_the_limit_keeps_its_ends_where_no_file_can_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    ends, notice = collect([b"first\n", *[b"a line of output\n" * 100_000] * 160, b"last\n"])
    assert ends.startswith(b"first\n")
    assert ends.endswith(b"last\n")
    assert "could not be saved" in notice


@pytest.mark.parametrize("settings", ["budgte = 500", "budget = "])
def test_a_typo_in_the_settings_warns_and_the_command_runs(tmp_path, settings):
    (tmp_path / "tuckaway.toml").write_text(settings)
    done = run("sh", "-c", "echo ran; exit 3", cwd=tmp_path)
    assert (done.stdout, done.returncode) == (b"ran\n", 3)
    assert b"tuckaway.toml" in done.stderr
    assert b"Traceback" not in done.stderr


def test_a_store_with_a_bad_address_does_not_stop_the_command():
    log = service_log().encode()
    done = run("--store", "nonsense://store", "sh", "-c", "cat; exit 3", input=log)
    assert (done.stdout, done.returncode) == (log, 3)
    assert b"left whole" in done.stderr


def test_with_the_off_switch_the_command_runs_as_it_would_alone(private_store):
    log, off = service_log().encode(), os.environ | {"TUCKAWAY_OFF": "1"}
    done = run("sh", "-c", "cat; echo apart >&2; exit 3", input=log, env=off)
    assert done.stdout == log
    assert done.stderr == b"apart\n"
    assert done.returncode == 3
    assert not private_store.exists()
