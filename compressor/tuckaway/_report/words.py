"""A survey in sentences and tables, for the terminal and for the page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._billing.prices import TYPICAL
from .._recordings.message_list import CLIENT
from .._text.wording import counted
from . import kinds
from .bill import AGEING, DEFAULT, RECORDED
from .replayed import Cost
from .requests import TYPICAL_DOLLARS_A_MILLION
from .survey import Survey

Rows = Sequence[Sequence[str]]
"""A table, with its headings as the first row."""

ARM_NAMES = {RECORDED: "As recorded", DEFAULT: "With Tuckaway", AGEING: "With ageing too"}

_SMALL_SAVING = 0.05
_WORTH_AGEING = 0.03
"""What ageing must add to the saving before we mention it: it has the model retrieve more."""
_MANY_CUT_SHORT = 0.1
_HALF_A_CENT = 0.005
_NAMED = 3
"""How many files or models a note names."""


class Part(NamedTuple):
    name: str
    value: float
    is_result: bool


def as_text(survey: Survey) -> str:
    tables = (_aligned(parts_table(survey)), _aligned(savings_table(survey)))
    return "\n\n".join(filter(None, [headline(survey), *tables, verdict(survey), "\n".join(notes(survey))]))


def headline(survey: Survey) -> str:
    clients = Counter(run.session.client for run in survey.runs.values())
    runs = " and ".join(counted(count, f"{client} run") for client, count in sorted(clients.items()))
    days = sorted(filter(None, survey.days))
    period = f", {' to '.join(dict.fromkeys((days[0], days[-1])))}" if days else ""
    recorded = survey.total.arms[RECORDED]
    size = (
        f"{money(recorded.dollars)} at list prices"
        if survey.priced
        else f"{recorded.billed_tokens:,.0f} tokens"
    )
    return f"{runs}{period}: {counted(survey.requests, 'request')}, {size}."


def measure(survey: Survey, cost: Cost) -> float:
    """Dollars, or tokens if no model has a price."""
    return cost.dollars if survey.priced else cost.billed_tokens


def amount(survey: Survey, value: float) -> str:
    return money(value) if survey.priced else f"{value:,.0f}"


def money(dollars: float) -> str:
    return "<$0.01" if 0 < dollars < _HALF_A_CENT else f"${dollars:,.2f}"


def parts(survey: Survey) -> list[Part]:
    """Where the bill went, largest first."""
    found = [
        Part(f"Results: {name}" if kinds.is_result(name) else name, value, kinds.is_result(name))
        for name, cost in sorted(survey.total.parts.items())
        if round(value := measure(survey, cost), 6) > 0
    ]
    return sorted(found, key=lambda part: -part.value)


def parts_table(survey: Survey) -> Rows:
    whole = measure(survey, survey.total.arms[RECORDED])
    rows = [(name, amount(survey, value), f"{value / whole:.1%}") for name, value, _ in parts(survey)]
    return [("Where it went", _unit(survey), "Share"), *rows] if survey.has_usage else []


def savings_table(survey: Survey) -> Rows:
    arms = survey.total.arms
    rows = [("Replayed", "Tool tokens", "Saved", _unit(survey), "Saved", "Retrieves")]
    for arm, name in ARM_NAMES.items():
        tokens, spent = arms[arm].tool_tokens, measure(survey, arms[arm])
        fewer = f"{_saved(arms[RECORDED].tool_tokens, tokens):.1%}"
        row = (name, f"{tokens:,}", fewer, amount(survey, spent), f"{_share_saved(survey, arm):.1%}")
        rows.append((*row, f"{arms[arm].retrieves:,}") if arm != RECORDED else (*row[:2], "", row[3], "", ""))
    return rows if survey.has_usage else [row[:3] for row in rows]


def runs_table(survey: Survey, count: int) -> Rows:
    rows = [("Run", "Folder", "Client", "Day", "Requests", *ARM_NAMES.values())]
    for run in survey.dearest_runs()[:count]:
        session = run.session
        priced = run.arms[RECORDED].dollars or not survey.priced
        costs = (
            amount(survey, measure(survey, run.arms[arm])) if priced else "no price" for arm in ARM_NAMES
        )
        name = session.title or session.id
        rows.append((name, session.folder, session.client, run.day, f"{run.requests:,}", *costs))
    return rows


def verdict(survey: Survey) -> str:
    if not survey.has_usage:
        return (
            "These transcripts record no usage, or too little to be true. Only tool tokens can be compared."
        )
    default, ageing = _share_saved(survey, DEFAULT), _share_saved(survey, AGEING)
    of = "of this bill" if survey.priced else "of these tokens"
    if max(default, ageing) <= 0:
        return (
            "Tuckaway would have saved nothing on these runs. It is not worth turning on for work like this."
        )
    if max(default, ageing) < _SMALL_SAVING:
        return (
            f"The saving is small: at most {max(default, ageing):.1%} {of}. "
            "Tuckaway is hardly worth turning on for work like this."
        )
    client = Counter(run.session.client for run in survey.runs.values()).most_common(1)[0][0]
    if default < _SMALL_SAVING:
        little = f"the saving is small: {default:.1%}" if default > 0 else "nothing is saved"
        return (
            f"By default {little}. With ageing, Tuckaway would have saved {ageing:.1%} {of}.\n"
            f"To try it: {_way_to_try(client, ageing=True)}"
        )
    more = f", and {ageing:.1%} with --ageing" if ageing > default + _WORTH_AGEING else ""
    return f"Tuckaway would have saved {default:.1%} {of}{more}.\nTo try it: {_way_to_try(client)}"


def _way_to_try(client: str, *, ageing: bool = False) -> str:
    if client == CLIENT:
        return f"Compressor({'settings=Settings(ageing=True)' if ageing else ''}).compress_messages(messages)"
    return f"tuckaway wrap {'--ageing ' if ageing else ''}{client.split()[0].lower()}"


def notes(survey: Survey) -> Iterator[str]:
    total, transcripts = survey.total, survey.transcripts
    yield "This is a replay: the same calls, plus a retrieve wherever one used text that a view left out."
    if survey.priced:
        yield "On a subscription you pay in usage limits, not in these dollars."
    if dropped := total.arms[AGEING].thinking_dropped:
        yield (
            f"Ageing drops Claude's earlier reasoning, here from {counted(dropped, 'turn')}. "
            "We could not measure what that does to answers."
        )
    if total.estimated:
        yield (
            "A list of messages has no usage, so its tokens are our count and its cache never expires. "
            f'Unless it names a listed "model", input costs ${TYPICAL_DOLLARS_A_MILLION} a million tokens, '
            f"and a cache read {TYPICAL.cache_read} of that."
        )
    if total.unpriced:
        models = [f"{name or 'an unnamed model'} ({n:,} tokens)" for name, n in total.unpriced.most_common()]
        outcome = (
            "Those tokens are not in the dollars"
            if survey.priced
            else "A cached token costs less than others"
        )
        yield f"No price is known for {_some(models)}. {outcome}."
    if total.without_usage:
        yield f"Not billed here: {counted(total.without_usage, 'request')} with no recorded usage."
    if total.output_cut_short > _MANY_CUT_SHORT * survey.requests:
        replies = f"{total.output_cut_short:,} of the replies"
        yield f"The client recorded usage before {replies} had ended, so output cost more than is shown."
    if damaged := transcripts.damaged_lines:
        yield f"Skipped {counted(damaged.total(), 'torn or damaged line')} in {_some(list(damaged))}."
    if unread := [f"{file} ({cause})" for file, cause in transcripts.unread.items()]:
        yield f"Could not read {_some(unread)}."


def _unit(survey: Survey) -> str:
    return "Cost" if survey.priced else "Billed tokens"


def _share_saved(survey: Survey, arm: str) -> float:
    return _saved(measure(survey, survey.total.arms[RECORDED]), measure(survey, survey.total.arms[arm]))


def _saved(before: float, after: float) -> float:
    return 1 - after / before if before else 0


def _some(names: Sequence[str]) -> str:
    """The names come from transcripts, and must not steer a terminal."""
    shown = "".join(c if c.isprintable() else "\ufffd" for c in ", ".join(names[:_NAMED]))
    return shown + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")


def _aligned(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
    return "\n".join(map(str.rstrip, lines))
