"""What varies within a pattern. A typical line hides the one slow request or the one status 500."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from ..._runtime.cached import cached_property
from ..._text.clip import clip_middle
from ..._text.signals import TIMESTAMP, batches, size_of, words_in
from ..._text.values import as_text
from ..._text.wording import tally
from ..ranking.spread import Spread
from ..records.column_type import Cell, Kind, column_type
from .patterns import VARIABLE, Pattern, placed_words, words_of

_UNITS = words_in("ns us µs ms s sec secs seconds milliseconds bytes b kb mb gb kib mib gib %")
_MEASURES = ("time", "took", "dur", "elapsed", "latency", "delay", "lag", "size", "bytes", "len", "ms", "sec")
_FEWEST_LINES = 4
_MOST_VARIABLES = 40
_MOST_LISTED = 4
_VALUE_WIDTH = 50
_OK = b"200"
"""A few numbers that include this are statuses, and worth listing even without a name."""
_EPOCH = 1e9
"""Numbers that are all above this are times or ids."""


@dataclass
class Variable:
    name: str
    """The constant word before it, if there is one."""
    unit: str
    is_measure: bool
    spread: Spread

    @cached_property
    def numbers(self) -> list[str]:
        """The different values from the lowest up, if they are surely numbers."""
        found = column_type(list(map(as_text, self.spread.counts)))
        is_sure = found.kind is Kind.NUMBER and not found.doubt
        return list(map(as_text, sorted(found.values, key=found.values.__getitem__))) if is_sure else []

    def describe(self) -> str:
        """Its range or its values, if those are worth a reader's while."""
        spread, counts = self.spread, self.spread.counts
        if self.is_measure and spread.sizes and self.numbers:
            values = f"{self.numbers[0]} to {self.numbers[-1]} {self.unit}"
        elif 1 < len(counts) <= min(_MOST_LISTED, spread.filled / 2) and (
            self.name or size_of(as_text(spread.cells[0])) is None or _OK in counts
        ):
            listed = ((as_text(value), count) for value, count in counts.most_common())
            values = tally(listed, _MOST_LISTED, _VALUE_WIDTH)
        else:
            return ""
        return f"{clip_middle(self.name, _VALUE_WIDTH)} {values}".strip()

    def oddities(self) -> Iterator[tuple[int, float, bool]]:
        """For each value that stands out: its first row, its rarity, and whether it is an outlier."""
        spread = self.spread
        for value, rarity, is_outlier in spread.oddities():
            is_highest = self.is_measure and [value] == spread.ordered[-1:]
            if is_outlier or is_highest or value not in spread.sizes:
                # To be the one in a thousand says more than to be the one in five.
                yield spread.cells.index(value), rarity * min(log(spread.filled, 100), 1), is_outlier

    def remark(self, row: int) -> str:
        spread, value = self.spread, self.spread.cells[row]
        if value not in spread.sizes or value != spread.ordered[-1]:
            return ""
        if self.numbers[-1:] != [as_text(value)]:
            return f"{as_text(value)} stands out"
        median = as_text(spread.quantile(0.5))
        return f"{as_text(value)} is the highest in {spread.filled:,} such lines; median {median}"


def variables_of(lines: list[str], pattern: Pattern) -> list[Variable]:
    """Their cells are in the order of the pattern's members."""
    if len(pattern.members) < _FEWEST_LINES:
        return []
    columns = ((name, "", True, cells) for name, cells in (pattern.columns or {}).items())
    variables = []
    for name, unit, is_named, cells in _columns(lines, pattern) if pattern.template else columns:
        if cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
            continue
        first = as_text(cells[0])
        size = size_of(first)
        has_unit = bool(unit) or (size is not None and not first[-1].isdigit())
        variables.append(Variable(name, unit, (has_unit or is_named) and (size or 0) < _EPOCH, Spread(cells)))
    return variables


def _columns(lines: list[str], pattern: Pattern) -> Iterator[tuple[str, str, bool, Sequence[Cell]]]:
    """For each variable outside a time: its name, its unit, whether it names a measure, and its cells."""
    example, template = lines[pattern.members[0]], pattern.template
    placed = [*placed_words(example), (0, "")]
    times = [range(*stamp.span()) for stamp in TIMESTAMP.finditer(example, 0, 400)]
    places = [
        place
        for place, (start, word) in enumerate(placed[:-1])
        if template[place] == VARIABLE and not any(start in at or start + len(word) - 1 in at for at in times)
    ][:_MOST_VARIABLES]
    columns: dict[int, list[bytes]] = {place: [] for place in places}
    for batch in batches([lines[index] for index in pattern.members] if places else []):
        words = words_of(batch).split()
        for place, column in columns.items():
            column += words[place :: len(template)]
    for place, column in columns.items():
        before = placed[place - 1][1] if template[place - 1] != VARIABLE else ""
        name = before if before[:1].isalpha() else ""
        unit = _unit(example, *placed[place + 1])
        yield name, unit, any(map(name.lower().__contains__, _MEASURES)), column


def _unit(line: str, start: int, word: str) -> str:
    """The word at `start`, if it is a unit and not the next key."""
    is_key = line.startswith(("=", ":", '":'), start + len(word))
    return word.rstrip(".") if not is_key and word.rstrip(".").lower() in _UNITS else ""
