"""Cheaper layouts for a program's output, which omit nothing and need no notice.

First colour, padding and the length of rulers go. Then what lines repeat is written once.
`untidy` reverses that second step, and no layout is used unless it does so exactly.
"""

from ..._runtime import deadline
from ..._text.source import without_escapes
from . import by_file, paths, repeats
from .by_file import is_hits
from .decoration import undecorated

__all__ = ["is_hits", "tidy", "untidy"]

_OF_HITS = (by_file.under_files, repeats.as_above, paths.rooted_files)
_OF_OUTPUT = (
    repeats.cycles,
    by_file.under_files,
    repeats.as_above,
    repeats.labels,
    paths.stems,
    paths.rooted,
)
_RESTORERS = (
    (paths.ELLIPSIS, paths.with_root),
    (f"\n{paths.INDENT}", paths.with_stems),
    ("[the next ", repeats.with_labels),
    (" more lines, ", repeats.with_above),
    ("\n", by_file.with_files),
    ("[previous ", repeats.with_cycles),
)
"""The layouts' inverses, last first, each with a string that is in any text that needs it."""


def tidy(text: str, *, of_hits: bool) -> str:
    """The text in its cheapest layout. A hit's text stays as in its file."""
    drawn = without_escapes(text) if of_hits else undecorated(text)
    lines = drawn.split("\n")
    for layout in _OF_HITS if of_hits else _OF_OUTPUT:
        deadline.check()
        changed = list(layout(lines))
        if changed != lines and untidy("\n".join(changed)) == drawn:
            lines = changed
    return "\n".join(lines)


def untidy(text: str) -> str:
    """Every line written out in full again."""
    lines = text.split("\n")
    for sign, restore in _RESTORERS:
        if sign in text:
            lines = restore(lines)
    return "\n".join(lines)
