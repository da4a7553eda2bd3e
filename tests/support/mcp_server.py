"""Real `tuckaway mcp` processes, and output for them to compress."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "tuckaway", "mcp"]


def log(name="api", lines=1_500):
    return "".join(
        f"2026-03-01T10:{n // 60 % 60:02}:{n % 60:02}Z INFO {name} handled request {n} in {n % 90} ms\n"
        for n in range(lines)
    )


def text_of(result):
    return result.content[0].text


def ref_in(result):
    return re.search(r"ref=([0-9a-f]{16})", text_of(result))[1]


@contextmanager
def http_servers(count, *options, token=""):
    """The URLs of servers on loopback, which start side by side."""
    command = [*COMMAND, "--http", "--port", "0", *options]
    environment = os.environ | {"TUCKAWAY_TOKEN": token}
    servers = [
        subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) for _ in range(count)
    ]
    try:
        banners = [server.stderr.readline() for server in servers]
        assert all(banner.startswith("Listening on ") for banner in banners), banners
        yield [banner.split()[-1] for banner in banners]
    finally:
        for server in servers:
            server.kill()
            server.communicate()
