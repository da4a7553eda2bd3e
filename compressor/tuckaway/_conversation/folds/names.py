"""What a pointer calls an earlier call, and which call a name means.

A name uses only what the model can see without counting: the call's words, whether it was the last of its
kind, and a quote that tells it from the others. A name is used only if `Calls.find` leads back to its call.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product

from ..._calls.call import Call
from ..._calls.credentials import without_credentials
from ..._calls.touched import same_file
from ..._model.conversation import Result
from ..._text.clip import clip_middle
from ..sent import Step

NAME = (
    r"(?P<name>this call|the (?P<which>earlier|previous|(?P<back>\d+)\w\w previous) call"
    r"(?P<only> that was only)?(?: `(?P<label>.*?)`)?(?: that holds `(?P<quote>[^`]*)`)?)"
    r"(?=\]|[.,] | \(ref |\Z)"
)
"""No name is made with an ordinal, but stores hold views that have one."""
NOTICE = re.compile(r"^\[tuckaway: .*", re.MULTILINE)

_NAME = re.compile(NAME)
_LONGEST_LABEL = 80
_CHANGE_OF_FOLDER = re.compile(r"\Acd \S+ *(?:&&|;) *")
_QUOTABLE = re.compile(r"\w[^`\[\]\x00-\x1f]{4,38}\w\b")
_MOST_QUOTES_TRIED = 100
_ARGUMENTS = json.JSONEncoder(sort_keys=True, ensure_ascii=False, default=str, skipkeys=True)
_LABELS_IN_MEMORY = 10_000

_known_labels: dict[tuple[str, int], set[str]] = {}


@dataclass(eq=False)
class Asked:
    """One call, with a step for each block of text in its result."""

    call: Call
    turn: int
    steps: list[Step] = field(default_factory=list)

    def held_text(self) -> str:
        """What a quote is looked for in. Our notices are left out, since they quote other calls."""
        return "\n".join((*(NOTICE.sub("", step.text) for step in self.steps), *self.call.strings))

    def quotable_text(self) -> str:
        """No argument of a call with a credential, which may be known as one only by its name."""
        is_clean = without_credentials(self.call.text) == self.call.text
        texts = [NOTICE.sub("", step.text) for step in self.steps]
        return without_credentials("\n".join((*texts, *(self.call.strings if is_clean else ()))))

    def holds(self, quote: str) -> bool:
        is_near = any(quote in text for text in (*(step.text for step in self.steps), *self.call.strings))
        return is_near and quote in self.held_text()


class Calls:
    """The calls of a request so far. The last is the one whose result holds the pointer."""

    def __init__(self) -> None:
        self.asked: list[Asked] = []
        self.are_all_known = True
        """False if the model can see calls from before the first of these."""
        self._labelled = 0
        self._by_label: defaultdict[str, list[Asked]] = defaultdict(list)

    def meet(self, result: Result) -> None:
        self.asked += [Asked(other.call, other.turn) for other in result.textless]
        if not (result.continues and self.asked):
            self.asked.append(Asked(result.call, result.turn))

    def find(self, name: str, *, in_order: bool = False) -> Asked | None:
        """The one call that a name can mean.

        Parallel calls may be answered in any order, so none of them is the previous one. Earlier releases
        took them `in_order`.
        """
        words = _NAME.match(name)
        if not words or words["name"] != name:  # as when a label holds a backtick
            return None
        if not words["which"]:
            return self.asked[-1]
        alike, back = self._alike(words["label"], words["quote"]), int(words["back"] or 1)
        if len(alike) < back or (words["which"] == "earlier" and len(alike) > 1):
            return None
        base = alike[-back]
        if not in_order and len(alike) > 1 and alike[-2].turn == base.turn:
            return None
        return base if words["only"] or not self._is_part_of_a_later_command(base, words["label"]) else None

    def name(self, base: Asked) -> str | None:
        """None for a call that nothing in sight tells from the others."""
        if base is self.asked[-1]:
            return "this call"
        label = label_of(base.call)
        if any(_are_namesakes(base.call, other.call) for other in (*self._alike(label), self.asked[-1])):
            label = label_of(base.call, whole_paths=True)
        only = " that was only" if self._is_part_of_a_later_command(base, label) else ""
        call = f"call{only} `{label}`" if label else "call"
        # A request that continues a history on the provider's side shows no call of an earlier turn.
        may_be_alone = label and self.are_all_known and self.asked[0].turn < self.asked[-1].turn
        for quote in self._quotes(base, label):
            which = "earlier" if may_be_alone and len(self._alike(label, quote)) == 1 else "previous"
            name = f"the {which} {call}" + (f" that holds `{quote}`" if quote else "")
            if self.find(name) is base:
                return name
        return None

    def _quotes(self, base: Asked, label: str) -> Iterator[str]:
        """No quote, then some that no like call has, then some that no like call from its turn on has."""
        yield ""
        others = [other for other in self._alike(label) if other is not base]
        own = dict.fromkeys(_QUOTABLE.findall(base.quotable_text()))
        for rivals in (others, [other for other in others if other.turn >= base.turn]):
            theirs = {quote for other in rivals for quote in _QUOTABLE.findall(other.held_text())}
            quotes = islice((quote for quote in own if quote not in theirs), _MOST_QUOTES_TRIED)
            # Best is one that no rival stands for either, behind a pointer of its own.
            originals = [step.result.text for other in rivals for step in other.steps]
            yield from sorted(quotes, key=lambda quote: any(quote in text for text in originals))

    def _alike(self, label: str | None, quote: str | None = None) -> list[Asked]:
        """The calls before the current one that fit these words, oldest first."""
        for asked in self.asked[self._labelled : -1]:
            for known_as in _labels(asked.call):
                self._by_label[known_as].append(asked)
        self._labelled = len(self.asked) - 1
        alike = self._by_label.get(label, []) if label else self.asked[:-1]
        return [asked for asked in alike if asked.holds(quote)] if quote else alike

    def _is_part_of_a_later_command(self, base: Asked, label: str | None) -> bool:
        """`make` must not be taken for a later `make && ./run`."""
        if not (label and base.call.command):
            return False
        longer = (calls[-1] for other, calls in self._by_label.items() if label in other and label != other)
        return any(asked.turn >= base.turn and asked not in self._by_label[label] for asked in longer)


def label_of(call: Call, *, whole_paths: bool = False) -> str:
    """A command, or a tool and its file, in few words. Views are stored, so it shows no credential."""
    return _clipped(without_credentials(_description(call, whole_paths)))


def _description(call: Call, whole_paths: bool) -> str:
    paths, command = _paths(call), _CHANGE_OF_FOLDER.sub("", call.command)
    opening = command.partition("\n")[0]
    if call.writes and paths[0] in opening:
        label = opening  # what follows is the text that it writes
    elif paths and (not command or (call.writes and len(call.steps) <= 1)):
        label = " ".join((call.program, *(paths if whole_paths else map(file_name, paths))))
    else:
        label = command or _with_sorted_arguments(call)
    return label


def _with_sorted_arguments(call: Call) -> str:
    """Clients may spell the arguments anew in each request."""
    with suppress(TypeError):  # keys of several types, which cannot be sorted
        if call.arguments and call.text.endswith("}"):
            return f"{call.tool} {_ARGUMENTS.encode(call.arguments)}".encode(errors="replace").decode()
    return call.text


def _clipped(label: str) -> str:
    return clip_middle(" ".join(label[: 20 * _LONGEST_LABEL].split()), _LONGEST_LABEL)


def _labels(call: Call) -> set[str]:
    """All that a name may call it by. Remembered, since every request brings the same calls again."""
    key = call.tool, hash(call.text)
    if not (labels := _known_labels.get(key)):
        labels = {label_of(call), label_of(call, whole_paths=True)}
        # Earlier releases masked nothing, and left arguments as they were spelled.
        labels |= {_clipped(_description(call, whole_paths)) for whole_paths in (False, True)}
        if not (call.command or _paths(call)):
            labels.add(_clipped(call.text))
        if len(_known_labels) > _LABELS_IN_MEMORY:
            _known_labels.clear()
        _known_labels[key] = labels
    return labels


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _paths(call: Call) -> list[str]:
    return list(dict.fromkeys(call.reads or call.writes))


def _are_namesakes(one: Call, other: Call) -> bool:
    """Whether two calls are about different files of one name."""
    pairs = product(_paths(one), _paths(other))
    return any(file_name(a) == file_name(b) and not same_file(a, b) for a, b in pairs)
