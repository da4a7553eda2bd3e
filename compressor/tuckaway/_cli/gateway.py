"""`tuckaway gateway`."""

import click

from .._adapters.child import exit_as
from .._adapters.gateway.relay import relay
from .._compressor import Compressor
from .options import budget_option, lossless_option, store_option


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
@click.option("--lazy-tools", is_flag=True, help="Put the server's tools behind search_tools and call_tool.")
@budget_option
@lossless_option
@store_option
def gateway(
    command: tuple[str, ...], lazy_tools: bool, budget: int | None, lossless: bool | None, store: str | None
) -> None:
    """Stand in front of the stdio MCP server that COMMAND starts.

    Tool results are compressed, a retrieve tool is added, and all else passes through. A rule with
    mode = "verbatim" in tuckaway.toml leaves a tool as it is.

    \b
    Example, as the command in an MCP client's settings:
      tuckaway gateway -- npx @modelcontextprotocol/server-filesystem /var/log
    """
    exit_as(relay(Compressor(budget, store, lossless), command, lazy_tools))
