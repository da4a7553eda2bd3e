"""Mining the patterns of log lines.

Three passes, each over fewer lines than the last. Lines that are equal without their digits are grouped in
C. One line of each group is then masked, so that ids and paths no longer tell groups apart. Last, patterns
that differ in one word are joined, but only where that word takes many values: "started" and "stopped"
stay apart, while user names do not.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from ..._model.cached import cached_property
from ..._text.signals import alarm_in, any_of, batches, skeletons

_WORD = r"[!#-+\--:<>-Z\\-{}~µμ]"  # printable ASCII, less the characters that separate fields: " , ; = [ |
_PLAIN = r"[!#-+\-.:<>-Z\\-{}~]"  # the same, less digits and the slash
_VARIABLE = re.compile(rf"(?<!{_WORD}){_PLAIN}*+[0-9/]{_WORD}*+")
_WORDS = re.compile(rf"(?!\*){_WORD}+")
_CALENDAR = re.compile(
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?![a-zA-Z])"
)
_LEVELS = (
    "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR|SEVERE|CRIT(?:ICAL)?|ALERT|FATAL|PANIC|EMERG(?:ENCY)?"
)
_LEVEL_KEY = r"""(?:level|lvl|severity)["']?[=:] ?["']?"""
LEVEL = any_of(
    rf"(?<![A-Za-z_])({_LEVELS}|LOG(?=:)|DBG|INF|WRN|FTL)(?![A-Za-z_])",
    rf"""(?:[\[<:\t]|{_LEVEL_KEY})({_LEVELS.lower()}|Error|Warning|Information)[\]>"'\s,]""",
    r'"level": ?([1-6]0)\b|\d +\d+ ([VDIWEF]) \w|\.\d{3} ([VDIWEF])/\w',
    r"^([IWEF])\d{4} |^(error|warn|warning|info|debug|fatal): ",
)
_SPELLINGS = {"10": "TRACE", "20": "DEBUG", "30": "INFO", "40": "WARN", "50": "ERROR", "60": "FATAL"}
_SEVERITY = {"F": 4, "P": 4, "C": 4, "A": 4, "E": 3, "S": 3, "W": 2}
_MANY_VALUES = 4
_MOST_TO_JOIN = 3_000
_WIDTH = 400
_HEAD = 200


@dataclass(eq=False)
class Pattern:
    template: str
    level: str
    members: list[int]
    """Indexes of the lines, in order."""

    @cached_property
    def severity(self) -> int:
        """4 fatal, 3 error, 2 warning, 1 for words of trouble at a lower level, otherwise 0."""
        return _SEVERITY.get(self.level[:1].upper()) or int(alarm_in(self.template))


def mine(lines: Sequence[str], indexes: Sequence[int]) -> list[Pattern]:
    """The patterns of `lines`, in order of first appearance. `indexes` gives each line's place."""
    groups: defaultdict[bytes, list[int]] = defaultdict(list)
    keys = skeletons(lines, _spell_level if any('"level":' in line for line in lines[:50]) else None)
    for position, key in enumerate(keys):
        groups[key].append(position)
    examples = [lines[members[0]][:_WIDTH] for members in groups.values()]
    masked: defaultdict[tuple[str, str], list[list[int]]] = defaultdict(list)
    for example, template, members in zip(examples, _mask(examples), groups.values(), strict=True):
        masked[level_of(example), template].append(members)
    joined = _join(masked) if len(masked) <= _MOST_TO_JOIN else masked
    patterns = [
        Pattern(template, level, sorted(chain(*parts))) for (level, template), parts in joined.items()
    ]
    if not isinstance(indexes, range):
        for pattern in patterns:
            pattern.members = [indexes[position] for position in pattern.members]
    return sorted(patterns, key=lambda pattern: pattern.members[0])


def level_of(line: str) -> str:
    found = LEVEL.search(line, 0, _HEAD)
    level = found[found.lastindex or 0] if found else ""
    return _SPELLINGS.get(level, level)


def _spell_level(text: str) -> str:
    """Keep numeric levels apart, although digits are otherwise ignored."""
    return re.sub(r'"level": ?([4-6]0)', lambda level: _SPELLINGS[level[1]], text)


def _mask(lines: Sequence[str]) -> list[str]:
    return [
        " ".join(line.split())
        for batch in batches(lines)
        for line in _CALENDAR.sub("*", _VARIABLE.sub("*", "\n".join(batch))).split("\n")
    ]


def _join(groups: dict[tuple[str, str], list[list[int]]]) -> dict[tuple[str, str], list[list[int]]]:
    variants: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for level, template in groups:
        for word in _WORDS.finditer(template):
            start, end = word.span()
            variants[level, f"{template[:start]}*{template[end:]}"].append((template, word[0]))
    for (level, blanked), found in variants.items():
        if len(found) == 1:
            continue
        # Where numbers already stand in this place, two words are enough.
        needed = 2 if (level, blanked) in groups else _MANY_VALUES
        if len(_WORDS.findall(blanked)) < 3:  # little else is left to tell such lines apart
            needed = 3 * _MANY_VALUES
        if len(found) < needed:
            continue
        calm = [t for t, word in found if (level, t) in groups and not alarm_in(word)]
        sizes = [sum(map(len, groups[level, template])) for template in calm]
        # A word seen once beside one seen a thousand times is news, not a variable.
        alike = [t for t, size in zip(calm, sizes, strict=True) if size * 200 > max(sizes)]
        if len(alike) >= needed:
            parts = [part for template in alike for part in groups.pop((level, template))]
            groups.setdefault((level, blanked), []).extend(parts)
    return groups
