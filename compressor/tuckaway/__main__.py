"""The `tuckaway` command."""

import atexit
import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""More than a start-up makes. Python's default has it search its new modules for garbage many times."""


def main() -> None:
    # This process is our own. As a library, Tuckaway leaves the garbage collector alone.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python would search them once more on its way out
    # The hook runs after every tool call, so it skips the cost of loading click.
    if sys.argv[1:] == ["hook"]:
        from ._adapters.hook import main as hook

        hook()
    else:
        from ._cli import cli

        cli(prog_name="tuckaway")


if __name__ == "__main__":
    main()
