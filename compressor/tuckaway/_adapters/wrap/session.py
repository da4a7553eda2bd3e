"""One wrapped run: the proxy in a thread, the client in the foreground, and a summary at the end."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from urllib.request import getproxies

from ..._compressor import Compressor
from ..._text.wording import counted
from .. import child
from ..proxy.meter import Meter
from ..proxy.server import Proxy
from .claude import claude
from .codex import codex
from .gemini import gemini
from .launch import Launch, any_command

_CLIENTS = {"claude": claude, "codex": codex, "gemini": gemini}
_CENT = 0.01


def run_wrapped(
    compressor: Compressor, command: Sequence[str], upstream: str | None, store: str | None
) -> child.Child:
    """Run `command` to its end, and return the process that it was."""
    with _notices_held_back(), ExitStack() as cleanup:
        launch = Launch(command, upstream, compressor.settings, cleanup)
        _share_store(launch, compressor, store)
        _exempt_loopback(launch)
        _CLIENTS.get(Path(launch.program).stem.lower(), any_command)(launch)
        proxy = Proxy(compressor, launch.ports, routes={}, retrieve=launch.undeclared_retrieve)
        serving = threading.Thread(target=proxy.run, args=[launch.ports.listeners], daemon=True)
        serving.start()
        try:
            client = child.start([launch.program, *launch.arguments], stdout=None, env=launch.environment)
            _follow_stops(client.pid)
            client.wait()
        finally:
            proxy.should_exit = True
            serving.join()
    if proxy.meter.requests or client.returncode == 0:
        print(f"tuckaway: {_summary(proxy.meter)}", file=sys.stderr)
    return client


def _follow_stops(pid: int) -> None:
    """Until the client ends, stop whenever it does: a shell takes the terminal back only once we stop.

    An agent reads Ctrl-Z as a key, and then stops itself.
    """
    if not hasattr(os, "waitid") or not os.isatty(0):
        return
    with suppress(ChildProcessError):  # a signal's handler saw it end first, and kept its status
        while state := os.waitid(os.P_PID, pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT):
            if state.si_code != os.CLD_STOPPED:
                return
            if os.waitid(os.P_PID, pid, os.WSTOPPED | os.WNOHANG):
                os.killpg(0, signal.SIGTSTP)
                os.kill(pid, signal.SIGCONT)


def _share_store(launch: Launch, compressor: Compressor, store: str | None) -> None:
    """The MCP server, an installed hook and `tuckaway run` must find the proxy's store, from any folder."""
    given = store or launch.environment.get("TUCKAWAY_STORE", "")
    # `location` is absolute, but leaves out a URL's password.
    launch.environment["TUCKAWAY_STORE"] = given if "://" in given else compressor._store.location


def _exempt_loopback(launch: Launch) -> None:
    """The user's HTTP proxy is for our requests to the upstream. It could not reach our ports."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if proxies and exempt != "*":
        launch.environment |= dict.fromkeys(("NO_PROXY", "no_proxy"), f"{exempt},127.0.0.1".lstrip(","))


@contextmanager
def _notices_held_back() -> Iterator[None]:
    """A line written while the client draws on the terminal would garble it, and then be drawn over."""
    held = BufferingHandler(sys.maxsize)
    logging.getLogger().addHandler(held)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(held)
        for notice in dict.fromkeys(record.getMessage().removeprefix("tuckaway: ") for record in held.buffer):
            print(f"tuckaway: {notice.strip()}", file=sys.stderr)


def _summary(meter: Meter) -> str:
    if not meter.requests:
        return "No model answered a request through the proxy, so nothing was saved."
    requests = counted(meter.requests, "request")
    before, after, spent = meter.tokens_before, meter.tokens_after, meter.spending
    if not before:
        return f"{requests}, with no tool results to shrink."
    summary = (
        f"{requests}. Tool results: {before:,} tokens sent as {after:,}, {1 - after / before:.1%} saved."
    )
    if spent.cost:
        outcome = "less" if spent.cost_saved >= 0 else "more"
        change = abs(spent.cost_saved)
        amount = f"about ${change:,.2f}" if change >= _CENT else "under a cent"
        difference = f"{amount} {outcome} than without Tuckaway"
        summary += f" Cost at list prices: ${spent.cost:,.2f}, {difference}."
    return summary
