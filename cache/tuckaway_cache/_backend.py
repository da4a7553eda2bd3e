"""What a store needs of the place that holds its bytes.

Each method is atomic between threads and processes, and fails only with `StoreError`.
"""

from collections.abc import Collection, Mapping, Sequence, Set
from typing import Protocol

ENTRY_OVERHEAD = 200
"""Bytes charged for an entry's key and indexes, so that a cap bounds tiny entries too."""


class Shelf(Protocol):
    """Bytes by key, under a cap. A write evicts the least recently used of the other entries.

    It never evicts its own, since their keys are about to be handed out. So one large batch may pass the cap.
    """

    def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    def peek(self, keys: Sequence[str]) -> list[bytes | None]:
        """As `get`, but it does not count as using them."""

    def held(self, keys: Sequence[str]) -> Set[str]:
        """The keys that have a value. That counts as using them, but reads no value."""

    def add(self, entries: Mapping[str, bytes]) -> dict[str, bytes]:
        """Write the entries whose keys are free, and return the values of the keys that were taken."""

    def set(self, entries: Mapping[str, bytes]) -> None: ...

    def unused(self, since: float) -> list[str]:
        """The keys that were last used before this time."""

    def delete(self, keys: Collection[str], unused_since: float | None = None) -> int:
        """Remove these entries, or those of them that are still unused. Return their number."""

    def scrub(self) -> None:
        """Leave no trace of what was removed. This may rewrite the whole shelf."""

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

    def counters(self, name: str) -> Counters: ...

    def close(self) -> None: ...
