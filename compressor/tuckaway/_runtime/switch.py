"""The off switch. It stands apart from the settings, so that the hook can read it at no cost."""

import os

OFF = "TUCKAWAY_OFF"


def is_off() -> bool:
    return means_yes(os.environ.get(OFF, ""))


def disregard() -> None:
    """For a command that measures what Tuckaway would do if it were on."""
    os.environ.pop(OFF, None)


def means_yes(value: str) -> bool:
    return value.strip().lower() not in ("", "0", "false", "no")
