"""A recording as the planner would have met it."""

from collections.abc import Sequence

from .._model.conversation import Conversation, Result
from .claude_code import ClaudeCode
from .recording import Recording

_FIVE_MINUTES, _HOUR, _DAY = 300, 3_600, 86_400
_HOUR_WRITE = 2.0


def conversation_of(recording: Recording, thinking: Sequence[float]) -> Conversation:
    """`thinking` has the size of each turn's thinking, in characters of text that would cost as much."""
    turns, seconds = recording.turns, _cache_seconds(recording)
    results: list[Result] = []
    between = 0
    for number, turn in enumerate(turns):
        before = turns[number - 1].time if number else None
        expired = bool(before and turn.time and (turn.time - before).total_seconds() > seconds)
        between += sum(map(len, turn.prompts))
        for output in turn.outputs:
            result = Result(output.text, output.call, output.id, number, output.failed)
            result.other_characters, result.expired, between = between, expired, 0
            results.append(result)
        between += turn.reply_characters
    write = _HOUR_WRITE if seconds == _HOUR else Conversation.cache_write
    return Conversation(results, len(turns), cache_seconds=seconds, cache_write=write)


def _cache_seconds(recording: Recording) -> int:
    """The pause after which the proxy would have known that the cache had expired."""
    if recording.session.client != ClaudeCode.name:
        return _DAY
    for_an_hour = any(turn.usage and turn.usage.cache_written_long for turn in recording.turns)
    return _HOUR if for_an_hour else _FIVE_MINUTES
