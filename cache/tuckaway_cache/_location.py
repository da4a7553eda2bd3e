"""From a folder or a URL to its backend."""

import os
import re

from platformdirs import user_cache_dir

from ._backend import Backend

FORMAT = 1
"""Part of every folder name and Redis key, so that releases with different formats never meet."""


def backend_at(location: str | os.PathLike[str] | None, namespace: str) -> Backend:
    place = os.fspath(location or "").strip() or os.environ.get("TUCKAWAY_STORE", "").strip()
    space = f"v{FORMAT}-{_escape(namespace)}"
    if "://" in place:
        from ._redis import RedisBackend

        return RedisBackend(place, space)
    from ._disk import DiskBackend

    return DiskBackend(place or user_cache_dir("tuckaway", appauthor=False), space)


def _escape(namespace: str) -> str:
    """A distinct, harmless name for each namespace, even where file names ignore case."""
    return re.sub("[^a-z0-9-]", lambda match: f"_{ord(match[0]):x}_", namespace)
