"""The one proof that a view omits nothing: it is expanded, and compared with the original.

Colour, padding and the length of rulers may differ, and in JSON white space and the spelling of escapes.
Nothing else may. A view that fails is not sent.
"""

import json
from contextlib import suppress

from .._model.errors import TuckawayError
from .._text.source import without_escapes
from .expand import expand
from .tidy.decoration import undecorated
from .unwrap import frame_in

_READER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode
)


def proves(view: str, original: str, *, exact: bool = False) -> bool:
    """Whether a view, with no pointer left in it, stands for the original.

    `exact` is for text that an agent may edit or quote, which must keep its padding and rulers too.
    """
    if view == original:
        return True
    try:
        restored = expand(view)
    except TuckawayError:
        return False
    return same_text(restored, original, exact=exact) or _same_data(restored, original)


def same_text(one: str, other: str, *, exact: bool = False) -> bool:
    """Whether two texts are equal but for colour and, unless `exact`, for padding and rulers."""
    plain = without_escapes if exact else undecorated
    return one == other or plain(one) == plain(other)


def _same_data(restored: str, original: str) -> bool:
    with suppress(ValueError, RecursionError):
        one, other = (_READER.decode(text[slice(*frame_in(text))]) for text in (restored, original))
        return bool(one == other)
    return False
