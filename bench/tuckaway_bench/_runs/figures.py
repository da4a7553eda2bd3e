"""Every method on every run, as figures that can be saved as JSON."""

import hashlib
import json
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from itertools import zip_longest
from pathlib import Path

from tuckaway import TuckawayError
from tuckaway._recordings.message_list import MessageList
from tuckaway._retrieve.definition import tool_definition
from tuckaway._text.tokens import count_tokens

from .._methods.histories import PLAIN, HistoryMethod
from .._methods.methods import OURS
from .._scoring.scores import Figures, savings
from .replaying import Outcome, borrowed_by_turn, replay


def measure(runs: Iterable[MessageList], methods: Mapping[str, HistoryMethod], lossless: bool) -> Figures:
    """Unless they are `lossless`, Tuckaway's rows pay for the definition of `retrieve` at every request."""
    definition = "" if lossless else json.dumps(tool_definition("anthropic"))
    methods = {PLAIN: lambda _: nullcontext(list), **methods}
    outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
    labels, fingerprint = [], hashlib.sha256()
    read_prices: set[float] = set()
    for run in runs:
        count, borrowed = cache(count_tokens), borrowed_by_turn(run)
        read_prices.add(round(run.prompt_cache.read, 4))
        labels.append({"name": run.name, "agent": run.agent})
        fingerprint.update(json.dumps([run.system, run.messages, run.first_request]).encode())
        for name, start in methods.items():
            with start(run.format) as shrink:
                outcomes[name].append(
                    replay(run, shrink, borrowed, count, definition * name.startswith(OURS))
                )
    if not labels:
        raise TuckawayError(
            'Found no run. A run is a JSON file with "messages", or a transcript of Claude Code or Codex.'
        )
    plain = outcomes[PLAIN]
    return {
        "runs": len(labels),
        "turns": sum(len(outcome.costs) for outcome in plain),
        "tool_tokens": sum(outcome.tool_tokens for outcome in plain),
        "fingerprint": fingerprint.hexdigest(),
        "cache_read_prices": sorted(read_prices),
        "methods": {name: _figures(labels, plain, each) for name, each in outcomes.items()},
    }


def saved_rows(file: Path, report: Figures) -> Figures:
    """The rows of an earlier report for the methods that `report` lacks."""
    try:
        saved = json.loads(file.read_bytes())
        fingerprint, rows = saved["fingerprint"], dict(saved["methods"])
    except (ValueError, LookupError, TypeError):
        raise TuckawayError(f"{file} is not the output of `tuckaway bench runs --json`.") from None
    if fingerprint != report["fingerprint"]:
        raise TuckawayError(f"{file} was measured on other runs. Use --peers to measure these.")
    return {name: row for name, row in rows.items() if name not in report["methods"]}


def _figures(labels: Sequence[Figures], plain: Sequence[Outcome], shrunk: Sequence[Outcome]) -> Figures:
    each = [label | _savings([a], [b]) for label, a, b in zip(labels, plain, shrunk, strict=True)]
    bills = [run["bill_saved"] for run in each]
    by_turn = zip_longest(*(outcome.costs for outcome in shrunk), fillvalue=0)
    return _savings(plain, shrunk) | {
        "median_run": statistics.median(bills),
        "worst_run": min(bills),
        "cost_by_turn": [round(sum(costs)) for costs in by_turn],
        "by_run": each,
    }


def _savings(plain: Sequence[Outcome], shrunk: Sequence[Outcome]) -> Figures:
    both = (plain, shrunk)
    turns = sum(len(outcome.costs) for outcome in shrunk)
    return {
        "tool_tokens_saved": savings(*(sum(outcome.tool_tokens for outcome in arm) for arm in both)),
        "bill_saved": savings(*(sum(sum(outcome.costs) for outcome in arm) for arm in both)),
        "blind_turns": sum(outcome.blind_turns for outcome in shrunk) / max(turns, 1),
        "rewrites_per_run": sum(outcome.rewrites for outcome in shrunk) / len(shrunk),
    }
