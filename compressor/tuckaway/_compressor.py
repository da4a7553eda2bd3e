"""The one object that every way in calls. It joins the pure pipeline to the store.

What a plain `compress` does not need is imported on first use, since a hook pays for every import.
"""

import logging
import os
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from tuckaway_cache import Store, StoreError

from . import _stats
from ._announcer import Announcer
from ._calls.call import Call
from ._config import Settings
from ._model.conversation import Conversation, Outgoing
from ._model.errors import TuckawayError
from ._result.view import Event, View
from ._retrieve.definition import NAME, Provider, request_from, tool_definition
from ._runtime.cached import cached_property
from ._sender import Compressible, Sender, given_result

if TYPE_CHECKING:
    from ._request_sender import RequestSender
    from ._retrieve.retriever import Retriever
    from ._session import Session

logger = logging.getLogger("tuckaway")

P = ParamSpec("P")
T = TypeVar("T")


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
        self._store = Store(
            store,
            namespace=self.settings.namespace,
            size_limit=self.settings.store_megabytes << 20,
            keep_days=self.settings.keep_days,
        )
        self._announcer = Announcer(self._store, self.settings.tokenizer, on_event)
        self._sender = Sender(self._store, self.settings, self._announcer)

    def compress(
        self, text: Compressible, tool: str = "", query: str | None = None, budget: int | None = None
    ) -> View:
        """The view of one result. `tool` is the call as text, and `query` what the caller looks for.

        A dict, a list or a pydantic model is taken as its JSON.

        If anything goes wrong on our side, the view is the whole result and `view.fault` says why.
        """
        return self._sender.send(given_result(text, tool, query, budget), self._retrieve_name(), to="caller")

    def conversation(self) -> "Session":
        """A place to compress one agent's results in turn, so that repeats fold."""
        from ._session import Session

        return Session(self._sender, self._retrieve_name())

    def compress_messages(self, messages: Sequence[Any], lossless: bool | None = None) -> list[Any]:
        """A new history, in the same provider's format, whose tool results are views."""
        from ._providers.messages import rewrite_history

        return rewrite_history(messages, self._outgoing, self._retrieve_name(lossless))

    @overload
    def wrap(self, tool: Callable[P, Coroutine[Any, Any, Any]]) -> Callable[P, Coroutine[Any, Any, str]]: ...
    @overload
    def wrap(self, tool: Callable[P, Any]) -> Callable[P, str]: ...
    def wrap(self, tool: Callable[P, Any]) -> Callable[P, Any]:
        """Decorate a sync or async tool function, so that it returns the text of its result's view."""
        from ._wrap import wrap

        return wrap(tool, lambda result, call: self._view(result, call).text)

    def retrieve(
        self,
        /,
        ref: str | None = None,
        *,
        lines: str | int | None = None,
        grep: str | None = None,
        search: str | None = None,
        context: int | None = 0,
        path: str | None = None,
        sql: str | None = None,
        offset: int | None = 0,
        strict: bool = False,
        **unknown: object,
    ) -> str:
        """What the model gets from the `retrieve` tool. That includes an error, unless `strict` raises it."""
        known = {
            "ref": ref,
            "lines": lines,
            "grep": grep,
            "search": search,
            "context": context,
            "path": path,
            "sql": sql,
            "offset": offset,
        }
        reply, failed = self._answer(
            {name: value for name, value in known.items() if value is not None} | unknown
        )
        if failed and strict:
            raise TuckawayError(reply)
        return reply

    async def acompress(
        self, text: Compressible, tool: str = "", query: str | None = None, budget: int | None = None
    ) -> View:
        """As `compress`, off the event loop."""
        return await _in_thread(partial(self.compress, text, tool, query, budget))

    async def acompress_messages(self, messages: Sequence[Any], lossless: bool | None = None) -> list[Any]:
        """As `compress_messages`, off the event loop."""
        return await _in_thread(partial(self.compress_messages, messages, lossless))

    async def aretrieve(self, /, ref: str | None = None, **arguments: Any) -> str:
        """As `retrieve`, with the same arguments, off the event loop."""
        return await _in_thread(partial(self.retrieve, ref, **arguments))

    def retrieve_tool(self, provider: Provider = "openai") -> dict[str, Any]:
        """The definition of the `retrieve` tool, as that provider's API takes it."""
        return tool_definition(provider)

    def original(self, ref: str) -> bytes:
        """The exact bytes of a result. Text was stored as UTF-8."""
        try:
            return self._store.get(ref)
        except StoreError as error:
            raise TuckawayError(str(error)) from None

    def forget(self, ref: str) -> bool:
        """Erase an original, its call and every view that quotes it. False if the store had none of them.

        It rewrites the store's files. Sending a history that still holds the original stores it again.
        """
        try:
            return bool(self._forget([ref]))
        except StoreError as error:
            raise TuckawayError(str(error)) from None

    def stats(self) -> dict[str, Any]:
        """Tokens saved by all users of the store, net of retrieves: in total, and under `tools` by tool."""
        try:
            return _stats.report(self._store, self.settings.tokenizer)
        except StoreError as error:
            raise TuckawayError(str(error)) from None

    def _view(
        self,
        text: str | bytes,
        call: Call,
        retrieve: str = NAME,
        delivered: Callable[[View], bool] | None = None,
        *,
        announce: bool = True,
        query: str | None = None,
        budget: int | None = None,
    ) -> View:
        """As `compress`, for an adapter that has the call's own arguments and may rename `retrieve`.

        The original is stored only if the view needs it. Without `announce`, it is for an agent's state.
        """
        result, name = given_result(text, call, query, budget), None if self.settings.lossless else retrieve
        return self._sender.send(result, name, "model" if announce else "state", delivered)

    def _outgoing(self, conversation: Conversation) -> Outgoing:
        """What to send for a request."""
        from ._conversation.batches import outgoing

        return outgoing(self._requests.send(conversation), conversation)

    def _forget(self, refs: Sequence[str]) -> list[str]:
        """Returns those that the store knew."""
        from ._forget import forget

        self._requests.ledger.flush()
        vars(self).pop("_retriever", None)
        return forget(self._store, refs)

    def _answer(self, arguments: Mapping[str, Any]) -> tuple[str, bool]:
        """The reply to a model's raw arguments for `retrieve`, and whether it is an error."""
        started, ref, error = time.perf_counter(), "", None
        try:
            request = request_from(arguments)
            ref = request.ref.strip(" \t\r\n\"'`[].,").lower().removeprefix("ref=")
            # The retriever keeps originals in memory. This counts as a use, and notices one that is gone.
            with suppress(StoreError):
                if ref.isalnum() and self._store.absent([ref]):
                    vars(self).pop("_retriever", None)
            reply = self._retriever.answer(ref, request)
        except TuckawayError as refusal:
            reply = error = str(refusal)
        except Exception as fault:
            logger.exception("retrieve failed for ref %s", ref)
            reply = error = (
                f"retrieve failed ({fault!r}). Read the original with offset=0, or rerun the tool."
            )
        self._requests.ledger.note_reply(reply)
        self._announcer.retrieved(ref, reply, time.perf_counter() - started, error)
        return reply, error is not None

    @cached_property
    def _requests(self) -> "RequestSender":
        from ._request_sender import RequestSender

        return RequestSender(self._sender)

    @cached_property
    def _retriever(self) -> "Retriever":
        from ._retrieve.retriever import Retriever

        return Retriever(self.original, self.settings)

    def _retrieve_name(self, lossless: bool | None = None) -> str | None:
        return None if (self.settings.lossless if lossless is None else lossless) else NAME


async def _in_thread(work: Callable[[], T]) -> T:
    from anyio import to_thread

    return await to_thread.run_sync(work, abandon_on_cancel=True)
