"""What the store keeps of a result whose ref is handed out: the original, its call's name and its view."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile

from tuckaway_cache import Store, StoreError

from ._calls.call import Call
from ._model.conversation import Result
from ._result.spec import Draft

_PLAIN_WORD = re.compile(r"[a-z][a-z_./-]{0,29}\d{0,2}")
"""A subcommand or a name. Options, assignments, URLs, ids and quoted text, which may be secrets, are not."""
_MOST_WORDS = 2
_MOST_FILES = 3
_PRINT_THEIR_ARGUMENTS = ("echo", "printf")


def keep(store: Store, results: Sequence[Result]) -> dict[str, str]:
    """Store the originals. Returns, by ref, why each of those that could not be stored could not."""
    results = list({result.ref: result for result in results}.values())
    try:
        store.put_all([(result.data, name_of(result.call)) for result in results])
    except StoreError as error:
        if len(results) == 1:
            return {results[0].ref: str(error)}
        # The others may yet be stored.
        return {ref: cause for result in results for ref, cause in keep(store, [result]).items()}
    return {}


def name_of(call: Call) -> str:
    """The program or tool, its first plain words and its files: `kubectl get pods …`, or `Read app.py`."""
    words: list[str] = []
    if call.steps and not call.writes and call.program not in _PRINT_THEIR_ARGUMENTS:
        words = list(takewhile(_PLAIN_WORD.fullmatch, call.steps[0][0].arguments[:_MOST_WORDS]))
    files = [file for file in (call.reads or call.writes)[:_MOST_FILES] if file not in words]
    name = " ".join((call.program, *words, *files))
    return f"{name} …" if name and call.command.strip() not in ("", name) else name


def description_of(draft: Draft, bases: Iterable[str]) -> bytes:
    """For `tuckaway show`. `bases` are the refs of the results that a fold points to."""
    facts = {"text": draft.text, "kind": draft.kind, "fidelity": draft.fidelity, "reason": draft.reason}
    return json.dumps(facts | {"bases": list(bases)}).encode()


def revive(store: Store, results: Sequence[Result], *, may_write: bool) -> None:
    """Count these originals as used, and store again those that were evicted, expired or cleared."""
    with suppress(StoreError):
        gone = store.absent([result.ref for result in results])
        if may_write:
            keep(store, [result for result in results if result.ref in gone])
