"""OpenAI's Responses API, whose history is a flat list of typed items."""

import re
from collections.abc import Mapping
from typing import Any

from .content import Path, field, listed
from .reading import HOUR, Reading, is_claude, is_direct

ROUTE = r"/responses(/compact|/input_tokens)?$"
HISTORY = [("input",)]

_ARGUMENTS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "shell_call": "action",
    "local_shell_call": "action",
    "apply_patch_call": "operation",
}
"""By a call's type, the field that holds its arguments."""
_THINKING_IN_JSON = re.compile(r'"type": ?"(?:redacted_)?thinking"')


def read_request(request: Mapping[str, Any], reading: Reading) -> None:
    reading.tools.declare(request.get("tools"))
    if request.get("previous_response_id") or request.get("conversation"):
        reading.opening.shown = False
    reading.forgetful |= request.get("truncation") == "auto"
    if request.get("prompt_cache_retention") == "in_memory":
        reading.longest_cache = HOUR


def _call(item: Any, _path: Path, reading: Reading) -> None:
    kind = field(item, "type")
    hosted = field(field(item, "environment"), "type") not in (None, "local")
    reading.speaker(is_model=True)
    reading.call(
        _call_id(item),
        field(item, "name") or kind.removesuffix("_call"),
        field(item, _ARGUMENTS[kind]),
        for_model=is_direct(item) and not hosted,
    )


def _output(item: Any, path: Path, reading: Reading) -> None:
    if is_direct(item):
        failed = field(item, "status") == "failed"
        output = field(item, "output")
        reading.result((*path, "output"), output, _call_id(item), field(item, "name"), failed=failed)


def _shell_output(item: Any, path: Path, reading: Reading) -> None:
    for index, command in enumerate(listed(item, "output") if is_direct(item) else ()):
        outcome = field(command, "outcome")
        failed = field(outcome, "type") == "timeout" or bool(field(outcome, "exit_code"))
        for stream in ("stdout", "stderr"):
            reading.result(
                (*path, "output", index, stream), field(command, stream), _call_id(item), failed=failed
            )


def _reasoning(item: Any, path: Path, reading: Reading) -> None:
    reading.speaker(is_model=True)
    blocks = listed(field(item, "provider_data"), "thinking_blocks")  # the Agents SDK's copy of LiteLLM's
    signed = str(field(item, "encrypted_content") or field(item, "signature") or blocks or "")
    source = f"{reading.model} {field(field(item, 'provider_data'), 'model')} {field(item, 'format')}"
    if signed and (blocks or is_claude(source) or holds_claudes_blocks(signed)):
        reading.claude_thinking(path, field(item, "content"), signed)
        return
    reading.other(item)
    if signed:
        reading.signed_thinking()


def holds_claudes_blocks(encrypted_content: str) -> bool:
    """LiteLLM writes Claude's thinking there as JSON, under any name for the model. OpenAI's is base64."""
    return bool(_THINKING_IN_JSON.search(encrypted_content))


def _compaction(_item: Any, _path: Path, reading: Reading) -> None:
    reading.compaction()


def _more_tools(item: Any, _path: Path, reading: Reading) -> None:
    reading.tools.declare(field(item, "tools"), loaded=field(item, "type") == "tool_search_output")


def _call_id(item: Any) -> str | None:
    call_id: str | None = field(item, "call_id") or field(item, "id")
    return call_id


# The tools that OpenAI runs have other types, and their results must go back as they came.
ITEMS = {
    **dict.fromkeys(_ARGUMENTS, _call),
    "function_call_output": _output,
    "custom_tool_call_output": _output,
    "local_shell_call_output": _output,
    "apply_patch_call_output": _output,
    "shell_call_output": _shell_output,
    "reasoning": _reasoning,
    "compaction": _compaction,
    "additional_tools": _more_tools,
    "tool_search_output": _more_tools,
    "mcp_list_tools": _more_tools,
}
