"""Whether an agent may go on to edit or quote a result. The call decides; where it is silent, content."""

import re

from .._calls.call import Call
from .._calls.output import Output, output_of, printed_by, searched_file
from .._text.source import Source
from .._text.tokens import fits
from .formats import document, in_added_format, recognise
from .records.shapes import Nested
from .shape import Document
from .spec import ViewSpec
from .tidy import is_hits

_LOG_FILE = re.compile(r"\.(?:log|out|output|err|tap)(?:[.-][\d.-]+)?$|^/(?:var/log|proc)/", re.IGNORECASE)
_DATA_FILE = re.compile(
    r"\.(?:csv|tsv|psv|jsonl|ndjson|har|sarif)$"
    r"|(?:report|result|output|response|dump|junit)s?[\w-]*\.(?:json|xml)$",
    re.IGNORECASE,
)
_UNTELLING_FILE = re.compile(r"(?:^|[/\\])[^.]*$|\.(?:txt|dat|tmp|\d+)$", re.IGNORECASE)
_SOURCE_FILE = re.compile(
    r"(?:^|[/\\])(?:[A-Z]\w*file|makefile|justfile|BUILD|WORKSPACE|configure|(?:CMakeLists|requirements.*)\.txt)$"
)
"""Names that tell of source where their endings do not."""
_FETCHING = frozenset(("cat", "view", "cp", "download", "--raw"))
_KINDS = {"json": "json", "yaml": "yaml", "yml": "yaml", "xml": "xml", "html": "html"}
_KINDS |= dict.fromkeys(("md", "mdx", "rst", "adoc", "txt"), "prose")
_MARKUP_FILE = re.compile(r"\.(?:\w*json|ya?ml|xml|html?)$", re.IGNORECASE)


def document_in(source: Source, spec: ViewSpec) -> tuple[Document, str] | None:
    """The result as a document, and why it is one. None for a program's output."""
    if source.is_binary:
        return None
    if diff := document.parse_diff(source):
        return diff, "it is a diff"
    output = output_of(spec.call)
    if output is Output.FILE:
        return _file_in(source, spec)
    if output is Output.DIFF:
        return Document("diff", source), "the call prints a diff"
    if output is Output.SEARCH and _quotes_a_file(source, spec.call):
        return Document("code", source), "the call prints lines of a file"
    if not (output is Output.UNKNOWN or _may_fetch_a_file(spec.call)) or in_added_format(source):
        return None
    written = document.written_kind(recognise(source))
    return (Document(written, source), "it reads as source, configuration or prose") if written else None


def _may_fetch_a_file(call: Call) -> bool:
    """Whether a program is asked for something that it keeps, as in `gsutil cat` or `aws s3 cp URL -`."""
    return any(not _FETCHING.isdisjoint(step[0].arguments) for step in call.steps)


def _file_in(source: Source, spec: ViewSpec) -> tuple[Document, str] | None:
    paths = spec.call.reads
    if paths and all(_holds_data(path, source, spec) for path in paths) and not _prints_source(spec.call):
        return None
    kinds = {_KINDS.get(path.rpartition(".")[2].lower(), "code") for path in paths}
    return Document(kinds.pop() if len(kinds) == 1 else "code", source), "the call prints a file"


def _holds_data(path: str, source: Source, spec: ViewSpec) -> bool:
    """Whether a file is a log or bulk data. Data that fits the budget may be a fixture, which gets edited."""
    if _LOG_FILE.search(path) or _lists_folder(path, source):
        return True
    if path.lower().endswith("json") and _is_printed_json(source):
        return True
    if fits(source.raw, spec.budget, spec.encoding):
        return False
    if _DATA_FILE.search(path) or in_added_format(source):
        return True
    if _is_untelling(path) and len(spec.call.steps) <= 1:  # another command's output would mislead
        shape = recognise(source)
        return shape.kind != "text" and not document.written_kind(shape)
    return bool(_MARKUP_FILE.search(path)) and not fits(source.raw, spec.ceiling, spec.encoding)


def _prints_source(call: Call) -> bool:
    """Whether a command beside those that read files prints a diff, or searches a source file."""
    searched = filter(None, map(searched_file, call.steps))
    return Output.DIFF in map(printed_by, call.steps) or not all(map(_LOG_FILE.search, searched))


def _is_untelling(path: str) -> bool:
    return bool(_UNTELLING_FILE.search(path)) and not _SOURCE_FILE.search(path)


def _lists_folder(path: str, source: Source) -> bool:
    """A reading tool that is given a folder may list it."""
    inside = sum(line.startswith(f"{path.rstrip('/')}/") for line in source.sample)
    return 2 * inside > len(source.sample)


def _is_printed_json(source: Source) -> bool:
    """One long line, or a stream, is a program's output wherever it was saved."""
    shape = recognise(source)
    return isinstance(shape, Nested) and (shape.stream or "\n" not in source.text.strip())


def _quotes_a_file(source: Source, call: Call) -> bool:
    """Whether a search printed bare lines of source, and not hits with their files or lines of a log."""
    words = [word for step in call.steps for word in step[0].arguments[1:]]
    if is_hits(source) or any(_LOG_FILE.search(word) or _DATA_FILE.search(word) for word in words):
        return False
    kind = recognise(source).kind
    names_source = any(file and not _is_untelling(file) for file in map(searched_file, call.steps))
    return kind != "search" and (names_source or kind not in ("listing", "log", "json", "build"))
