"""The command that `wrap` will run. Each client's module points it at the proxy and gives it `retrieve`."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from ..._config import Settings
from ..clients import PYTHON_ARGS
from ..proxy.server import Ports
from ..proxy.upstreams import ANTHROPIC, GEMINI, checked_url

SERVER = "tuckaway"
"""The name that `install` uses too, so that ours takes the place of an installed server for the run."""


class Launch:
    def __init__(
        self, command: Sequence[str], upstream: str | None, settings: Settings, cleanup: ExitStack
    ) -> None:
        self.program, *self.arguments = command
        self.environment = dict(os.environ)
        self.upstream = upstream
        """The value of --upstream, which comes before any base URL that the client has."""
        self.settings = settings
        self.cleanup = cleanup
        self.ports = Ports()
        arguments = [*PYTHON_ARGS, "mcp", "--retrieve-only", f"--budget={settings.budget}"]
        self.server: dict[str, object] = {"command": sys.executable, "args": arguments}
        """How to start the MCP server."""
        self.undeclared_retrieve: str | None = None
        """The name of our tool, in a client that has it but does not declare it in requests."""

    @cached_property
    def scratch(self) -> Path:
        """A private folder that lasts as long as the run."""
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tuckaway-")))

    def rerouted(self, base_url: str, setting: str) -> str:
        """A base URL that leads to `base_url` through the proxy. Only its scheme, host and port differ."""
        url = checked_url(base_url, setting)
        user, at, host = url.netloc.rpartition("@")
        local = urlsplit(self.ports.open(f"{url.scheme}://{host}"))
        return url._replace(scheme=local.scheme, netloc=user + at + local.netloc).geturl()

    def openai_url(self, base_url: str | None, setting: str) -> str:
        """As `rerouted`, for OpenAI's clients, whose base URL holds the API's version."""
        if self.upstream:
            base_url = self.upstream.removesuffix("/v1") + "/v1"
        # With none, only a request shows whether it is for the API or for a ChatGPT subscription.
        return self.rerouted(base_url, setting) if base_url else self.ports.open(None) + "/v1"

    def values_of(self, *options: str) -> dict[int, str]:
        """The values that the user gave to an option of the client, by their place in `arguments`."""
        found = {}
        for at, word in enumerate(self.arguments):
            name, equals, value = word.partition("=")
            if word == "--":
                break
            if name in options and equals:
                found[at] = value
            elif word in options and at + 1 < len(self.arguments):
                found[at + 1] = self.arguments[at + 1]
        return found


def any_command(launch: Launch) -> None:
    """Set the variables that the vendors' SDKs read. The command must bring `retrieve` itself."""
    environment = launch.environment
    for name, default in (("ANTHROPIC_BASE_URL", ANTHROPIC), ("GOOGLE_GEMINI_BASE_URL", GEMINI)):
        environment[name] = launch.rerouted(
            launch.upstream or environment.get(name, "").strip() or default, name
        )
    names = ("OPENAI_BASE_URL", "OPENAI_API_BASE")  # LangChain and LiteLLM read the second
    given = [name for name in names if environment.get(name, "").strip()]
    for name in given or names[:1]:
        environment[name] = launch.openai_url(environment.get(name, "").strip(), name)
