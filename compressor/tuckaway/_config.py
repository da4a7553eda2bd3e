"""Finding and reading `tuckaway.toml`."""

import logging
import os
import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_config_dir
from pydantic import ValidationError

from ._model import settings
from ._model.errors import TuckawayError

FILE_NAME = "tuckaway.toml"


class Settings(settings.Settings, frozen=True):
    """Everything that `tuckaway.toml` can hold, given as arguments or loaded from that file."""

    @staticmethod
    def load(path: str | os.PathLike[str] | None = None) -> "Settings":
        """Read `path`, else the file that `TUCKAWAY_CONFIG` names, else the nearest `tuckaway.toml`.

        A mistake in `path` raises. A mistake in the others is logged as a warning, and the rest applies.
        """
        loaded, problem = read(path or find_file())
        if problem and path:
            raise TuckawayError(problem)
        if problem:
            logging.getLogger("tuckaway").warning("tuckaway: %s. Going on without it.", problem)
        return loaded


def find_file() -> str | None:
    """The settings file that applies here, if there is one."""
    try:
        folders = [Path.cwd(), *Path.cwd().parents]
    except OSError:  # the working folder was deleted
        folders = []
    folders.append(Path(user_config_dir("tuckaway", appauthor=False)))
    files = (str(folder / FILE_NAME) for folder in folders)
    return os.environ.get("TUCKAWAY_CONFIG") or next(filter(os.path.isfile, files), None)


def read(file: str | os.PathLike[str] | None) -> tuple[Settings, str | None]:
    """The settings that are sound in a file, and what is wrong with the others."""
    if file is None:
        return Settings(), None
    try:
        values = tomllib.loads(Path(os.path.expanduser(file)).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        return Settings(), f"Cannot read {file} as UTF-8 TOML: {error}"
    sound, problems = _sound_part(values)
    return sound, f"Bad setting in {file}. {'. '.join(problems)}" if problems else None


def _sound_part(values: dict[str, Any]) -> tuple[Settings, list[str]]:
    """Take mistakes out of `values`, one at a time, until the rest is accepted."""
    problems: list[str] = []
    while True:
        try:
            return Settings.model_validate(values), problems
        except ValidationError as error:
            # Taking out the last one first keeps the numbers of the rules before it true.
            mistake = error.errors()[-1]
            problems.insert(0, settings.described(mistake))
            _remove(values, *(mistake["loc"][:-1] if mistake["type"] == "missing" else mistake["loc"]))


def _remove(values: Any, key: str | int, *deeper: str | int) -> None:
    if deeper:
        _remove(values[key], *deeper)
    else:
        del values[key]
