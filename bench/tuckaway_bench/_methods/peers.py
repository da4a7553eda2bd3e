"""Runs compressors in their own processes: offline, in a scratch home, without the user's variables."""

import hashlib
import json
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, get_args

from tuckaway import TuckawayError
from tuckaway._config import FILE_NAME
from tuckaway._text.tokens import Encoding, vocabulary

from . import worker
from .methods import scratch_folder

Function = Callable[..., Any]

HEADROOM = "Headroom"
RESULT_PEERS: dict[str, Function] = {HEADROOM: worker.headroom_result, "tooltrim": worker.tooltrim_result}
HISTORY_PEERS: dict[str, Function] = {HEADROOM: worker.headroom_history, "distil-llm": worker.distil_history}

_PACKAGE = Path(__file__).parents[1]
_OFFLINE = {
    "DISTIL_NO_TELEMETRY": "1",
    "DISTIL_NO_UPDATE_CHECK": "1",
    "HEADROOM_OFFLINE": "1",
    "HEADROOM_TELEMETRY": "off",
    "HEADROOM_BEACON": "off",
    "HEADROOM_UPDATE_CHECK": "off",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
# A child inherits its parent's peak memory. Under a shell, its peak is its own.
_UNDER_A_SHELL = ("/bin/sh", "-c", '"$@"; exit', "sh")


class Install(NamedTuple):
    """A peer, or a version of Tuckaway."""

    name: str
    python: Path
    search_path: str = ""


def find_peers(folder: Path | None, names: Mapping[str, object]) -> list[Install]:
    """Those of these peers that `scripts/setup-peers` has installed in `folder`."""
    if folder is None:
        return []
    peers = [Install(name, folder.absolute() / name.lower() / "bin" / "python") for name in names]
    if not (found := [peer for peer in peers if peer.python.exists()]):
        raise TuckawayError(f"No peer is installed in {folder}. Run: scripts/setup-peers {folder}")
    return found


@contextmanager
def started_peers(folder: Path | None, functions: Mapping[str, Function]) -> Iterator[dict[str, Function]]:
    with ExitStack() as stack:
        yield {
            peer.name: stack.enter_context(started(peer, functions[peer.name]))
            for peer in find_peers(folder, functions)
        }


@contextmanager
def started(install: Install, function: Function) -> Iterator[Function]:
    """`function`, running in a new process of that install. Its arguments and its result go as JSON."""
    with scratch_folder() as home, (home / "errors.log").open("w") as errors:
        command = [*_UNDER_A_SHELL, str(install.python), *worker.arguments_to_run(function)]
        environment, pipe = _furnish(home) | {"PYTHONPATH": install.search_path}, subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, cwd=home, env=environment)

        def call(*arguments: object) -> Any:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps(arguments).encode() + b"\n")
                process.stdin.flush()
            if not (line := process.stdout.readline()):
                cause = Path(errors.name).read_text(errors="replace").strip(". \n").rpartition("\n")[2]
                advice = f"Check its install at {install.python}."
                raise TuckawayError(f"{install.name} stopped: {cause or 'no reason given'}. {advice}")
            return json.loads(line)

        try:
            yield call
        finally:
            process.communicate()


def _furnish(home: Path) -> dict[str, str]:
    """The environment for a process that has seen nothing yet and has no reason to use the network."""
    (home / _PACKAGE.name).symlink_to(_PACKAGE)  # the worker's code, without the Tuckaway that is beside it
    (home / FILE_NAME).touch()
    for encoding in get_args(Encoding):
        # tiktoken names a cached vocabulary after the address that it would fetch it from.
        address = f"https://openaipublic.blob.core.windows.net/encodings/{encoding}.tiktoken"
        (home / hashlib.sha1(address.encode()).hexdigest()).write_bytes(vocabulary(encoding))
    folders = {"HOME": home, "TIKTOKEN_CACHE_DIR": home, "TUCKAWAY_STORE": home / "store"}
    return _OFFLINE | {"PATH": os.defpath} | {name: str(path) for name, path in folders.items()}
