"""Exact token counts, and quick ways to tell whether a text fits."""

import re
from binascii import b2a_base64
from collections.abc import Iterator
from functools import cache

from .._model.settings import Encoding as Encoding
from .bpe import Counter
from .vocabulary import Vocabulary

_SLICE = 65_536
_TOKEN_BOUNDARY = re.compile(r"[A-Za-z0-9][ ,\n]")
# A token spans a line end only to take in a blank line, or a slash after punctuation.
_LINES = re.compile(r"(?:[^\n]++|\n(?=/|[^\S\r\n]*+[\r\n]|\s++\Z))*+\n|(?s:.+)")
_LONGEST_TOKEN = 128
_RUNS = bytes(b" a"[chr(code).isalnum()] for code in range(256))

_counter = cache(Counter)


def count_tokens(text: str, encoding: Encoding = "o200k_base") -> int:
    """The number of tokens in `text`. Text that spells a special token counts as ordinary text."""
    counter = _counter(encoding)
    if len(text) <= _SLICE:
        return counter.count(text)
    counter.expect(len(text))
    return sum(map(counter.count, _slices(text)))


def fits(text: str, limit: int, encoding: Encoding = "o200k_base") -> bool:
    """Whether `text` has at most `limit` tokens, counting no more of it than it takes to know."""
    if len(text) <= limit and (text.isascii() or len(text.encode(errors="replace")) <= limit):
        return True
    if len(text) > limit * _LONGEST_TOKEN or _fewest_tokens(text[: 12 * limit]) > limit:
        return False
    for part in _slices(text, size=min(_SLICE, 2 * limit + 64)):
        limit -= count_tokens(part, encoding)
        if limit < 0:
            return False
    return True


def count_by_line(text: str, encoding: Encoding, known: dict[str, int]) -> int:
    """As `count_tokens`, but lines in `known` are not counted again, and new ones are added to it."""
    total = 0
    for line in _LINES.findall(text):
        if line not in known:
            known[line] = count_tokens(line, encoding)
        total += known[line]
    return total


def _fewest_tokens(text: str) -> int:
    """No token spans two runs of ASCII letters and digits, and counting those is far quicker."""
    return text.encode("ascii", errors="ignore").translate(_RUNS, b"'").count(b" a")


def _slices(text: str, size: int = _SLICE) -> Iterator[str]:
    """Cut where no token can span, so that counts add up exactly.

    A stretch of `_SLICE` characters with no such place is cut anyway, which may add one token to its count.
    """
    start = 0
    while start < len(text):
        boundary = _TOKEN_BOUNDARY.search(text, start + size, start + size + _SLICE)
        end = boundary.start() + 1 if boundary else start + size + _SLICE
        yield text[start:end]
        start = end


@cache
def vocabulary(encoding: Encoding) -> bytes:
    """The vocabulary file as tiktoken publishes it, for running tiktoken itself offline."""
    tokens = Vocabulary(encoding).tokens()
    return b"".join(
        b"%s %d\n" % (b2a_base64(token, newline=False), rank) for rank, token in enumerate(tokens)
    )
