"""Checks the promises that no saving may be bought with."""

from tuckaway import Compressor, TuckawayError, View, expand

from .._data.cases import Case
from .._data.json_text import EXACT, documents


def broken_promise(compressor: Compressor, case: Case, view: View) -> str | None:
    """What is wrong with the view of a case, if anything is."""
    if view.fault or view.ref is None:
        return view.fault or "it has no ref"
    try:
        if compressor.original(view.ref) != case.data:
            return "its ref resolves to other bytes"
        data = _data(case.text) if view.fidelity == "lossless" else None
        if data and _data(expand(view.text)) != data:
            return "its lossless view decodes to other data"
    except TuckawayError as error:
        return str(error)
    return None


def _data(text: str) -> list[object]:
    return [value for value, _ in documents(text, EXACT)]
