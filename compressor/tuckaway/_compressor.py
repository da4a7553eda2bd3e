"""The one object that every way in calls. It joins the pure pipeline to the store."""

import logging
import os
import re
import time
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, ParamSpec, overload

from tuckaway_cache import Store, StoreError

from . import _stats
from ._conversation.folds import Earlier
from ._conversation.history import Conversation, SentViews
from ._deadline import within
from ._model.call import is_retrieve, tool_name
from ._model.errors import TuckawayError
from ._model.limits import MAX_BYTES, MIN_BUDGET, SMALL_TOKENS
from ._model.settings import Settings
from ._result.pipeline import draft_view
from ._result.summaries.sheet import Brief, Draft
from ._result.view import Event, View
from ._retrieve.definition import Provider, tool_definition
from ._retrieve.retriever import Request, Retriever
from ._text.source import Source, to_bytes
from ._text.tokens import fits

logger = logging.getLogger("tuckaway")

P = ParamSpec("P")

_NOTICE = re.compile(r"\[tuckaway: [^\n]{0,600}?\bref=([0-9a-f]{16})")


class Compressor:
    """Shrinks tool results, stores the originals and answers questions about them. Safe to share.

    `store` is a folder or a `redis://` URL; the default is `TUCKAWAY_STORE`, or the user's cache folder.
    `lossless=True` never summarises, for a model that has no `retrieve`. `budget` and `lossless` override
    `settings`, which default to `Settings.load()`. `on_event` hears of each compress and retrieve.
    """

    def __init__(
        self,
        budget: int | None = None,
        store: str | os.PathLike[str] | None = None,
        lossless: bool | None = None,
        *,
        settings: Settings | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        self.settings = (settings or Settings.load())._with(budget=budget, lossless=lossless)
        size_limit = self.settings.store_megabytes << 20
        self._store = Store(store, namespace=self.settings.namespace, size_limit=size_limit)
        self._retriever = Retriever(self.original, self.settings)
        self._sent = SentViews(self._store)
        self._on_event = on_event

    def compress(
        self, text: str | bytes, tool: str = "", query: str | None = None, budget: int | None = None
    ) -> View:
        """The view of one result. `tool` is the call as text, and `query` what the caller looks for.

        If anything goes wrong on our side, the view is the whole result and `view.fault` says why.
        """
        return self._compress(text, tool, query, budget, self.settings.lossless, ())

    def conversation(self) -> Conversation:
        """A place to compress one agent's results in turn, so that repeats fold."""
        return Conversation(self)

    def compress_messages(self, messages: Sequence[Any], lossless: bool | None = None) -> list[Any]:
        """A new history, in the same provider's format, whose tool results are views."""
        from ._adapters.messages import compress_messages

        return compress_messages(self, messages, self.settings.lossless if lossless is None else lossless)

    @overload
    def wrap(self, tool: Callable[P, Coroutine[Any, Any, Any]]) -> Callable[P, Coroutine[Any, Any, str]]: ...
    @overload
    def wrap(self, tool: Callable[P, Any]) -> Callable[P, str]: ...
    def wrap(self, tool: Callable[P, Any]) -> Callable[P, Any]:
        """Decorate a sync or async tool function, so that it returns the text of its result's view."""
        from ._adapters.wrap import wrap

        return wrap(self, tool)

    def retrieve(
        self,
        ref: str,
        *,
        lines: str | int | None = None,
        grep: str | None = None,
        context: int = 0,
        path: str | None = None,
        sql: str | None = None,
        offset: int = 0,
        strict: bool = False,
    ) -> str:
        """What the model gets from the `retrieve` tool. That includes an error, unless `strict` raises it."""
        started, error = time.perf_counter(), None
        ref = str(ref).strip(" \t\r\n\"'`[].,").lower().removeprefix("ref=")
        try:
            reply = self._retriever.answer(ref, Request(lines, grep, context, path, sql, offset))
        except TuckawayError as refusal:
            reply = error = str(refusal)
        except Exception as fault:
            logger.exception("retrieve failed for ref %s", ref)
            reply = error = (
                f"retrieve failed ({fault!r}). Read the original with offset=0, or rerun the tool."
            )
        self._sent.note_reply(reply)
        tool = _stats.record_retrieve(self._store, ref, reply, self.settings.tokenizer)
        self._tell(Event("retrieve", tool, ref, reply, time.perf_counter() - started, error=error))
        if error and strict:
            raise TuckawayError(error)
        return reply

    def retrieve_tool(self, provider: Provider = "openai") -> dict[str, Any]:
        """The definition of the `retrieve` tool, as that provider's API takes it."""
        return tool_definition(provider)

    def original(self, ref: str) -> bytes:
        """The exact bytes of a result. Text was stored as UTF-8."""
        try:
            return self._store.get(ref)
        except StoreError as error:
            raise TuckawayError(str(error)) from None

    def stats(self) -> dict[str, Any]:
        """Tokens saved by all users of the store, net of retrieves: in total, and under `tools` by tool."""
        try:
            return _stats.report(self._store, self.settings.tokenizer)
        except StoreError as error:
            raise TuckawayError(str(error)) from None

    def _compress(
        self,
        result: str | bytes,
        call: str,
        query: str | None,
        budget: int | None,
        lossless: bool,
        earlier: Sequence[Earlier],
    ) -> View:
        if not isinstance(result, str | bytes | bytearray):
            raise TypeError(f"compress takes str or bytes, not {type(result).__name__}. Serialise it first.")
        if budget is not None and budget < MIN_BUDGET:
            raise TuckawayError(f"A budget of {budget} tokens is too small. Give at least {MIN_BUDGET}.")
        started, call = time.perf_counter(), to_bytes(call or "").decode(errors="replace")
        source = Source.of(result)
        ref, size, fault, draft = None, 0, None, Draft("text")
        try:
            ref, size = self._keep(result, call)
            if (brief := self._brief(ref, call, query, budget, lossless)) and not self._is_view(
                source, brief
            ):
                work = partial(draft_view, source, brief, earlier)
                draft = work() if size <= SMALL_TOKENS else within(self.settings.timeout, work)
        except Exception as error:
            expected = isinstance(error, TuckawayError | StoreError)
            fault = f"The result was left whole: {error if expected else repr(error)}"
            logger.warning("%s", fault, exc_info=not expected)
        whole = result if isinstance(result, str) else source.raw
        text = whole if draft.text is None else draft.text
        view = View(
            text, ref, draft.kind, draft.fidelity, fault, whole, self.settings.tokenizer, draft.tokens
        )
        if ref and not is_retrieve(call):
            _stats.record_compress(self._store, call, view, size)
        self._tell(Event("compress", call, ref, text, time.perf_counter() - started, view, fault))
        return view

    def _keep(self, result: str | bytes, call: str) -> tuple[str, int]:
        """Store a result, and return its ref and size."""
        data = to_bytes(result)
        if len(data) > MAX_BYTES:
            raise TuckawayError(f"it has {len(data):,} bytes, and the limit is {MAX_BYTES >> 20} MB")
        return self._store.put(data, call), len(data)

    def _brief(
        self, ref: str, call: str, query: str | None, budget: int | None, lossless: bool
    ) -> Brief | None:
        """None for a call whose result is to be left alone."""
        rule = self.settings._rule_for(tool_name(call), call)
        if rule.mode == "verbatim" or is_retrieve(call):
            return None
        return Brief(
            ref=ref,
            call=call,
            query=to_bytes(query or "").decode(errors="replace"),
            budget=budget or rule.budget or self.settings.budget,
            ceiling=self.settings.verbatim_ceiling,
            lossless=lossless or rule.mode == "lossless",
            encoding=self.settings.tokenizer,
        )

    def _is_view(self, source: Source, brief: Brief) -> bool:
        """Whether a result is a view already, as when a hook sees the output of `tuckaway run`."""
        notice = _NOTICE.match(source.raw)
        known = notice is not None and self._store.source(notice[1]) is not None
        return known and fits(source.raw, brief.budget, brief.encoding)

    def _tell(self, event: Event) -> None:
        try:
            if self._on_event:
                self._on_event(event)
        except Exception:
            logger.exception("The on_event callback raised")
