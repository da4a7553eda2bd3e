"""The measures of `tuckaway bench speed`, in parts that can be run alone.

Compressors remember what they have seen, so every timing starts a new process. The contenders take turns, so
that a busy machine slows them alike, and each one's best round counts.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from tuckaway import Settings

from .._data.cases import Case
from .._methods.peers import sandbox, start_worker
from .._progress import progress
from .inputs import generate, history, hook_event
from .proxy import seconds_added
from .versions import Home, Version

HEADROOM = "Headroom"

_MEGABYTE = 1_000_000
_COLD_BYTES = 100_000
_COLD_RUNS_A_ROUND = 3
_WARM_UP_BYTES = 50_000
_RESULT_BYTES = 12_000
_UNITS = {"s": 1, "ms": 1e-3, "MB": _MEGABYTE}


class Measure(NamedTuple):
    """One row. Less is better in every unit."""

    name: str
    unit: str
    values: dict[str, float]


@dataclass(frozen=True)
class Race:
    versions: Sequence[Version]
    headroom: Path | None
    cases: Sequence[Case]
    rounds: int
    folder: Path
    """For the inputs."""
    results: int = 1_000
    query_megabytes: float = 5
    timed_megabytes: float = 10
    weighed_megabytes: float = 50

    def run(self, parts: Sequence[str]) -> list[Measure]:
        for version in self.versions:  # compiles its modules, and shows at once if it cannot run
            version.probe("one", self.file(generate("log", _WARM_UP_BYTES)))
        return [measure for part in progress(parts, "Timing") for measure in PARTS[part](self)]

    def file(self, text: str) -> Path:
        (self.folder / "input").write_text(text, "utf-8")
        return self.folder / "input"

    def probe(self, task: str, text: str) -> dict[str, Any]:
        file = self.file(text)
        return {version.name: version.probe(task, file) for version in self.versions}


def _throughput(race: Race) -> Iterator[Measure]:
    warm_up = [generate(kind, _WARM_UP_BYTES) for kind in ("log", "json")]
    given = json.dumps({"warm_up": warm_up, "cases": [(case.text, case.tool) for case in race.cases]})
    rounds = [race.probe("files", given) | _headroom_files(race, warm_up) for _ in range(race.rounds)]

    def measure(name: str, timing: str, is_wanted: Callable[[Case], bool]) -> Iterator[Measure]:
        numbers = [number for number, case in enumerate(race.cases) if is_wanted(case)]
        size = sum(len(race.cases[number].data) for number in numbers) / _MEGABYTE
        seconds = {
            contender: sum(min(each[contender][timing][number] for each in rounds) for number in numbers)
            for contender in rounds[0]
        }
        if numbers:
            yield _measure(f"{name}, {size:.1f} MB", "s", seconds)

    yield from measure("Compress every file", "views", lambda case: True)
    yield from measure("Compress the logs", "views", lambda case: case.kind == "log")
    yield from measure("Compress every file and count its tokens", "counted", lambda case: True)


def _headroom_files(race: Race, warm_up: Sequence[str]) -> dict[str, dict[str, list[float]]]:
    if not race.headroom:
        return {}
    with (
        sandbox() as environment,
        start_worker(HEADROOM, race.headroom, Settings().budget, environment) as ask,
    ):
        for text in warm_up:
            ask(text)
        seconds = [ask(case.text, case.tool).seconds for case in race.cases]
    return {HEADROOM: {"views": seconds, "counted": seconds}}  # it always counts


def _cold(race: Race) -> Iterator[Measure]:
    """A new process for new content, on a store that exists: what a hook pays at every large result."""
    with ExitStack() as stack:
        homes = [stack.enter_context(version.at_home()) for version in race.versions]

        def best(timing: Callable[[Home, int], float]) -> dict[str, float]:
            runs = [
                [timing(home, run) for home in homes] for run in range(1 + _COLD_RUNS_A_ROUND * race.rounds)
            ]
            return {home.version.name: min(seconds) for home, *seconds in zip(homes, *runs, strict=True)}

        def compress(home: Home, run: int) -> float:
            return home.seconds(home.command("compress"), generate("log", _COLD_BYTES, run), "ref=")

        def hook(home: Home, run: int) -> float:
            event = hook_event(generate("log", _COLD_BYTES, 1_000 + run))
            return home.seconds(home.command("hook"), event, "ref=")

        yield _measure("Cold compress of 100 KB", "ms", best(compress) | _headroom_cold(race))
        yield _measure("Cold hook on 100 KB", "ms", best(hook))
        small = best(lambda home, _: home.seconds(home.command("hook"), hook_event("ok\n")))
        yield _measure("Cold hook on a small result", "ms", small)
        bare = best(lambda home, _: home.seconds([home.version.python, "-c", "pass"], ""))
        yield _measure("Python's own start, included above", "ms", bare)
    first = race.probe("one", generate("log", _COLD_BYTES))
    yield _measure("Memory after the first compress", "MB", _field(first, "peak_bytes"))


def _headroom_cold(race: Race) -> dict[str, float]:
    def seconds(python: Path) -> float:
        with sandbox() as environment:
            text, budget, start = generate("log", _COLD_BYTES), Settings().budget, perf_counter()
            with start_worker(HEADROOM, python, budget, environment) as ask:
                ask(text)
                return perf_counter() - start

    return {HEADROOM: min(seconds(race.headroom) for _ in range(race.rounds))} if race.headroom else {}


def _proxy(race: Race) -> Iterator[Measure]:
    added = {version.name: seconds_added(version) for version in race.versions}
    yield _measure("Added to a small request by the proxy", "ms", added)


def _history(race: Race) -> Iterator[Measure]:
    taken = race.probe("requests", json.dumps(history(race.results + 2, _RESULT_BYTES)))
    size = race.results * _RESULT_BYTES / _MEGABYTE
    yield _measure(f"First request with {race.results:,} results, {size:g} MB", "s", _field(taken, "first"))
    yield _measure("The next request, with one more", "ms", _field(taken, "next"))
    yield _measure("The next, in a new compressor", "ms", _field(taken, "restarted"))


def _sql(race: Race) -> Iterator[Measure]:
    taken = race.probe("queries", generate("json", int(race.query_megabytes * _MEGABYTE)))
    for number, which in enumerate(("First", "Second")):
        yield _measure(f"{which} SQL query on {race.query_megabytes:g} MB", "ms", _field(taken, number))


def _large(race: Race) -> Iterator[Measure]:
    for kind in ("JSON", "log", "CSV", "YAML"):
        taken = race.probe("one", generate(kind.lower(), int(race.timed_megabytes * _MEGABYTE)))
        yield _measure(f"Compress {race.timed_megabytes:g} MB of {kind}", "s", _field(taken, "seconds"))


def _memory(race: Race) -> Iterator[Measure]:
    for kind in ("JSON", "CSV"):
        taken = race.probe("one", generate(kind.lower(), int(race.weighed_megabytes * _MEGABYTE)))
        name = f"Peak memory for {race.weighed_megabytes:g} MB of {kind}"
        yield _measure(name, "MB", _field(taken, "peak_bytes"))


PARTS: dict[str, Callable[[Race], Iterator[Measure]]] = {
    "files": _throughput,
    "cold": _cold,
    "proxy": _proxy,
    "history": _history,
    "sql": _sql,
    "large": _large,
    "memory": _memory,
}


def default_parts(scaling: bool) -> list[str]:
    return [part for part in PARTS if scaling or part not in ("large", "memory")]


def _field(taken: Mapping[str, Any], key: str | int) -> dict[str, float]:
    return {contender: figures[key] for contender, figures in taken.items()}


def _measure(name: str, unit: str, values: Mapping[str, float]) -> Measure:
    """`values` are in seconds or bytes."""
    return Measure(name, unit, {contender: value / _UNITS[unit] for contender, value in values.items()})
