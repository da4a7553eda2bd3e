"""What varies within a log's patterns: ranges and outliers of numbers, and the commonest values of the rest.

A typical example hides the one slow request or the one status 500, so those lines are shown as well.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..._text.signals import median
from ..shapes.log import Log
from ..shapes.patterns import Pattern
from ..shapes.slots import Slot, Slots, bare
from .sheet import clip, clip_middle, tally

_MOST_PATTERNS = 60
_FEW_VALUES = 8

Measure = list[tuple[Slots, Slot]]
"""One quantity, wherever it stands."""


class Fields:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._slots: dict[Pattern, Slots] = {}
        self._measures: defaultdict[tuple[str, str], Measure] = defaultdict(list)
        commonest = sorted(log.patterns, key=lambda pattern: -len(pattern.members))[:_MOST_PATTERNS]
        for slots in map(self._slots_of, commonest):
            for slot in slots.counted if slots.has_named_measure else ():
                if slot.is_named and slot.sizes:
                    self._measures[slot.name, slot.unit].append((slots, slot))

    def overall(self) -> Iterator[str]:
        """Named measures, taken over the commonest patterns, with the lines of their highest values."""
        varied = [m for m in self._measures.values() if sum(len(slot.counts) for _, slot in m) > 4]
        for measure in sorted(varied, key=lambda m: -sum(slot.counts.total() for _, slot in m))[:3]:
            yield "\n".join(self._range(measure, outliers=3))

    def of(self, pattern: Pattern) -> Iterator[str]:
        count = len(pattern.members)
        slots = self._slots_of(pattern)
        for slot in slots.counted if count >= 4 else ():
            distinct, shared = len(slot.counts), self._measures.get((slot.name, slot.unit), [])
            if slot.sizes and distinct > 4:
                if len(shared) != 1:  # else `overall` has said it
                    lines = self._range([(slots, slot)], outliers=0 if shared else 1)
                    yield "\n".join(f"    {line}" for line in lines)
            elif 1 < distinct <= min(_FEW_VALUES, count / 2):
                yield from self._few_values(slots, slot)
            elif distinct > 1 and not bare(slot.last).isdigit():
                common = [(bare(word), times) for word, times in slot.counts.most_common(3)]
                if common[0][1] > max(2, count / 25):
                    last = clip(bare(slot.last), 60)
                    yield f"    {slot.name}: {distinct:,} values, mostly {tally(common, 3, 60)}; last {last}"

    def _slots_of(self, pattern: Pattern) -> Slots:
        if pattern not in self._slots:
            self._slots[pattern] = Slots(self._log.lines, pattern.members)
        return self._slots[pattern]

    def _few_values(self, slots: Slots, slot: Slot) -> Iterator[str]:
        ranked = slot.counts.most_common()
        rarest, times = ranked[-1]
        if slot.is_bare and times * 10 >= slot.counts.total():
            return
        yield f"    {slot.name}: {', '.join(self._value(slots, slot, word) for word, _ in ranked)}"
        if times * 100 < slot.counts.total():
            index = slots.line_of(slot, rarest)
            yield f"    {index + 1}: {clip_middle(self._log.lines[index].rstrip(), 200)}"

    def _value(self, slots: Slots, slot: Slot, word: str) -> str:
        times = slot.counts[word]
        where = f" (line {slots.line_of(slot, word) + 1})" if times * 10 < slot.counts.total() else ""
        return f"{clip_middle(bare(word), 60)} ×{times}{where}"

    def _range(self, measure: Measure, outliers: int) -> Iterator[str]:
        sizes: dict[str, float] = {}
        counts: Counter[str] = Counter()
        for _, slot in measure:
            sizes |= slot.sizes or {}
            counts.update(slot.counts)

        def line_of(word: str) -> int:
            return min(slots.line_of(slot, word) for slots, slot in measure if word in slot.counts)

        ordered = sorted(sizes, key=sizes.__getitem__)
        middle, (_, first) = median(ordered, counts), measure[0]
        spread = f"min {bare(ordered[0])}, median {bare(middle)}, max {bare(ordered[-1])} {first.unit}"
        yield f"{first.name} ({counts.total():,} values): {spread.rstrip()} (line {line_of(ordered[-1]) + 1})"
        for rank, word in enumerate(ordered[: -outliers - 1 : -1]):
            if sizes[word] > 3 * sizes[middle] or (rank == 0 and outliers > 1):
                index = line_of(word)
                yield f"    {index + 1}: {clip_middle(self._log.lines[index].rstrip(), 300)}"
