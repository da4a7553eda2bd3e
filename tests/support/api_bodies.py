"""Whole requests to each model API, as the proxy hands them on."""

import json
from collections.abc import Callable
from typing import NamedTuple

from support.tool_results import anthropic_turn, chat_turn, gemini_turn, responses_turn
from tuckaway._adapters.api_requests import rewrite_request
from tuckaway._retrieve.definition import tool_definition

THINKING = {"type": "thinking", "thinking": "hm", "signature": "sig"}


def bedrock_turn(call_id, text, name="logs", arguments="{}"):
    call = {"toolUseId": call_id, "name": name, "input": json.loads(arguments)}
    return [
        {"role": "assistant", "content": [{"toolUse": call}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": call_id, "content": [{"text": text}]}}]},
    ]


def thinking_turn(*arguments):
    """An Anthropic turn that opens with signed thinking."""
    ask, answer = anthropic_turn(*arguments)
    return [ask | {"content": [THINKING, *ask["content"]]}, answer]


def our_tool(name="retrieve"):
    return tool_definition("gemini", name)


def _with_schema_as(field, tools):
    return [{field if key == "parameters" else key: value for key, value in tool.items()} for tool in tools]


def _tool_config(tools):
    specs = [{"name": tool["name"], "inputSchema": {"json": tool["parameters"]}} for tool in tools]
    return {"toolConfig": {"tools": [{"toolSpec": spec} for spec in specs]}}


class Api(NamedTuple):
    path: str
    history: str
    turn: Callable
    offer: Callable
    """From tools with a name and `parameters`, the fields of a request that declare them."""


ANTHROPIC = Api(
    "/v1/messages",
    "messages",
    anthropic_turn,
    lambda tools: {"tools": _with_schema_as("input_schema", tools)},
)
CHAT = Api(
    "/v1/chat/completions",
    "messages",
    chat_turn,
    lambda tools: {"tools": [{"type": "function", "function": tool} for tool in tools]},
)
RESPONSES = Api("/v1/responses", "input", responses_turn, lambda tools: {"tools": tools})
GEMINI = Api(
    "/v1beta/models/m:generateContent",
    "contents",
    gemini_turn,
    lambda tools: {"tools": [{"functionDeclarations": _with_schema_as("parametersJsonSchema", tools)}]},
)
CONVERSE = Api("/model/m/converse", "messages", bedrock_turn, _tool_config)


def post(compressor, api, history, tools=None, **fields):
    """Rewrite a request. It offers `retrieve`, unless `tools` says otherwise."""
    body = {api.history: history, **api.offer([our_tool()] if tools is None else tools), **fields}
    return rewrite_request(compressor, api.path, json.dumps(body).encode())


def history_sent(api, rewritten):
    return json.loads(rewritten.body)[api.history]
