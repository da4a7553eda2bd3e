"""`tuckaway cache`."""

import json
from datetime import datetime

import click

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
    opened = Compressor(store=store)._store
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
    """Remove the originals REFS, with their calls and every view that quotes them.

    With no REFS, remove all originals.

    \b
    Example:
      tuckaway cache clear 3f9c2a71d04be856
    """
    if refs and everything:
        raise click.UsageError("Give refs or --all, not both.")
    compressor = Compressor(store=store)
    refs = tuple(dict.fromkeys(refs))
    known = compressor._forget(refs) if refs else []
    click.echo(f"Removed {counted(len(known) if refs else compressor._store.clear(everything), 'original')}.")
    if unknown := [ref for ref in refs if ref not in known]:
        raise click.ClickException(f"Not in the store: {', '.join(unknown)}. See tuckaway cache list.")
