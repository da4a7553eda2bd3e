"""Finding the files that hold recorded runs: clients' transcripts, and saved lists of messages."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._model.errors import TuckawayError
from .claude_code import ClaudeCode
from .codex import Codex
from .message_list import MessageList

MANIFEST = "manifest.json"
CLIENTS = (ClaudeCode, Codex)
_TRANSCRIPT_SUFFIXES = (".jsonl", ".jsonl.gz", ".jsonl.zst")


class RunFile(NamedTuple):
    path: Path
    name: str = ""
    facts: Mapping[str, Any] | None = None
    """Its entry in a manifest."""

    @property
    def is_transcript(self) -> bool:
        """Any file that is not named as JSON is read as one."""
        return self.path.suffix.lower() != ".json"

    @property
    def size(self) -> int:
        """Zero for a file that a manifest lists and that is missing. Reading it says so."""
        return self.path.stat().st_size if self.path.is_file() else 0

    def message_list(self) -> MessageList | None:
        """None for JSON of another kind, unless a manifest says that it is a run."""
        try:
            run = MessageList.of(self.name, _json_in(self.path), self.facts or {})
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise TuckawayError(
                f"Cannot read {self.path} as messages of Anthropic's API or Chat Completions: {error!r}."
            ) from None
        if self.facts and not run:
            raise TuckawayError(f'{self.path} is not a run. It needs "messages", with a reply of the model.')
        return run


def find_runs(paths: Sequence[Path] = ()) -> list[RunFile]:
    """The files at or under `paths`. With none, the transcripts in the clients' own folders."""
    places = paths or [folder for client in CLIENTS for folder in client.folders()]
    files: dict[Path, RunFile] = {}
    for place in places:
        for file in files_in(place):
            if paths or file.is_transcript:
                files.setdefault(file.path.resolve(), file)
    if not files:
        raise TuckawayError(
            f"Found no run in {', '.join(map(str, places))}. Give the path of a Claude Code or Codex "
            'transcript (*.jsonl), of a JSON file with "messages", or of a folder that holds some.'
        )
    return list(files.values())


def files_in(place: Path) -> list[RunFile]:
    """The files that a folder's manifest lists. With no manifest, all that may be runs."""
    if place.is_file():
        # Claude Code keeps a session's sub-agents in a folder named after its file.
        helpers = _named_like_runs(place.with_suffix("") / "subagents")
        return [RunFile(place, place.name), *(file for file in helpers if file.is_transcript)]
    if not (manifest := place / MANIFEST).is_file():
        return _named_like_runs(place)
    try:
        return [RunFile(place / entry["path"], entry["path"], entry) for entry in _json_in(manifest)]
    except (LookupError, TypeError):
        raise TuckawayError(f'{manifest} must be a list of entries like {{"path": "run.json"}}.') from None


def _named_like_runs(folder: Path) -> list[RunFile]:
    named = (
        path for path in folder.rglob("*") if path.name.lower().endswith((".json", *_TRANSCRIPT_SUFFIXES))
    )
    return [RunFile(path, path.relative_to(folder).as_posix()) for path in sorted(named) if path.is_file()]


def _json_in(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise TuckawayError(f"Cannot read {file} as JSON: {error}") from None
