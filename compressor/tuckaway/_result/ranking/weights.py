"""The one table of weights: what each reason to show something is worth.

A candidate's worth is the sum of its reasons, each times a strength from 0 to 1: a rare failure is worth
`FAILURE * severity + RARE * rarity`. Worth is both a rank and an allowance. What is worth 0.6 is taken only
while the summary stays within 60% of the budget, so a summary stops short unless what matters needs the room.
"""

from math import log

KEEP = 9.0
"""A rule's `keep` pattern matches it."""
QUERY = 3.0
"""The caller's query matches it."""
OVERVIEW = 2.0
"""The rest cannot be read or used without it: a heading, a total, a cursor."""
OUTCOME = 1.5
"""It tells how a run ended: its exit status, its totals, its failures by cause."""
COUNTS = 1.0
"""It counts or measures much that is not shown."""
CONTENT = 1.0
"""It is what the tool was called for, and nothing else can stand for it: a hit, a passage, a report."""
RELEVANT = 0.9
"""The call's own arguments match it."""
FAILURE = 0.8
"""Times its severity."""
ODD = 0.82
"""It looks like many others, but one of its values stands out. Times that value's rarity."""
TYPICAL = 0.8
"""It stands for many like it."""
EDGE = 0.7
"""It is the first or the last."""
RARE = 0.62
"""Times its rarity. An extreme is rare too."""
SMALL_TABLE = 0.6
"""It is all the rows of a small table, clipped, or a level of a tree."""
SERIES = 0.55
"""It tells the course of a time series. One that jumps or drifts is rare too."""
DETAIL = 0.4
"""It is welcome where there is room."""
KIND = 0.3
"""It is a kind of event in a log, or of diagnostic in a build, however rare or common."""

NEXT_STEP = 0.8
"""What each step of a candidate is worth beside the one before it."""
NEXT_OF_FAMILY = 0.25
"""With each earlier candidate of its family, a candidate's worth is divided by this much more."""

NEAR_THE_BUDGET = 8
"""With up to so many characters for each token of the budget, a good part of a result can be shown whole."""

KEEP_SHARE = 0.85
QUERY_SHARE = 0.5
"""What was asked for has a share of the budget to itself, and takes nothing from other allowances."""


def rarity_of(count: float, total: int) -> float:
    """The rarity of what occurs `count` times in `total`: 1 for once, and 0 for always."""
    return 1 - log(count) / log(max(total, count, 2))
