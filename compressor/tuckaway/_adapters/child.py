"""Stand between a command and whoever started it, so that neither notices."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from shutil import which
from typing import NoReturn


def start(command: Sequence[str], *, stdin: int | None, stderr: int | None) -> "subprocess.Popen[bytes]":
    """Start `command` with its output piped, and pass on to it the signals that would end this process."""
    try:
        # On Windows only `which` finds launchers such as npx.cmd.
        child = subprocess.Popen(
            command, executable=which(command[0]), stdin=stdin, stdout=subprocess.PIPE, stderr=stderr
        )
    except OSError as error:
        advice = "Check its name and PATH. For shell syntax, use: sh -c 'COMMAND'"
        print(f"tuckaway: cannot run {command[0]!r}: {error.strerror}. {advice}", file=sys.stderr)
        sys.exit(127 if error.errno == errno.ENOENT else 126)

    def pass_on(number: int, _frame: object) -> None:
        # A terminal sends Ctrl-C to the child as well, and many programs take a second as "skip cleanup".
        if number != signal.SIGINT or not os.isatty(0):
            child.send_signal(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # A signal that is ignored, as under nohup, stays ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, pass_on)
    return child


def exit_as(child: "subprocess.Popen[bytes]") -> NoReturn:
    """End as `child` ended: with its status, or by the signal that killed it."""
    status = child.wait()
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status)
