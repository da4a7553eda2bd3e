"""A version of Tuckaway to time: this one, another checkout, or whatever another interpreter has."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from tuckaway import TuckawayError

from .._methods.methods import OURS, scratch_folder

BASELINE = "Baseline"

# A child inherits its parent's peak memory. Under a shell, the probe's peak is its own.
_UNDER_A_SHELL = ("/bin/sh", "-c", '"$@"; exit', "sh")


@dataclass(frozen=True)
class Version:
    name: str
    python: str = sys.executable
    search_path: str = os.environ.get("PYTHONPATH", "")

    @contextmanager
    def at_home(self) -> Iterator["Home"]:
        """An empty home and store, with none of the user's variables or settings."""
        with scratch_folder() as folder:
            (folder / "tuckaway.toml").touch()
            yield Home(self, folder)

    def probe(self, task: str, file: Path) -> Any:
        script = Path(__file__).with_name("probe.py")
        with self.at_home() as home:
            return json.loads(home.run([*_UNDER_A_SHELL, self.python, "-P", str(script), task, str(file)]))


@dataclass(frozen=True)
class Home:
    version: Version
    folder: Path

    def command(self, *arguments: str) -> list[str]:
        return [self.version.python, "-m", "tuckaway", *arguments]

    @property
    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self.folder),
            "PATH": os.defpath,
            "PYTHONPATH": self.version.search_path,
            "TUCKAWAY_STORE": str(self.folder / "store"),
        }

    def run(self, command: Sequence[str], stdin: str = "") -> bytes:
        try:
            done = subprocess.run(
                command, input=stdin.encode(), capture_output=True, env=self.environment, cwd=self.folder
            )
        except OSError as error:
            raise self.failure(f"cannot run {command[0]}: {error.strerror}") from None
        if done.returncode:
            raise self.failure(done.stderr.decode(errors="replace"))
        return done.stdout

    def seconds(self, command: Sequence[str], stdin: str, expected: str = "") -> float:
        """How long the command takes. Its output must hold `expected`, to show that it did the work."""
        start = perf_counter()
        output = self.run(command, stdin)
        seconds = perf_counter() - start
        if expected.encode() not in output:
            raise self.failure(f"`{' '.join(command)}` printed no view")
        return seconds

    def failure(self, errors: str) -> TuckawayError:
        cause = errors.strip().rpartition("\n")[2] or "no reason given"
        return TuckawayError(f"{self.version.name} stopped: {cause.rstrip('.')}. Check its install.")


def versions_to_time(baseline: Path | None) -> list[Version]:
    if baseline is None:
        return [Version(OURS)]
    if baseline.is_file():
        return [Version(OURS), Version(BASELINE, str(baseline.absolute()), "")]
    if not (baseline / "compressor" / "tuckaway").is_dir():
        raise TuckawayError(
            f"{baseline} is not a checkout of Tuckaway. Give one, or a python that has it installed."
        )
    packages = os.pathsep.join(str(baseline.absolute() / part) for part in ("compressor", "cache"))
    return [Version(OURS), Version(BASELINE, search_path=packages)]
