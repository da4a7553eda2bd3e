"""A stand-in for a folder that shows a few files more, made of links to all that the folder holds."""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

logger = logging.getLogger("tuckaway")

Tree = Mapping[str, "Tree | str"]
"""Folders and the text of files, by name."""


@contextmanager
def overlay(real: Path, stand_in: Path, additions: Tree) -> Iterator[None]:
    """Most writes go through the links. What a program puts beside or in place of one is moved at the end."""
    _build(real, stand_in, additions)
    try:
        yield
    finally:
        _hand_back(real, stand_in, additions)


def _build(real: Path, stand_in: Path, additions: Tree) -> None:
    stand_in.mkdir()
    for entry in real.iterdir() if real.is_dir() else ():
        if entry.name not in additions:
            (stand_in / entry.name).symlink_to(entry, entry.is_dir())
    for name, addition in additions.items():
        if isinstance(addition, str):
            (stand_in / name).write_text(addition, encoding="utf-8")
        else:
            _build(real / name, stand_in / name, addition)


def _hand_back(real: Path, stand_in: Path, additions: Tree) -> None:
    for entry in list(stand_in.iterdir()) if stand_in.is_dir() else ():
        addition, home = additions.get(entry.name), real / entry.name
        if isinstance(addition, str) or (entry.is_symlink() and os.path.lexists(home)):
            continue
        try:
            if addition or (entry.is_dir() and home.is_dir()):
                _hand_back(home, entry, addition or {})
            elif entry.exists():
                real.mkdir(parents=True, exist_ok=True)
                shutil.move(entry, home.resolve())
        except OSError as error:
            logger.warning("%s could not be saved: %s", home, error.strerror)
