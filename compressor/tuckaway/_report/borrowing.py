"""What a call borrows from earlier results, and whether the model could still see it.

A replay cannot ask the model whether it misses something. But a name or a line that a call takes from a
result was certainly needed. A turn is blind if one of those is no longer shown, and it is charged a retrieve.
"""

import re
from collections.abc import Iterable, Sequence

_WORD = re.compile(r"[A-Za-z_][\w./-]{7,}\w")
_UNLIKE_PROSE = re.compile(r"[_./]|[a-z][A-Z]")
# What search hits, numbered reads and diffs put before a line.
_MARGIN = re.compile(r"^(?:\S+?[:-]\d+[:-]|[^\S\n]*\d+[\t→:-]|[+-])", re.MULTILINE)
_SHORTEST_LINE = 24
"""A model can write a shorter line without having seen it."""


class Borrowing:
    """Is told of a run's texts in order."""

    def __init__(self) -> None:
        self._in_results: set[str] = set()
        self._elsewhere: set[str] = set()

    def result(self, text: str) -> None:
        self._in_results |= _pieces(text)

    def other(self, text: str) -> None:
        self._elsewhere |= _pieces(text)

    def reply(self, said: Iterable[str], calls: Iterable[str]) -> list[str]:
        """The pieces of these calls that only results have held so far."""
        pieces = set().union(*map(_pieces, calls))
        borrowed = (pieces & self._in_results) - self._elsewhere
        self._elsewhere.update(pieces, *map(_pieces, said))
        return [piece for piece in borrowed if _UNLIKE_PROSE.search(piece) or _is_long_line(piece)]


def is_blind(borrowed: Iterable[str], shown: Sequence[str]) -> bool:
    needed = (part for piece in borrowed for part in _parts(piece))
    return not all(any(part in text for text in reversed(shown)) for part in needed)


def _parts(piece: str) -> list[str]:
    """A path is shown if each of its folders is: a listing may give it as a tree."""
    return piece.split("/") if _WORD.fullmatch(piece.lstrip("./")) else [piece]


def _pieces(text: str) -> set[str]:
    lines = map(str.strip, _MARGIN.sub("", text).split("\n"))
    return {*_WORD.findall(text), *filter(_is_long_line, lines)}


def _is_long_line(line: str) -> bool:
    return len(line) >= _SHORTEST_LINE
