"""What a tool's definition asks of the client."""

from typing import Any

from ..._providers.content import field


def has_app(tool: dict[str, Any]) -> bool:
    """Whether the client draws an MCP App from the tool's `structuredContent`."""
    meta = tool.get("_meta")
    return bool(field(field(meta, "ui"), "resourceUri") or field(meta, "ui/resourceUri"))


def is_app_only(tool: dict[str, Any]) -> bool:
    """Whether the tool is for an app's own code, and hidden from the model."""
    visibility = field(field(tool.get("_meta"), "ui"), "visibility")
    return isinstance(visibility, list) and "model" not in visibility


def needs_the_client(tool: dict[str, Any]) -> bool:
    """Whether the client must know that this tool is called: to ask the user, draw an app or await a task."""
    asks_the_user = field(tool.get("_meta"), "anthropic/requiresUserInteraction")
    runs_as_a_task = field(tool.get("execution"), "taskSupport") == "required"
    return bool(asks_the_user) or runs_as_a_task or has_app(tool) or is_app_only(tool)
