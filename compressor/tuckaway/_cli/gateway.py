"""`tuckaway gateway`."""

import json
import os
import re
import sys
from typing import Any

import click

from .._adapters.proxy.upstreams import checked_url
from .options import budget_option, lossless_option, store_option

_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([^\r\n\0]*?)\s*", re.ASCII)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1)
@click.option("--url", metavar="URL", help="A Streamable HTTP server, in place of COMMAND.")
@click.option(
    "--header",
    "-H",
    "headers",
    metavar="'NAME: VALUE'",
    multiple=True,
    help="With --url. Repeat for more. TUCKAWAY_HEADERS may hold others, one a line.",
)
@click.option("--lazy-tools", is_flag=True, help="Put the server's tools behind search_tools and call_tool.")
@budget_option
@lossless_option
@store_option
def gateway(
    command: tuple[str, ...], url: str | None, headers: tuple[str, ...], lazy_tools: bool, **options: Any
) -> None:
    """Stand in front of the MCP server that COMMAND starts, or of the one at --url.

    Tool results are compressed, a retrieve tool is added, and all else passes through. A rule with
    mode = "verbatim" in tuckaway.toml leaves a tool as it is.

    \b
    Examples, as the command in an MCP client's settings:
      tuckaway gateway -- npx @modelcontextprotocol/server-filesystem /var/log
      tuckaway gateway --url https://mcp.example.com/mcp --header 'X-Team: billing'
    """
    from .._adapters.child import exit_as
    from .._adapters.gateway.relay import relay
    from .._compressor import Compressor

    if bool(command) == (url is not None):
        raise click.UsageError("Give either the server's COMMAND or its --url.")
    if headers and url is None:
        raise click.UsageError("--header needs --url.")
    env = None
    if url is not None:
        from .._adapters.gateway import remote

        lines = [*headers, *filter(str.strip, os.environ.get("TUCKAWAY_HEADERS", "").splitlines())]
        target = {"url": checked_url(url, "--url").geturl(), "headers": list(map(_name_and_value, lines))}
        command = (sys.executable, "-P", "-m", remote.__name__)
        env = os.environ | {remote.TARGET: json.dumps(target)}
    exit_as(relay(Compressor(**options), command, lazy_tools, env))


def _name_and_value(header: str) -> tuple[str, str]:
    if not (parts := _HEADER.fullmatch(header)):
        # The header is not quoted back, since it may be a secret, and clients log this message.
        raise click.UsageError("Write each header on one line, as 'NAME: VALUE'.")
    return parts[1], parts[2]
