"""Claude Code's PostToolUse hook.

It starts afresh after every tool call, so a small result must get through before anything heavy is
imported. It never folds: it cannot tell what the asking agent still has in its context.
"""

import json
import sys

from .._model.limits import SMALL_TOKENS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._compressor import Compressor

_WORTH_STARTING = 10 * SMALL_TOKENS
"""Characters. A shorter result has too little to save to pay for loading the tokenizer."""

_BASH_INLINE = 30_000
"""Characters. Claude Code moves longer output to a file and shows a preview."""


def main() -> None:
    """Read one event on standard input, and print the replacement for its result, if there is one."""
    try:
        output = _replacement(json.loads(sys.stdin.buffer.read()))
    except Exception as error:
        # Printing nothing and exiting 0 leaves the agent with the result as it was.
        print(f"tuckaway hook: the result was left unchanged: {error}", file=sys.stderr)
        return
    if output is not None:
        reply = {"hookEventName": "PostToolUse", "updatedToolOutput": output}
        print(json.dumps({"hookSpecificOutput": reply}))


def _replacement(event: "dict[str, Any]") -> object:
    name, response = event["tool_name"], event.get("tool_response")
    if event["hook_event_name"] != "PostToolUse" or len(str(response)) < _WORTH_STARTING:
        return None
    if name == "Bash":
        return _for_bash(event)
    if name.startswith("mcp__") and not name.startswith("mcp__tuckaway__"):
        return _for_mcp(event)
    return None


def _for_bash(event: "dict[str, Any]") -> object:
    response = dict(event["tool_response"])
    if response.get("isImage"):
        return None
    output = response["stdout"]
    # With these two fields left in, the view would be cut to a preview like the output it replaces.
    response.pop("persistedOutputSize", None)
    if whole := response.pop("persistedOutputPath", None):
        with open(whole, "rb") as file:
            output = file.read()
    view = _compressor(event).compress(output, tool=event["tool_input"]["command"])
    if view.fidelity == "verbatim" or len(view.text) > _BASH_INLINE:
        return None
    return response | {"stdout": view.text}


def _for_mcp(event: "dict[str, Any]") -> object:
    from .._model.call import Call
    from .._providers.content import rewrite_content

    compressor, response = _compressor(event), event["tool_response"]
    call = Call(event["tool_name"], event["tool_input"])
    content = rewrite_content(response, lambda text: compressor._view(text, call).text)
    if content is response:
        return None
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _compressor(event: "dict[str, Any]") -> "Compressor":
    from .._compressor import Compressor

    # A subagent may have been given no `retrieve`, so nothing is left out of what it reads.
    return Compressor(lossless=True if "agent_id" in event else None)
