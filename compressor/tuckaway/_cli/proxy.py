"""`tuckaway proxy`."""

import re
import socket

import click

from .._adapters.extras import needs_extra
from .._compressor import Compressor
from .._model.errors import TuckawayError
from .options import budget_option, lossless_option, store_option


@click.command()
@click.option(
    "--upstream",
    metavar="URL",
    help="Send every request here, with its path appended. "
    "By default each goes to OpenAI, Anthropic or Google, by whose client wrote it.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8787, show_default=True, help="0 picks one.")
@budget_option
@lossless_option
@store_option
def proxy(
    upstream: str | None, port: int, budget: int | None, lossless: bool | None, store: str | None
) -> None:
    """Stand in front of a model API, on loopback.

    Tool results in requests are compressed: summarised where the request offers Tuckaway's retrieve
    tool, and losslessly otherwise. Responses pass through untouched.

    \b
    Example:
      tuckaway proxy --upstream https://api.openai.com
      OPENAI_BASE_URL=http://127.0.0.1:8787/v1 python agent.py
    """
    with needs_extra("proxy", TuckawayError):
        import uvicorn

        from .._adapters.proxy import create_app
    if upstream is not None:
        upstream = _checked(upstream.strip())
    app = create_app(Compressor(budget, store, lossless), upstream)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise TuckawayError(f"Cannot listen on port {port}: {error.strerror}. Try another --port.") from None
    click.echo(f"Listening on http://127.0.0.1:{listener.getsockname()[1]}", err=True)
    # An access log would hold the keys that Gemini takes in the query string.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", server_header=False, date_header=False, ws="none"
    )
    uvicorn.Server(config).run([listener])


def _checked(upstream: str) -> str:
    url = re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::(?P<port>\d+))?(?:/[^?#\s]*)?", upstream)
    if not url or int(url["port"] or 0) > 65535:
        raise TuckawayError("--upstream must be a URL with no user or query, like https://api.openai.com")
    return upstream
