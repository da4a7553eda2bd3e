"""About how many characters the model reads in a piece of a request. They price a rewrite of the cache."""

from collections.abc import Mapping
from typing import Any

_MEDIA_FIELDS = {"source", "image_url", "file_data", "input_audio", "inlineData", "inline_data", "data"}
_MEDIA_CHARACTERS = 6_000
"""An image costs about as much as this much text, however long its base64 is."""
_UNREAD_FIELDS = {"type", "role", "id", "signature", "thoughtSignature", "thought_signature", "cache_control"}
_DEEPEST = 20
"""What is nested deeper than this is not measured."""
_BYTES_PER_BASE64_DIGIT = 0.75


def length_of(piece: Any, depth: int = 0) -> int:
    if isinstance(piece, str):
        return len(piece)
    if piece is None or depth > _DEEPEST:
        return 0
    if isinstance(piece, (list, tuple)):
        return sum(length_of(item, depth + 1) for item in piece)
    if not isinstance(piece, (dict, Mapping)):
        piece = vars(piece) if hasattr(piece, "model_dump") else {}
    total = 0
    for name, value in piece.items():
        if name not in _UNREAD_FIELDS:
            length = length_of(value, depth + 1)
            total += min(length, _MEDIA_CHARACTERS) if name in _MEDIA_FIELDS else length
    return total


def thinking_length(text: Any, signature: str | bytes) -> int:
    """The text that a client gets may be a summary, or empty. The signature holds the whole, encrypted."""
    return max(length_of(text), round(len(signature) * _BYTES_PER_BASE64_DIGIT), 1)
