"""Tuckaway's content-addressed store, on disk or in Redis."""

from ._errors import MissingOriginal, StoreError
from ._store import Entry, Store

__all__ = ["Entry", "MissingOriginal", "Store", "StoreError"]
