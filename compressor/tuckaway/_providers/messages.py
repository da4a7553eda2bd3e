"""Find the tool results in a conversation: OpenAI Chat Completions or Responses, Anthropic or Gemini.

The formats use different names, so one walk serves them all and needs no telling which it is in. It runs
twice: once to collect the results, and once to put their views in the same places.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._model.call import Call
from .._model.conversation import Conversation, Result
from .._model.errors import TuckawayError
from .content import Rewrite, field, rewrite_content, rewrite_object, unless_same, with_field

# By an item's type, the field that holds a call's arguments or a result's content. The tools that a
# provider runs have other types, and their results must go back as they came.
_ARGUMENTS = {
    "tool_use": "input",
    "function_call": "arguments",
    "custom_tool_call": "input",
    "shell_call": "action",
    "local_shell_call": "action",
    "apply_patch_call": "operation",
}
_CONTENT = {
    "tool_result": "content",
    "function_result": "result",
    "function_call_output": "output",
    "custom_tool_call_output": "output",
    "local_shell_call_output": "output",
    "apply_patch_call_output": "output",
}


def rewrite_history(
    messages: Iterable[Any], texts_for: Callable[[Conversation], list[str]], retrieve: str | None
) -> list[Any]:
    """A new list in which only the text of tool results differs."""
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise TuckawayError(f"Expected a list of messages, and got a {type(messages).__name__}.")
    history = list(messages)
    results: list[Result] = []

    def collect(call_id: str, call: Any, text: str) -> str:
        results.append(Result(text, _describe(call), call_id, walk.turns))
        return text

    walk = _Walk(collect)
    walk.over(history)
    views = iter(texts_for(Conversation(results, walk.turns, retrieve)))
    return _Walk(lambda *_: next(views)).over(history)


class _Walk:
    """One pass over a history, which hands each result's text to `visit` with the call that it answers."""

    def __init__(self, visit: Callable[[str, Any, str], str]) -> None:
        self._visit = visit
        # Gemini and the legacy function role have no ids: calls of one name are answered in order.
        self._unanswered: defaultdict[str, deque[Any]] = defaultdict(deque)
        self._calls: dict[str, Any] = {}
        self._role: str | None = None
        self.turns = 0

    def over(self, history: list[Any]) -> list[Any]:
        return [self._message(message) for message in history]

    def _message(self, message: Any) -> Any:
        role = field(message, "role")
        if role != self._role and role in ("assistant", "model"):
            self._unanswered.clear()
            self.turns += 1
        self._role = role
        if role in ("tool", "function") and field(message, "parts") is None:
            return self._result(message, "content")
        for call in field(message, "tool_calls") or ():
            self._note(field(call, "id"), field(call, "function") or field(call, "custom") or call)
        for name in ("content", "parts"):
            if isinstance(parts := field(message, name), list | tuple):
                message = with_field(message, name, unless_same(parts, [self._item(part) for part in parts]))
        return self._item(message)

    def _item(self, item: Any) -> Any:
        kind = field(item, "type")
        if kind in _ARGUMENTS:
            self._note(field(item, "call_id") or field(item, "id"), item)
        elif kind in _CONTENT:
            return self._result(item, _CONTENT[kind])
        elif kind == "shell_call_output":
            return self._shell_result(item)
        elif call := field(item, "functionCall") or field(item, "function_call"):
            self._note(field(call, "id"), call)
        else:
            for name in ("functionResponse", "function_response"):
                if isinstance(response := field(result := field(item, name), "response"), Mapping):
                    response = rewrite_object(response, self._rewriter(result))
                    return with_field(item, name, with_field(result, "response", response))
        return item

    def _note(self, call_id: str | None, call: Any) -> None:
        if call_id:
            self._calls[call_id] = call
        self._unanswered[field(call, "name")].append(call)

    def _result(self, result: Any, name: str) -> Any:
        return with_field(result, name, rewrite_content(field(result, name), self._rewriter(result)))

    def _shell_result(self, result: Any) -> Any:
        rewrite = self._rewriter(result)
        commands = field(result, "output") or ()
        outputs = []
        for output in commands:
            for stream in ("stdout", "stderr"):
                output = with_field(output, stream, rewrite_content(field(output, stream), rewrite))
            outputs.append(output)
        return with_field(result, "output", unless_same(commands, outputs)) if outputs else result

    def _rewriter(self, result: Any) -> Rewrite:
        ids = (field(result, name) for name in ("tool_call_id", "tool_use_id", "call_id", "id"))
        call_id = next(filter(None, ids), "")
        call = self._calls.get(call_id)
        if call is None:
            # With the history kept on the server the call is absent, and the result may still name its tool.
            name = field(result, "name")
            call = self._unanswered[name].popleft() if name and self._unanswered[name] else {"name": name}
        if not _is_ours_to_rewrite(call):
            return lambda text: text
        return lambda text: self._visit(call_id, call, text)


def _is_ours_to_rewrite(call: Any) -> bool:
    """A program that called a tool will parse the result, and a hosted shell's result is the provider's."""
    direct = field(field(call, "caller"), "type") in (None, "direct")
    return direct and field(field(call, "environment"), "type") in (None, "local")


def _describe(call: Any) -> Call:
    kind = field(call, "type")
    name = field(call, "name") or (kind or "").removesuffix("_call")
    if not name:
        return Call()
    places = (field(call, place) for place in (_ARGUMENTS.get(kind, "arguments"), "args", "input"))
    arguments: Any = next(filter(None, places), {})
    if hasattr(arguments, "model_dump"):
        arguments = arguments.model_dump(exclude_none=True)
    return Call(name, arguments)
