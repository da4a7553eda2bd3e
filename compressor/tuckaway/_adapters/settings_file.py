"""Edit another program's JSON or TOML settings, keeping all that is not ours as it was."""

import difflib
import json
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from .._model.errors import TuckawayError


@dataclass(frozen=True)
class Change:
    path: Path
    before: str
    """The old settings, laid out as `after` is, so that the two differ only by the edit."""
    after: str
    """Empty when nothing is left, and the file goes."""
    newline: str

    def diff(self) -> str:
        # No context: the neighbouring lines may hold other servers' keys.
        old, new, name = self.before.splitlines(), self.after.splitlines(), str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))

    def write(self) -> None:
        """Replace the file in one step, through any symlink, with its permissions."""
        target = self.path.resolve()
        try:
            if not self.after and not self.path.is_symlink():
                target.unlink()
                return
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder, target.name)
                draft.touch(0o600)
                empty = "{}\n" if self.path.suffix == ".json" else ""
                draft.write_text(self.after or empty, encoding="utf-8", newline=self.newline)
                if target.exists():
                    shutil.copymode(target, draft)
                os.replace(draft, target)
        except (OSError, UnicodeError) as error:
            raise TuckawayError(
                f"Cannot write {self.path}: {error}. Make the change above by hand."
            ) from None


def read(path: Path) -> tuple[Any, str]:
    """The settings in a file, which need not exist, and its text."""
    try:
        saved = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        text = saved.replace("\r\n", "\n")
        return tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}"), saved
    except (OSError, ValueError) as error:
        raise TuckawayError(f"Cannot read {path}: {error}. Nothing was changed. Mend it and retry.") from None


def read_if_sound(path: Path) -> dict[str, Any]:
    """Nothing, for a file that is broken: its own program skips it too, and says so itself."""
    with suppress(TuckawayError):
        return settings if isinstance(settings := read(path)[0], dict) else {}
    return {}


def plan(path: Path, edit: Callable[[Any], None]) -> Change | None:
    """What `edit` would do to the file, which need not exist; None if it does nothing."""
    settings, saved = read(path)
    text = saved.replace("\r\n", "\n")
    before = _dump(settings, text)
    try:
        edit(settings)
    except (AttributeError, TypeError, ValueError) as error:
        advice = "Nothing was changed. Check that its client accepts it"
        raise TuckawayError(f"{path} has a value of the wrong type ({error}). {advice}.") from None
    after = _dump(settings, text)
    # A table added beside dotted keys would capture the keys that follow it.
    if path.suffix == ".toml" and tomllib.loads(after) != settings.unwrap():
        advice = "Nothing was changed. Write each server as a [mcp_servers.NAME] table, and retry"
        raise TuckawayError(f"Cannot edit {path} without disturbing its dotted keys. {advice}.")
    return None if after == before else Change(path, before, after, "\r\n" if "\r\n" in saved else "\n")


def _dump(settings: Any, like: str) -> str:
    if isinstance(settings, tomlkit.TOMLDocument):
        text = settings.as_string().rstrip()
    else:
        indent = re.search(r"^[ \t]+", like, re.MULTILINE)
        text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) if settings else ""
    return text and text + "\n"
