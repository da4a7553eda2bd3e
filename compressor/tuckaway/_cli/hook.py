"""`tuckaway hook`."""

import click

from .._adapters.hook import main


@click.command()
def hook() -> None:
    """Act as Claude Code's PostToolUse hook.

    Reads one event on standard input, and prints a view to replace a large Bash or MCP result. Whatever
    goes wrong, it exits 0 and the result stays as it was.

    \b
    Example, which registers the hook:
      tuckaway install claude-code
    """
    main()
