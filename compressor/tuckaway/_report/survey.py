"""The bills of many transcripts, added up. Only the recordings that are being replayed are in memory."""

import os
import signal
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from typing import Any

from .._model.errors import TuckawayError
from .._model.settings import Settings
from .._recordings.finding import RunFile
from .._recordings.recording import Recording, Session
from .._recordings.transcripts import Transcripts
from .bill import AGEING, ARMS, DEFAULT, RECORDED, Bill, bill_of
from .replayed import Cost

_BYTES_PER_WORKER = 10_000_000
"""A process takes seconds to start, which fewer bytes than this do not repay."""
_MOST_WORKERS = 6
_QUEUED_PER_WORKER = 4
_LEAST_BILLED = 0.1
"""Tokens for each token of tool results. Real usage is above 1, as every request bills them again."""


@dataclass
class Run:
    session: Session
    day: str = ""
    requests: int = 0
    arms: defaultdict[str, Cost] = field(default_factory=lambda: defaultdict(Cost))


@dataclass
class Survey:
    transcripts: Transcripts
    total: Bill = field(default_factory=lambda: Bill(Session("", "")))
    runs: dict[str, Run] = field(default_factory=dict)
    days: dict[str, list[float]] = field(default_factory=dict)
    """Each day's dollars, in each arm."""
    dearest: Bill | None = None

    @property
    def priced(self) -> bool:
        return self.total.arms[RECORDED].dollars > 0

    @property
    def has_usage(self) -> bool:
        """False too where a gateway filled in a token or two: requests cannot be far smaller than results."""
        recorded = self.total.arms[RECORDED]
        return recorded.billed_tokens > _LEAST_BILLED * recorded.tool_tokens

    @property
    def requests(self) -> int:
        return sum(run.requests for run in self.runs.values())

    def add(self, bill: Bill) -> None:
        run, total = self.runs.setdefault(bill.session.id, Run(bill.session)), self.total
        run.day, run.requests = run.day or bill.lines[0].day, run.requests + len(bill.lines)
        for sums, costs in ((run.arms, bill.arms), (total.arms, bill.arms), (total.parts, bill.parts)):
            for name, cost in costs.items():
                sums[name].add(cost)
        total.unpriced += bill.unpriced
        total.without_usage += bill.without_usage
        total.before_thinking += bill.before_thinking
        total.estimated += bill.estimated
        total.output_cut_short += bill.output_cut_short
        for day, dollars in bill.lines:
            self.days[day] = [
                a + b for a, b in zip(self.days.get(day, [0] * len(ARMS)), dollars, strict=True)
            ]
        if not self.dearest or bill.arms[RECORDED].dollars > self.dearest.arms[RECORDED].dollars:
            self.dearest = bill

    def dearest_runs(self) -> list[Run]:
        def size(run: Run) -> tuple[float, float]:
            return run.arms[RECORDED].dollars, run.arms[RECORDED].billed_tokens

        return sorted(self.runs.values(), key=size, reverse=True)

    def as_json(self) -> dict[str, Any]:
        total = self.total
        return {
            "runs": len(self.runs),
            "requests": self.requests,
            **_figures(total.arms),
            "parts": {
                name: {"cost": _dollars(part, self.priced), "billed_tokens": round(part.billed_tokens)}
                for name, part in sorted(total.parts.items())
            },
            "by_run": [
                vars(run.session) | {"day": run.day, "requests": run.requests} | _figures(run.arms)
                for run in self.dearest_runs()
            ],
            "unpriced_tokens": dict(total.unpriced),
            "requests_without_usage": total.without_usage,
            "results_before_signed_thinking": total.before_thinking,
            "requests_with_estimated_usage": total.estimated,
            "damaged_lines": dict(self.transcripts.damaged_lines),
            "unread_files": self.transcripts.unread,
        }


def survey(files: Sequence[RunFile], settings: Settings, on_bytes: Callable[[int], object]) -> Survey:
    found = Survey(Transcripts(files, on_bytes))
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, sum(file.size for file in files) // _BYTES_PER_WORKER)
    for bill in _bills(found.transcripts, settings, workers):
        found.add(bill)
    if not found.runs:
        causes = [f" {file}: {cause}." for file, cause in found.transcripts.unread.items()]
        raise TuckawayError(f"Found no request to a model in those files.{''.join(causes[:3])}")
    return found


def _bills(recordings: Iterable[Recording], settings: Settings, workers: int) -> Iterator[Bill]:
    if workers < 2:
        yield from (bill_of(recording, settings) for recording in recordings)
        return
    # Ctrl-C is for this process, which then stops the others.
    deaf: Any = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, deaf)
    queued: deque[Future[Bill]] = deque()
    try:
        for recording in recordings:
            queued.append(pool.submit(bill_of, recording, settings))
            if len(queued) > workers * _QUEUED_PER_WORKER:
                yield queued.popleft().result()
        yield from (future.result() for future in queued)
    finally:
        pool.shutdown(cancel_futures=True)


def _figures(arms: defaultdict[str, Cost]) -> dict[str, Any]:
    before = arms[RECORDED]

    def after(cost: Cost) -> dict[str, Any]:
        return {
            "tokens_after": cost.tool_tokens,
            "cost_after": _dollars(cost, before.dollars > 0),
            "billed_tokens_after": round(cost.billed_tokens),
            "retrieves": cost.retrieves,
            "rewrites": cost.rewrites,
            "thinking_dropped": cost.thinking_dropped,
        }

    return {
        "tokens_before": before.tool_tokens,
        "cost_before": _dollars(before, before.dollars > 0),
        "billed_tokens_before": round(before.billed_tokens),
        **after(arms[DEFAULT]),
        "ageing": after(arms[AGEING]),
    }


def _dollars(cost: Cost, priced: bool) -> float | None:
    return round(cost.dollars, 6) if priced else None
