"""Find out what is set up, by trying it. Trials use a scratch store, so that they count in no statistics."""

import asyncio
import json
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, NamedTuple, TextIO

from mcp import ClientSession, StdioServerParameters, stdio_client

from tuckaway_cache import StoreError

from .._compressor import Compressor
from .._config import FILE_NAME, Settings, find_file, read
from .._model.errors import TuckawayError
from .._result.formats.plugins import GROUP
from .._retrieve.definition import NAME
from .._runtime.switch import OFF, is_off
from .._text.wording import counted
from . import clients, settings_file

_TRIAL_SECONDS = 60
_LINES = 1_000
_LOG = "".join(f"2026-01-05T09:00:{n % 60:02}Z INFO served request {n}\n" for n in range(_LINES))


class Finding(NamedTuple):
    status: Literal["ok", "note", "problem"]
    subject: str
    detail: str


class _Failed(Exception):
    """A trial went wrong. The argument says how."""


def findings(store: str | None) -> Iterator[Finding]:
    file = find_file()
    settings, problem = read(file)
    if problem:
        yield Finding("problem", "settings", problem)
    else:
        yield Finding("ok", "settings", file or f"the defaults, since no {FILE_NAME} was found")
    if is_off():
        yield Finding("note", "switch", f"{OFF} is set, so nothing is shrunk")
    yield _store(store, settings)
    yield from _formats()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Trials run on the defaults: the user's rules may well leave the sample whole.
        Path(scratch, FILE_NAME).touch()
        env = {"TUCKAWAY_STORE": scratch, "TUCKAWAY_CONFIG": str(Path(scratch, FILE_NAME)), OFF: ""}
        if not is_off():
            yield _views(scratch)
        for client in clients.CLIENTS:
            try:
                yield from _client(client, env)
            except TuckawayError as error:
                yield Finding("problem", client, str(error))
            except (AttributeError, KeyError, TypeError) as error:
                yield Finding("problem", client, f"its settings have an unexpected form ({error!r})")


def _store(location: str | None, settings: Settings) -> Finding:
    try:
        store = Compressor(store=location, settings=settings)._store
        store.delete(store.put(f"tuckaway doctor {secrets.token_hex()}".encode()))
        entries = store.entries()
    except StoreError as error:
        return Finding("problem", "store", f"{error} Until this is mended, every result passes whole.")
    detail = f"{store.location} holds {counted(len(entries), 'original')}"
    if entries:
        latest = datetime.fromtimestamp(max(entry.stored_at for entry in entries))
        detail += f", the latest from {latest:%Y-%m-%d %H:%M}"
    return Finding("ok", "store", detail)


def _formats() -> Iterator[Finding]:
    for entry in entry_points(group=GROUP):
        try:
            entry.load()
        except Exception as error:
            yield Finding("problem", f"format {entry.name}", f"{entry.value} does not load: {error!r}")
        else:
            yield Finding("ok", f"format {entry.name}", f"it loads from {entry.value}")


def _views(scratch: str) -> Finding:
    compressor = Compressor(store=scratch, settings=Settings())
    view = compressor.compress(_LOG)
    reply = view.fault or compressor.retrieve(view.ref, sql="select count(*) from lines")
    if view.fidelity == "verbatim" or str(_LINES) not in reply.split():
        return Finding("problem", "views", f"a sample log was not shrunk and queried: {reply}")
    detail = (
        f"a sample log went from {view.tokens_before:,} tokens to {view.tokens_after:,}, and answered SQL"
    )
    return Finding("ok", "views", detail)


def _client(client: str, env: dict[str, str]) -> Iterator[Finding]:
    files = [settings_file.read(path)[0] for path in clients.CLIENTS[client]()]
    server = next(filter(None, map(clients.our_server, files)), None)
    hooks = [hook for file in files for _, hook in clients.our_hooks(file)]
    install = f"tuckaway install {client}"
    if not server and not hooks:
        yield Finding("note", client, f"Tuckaway is not in its settings. To add it, run: {install}")
        return
    trials = [("MCP server", server, _try_server)]
    if client == "claude-code":
        trials.append(("hook", next(iter(hooks), None), _try_hook))
    for part, entry, trial in trials:
        try:
            if not entry:
                raise _Failed("it is not registered")
            yield Finding("ok", f"{client} {part}", trial(entry, env))
        except (_Failed, OSError, subprocess.TimeoutExpired) as error:
            yield Finding("problem", f"{client} {part}", f"{error}. Run: {install}")
    if hooks and (obstacle := clients.obstacle_in_claude_code(files[-1])):
        yield Finding("problem", client, obstacle)


def _try_hook(entry: Any, env: dict[str, str]) -> str:
    call = {"tool_name": "Bash", "tool_input": {"command": "docker logs api"}}
    event = call | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": _LOG}}
    done = subprocess.run(
        [entry["command"], *entry["args"]] if "args" in entry else entry["command"],
        shell="args" not in entry,
        input=json.dumps(event),
        errors="replace",
        capture_output=True,
        env=os.environ | env,
        timeout=_TRIAL_SECONDS,
    )
    if "updatedToolOutput" not in done.stdout:
        raise _Failed(f"it gave no view of a sample log: {_last_line(done.stderr)}")
    return "it shrank a sample log"


def _try_server(entry: Any, env: dict[str, str]) -> str:
    if "command" not in entry:
        return "it is registered by URL, and was not tried"
    variables = os.environ | dict(entry.get("env", {})) | env
    server = StdioServerParameters(command=entry["command"], args=list(entry.get("args", [])), env=variables)

    async def offers_retrieve(errors: TextIO) -> bool:
        async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return any(tool.name == NAME for tool in (await session.list_tools()).tools)

    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with suppress(ExceptionGroup, TimeoutError):  # what it printed says more than the SDK can
            if asyncio.run(asyncio.wait_for(offers_retrieve(errors), _TRIAL_SECONDS)):
                return "it starts, and offers retrieve"
        errors.seek(0)
        raise _Failed(f"it did not offer retrieve: {_last_line(errors.read())}")


def _last_line(complaint: str) -> str:
    return complaint.strip().rpartition("\n")[2] or "it said nothing"
