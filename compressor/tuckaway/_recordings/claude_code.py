"""Claude Code's transcripts.

A reply is written as one record for each of its blocks. Each repeats the reply's id and its usage so far, and
results of the first calls can come between them. Sub-agents have files of their own, except in old versions.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .._calls.call import Call
from .recording import Recording, Session, Thread, text_of, usage_of

_NOT_A_MODEL = "<synthetic>"
"""Marks a reply that the client made up, such as the text of an API error."""


class ClaudeCode:
    name = "Claude Code"

    def __init__(self, file: Path, deliver: Callable[[Recording], object]) -> None:
        self._file, self._deliver = file, deliver
        self._threads: dict[str, Thread] = {}
        self._agent_of: dict[str, str] = {}
        """By each record's uuid, the agent that it belongs to."""

    @staticmethod
    def folders() -> list[Path]:
        if chosen := os.environ.get("CLAUDE_CONFIG_DIR"):
            return [Path(chosen).expanduser() / "projects"]
        return [Path.home() / ".claude" / "projects", Path.home() / ".config" / "claude" / "projects"]

    @staticmethod
    def wrote(record: Mapping[str, Any]) -> bool:
        return "parentUuid" in record or (record.get("type") in ("user", "assistant") and "message" in record)

    def read(self, record: Mapping[str, Any]) -> None:
        uuid, agent = record.get("uuid"), self._agent(record)
        if uuid in self._agent_of:
            return
        if uuid:
            self._agent_of[uuid] = agent
        if record.get("subtype") == "compact_boundary" or record.get("isCompactSummary"):
            self._thread(agent, record).end_context()
        if record.get("type") == "user":
            _read_prompt(self._thread(agent, record), record["message"]["content"])
        elif record.get("type") == "assistant" and record["message"].get("model") != _NOT_A_MODEL:
            _read_reply(self._thread(agent, record), record)

    def close(self) -> None:
        for thread in self._threads.values():
            thread.end_context()

    def _agent(self, record: Mapping[str, Any]) -> str:
        """Empty for the main agent. A sub-agent with no id is known by the first record of its chain."""
        if not record.get("isSidechain"):
            return str(record.get("parent_tool_use_id") or "")
        parent = record.get("parentUuid") or record.get("logicalParentUuid") or ""
        return str(record.get("agentId") or self._agent_of.get(parent) or record.get("uuid"))

    def _thread(self, agent: str, record: Mapping[str, Any]) -> Thread:
        if agent not in self._threads:
            session = Session(self.name, str(self._file), text_of(record.get("cwd")))
            self._threads[agent] = Thread(session, self._deliver)
        thread = self._threads[agent]
        # A resumed session starts with records that carry the id of the one it continues.
        thread.session.id = text_of(record.get("sessionId")) or thread.session.id
        return thread


def _read_prompt(thread: Thread, content: Any) -> None:
    for block in _blocks(content):
        if block["type"] == "tool_result":
            thread.output(block["tool_use_id"], text_of(block.get("content")), bool(block.get("is_error")))
        elif text := text_of([block]):
            thread.prompt(text)


def _read_reply(thread: Thread, record: Mapping[str, Any]) -> None:
    message, turn = record["message"], thread.last
    reply_id = text_of(message.get("id") or record.get("requestId") or record.get("uuid"))
    if not turn or not reply_id or turn.id != reply_id:
        turn = thread.begin_turn(text_of(message.get("model")), record.get("timestamp"))
        turn.id = reply_id
    if (usage := usage_of(message.get("usage"))) and (not turn.usage or usage.output > turn.usage.output):
        turn.usage = usage
    for block in _blocks(message["content"]):
        if block["type"] == "tool_use":
            thread.call(block["id"], Call(text_of(block["name"]), block.get("input")))
        elif block["type"] in ("thinking", "redacted_thinking"):
            # Claude signs all its thinking, but a transcript that was shared may have had that blanked.
            turn.signed |= "claude" in turn.model or bool(block.get("signature") or block.get("data"))
        elif (text := text_of([block])) and text not in turn.said:
            turn.said.append(text)


def _blocks(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [{"type": "text", "text": content}]
