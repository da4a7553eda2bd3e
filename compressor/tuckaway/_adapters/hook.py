"""Claude Code's PostToolUse hook.

It starts afresh after every tool call, so a small result must get through before anything heavy is
imported. It never folds: it cannot tell what the asking agent still has in its context. So `wrap`, which
runs this module as its hook, leaves every result to the proxy but those that the proxy would not see whole.
"""

import json
import os
import re
import sys

from .._model.limits import MIN_BUDGET, SMALL_TOKENS
from .._runtime.switch import is_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._compressor import Compressor

SHELL_TOOLS = ("Bash", "PowerShell")

WORTH_STARTING = 10 * SMALL_TOKENS
"""Characters. A shorter result has too little to save to pay for loading the tokenizer."""

_SHOWN_BY_DEFAULT = 30_000
"""Characters. Claude Code moves longer output to a file and shows a preview."""

_MCP_SHOWN = 45_000
"""Characters. Somewhat above this, Claude Code does the same with an MCP result."""

_CHARACTERS_PER_TOKEN = 4
"""More than most views have, so that a budget reckoned with it gives a view that fits."""

_RUNS_TUCKAWAY = r"""\btuckaway(?:\.exe)?['"]?\s+(?:run|compress|retrieve|show)\b"""
"""Commands whose output is already what the user asked Tuckaway for."""


def main(wrap_options: "dict[str, Any] | None" = None) -> None:
    """Read one event on standard input, and print the replacement for its result, if there is one."""
    try:
        event = json.loads(sys.stdin.buffer.read())
        left_to_proxy = wrap_options is not None and not _would_be_cut(event)
        output = None if left_to_proxy else _replacement(event, wrap_options or {})
    except Exception as error:
        # Printing nothing and exiting 0 leaves the agent with the result as it was.
        print(f"tuckaway hook: the result was left unchanged: {error}", file=sys.stderr)
        return
    if output is not None:
        reply = {"hookEventName": "PostToolUse", "updatedToolOutput": output}
        print(json.dumps({"hookSpecificOutput": reply}))


def _would_be_cut(event: "dict[str, Any]") -> bool:
    response = event["tool_response"]
    if event["tool_name"] in SHELL_TOOLS:
        return "persistedOutputPath" in response
    return len(str(response)) > _MCP_SHOWN


def _replacement(event: "dict[str, Any]", options: "dict[str, Any]") -> object:
    name, response = event["tool_name"], event.get("tool_response")
    if event["hook_event_name"] != "PostToolUse" or len(str(response)) < WORTH_STARTING or is_off():
        return None
    if name in SHELL_TOOLS:
        return _for_shell(event, options)
    if name.startswith("mcp__") and not name.startswith("mcp__tuckaway__"):
        return _for_mcp(event, options)
    return None


def _for_shell(event: "dict[str, Any]", options: "dict[str, Any]") -> object:
    response, command = dict(event["tool_response"]), event["tool_input"]["command"]
    if response.get("isImage") or re.search(_RUNS_TUCKAWAY, command):
        return None
    from .._calls.call import Call

    output = response["stdout"]
    room, most_tokens = _room_for_a_view(output), None
    # With these two fields left in, the view would be cut to a preview like the output it replaces.
    response.pop("persistedOutputSize", None)
    if whole := response.pop("persistedOutputPath", None):
        most_tokens = max(MIN_BUDGET, room // _CHARACTERS_PER_TOKEN)
        with open(whole, "rb") as file:
            output = file.read()
    compressor = _compressor(event, options, most_tokens)
    view = compressor._view(output, Call("", command), delivered=lambda view: len(view.text) <= room)
    return None if view.fidelity == "verbatim" else response | {"stdout": view.text}


def _room_for_a_view(stdout: str) -> int:
    """How many characters Claude Code is sure to show, whatever its `bashOutputMaxChars` is.

    It cuts `stdout` at that setting, unless BASH_MAX_OUTPUT_LENGTH has made it read more than it shows.
    """
    return min(len(stdout), _SHOWN_BY_DEFAULT) if os.environ.get("BASH_MAX_OUTPUT_LENGTH") else len(stdout)


def _for_mcp(event: "dict[str, Any]", options: "dict[str, Any]") -> object:
    from .._calls.call import Call
    from .._providers.content import rewrite_content

    compressor, response = _compressor(event, options), event["tool_response"]
    call = Call(event["tool_name"], event["tool_input"])
    content = rewrite_content(response, lambda text: compressor._view(text, call).text)
    if content is response:
        return None
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _compressor(
    event: "dict[str, Any]", options: "dict[str, Any]", most_tokens: int | None = None
) -> "Compressor":
    from .._compressor import Compressor
    from .._config import Settings

    # The agent may have changed folder. The settings and the store must be those that `retrieve` has.
    os.chdir(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    settings = Settings.load()._with(**options)
    budget = min(settings.budget, most_tokens or settings.budget)
    # A subagent, or a session started with --agent, has its own list of tools, which may lack `retrieve`.
    is_agent = "agent_id" in event or "agent_type" in event
    return Compressor(budget, lossless=is_agent or settings.lossless, settings=settings)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
