"""What follows a compress or a retrieve: statistics, the record for `show`, telemetry and the callback."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tuckaway_cache import Store, StoreError

from . import _stats, _telemetry
from ._model.conversation import Result
from ._originals import description_of
from ._result.spec import Draft
from ._result.view import Event, View
from ._text.tokens import Encoding

logger = logging.getLogger("tuckaway")

ALREADY_A_VIEW = Draft("text", reason="it is already a view")


class Made(NamedTuple):
    """A new view of a result."""

    result: Result
    draft: Draft
    view: View
    bases: Sequence[str] = ()
    """For a fold, the refs of the results that it points to."""


class Announcer:
    def __init__(self, store: Store, encoding: Encoding, on_event: Callable[[Event], object] | None) -> None:
        self._store, self._encoding, self._on_event = store, encoding, on_event

    def compressed(self, made: Sequence[Made], seconds: float) -> None:
        with suppress(StoreError):
            self._store.describe_all(
                {m.view.ref: description_of(m.draft, m.bases) for m in made if m.view.ref}
            )
        counted = [
            (result.call, view, len(result.data))
            for result, draft, view, _ in made
            if draft.stored and not result.call.is_retrieve and draft is not ALREADY_A_VIEW
        ]
        _stats.record_results(self._store, counted, self._encoding)
        for result, _, view, _ in made:
            share = seconds / len(made)
            event = Event("compress", result.call.text, view.ref, view.text, share, view, view.fault)
            self._tell(event, result.call.program)

    def retrieved(self, ref: str, reply: str, seconds: float, error: str | None) -> None:
        call = ""
        with suppress(StoreError):
            call = self._store.source(ref) or ""
        program = call.partition(" ")[0]
        _stats.record_retrieve(self._store, program, reply, self._encoding)
        self._tell(Event("retrieve", call, ref, reply, seconds, error=error), program)

    def _tell(self, event: Event, program: str) -> None:
        try:
            _telemetry.record(event, program, self._encoding)
        except Exception:
            logger.exception("OpenTelemetry raised")
        try:
            if self._on_event:
                self._on_event(event)
        except Exception:
            logger.exception("The on_event callback raised")
