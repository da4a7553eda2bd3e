"""`tuckaway cache`."""

import json
from datetime import datetime

import click

from tuckaway_cache import Store

from .._compressor import Compressor
from .._text.clip import clip
from .._text.wording import counted
from .options import json_option, store_option


@click.group(invoke_without_command=True)
@click.pass_context
def cache(context: click.Context) -> None:
    """List or remove stored originals. With no command, list them.

    \b
    Example:
      tuckaway cache list
    """
    if context.invoked_subcommand is None:
        context.invoke(list_originals)


@cache.command("list")
@json_option
@store_option
def list_originals(as_json: bool, store: str | None) -> None:
    """List the originals, oldest first.

    \b
    Example:
      tuckaway cache list --json
    """
    opened = _open(store)
    entries = opened.entries()
    if as_json:
        click.echo(json.dumps([entry._asdict() for entry in entries], ensure_ascii=False))
        return
    if entries:
        click.echo(f"{'Ref':16}  {'Stored':16}  {'Bytes':>11}  Call", err=True)
    for entry in entries:
        call = clip(" ".join(entry.source.split()), 70)
        stored = datetime.fromtimestamp(entry.stored_at)
        click.echo(f"{entry.ref}  {stored:%Y-%m-%d %H:%M}  {entry.size:>11,}  {call}")
    size = counted(sum(entry.size for entry in entries), "byte")
    click.echo(f"{counted(len(entries), 'original')}, {size}, in {opened.location}", err=True)


@cache.command()
@click.argument("refs", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Remove the sent views and the statistics too.")
@store_option
def clear(refs: tuple[str, ...], everything: bool, store: str | None) -> None:
    """Remove the originals REFS, or all originals.

    \b
    Example:
      tuckaway cache clear 3f9c2a71d04be856
    """
    if refs and everything:
        raise click.UsageError("Give refs or --all, not both.")
    opened = _open(store)
    unknown = [ref for ref in refs if not opened.delete(ref)]
    click.echo(
        f"Removed {counted(len(refs) - len(unknown) if refs else opened.clear(everything), 'original')}."
    )
    if unknown:
        raise click.ClickException(f"Not in the store: {', '.join(unknown)}. See tuckaway cache list.")


def _open(store: str | None) -> Store:
    return Compressor(store=store)._store
