"""`tuckaway show`."""

import json

import click

from .._compressor import Compressor
from .._model.errors import TuckawayError
from .._text.source import Source
from .._text.tokens import count_tokens
from .options import json_option, store_option


@click.command()
@click.argument("ref")
@json_option
@store_option
def show(ref: str, as_json: bool, store: str | None) -> None:
    """Print the view that was last sent for REF, and why it has that form.

    The view goes to standard output, and the rest to standard error. `tuckaway cache list` gives the refs.

    Example: tuckaway show 3f9c2a71d04be856
    """
    compressor, ref = Compressor(store=store), ref.strip().lower().removeprefix("ref=")
    original = Source.of(compressor.original(ref)).raw
    description = compressor._store.description(ref)
    if description is None:
        raise TuckawayError(f"No view of {ref} is on record. `tuckaway retrieve {ref}` prints the original.")
    sent, encoding = json.loads(description), compressor.settings.tokenizer
    sent.pop("bases", None)
    text = original if sent["text"] is None else sent["text"]
    call = compressor._store.source(ref) or ""
    before, after = count_tokens(original, encoding), count_tokens(text, encoding)
    if as_json:
        facts = {"ref": ref, "call": call, "text": text, "tokens_before": before, "tokens_after": after}
        click.echo(json.dumps(sent | facts))
        return
    click.echo(f"Call:   {' '.join(call.split()) or 'not given'}", err=True)
    click.echo(f"Sent:   {sent['fidelity']}, {after:,} of {before:,} tokens ({sent['kind']})", err=True)
    click.echo(f"Why:    {sent['reason']}\n", err=True)
    click.echo(text, nl=not text.endswith("\n"), color=True)
