"""`tuckaway run`."""

import shlex
import subprocess
from contextlib import suppress
from typing import Any

import click

from tuckaway_cache import StoreError

from .._adapters.child import exit_as, output_of, start, wait_for
from .._adapters.hook import WORTH_STARTING
from .._adapters.spool import collect
from .._calls.call import Call
from .._model.errors import TuckawayError
from .._runtime.switch import is_off
from .options import budget_option, lossless_option, store_option


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
@click.option("--query", help="What you are looking for. Matching lines and records come first.")
@budget_option
@lossless_option
@store_option
def run(command: tuple[str, ...], query: str | None, **options: Any) -> None:
    """Run COMMAND, print the view of its output, and exit as it did.

    Standard error is merged into the output, in the order written. With TUCKAWAY_OFF=1, the command runs
    as if it had been typed alone.

    \b
    Examples:
      tuckaway run -- pytest -v
      tuckaway run --query timeout -- sh -c 'kubectl logs api | tail -5000'
    """
    if is_off():
        exit_as(start(command, stdout=None))
    child = start(command, stderr=subprocess.STDOUT)
    from .._compressor import Compressor  # loads while the command runs

    output, notice = collect(output_of(child))
    wait_for(child)
    try:
        compressor = Compressor(**options)
        # No token is shorter than a byte, so what is left alone here is within the budget.
        if len(output) >= min(WORTH_STARTING, compressor.settings.budget):
            view = compressor._view(output, Call.parse(shlex.join(command)), query=query)
            output = output if view.fidelity == "verbatim" else _as_lines(view.text)
    except (TuckawayError, StoreError, MemoryError) as error:
        click.echo(f"tuckaway: the output was left whole: {str(error) or 'out of memory'}", err=True)
    # A reader that has left, such as `head`, must not cost the command its status.
    with suppress(BrokenPipeError), open(1, "wb", closefd=False) as stdout:
        stdout.write(_as_lines(notice) if notice else b"")
        stdout.write(output)
    exit_as(child)


def _as_lines(text: str) -> bytes:
    return text.removesuffix("\n").encode(errors="backslashreplace") + b"\n"
