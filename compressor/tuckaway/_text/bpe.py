"""tiktoken's count, without tiktoken's start-up. A test holds the two equal.

A text is split into pieces by the encoding's pattern, and each piece is merged into tokens on its own. Nearly
all pieces repeat, so each is merged once, and counting is then a search and a dictionary look-up a piece.

That starts at once. The compiled counter, toktok, is ten times as fast but takes half a second and 60 MB to
load, so it takes over only in a process that has much to count. Both give the same counts.
"""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Sized
from functools import cache
from itertools import accumulate, pairwise
from operator import add
from typing import TypeVar

from .._model.settings import Encoding
from .._runtime.cached import cached_property
from .vocabulary import FOLDER, NO_RANK, Vocabulary

K = TypeVar("K", bound=Sized)
V = TypeVar("V")

# These are tiktoken's patterns. `re` has no Unicode classes, and Python's own tables change between versions,
# so a character outside ASCII is first replaced by a stand-in of its class, from vocab/stand_ins.json.
_CASELESS, _MARK, _UNASSIGNED = "\u00aa", "\u0301", "\uffff"
_LETTER = f"A-Za-z{_CASELESS}"
_LEAD = rf"[^\r\n{_LETTER}0-9]?"
_UPPER, _LOWER = f"[A-Z{_CASELESS}{_MARK}]", f"[a-z{_CASELESS}{_MARK}]"
_SYMBOL = rf"[^\s{_LETTER}0-9]"
_CLITIC = "'(?i:[sdmt]|ll|ve|re)"
_PLAIN_WORD = rf"[^\r\n{_LETTER}{_MARK}0-9]?+[A-Z]*+[a-z]++(?![{_CASELESS}{_MARK}'])"
"""What the general pattern for a word matches most often, in a form that needs no backtracking."""
_PATTERNS = {
    "o200k_base": rf"[0-9]{{1,3}}+|{_PLAIN_WORD}"
    rf"|{_LEAD}{_UPPER}*{_LOWER}++(?:{_CLITIC}|)|{_LEAD}{_UPPER}++(?:{_CLITIC}|)"
    rf"| ?{_SYMBOL}++[\r\n/]*+|\s*[\r\n]+|\s+(?!\S)|\s+",
    "cl100k_base": rf"[0-9]{{1,3}}+|{_CLITIC}|{_LEAD}+[{_LETTER}]++"
    rf"| ?{_SYMBOL}++[\r\n]*+|\s++\Z|\s*[\r\n]|\s+(?!\S)|\s",
}
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # `re` searches faster for this than for one with +
_SINGLE_BYTES = [bytes([byte]) for byte in range(256)]

_MEMO_ENTRIES = 100_000
_LONGEST_REMEMBERED = 256
_LONGEST_MERGED_HERE = 2_000
"""In bytes. Merging here takes time that grows with the square of a piece's length."""
_WORTH_LOADING = 4_000_000
"""Counting this many characters here takes about as long as loading the compiled counter."""
_CHARACTERS_A_MERGED_BYTE = 20
"""How many characters are counted here in the time that it takes to merge one byte."""


class Counter:
    """Counts in one encoding. Threads may share it: a race only does some work twice."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._vocabulary = Vocabulary(encoding)
        self._split = re.compile(_PATTERNS[encoding], re.ASCII).findall
        self._rank = _Memo(self._vocabulary.rank).__getitem__
        self._count_piece = _Memo(self._count_new_piece).__getitem__
        self._work = 0
        """The characters that this process has had to count, or their worth in merging."""

    def expect(self, characters: int) -> None:
        """Say that much text is coming, so that none of it is counted the slow way first."""
        if self._work + characters > _WORTH_LOADING:
            self._work += characters

    def count(self, text: str) -> int:
        self._work += len(text)
        if not text.isascii():  # as in tiktoken, a lone surrogate counts as the replacement character
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if self._work > _WORTH_LOADING and _is_settled(text):
            return self._count_compiled(text)
        return sum(map(self._count_piece, self._split(text) if text.isascii() else self._split_unicode(text)))

    def _split_unicode(self, text: str) -> list[str]:
        stand_ins = _NOT_ASCII.sub(lambda run: "".join(map(_stand_in, run[0])), text)
        pieces = self._split(stand_ins)
        if stand_ins == text:
            return pieces
        return [text[start:end] for start, end in pairwise(accumulate(map(len, pieces), initial=0))]

    def _count_new_piece(self, piece: str) -> int:
        data = piece.encode()
        if self._vocabulary.rank(data) != NO_RANK:
            return 1
        if len(data) > _LONGEST_MERGED_HERE:
            return self._count_compiled(piece)
        self._work += _CHARACTERS_A_MERGED_BYTE * len(data)
        return len(self._merge(data))

    def _merge(self, data: bytes) -> list[bytes]:
        """From single bytes, join the neighbours that make the token of lowest rank, until none make one."""
        rank = self._rank
        parts = list(map(_SINGLE_BYTES.__getitem__, data))
        joined = list(map(rank, map(add, parts, parts[1:])))
        while joined and (lowest := min(joined)) != NO_RANK:
            index = joined.index(lowest)
            del joined[index]
            part = parts[index] = parts[index] + parts.pop(index + 1)
            if index:
                joined[index - 1] = rank(parts[index - 1] + part)
            if index < len(joined):
                joined[index] = rank(part + parts[index + 1])
        return parts

    @cached_property
    def _count_compiled(self) -> Callable[[str], int]:
        import toktok

        # Its `batch_count` takes forty times as long over one line, and most of what is counted is lines.
        count: Callable[[str], int] = toktok._encoding(self._encoding).count
        return count


class _Memo(dict[K, V]):
    """A function's results, in bounded memory. A hit is a plain dictionary look-up, and runs no Python."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _MEMO_ENTRIES:
            self.clear()
        value = self._function(key)
        if len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


def _is_settled(text: str) -> bool:
    """Whether every character has a class. A newer Unicode, as in the compiled counter, may give it one."""
    if text.isascii():
        return True
    return _UNASSIGNED not in map(_stand_in, set("".join(_NOT_ASCII.findall(text))))


def _look_up_stand_in(character: str) -> str:
    starts, stand_ins = _stand_in_ranges()
    return stand_ins[bisect_right(starts, ord(character)) - 1] or character


_stand_in = _Memo(_look_up_stand_in).__getitem__


@cache
def _stand_in_ranges() -> tuple[list[int], list[str]]:
    """Where each range of code points starts, and its stand-in. A symbol has none: it stands for itself."""
    with open(os.path.join(FOLDER, "stand_ins.json"), "rb") as file:
        starts, stand_ins = json.load(file)
    return starts, stand_ins
