"""`tuckaway proxy`."""

import click

from .._adapters.proxy.upstreams import checked
from .._compressor import Compressor
from .._config import Settings
from .options import budget_option, lossless_option, store_option

ageing_option = click.option(
    "--ageing", is_flag=True, default=None, help="Also put old results away, when that pays at cache prices."
)


@click.command()
@click.option(
    "--upstream",
    metavar="URL",
    help="Send every request here, with its path appended. "
    "By default each goes to OpenAI, Anthropic or Google, by whose client wrote it.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, set TUCKAWAY_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8787, show_default=True, help="0 picks one.")
@ageing_option
@budget_option
@lossless_option
@store_option
def proxy(upstream: str | None, host: str, port: int, store: str | None, **overrides: object) -> None:
    """Stand in front of a model API.

    Tool results in requests are compressed: summarised where the request offers Tuckaway's retrieve
    tool, and losslessly otherwise. Responses pass through untouched. For a coding agent, use wrap.

    The same port answers GET /tuckaway/health, POST /tuckaway/compress and /tuckaway/retrieve, and MCP at
    /tuckaway/mcp. If TUCKAWAY_TOKEN is set, all but health need it in the header X-Tuckaway-Token.

    \b
    Example:
      tuckaway proxy --upstream https://api.openai.com
      OPENAI_BASE_URL=http://127.0.0.1:8787/v1 python agent.py
    """
    # The HTTP libraries are slow to import, which `tuckaway --help` should not pay.
    from .._adapters.proxy.routes import own_routes
    from .._adapters.proxy.server import Ports, Proxy
    from .._adapters.serving import own_token

    compressor = Compressor(store=store, settings=Settings.load()._with(**overrides))
    ports = Ports(own_token())
    url = ports.open(checked(upstream), host, port)
    server = Proxy(compressor, ports, own_routes(compressor))
    server.meter.warm_up()
    click.echo(f"Listening on {url}", err=True)
    server.run(ports.listeners)
