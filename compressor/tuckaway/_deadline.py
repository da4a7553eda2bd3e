"""Giving up on work that stalls."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ._model.errors import TuckawayError

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """Run `work`, which must do no input or output, for at most `seconds`."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # a panic in a Rust extension is not an Exception
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

    thread = threading.Thread(target=run, name="tuckaway", daemon=True)
    thread.start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        # Left running, the thread would take half of every later result's time.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        )
        raise TuckawayError(f"compressing it took longer than the timeout of {seconds:g} s") from None
