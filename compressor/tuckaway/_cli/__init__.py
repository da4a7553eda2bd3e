"""The command line. A command's module loads only when it is used."""

import io
import sys
from importlib import import_module
from pkgutil import iter_modules

import click

from tuckaway_cache import StoreError

from .._model.errors import TuckawayError

# Each module here holds the command of its name.
_MODULES = {module.name: f".{module.name}" for module in iter_modules(__path__) if module.name != "options"}
_MODULES |= {"uninstall": ".install", "bench": "tuckaway_bench._cli"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(_MODULES[cmd_name], __name__), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (TuckawayError, StoreError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tuckaway")
def cli() -> None:
    """Shrink tool results for a model, and query the originals.

    \b
    Example:
      kubectl get pods -A -o json | tuckaway compress
      tuckaway retrieve REF --sql "select count(*) from items"
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # views are UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
