"""The ways to shrink a whole history that are compared on recorded runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path

from tuckaway import Compressor, Settings
from tuckaway._recordings.recording import text_of

from .._data.cases import Case, Message
from .methods import LAST_LINES, OURS, Method, scratch_folder
from .peers import HISTORY_PEERS, Function, started_peers

Shrink = Callable[[list[Message]], list[Message]]
"""From the history of one request to what is sent. It is given a run's requests in order."""
HistoryMethod = Callable[[str], AbstractContextManager[Shrink]]
"""Starts a run, given the format of its messages."""

PLAIN, AGEING = "No compression", f"{OURS} with ageing"

_TURNS_UNMASKED = 10
_MASK = "[Old output omitted.]"
_LONGEST_UNMASKED = 800
"""Characters. To mask a shorter result breaks the cache for next to nothing."""


def our_methods(settings: Settings) -> dict[str, HistoryMethod]:
    @contextmanager
    def start(ageing: bool, _: str) -> Iterator[Shrink]:
        with scratch_folder() as store:
            yield Compressor(store=store, settings=settings._with(ageing=ageing)).compress_messages

    return {OURS: partial(start, False), AGEING: partial(start, True)}


def baseline_methods() -> dict[str, HistoryMethod]:
    return {
        LAST_LINES.name: result_by_result(LAST_LINES),
        f"Masking after {_TURNS_UNMASKED} turns": lambda _: nullcontext(_masked),
    }


@contextmanager
def peer_history_methods(folder: Path | None) -> Iterator[dict[str, HistoryMethod]]:
    with started_peers(folder, HISTORY_PEERS) as peers:
        yield {name: partial(_peer_run, peer) for name, peer in peers.items()}


@contextmanager
def _peer_run(peer: Function, format_name: str) -> Iterator[Shrink]:
    sent: list[Message] = []

    def shrink(history: list[Message]) -> list[Message]:
        nonlocal sent
        sent = list(peer(history, sent, format_name))
        return sent

    yield shrink


def result_by_result(method: Method) -> HistoryMethod:
    """Apply a method that knows nothing of conversations to each tool result."""
    shrink = cache(lambda text: method.shrink(Case("", "", "", text.encode(errors="replace")), None))
    return lambda _: nullcontext(partial(_with_results, change=shrink))


def _masked(history: list[Message]) -> list[Message]:
    replies = [at for at, message in enumerate(history) if message["role"] == "assistant"]
    recent = replies[-_TURNS_UNMASKED] if len(replies) > _TURNS_UNMASKED else 0
    old = _with_results(history[:recent], lambda text: _MASK if len(text) > _LONGEST_UNMASKED else text)
    return old + history[recent:]


def _with_results(history: Sequence[Message], change: Callable[[str], str]) -> list[Message]:
    def changed(node: Message) -> Message:
        content = node.get("content")
        if node.get("role") in ("tool", "function") or node.get("type") == "tool_result":
            return node | {"content": change(text_of(content))}
        return node | {"content": list(map(changed, content))} if isinstance(content, list) else node

    return list(map(changed, history))
