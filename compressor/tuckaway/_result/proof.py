"""The one proof that a view omits nothing: it is expanded, and compared with the original.

Colour, padding and the length of rulers may differ, and in JSON the spacing and the spelling of escapes.
Nothing else may. The comparison reads both texts afresh, and trusts no parser that the view was made with.
"""

import re

from .._model.errors import TuckawayError
from .._text.source import Source, without_escapes
from .carried import LITERAL, OPENS_AS_DATA, carried_by, unquoted
from .expand import expand
from .lossless import printed
from .tidy.decoration import undecorated
from .unwrap import Framed, unframed, unwrap


def proves(view: str, original: str | Source, *, exact: bool = False) -> bool:
    """Whether a view, with no pointer left in it, stands for the original.

    `exact` is for text that an agent may edit or quote, which must keep its padding and rulers too.
    """
    source = Source(original) if isinstance(original, str) else original
    if view == source.raw:
        return True
    try:
        restored = expand(view)
        if printed.OPENING in view and not exact and not carried_by(unframed(source)):
            return printed.stands_for(view, source.text)
    except TuckawayError:
        return False
    return _same(restored, source, exact)


def same_text(one: str, other: str, *, exact: bool = False) -> bool:
    """Whether two texts are equal but for colour and, unless `exact`, for padding and rulers."""
    plain = without_escapes if exact else undecorated
    return one == other or plain(one) == plain(other)


def _same(restored: str, original: Source, exact: bool) -> bool:
    if restored == original.raw:
        return True
    frame = unwrap(original) or Framed("", original.raw, "")
    if not (restored.startswith(frame.before) and restored.endswith(frame.after)):
        return same_text(restored, original.raw, exact=exact)
    body = restored[len(frame.before) : len(restored) - len(frame.after)]
    is_data = OPENS_AS_DATA.match(frame.body) and (not exact or carried_by(unframed(original)))
    return bool(is_data and _same_data(body, frame.body, exact)) or same_text(body, frame.body, exact=exact)


def _same_data(restored: str, original: str, exact: bool) -> bool:
    """Outside strings only spacing may differ. A string is a text of its own, and is compared as one."""
    ours, theirs = re.split(LITERAL, restored), re.split(LITERAL, original)
    if "".join('"'.join(ours[::2]).split()) != "".join('"'.join(theirs[::2]).split()):
        return False
    for one, other in zip(ours[1::2], theirs[1::2], strict=True):
        if one != other:
            (text, end), (wanted, wanted_end) = unquoted(one), unquoted(other)
            if end != wanted_end or not _same(text, Source(wanted), exact):
                return False
    return True
