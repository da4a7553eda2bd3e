"""`tuckaway doctor`."""

import json
import sys

import click

from .options import json_option, store_option

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command()
@json_option
@store_option
def doctor(as_json: bool, store: str | None) -> None:
    """Show what is set up, and try whether it works.

    It checks the settings and the store, and starts the hook and the MCP server as each coding agent would.
    It changes no setting, and exits 1 if it finds a problem.

    \b
    Example:
      tuckaway doctor
    """
    from .._adapters.checkup import findings

    found = []
    for finding in findings(store):
        found.append(finding)
        if not as_json:
            status = click.style(f"{finding.status:7}", fg=_COLOURS[finding.status])
            click.echo(f"{status}  {finding.subject}: {finding.detail}")
    if as_json:
        click.echo(json.dumps([finding._asdict() for finding in found], ensure_ascii=False))
    sys.exit(1 if any(finding.status == "problem" for finding in found) else 0)
