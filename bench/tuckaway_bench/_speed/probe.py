"""Takes one timing in a process of its own: `python probe.py TASK FILE` prints the result as JSON.

Other versions of Tuckaway run this file as a script, so it uses only what every release has made public.
"""

import json
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from tuckaway import Compressor, Settings, View

_NO_TIMEOUT = 3_600


def files(file: Path) -> dict[str, list[float]]:
    """The seconds to compress each case after a warm-up, and with both its token counts as well."""
    given, compressor = json.loads(file.read_bytes()), _compressor()
    for text in given["warm_up"]:
        _compress(compressor, text)
    timed = [_timed(_compress, compressor, text, tool) for text, tool in given["cases"]]
    return {
        "views": [seconds for seconds, _ in timed],
        "counted": [seconds + _timed(_count, view)[0] for seconds, view in timed],
    }


def one(file: Path) -> dict[str, float]:
    """A process's first compress. The peak is the whole process's, with the input in it."""
    seconds, _ = _timed(_compress, _compressor(), file.read_text("utf-8"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": seconds, "peak_bytes": peak}


def requests(file: Path) -> dict[str, float]:
    """A history but for its last two calls; then with one more; then whole, in a compressor new to it."""
    messages, compressor = json.loads(file.read_bytes()), _compressor()
    return {
        "first": _timed(compressor.compress_messages, messages[:-4])[0],
        "next": _timed(compressor.compress_messages, messages[:-2])[0],
        "restarted": _timed(_compressor().compress_messages, messages)[0],
    }


def queries(file: Path) -> list[float]:
    """Two SQL queries on one ref, in a compressor that did not parse it."""
    ref, compressor = _compress(_compressor(), file.read_text("utf-8")).ref, _compressor()

    def count_by(column: str) -> str:
        return compressor.retrieve(ref, sql=f"select {column}, count(*) from items group by 1", strict=True)

    return [_timed(count_by, column)[0] for column in ("state", "priority")]


def _compressor() -> Compressor:
    return Compressor(settings=Settings(timeout=_NO_TIMEOUT))


def _compress(compressor: Compressor, text: str, tool: str = "") -> View:
    view = compressor.compress(text, tool=tool)
    if view.fault:  # giving up is quick, and must not pass for speed
        sys.exit(view.fault)
    return view


def _count(view: View) -> int:
    return view.tokens_before - view.tokens_after


def _timed(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    start = perf_counter()
    result = work(*arguments)
    return perf_counter() - start, result


if __name__ == "__main__":
    task = {task.__name__: task for task in (files, one, requests, queries)}[sys.argv[1]]
    print(json.dumps(task(Path(sys.argv[2]))))
