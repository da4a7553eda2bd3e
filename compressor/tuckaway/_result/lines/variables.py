"""What varies within a pattern. A typical line hides the one slow request or the one status 500."""

from collections.abc import Iterator
from typing import NamedTuple

from ..._text.clip import clip_middle
from ..._text.signals import TIMESTAMP, batches, size_of, words_in
from ..._text.values import as_text
from ..._text.wording import tally
from ..ranking.spread import Spread
from .patterns import VARIABLE, Pattern, placed_words, words_of

_UNITS = words_in("ns us µs ms s sec secs seconds milliseconds bytes b kb mb gb kib mib gib %")
_MEASURES = ("time", "took", "dur", "elapsed", "latency", "delay", "lag", "size", "bytes", "len", "ms", "sec")
_IDS = ("id", "port", "addr", "ts", "stamp")
_MOST_VARIABLES = 40
_MANY_CELLS = 10_000
"""Among more lines than this, ids are not searched for an odd one, which takes long."""
_PROBES = 100
_MOST_LISTED = 4
_VALUE_WIDTH = 50
_OK = b"200"
"""A few numbers that include this are statuses, and worth listing even without a name."""
_EPOCH = 1e9
"""Numbers that are all above this are times or ids."""


class Variable(NamedTuple):
    name: str
    """The constant word before it, if there is one."""
    unit: str
    is_measure: bool
    spread: Spread

    def describe(self) -> str:
        """Its range or its values, if those are worth a reader's while."""
        spread, counts = self.spread, self.spread.counts
        if self.is_measure and spread.sizes:
            values = f"{as_text(spread.ordered[0])} to {as_text(spread.ordered[-1])} {self.unit}"
        elif 1 < len(counts) <= min(_MOST_LISTED, spread.filled / 2) and (
            self.name or size_of(as_text(spread.cells[0])) is None or _OK in counts
        ):
            values = tally(
                ((as_text(value), count) for value, count in counts.most_common()), _MOST_LISTED, _VALUE_WIDTH
            )
        else:
            return ""
        return f"{clip_middle(self.name, _VALUE_WIDTH)} {values}".strip()


def variables_of(pattern: Pattern, lines: list[str]) -> Iterator[Variable]:
    """Each variable, other than the parts of a time. Its cells are in the order of the pattern's members."""
    example, template = lines[pattern.members[0]], pattern.template
    placed = list(placed_words(example))
    times = [range(*stamp.span()) for stamp in TIMESTAMP.finditer(example, 0, 400)]
    places = [
        place
        for place, (start, word) in enumerate(placed)
        if template[place] == VARIABLE
        and not any(start in time or start + len(word) - 1 in time for time in times)
    ][:_MOST_VARIABLES]
    columns: dict[int, list[bytes]] = {place: [] for place in places}
    for batch in batches([lines[index] for index in pattern.members] if places else []):
        words = words_of(batch).split()
        for place, column in columns.items():
            column += words[place :: len(template)]
    for place, column in columns.items():
        if column.count(column[0]) == len(column):
            continue
        before = placed[place - 1][1] if place and template[place - 1] != VARIABLE else ""
        start, after = placed[place + 1] if place + 1 < len(placed) else (0, "")
        is_key = example.startswith(("=", ":", '":'), start + len(after))
        after = "" if is_key else after.rstrip(".")
        name, unit = before if before[:1].isalpha() else "", after if after.lower() in _UNITS else ""
        named = any(map(name.lower().__contains__, _MEASURES))
        for cells in _parts(column):
            first = cells[0].decode()
            if len(cells) > _MANY_CELLS and not (unit or named) and _are_ids(cells):
                continue
            spread = Spread(cells)
            if name.lower().endswith(_IDS) and not unit and len(spread.counts) > _MOST_LISTED:
                continue
            has_unit = bool(unit) or (size_of(first) is not None and not first[-1].isdigit())
            yield Variable(name, unit, (has_unit or named) and (size_of(first) or 0) < _EPOCH, spread)


def _are_ids(cells: list[bytes]) -> bool:
    """Whether all differ, and are no quantities, or whole numbers none of which is longer than usual."""
    some = cells[:: len(cells) // _PROBES]
    if len(set(some)) < len(some):
        return False
    if some[0].isdigit():
        return max(map(len, cells)) == sorted(map(len, some))[len(some) // 2]
    return size_of(some[0].decode()) is None


def _parts(column: list[bytes]) -> list[list[bytes]]:
    """Numbers joined by slashes, such as the timings `0/3/120`, are each a variable."""
    width = column[0].count(b"/") + 1
    if width > 1 and column[0].translate(None, b"/-.").isdigit():
        parts = b"/".join(column).split(b"/")
        if len(parts) == width * len(column):
            return [parts[start::width] for start in range(width)]
    return [column]
