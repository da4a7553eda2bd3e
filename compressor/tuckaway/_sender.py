"""Sending a result that stands alone. Its original is stored before its ref is handed out, and only then."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel
from pydantic_core import to_json

from tuckaway_cache import Store, StoreError

from ._announcer import ALREADY_A_VIEW, Announcer, Made
from ._calls.call import Call
from ._model.conversation import Result
from ._model.errors import TuckawayError
from ._model.limits import MAX_BYTES, MIN_BUDGET
from ._model.settings import Settings
from ._originals import keep
from ._result.pipeline import attempt, left_whole
from ._result.spec import Draft
from ._result.view import View
from ._runtime.switch import is_off, is_off_in
from ._text.source import Source
from ._text.tokens import fits

logger = logging.getLogger("tuckaway")

Compressible = str | bytes | bytearray | dict | list | tuple | BaseModel  # type: ignore[type-arg]
Recipient = Literal["caller", "model", "state"]
"""Who gets a view. A caller of `compress` is given the ref, and a model only a ref that the view shows. An
agent's state needs the original behind any view, and has sent nothing yet."""

_NOTICE = re.compile(r"^\[tuckaway: [^\n]{0,600}?\bref=([0-9a-f]{16})", re.MULTILINE)
_NOTICE_WITHIN = 4_000
"""Characters. A view may stand inside the wrapper that its result came in."""


def given_result(value: Compressible, tool: str | Call, query: str | None, budget: int | None) -> Result:
    """A result from the arguments of `compress`."""
    if not isinstance(value, Compressible):
        kind = type(value).__name__
        raise TypeError(f"compress takes text, bytes, a dict, a list or a pydantic model, not {kind}.")
    if budget is not None and budget < MIN_BUDGET:
        raise TuckawayError(f"A budget of {budget} tokens is too small. Give at least {MIN_BUDGET}.")
    text, call = serialised(value), tool if isinstance(tool, Call) else Call.parse(tool or "")
    if isinstance(text, str):
        return Result(text, call, query=query or "", budget=budget)
    return Result(Source.of(text).raw, call, query=query or "", budget=budget, given_bytes=text)


def serialised(value: object) -> str | bytes:
    """Text and bytes as they are, and anything else as JSON."""
    if isinstance(value, str | bytes | bytearray):
        return value if isinstance(value, str) else bytes(value)
    try:
        return to_json(value, fallback=str).decode()
    except ValueError as error:
        logger.warning("A tool's result is not JSON, so its repr is used: %s", error)
        return repr(value)


def unchanged(result: Result, reason: str) -> Draft:
    """The result as its caller has it, with nothing stored."""
    if result.held is None:
        return Draft("text", reason=reason, stored=False)
    return Draft("text", "summary", result.held, reason=reason, stored=False)


class Sender:
    def __init__(self, store: Store, settings: Settings, announcer: Announcer) -> None:
        self.store, self.settings, self.announcer = store, settings, announcer

    def send(
        self,
        result: Result,
        retrieve: str | None,
        to: Recipient,
        delivered: Callable[[View], bool] | None = None,
    ) -> View:
        """The view of one result. It counts as sent unless `delivered` says otherwise."""
        started = time.perf_counter()
        if to == "state" and self.settings.holdout:
            return self.view_of(result, unchanged(result, "its conversation may be in the control group"))
        draft = self.barred(result) or self.already_a_view(result) or attempt(result, self.settings, retrieve)
        if delivered and not delivered(self.view_of(result, draft)):
            draft = Draft(draft.kind, reason="the client could not take its view")
        shows_ref = draft.text is not None and (to == "state" or result.ref in draft.text)
        needed = draft.stored and (shows_ref or to == "caller")
        if needed and (causes := keep(self.store, [result])):
            draft = left_whole(causes[result.ref], stored=False)
        view = self.view_of(result, draft, stored=needed)
        if to != "state":
            self.announcer.compressed([Made(result, draft, view)], time.perf_counter() - started)
        return view

    def view_of(self, result: Result, draft: Draft, *, stored: bool = True) -> View:
        text = result.text if draft.text is None else draft.text
        ref, encoding = result.ref if stored and draft.stored else None, self.settings.tokenizer
        return View(text, ref, draft.kind, draft.fidelity, draft.fault, result.text, encoding, draft.tokens)

    def barred(self, result: Result) -> Draft | None:
        """The draft of a result that must be neither stored nor shortened."""
        if is_off() or is_off_in(result.call.command):
            return unchanged(result, "Tuckaway is off")
        if (size := len(result.data)) > MAX_BYTES:
            return left_whole(f"it has {size:,} bytes, and the limit is {MAX_BYTES >> 20} MB", stored=False)
        return None

    def already_a_view(self, result: Result) -> Draft | None:
        """As when a hook sees the output of `tuckaway run`."""
        notice, settings = _NOTICE.search(result.text, 0, _NOTICE_WITHIN), self.settings
        with suppress(StoreError):
            if notice and self.store.source(notice[1]) is not None:
                budget = result.budget or settings._rule_for(result.call).budget or settings.budget
                return ALREADY_A_VIEW if fits(result.text, budget, settings.tokenizer) else None
        return None
