"""The bill of one recording: as it was, by part, and as Tuckaway would have changed it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import NamedTuple

from .._billing.prompt_cache import PromptCache
from .._conversation import replay
from .._model.conversation import Conversation
from .._model.settings import Settings
from .._recordings.conversation import conversation_of
from .._recordings.recording import Recording, Session
from .._text.tokens import count_tokens
from . import kinds
from .replayed import Cost, ReplayedBill
from .requests import CHARACTERS_PER_TOKEN, RecordedRequest, requests_of

RECORDED, DEFAULT, AGEING = ARMS = ("recorded", "default", "ageing")


class Line(NamedTuple):
    """One request's dollars in each arm."""

    day: str
    dollars: tuple[float, ...]


@dataclass
class Bill:
    session: Session
    arms: defaultdict[str, Cost] = field(default_factory=lambda: defaultdict(Cost))
    parts: defaultdict[str, Cost] = field(default_factory=lambda: defaultdict(Cost))
    lines: list[Line] = field(default_factory=list)
    unpriced: Counter[str] = field(default_factory=Counter)
    """The billed tokens of each model that has no known price."""
    without_usage: int = 0
    before_thinking: int = 0
    """The tool results that signed thinking follows. Ageing can put them away only at a user's prompt."""
    estimated: int = 0
    """The requests whose usage is our estimate."""
    output_cut_short: int = 0
    """The requests whose recorded output is far less than their reply."""


def bill_of(recording: Recording, settings: Settings) -> Bill:
    count = cache(lambda text: count_tokens(text, settings.tokenizer))
    requests = list(requests_of(recording, count))
    thinking = [CHARACTERS_PER_TOKEN * request.thinking / max(request.scale, 1) for request in requests]
    conversation = conversation_of(recording, thinking)
    signed = {number for number, turn in enumerate(recording.turns) if turn.signed}
    prompt_cache = PromptCache(anthropic=recording.is_claude)

    def replayed(*, ageing: bool) -> list[Cost]:
        planned = replay.replayed(conversation, settings._with(ageing=ageing))
        running = ReplayedBill(requests, conversation, prompt_cache, count)
        return [running.next(edits.changes, edits.dropped) for edits in islice(planned, len(requests))]

    aged = replayed(ageing=True)
    # If nothing was put away, one replay serves both.
    default = replayed(ageing=False) if any(cost.rewrites for cost in aged) else aged
    each_arm = (_as_recorded(requests, conversation, count), default, aged)
    bill = Bill(recording.session)
    for request, parts, *costs in zip(
        requests, _by_part(requests, conversation, count), *each_arm, strict=True
    ):
        if not request.turn.copied:
            _add(bill, request, parts, costs)
    followed = recording.turns[: max(signed, default=-1) + 1]
    bill.before_thinking = sum(len(turn.outputs) for turn in followed if not turn.copied)
    bill.estimated = len(bill.lines) if recording.estimated else 0
    return bill


def _add(bill: Bill, request: RecordedRequest, parts: dict[str, Cost], costs: Sequence[Cost]) -> None:
    turn = request.turn
    for arm, cost in zip(ARMS, costs, strict=True):
        bill.arms[arm].add(cost)
    for part, cost in parts.items():
        bill.parts[part].add(cost)
    day = turn.time.astimezone().date().isoformat() if turn.time else ""
    bill.lines.append(Line(day, tuple(cost.dollars for cost in costs)))
    if not turn.usage:
        bill.without_usage += 1
        return
    if not any(request.billed.rates):
        bill.unpriced[turn.model] += turn.usage.billed
    if 2 * turn.usage.output < turn.reply_characters // CHARACTERS_PER_TOKEN:
        bill.output_cut_short += 1


def _as_recorded(
    requests: Sequence[RecordedRequest], conversation: Conversation, count: Callable[[str], int]
) -> Iterator[Cost]:
    for request in requests:
        new = sum(count(conversation.results[at].text) for at in request.results)
        yield Cost(request.billed.cost(), request.billed.usage.billed, new)


def _by_part(
    requests: Sequence[RecordedRequest], conversation: Conversation, count: Callable[[str], int]
) -> Iterator[dict[str, Cost]]:
    """Each request's recorded cost, divided so that the parts add up to it."""
    carried: defaultdict[str, float] = defaultdict(float)
    for request in requests:
        billed = request.billed
        usage, read = billed.usage, billed.read_rate
        new: Counter[str] = Counter()
        for at in request.results:
            result = conversation.results[at]
            new[kinds.kind_of(result.call)] += count(result.text)
        fit = request.room_for(sum(carried.values()) + request.scale * new.total())
        parts = {}
        for kind in {*carried, *new}:
            old, added = fit * carried[kind], fit * request.scale * new[kind]
            parts[kind] = Cost(old * read + added * billed.new_rate, old + added, new[kind])
            carried[kind] += request.scale * new[kind]
        fixed = min(billed.fixed, usage.input)
        parts[kinds.PROMPT] = Cost(fixed * (read if billed.old else billed.new_rate), fixed)
        parts[kinds.OUTPUT] = Cost(usage.output * billed.output_rate, usage.output)
        parts[kinds.EXPIRED] = Cost(billed.expired * (billed.fresh_rate - read))
        parts[kinds.MESSAGES] = Cost(
            billed.cost() - sum(part.dollars for part in parts.values()),
            usage.billed - sum(part.billed_tokens for part in parts.values()),
        )
        yield parts
