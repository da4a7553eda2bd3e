"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, raises: type[Exception] = ImportError) -> Iterator[None]:
    """Turn a failed import into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'In a clone of Tuckaway, run: pip install ".[{extra}]"'
        raise raises(f"{error.name} is not installed. {advice}") from None
