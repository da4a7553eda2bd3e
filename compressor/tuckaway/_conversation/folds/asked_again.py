"""When a text gets no pointer, because the model has shown that it needs the text in front of it."""

import re

from ..._calls.call import Call
from ..._calls.output import number_marks
from ..._calls.touched import same_file
from ..._model.conversation import Result
from ..._text.gutters import Lines, with_numbers
from .seen import MOST_RESULTS, Seen, is_distinct

_REFUSAL = re.compile(r"error|fail|not found|could not|cannot|no match|did not", re.IGNORECASE)
"""How an editor says that it changed nothing. It errs on the side of sending the next read whole."""
_REFUSAL_WITHIN = 300


def why_whole(result: Result, seen: Seen) -> str:
    """The reason, if any. It looks back to the last change of the file, or the last look at these lines."""
    reads, is_first_look = result.call.reads, True
    for _, step in reversed(seen.earlier[-MOST_RESULTS:]):
        before = step.result
        if before.turn == result.turn:
            continue
        if _share_a_file(before.call.writes, reads):
            return "it follows a failed edit of the file" if is_first_look and _is_refusal(before) else ""
        is_repeat = (result.call.fingerprint, result.text) == (before.call.fingerprint, before.text)
        if is_repeat or _is_mostly_among(result, before):
            was_hidden = is_repeat or _is_mostly_among(result, before, but_not=step.text)
            return (
                "it was asked for again after a fold" if was_hidden and step.sent.fidelity == "fold" else ""
            )
        is_first_look &= not _share_a_file(before.call.reads, reads)
    return ""


def _is_refusal(result: Result) -> bool:
    return result.failed or bool(_REFUSAL.search(result.text, 0, _REFUSAL_WITHIN))


def _share_a_file(paths: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return any(same_file(path, other) for path in paths for other in others)


def _is_mostly_among(result: Result, before: Result, but_not: str = "") -> bool:
    """Tells a second look at the same lines from the next page of the file."""
    if not _share_a_file(before.call.reads, result.call.reads):
        return False
    new = _distinct_lines(result.text, result.call)
    old = _distinct_lines(before.text, before.call) - _distinct_lines(but_not, before.call)
    return 2 * len(new & old) > len(new)


def _distinct_lines(text: str, call: Call) -> set[str]:
    return set(filter(is_distinct, Lines(with_numbers(text), number_marks(call)).contents))
