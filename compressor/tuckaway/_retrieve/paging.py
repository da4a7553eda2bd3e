"""Bounding a reply. An offset counts characters of the whole reply, so every page advances."""

from collections.abc import Iterator
from itertools import accumulate

from .._model.errors import TuckawayError
from .._text.clip import clip, longest_start
from .._text.tokens import Encoding, count_tokens

_MOST_CHARACTERS_PER_TOKEN = 8


def page_of(heading: str, pieces: Iterator[str], offset: int, budget: int, encoding: Encoding) -> str:
    """The page at `offset` of the text that `pieces` make up, under a `heading` that every page repeats."""
    window, seen, width = [], 0, budget * _MOST_CHARACTERS_PER_TOKEN
    for piece in pieces:
        if seen + len(piece) > offset:
            window.append(piece[max(offset - seen, 0) : offset + width + 1 - seen])
        seen += len(piece)
        if seen > offset + width:
            break
    if offset and offset >= seen:
        raise TuckawayError(f"Offset {offset} is past the end: the reply has {seen:,} characters.")
    text = "".join(window)
    if heading:
        heading = clip(heading, len(longest_start(heading, budget // 3, encoding))) + "\n"
    if len(text) <= width and count_tokens(heading + text, encoding) <= budget:
        return heading + text
    room = budget - count_tokens(heading + _continuation(offset + width), encoding) - 4
    page = longest_start(text[:width], room, encoding)
    # A piece is a line, a row or a record. It is cut only if it does not fit a page of its own.
    page = page[: max((end for end in accumulate(map(len, window)) if end <= len(page)), default=0)] or page
    return heading + page + _continuation(offset + len(page))


def _continuation(offset: int) -> str:
    return f"\n[tuckaway: cut here. For more, repeat the call with offset={offset}]"
