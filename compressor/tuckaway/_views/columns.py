"""What a column holds, and how much it would tell a reader.

The judgement rests on the values' statistics and on words that many services use in names.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import islice
from math import isnan

from .._cached import cached_property
from .._shapes.table import Cell, name_words
from .._signals import alarm_in, quantities, skeleton, words_in
from .._values import as_text

BLANKS: tuple[Cell, ...] = (None, "", "[]", "{}")

_STATES = words_in("""
    status state phase conclusion result outcome level severity health reason action actions ready verdict
""")
_TROUBLES = words_in("error errors err failure failures failed exception restart restarts exit")
_GOODS = words_in("ready healthy ok success successful succeeded passed available valid up")
_MESSAGES = words_in("message msg output text log detail details stderr error title summary subject")
_NAMES = words_in(
    "name login author owner user assignee key path type kind version number source ip image zone"
)
_IDS = words_in("id uid uuid guid pid ppid sha hash digest token port arn number")
_GENERIC = words_in("name code type value message count total text msg")
_UNSETTLED = re.compile(
    r"pending|unknown|waiting|terminat|stopp|cancel|warn|down|offline|stale|blocked|^red$|^false$|^[45]\d\d$"
)
_SHORTFALL = re.compile(r"(\d+)/(?!\1$)\d+$")
_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\w{3}/\d{4}|\w{3},? +\w{0,3} ?\d+ [\d:]{4}")
_OPAQUE = re.compile(r"(?:\w+://)?(?=[^\s]*\d)(?:[0-9a-f-]{24,}|[\w+/=]{18,}|sha\d+:\w+)$|-----BEGIN|arn:")
_FEW = 12


class Role(Enum):
    CONSTANT = auto()
    LINK = auto()
    OPAQUE = auto()
    TIME = auto()
    NUMBER = auto()
    CATEGORY = auto()
    TEXT = auto()


_WEIGHTS = {
    Role.CONSTANT: 0.3,
    Role.LINK: 0.05,
    Role.OPAQUE: 0.2,
    Role.TIME: 0.8,
    Role.NUMBER: 1.3,
    Role.CATEGORY: 1.2,
    Role.TEXT: 0.9,
}


class Column:
    def __init__(self, name: str, cells: Sequence[Cell]) -> None:
        self.name, self.cells = name, cells
        self.counts: Counter[Cell] = Counter(cells)
        self.blank = sum(self.counts.pop(blank, 0) for blank in BLANKS)
        self.filled = len(cells) - self.blank
        outer, _, last = name.rpartition(".")
        self.words = name_words(last) or ("",)
        # In `status.name`, `errorCode` or `restart_count`, the word before the last says what the field is.
        every = (*name_words(outer)[-1:], *self.words)
        self._sense = set(every[-2:] if self.words[-1] in _GENERIC else every[-1:])
        self.role = self._role() if self.counts else Role.CONSTANT
        self.weight = self._weight() if self.counts else 0.0

    @property
    def is_state(self) -> bool:
        return not self._sense.isdisjoint(_STATES) or not self._sense.isdisjoint(_TROUBLES)

    @property
    def is_name(self) -> bool:
        return self.words[-1] in _NAMES

    @property
    def is_message(self) -> bool:
        return self.words[-1] in _MESSAGES

    @cached_property
    def sizes(self) -> dict[Cell, float] | None:
        """The size of each value, if they are quantities. Among numbers, text such as "n/a" has none."""
        cells: list[Cell] = [cell for cell in self.counts if type(cell) is bytes]
        if len(cells) <= len(self.counts) / 2:
            cells = list(self.counts)
        if type(cells[0]) is bool or as_text(cells[0])[:1] not in "-0123456789$€£":
            return None
        sizes = quantities(list(map(as_text, cells))) or ()
        return {cell: size for cell, size in zip(cells, sizes, strict=False) if not isnan(size)} or None

    @cached_property
    def width(self) -> float:
        """The mean length of a cell, from a sample."""
        sample = self.cells[:: len(self.cells) // 16 + 1]
        return sum(
            min(len(cell), 75) if isinstance(cell, str | bytes) else 4 * (cell is not None) for cell in sample
        ) / len(sample)

    @cached_property
    def grouping(self) -> tuple[int, ...]:
        """Equal for two columns that sort the rows into the same groups."""
        firsts: dict[Cell, int] = {}
        return (len(self.counts), *map(firsts.setdefault, self.cells[:400], range(400)))

    @cached_property
    def kinds(self) -> list[tuple[Cell, int]] | None:
        """For text that follows few patterns, each pattern's first value and count, the commonest first."""
        if self.role is not Role.TEXT:
            return None
        # Other text is tried only if a sample of it follows one pattern, as generated names do.
        sample = islice(self.counts, 0, None, len(self.counts) // 12 + 1)
        if not self.is_message and (self.filled < 100 or len({skeleton(as_text(c)) for c in sample}) > 2):
            return None
        firsts: dict[bytes, Cell] = {}
        counts: Counter[Cell] = Counter()
        for cell, count in self.counts.items():
            counts[firsts.setdefault(skeleton(as_text(cell)[:200]), cell)] += count
        return (
            counts.most_common() if 1 < len(counts) <= min(self.filled / 4, 0.7 * len(self.counts)) else None
        )

    @cached_property
    def alarms(self) -> dict[Cell, float]:
        """The values that signal trouble, each with a strength up to 1."""
        if self.role in (Role.LINK, Role.OPAQUE, Role.TIME) or not self.counts:
            return {}
        if not self._sense.isdisjoint(_TROUBLES):
            calm = (False, b"0", "0", "none", "None", "ok", "-")
            return {
                cell: 1.0 if self.filled < len(self.cells) / 2 else 0.6
                for cell in self.counts
                if cell not in calm
            }
        if self.words[-1] in _GOODS:
            return {
                c: 0.7 for c in self.counts if c in (False, "False", "false") or _SHORTFALL.match(as_text(c))
            }
        if self.is_state and len(self.counts) <= 60:
            lowered = {cell: as_text(cell)[:200].lower() for cell in self.counts}
            numbered = ("50", "60") if "level" in self._sense else ()
            found = {cell: 0.6 for cell, text in lowered.items() if _UNSETTLED.search(text)}
            return found | {
                c: 1.0
                for c, text in lowered.items()
                if alarm_in(text) or text in numbered or re.fullmatch(r"5\d\d", text)
            }
        if self.is_message and self.words[-1] not in ("title", "summary", "subject"):
            return {cell: 0.4 for cell in self.counts if type(cell) is str and alarm_in(cell[:200])}
        return {}

    def _role(self) -> Role:
        first, distinct = next(iter(self.counts)), len(self.counts)
        text = first if type(first) is str else ""
        if text.startswith(("http://", "https://", "git://", "git@")):
            return Role.LINK
        if distinct == 1 and not self.blank:
            return Role.CONSTANT
        if _TIME.match(text):
            return Role.TIME
        if (
            _OPAQUE.match(text[:100])
            and (text.isalnum() or not text.replace("_", "").replace("/", "").isalpha())
            and not self.is_message
            and _mixed(text)
        ):
            return Role.OPAQUE
        repeats = distinct <= max(self.filled / 2, 2)
        if (
            self.words[-1] not in _IDS
            and not (self.is_state and distinct <= _FEW)
            and distinct > 4
            and self.sizes
        ):
            return Role.NUMBER
        if type(first) is bytes and self.words[-1] in _IDS and self.words[-1] != "number":
            return Role.OPAQUE
        return (
            Role.CATEGORY
            if distinct <= _FEW and (repeats or (len(text) < 25 and distinct < self.filled))
            else Role.TEXT
        )

    def _weight(self) -> float:
        weight = _WEIGHTS[self.role]
        if self.is_state:
            weight *= 2.6
        elif self.is_message or self.is_name:
            weight *= 1.7 if len(self.words) == 1 else 1.4
        if type(next(iter(self.counts))) is bool and not self.is_state:
            weight *= 0.6
        if (
            self.filled * 4 <= self.blank and self.role is Role.TIME
        ):  # a date that few rows have, such as a deadline
            weight *= 1.8
        if sum(map(str.isdigit, self.name)) > 3:  # a generated name tells the reader nothing
            weight *= 0.4
        return weight / (1 + 0.3 * self.name.count("."))


def _mixed(text: str) -> bool:
    """Hashes and tokens switch between letters, digits and cases all the time. Words do not."""
    return (
        text.startswith(("-----", "arn:"))
        or len(re.findall(r"\d+|[A-Z]+", text[:60])) >= min(len(text), 60) / 5
    )
