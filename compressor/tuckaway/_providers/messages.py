"""Walk a history in any provider's format, as dicts or as an SDK's objects.

The formats use different names, so each piece shows whose it is, and the walk needs no telling.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from .._model.conversation import Conversation, Outgoing
from .._model.errors import TuckawayError
from . import anthropic, bedrock, chat, gemini, responses
from .content import Path, field, text_in
from .reading import Reading

_Readers = Mapping[str, Callable[[Any, Path, Reading], None]]

# Only `compaction` is in two formats: OpenAI's is an item of the history, and Anthropic's is in a message.
_IN_HISTORY: _Readers = {**anthropic.BLOCKS, **gemini.STEPS, **responses.ITEMS}
_IN_MESSAGE: _Readers = {**responses.ITEMS, **gemini.STEPS, **anthropic.BLOCKS}


def rewrite_history(
    messages: Iterable[Any], outgoing_for: Callable[[Conversation], Outgoing], retrieve: str | None
) -> list[Any]:
    """A new list with views for the tool results, less any thinking that ageing leaves out.

    `retrieve` is the name of our tool, unless the history itself declares another or withdraws it.
    """
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise TuckawayError(f"Expected a list of messages, and got a {type(messages).__name__}.")
    history, reading = list(messages), Reading(retrieve)
    read_history(history, reading)
    return reading.written(history, outgoing_for(reading.conversation(retrieve and reading.tools.retrieve)))


def read_history(history: Sequence[Any], reading: Reading) -> None:
    for index, message in enumerate(history):
        role, kind, parts = field(message, "role"), field(message, "type"), field(message, "parts")
        content = field(message, "content") if parts is None else parts
        if role in chat.RESULT_ROLES and parts is None:
            reading.cache_breakpoint(field(message, "cache_control"))
            chat.read_result(message, (index,), reading)
        elif kind in _IN_HISTORY or (role is None and content is None):
            _read_piece(message, (index,), reading, _IN_HISTORY)
        else:
            reading.speaker(is_model=role in ("assistant", "model") or kind == "model_output")
            _read_content(content, (index, "content" if parts is None else "parts"), reading)
            if role == "assistant":
                chat.read_reply(message, (index,), reading)
            elif role == "user" and content:
                reading.prompt(text_in(content))


def _read_content(content: Any, path: Path, reading: Reading) -> None:
    if isinstance(content, (list, tuple)):
        for index, block in enumerate(content):
            _read_piece(block, (*path, index), reading, _IN_MESSAGE)
    elif content:
        reading.other(content)


def _read_piece(piece: Any, path: Path, reading: Reading, readers: _Readers) -> None:
    kind = field(piece, "type")
    reading.cache_breakpoint(field(piece, "cache_control"))
    if kind in readers:
        readers[kind](piece, path, reading)
    elif kind or not (gemini.read_part(piece, path, reading) or bedrock.read_block(piece, path, reading)):
        reading.other(piece)
