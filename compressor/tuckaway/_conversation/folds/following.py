"""The proof of a fold: its pointers are followed as a model would follow them, and the outcome is compared
with the original.

Nothing here knows how a fold was made. It has the fold's words and the text of the request, and a pointer
that they give no reading, or two, fails.
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace

from ..._calls.output import number_marks
from ..._model.errors import TuckawayError
from ..._result.expand import expand
from ..._result.proof import proves
from ..._result.spec import Draft
from ..._result.unwrap import Data, data_in
from ..._text.gutters import with_numbers
from ..._text.source import Source
from ..._text.values import Json
from ..sent import Sent
from .changes import IN_PART
from .known_values import LEGEND, POINTER, outline_of, with_replaced
from .lines import with_changed_lines
from .long_lines import rests_after
from .names import NAME, NOTICE, Asked, Calls
from .records import with_changed_records
from .seen import Passage, arguments_of, results_of
from .stretches import SIGN_NAMES

logger = logging.getLogger("tuckaway")

_NAMED = re.compile(rf" of {NAME}")
_LETTERED = re.compile(rf"(?P<letter>[A-Z]) is the result of {NAME}")
_OF_THE_WHOLE = re.compile(
    rf"\[tuckaway: (?:identical to|the same as) the result of {NAME}"
    rf"(?P<in_part> \(ref \w+\), {IN_PART})?(?:, except for these (?P<changed>changes|lines))?.*\n?"
)
_PLACE = (
    r"as in the (?P<part>result|arguments|(?P<argument>.+?) argument)"
    rf" of (?:that call|{NAME})(?:, from line (?P<there>\d+) there)?"
)
_OF_LINES = re.compile(
    r"\[tuckaway: (?:(?P<rest>the line above continues)|(?:lines (?P<first>\d+)-(?P<last>\d+)"
    rf"|(?P<count>\d+) (?P<sign>{'|'.join(SIGN_NAMES.values())})?lines)"
    rf" continue(?P<exactly> exactly)?) {_PLACE}"
)


def proven(fold: Draft | None, alone: Draft, source: Source, calls: Calls) -> Draft | None:
    """The fold, with its bases, if it stands for the original. `alone` is the view that has no pointer."""
    if not fold:
        return None
    reader = _Reader(calls)
    try:
        followed = reader.followed(fold.text or "")
    except (TuckawayError, ValueError, LookupError, TypeError, RecursionError) as error:
        logger.info("A fold was discarded, since it could not be followed: %r", error)
        return None
    if fold.fidelity == "summary":  # what that leaves out is for its own notice to say
        is_true = followed == alone.text
    else:
        is_true = proves(followed, source, exact=alone.editable)
    if not is_true:
        logger.info("A fold was discarded, since it did not stand for its original.")
        return None
    return replace(fold, bases=tuple(reader.bases))


def leads_to_bases(sent: Sent, calls: Calls) -> bool:
    """Whether the names in a recorded fold lead to the very texts against which it was proven."""
    names = {each["name"] for notice in NOTICE.findall(sent.text or "") for each in _NAMED.finditer(notice)}
    found = (calls.find(name, in_order=not sent.proven) for name in names)
    reached = [_fingerprints(asked).intersection(sent.bases) for asked in found]
    return not names or (all(reached) and set[str]().union(*reached) == set(sent.bases))


def _fingerprints(asked: Asked | None) -> set[str]:
    return {asked.call.fingerprint, *(step.sent.fingerprint for step in asked.steps)} if asked else set()


class _Reader:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self.bases: dict[str, None] = {}
        """The fingerprints of all that was read, in order."""

    def followed(self, view: str) -> str:
        """A view with no pointer in it."""
        if notice := _OF_THE_WHOLE.match(view):
            return self._whole(notice, view[notice.end() :])
        if view.startswith(f"[tuckaway: {LEGEND}"):
            return self._values(*view.split("\n", 1))
        lines, asked = with_numbers(view).split("\n"), None
        followed: list[str] = []
        for index, line in enumerate(lines):
            if not (pointer := _OF_LINES.match(line)):
                followed.append(line)
                continue
            asked = self._find(pointer["name"]) if pointer["name"] or not asked else asked
            if pointer["rest"]:
                start = followed.pop().removesuffix("…")
                (rest,) = rests_after(start, self._passages(pointer, asked))
                followed.append(start + rest)
            else:
                followed += self._stretch(pointer, asked, lines[index - 1], lines[index + 1])
        return "\n".join(followed)

    def _find(self, name: str | None) -> Asked:
        if asked := self._calls.find(name or ""):
            return asked
        raise LookupError(f"No one call is {name}.")

    def _whole(self, notice: re.Match[str], body: str) -> str:
        (base,) = self._find(notice["name"]).steps
        self.bases[base.sent.fingerprint] = None
        # A notice which says that its base was shown in part speaks of the original behind that base's ref.
        before = base.result.text if notice["in_part"] else base.text
        if notice["changed"] == "lines":
            return with_changed_lines(before, body)
        if notice["changed"]:
            data = _data_shown(expand(before) if base.sent.fidelity == "lossless" else before)
            return data.text_with(with_changed_records(data.value, body))
        return before

    def _values(self, notice: str, body: str) -> str:
        shown = {}
        for found in _LETTERED.finditer(notice):
            (base,) = self._find(found["name"]).steps
            shown[found["letter"]], self.bases[base.sent.fingerprint] = base.text, None

        def value(member: Json) -> Json:
            pointer = POINTER.fullmatch(member) if type(member) is str else None
            outline = outline_of(shown[pointer["letter"]]) if pointer else None
            return pointer and outline and outline.value_at(pointer["words"])

        data = _data_shown(expand(body))
        return data.text_with(with_replaced(data.value, value))

    def _stretch(self, pointer: re.Match[str], asked: Asked, above: str, below: str) -> list[str]:
        """The lines between two that stayed."""
        gutters = self._gutters(pointer, above, below)
        above, below = above[len(gutters[0]) :], below[len(gutters[-1]) :]
        number = int(pointer["there"] or pointer["first"] or 0)
        (lines,) = {
            reading
            for passage in self._passages(pointer, asked)
            for reading in _between(
                passage, above, below, bool(pointer["exactly"]), range(number, number + len(gutters) - 2)
            )
        }
        if any(map(NOTICE.match, lines)):
            raise LookupError("A pointer leads to another.")
        return [gutter + line for gutter, line in zip(gutters[1:-1], lines, strict=True)]

    def _gutters(self, pointer: re.Match[str], above: str, below: str) -> list[str]:
        """What stands before each line of a stretch, from the one above the pointer to the one below."""
        if not pointer["first"]:
            return [above[0] if pointer["sign"] else ""] * (int(pointer["count"]) + 2)
        first, marks = int(pointer["first"]) - 1, number_marks(self._calls.asked[-1].call)
        digits = re.match(rf"( *|0*){first}({'|'.join(map(re.escape, marks))})", above)
        if not digits:
            raise LookupError(f"Line {first} is not above its pointer.")
        width, fill = digits.start(2), digits[1][:1] or " "
        return [
            str(number).rjust(width, fill) + digits[2] for number in range(first, int(pointer["last"]) + 2)
        ]

    def _passages(self, pointer: re.Match[str], asked: Asked) -> list[Passage]:
        if pointer["part"] == "result":
            self.bases |= dict.fromkeys(step.sent.fingerprint for step in asked.steps)
            return results_of(asked)
        self.bases[asked.call.fingerprint] = None
        return [passage for passage in arguments_of(asked) if pointer["argument"] in (None, passage.argument)]


def _data_shown(text: str) -> Data:
    if data := data_in(Source(text)):
        return data
    raise LookupError("A pointer leads to no JSON.")


def _between(
    passage: Passage, above: str, below: str, exactly: bool, numbers: range
) -> Iterator[tuple[str, ...]]:
    """Each stretch from a line like `above` to the next like `below`. Numbers in the passage go first."""
    lines = passage.lines.raw if exactly else passage.lines.contents
    for start in (index + 1 for index, line in enumerate(lines) if line == above):
        number = None if exactly else passage.lines.number(start - 1)
        if number is None or not numbers.start:
            if below in lines[start:]:
                yield tuple(lines[start : lines.index(below, start)])
        elif number + 1 == numbers.start and lines[start + len(numbers) :][:1] == [below]:
            yield tuple(lines[start : start + len(numbers)])
