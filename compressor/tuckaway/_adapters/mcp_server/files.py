"""Reads a file that a model names, from the allowed folders and nowhere else."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from ..._model.errors import TuckawayError
from ..._model.limits import MAX_BYTES


class AllowedFolders:
    """The given folders, or else the working folder."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [folder.resolve() for folder in folders]
        # Desktop clients and containers start servers in the root folder, which nobody means to share.
        if not folders and Path.cwd().name:
            self._folders = [Path.cwd()]

    def __str__(self) -> str:
        return ", ".join(map(str, self._folders)) or "no folder"

    def read(self, name: str) -> bytes:
        """The bytes of a regular file. A relative `name` starts from the first folder."""
        try:
            return _read(self._locate(name))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise TuckawayError(
                f"Cannot read {name[:300]!r}: {cause}. Give the path of a file under {self}, or pass its "
                "content as `text`."
            ) from None

    def _locate(self, name: str) -> Path:
        path = Path(os.path.realpath(Path(*self._folders[:1], os.path.expanduser(name.strip()))))
        # This comes before opening, so that the reply does not tell which files exist outside.
        if not any(path.is_relative_to(folder) for folder in self._folders):
            raise ValueError("it is outside the folders that the server was given with --allow")
        # These hold other namespaces' data, and closing one would drop this process's SQLite locks on it.
        if path.match("v[0-9]*-*/*/cache.db*"):
            raise ValueError("it is part of a Tuckaway store")
        return path


def _read(path: Path) -> bytes:
    with open(path, "rb", opener=_open_without_links) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("it is not a regular file")
        # The limit is checked on what was read as well, since a log can grow meanwhile.
        if status.st_size > MAX_BYTES or len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB")
        return data


def _open_without_links(path: str, flags: int) -> int:
    """Open a resolved path a step at a time, so that a link swapped in since it was checked is refused."""
    if os.open not in os.supports_dir_fd:
        return os.open(path, flags)
    step = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    root, *folders = Path(path).parent.parts
    parent = os.open(root, step)
    try:
        for folder in folders:
            parent, above = os.open(folder, step, dir_fd=parent), parent
            os.close(above)
        # Without O_NONBLOCK, a named pipe would wait for a writer.
        return os.open(Path(path).name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    finally:
        os.close(parent)
