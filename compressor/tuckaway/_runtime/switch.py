"""The off switch. It stands apart from the settings, so that the hook can read it at no cost."""

import os
import re

OFF = "TUCKAWAY_OFF"


def is_off() -> bool:
    return _means_yes(os.environ.get(OFF, ""))


def is_off_in(command: str) -> bool:
    """Whether a command line sets the switch for itself."""
    return OFF in command and any(map(_means_yes, re.findall(rf"""\b{OFF} ?= ?["']?(\w+)""", command)))


def disregard() -> None:
    """For a command that measures what Tuckaway would do if it were on."""
    os.environ.pop(OFF, None)


def _means_yes(value: str) -> bool:
    return value.strip().lower() not in ("", "0", "false", "no")
