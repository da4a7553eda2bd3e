"""Stand between a command and whoever started it, so that neither notices.

The command stays in our process group. So it keeps the terminal, and whatever stops or kills the group
reaches it too.
"""

import errno
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from shutil import which
from typing import NoReturn

Child = subprocess.Popen[bytes]

_ENDING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)
]
_CHUNK_BYTES = 1 << 20
"""As much as a pipe can hold, so that one read empties it."""
_POLL_SECONDS = 0.1
_LINGER_SECONDS = 0.5
"""How long to go on reading after the command has ended, for a helper such as `tee` to write its last."""


def start(
    command: Sequence[str],
    *,
    stdin: int | None = None,
    stdout: int | None = subprocess.PIPE,
    stderr: int | None = None,
    env: Mapping[str, str] | None = None,
) -> Child:
    """Start `command`, and pass on to it the signals that would end this process."""
    # One that comes while the command is starting must not end us and leave it running.
    early: list[int] = []
    _handle_ending_signals(lambda number, _frame: early.append(number))
    try:
        # On Windows only `which` finds launchers such as npx.cmd.
        child = subprocess.Popen(
            command, executable=which(command[0]), stdin=stdin, stdout=stdout, stderr=stderr, env=env
        )
    except OSError as error:
        _handle_ending_signals(signal.SIG_DFL)
        advice = "Check its name and PATH. For shell syntax, use: sh -c 'COMMAND'"
        print(f"tuckaway: cannot run {command[0]!r}: {error.strerror}. {advice}", file=sys.stderr)
        sys.exit(127 if error.errno == errno.ENOENT else 126)

    def pass_on(number: int, _frame: object) -> None:
        # Many programs take a second Ctrl-C as "skip cleanup".
        if not _sent_by_the_terminal(number):
            signal_all(child, number)

    _handle_ending_signals(pass_on)
    for number in early:
        signal_all(child, number)
    return child


def signal_all(child: Child, number: int) -> None:
    """Signal the command and what it started, as a terminal would: a shell does not pass signals on."""
    import psutil

    descendants = []
    if child.returncode is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(child.pid).children(recursive=True)
    child.send_signal(number)
    for process in descendants:
        with suppress(psutil.Error, OSError):
            # One that has left the group, as a daemon does, means to outlive the command.
            if sys.platform == "win32" or os.getpgid(process.pid) == os.getpgrp():
                process.send_signal(number)


def output_of(child: Child) -> Iterator[bytes]:
    """The command's output until the command ends, even if a process that it left behind holds the pipe."""
    assert child.stdout
    pipe, stop_at = child.stdout.fileno(), float("inf")
    while True:
        last_look = time.monotonic() > stop_at
        # Windows cannot poll a pipe, so there the read waits for the last writer to close it.
        if sys.platform == "win32" or select.select([pipe], [], [], _POLL_SECONDS)[0]:
            if not (chunk := os.read(pipe, _CHUNK_BYTES)):
                return
            yield chunk
        if last_look:
            _keep_draining(pipe)
            return
        if child.poll() is not None:
            stop_at = min(stop_at, time.monotonic() + _LINGER_SECONDS)


def wait_for(child: Child) -> int:
    """Wait for the command's status. From then on, a signal is meant for this process."""
    status = child.wait()
    _handle_ending_signals(signal.SIG_DFL)
    return status


def exit_as(child: Child) -> NoReturn:
    """End as `child` ended: with its status, or by the signal that killed it."""
    status = wait_for(child)
    if status < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # our core dump would overwrite the command's
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status)


def _handle_ending_signals(handler: "signal._HANDLER") -> None:
    for number in _ENDING:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, handler)


def _sent_by_the_terminal(number: int) -> bool:
    """Whether the signal is a key's, which every process in the foreground has had already."""
    if sys.platform == "win32":
        return number == signal.SIGINT
    try:
        return number in (signal.SIGINT, signal.SIGQUIT) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # there is no terminal
        return False


def _keep_draining(pipe: int) -> None:
    """Leave a reader on the pipe. Without one, a background server would die of SIGPIPE at its next line."""
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        cat = which("cat", path=os.defpath) or "cat"
        subprocess.Popen([cat], stdin=pipe, stdout=nowhere, stderr=nowhere, cwd="/", start_new_session=True)
