"""The `tuckaway` command."""

import atexit
import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""More than a start-up makes. Python's default has it search its new modules for garbage many times."""


def main() -> None:
    # This process is our own. As a library, Tuckaway leaves the garbage collector alone.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(_leave_memory_to_the_system)
    # The hook runs after every tool call, so it skips the cost of loading click.
    if sys.argv[1:] == ["hook"]:
        from ._adapters.hook import main as hook

        hook()
    else:
        from ._cli import cli

        cli(prog_name="tuckaway")


def _leave_memory_to_the_system() -> None:
    """Freeing the tokenizer, token by token, would be a fifth of a short command's time.

    Python frees nothing that is held by a cycle which the collector has been told to leave alone.
    """
    cycle: list[object] = [*getattr(sys.modules.get("tuckaway._text.tokens"), "_loaded", {}).values()]
    cycle.append(cycle)
    gc.freeze()


if __name__ == "__main__":
    main()
