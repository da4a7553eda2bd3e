"""Choosing how to answer a request, and keeping recent originals parsed."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from .._model.errors import TuckawayError
from .._model.settings import Settings
from .._result.formats import recognise
from .._result.lines.page import TEXT_PATH, Page
from .._result.records.shapes import Nested
from .._result.shape import Shape
from .._result.unwrap import payload_of
from .._runtime.cached import cached_property
from .._text.source import Source
from .._text.values import dump
from .paging import page_of
from .path import select
from .text import grep, numbered_lines

if TYPE_CHECKING:
    from .arguments import Arguments
    from .sql import Database

_OPEN_ORIGINALS = 4


class _Opened:
    """An original, or the part of one that a path selects. Parsed when first needed, and then only once."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def shape(self) -> Shape:
        return recognise(payload_of(self.source))

    @cached_property
    def database(self) -> "Database":
        from .sql import Database  # compressing alone should not pay for these imports

        return Database(self.shape, self.source)

    def part(self, path: str) -> "_Opened":
        if isinstance(self.shape, Page) and self.shape.origins is None and path == TEXT_PATH:
            return _Opened(Source("\n".join(self.shape.lines)))
        if not isinstance(self.shape, Nested):
            raise TuckawayError(
                f"path needs JSON, YAML or XML, and this is {self.shape.kind}. Use lines, grep or sql."
            )
        value = select(self.shape.value, path)
        return _Opened(Source(value if type(value) is str else dump(value)))


class Retriever:
    def __init__(self, original: Callable[[str], bytes], settings: Settings) -> None:
        self._settings = settings

        @lru_cache(_OPEN_ORIGINALS)
        def opened(ref: str, path: str) -> _Opened:
            return opened(ref, "").part(path) if path else _Opened(Source.of(original(ref)))

        self._opened = opened
        self._original = original

    def answer(self, ref: str, request: "Arguments") -> str:
        offset, context = request.offset or 0, request.context or 0
        if offset < 0 or context < 0:
            raise TuckawayError("offset and context cannot be negative. Start with 0.")
        if request.sql and (request.grep or request.lines):
            raise TuckawayError(
                "Give sql without grep or lines. To combine them, filter the table lines(n, text)."
            )
        self._original(ref)  # marks it as used, and refuses one that has been cleared since it was opened
        opened = self._opened(ref, (request.path or "").strip())
        budget, heading = self._settings.budget, ""
        wanted = (request.lines or "").strip()
        if request.sql:
            heading, pieces = opened.database.query(request.sql, offset + 16 * budget)
        elif request.grep:
            heading, pieces = grep(opened.source.plain, request.grep, context, wanted)
        elif wanted:
            pieces = numbered_lines(opened.source, wanted)
        else:
            pieces = iter([opened.source.raw or "[tuckaway: the text is empty]"])
        return page_of(heading, pieces, offset, budget, self._settings.tokenizer)
