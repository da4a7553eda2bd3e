"""The timeout. Work is never interrupted: it looks at the clock between its stages and in its long loops."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .._model.errors import TuckawayError

_limit: ContextVar[tuple[float, float]] = ContextVar("tuckaway_deadline", default=(math.inf, math.inf))


class OutOfTime(TuckawayError):
    """Code that catches `ValueError` to try another reading need not care: the next check raises again."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _limit.set((time.monotonic() + seconds, seconds))
    try:
        yield
    finally:
        _limit.reset(token)


def check() -> None:
    """Raise if the time given to `within` has run out."""
    end, seconds = _limit.get()
    if time.monotonic() > end:
        raise OutOfTime(f"compressing it took longer than the timeout of {seconds:g} s")
