"""`tuckaway mcp`."""

from pathlib import Path
from typing import Any

import click

from .._adapters.mcp_server.files import AllowedFolders
from .options import budget_option, store_option


@click.command()
@click.option(
    "--allow",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder whose files compress may read. Repeat for more. [default: the working folder]",
)
@click.option("--retrieve-only", is_flag=True, help="Offer no tool but retrieve: each one costs tokens.")
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp instead of stdio.")
@click.option("--host", help="With --http. Beyond loopback, set TUCKAWAY_TOKEN. [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="With --http. 0 picks one. [default: 8000]")
@budget_option
@store_option
def mcp(
    allow: tuple[Path, ...],
    retrieve_only: bool,
    http: bool,
    host: str | None,
    port: int | None,
    **options: Any,
) -> None:
    """Serve compress, retrieve and stats over MCP.

    If TUCKAWAY_TOKEN is set, HTTP clients must send it as a bearer token.

    \b
    Examples:
      tuckaway mcp --allow . --allow /var/log
      tuckaway mcp --http --port 8000 --store redis://localhost:6379
    """
    if not http and (host is not None or port is not None):
        raise click.UsageError("--host and --port need --http.")
    # The SDK takes a second to import, which `tuckaway --help` should not pay.
    from .._adapters import serving
    from .._adapters.mcp_server.tools import create_server
    from .._adapters.mcp_server.transports import serve_http, serve_stdio
    from .._compressor import Compressor

    folders = AllowedFolders(allow)
    server = create_server(Compressor(**options), folders, retrieve_only=retrieve_only)
    if not http:
        serve_stdio(server)
        return
    token = serving.own_token()
    listener = serving.listen(host or serving.LOOPBACK, 8000 if port is None else port, token)
    click.echo(f"Listening on {serving.url_of(listener)}/mcp\nFiles may be read under: {folders}", err=True)
    serve_http(server, listener, token)
