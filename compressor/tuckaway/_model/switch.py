"""The off switch. It stands apart from the settings, so that the hook can read it at no cost."""

import os

OFF = "TUCKAWAY_OFF"


def is_off() -> bool:
    return means_yes(os.environ.get(OFF, ""))


def means_yes(value: str) -> bool:
    return value.strip().lower() not in ("", "0", "false", "no")
