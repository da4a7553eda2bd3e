"""The ways to shrink a result that are compared: Tuckaway, and what people do without it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tuckaway import Compressor
from tuckaway._text.tokens import fits

from .._data.cases import Case
from .._data.json_text import minify

OURS = "Tuckaway"


@dataclass(frozen=True)
class Method:
    name: str
    shrink: Callable[[Case, str | None], str]
    """What the model reads for a case, given what it is looking for."""
    takes_query: bool = False


LAST_LINES = Method("Last 200 lines", lambda case, _: last_lines(case.text, 200))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tuckaway-bench-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def tuckaway(compressor: Compressor) -> Method:
    def shrink(case: Case, query: str | None) -> str:
        return compressor.compress(case.data, tool=case.tool, query=query).text

    return Method(OURS, shrink, takes_query=True)


def peer_method(name: str, peer: Callable[..., str], budget: int) -> Method:
    return Method(name, lambda case, query: peer(case.text, query, budget), takes_query=True)


def baselines(budget: int) -> list[Method]:
    return [
        Method("No compression", lambda case, _: case.text),
        Method("Minified JSON", lambda case, _: minify(case.text)),
        Method("Head and tail", lambda case, _: head_and_tail(case.text, budget)),
        LAST_LINES,
    ]


def head_and_tail(text: str, budget: int) -> str:
    """As much of both ends as the budget holds."""
    if fits(text, budget):
        return text

    def ends(size: int) -> str:
        return f"{text[:size]}\n[truncated]\n{text[len(text) - size :]}"

    sizes = range(0, min(len(text) // 2, 16 * budget), 16)
    too_large = bisect_left(sizes, True, key=lambda size: not fits(ends(size), budget))
    return ends(sizes[too_large - 1])


def last_lines(text: str, count: int) -> str:
    return "\n".join(text.split("\n")[-count - text.endswith("\n") :])
