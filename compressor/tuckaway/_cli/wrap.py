"""`tuckaway wrap`."""

import click

from .._adapters.child import exit_as
from .._adapters.proxy.upstreams import checked
from .._compressor import Compressor
from .._config import Settings
from .options import budget_option, lossless_option, store_option
from .proxy import ageing_option


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--upstream", metavar="URL", help="Send every request here, in place of the client's own base URL."
)
@ageing_option
@budget_option
@lossless_option
@store_option
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def wrap(upstream: str | None, store: str | None, command: tuple[str, ...], **overrides: object) -> None:
    """Run a coding agent through a private proxy, and print what that saved.

    claude, codex and gemini also get the retrieve tool. Any other command gets the base URL variables of the
    OpenAI, Anthropic and Gemini SDKs. No settings are changed. Options for Tuckaway go before the command.

    \b
    Examples:
      tuckaway wrap claude --continue
      tuckaway wrap --ageing codex
      tuckaway wrap --upstream http://localhost:11434 -- python agent.py
    """
    # The HTTP libraries are slow to import, which `tuckaway --help` should not pay.
    from .._adapters.wrap.session import run_wrapped

    if "--ageing" in command[1:2]:  # a natural place for it, and no client has such an option
        overrides["ageing"], command = True, (command[0], *command[2:])
    compressor = Compressor(store=store, settings=Settings.load()._with(**overrides))
    exit_as(run_wrapped(compressor, command, checked(upstream), store))
