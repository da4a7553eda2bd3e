"""What the layouts share: grouping lines by how they start, and when that is worth it."""

import re
from collections.abc import Iterator
from itertools import groupby

LONGEST_PATH = 300
HEADING_SAVES = 12
"""Characters that a heading must save."""
REMARK_SAVES = 120
"""Characters that a remark in brackets must save."""


def runs(lines: list[str], start: re.Pattern[str]) -> Iterator[tuple[str, list[str]]]:
    """Neighbouring lines, grouped by what `start` matches in them."""

    def matched(line: str) -> str:
        found = start.match(line, 0, LONGEST_PATH)
        return found[0] if found else ""

    return ((prefix, list(run)) for prefix, run in groupby(lines, matched))
