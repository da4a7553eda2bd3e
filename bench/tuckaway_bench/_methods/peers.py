"""Starts compressors in their own processes: offline, in a scratch home, without the user's variables."""

import hashlib
import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tuckaway import TuckawayError
from tuckaway._text.tokens import Encoding, vocabulary

from .methods import Method, scratch_folder

RESULT_PEERS = ("Headroom", "tooltrim")
HISTORY_PEERS = ("Headroom", "distil-llm")
_ENCODINGS: tuple[Encoding, ...] = ("o200k_base", "cl100k_base")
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


@dataclass(frozen=True)
class Reply:
    text: str
    seconds: float


class Worker(Protocol):
    def __call__(self, text: str, tool: str = "", query: str | None = None) -> Reply: ...


def find_peers(folder: Path | None, names: Sequence[str] = RESULT_PEERS) -> dict[str, Path]:
    """The interpreter of each peer that `scripts/setup-peers` has installed in `folder`."""
    if folder is None:
        return {}
    pythons = {name: folder.absolute() / name.lower() / "bin" / "python" for name in names}
    found = {name: python for name, python in pythons.items() if python.exists()}
    if not found:
        raise TuckawayError(f"No peer is installed in {folder}. Run: scripts/setup-peers {folder}")
    return found


@contextmanager
def peer_methods(folder: Path | None, budget: int) -> Iterator[list[Method]]:
    def method(name: str, worker: Worker) -> Method:
        return Method(name, lambda case, query: worker(case.text, case.tool, query).text, takes_query=True)

    with ExitStack() as stack:
        yield [
            method(
                name, stack.enter_context(start_worker(name, python, budget, stack.enter_context(sandbox())))
            )
            for name, python in find_peers(folder).items()
        ]


@contextmanager
def sandbox() -> Iterator[dict[str, str]]:
    """The environment for a process that has seen nothing yet and has no reason to use the network."""
    with scratch_folder() as home:
        for encoding in _ENCODINGS:
            # tiktoken names a cached vocabulary after the address that it would fetch it from.
            address = f"https://openaipublic.blob.core.windows.net/encodings/{encoding}.tiktoken"
            (home / hashlib.sha1(address.encode()).hexdigest()).write_bytes(vocabulary(encoding))
        folders = {"HOME": home, "TIKTOKEN_CACHE_DIR": home, "TUCKAWAY_STORE": home / "store"}
        yield _OFFLINE | {"PATH": os.defpath} | {name: str(path) for name, path in folders.items()}


@contextmanager
def start_worker(name: str, python: Path, budget: int, environment: dict[str, str]) -> Iterator[Worker]:
    with start_script(python, "worker.py", [name, str(budget)], environment) as ask:

        def worker(text: str, tool: str = "", query: str | None = None) -> Reply:
            return Reply(**ask({"text": text, "tool": tool, "query": query}))

        yield worker


@contextmanager
def start_script(
    python: Path, script: str, arguments: Sequence[str], environment: dict[str, str]
) -> Iterator[Callable[[Any], Any]]:
    """Run a script of this folder that answers each line of JSON with one. Its first argument names it."""
    log = Path(environment["HOME"], "worker.log")
    with log.open("w") as errors:
        process = subprocess.Popen(
            [str(python), "-I", str(Path(__file__).with_name(script)), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=log.parent,
            env=environment,
            text=True,
        )

    def ask(request: Any) -> Any:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=process.stdin, flush=True)
        if not (line := process.stdout.readline()):
            cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise TuckawayError(
                f"{arguments[0]} stopped: {cause or 'no reason given'}. Check its install at {python}."
            )
        return json.loads(line)

    try:
        yield ask
    finally:
        process.communicate()
