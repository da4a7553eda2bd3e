"""`tuckaway run`."""

import shlex
import subprocess
from contextlib import suppress

import click

from .._adapters.child import exit_as, start
from .._compressor import Compressor
from .options import budget_option, lossless_option, store_option


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
@click.option("--query", help="What you are looking for. Matching lines and records come first.")
@budget_option
@lossless_option
@store_option
def run(
    command: tuple[str, ...], query: str | None, budget: int | None, lossless: bool | None, store: str | None
) -> None:
    """Run COMMAND, print the view of its output, and exit as it did.

    Standard error is merged into the output, in the order written.

    \b
    Examples:
      tuckaway run -- pytest -v
      tuckaway run --query timeout -- sh -c 'kubectl logs api | tail -5000'
    """
    compressor = Compressor(budget, store, lossless)
    child = start(command, stdin=None, stderr=subprocess.STDOUT)
    output, _ = child.communicate()
    view = compressor.compress(output, tool=shlex.join(command), query=query)
    if view.fidelity != "verbatim":
        output = view.text.removesuffix("\n").encode(errors="backslashreplace") + b"\n"
    # A reader that has left, such as `head`, must not cost the command its status.
    with suppress(BrokenPipeError), open(1, "wb", closefd=False) as stdout:
        stdout.write(output)
    exit_as(child)
