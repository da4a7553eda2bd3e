"""Codex's rollouts.

A reply has no id. It is the items between two things that the client added, and its usage is a `token_count`
event, which by version comes before the items, after them, or after their results. That event is repeated
whenever a rate limit changes, and a fork starts with a copy of its parent's records.
"""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .._calls.call import Call
from .recording import Recording, Session, Thread, Turn, text_of, usage_of

_ARGUMENTS = {"function_call": "arguments", "custom_tool_call": "input", "local_shell_call": "action"}
_OUTPUTS = ("function_call_output", "custom_tool_call_output")


class Codex:
    name = "Codex"

    def __init__(self, file: Path, deliver: Callable[[Recording], object]) -> None:
        self._thread = Thread(Session(self.name, str(file)), deliver)
        self._introduced = False
        self._model = ""
        self._totals: set[str] = set()
        self._timestamp: object = None

    @staticmethod
    def folders() -> list[Path]:
        home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()
        return [home / "sessions", home / "archived_sessions"]

    @staticmethod
    def wrote(record: Mapping[str, Any]) -> bool:
        return record.get("type") in ("session_meta", "turn_context", "response_item") and "payload" in record

    def read(self, record: Mapping[str, Any]) -> None:
        kind, payload = record.get("type"), record.get("payload", {})
        self._timestamp = record.get("timestamp")
        if kind == "session_meta" and not self._introduced:
            self._introduce(payload)
        elif kind == "turn_context":
            self._model = text_of(payload.get("model"))
        elif kind == "compacted":
            self._thread.end_context()
        elif kind == "response_item":
            self._read_item(payload)
        elif kind == "event_msg" and payload["type"] == "token_count" and payload.get("info"):
            self._read_usage(payload["info"])

    def close(self) -> None:
        self._thread.end_context()

    def _introduce(self, meta: Mapping[str, Any]) -> None:
        self._introduced, session = True, self._thread.session
        parent: Any = meta
        for name in ("source", "subagent", "thread_spawn", "parent_thread_id"):
            parent = parent.get(name) if isinstance(parent, Mapping) else None
        session.id, session.folder = text_of(parent or meta.get("id")) or session.id, text_of(meta.get("cwd"))
        self._thread.system = text_of([meta.get("base_instructions")]) or text_of(meta.get("instructions"))

    def _read_item(self, item: Mapping[str, Any]) -> None:
        kind, thread = item["type"], self._thread
        if kind in _OUTPUTS:
            output = item["output"]
            thread.output(item["call_id"], text_of(output["content"] if isinstance(output, dict) else output))
        elif kind in _ARGUMENTS and not thread.knows(item["call_id"]):
            self._replying()
            thread.call(item["call_id"], Call(text_of(item.get("name")) or "shell", item[_ARGUMENTS[kind]]))
        elif kind == "message" and item["role"] == "assistant":
            self._replying().said.append(text_of(item["content"]))
        elif kind == "message":
            thread.prompt(text_of(item["content"]))

    def _replying(self) -> Turn:
        if self._thread.last and not self._thread.awaits_reply:
            return self._thread.last
        return self._thread.begin_turn(self._model, self._timestamp)

    def _read_usage(self, info: Mapping[str, Any]) -> None:
        # The session's running total tells a request from all others, in this file and in its forks.
        total, usage = (
            json.dumps(info["total_token_usage"], sort_keys=True),
            usage_of(info["last_token_usage"]),
        )
        if total in self._totals or not usage:
            return
        self._totals.add(total)
        turn = self._thread.last
        if not turn or turn.usage:
            turn = self._thread.begin_turn(self._model, self._timestamp)
        turn.usage, turn.id = usage, total
