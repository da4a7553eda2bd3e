"""The shelves of one namespace, and how long each keeps what is not used."""

import time
from contextlib import suppress
from typing import Literal, get_args

from ._backend import Backend, Shelf
from ._errors import StoreError

Name = Literal["originals", "sources", "descriptions", "notes", "lasting"]

_MIN_SIDE_CAP = 1 << 20
_DAY = 86_400
_LASTING_DAYS = 400
_SWEEPS_A_PERIOD = 720
"""For 30 days, that is one an hour."""
_KEYS_A_WRITE = 1_000
"""Other processes get their turn in between."""
_FIRST_OPENED = "first opened"


class Shelves:
    """Taking a shelf first removes what has expired: on first use, and from then on now and again."""

    def __init__(self, backend: Backend, size_limit: int, keep_days: float) -> None:
        side_cap = max(size_limit // 4, _MIN_SIDE_CAP)
        self.caps = {name: size_limit if name == "originals" else side_cap for name in get_args(Name)}
        self._shelves = {name: backend.shelf(name, cap) for name, cap in self.caps.items()}
        self._keep_seconds = keep_days * _DAY
        self._swept_at: float | None = None

    def __getitem__(self, name: Name) -> Shelf:
        now = time.time()
        if self._swept_at is None or 0 < self._keep_seconds < abs(now - self._swept_at) * _SWEEPS_A_PERIOD:
            self._swept_at = now
            with suppress(StoreError):  # what the caller does next meets the same fault, and reports it
                self._sweep(now)
        return self._shelves[name]

    def _sweep(self, now: float) -> None:
        # Earlier releases promised to keep their entries, so none counts as older than this note.
        first_opened = self._shelves["lasting"].add({_FIRST_OPENED: b"%d" % now}).get(_FIRST_OPENED, b"")
        since = now - self._keep_seconds
        if not (self._keep_seconds and first_opened.isdigit() and int(first_opened) < since):
            return
        for name in ("originals", "notes", "sources", "descriptions"):
            self._expire(name, since)
        self._expire("lasting", min(since, now - _LASTING_DAYS * _DAY))

    def _expire(self, name: Name, since: float) -> None:
        unused = self._shelves[name].unused(since)
        if unused and name in ("sources", "descriptions"):  # which stay for as long as their original does
            unused = list(set(unused).difference(self._shelves["originals"].keys()))
        for start in range(0, len(unused), _KEYS_A_WRITE):
            self._shelves[name].delete(unused[start : start + _KEYS_A_WRITE], since)
