"""The bill of one recording: as it was, by part, and as Tuckaway would have changed it.

The cost with Tuckaway is the recorded cost, less the tokens that views leave out at the price that was paid
for them, plus all that Tuckaway adds: the `retrieve` tool, caching again after a rewrite, and retrieves.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from .._conversation import replay
from .._model.conversation import Conversation
from .._model.settings import Settings
from .._recordings.conversation import conversation_of
from .._recordings.recording import Recording, Session
from .._retrieve.definition import tool_definition
from .._text.tokens import count_tokens
from . import kinds
from .borrowing import RETRIEVE_CALL_TOKENS, RETRIEVE_REPLY_TOKENS, is_blind
from .requests import CHARACTERS_PER_TOKEN, Request, requests_of

RECORDED, DEFAULT, AGEING = ARMS = ("recorded", "default", "ageing")


@dataclass
class Cost:
    """The figures of one arm, or of one part of the recorded bill."""

    dollars: float = 0
    billed_tokens: float = 0
    """The provider's tokens, counted at each request that carried them."""
    tool_tokens: int = 0
    """Our count of the tool results, each counted once, as the last request carried it."""
    retrieves: int = 0
    rewrites: int = 0

    def add(self, other: "Cost") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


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
    """The tool results that signed thinking came to follow, after which ageing must leave them alone."""
    output_cut_short: int = 0
    """The requests whose recorded output is far less than their reply."""


def bill_of(recording: Recording, settings: Settings) -> Bill:
    count = cache(lambda text: count_tokens(text, settings.tokenizer))
    requests = list(requests_of(recording, count))
    thinking = [CHARACTERS_PER_TOKEN * request.thinking / max(request.scale, 1) for request in requests]
    conversation = conversation_of(recording, thinking)
    bill = Bill(recording.session)
    signed = {number for number, turn in enumerate(recording.turns) if turn.signed}
    default = aged = list(_replayed(requests, conversation, count, settings._with(ageing=True), signed))
    if any(cost.rewrites for cost in aged):  # otherwise nothing was put away, and one replay serves both
        default = list(_replayed(requests, conversation, count, settings._with(ageing=False), signed))
    each_arm = (_as_recorded(requests, conversation, count), default, aged)
    by_part = _by_part(requests, conversation, count)
    for request, parts, *costs in zip(requests, by_part, *each_arm, strict=True):
        turn, usage = request.turn, request.usage
        if turn.copied:
            continue
        for arm, cost in zip(ARMS, costs, strict=True):
            bill.arms[arm].add(cost)
        for part, cost in parts.items():
            bill.parts[part].add(cost)
        day = turn.time.astimezone().date().isoformat() if turn.time else ""
        bill.lines.append(Line(day, tuple(cost.dollars for cost in costs)))
        if not turn.usage:
            bill.without_usage += 1
        elif not any(request.rates):
            bill.unpriced[turn.model] += usage.input + usage.output
        if turn.usage and 2 * usage.output < turn.reply_characters // CHARACTERS_PER_TOKEN:
            bill.output_cut_short += 1
    turns_before_thinking = recording.turns[: max(signed, default=-1) + 1]
    bill.before_thinking = sum(len(turn.outputs) for turn in turns_before_thinking if not turn.copied)
    return bill


def _as_recorded(
    requests: Sequence[Request], conversation: Conversation, count: Callable[[str], int]
) -> Iterator[Cost]:
    for request in requests:
        usage, new = request.usage, sum(count(conversation.results[at].text) for at in request.results)
        yield Cost(request.rates.of(usage), usage.input + usage.output, new)


def _by_part(
    requests: Sequence[Request], conversation: Conversation, count: Callable[[str], int]
) -> Iterator[dict[str, Cost]]:
    """Each request's recorded cost, divided so that the parts add up to it."""
    carried: defaultdict[str, float] = defaultdict(float)
    for request in requests:
        usage, read = request.usage, request.rates.cache_read
        new: Counter[str] = Counter()
        for at in request.results:
            result = conversation.results[at]
            new[kinds.kind_of(result.call)] += count(result.text)
        fit = _fit(request, sum(carried.values()) + request.scale * new.total())
        parts = {}
        for kind in {*carried, *new}:
            old, added = fit * carried[kind], fit * request.scale * new[kind]
            parts[kind] = Cost(old * read + added * request.new_rate, old + added, new[kind])
            carried[kind] += request.scale * new[kind]
        fixed = min(request.fixed, usage.input)
        parts[kinds.PROMPT] = Cost(fixed * (read if request.old else request.new_rate), fixed)
        parts[kinds.OUTPUT] = Cost(usage.output * request.rates.output, usage.output)
        parts[kinds.EXPIRED] = Cost(request.expired * (request.fresh_rate - read))
        parts[kinds.MESSAGES] = Cost(
            request.rates.of(usage) - sum(part.dollars for part in parts.values()),
            usage.input + usage.output - sum(part.billed_tokens for part in parts.values()),
        )
        yield parts


def _replayed(
    requests: Sequence[Request],
    conversation: Conversation,
    count: Callable[[str], int],
    settings: Settings,
    signed_turns: set[int],
) -> Iterator[Cost]:
    definition = count(json.dumps(tool_definition("anthropic")))
    owners = [request for request in requests for _ in request.results]
    shown: list[str] = []
    saved: list[float] = []
    """For each result, the provider's tokens that its view leaves out."""
    whole = 0.0
    changes = replay.requests(conversation, settings, signed_turns)
    for request in requests:
        usage, rates, new = request.usage, request.rates, request.results
        cost = Cost(rates.of(usage), usage.input + usage.output)
        shown += [conversation.results[at].text for at in new]
        saved += [0.0] * len(new)
        cost.tool_tokens = sum(map(count, shown[new.start :]))
        whole += request.scale * cost.tool_tokens
        first_rewritten = new.start
        for at, text in next(changes):
            if text != shown[at]:
                shorter = count(shown[at]) - count(text)
                shown[at], first_rewritten = text, min(first_rewritten, at)
                saved[at] += owners[at].scale * shorter
                if not owners[at].turn.copied:
                    cost.tool_tokens -= shorter
        if request.turn.usage:
            fit = _fit(request, whole)
            saved_old, saved_new = fit * sum(saved[: new.start]), fit * sum(saved[new.start :])
            cost.dollars -= saved_old * request.old_rate + saved_new * request.new_rate
            cached = request.old and usage.cache_read
            cost.dollars += definition * (rates.cache_read if cached else request.fresh_rate)
            cost.billed_tokens += definition - saved_old - saved_new
            if first_rewritten < new.start:
                # The cache now ends where it did before the request that brought the first changed result.
                owner = owners[first_rewritten]
                again = request.old - owner.old - fit * sum(saved[owner.results.start : new.start])
                cost.dollars += max(0, again) * (request.fresh_rate - request.old_rate)
        cost.rewrites = int(first_rewritten < new.start)
        if is_blind(request.borrowed, shown):
            cost.add(_retrieve(request, cost.billed_tokens - usage.output))
        yield cost


def _retrieve(request: Request, context: float) -> Cost:
    if not request.turn.usage:
        return Cost(retrieves=1)
    rates = request.rates
    dollars = context * (rates.cache_read if request.usage.cache_read else request.fresh_rate)
    dollars += RETRIEVE_REPLY_TOKENS * request.fresh_rate + RETRIEVE_CALL_TOKENS * rates.output
    return Cost(dollars, context + RETRIEVE_REPLY_TOKENS + RETRIEVE_CALL_TOKENS, retrieves=1)


def _fit(request: Request, results: float) -> float:
    """The share of the results' estimated size that the recorded request has room for."""
    return min(1, max(0, request.usage.input - request.fixed) / results) if results else 1
