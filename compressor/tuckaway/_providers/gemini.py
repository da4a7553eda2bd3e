"""Google's Gemini: `generateContent`, whose parts have no type, and Interactions, whose steps do."""

from collections.abc import Mapping
from typing import Any

from .content import FEW, Path, Rewrite, field, rewrite_data, with_field
from .reading import Reading

ROUTE = r":(generateContent|streamGenerateContent|countTokens)$|/interactions$"
# With a Google login, Gemini CLI wraps the request in another.
HISTORY = [("contents",), ("request", "contents"), ("generateContentRequest", "contents"), ("input",)]


def read_request(request: Mapping[str, Any], reading: Reading) -> None:
    reading.tools.declare(request.get("tools"))
    if request.get("previous_interaction_id"):
        reading.opening.shown = False


def read_part(part: Any, path: Path, reading: Reading) -> bool:
    """Whether the part was a call or a result. The API and its SDK spell each field in two ways."""
    if field(part, "thoughtSignature") or field(part, "thought_signature"):
        reading.signed_thinking()
    if call := field(part, "functionCall") or field(part, "function_call"):
        reading.call(field(call, "id"), field(call, "name"), field(call, "args"))
        return True
    for spelling in ("functionResponse", "function_response"):
        result = field(part, spelling)
        if isinstance(response := field(result, "response"), Mapping):
            reading.result(
                (*path, spelling, "response"),
                response,
                field(result, "id"),
                field(result, "name"),
                failed=bool(response.get("error")),
                shape=_rewrite_response,
            )
            return True
    return False


def _rewrite_response(response: Mapping[str, Any], rewrite: Rewrite) -> Mapping[str, Any]:
    """A response has to stay an object."""
    flat = not any(isinstance(value, Mapping | list) for value in response.values())
    if len(response) == 1 or (flat and len(response) <= FEW):
        # An envelope, such as {"stdout": ..., "exit_code": 1}: its fields stay.
        for name, value in response.items():
            if isinstance(value, str | Mapping | list):
                response = with_field(response, name, rewrite_data(value, rewrite))
        return response
    view = rewrite_data(response, rewrite)
    return response if view is response else {"error" if response.get("error") else "output": view}


def _result(step: Any, path: Path, reading: Reading) -> None:
    call_id, failed = field(step, "call_id") or field(step, "id"), bool(field(step, "is_error"))
    reading.result((*path, "result"), field(step, "result"), call_id, field(step, "name"), failed=failed)


def _thought(step: Any, _path: Path, reading: Reading) -> None:
    reading.speaker(is_model=True)
    reading.other(step)
    if field(step, "signature"):
        reading.signed_thinking()


# A `function_call` step has the same fields as the Responses item of that type, and is read as one.
STEPS = {"function_result": _result, "thought": _thought}
