"""What a store needs of the place that holds its bytes.

Each method is atomic between threads and processes, and fails only with `StoreError`.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

ENTRY_OVERHEAD = 200
"""Bytes charged for an entry's key and indexes, so that a cap bounds tiny entries too."""


class Shelf(Protocol):
    """Bytes by key, under a cap. A write evicts the least recently used of the other entries."""

    def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    def add(self, key: str, value: bytes) -> bytes:
        """Write unless the key is taken, and return the value that it now has."""

    def set(self, key: str, value: bytes) -> None: ...

    def delete(self, key: str) -> bool: ...

    def keys(self) -> list[str]: ...

    def clear(self) -> int: ...


class Counters(Protocol):
    """Integers by name."""

    def add(self, amounts: Mapping[str, int]) -> None: ...

    def read(self) -> dict[str, int]: ...

    def take(self, name: str) -> int: ...

    def clear(self) -> None: ...


class Backend(Protocol):
    """One namespace of one folder or server. Nothing is opened until it is used."""

    location: str

    def shelf(self, name: str, cap: int) -> Shelf: ...

    def counters(self) -> Counters: ...

    def close(self) -> None: ...
