"""Choosing how to answer a request, and keeping recent originals parsed."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from .._model.errors import TuckawayError
from .._model.settings import Settings
from .._result.formats import recognise
from .._result.lines.page import TEXT_PATH, Page
from .._result.records.shapes import Nested
from .._result.shape import Shape
from .._result.unwrap import cut_notice, part_at, payload_of
from .._runtime.cached import cached_property
from .._text.source import Source
from .._text.values import Json, dump
from .grep import LONG_LINE, grep
from .line_ranges import numbered_lines
from .paging import page_of
from .path import select
from .search import search

if TYPE_CHECKING:
    from .arguments import Arguments
    from .sql import Database

_OPEN_ORIGINALS = 4
_MOST_CHARACTERS_A_TOKEN = 16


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

    @property
    def data_on_one_line(self) -> Json:
        """Its nested data, if one long line holds most of that. Otherwise None."""
        longest = max(map(len, self.source.lines), default=0)
        is_one_line = longest > max(LONG_LINE, len(self.source.text) // 2)
        return self.shape.value if is_one_line and isinstance(self.shape, Nested) else None

    def part(self, path: str) -> "_Opened":
        inner, rest = part_at(self.source, path)
        if inner is not self.source:
            return _Opened(inner).part(rest) if rest else _Opened(inner)
        if isinstance(self.shape, Page) and self.shape.kind == "html" and path == TEXT_PATH:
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
        if sum(map(bool, (request.sql, request.search, request.grep or request.lines))) > 1:
            raise TuckawayError(
                "Give sql or search without grep or lines. To combine them, filter the table lines(n, text)."
            )
        # What a client cut before we saw it is not here, so neither a count nor a miss is final.
        cut = cut_notice(self._open(ref).source)
        try:
            heading, pieces = self._reply(self._opened(ref, (request.path or "").strip()), request)
        except TuckawayError as error:
            raise TuckawayError(f"{error}\n{cut}".rstrip()) from None
        heading = "\n".join(filter(None, (cut, heading)))
        return page_of(heading, pieces, offset, self._settings.budget, self._settings.tokenizer)

    def _reply(self, opened: _Opened, request: "Arguments") -> tuple[str, Iterator[str]]:
        budget, wanted = self._settings.budget, (request.lines or "").strip()
        if request.sql:
            characters = (request.offset or 0) + _MOST_CHARACTERS_A_TOKEN * budget
            return opened.database.query(
                request.sql, characters, other=lambda ref: self._open(ref.lower()).database
            )
        if request.search:
            return search(opened.shape, request.search, budget)
        if request.grep:
            data = None if wanted else opened.data_on_one_line
            return grep(opened.source.plain.lines, request.grep, request.context or 0, wanted, data)
        if wanted:
            return "", numbered_lines(opened.source, wanted)
        return "", iter([opened.source.raw or "[tuckaway: the text is empty]"])

    def _open(self, ref: str) -> _Opened:
        self._original(ref)  # marks it as used, and refuses one that has been cleared since it was opened
        return self._opened(ref, "")
