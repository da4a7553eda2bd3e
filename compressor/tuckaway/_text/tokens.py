"""Exact token counts by tiktoken, and quick ways to tell whether a text fits without loading it.

tiktoken would download its vocabularies. The package ships them instead, in a form that loads faster than the
published one: gzipped, a byte for each token's length in the order of rank, then a zero, then the tokens.
"""

import gzip
import io
import re
import threading
import zlib
from binascii import b2a_base64
from collections.abc import Iterator
from pathlib import Path
from string import ascii_letters, digits, whitespace
from typing import TYPE_CHECKING

from .._model.errors import TuckawayError
from .._model.settings import Encoding as Encoding

if TYPE_CHECKING:
    import tiktoken

_VOCABULARIES = Path(__file__).with_name("vocab")
# How each encoding splits text into words. tiktoken hands out its patterns only along with a download.
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CLITIC = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PATTERNS = {
    "o200k_base": (
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "cl100k_base": (
        rf"'(?i:[sdmt]|ll|ve|re)|{_LEAD}+\p{{L}}++"
        r"|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
}

_SLICE = 65_536
_TOKEN_BOUNDARY = re.compile(r"[A-Za-z0-9][ ,\n]")
# A token spans a line end only to take in a blank line, or a slash after punctuation.
_LINES = re.compile(r"(?:[^\n]++|\n(?=/|[^\S\r\n]*+[\r\n]|\s++\Z))*+\n|(?s:.+)")
_LONGEST_TOKEN = 128
_BITS = dict.fromkeys(ascii_letters, 1) | dict.fromkeys(digits, 16) | dict.fromkeys(whitespace, 0)
_KINDS = bytes(_BITS.get(chr(code), 2) for code in range(256))
"""Translates a character to a bit for its kind. That of punctuation is next to that of letters."""

_loaded: dict[Encoding, "tiktoken.Encoding"] = {}
_loading = threading.Lock()


def count_tokens(text: str, encoding: Encoding = "o200k_base") -> int:
    """The number of tokens in `text`. Text that spells a special token counts as ordinary text."""
    encode = (_loaded.get(encoding) or _load(encoding)).encode_ordinary
    if len(text) <= _SLICE:
        return len(encode(text))
    return sum(len(encode(part)) for part in _slices(text))


def fits(text: str, limit: int, encoding: Encoding = "o200k_base") -> bool:
    """Whether `text` has at most `limit` tokens, counting no more of it than it takes to know."""
    if len(text) <= limit and (text.isascii() or len(text.encode(errors="replace")) <= limit):
        return True
    if len(text) > limit * _LONGEST_TOKEN or _fewest_tokens(text[: 8 * limit]) > limit:
        return False
    for part in _slices(text, size=min(_SLICE, 2 * limit + 64)):
        limit -= count_tokens(part, encoding)
        if limit < 0:
            return False
    return True


def is_loaded(encoding: Encoding) -> bool:
    """Whether counting is cheap by now. The first count takes half a second."""
    return encoding in _loaded


def count_by_line(text: str, encoding: Encoding, known: dict[str, int]) -> int:
    """As `count_tokens`, but lines in `known` are not counted again, and new ones are added to it."""
    total = 0
    for line in _LINES.findall(text):
        if line not in known:
            known[line] = count_tokens(line, encoding)
        total += known[line]
    return total


def _fewest_tokens(text: str) -> int:
    """Each run of ASCII letters, digits or punctuation starts a token, and counting runs is far quicker.

    The exceptions are punctuation before a letter, and a slash that opens a line.
    """
    plain = text.encode("ascii", errors="ignore").translate(None, b"'\r")
    kinds = int.from_bytes(plain.translate(_KINDS))
    before = kinds >> 8
    return (kinds & ~before).bit_count() - (kinds & before >> 1).bit_count() - plain.count(b"\n/")


def _slices(text: str, size: int = _SLICE) -> Iterator[str]:
    """Cut where no token can span, so that counts add up exactly.

    tiktoken panics on about a million spaces. So a stretch of `_SLICE` characters with no such place is cut
    anyway, which may add one token to its count.
    """
    start = 0
    while start < len(text):
        boundary = _TOKEN_BOUNDARY.search(text, start + size, start + size + _SLICE)
        end = boundary.start() + 1 if boundary else start + size + _SLICE
        yield text[start:end]
        start = end


def vocabulary(encoding: Encoding) -> bytes:
    """The vocabulary file as tiktoken publishes it."""
    ranks = _ranks(encoding).items()
    return b"".join(b"%s %d\n" % (b2a_base64(token, newline=False), rank) for token, rank in ranks)


def _ranks(encoding: Encoding) -> dict[bytes, int]:
    try:
        lengths, tokens = gzip.decompress((_VOCABULARIES / f"{encoding}.gz").read_bytes()).split(b"\0", 1)
    except (OSError, EOFError, ValueError, zlib.error):  # gzip has a checksum
        raise TuckawayError(f"The package's {encoding} vocabulary is damaged. Reinstall tuckaway.") from None
    return dict(zip(map(io.BytesIO(tokens).read, lengths), range(len(lengths)), strict=True))


def _load(encoding: Encoding) -> "tiktoken.Encoding":
    import tiktoken

    with _loading:
        if encoding not in _loaded:
            _loaded[encoding] = tiktoken.Encoding(
                encoding, pat_str=_PATTERNS[encoding], mergeable_ranks=_ranks(encoding), special_tokens={}
            )
        return _loaded[encoding]
