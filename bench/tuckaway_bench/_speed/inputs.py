"""Seeded inputs of any size. Each seed gives other content, so that no compressor has seen it before."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle
from typing import Any

from .._data.cases import Message
from .._data.synthetic import issues, log_lines, search_hits


def generate(kind: str, size: int, seed: int = 99) -> str:
    """About `size` bytes of this kind. JSON, CSV and YAML hold the same records."""
    return _KINDS[kind](size, seed)


def history(results: int, size: int) -> list[Message]:
    """An agent's run of this many calls, whose results are logs, JSON and search hits in turn."""
    messages: list[Message] = [{"role": "user", "content": "Find out why the shop is slow."}]
    for number, kind in zip(range(results), cycle(("log", "json", "search"))):
        function = {"name": f"get_{kind}", "arguments": json.dumps({"page": number})}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": generate(kind, size, number)})
    return messages


def hook_event(output: str) -> str:
    """What Claude Code gives a hook after a shell command."""
    return json.dumps(
        {
            "session_id": "speed",
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "docker logs shop"},
            "tool_use_id": "call_1",
            "tool_response": {"stdout": output, "stderr": "", "interrupted": False},
        }
    )


def _json(size: int, seed: int) -> str:
    return '{"items": [' + ",\n".join(_up_to(size, map(json.dumps, issues(seed)))) + "]}"


def _csv(size: int, seed: int) -> str:
    def row(record: dict[str, Any]) -> Iterable[object]:
        return (record | {"user": record["user"]["login"], "labels": " ".join(record["labels"])}).values()

    rows = chain([next(issues(seed)).keys()], map(row, issues(seed)))
    return "".join(_up_to(size, (",".join(map(str, cells)) + "\n" for cells in rows)))


def _yaml(size: int, seed: int) -> str:
    def item(record: dict[str, Any]) -> str:
        return "- " + "\n  ".join(_yaml_lines(record)) + "\n"

    return "items:\n" + "".join(_up_to(size, map(item, issues(seed))))


def _yaml_lines(record: dict[str, Any]) -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from (f"{name}:", *(f"  {line}" for line in _yaml_lines(value)))
        elif isinstance(value, list) and value:
            yield from (f"{name}:", *(f"- {member}" for member in value))
        else:
            yield f"{name}: {value if isinstance(value, str) else json.dumps(value)}"


def _up_to(size: int, parts: Iterable[str]) -> Iterator[str]:
    for part in parts:
        yield part
        size -= len(part)
        if size <= 0:
            return


_KINDS: dict[str, Callable[[int, int], str]] = {
    "log": lambda size, seed: "".join(_up_to(size, log_lines(seed))),
    "search": lambda size, seed: "".join(_up_to(size, search_hits(seed))),
    "json": _json,
    "csv": _csv,
    "yaml": _yaml,
}
