"""Whether an agent may go on to edit or quote a result. Both the content and the call have a say."""

import re

from .._text.tokens import fits
from .._text.values import dump
from .brief import Brief
from .shapes.base import Document, Shape
from .shapes.records import Envelope, Nested

_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,11}$|(?:Make|Docker|Jenkins)file$")
_OUTPUT_FILE = re.compile(
    r"\.(?:log|out|err|csv|tsv|jsonl|ndjson|har|sarif|tap)(?:\.[^/]*$|$)"
    r"|(?:report|result|output|response|dump|junit)s?[\w-]*\.(?:json|xml|html|txt)$",
    re.IGNORECASE,
)
_ASKS_FOR_YAML = re.compile(r"(?:\s-o|--output|--format)[\s=]*ya?ml\b")
_SOURCE_FILE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|[ch](?:pp)?|cc|cs|java|kt|rb|php|swift|sh|sql"
    r"|md|rst|toml|ini|cfg|conf|ya?ml|tf)$"
)


def is_editable(shape: Shape, brief: Brief) -> bool:
    if isinstance(shape, Document):
        return True
    files = [
        read.path
        for read in brief.call.reads
        if _FILE_NAME.search(read.path) and not _OUTPUT_FILE.search(read.path)
    ]
    if isinstance(shape, Nested) and shape.kind == "json":
        # One long line, or a stream, is a program's output wherever it was saved.
        written = len(shape.source.lines) > 1 and not shape.stream if files else False
        return written and (not isinstance(shape, Envelope) or files[0].endswith(".json"))
    if shape.kind in ("yaml", "xml") and not files:
        written = not _ASKS_FOR_YAML.search(brief.call.text) and not _is_report(shape)
        return written and fits(shape.source.raw, brief.ceiling, brief.encoding)
    if shape.kind in ("yaml", "xml", "html", "text"):
        return bool(files)
    return shape.kind not in ("search", "binary") and any(map(_SOURCE_FILE.search, files))


def _is_report(shape: Shape) -> bool:
    """Whether YAML or XML is a program's long list of records, and not a configuration."""
    if shape.kind == "xml":
        return "<!--" not in shape.source.text and any(table.size >= 20 for table in shape.tables)
    lists = [table for table in shape.tables if table.path.endswith("[]") and table.path.count(".") <= 1]
    return any(t.size >= 8 and 2 * len(dump(t.records)) > len(dump(shape.tables[0].records)) for t in lists)
