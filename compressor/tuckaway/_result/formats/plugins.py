"""Formats that other packages offer as entry points: the name is the kind, and the object is its parser."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

logger = logging.getLogger("tuckaway")

GROUP = "tuckaway.formats"

Parse = Callable[[str], object]


@cache
def installed() -> tuple[tuple[str, Parse], ...]:
    """In order of name, the same in every process. One that is broken warns, and is skipped."""
    if not any(map(_offers_formats, sys.path)):
        return ()
    from importlib.metadata import entry_points

    formats = []
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            formats.append((entry.name, _guarded(entry.name, entry.load())))
        except Exception as error:
            logger.warning(
                "The format %s (%s) did not load, and is skipped: %r", entry.name, entry.value, error
            )
    return tuple(formats)


def _offers_formats(folder: str) -> bool:
    """A quick look, since `importlib.metadata` is slow to import and nearly always finds none."""
    with suppress(OSError):
        for name in os.listdir(folder or "."):
            if name.endswith((".dist-info", ".egg-info")):
                with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                    if GROUP.encode() in file.read():
                        return True
    return False


def _guarded(kind: str, parse: Parse) -> Parse:
    """The user did not ask for this parser, so its fault must not keep a result from the built-in ones."""
    warned = False

    def guarded(text: str) -> object:
        nonlocal warned
        try:
            return parse(text)
        except Exception as error:
            if not warned:
                logger.warning("The format %s failed on a result, which is read without it: %r", kind, error)
            warned = True
            return None

    return guarded
