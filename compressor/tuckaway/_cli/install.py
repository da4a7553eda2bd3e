"""`tuckaway install` and `tuckaway uninstall`."""

from functools import partial

import click

from .._adapters.clients import CLIENTS
from .._adapters.settings_file import plan

_client = click.argument("client", type=click.Choice(list(CLIENTS)))
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change without making it.")


@click.command()
@_client
@_dry_run
def install(client: str, dry_run: bool) -> None:
    """Register Tuckaway in a coding agent's user settings.

    Every client gets the MCP server. Claude Code also gets the hook, and permission to call retrieve.
    The change is shown, and other settings are kept.

    \b
    Example:
      tuckaway install claude-code --dry-run
    """
    _apply(client, present=True, dry_run=dry_run)


@click.command()
@_client
@_dry_run
def uninstall(client: str, dry_run: bool) -> None:
    """Undo `tuckaway install`. Stored originals are kept.

    \b
    Example:
      tuckaway uninstall claude-code
    """
    _apply(client, present=False, dry_run=dry_run)


def _apply(client: str, *, present: bool, dry_run: bool) -> None:
    # Every file is read before any is written, so that a broken one leaves no half-made install.
    plans = [plan(path, partial(edit, present=present)) for path, edit in CLIENTS[client]().items()]
    changes = list(filter(None, plans))
    for change in changes:
        click.echo(change.diff())
        if not dry_run:
            change.write()
    if not changes:
        outcome = f"Nothing to change: Tuckaway is {'already' if present else 'not'} installed in {client}."
    elif dry_run:
        outcome = "Nothing was written. Leave out --dry-run to make this change."
    else:
        outcome = f"Done. Restart {client} to pick up the change."
    click.echo(outcome, err=True)
