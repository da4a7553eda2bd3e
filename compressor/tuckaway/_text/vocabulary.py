"""The vocabularies that ship in the package, in a form that is used where it lies.

Building a tokenizer from 200,000 tokens takes longer than all the rest of a hook, and most of its memory.
So `scripts/build-vocabulary` lays each vocabulary out as a hash table, and a process only maps the file:

    the number of tokens, the number of slots    two 32-bit little-endian integers, as are the next two parts
    slots      a token's rank + 1, at the first free slot from its CRC-32 on; 0 in a free slot
    offsets    where each token starts in the file, by rank, and where the last one ends
    tokens     their bytes
"""

import mmap
import os
import struct
import sys
from array import array
from collections.abc import Sequence
from itertools import accumulate, pairwise
from zlib import crc32

from .._model.errors import TuckawayError

FOLDER = os.path.join(os.path.dirname(__file__), "vocab")
NO_RANK = 1 << 30
"""Above every token's rank."""

_HEADER = struct.Struct("<II")
_INTEGER_BYTES = 4
_SLOTS_PER_TOKEN = 2.5


class Vocabulary:
    def __init__(self, name: str) -> None:
        try:
            with open(os.path.join(FOLDER, f"{name}.table"), "rb") as file:
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            tokens, self._slot_count = _HEADER.unpack_from(self._data)
            integers = _integers(self._data, self._slot_count + tokens + 1)
            self._slots, self._offsets = integers[: self._slot_count], integers[self._slot_count :]
            if self._offsets[tokens] != len(self._data):
                raise ValueError("its length is wrong")
        except (OSError, ValueError, TypeError, IndexError, struct.error) as error:
            raise TuckawayError(
                f"Cannot read the {name} vocabulary in the package: {error}. Reinstall tuckaway."
            ) from None

    def rank(self, token: bytes) -> int:
        """The token's place in the order of merging, or `NO_RANK` if these bytes are not a token."""
        slot: int = crc32(token) % self._slot_count
        while held := self._slots[slot]:
            if self._data[self._offsets[held - 1] : self._offsets[held]] == token:
                return held - 1
            slot = (slot + 1) % self._slot_count
        return NO_RANK

    def tokens(self) -> list[bytes]:
        """Every token, by rank."""
        return [self._data[start:end] for start, end in pairwise(self._offsets)]


def pack(tokens: Sequence[bytes]) -> bytes:
    """The file for these tokens, which are in the order of their ranks."""
    slots = [0] * int(len(tokens) * _SLOTS_PER_TOKEN)
    for rank, token in enumerate(tokens):
        slot = crc32(token) % len(slots)
        while slots[slot]:
            slot = (slot + 1) % len(slots)
        slots[slot] = rank + 1
    first_offset = _HEADER.size + _INTEGER_BYTES * (len(slots) + len(tokens) + 1)
    integers = [len(tokens), len(slots), *slots, *accumulate(map(len, tokens), initial=first_offset)]
    return struct.pack(f"<{len(integers)}I", *integers) + b"".join(tokens)


def _integers(data: mmap.mmap, count: int) -> Sequence[int]:
    integers = memoryview(data)[_HEADER.size : _HEADER.size + _INTEGER_BYTES * count].cast("I")
    if sys.byteorder == "little":
        return integers
    swapped = array("I", integers)
    swapped.byteswap()
    return swapped
