"""Grouping lines that differ only in their variables.

A line is read as a list of words. A word with a digit or a slash is a variable.
Then templates that differ in one word are joined, but only where that word takes many values about equally
often: user names are a variable, while "started" and "stopped" stay apart, and so does one "dead" among a
thousand "added". The lines of a pattern have equally many words, so each place in it is like a column.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from ..._runtime import deadline
from ..._text.failures import CALM, severity_of
from ..._text.signals import MONTHS, batches
from ..records.column_type import Cell

Template = tuple[bytes, ...]
_Groups = dict[Template, list[int]]

VARIABLE = b"0"
WIDTH = 2_000
"""Only so much of a line is compared."""

_SEPARATORS = b"\t\r\f\v\"',;:=|()[]{}<>"
_KEPT_COMMA = "\x01"
_SPACED = bytes.maketrans(_SEPARATORS + _KEPT_COMMA.encode(), b" " * len(_SEPARATORS) + b",")
_THOUSANDS = re.compile(r",(?<=\d,)(?<!:\d\d,)(?=\d{3}(?![\d-]))")
_MARKED = bytes.maketrans(b"123456789/\\^~", VARIABLE * 13)  # compilers underline with ^ and ~
_MARK = ord(VARIABLE)
_UNSPACED_SCRIPT = re.compile(r"[^\x00-\u03ff]+")
_CALENDAR = (*MONTHS, "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_CALENDAR_AS_VARIABLE = dict.fromkeys(map(str.encode, _CALENDAR), VARIABLE)
_MANY_VALUES = 4
_FEW_CONSTANTS = 2
"""So few constant words hardly show that lines are alike, so it takes more values. Fewer never do."""
_MANY_VALUES_IF_BARE = 12
_NEWS = 30
"""A word this many times rarer than the commonest in its place is not just another value."""
_MOST_TO_JOIN = 1_500


@dataclass(eq=False, slots=True)
class Pattern:
    members: list[int]
    """Indexes of the lines, from the first to the last."""
    template: Template = ()
    """Empty where a format grouped the lines, by their message, their cause or their table."""
    likeness: str = "like this"
    """What the lines share, in words to follow their count."""
    family: Hashable = None
    """Shared by patterns that say much the same, if the format can tell."""
    columns: Mapping[str, Sequence[Cell]] | None = None
    """The cells of lines that are the rows of a table."""
    level: str = ""
    severity: float = CALM
    is_event: bool = False
    """Whether its lines are entries of a log."""
    is_context: bool = False
    """Whether its lines mean something only beside a failure, as stack frames do."""


def words_of(lines: Sequence[str]) -> bytes:
    """The lines with spaces between their words, and nothing else between them."""
    if max(map(len, lines), default=0) > WIDTH:
        lines = [line[:WIDTH] for line in lines]
    text = _THOUSANDS.sub(_KEPT_COMMA, "\n".join(lines).replace(_KEPT_COMMA, " "))
    if not text.isascii():
        text = _UNSPACED_SCRIPT.sub(r" \g<0> ", text)
    return text.encode().translate(_SPACED)


def placed_words(line: str) -> Iterator[tuple[int, str]]:
    """Each word of a line, after the index at which it starts."""
    end = 0
    for word in map(bytes.decode, words_of([line]).split()):
        start = line.find(word, end)
        end = start + len(word)
        yield start, word


def spelled(pattern: Pattern, line: str) -> str:
    """One of a pattern's lines, with `*` for each variable."""
    parts, end = [], 0
    for (start, word), masked in zip(placed_words(line), pattern.template, strict=False):
        parts += [line[end:start], "*" if masked == VARIABLE else word]
        end = start + len(word)
    return " ".join("".join([*parts, line[end:WIDTH]]).split())


def mine(lines: Sequence[str], indexes: Sequence[int], marks: Sequence[str] = ()) -> list[Pattern]:
    """The patterns of `lines`, in order of first appearance.

    `indexes` gives each line's place. Lines with different `marks` are kept apart.
    """
    peers: defaultdict[tuple[str, int], _Groups] = defaultdict(dict)
    known = dict(_CALENDAR_AS_VARIABLE).setdefault  # and each other word, so that it is held once
    keys = zip(marks or repeat(""), indexes, strict=False)
    for batch in batches(lines):
        deadline.check()
        # Most lines are equal once all digits are alike, so few need to be read word by word.
        rough: defaultdict[tuple[str, bytes], list[int]] = defaultdict(list)
        for line, (mark, index) in zip(words_of(batch).translate(_MARKED).split(b"\n"), keys, strict=False):
            rough[mark, line].append(index)
        for (mark, line), members in rough.items():
            template = tuple([VARIABLE if _MARK in word else known(word, word) for word in line.split()])
            peers[mark, len(template)].setdefault(template, []).extend(members)
    are_few = sum(map(len, peers.values())) <= _MOST_TO_JOIN
    groups = chain.from_iterable((_join(alike) if are_few else alike).items() for alike in peers.values())
    patterns = [Pattern(members, template) for template, members in groups]
    for pattern in patterns:
        pattern.members.sort()
    return sorted(patterns, key=lambda pattern: pattern.members[0])


def _join(groups: _Groups) -> _Groups:
    """Join templates of one length, a place at a time."""
    for place, words in enumerate(zip(*groups, strict=True) if len(groups) >= _MANY_VALUES else ()):
        if len(set(words)) < _MANY_VALUES:
            continue
        variants: defaultdict[Template, list[Template]] = defaultdict(list)
        for template in groups:
            variants[template[:place] + template[place + 1 :]].append(template)
        for rest, found in variants.items():
            if len(found) >= _MANY_VALUES and (values := _mere_values(groups, found, rest, place)):
                members = [index for template in values for index in groups.pop(template)]
                groups.setdefault((*rest[:place], VARIABLE, *rest[place:]), []).extend(members)
    return groups


def _mere_values(groups: _Groups, found: list[Template], rest: Template, place: int) -> list[Template]:
    """Of templates that differ only at `place`, those whose word there is a variable's value."""
    constants = len(rest) - rest.count(VARIABLE)
    if constants and all(b"_" in template[place] for template in found):
        constants = max(constants, _FEW_CONSTANTS)  # names from a program are alike in themselves
    if constants < _FEW_CONSTANTS:
        return []
    most = max(len(groups[template]) for template in found)
    values = [t for t in found if len(groups[t]) * _NEWS > most and _is_plain(t[place])]
    enough = _MANY_VALUES_IF_BARE if constants == _FEW_CONSTANTS else _MANY_VALUES
    return values if len(values) >= enough else []


def _is_plain(word: bytes) -> bool:
    """Whether a word may be a mere value. Levels and verdicts are written in capitals."""
    return not word.isupper() and not severity_of(word.decode())
