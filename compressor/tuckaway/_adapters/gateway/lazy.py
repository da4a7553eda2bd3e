"""A search tool and a call tool that stand in for a server's many definitions."""

import json
import re
import sqlite3
import textwrap
from contextlib import closing
from difflib import get_close_matches
from typing import Any

from .marks import is_app_only, needs_the_client

SEARCH, CALL = "search_tools", "call_tool"

_MATCHES = 5
_NAMES_SHARE = 0.04
"""How much of the hidden definitions' size goes on naming them, so that a model knows what to look for."""

_SHOWN = ("name", "description", "inputSchema", "annotations")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]+")


def definitions(tools: list[dict[str, Any]]) -> list[dict[str, Any]]:
    width = max(80, int(len(json.dumps(tools)) * _NAMES_SHARE))
    names = textwrap.shorten(_names(tools), width, placeholder=" …")
    search = {
        "name": SEARCH,
        "description": f"Get the definitions of this server's {len(tools)} tools, by name or keywords. "
        f"An empty query lists every name. Tools: {names}",
        "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}},
        "annotations": {"readOnlyHint": True},
    }
    call = {
        "name": CALL,
        "description": f"Call a tool found with {SEARCH}.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "name": {"type": "string"},
                "arguments": {"type": "object", "additionalProperties": True},
            },
            "required": ["name"],
        },
    }
    return [search, call]


def search(tools: list[dict[str, Any]], query: str) -> str:
    """The best definitions, one a line. A query made of tools' names gets just those."""
    terms = set(query.replace(",", " ").split())
    found = [tool for tool in tools if tool["name"] in terms]
    if len(found) < len(terms):
        found = _ranked(tools, query)
    if not found:
        miss = "No tool matches. " if terms else ""
        return f"{miss}The {len(tools)} tools are: {_names(tools)}"
    shown = ({key: tool[key] for key in _SHOWN if key in tool} for tool in found)
    return "\n".join(json.dumps(tool, ensure_ascii=False, separators=(",", ":")) for tool in shown)


def problem_with(tools: list[dict[str, Any]], arguments: dict[str, Any]) -> str | None:
    """What is wrong with the arguments of the call tool, in words for the model."""
    name = arguments.get("name")
    for tool in tools:
        if tool["name"] == name and is_app_only(tool):
            return f"{name} is for the server's app alone. A model cannot call it."
        if tool["name"] == name and needs_the_client(tool):
            return f"{name} cannot be called through {CALL}. It is listed as a tool: call it directly."
    names = [tool["name"] for tool in tools if not is_app_only(tool)]
    if name not in names:
        close = get_close_matches(str(name), names)
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        return f"There is no tool named {name!r}.{hint} Use {SEARCH} to find one."
    if not isinstance(arguments.get("arguments") or {}, dict):
        return f"`arguments` must be an object that fits the inputSchema of {name}."
    return None


def _names(tools: list[dict[str, Any]]) -> str:
    return " ".join(tool["name"] for tool in tools)


def _ranked(tools: list[dict[str, Any]], query: str) -> list[dict[str, Any]]:
    words = " OR ".join(f'"{word}"' for word in _WORD.findall(query))
    if not words:
        return []
    rows = [(" ".join(_WORD.findall(tool["name"])), tool.get("description")) for tool in tools]
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("create virtual table tools using fts5(name, description, tokenize=porter)")
        index.executemany("insert into tools values (?, ?)", rows)
        # A word in the name counts for five in the description.
        best = "select rowid from tools(?) order by bm25(tools, 5, 1), rowid limit ?"
        return [tools[row - 1] for (row,) in index.execute(best, (words, _MATCHES))]
