"""Output in which every part differs, such as a schema or some reports. No line of it stands for another."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from ..._text.signals import skeleton
from .line_shape import Lines
from .patterns import Pattern
from .verdicts import banners_in

_NEW_TEXT = 0.35
"""The share of the text that must be left once lines that differ only in their digits count once."""
_NEW_PARTS = 0.5
"""The share of the text that must be in parts which are built like no other."""
_SHORTEST_PART = 120
"""On average, in characters. Shorter ones are the items of a list."""
_PROBES = 2_000


def distinct_parts(text: Lines, owners: Sequence[Pattern | None], longest: int) -> dict[range, bool]:
    """The parts, each with whether it is unlike every other. Empty for text that repeats itself.

    `owners` has the pattern of each line. A part of more than `longest` characters is split further.
    """
    lines = text.lines
    # A build is about its verdicts, and a page has ranked its own parts.
    if text.kind not in ("text", "log") or not _is_varied(lines[:: len(lines) // _PROBES + 1]):
        return {}
    offsets = [0, *accumulate(map(len, lines))]

    def size(part: range) -> int:
        return offsets[part.stop] - offsets[part.start]

    banners = set(banners_in(lines))
    openings: list[Callable[[int], object]] = [
        banners.__contains__,
        lambda at: lines[at][:1].strip() and not lines[at - 1].strip(),
        lambda at: lines[at][:1].isalnum(),
        lambda at: lines[at].strip(),
    ]

    def split(extent: range, depth: int = 0) -> Iterator[range]:
        """Into sections, paragraphs, unindented lines with what they head, or lines."""
        if depth == len(openings) or (depth and size(extent) <= longest):
            yield extent
            return
        for start, stop in pairwise([extent.start, *filter(openings[depth], extent[1:]), extent.stop]):
            yield from split(range(start, stop), depth + 1)

    builds = {part: tuple(owners[part.start : part.stop]) for part in split(range(len(lines)))}
    counts = Counter(builds.values())
    new = [size(part) for part, build in builds.items() if counts[build] == 1]
    differs = sum(new) > max(_NEW_PARTS * offsets[-1], _SHORTEST_PART * len(new))
    return {part: counts[build] == 1 for part, build in builds.items()} if differs else {}


def _is_varied(lines: list[str]) -> bool:
    skeletons = skeleton("\n".join(lines)).split(b"\n")
    return sum(map(len, set(skeletons))) > _NEW_TEXT * sum(map(len, skeletons))
