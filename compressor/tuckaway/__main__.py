"""The `tuckaway` command."""

import sys


def main() -> None:
    # The hook runs after every tool call, so it skips the cost of loading click.
    if sys.argv[1:] == ["hook"]:
        from ._adapters.hook import main as hook

        hook()
    else:
        from ._cli import cli

        cli(prog_name="tuckaway")


if __name__ == "__main__":
    main()
