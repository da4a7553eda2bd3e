"""A recording as the planner would have met it."""

from collections.abc import Sequence

from .._model.conversation import Addition, Conversation, Result
from .claude_code import ClaudeCode
from .recording import Recording, Turn

_FIVE_MINUTES, _HOUR, _DAY = 300, 3_600, 86_400


def conversation_of(recording: Recording, thinking: Sequence[float]) -> Conversation:
    """`thinking` has the size of each turn's thinking, in characters of text that would cost as much."""
    turns, seconds = recording.turns, _cache_seconds(recording)
    results = [
        Result(output.text, output.call, output.id, number, output.failed)
        for number, turn in enumerate(turns)
        for output in turn.outputs
    ]
    # The last reply is added by a request that was never made.
    before, after = [Turn(), *turns], [*turns, Turn()]
    additions = [
        Addition(
            characters=reply.reply_characters + sum(map(len, request.prompts)),
            thinking=max(1, round(size)) if reply.signed else 0,
            positions=reply.positions - _asked(reply) + _asked(request),
            prompt=f"prompt {number}" if request.prompted and not reply.calls else "",
            cache_expired=_seconds_between(reply, request) > seconds,
        )
        for number, (reply, size, request) in enumerate(zip(before, [0, *thinking], after, strict=True))
    ]
    return Conversation(
        results,
        len(turns),
        cache_seconds=seconds,
        asked_cache_seconds=seconds,
        model=turns[-1].model,
        anthropic=recording.is_claude,
        additions=additions,
    )


def _asked(turn: Turn) -> int:
    """The positions that a turn's request added, without those of its reply."""
    return len(turn.outputs) + len(turn.prompts)


def _seconds_between(earlier: Turn, later: Turn) -> float:
    return (later.time - earlier.time).total_seconds() if earlier.time and later.time else 0


def _cache_seconds(recording: Recording) -> int:
    """The pause after which the proxy would have known that the cache had expired."""
    if recording.session.client != ClaudeCode.name:
        return _DAY
    for_an_hour = any(turn.usage and turn.usage.cache_written_long for turn in recording.turns)
    return _HOUR if for_an_hour else _FIVE_MINUTES
