"""Counts and lists, as a view words them."""

from collections.abc import Iterable, Sequence

from .clip import clip_middle


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith(("ch", "s")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def first_of(texts: Sequence[str], most: int) -> str:
    more = [f"+{len(texts) - most:,} more"] if len(texts) > most else []
    return ", ".join([*texts[:most], *more])


def tally(counts: Iterable[tuple[str, int]], most: int, width: int = 100) -> str:
    """Values and their counts, such as `a ×3, b ×1, +2 more`."""
    return first_of([f"{clip_middle(value, width)} ×{count}" for value, count in counts], most)
