"""Times Tuckaway, and Headroom if it is installed.

Both remember what they have compressed, so each round starts new processes with empty homes and warms them
on other content. They take turns file by file, so that a busy machine slows both alike.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter

from tuckaway import Settings, TuckawayError

from ._data.cases import Case
from ._data.synthetic import issues, log_lines
from ._methods.methods import OURS, default_compressor, scratch_folder
from ._methods.peers import Worker, sandbox, start_worker
from ._progress import progress
from ._scoring.scores import Figures

_MEGABYTE = 1_000_000
_BUDGET = Settings().budget
_PYTHON = Path(sys.executable)
_TUCKAWAY = (sys.executable, "-m", "tuckaway")
_SEED = 99
_HOOK_RUNS = 7
_SMALL_RESULT = {
    "session_id": "speed",
    "hook_event_name": "PostToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "git status --short"},
    "tool_use_id": "call_1",
    "tool_response": {"stdout": " M README.md\n", "stderr": "", "interrupted": False},
}
SCALING_MEGABYTES = {"log": (10, 100), "json": (5, 50)}


def measure_speed(cases: Sequence[Case], headroom: Path | None, rounds: int) -> Figures:
    return {
        "compress": _throughput(cases, headroom, rounds),
        "cold": _cold(headroom, rounds),
        "hook": _hook(rounds),
        "sql": _second_query(),
    }


def measure_scaling(megabytes: Mapping[str, Sequence[int]]) -> Figures:
    """Time and peak memory of one compress at each size, each in a new process."""
    figures: Figures = {}
    for kind, size in progress(
        [(kind, size) for kind, sizes in megabytes.items() for size in sizes], "Scaling"
    ):
        with sandbox() as environment, start_worker(OURS, _PYTHON, _BUDGET, environment) as worker:
            file = Path(environment["HOME"], "input")
            file.write_text(_generate(kind, size * _MEGABYTE), "utf-8")
            idle = _warm_up(worker)
            reply = worker(file)
        smallest = figures.get(f"{kind}, {megabytes[kind][0]} MB", {"seconds": reply.seconds})
        figures[f"{kind}, {size} MB"] = {
            "seconds": reply.seconds,
            "times_smallest": reply.seconds / smallest["seconds"],
            "peak_megabytes": reply.peak_bytes / _MEGABYTE,
            "peak_times_input": reply.peak_bytes / _MEGABYTE / size,
            "growth_times_input": (reply.peak_bytes - idle) / _MEGABYTE / size,
        }
    return figures


def _throughput(cases: Sequence[Case], headroom: Path | None, rounds: int) -> Figures:
    pythons = {OURS: _PYTHON, f"{OURS} with exact counts": _PYTHON} | (
        {"Headroom": headroom} if headroom else {}
    )
    timings = [_round(cases, pythons) for _ in range(rounds)]
    figures: Figures = {name: {} for name in pythons}
    for group, members in (("all", cases), ("logs", [case for case in cases if case.kind == "log"])):
        size = sum(len(case.data) for case in members) / _MEGABYTE
        best = {
            name: min(sum(each[name, case.name] for case in members) for each in timings) for name in pythons
        }
        for name, seconds in best.items():
            figures[name][group] = {
                "seconds": seconds,
                "megabytes_a_second": size / seconds if members else None,
                "times_headroom": best["Headroom"] / seconds if headroom and members else None,
            }
    return figures


def _round(cases: Sequence[Case], pythons: dict[str, Path]) -> dict[tuple[str, str], float]:
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(start_worker(name, python, _BUDGET, stack.enter_context(sandbox())))
            for name, python in pythons.items()
        }
        for worker in workers.values():
            _warm_up(worker)
        return {
            (name, case.name): worker(case.text, case.tool).seconds
            for case in progress(cases, "Compress")
            for name, worker in workers.items()
        }


def _warm_up(worker: Worker) -> int:
    """Pay for imports and the tokenizer, and give the peak memory that they take."""
    return max(worker(_generate(kind, 50_000, _SEED + 1)).peak_bytes for kind in ("log", "json"))


def _cold(headroom: Path | None, rounds: int) -> Figures:
    """Seconds from starting a process to having the view of a 100 KB log."""
    text = _generate("log", 100_000)

    def ours(environment: dict[str, str]) -> float:
        return _time_command([*_TUCKAWAY, "compress"], text, environment)

    def theirs(environment: dict[str, str]) -> float:
        assert headroom
        start = perf_counter()
        with start_worker("Headroom", headroom, _BUDGET, environment) as worker:
            worker(text)
            return perf_counter() - start

    def best(measure: Callable[[dict[str, str]], float]) -> float:
        with ExitStack() as stack:
            return min(measure(stack.enter_context(sandbox())) for _ in range(rounds))

    return {"seconds": best(ours), "headroom_seconds": best(theirs) if headroom else None}


def _hook(rounds: int) -> Figures:
    commands = ([*_TUCKAWAY, "hook"], [sys.executable, "-c", "pass"])
    with sandbox() as environment:
        runs = [
            [_time_command(command, json.dumps(_SMALL_RESULT), environment) for command in commands]
            for _ in range(_HOOK_RUNS * rounds)
        ]
    hook, bare = map(min, zip(*runs, strict=True))
    return {"seconds": hook, "bare_python_seconds": bare}


def _second_query() -> Figures:
    """Two different queries on one ref of 5 MB, in a compressor that did not parse it."""
    with scratch_folder() as store:
        view = default_compressor(store).compress(_generate("json", 5 * _MEGABYTE))
        compressor, seconds = default_compressor(store), []
        for column in ("state", "priority"):
            start = perf_counter()
            compressor.retrieve(
                view.ref or "", sql=f"select {column}, count(*) from items group by 1", strict=True
            )
            seconds.append(perf_counter() - start)
    return {"first_seconds": seconds[0], "second_seconds": seconds[1]}


def _time_command(command: list[str], stdin: str, environment: dict[str, str]) -> float:
    start = perf_counter()
    done = subprocess.run(
        command, input=stdin.encode(), capture_output=True, env=environment, cwd=environment["HOME"]
    )
    if done.returncode:
        raise TuckawayError(f"`{' '.join(command)}` failed: {done.stderr.decode(errors='replace')[-300:]}")
    return perf_counter() - start


def _generate(kind: str, size: int, seed: int = _SEED) -> str:
    if kind == "log":
        return "".join(_up_to(size, log_lines(seed)))
    return '{"items": [' + ",\n".join(_up_to(size, map(json.dumps, issues(seed)))) + "]}"


def _up_to(size: int, parts: Iterable[str]) -> Iterator[str]:
    for part in parts:
        yield part
        size -= len(part)
        if size <= 0:
            return
