"""The tools that a request offers: whether ours is among them, and whose results a view would spoil."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .._calls.call import Call

_OUR_NAME = re.compile(r"(?:^|[_.:/-])retrieve$")
"""Clients put a server's name in front: `mcp__files__retrieve`, `mcp_files_retrieve`, `files_retrieve`."""
_OUR_PARAMETERS = {"ref", "sql", "grep", "lines"}
"""Many agents have a `retrieve` of their own, so the name is not enough."""
_TOOL_SEARCH = re.compile(r"tool_?search", re.IGNORECASE)
_GROUPS = ("tools", "function", "custom", "functionDeclarations", "function_declarations", "toolSpec")
"""The fields under which one provider or another nests definitions."""


class Tools:
    def __init__(self, retrieve: str | None) -> None:
        """`retrieve` is a name that the caller says is on offer."""
        self.any_declared = False
        self.called_by_programs = False
        """Whether a program of the model's may call a tool, and parse its result."""
        self._ours = {retrieve} if retrieve else set()
        self._loaded = [retrieve] if retrieve else []
        self._deferred: list[str] = []
        self._searchable = False
        self._with_output_schema: set[str] = set()

    @property
    def retrieve(self) -> str | None:
        """The name under which the model can call our tool now."""
        within_reach = self._loaded or (self._deferred if self._searchable else [])
        return within_reach[-1] if within_reach else None

    def declare(self, definitions: Any, *, loaded: bool = False) -> None:
        """Take note of definitions in any provider's format. `loaded` overrides their `defer_loading`."""
        for tool in _definitions(definitions):
            self.any_declared = True
            name = str(tool.get("name") or "")
            if _OUR_NAME.search(name) and _has_our_parameters(tool):
                self._ours.add(name)
                (self._deferred if tool.get("defer_loading") and not loaded else self._loaded).append(name)
            if tool.get("output_schema"):
                self._with_output_schema.add(name)
            if any(caller != "direct" for caller in tool.get("allowed_callers") or ()):
                self.called_by_programs = True
            if _TOOL_SEARCH.search(f"{name} {tool.get('type')}"):
                self._searchable = True

    def add(self, name: str) -> None:
        if name in self._ours:
            self._loaded.append(name)

    def remove(self, name: str) -> None:
        self._loaded = [other for other in self._loaded if other != name]
        self._deferred = [other for other in self._deferred if other != name]

    def must_stay_exact(self, call: Call, content: Any) -> bool:
        """Whether a result has to keep to its tool's schema. If its call is absent, whether it might."""
        if call.tool:
            return call.tool in self._with_output_schema
        could_be_json = isinstance(content, str) and content.lstrip().startswith(("{", "[", '"'))
        return self.called_by_programs or (could_be_json and bool(self._with_output_schema))


def _definitions(node: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(node, (list, tuple)):
        for item in node:
            yield from _definitions(item)
    elif isinstance(node, Mapping):
        yield node
        for group in _GROUPS:
            if group in node:
                yield from _definitions(node[group])


def _has_our_parameters(node: Mapping[str, Any]) -> bool:
    """Each provider has its own field for the schema, and Bedrock nests it one deeper."""
    properties = node.get("properties")
    if isinstance(properties, Mapping):
        return properties.keys() >= _OUR_PARAMETERS
    return any(_has_our_parameters(value) for value in node.values() if isinstance(value, Mapping))
