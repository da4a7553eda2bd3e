"""Shortening a text so that the cut shows."""

from .tokens import Encoding, count_tokens

_SLACK = 3
"""A cut that saves no more characters than this is not worth its mark."""
_MIDDLE_SLACK = 20
_MOST_CHARACTERS_PER_TOKEN = 8


def clip(text: str, width: int) -> str:
    return text if len(text) <= width + _SLACK else text[:width] + "…"


def clip_middle(text: str, width: int) -> str:
    """Keep both ends, since the end is often what tells two values apart."""
    if len(text) <= width + _MIDDLE_SLACK:
        return text
    return f"{text[: width * 2 // 3]}…{text[-(width // 3) :]}"


def longest_start(text: str, tokens: int, encoding: Encoding) -> str:
    """As much of `text` as has at most `tokens`, in whole lines where it can be. At least one character."""
    start = text[: max(tokens, 1) * _MOST_CHARACTERS_PER_TOKEN]
    while len(start) > 1 and (count := count_tokens(start, encoding)) > tokens:
        start = start[: max(int(len(start) * max(tokens, 0) / count * 0.99), 1)]
    line_end = start.rfind("\n") + 1
    return start[:line_end] if len(start) < len(text) and line_end > len(start) // 2 else start
